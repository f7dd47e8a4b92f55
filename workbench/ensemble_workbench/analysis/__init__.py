"""Measures that explain why an ensemble works, computed from its members' predictions.

The functions take `predictions` as rows by members of labels, as rows by members by classes of
probabilities, or as a model's `outputs(X)`. Rows count equally, and logarithms are natural.
"""

from typing import TYPE_CHECKING

from ..utils.lazy import lazy_imports

if TYPE_CHECKING:
    from .ambiguity import ambiguity_decomposition, zero_one_ambiguity
    from .criteria import CRITERIA, selection_criteria
    from .dependence import dependence_structure
    from .information import class_decision_information, mutual_information
    from .jury import condorcet, simulate_jury
    from .margins import margin, margin_distribution
    from .measures import MEASURES, diversity
    from .pairwise import (
        compound_diversity,
        correlation,
        disagreement,
        double_fault,
        product_moment,
        q_statistic,
    )
    from .reject import reject_curve
    from .trees import tree_distance
    from .whole import (
        coincident_failure,
        difficulty,
        entropy_measure,
        gdb,
        generalized_diversity,
        interrater_kappa,
        kw_variance,
        melville_mooney,
        oracle,
    )
else:
    __getattr__, __dir__ = lazy_imports(__name__)

__all__ = [
    "CRITERIA",
    "MEASURES",
    "ambiguity_decomposition",
    "class_decision_information",
    "coincident_failure",
    "compound_diversity",
    "condorcet",
    "correlation",
    "dependence_structure",
    "difficulty",
    "disagreement",
    "diversity",
    "double_fault",
    "entropy_measure",
    "gdb",
    "generalized_diversity",
    "interrater_kappa",
    "kw_variance",
    "margin",
    "margin_distribution",
    "melville_mooney",
    "mutual_information",
    "oracle",
    "product_moment",
    "q_statistic",
    "reject_curve",
    "selection_criteria",
    "simulate_jury",
    "tree_distance",
    "zero_one_ambiguity",
]
