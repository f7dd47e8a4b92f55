"""Boosting: each member concentrates on the rows that earlier members misclassified."""

from typing import TYPE_CHECKING

from ...utils.lazy import lazy_imports

if TYPE_CHECKING:
    from .adaboost import AdaBoost, ArcX4, MadaBoost, MultiBoost
    from .confusing_samples import ConfusingRemoval
    from .local import LocalBoosting
    from .neighbours import BsKNN, ProjectionBoosting, SubspaceBoosting
    from .p_adaboost import PAdaBoost
    from .r_adaboost import RAdaBoost
    from .svm import AdaBoostSVM, DistanceWeightedBoost, DiverseAdaBoostSVM
else:
    __getattr__, __dir__ = lazy_imports(__name__)

__all__ = [
    "AdaBoost", "AdaBoostSVM", "ArcX4", "BsKNN", "ConfusingRemoval", "DistanceWeightedBoost",
    "DiverseAdaBoostSVM", "LocalBoosting", "MadaBoost", "MultiBoost", "PAdaBoost",
    "ProjectionBoosting", "RAdaBoost", "SubspaceBoosting",
]  # fmt: skip
