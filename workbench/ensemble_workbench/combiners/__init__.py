"""Ways to turn what members say into one answer."""

from .cbca import CBCA, Clusters
from .rules import SumRule
from .stacking import Stacking
from .stackingc import StackingC
from .troika import Troika
from .vote import MajorityVote

__all__ = ["CBCA", "MajorityVote", "Stacking", "StackingC", "SumRule", "Troika"]
STATE: tuple[type, ...] = (Clusters,)
