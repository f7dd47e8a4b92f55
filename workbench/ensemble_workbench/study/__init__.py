"""Model selection: comparing methods, and searching for the best ensemble."""

from typing import TYPE_CHECKING

from ..utils.lazy import lazy_imports

if TYPE_CHECKING:
    from . import auto
else:
    __getattr__, __dir__ = lazy_imports(__name__)

__all__ = ["auto"]
