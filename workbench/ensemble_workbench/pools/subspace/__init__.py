"""Pools whose members differ in how they see the features."""

from .forests import ExtraTrees, RandomForest
from .oracle import RandomOracle
from .rotation import RotationForest
from .subsets import AttributeBagging, RandomSubspace
from .tabu import TabuNeighbours

__all__ = [
    "AttributeBagging", "ExtraTrees", "RandomForest", "RandomOracle", "RandomSubspace",
    "RotationForest", "TabuNeighbours",
]  # fmt: skip
