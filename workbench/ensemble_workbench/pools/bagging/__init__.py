"""Bagging and related pools, whose members are trained on different rows."""

from typing import TYPE_CHECKING

from ...utils.lazy import lazy_imports

if TYPE_CHECKING:
    from .baginrand import BagInRand
    from .bootstrap import Bagging, Subsampling, Wagging
    from .cebag import CeBag
    from .decorate import Decorate
    from .double_bagging import DoubleBagging
    from .multitree import MultiTreeBagging
    from .partition import KMeansPartition
    from .rank_aggregation import RankAggregation
    from .restarts import RandomRestarts
    from .selective import SBCB, NiceBagging
else:
    __getattr__, __dir__ = lazy_imports(__name__)

__all__ = [
    "SBCB", "BagInRand", "Bagging", "CeBag", "Decorate", "DoubleBagging", "KMeansPartition",
    "MultiTreeBagging", "NiceBagging", "RandomRestarts", "RankAggregation", "Subsampling",
    "Wagging",
]  # fmt: skip
