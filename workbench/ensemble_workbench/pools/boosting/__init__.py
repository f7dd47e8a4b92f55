"""Pools that train each member on the rows that the earlier ones got wrong."""

from .adaboost import AdaBoost, ArcX4, MadaBoost, MultiBoost
from .confusing import ConfusingRemoval
from .local import LocalBoosting
from .neighbours import BsKNN, ProjectionBoosting, SubspaceBoosting
from .parallel import PAdaBoost
from .recombined import RAdaBoost
from .svm import AdaBoostSVM, DistanceWeightedBoost, DiverseAdaBoostSVM

__all__ = [
    "AdaBoost", "AdaBoostSVM", "ArcX4", "BsKNN", "ConfusingRemoval", "DistanceWeightedBoost",
    "DiverseAdaBoostSVM", "LocalBoosting", "MadaBoost", "MultiBoost", "PAdaBoost",
    "ProjectionBoosting", "RAdaBoost", "SubspaceBoosting",
]  # fmt: skip
