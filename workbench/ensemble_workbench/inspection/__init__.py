"""Explain a fitted model by the columns of the user's table."""

from typing import TYPE_CHECKING

from ..utils.lazy import lazy_imports

if TYPE_CHECKING:
    from .importance import permutation_importance
    from .reasons import main_reasons
    from .shapley import contributions
    from .trees import export_text, plot_tree
else:
    __getattr__, __dir__ = lazy_imports(__name__)

__all__ = ["contributions", "export_text", "main_reasons", "permutation_importance", "plot_tree"]
