"""Classifier ensembles: train the members once, then try every way to select and combine them."""

from importlib.metadata import version
from typing import TYPE_CHECKING

from .utils.lazy import lazy_imports

if TYPE_CHECKING:
    from . import (
        analysis,
        base,
        combiners,
        decisions,
        experiments,
        inspection,
        learners,
        pools,
        selectors,
    )
    from .analysis import diversity
    from .catalogue import catalog, make
    from .core.outputs import HeldOut, Outputs
    from .core.rare_classes import NeverPredictedWarning
    from .data.datasets.bundled import list_datasets, load_dataset
    from .data.duplicates import find_copies
    from .data.read import read_table
    from .data.remembered import check_rows, describe
    from .data.task import prepare
    from .data.unfamiliar import UnfamiliarRowsWarning
    from .decisions import assess
    from .ensemble import Ensemble
    from .inspection import contributions
    from .persistence.saving import load, save
    from .study.blend.blend import blend
    from .study.comparison.compare import compare, compare_tables, sweep
    from .study.comparison.set_aside import set_aside
    from .study.comparison.storing.loading import load_study
else:
    __getattr__, __dir__ = lazy_imports(__name__)

__version__ = version("ensemble-workbench")
__all__ = [
    "Ensemble",
    "HeldOut",
    "NeverPredictedWarning",
    "Outputs",
    "UnfamiliarRowsWarning",
    "analysis",
    "assess",
    "base",
    "blend",
    "catalog",
    "check_rows",
    "combiners",
    "compare",
    "compare_tables",
    "contributions",
    "decisions",
    "describe",
    "diversity",
    "experiments",
    "find_copies",
    "inspection",
    "learners",
    "list_datasets",
    "load",
    "load_dataset",
    "load_study",
    "make",
    "pools",
    "prepare",
    "read_table",
    "save",
    "selectors",
    "set_aside",
    "sweep",
]
