"""Apply a fitted model to another file, read as the one that it was fitted on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from ..core.classifier import Classifier
from ..data.columns import Column
from ..data.messages import Note, ReadingError, counted, some
from ..data.read import TableFile, read_file
from ..data.task import Task, find_column, find_id_column
from ..kernels.jit import Array

REMEMBERED = ("encoding", "decimal", "dayfirst", "missing")


@dataclass(frozen=True, eq=False)
class Predictions:
    """A model's answers for a file. Each part has the file's rows, in their order."""

    lines: Array  # the line on which each row starts, from 1
    ids: pd.DataFrame  # the id column and those asked for, as written
    answers: pd.DataFrame  # `prediction`, and a `probability_` column for each class
    notes: list[Note]
    included: list[str]  # the columns of `ids` that were asked for


def predict_file(
    model: Any, file: str | PathLike[str], include: Sequence[str] = (), **options: Any
) -> Predictions:
    """Read `file` as the model's training file was read, and answer for each row."""
    read = _read(model, file, options)
    table, said = read.table, answers(model, read.table)
    key: Any = getattr(model, "id_column_", None)
    if key not in table:
        key = find_id_column(table.drop(columns=list(fitted_columns(model))), {})
    copied = list(dict.fromkeys(str(find_column(table, name)) for name in include))
    names = copied if key is None or key in copied else [key, *copied]
    ids = read.written(names)
    return Predictions(read.lines, ids, said, _notes(model, read), copied)


def _notes(model: Any, read: TableFile) -> list[Note]:
    table, notes = read.table, []
    if skipped := table.attrs.get("skipped_lines", []):
        notes.append(
            Note(f"No prediction for the titles, notes or totals on line {some(skipped)}.")
        )
    breaks = read.written(table.columns).apply(lambda cells: cells.str.count("\n")).sum(axis=1)
    after = (read.lines + breaks.to_numpy(int) + 1)[:-1]
    gaps = [n for a, b in zip(after, read.lines[1:], strict=True) for n in range(a, b)]
    if blank := np.setdiff1d(gaps, skipped).tolist():
        notes.append(Note(f"No prediction for {counted(len(blank), 'blank line')}: {some(blank)}."))
    for name, column in fitted_columns(model).items():
        if table[name].isna().all():
            notes.append(Note(f"{name!r} is blank in every row."))
        elif column.categories:
            unseen = table[name][(column.codes(table[name]) < 0) & table[name].notna()]
            if 10 * len(unseen) > len(table):
                notes.append(
                    Note(
                        f"In {counted(len(unseen), 'row')}, {name!r} has a value that the model "
                        f"does not know, such as {unseen.iloc[0]!r}."
                    )
                )
    return notes


def remember_file(model: Any, task: Task, options: Mapping[str, Any]) -> None:
    """Keep with the model how its file was read."""
    model.file_options_ = {name: options.get(name) for name in REMEMBERED}
    model.last_column_ = [name for name in task.columns if name != task.y.name][-1]
    model.id_column_ = task.id_column


def reading_options(model: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    return getattr(model, "file_options_", {}) | {k: v for k, v in given.items() if v is not None}


def read_new_rows(model: Any, file: str | PathLike[str], **options: Any) -> pd.DataFrame:
    return _read(model, file, options).table


def _read(model: Any, file: str | PathLike[str], options: Mapping[str, Any]) -> TableFile:
    # A file that happens to hold only "10%" must not turn that category into a number.
    known = fitted_columns(model)
    parsed = {name for name, column in known.items() if column.kind in ("number", "date")}
    options = reading_options(model, options)
    read = read_file(file, text=lambda name: bool(known) and name not in parsed, **options)
    _check_unnamed(read.table, getattr(model, "last_column_", None))
    return read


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
        raise ReadingError(
            f"The file has no header, and no {last_column!r}. Give it the columns of the file that "
            "the model was fitted on, in their places; the target's cells may be empty."
        )
