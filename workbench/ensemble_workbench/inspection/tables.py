"""The rows to explain and the background, as tables that the model can read."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ..core.classifier import Classifier
from ..data.encoding.columns import Column
from ..data.encoding.schema import Table, as_table


def model_table(model: Any, X: Any) -> Table:
    """The columns of `X` that the model was fitted on, in their order."""
    check_is_fitted(model)
    table = as_table(X)
    if isinstance(model, Classifier):
        return model.schema_.align(table, type(model).__name__)
    names = getattr(model, "feature_names_in_", None)
    if names is None or not isinstance(table, pd.DataFrame):
        return table
    if absent := [name for name in names if name not in table.columns]:
        raise ValueError(f"The table lacks columns that the model was fitted on: {absent}.")
    return table[list(names)]


def check_rows(model: Any, table: Table) -> Any:
    """Refuse the rows, or warn of them, as `predict` would. Our models get them back as `Rows`."""
    if isinstance(model, Classifier):
        return model._rows(table)
    if (wanted := getattr(model, "n_features_in_", table.shape[1])) != table.shape[1]:
        raise ValueError(f"The table has {table.shape[1]} columns, but the model needs {wanted}.")
    return table


def column_names(model: Any, table: Table) -> list[Any]:
    """The names that the table has, or else had in training. Failing that, x0, x1 and so on."""
    if isinstance(table, pd.DataFrame):
        return table.columns.tolist()
    names = getattr(model, "feature_names_in_", None)
    return [f"x{i}" for i in range(table.shape[1])] if names is None else list(names)


def keeps_background(model: Any) -> bool:
    """Whether the model keeps a summary of its training rows to compare a row with."""
    return getattr(getattr(model, "schema_", None), "background", None) is not None


def stored_background(model: Any, like: Table) -> Table | None:
    """The quantiles of the training columns that our models keep, as a table of the same kind."""
    if not keeps_background(model):
        return None
    schema, given = model.schema_, pd.DataFrame(like)
    table = pd.DataFrame(
        {
            at: _cells(column, pd.Series(schema.background[:, at]), given.iloc[:, at])
            for at, column in enumerate(schema.columns)
        }
    ).set_axis(given.columns, axis=1)
    return table if isinstance(like, pd.DataFrame) else table.to_numpy()


def _cells(column: Column, parsed: pd.Series, like: pd.Series) -> pd.Series:
    """Undo `Column.parse`, with the type of `like` where the values allow it."""
    if column.kind == "date":
        dates = pd.to_datetime(parsed, unit="D", utc=True).dt.round("ms")
        if like.dtype.kind == "M":
            return dates.dt.tz_convert(like.dt.tz)
        return dates.dt.strftime("%Y-%m-%dT%H:%M:%S")
    if column.kind == "number":
        if like.dtype.kind == "m":
            return pd.to_timedelta(parsed, unit="D")
        is_flag = like.dtype.kind == "b" and parsed.isin((0, 1)).all()
        return parsed.astype(bool) if is_flag else parsed
    labels = pd.Series([label or None for label in column.categories], dtype="str")
    cells = labels.reindex(parsed.fillna(-1).astype(int)).reset_index(drop=True)
    return cells if column.levels is None else column.restore(cells)


def stacked(first: Table, second: Table) -> Table:
    """The rows of both tables. A categorical column stays categorical."""
    if not isinstance(first, pd.DataFrame):
        return np.concatenate([first, np.asarray(second)])
    second = pd.DataFrame(second).set_axis(first.columns, axis=1)
    both = pd.concat([first, second], ignore_index=True)
    for at, dtype in enumerate(first.dtypes):
        if isinstance(dtype, pd.CategoricalDtype):
            cells = both.iloc[:, at].astype(object)
            levels = dtype.categories.astype(object).union(cells.dropna().unique(), sort=False)
            both.isetitem(at, pd.Categorical(cells, levels.infer_objects(), dtype.ordered))
    both.attrs = {}
    return both
