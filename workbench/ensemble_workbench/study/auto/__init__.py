"""The search for the best ensemble that a table allows."""

from .model import Auto
from .spaces import Quantiles, Ranked, Whitened

__all__ = ["Auto", "Ranked", "Whitened"]
STATE: tuple[type, ...] = (Quantiles,)
