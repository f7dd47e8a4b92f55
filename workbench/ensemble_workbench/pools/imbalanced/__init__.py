"""Pools for imbalanced classes, which resample the training set for each member."""

from typing import TYPE_CHECKING

from ...utils.lazy import lazy_imports

if TYPE_CHECKING:
    from .easy_ensemble import EasyEnsemble
    from .forest import BalancedForest
    from .rusboost import RUSBoost
    from .smote_bagging import SMOTEBagging
else:
    __getattr__, __dir__ = lazy_imports(__name__)

__all__ = ["BalancedForest", "EasyEnsemble", "RUSBoost", "SMOTEBagging"]
