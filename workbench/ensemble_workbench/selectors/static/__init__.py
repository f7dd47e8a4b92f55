"""Selectors that keep one subset of the members, and pools that select as they make them."""

from typing import TYPE_CHECKING

from ...utils.lazy import lazy_imports

if TYPE_CHECKING:
    from .asdm import ASDM
    from .caruana import CaruanaSelection
    from .clustering import ClusterSelect, FuzzyClusterSelect
    from .envelopment import EfficiencyWeighting, EfficientModels, EfficientStacking
    from .fuzzy_rough import FuzzyRoughSelection
    from .ga_boosting import GABoosting
    from .genetic import GASelection, MultiCriteriaGA
    from .giacinto_roli import GiacintoRoli
    from .hsm import HSM
    from .kang import KangFixedSize, KangSelection
    from .kappa import KappaPruning
    from .ranking import BestPerType, NBest, SingleBest
    from .searches import BackwardSearch, ExhaustiveSearch, ForwardSearch, RandomSearch
else:
    __getattr__, __dir__ = lazy_imports(__name__)

__all__ = [
    "ASDM", "HSM", "BackwardSearch", "BestPerType", "CaruanaSelection", "ClusterSelect",
    "EfficiencyWeighting", "EfficientModels", "EfficientStacking", "ExhaustiveSearch",
    "ForwardSearch", "FuzzyClusterSelect", "FuzzyRoughSelection", "GABoosting", "GASelection",
    "GiacintoRoli", "KangFixedSize", "KangSelection", "KappaPruning", "MultiCriteriaGA", "NBest",
    "RandomSearch", "SingleBest",
]  # fmt: skip
