"""Apply the ensemble to another file, and check that file first."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from ensemble_workbench.data.messages import counted
from ensemble_workbench.persistence.new_rows import Predictions

from ..controls.fields import Field, action, heading, setting
from ..controls.wording import in_screen_words
from ..draw import kinds
from ..draw.canvas import Block, Deferred
from ..draw.colours import GREY, class_colours
from ..draw.plot import Plot
from ..draw.tables import Card, paragraphs, table
from ..model.new_file import as_lines, first_reasons, predict_new_file
from ..model.scene import Scene
from .reading import file_field, reading_fields, sheet_field, type_fields

TITLE = "Predict"
HINT = "The ensemble is trained on all rows of your table, and predicts each row of the new file."
MAX_CLASSES, MAX_ROWS = 30, 20
ROWS_AT_A_TIME = 5  # get their reasons, which take a while for each row of a large model
NO_ANSWER = "no answer"


def fields(scene: Scene) -> Iterator[Field]:
    spec = scene.spec
    yield heading("New rows", "A file with the same columns. It needs no target.")
    send = lambda _, path: {"new_file": path, "new_reading": {}}  # noqa: E731
    yield file_field("New file", spec.new_file, send)
    if not spec.new_file:
        return
    yield from sheet_field(spec, "new_reading", spec.new_file)
    yield Field(
        "text",
        "Also copy",
        ", ".join(spec.include),
        lambda _, text: {"include": [name.strip() for name in text.split(",") if name.strip()]},
        help="Columns to write beside the predictions, after the line number and the id",
        hint="columns, with commas",
    )
    about = "The columns that speak most for each prediction, by their Shapley values"
    yield setting(spec, "reasons", "slider", "Reasons", (0, 5, 1), help=about)
    name = f"{Path(spec.new_file).name.partition('.')[0]}-predictions.csv"
    yield action("Download the predictions", ["export", "new-predictions", name], name)
    yield from reading_fields(spec, "new_reading", spec.new_file, "As in training")
    yield from type_fields(spec, "new_reading", scene.data.X.columns)


def blocks(scene: Scene) -> list[Block]:
    if not scene.spec.new_file:
        return [Card("No file yet", paragraphs(["Choose or upload one on the left."]), wide=True)]
    predictions = predict_new_file(scene)
    name = Path(scene.spec.new_file).name
    return [
        _what_was_read(scene, predictions, name),
        _classes(scene, predictions.answers["prediction"]),
        _first_rows(scene, predictions),
    ]


def _what_was_read(scene: Scene, predictions: Predictions, name: str) -> Card:
    labels = predictions.answers["prediction"]
    beside = " and ".join(["its line number", *map(str, predictions.ids)])
    facts = f"{counted(len(labels), 'row')} of {name}, each with {beside}."
    if scene.spec.abstain:
        facts += f" {labels.isna().sum():,} get no answer, being under {scene.spec.threshold:g}."
    warnings = paragraphs(map(in_screen_words, predictions.notes), "ew-warning")
    checks = warnings or paragraphs(["The file passed every check."], "quiet")
    return Card("What was read", paragraphs([facts]) + checks, wide=True)


def _classes(scene: Scene, labels: pd.Series) -> Plot:
    classes = scene.data.classes
    counts = labels.value_counts().reindex(classes, fill_value=0)[:MAX_CLASSES]
    colours = class_colours(counts.index, classes)
    if scene.spec.abstain:
        counts = pd.concat([counts, pd.Series({NO_ANSWER: labels.isna().sum()})])
        colours.append(GREY)
    return kinds.counts(counts, "Rows", "Predicted classes", colours)


def _first_rows(scene: Scene, predictions: Predictions) -> Block:
    lines = as_lines(predictions)[:MAX_ROWS]
    title = "The first predictions" if len(predictions.lines) > MAX_ROWS else "The predictions"

    def card(shown: pd.DataFrame, note: str = "") -> Card:
        shown = shown.set_index(shown.columns[0]).rename_axis("Line")
        return Card(title, table(shown, form=".3f", style="tight"), note, wide=True)

    def with_reasons(n_done: int) -> Block:
        reasons = first_reasons(scene, min(n_done + ROWS_AT_A_TIME, len(lines)))
        note = f"In brackets, what a value adds to the predicted class's {reasons.attrs['scale']}."
        so_far = card(pd.concat([lines, reasons], axis=1), note)
        more = partial(with_reasons, len(reasons))
        return Deferred(so_far, more) if len(reasons) < len(lines) else so_far

    if not scene.spec.reasons:
        return card(lines)
    return Deferred(card(lines, "Waiting for the reasons."), partial(with_reasons, 0))
