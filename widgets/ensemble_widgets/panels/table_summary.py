"""A summary of the table: its rows, its columns and its classes."""

from typing import Any

import numpy as np
import pandas as pd

from ensemble_workbench.core.dataset import Dataset
from ensemble_workbench.core.run import Run
from ensemble_workbench.data.duplicates import count_duplicates
from ensemble_workbench.data.messages import counted, some
from ensemble_workbench.study.blend.columns import scored_class
from ensemble_workbench.study.blend.summary import doubts

from ..controls.wording import in_screen_words
from ..draw import kinds
from ..draw.colours import class_colours
from ..draw.plot import shortened
from ..draw.tables import Card, HtmlCell, button, checkbox, class_chip, paragraphs, table
from ..model.field_groups import FILE
from ..model.scene import Scene
from ..model.tables import Data

KINDS = {
    "number": "numbers",
    "date": "dates",
    "ordinal": "ordered",
    "category": "categories",
    "text": "free text",
}
MAX_COLUMNS, MAX_DRAWN = 200, 30


def summary_card(scene: Scene) -> Card:
    data, task, in_time = scene.data, scene.data.task, scene.spec.time_order
    facts, warnings = [data.about], []
    if task is not None:
        if task.description is not None:
            facts.append(f"Read as {task.description.dialect}.")
        facts.append(f"The target is {task.y.name!r}, with {len(data.classes)} classes.")
        if task.unlabelled:
            facts.append(f"Left out for having no label: {counted(task.unlabelled, 'row')}.")
        if task.skipped:
            facts.append(f"Left out as titles, notes or totals: line {some(task.skipped, 8)}.")
        warnings = list(map(in_screen_words, task.warnings))
    split = f"Of its {len(data.X):,} rows, {len(data.working):,} working rows are cross-validated"
    split += " in time order" * bool(in_time)
    aside = (
        f", and {'the latest ' * bool(in_time)}{len(data.test):,} are set aside for a final test"
    )
    facts.append(f"{split}{aside * bool(len(data.test))}.")
    if data.groups is not None:
        facts.append(f"{len(pd.unique(data.groups)):,} groups stay whole in every split.")
        if scene.spec.groups is None and task is not None and task.groups is not None:
            facts.append(f"They are the folds in {task.groups.name!r}.")
    if n_copies := count_duplicates(data.originals):
        facts.append(
            f"The table has {counted(n_copies, 'duplicate row')}. Each stays with its original in "
            "every split, so that no model is scored on a row that it has learnt."
        )
    if (pool := data.pool) is not None:
        kinds_of = some(dict.fromkeys(pool.kinds().values()))
        facts.append(f"The columns are the {kinds_of} of {counted(pool.size(), 'model')}.")
        if (label := scored_class(pool)) is not None:
            facts.append(f"A model's single column scores the class {label!r}.")
        X, y, _ = data.part(data.working)
        warnings += doubts(pool.held_out(Dataset.of(X, y, group_copies=False), Run(0)))
    largest = pd.Series(data.y[data.working]).value_counts(normalize=True).iloc[0]
    facts.append(f"Always predicting the most frequent class is right {largest:.1%} of the time.")
    if n_between := len(data.X) - len(data.working) - len(data.test):
        warnings.append(
            f"In neither part: {counted(n_between, 'row')}. They share a group with a test row, or "
            "are copies of one, so training on them would leak."
        )
    if not in_time:
        warnings += [
            f"The rows run in the order of {name!r}, and the folds shuffle them. If the model is "
            "to predict later rows, set “Time order”, or the scores may be too optimistic."
            for name in _in_date_order(data)[:1]
        ]
    body = paragraphs([" ".join(filter(None, facts))]) + paragraphs(warnings, "ew-warning")
    return Card("Summary of the table", body, wide=True)


def _in_date_order(data: Data) -> list[Any]:
    dates = (cells.dropna() for _, cells in data.X.items() if cells.dtype.kind == "M")
    return [one.name for one in dates if one.is_monotonic_increasing != one.is_monotonic_decreasing]


def columns_card(scene: Scene) -> Card:
    data, spec = scene.data, scene.spec
    left_out = dict.fromkeys(spec.drop, "as asked") if data.task is None else data.task.left_out
    lines: dict[Any, Any] = {}
    for name, why in left_out.items():
        held = "drop" if why == "as asked" else "keep"
        box = checkbox(shortened(name), False, ["toggle", held, [str(name)]])
        lines[box] = f"left out: {why}", None, None, None
    shown = data.X.iloc[data.working, :MAX_COLUMNS].items()
    for (name, values), column in zip(shown, data.schema.columns, strict=False):
        held = "keep" if str(name) in spec.keep else "drop"
        facts = (
            _type_of(scene, name, column.kind),
            column.usage,
            values.nunique(),
            values.isna().sum(),
        )
        lines[checkbox(shortened(name), True, ["toggle", held, [str(name)]])] = facts
    frame = pd.DataFrame.from_dict(lines, "index", columns=["Type", "Used as", "Values", "Missing"])
    frame = frame.astype({"Values": "Int64", "Missing": "Int64"})
    note = f"Counted on the {len(data.working):,} working rows."
    return Card(
        f"Columns: {data.X.shape[1]:,} in use", table(frame, style="tight"), note, wide=True
    )


def _type_of(scene: Scene, name: Any, kind: str) -> Any:
    """A file's column shows how it was read, and a click opens that to correction."""
    if scene.spec.data != FILE:
        return KINDS[kind]
    read = scene.engine.tables.file(scene.source).description.by_name[str(name)]
    words = KINDS[kind] if kind == "text" else read.words
    return HtmlCell(button(words, {"column": str(name)}, "link", "Correct its type"))


def classes_card(data: Data) -> Card:
    parts = {"All rows": data.order, "Working": data.working, "Test set": data.test}
    counts = pd.DataFrame(
        {
            name: pd.Series(data.y[rows]).value_counts().reindex(data.classes, fill_value=0)
            for name, rows in parts.items()
            if len(rows)
        }
    )
    sizes = counts["All rows"]
    drawn = sizes.iloc[:MAX_DRAWN]
    still = kinds.counts(drawn, "Rows", "Classes", class_colours(drawn.index, data.classes))
    counts.insert(1, "Share, %", 100 * sizes / sizes.sum())
    chips = pd.Index(np.array([class_chip(label, data.classes) for label in data.classes]))
    body = table(counts.set_axis(chips.rename("Class")), form=".1f", style="tight")
    return Card(f"Classes: {len(counts):,}", body, wide=True, still=still)
