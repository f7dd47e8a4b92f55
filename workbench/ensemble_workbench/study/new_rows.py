"""Apply a fitted model to another file, read as the one that it was fitted on."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import pandas as pd

from ..core.classifier import Classifier
from ..data.columns import Column
from ..data.read import read_table
from ..data.task import Task

REMEMBERED = ("encoding", "decimal", "dayfirst", "missing")


def remember_file(model: Any, task: Task, options: Mapping[str, Any]) -> None:
    """Keep with the model how its file was read."""
    model.file_options_ = {name: options.get(name) for name in REMEMBERED}
    model.last_column_ = [name for name in task.columns if name != task.y.name][-1]


def reading_options(model: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    return getattr(model, "file_options_", {}) | {k: v for k, v in given.items() if v is not None}


def read_new_rows(model: Any, file: str | PathLike[str], **options: Any) -> pd.DataFrame:
    # A file that happens to hold only "10%" must not turn that category into a number.
    known = fitted_columns(model)
    parsed = {name for name, column in known.items() if column.kind in ("number", "date")}
    options = reading_options(model, options)
    table = read_table(file, text=lambda name: bool(known) and name not in parsed, **options)
    _check_unnamed(table, getattr(model, "last_column_", None))
    return table


def answers(model: Any, table: pd.DataFrame) -> pd.DataFrame:
    """Each row's `prediction`, and its probability for each class."""
    proba = model.predict_proba(table)
    labels = model.labels_from(proba) if isinstance(model, Classifier) else model.predict(table)
    lines = pd.DataFrame(proba, columns=[f"probability_{label}" for label in model.classes_])
    lines.insert(0, "prediction", labels)
    return lines


def fitted_columns(model: Any) -> dict[Any, Column]:
    if not isinstance(model, Classifier) or model.schema_.names is None:
        return {}
    return dict(zip(model.schema_.names, model.schema_.columns, strict=True))


def _check_unnamed(table: pd.DataFrame, last_column: str | None) -> None:
    """Without names, a file that lacks a column in the middle would shift those after it."""
    unnamed = table.columns.str.fullmatch(r"column\d+").all()
    if unnamed and last_column is not None and last_column not in table:
        raise ValueError(
            f"The file has no header, and no {last_column!r}. Give it the columns of the file that "
            "the model was fitted on, in their places; the target's cells may be empty."
        )
