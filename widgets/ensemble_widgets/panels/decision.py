"""State the goal, and read the model's report: what its decisions achieve, and why it errs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from ensemble_workbench.decisions.assessment import Assessment
from ensemble_workbench.decisions.assessment.page import MEASURES, number, percent

from ..controls.fields import Field, action, heading, read, written
from ..draw.canvas import Block
from ..draw.plot import shortened
from ..draw.tables import Card, HtmlCell, button, class_chip, paragraphs, table
from ..model.metrics import METRICS
from ..model.objective import sole_searcher
from ..model.report import Report
from ..model.scene import Scene
from .by_column import importances_view
from .common import row_field
from .confusion import cell_card, confusion_table, picked_cell, predictions_table
from .curves import ranking_plots, threshold_plot
from .goal import goal_fields
from .one_row import row_views
from .reject import reject_fields, reject_views

TITLE = "Decision"
HINT = "Say what a good prediction is. Drag the threshold, and click a row to see its reasons."
N_MISTAKES = 6
BESIDE_THE_MATRIX = ("cost", "recall", "precision", "accuracy")


def fields(scene: Scene) -> Iterator[Field]:
    yield from goal_fields(scene)
    yield heading("The decision")
    yield Field(
        "text",
        "Threshold",
        written(scene.spec.cutoff),
        lambda _, text: {"cutoff": read(text)},
        help="Predict the positive class from this probability on, such as 0.2",
        hint="from the goal" if scene.objective.learns_rule else "not set",
    )
    yield action("Download the report", ["export", "assessment"], "As one page")
    yield from reject_fields(scene)
    yield heading("Explain a row")
    yield row_field(scene)


def blocks(scene: Scene) -> list[Block]:
    report, spec = scene.assessment, scene.spec

    def drop(x: float) -> None:
        scene.send({"cutoff": _on_scale(x)})

    def preview(x: float) -> list[Card]:
        moved = report.at(_on_scale(x))
        return [_summary(scene, moved, "Release it to use this threshold."), _matrix(scene, moved)]

    found: list[Block] = reject_views(scene) if spec.abstain else []
    found.append(_summary(scene, report, _source_of_threshold(scene)))
    can_rank = 0 < report.scored.prevalence < 1
    if can_rank:
        found.append(threshold_plot(report, spec.metric, drop, preview))
    found += [_matrix(scene, report), _listed_rows(scene)]
    if spec.fold is not None:  # a row has been picked
        found += row_views(scene, reveal=True)
    found += [_measures(report), importances_view(scene)]
    return [*found, *ranking_plots(report)] if can_rank else found


def _on_scale(x: float) -> float:
    """Small thresholds, which a very rare class needs, get one more digit."""
    return round(min(max(x, 0), 1), 3 if x < 0.1 else 2)


def _summary(scene: Scene, report: Assessment, source: Any) -> Card:
    value, label = report.measures["value"], class_chip(report.positive, scene.data.classes)
    if np.isnan(value["precision"]):
        text = Markup("It never predicts {}.").format(label)
    else:
        form = Markup(
            "It finds <b>{}</b> of the {} rows, and <b>{}</b> of those it flags are right."
        )
        text = form.format(percent(value["recall"]), label, percent(value["precision"]))
    if "cost" in value:
        baseline = report.measures["baseline"]["cost"]
        form = Markup(" That costs <b>{}</b> per row, against {} without a model.")
        text += form.format(number(value["cost"]), number(baseline))
        # During a drag the cost has no interval, and its value stands in.
        if not report.measures.loc["cost", ["value", "high"]].max() < baseline:
            text += " These rows do not show that the model is cheaper."
    if report.threshold is not None:
        form = Markup("The threshold on the probability of {} is <b>{:.3g}</b>. {}")
        source = form.format(label, report.threshold, source)
    body = paragraphs([text], "ew-verdict") + paragraphs([source])
    return Card("What the model decides", body, wide=True)


def _source_of_threshold(scene: Scene) -> Any:
    objective, thresholds = scene.objective, scene.thresholds
    if scene.spec.cutoff is not None:
        reset = button("Reset it", {"cutoff": None}, "link")
        return Markup("You set that on these rows, so confirm it on the test set. {}").format(reset)
    searches = sole_searcher(scene.model) is not None and objective.goal.moves_decisions
    if not (objective.learns_rule or searches):
        return "Each prediction is the most probable class."
    if objective.goal.costs is not None:
        return "The probabilities are calibrated, and it picks the class of least expected cost."
    learnt = f"Each fold tunes its decisions for {METRICS[objective.metric].in_text}"
    return learnt + (f": {min(thresholds):.3g} to {max(thresholds):.3g}." if thresholds else ".")


def _matrix(scene: Scene, report: Assessment) -> Card:
    body = confusion_table(scene, report.answers)
    shown = report.measures.loc[
        [name for name in BESIDE_THE_MATRIX if name in report.measures.index]
    ]
    if report.goal.name in report.measures.index.difference(shown.index):
        shown = pd.concat([report.measures.loc[[report.goal.name]], shown])
    body += _measure_table(report, shown)
    note = f"{scene.out_of_fold.describe()} Click a cell for its rows."
    return Card("Confusion matrix", body, note, wide=len(scene.data.classes) > 5)


def _measures(report: Report) -> Card:
    note = (
        f"Recall, precision and the curves are those of “{shortened(report.positive)}”. The "
        "baseline gives all rows one class. These pool the folds; the score above is their mean. "
        f"{report.about_intervals}"
    )
    return Card("All measures", _measure_table(report, report.measures), note)


def _measure_table(report: Assessment, measures: pd.DataFrame) -> Markup:
    lines = {}
    for name, line in measures.iterrows():
        if name in MEASURES:
            title, meaning, is_share = MEASURES[str(name)]
        else:
            title, meaning, is_share = METRICS[str(name)].title, "", METRICS[str(name)].percent
        value, low, high, baseline = map(percent if is_share else number, line)
        about = meaning.format(shortened(report.positive))
        heading = HtmlCell(Markup("<span title='{}'>{}</span>").format(about, title))
        lines[heading] = value, low and f"{low} to {high}", baseline
    frame = pd.DataFrame.from_dict(lines, "index", columns=["Value", "95% interval", "Baseline"])
    return table(frame, style="tight")


def _listed_rows(scene: Scene) -> Card:
    if picked_cell(scene):
        card = cell_card(scene, "reject")
        back = paragraphs([button("Show the worst mistakes", {"cell": []}, "link")])
        return replace(card, body=back + card.body, wide=True)
    worst = scene.assessment.mistakes(N_MISTAKES).index.to_numpy()
    body = predictions_table(scene, worst, "reject", labelled=True) if len(worst) else "None."
    note = "The most confident errors of each kind. Click one to see its columns and its members."
    return Card("The worst mistakes", body, note, wide=True)
