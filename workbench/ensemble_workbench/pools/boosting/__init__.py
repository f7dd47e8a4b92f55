"""Pools that train each member on the rows that the earlier ones got wrong."""

from .adaboost import AdaBoost, ArcX4, MadaBoost, MultiBoost
from .confusing import Cleaned, ConfusingRemoval
from .local import LocalBoosting, LocallyBoosted
from .loop import Boosted
from .neighbours import BsKNN, ProjectionBoosting, SubspaceBoosting
from .parallel import PAdaBoost
from .recombined import RAdaBoost, Recombined
from .svm import AdaBoostSVM, DistanceWeightedBoost, DiverseAdaBoostSVM, Narrowed

__all__ = [
    "AdaBoost", "AdaBoostSVM", "ArcX4", "BsKNN", "ConfusingRemoval", "DistanceWeightedBoost",
    "DiverseAdaBoostSVM", "LocalBoosting", "MadaBoost", "MultiBoost", "PAdaBoost",
    "ProjectionBoosting", "RAdaBoost", "SubspaceBoosting",
]  # fmt: skip
STATE = (Boosted, Cleaned, LocallyBoosted, Narrowed, Recombined)
