"""Selectors that weigh the members anew for each row."""

from .knora import KnoraE, KnoraU
from .local_accuracy import OLA
from .region import Region

__all__ = ["OLA", "KnoraE", "KnoraU", "Region"]
STATE: tuple[type, ...] = ()
