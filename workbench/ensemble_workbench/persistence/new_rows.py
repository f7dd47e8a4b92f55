"""Apply a fitted model to another file, which is read as its training file was."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from ..core.classifier import Classifier
from ..core.rare_classes import check_predictions
from ..core.scoring import find_class
from ..data.encoding.labels import positions
from ..data.encoding.schema import Schema
from ..data.messages import Note, counted, some
from ..data.read import TableFile, read_file
from ..data.remembered import Remembered, find_schema
from ..data.task import Task, find_column, find_id_column
from ..data.unfamiliar import compare_rows, unchecked
from ..decisions import Assessment, assess
from ..decisions.reasons import in_blocks, reasons_for
from ..inspection.tables import keeps_background
from ..typing import Array

N_ROW_HASHES = 256


@dataclass(frozen=True, eq=False)
class NewRows:
    """A file that was read for a model."""

    file: TableFile
    features: pd.DataFrame  # what the model is given
    id_column: Hashable | None
    notes: list[Note]

    @classmethod
    def read(cls, model: Any, path: str | PathLike[str], **options: Any) -> "NewRows":
        remembered = Remembered.of(model)
        file = read_file(path, like=remembered, **options)
        table, needed = file.table, remembered.needed or frozenset()
        remembered.require_needed(list(table.columns))
        id_column: Any = getattr(model, "id_column_", None)
        if id_column not in table:
            others = [name for name in table if name not in needed]
            id_column = find_id_column(file.written(others), {})
        notes = _reading_notes(file)
        if remembered.schema is not None:
            notes += compare_rows(remembered.schema, table)
        # Other libraries' models refuse the columns that they were not fitted on.
        names = list(getattr(model, "feature_names_in_", ()))
        features = table[names] if names and set(names) <= set(table) else table
        return cls(file, features, id_column, notes)

    def find_columns(self, names: Sequence[str]) -> list[Hashable]:
        return list(dict.fromkeys(find_column(self.file.table, name) for name in names))

    def beside(self, answers: pd.DataFrame, copied: Sequence[Hashable]) -> "Predictions":
        """The answers for these rows, with their id column and the `copied` ones."""
        key = self.id_column
        ids = self.file.written([*copied] if key is None or key in copied else [key, *copied])
        return Predictions(self.file.lines, ids, answers, self.notes, list(map(str, copied)))


@dataclass(frozen=True, eq=False)
class Predictions:
    """A model's answers for a file. Each part has the file's rows, in their order."""

    lines: Array  # the line on which each row starts, from 1
    ids: pd.DataFrame  # the id column and those asked for, as the file has them
    answers: pd.DataFrame  # `prediction`, a `probability_` column for each class, and any reasons
    notes: list[Note]
    included: list[str]  # the columns of `ids` that were asked for


def predict_file(
    model: Any,
    file: str | PathLike[str],
    include: Sequence[str] = (),
    reasons: int = 0,
    *,
    only_for: Sequence[Any] = (),
    n_jobs: int | None = None,
    **options: Any,
) -> Predictions:
    """Answer for each row of `file`, with `reasons` for every answer or `only_for` some."""
    new = NewRows.read(model, file, **options)
    copied = new.find_columns(include)
    with unchecked():
        return new.beside(answers(model, new.features, reasons, only_for, n_jobs), copied)


def assess_file(
    model: Any,
    file: str | PathLike[str],
    target: str | None = None,
    groups: str | None = None,
    explain: bool = True,
    **options: Any,
) -> Assessment:
    """Assess the model on the labelled rows of `file`. `options` state a goal or read the file."""
    goal = {name: options.pop(name, None) for name in ("scoring", "positive", "costs")}
    if (column := getattr(model, "target_column_", None) if target is None else target) is None:
        raise ValueError("This model does not know its target column. Name it with --target.")
    new = NewRows.read(model, file, **options)
    table = new.file.table.set_axis(row_names(new.file, new.id_column))
    y = table[find_column(table, column)]
    labelled = (y.notna() & (y.astype(str).str.strip() != "")).to_numpy()
    if not labelled.any():
        raise ValueError(f"The target column {y.name!r} is empty, and a report needs true classes.")
    X = new.features.set_axis(table.index)[labelled]
    by = None if groups is None else table[find_column(table, groups)][labelled]
    with unchecked():
        report = assess(model, X, y[labelled], groups=by, explain=explain, **goal)
    notes = [note.problem for note in new.notes]
    if not labelled.all():
        notes.append(f"Left out for having no label: {counted(int((~labelled).sum()), 'row')}.")
    if (seen := _share_of_training_rows(model, X)) > 0.5:
        notes.insert(
            0,
            f"About {seen:.0%} of these rows are among those that the model was fitted on, so "
            "this report is too optimistic. Use other rows, or the --report of the fit command.",
        )
    return replace(report, notes=notes + report.notes)


def remember_file(model: Any, task: Task) -> None:
    """Keep with a fitted model how its file was read, and what the columns' roles were."""
    if task.description is not None:
        model.file_description_ = task.description.to_json()
    if find_schema(model) is None:
        model.file_schema_ = Schema.learn(task.X)
    model.last_column_ = [name for name in task.columns if name != task.y.name][-1]
    model.id_column_, model.target_column_ = task.id_column, task.y.name
    model.row_hashes_ = np.unique(_row_hashes(task.X))[:N_ROW_HASHES]


