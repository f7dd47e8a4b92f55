"""Pools: the methods that generate an ensemble's members."""

from typing import TYPE_CHECKING

from ..utils.lazy import lazy_imports
from . import bagging, boosting, imbalanced, subspace

if TYPE_CHECKING:
    from .bagging import *  # noqa: F403
    from .boosting import *  # noqa: F403
    from .imbalanced import *  # noqa: F403
    from .mixed import Mixed, Prefit, as_pool
    from .precomputed import Precomputed
    from .subspace import *  # noqa: F403
else:
    __getattr__, __dir__ = lazy_imports(__name__)

__all__ = ["Mixed", "Precomputed", "Prefit", "as_pool"]
__all__ += bagging.__all__
__all__ += boosting.__all__
__all__ += imbalanced.__all__
__all__ += subspace.__all__
