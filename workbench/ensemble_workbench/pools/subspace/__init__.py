"""Pools whose members differ in how they see the features."""

from typing import TYPE_CHECKING

from ...utils.lazy import lazy_imports

if TYPE_CHECKING:
    from .forests import ExtraTrees, RandomForest
    from .oracle import RandomOracle
    from .rotation import RotationForest
    from .subsets import AttributeBagging, RandomSubspace
    from .tabu import TabuNeighbours
else:
    __getattr__, __dir__ = lazy_imports(__name__)

__all__ = [
    "AttributeBagging", "ExtraTrees", "RandomForest", "RandomOracle", "RandomSubspace",
    "RotationForest", "TabuNeighbours",
]  # fmt: skip
