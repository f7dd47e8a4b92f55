"""Selectors that keep one subset of the members."""

from .ranking import SingleBest

__all__ = ["SingleBest"]
STATE: tuple[type, ...] = ()
