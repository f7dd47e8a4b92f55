"""Ways to turn what members say into one answer."""

from .bayes import CIAB
from .cbca import CBCA, Clusters
from .rules import SumRule
from .stacking import Stacking
from .stackingc import StackingC
from .troika import Troika
from .vote import MajorityVote
from .weighted import WeightedAverage, WeightedVote

__all__ = [
    "CBCA",
    "CIAB",
    "MajorityVote",
    "Stacking",
    "StackingC",
    "SumRule",
    "Troika",
    "WeightedAverage",
    "WeightedVote",
]
STATE: tuple[type, ...] = (Clusters,)
