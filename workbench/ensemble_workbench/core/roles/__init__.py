"""The three roles in an ensemble: make members, choose among them, and combine what they say."""

from .combiner import Combiner, Stacker
from .dynamic import DynamicSelector
from .pool import Pool
from .selector import Selector, StaticSelector
from .stage import TIED, Stage, best

__all__ = [
    "TIED", "Combiner", "DynamicSelector", "Pool", "Selector", "Stacker", "Stage", "StaticSelector",
    "best",
]  # fmt: skip
