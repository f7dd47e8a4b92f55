"""Selectors that keep one subset of the members."""

from ...search.trace import Trace
from .genetic import GASelection, MultiCriteriaGA
from .ranking import SingleBest

__all__ = ["GASelection", "MultiCriteriaGA", "SingleBest"]
STATE: tuple[type, ...] = (Trace,)