def row_names(file: TableFile, id_column: Hashable | None) -> pd.Index:
    """What a person finds each row by: its identifier, or else its line."""
    if id_column is None:
        return pd.Index(file.lines, name="line")
    return pd.Index(file.written([id_column]).iloc[:, 0].fillna(""))


def answers(
    model: Any,
    table: pd.DataFrame,
    n_reasons: int = 0,
    only_for: Sequence[Any] = (),
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Each row's `prediction`, its probability for each class, and its main reasons."""
    proba = model.predict_proba(table)
    if isinstance(model, Classifier):
        check_predictions(model, labels := model.labels_from(proba))
    else:
        labels = model.predict(table)
    result = pd.DataFrame(proba, columns=[f"probability_{label}" for label in model.classes_])
    if n_reasons:
        reasons = _reasons(model, table, proba, labels, n_reasons, only_for, n_jobs)
        result[reasons.columns] = reasons.to_numpy()
        result.attrs = reasons.attrs
    if np.ma.is_masked(labels):  # pandas would turn whole numbers beside a blank into floats
        labels = np.ma.filled(labels.astype(object), np.nan)
    result.insert(0, "prediction", labels)
    return result


def _reasons(
    model: Any, table: pd.DataFrame, proba: Array, labels: Any, n_reasons: int,
    only_for: Sequence[Any], n_jobs: int | None,
) -> pd.DataFrame:  # fmt: skip
    """Blank for a row whose answer is not among `only_for`, if that names any classes."""
    classes, chosen = np.asarray(model.classes_), np.arange(len(table))
    if len(only_for):
        wanted = [find_class(label, classes, "The class") for label in only_for]
        is_wanted = np.isin(positions(np.ma.getdata(labels), classes), wanted)
        chosen = chosen[is_wanted & ~np.ma.getmaskarray(labels)]
    result = pd.DataFrame("", range(len(table)), [f"reason_{i + 1}" for i in range(n_reasons)])
    if not len(chosen):
        return result
    # Without a background of its own, a model compares the rows with each other, so it needs all.
    explained = chosen if keeps_background(model) else np.arange(len(table))

    def explain(block: Array) -> pd.DataFrame:
        rows = explained[block]
        return reasons_for(
            model, table.iloc[rows], proba[rows], labels[rows], n_reasons, n_jobs=n_jobs
        )

    found = in_blocks(model, len(explained), explain).set_axis(explained)
    result.iloc[chosen] = found.loc[chosen].to_numpy()
    result.attrs = found.attrs
    return result


def _row_hashes(X: pd.DataFrame) -> Array:
    # One missing value turns a column of whole numbers into floats, which hash differently.
    floats = {name: np.float64 for name, dtype in X.dtypes.items() if dtype.kind in "biuf"}
    return pd.util.hash_pandas_object(X.astype(floats), index=False).to_numpy()


def _share_of_training_rows(model: Any, X: pd.DataFrame) -> float:
    """Estimated on the rows of the lowest hashes, which are a random sample of either table."""
    if (known := getattr(model, "row_hashes_", None)) is None or len(known) < N_ROW_HASHES:
        return 0  # with so few distinct rows, new ones may equal them by chance
    hashes = _row_hashes(X)
    sample = hashes[hashes <= known[-1]]
    return float(np.isin(sample, known).mean()) if len(sample) else 0


def _reading_notes(file: TableFile) -> list[Note]:
    notes = list(file.description.notes)
    if skipped := file.description.skipped_lines:
        notes.append(
            Note(f"No prediction for the titles, notes or totals on line {some(skipped)}.")
        )
    if blank := file.blank_lines:
        notes.append(Note(f"No prediction for {counted(len(blank), 'blank line')}: {some(blank)}."))
    return notes
