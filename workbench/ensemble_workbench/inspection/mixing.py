"""Predict made-up rows, each of whose cells comes from some row of one table."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..core.classifier import Classifier
from ..core.run import checkpoint
from ..core.threads import one_blas_thread
from ..data.encoding.rows import Rows
from ..data.encoding.schema import Table
from ..data.encoding.source import SourceTable
from ..typing import Array


def probabilities(model: Any, table: Table) -> Array:
    """`predict_proba`, or for a classifier without it, 1 for the predicted class."""
    if hasattr(model, "predict_proba"):
        return np.asarray(model.predict_proba(table), np.float64)
    return (np.reshape(model.predict(table), (-1, 1)) == np.asarray(model.classes_)) * 1.0


class Mixer:
    """A model and a table of its columns. For our models, each cell is parsed only once."""

    def __init__(self, model: Any, table: Table) -> None:
        self.model, self._source = model, SourceTable(table)
        # A subclass with its own `predict_proba` is asked through that, like any other model.
        is_ours = getattr(type(model), "predict_proba", None) is Classifier.predict_proba
        self._values = model.schema_.parse(table) if is_ours else None

    def probabilities(self, origins: Array) -> Array:
        """For new rows, in which cell (i, j) is column j of the table's row `origins[i, j]`."""
        checkpoint()
        source = _MixedTable(self._source, origins)
        if self._values is None:
            return probabilities(self.model, source.table)
        values = np.ascontiguousarray(np.take_along_axis(self._values, origins, axis=0))
        with one_blas_thread():
            return self.model.proba_of(Rows(self.model.schema_, source, values))


class _MixedTable(SourceTable):
    """Takes its word counts from the original, and its cells only if a model asks for them."""

    def __init__(self, original: SourceTable, origins: Array) -> None:
        self._original, self._origins = original, origins

    @cached_property
    def table(self) -> Table:  # type: ignore[override]  # a cached property can be set too
        table = self._original.table
        if not isinstance(table, pd.DataFrame):
            return np.take_along_axis(table, self._origins, axis=0)
        columns = {
            name: pd.Series(cells.array.take(rows), dtype=cells.dtype, copy=False)
            for (name, cells), rows in zip(table.items(), self._origins.T, strict=True)
        }
        return pd.DataFrame(columns, copy=False)

    def term_counts(self, at: int) -> Any:
        return self._original.term_counts(at)[self._origins[:, at]]
