"""Ways to choose among members: once for all rows, or anew for each."""

from . import dynamic, static
from .dynamic import *  # noqa: F403
from .static import *  # noqa: F403

__all__ = []
__all__ += static.__all__
__all__ += dynamic.__all__
