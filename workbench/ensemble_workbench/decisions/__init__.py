"""From probabilities to decisions: the goal, calibration, thresholds and a model's report."""

from typing import TYPE_CHECKING

from ..utils.lazy import lazy_imports

if TYPE_CHECKING:
    from ..core.rare_classes import rare_class as rare_class
    from ..core.rare_classes import warn_if_never_predicted as warn_if_never_predicted
    from .assessment import Assessment as Assessment
    from .assessment import assess
    from .decision import Decision as Decision
    from .decision import learn_decision as learn_decision
    from .decision import tuned_score as tuned_score
    from .goal import Goal as Goal
    from .goal_classifier import GoalClassifier as GoalClassifier
    from .rule import DecisionRule
else:
    __getattr__, __dir__ = lazy_imports(__name__)

# The other names are for the library's own use.
__all__ = ["DecisionRule", "assess"]
