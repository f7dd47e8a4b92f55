"""What the columns contribute: to one row's prediction, and to the model as a whole."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..draw import kinds
from ..draw.canvas import Block, Deferred, deferred
from ..draw.colours import GREY, class_colours
from ..draw.plot import Plot, shortened
from ..draw.tables import cell_text
from ..model.inspection import MAX_SHUFFLED, Inspection
from ..model.scene import Scene

MAX_BARS = 10
FIRST_SHUFFLED = 500  # rows
CONTRIBUTIONS, IMPORTANCES = "What each column contributes", "The columns that matter"


def contributions_view(scene: Scene) -> Block:
    """Of two classes, it explains the one that the report is about; of more, the predicted one."""
    inspection, classes = scene.inspection, scene.data.classes.tolist()
    label = classes[scene.inspected_fold.predicted[scene.row]]
    if len(classes) == 2 and scene.objective.label in inspection.model.classes_.tolist():
        label = scene.objective.label
    draw = partial(_contributions, scene, label)
    if inspection.is_quick_to_explain(scene.row, label):
        return draw()
    return deferred(CONTRIBUTIONS, "this row's Shapley values", draw)


def _contributions(scene: Scene, label: Any) -> Plot:
    found = scene.inspection.contributions(scene.row, label)
    values, base = found.iloc[0, :-1], found.to_numpy()[0, -1]
    row = scene.inspection.X.iloc[[scene.row]].astype(object).iloc[0]
    largest = values.abs().sort_values(ascending=False, kind="stable").index
    shown = largest if len(largest) <= MAX_BARS else largest[: MAX_BARS - 1]
    names = [f"{shortened(name, 15)} = {shortened(_value(row[name]), 12)}" for name in shown]
    bars = pd.Series(values[shown].to_numpy(), names)
    if n_others := len(values) - len(shown):
        bars[f"{n_others:,} other columns"] = values.drop(shown).sum()
    note = (
        f"Shapley values, {found.attrs['method']}. With the base value of {base:z.3f} they add up "
        f"to {base + values.sum():z.3f}{', before calibration' * scene.objective.learns_rule}. "
        f"Background: {found.attrs['background']}."
    )
    scale = str(found.columns.name)
    classes = scene.data.classes
    (towards,), others = class_colours([label], classes), classes[classes != label]
    against = class_colours(others, classes)[0] if len(others) == 1 else GREY
    colours = np.where(bars < 0, against, towards)
    plot = kinds.bars(bars, scale[:1].upper() + scale[1:], CONTRIBUTIONS, colours)
    return replace(plot, note=note, key=[(f"for {label}", towards), ("against it", against)])


def _value(cell: Any) -> str:
    return str(cell_text(cell, ".5g")) or "missing"


def importances_view(scene: Scene) -> Block:
    """Of a large fold, an estimate from a small sample comes first."""
    inspection = scene.default_inspection
    draw = partial(_importances, inspection, MAX_SHUFFLED)
    if inspection.has_importances:
        return draw()

    def estimate() -> Block:
        return Deferred(_importances(inspection, FIRST_SHUFFLED), draw)

    first = estimate if len(inspection.rows) > MAX_SHUFFLED else draw
    return deferred(IMPORTANCES, "the predictions with each column shuffled", first)


def _importances(inspection: Inspection, max_rows: int) -> Plot:
    top = inspection.importances(max_rows)["importance"][:MAX_BARS]
    plot = kinds.bars(top, "Rise in the Brier score when it is shuffled", IMPORTANCES)
    return replace(plot, note=f"Permutation importance. {inspection.importances_note(max_rows)}")
