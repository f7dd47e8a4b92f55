"""Pools whose members differ in the rows that they see."""

from ...kernels.multitree import MultiTree
from .baginrand import BagInRand
from .bootstrap import Bagging, Subsampling, Wagging
from .cebag import CeBag, Triple
from .decorate import Decorate, Decorated
from .double import DoubleBagging
from .multitree import Branch, Merged, MultiTreeBagging
from .partition import KMeansPartition, Partitioned
from .rank_aggregation import Elected, RankAggregation
from .restarts import RandomRestarts
from .screened import SBCB, NiceBagging, Screened

__all__ = [
    "SBCB", "BagInRand", "Bagging", "CeBag", "Decorate", "DoubleBagging", "KMeansPartition",
    "MultiTreeBagging", "NiceBagging", "RandomRestarts", "RankAggregation", "Subsampling",
    "Wagging",
]  # fmt: skip
STATE = (Branch, Decorated, Elected, Merged, MultiTree, Partitioned, Screened, Triple)
