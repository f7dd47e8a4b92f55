"""Ensemble selection: static selectors keep one subset, and dynamic ones choose for each row."""

from typing import TYPE_CHECKING

from ..utils.lazy import lazy_imports
from . import dynamic, static

if TYPE_CHECKING:
    from .dynamic import *  # noqa: F403
    from .static import *  # noqa: F403
else:
    __getattr__, __dir__ = lazy_imports(__name__)

__all__ = []
__all__ += static.__all__
__all__ += dynamic.__all__
