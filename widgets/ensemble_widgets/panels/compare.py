"""The leaderboard, the current ensemble's mistakes, and the final test."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from time import monotonic

import numpy as np
import pandas as pd
from markupsafe import Markup

from ensemble_workbench.data.messages import counted, some
from ensemble_workbench.study.comparison.result import Comparison

from ..controls.fields import Field, action, heading, html, setting
from ..controls.wording import in_screen_words
from ..draw import kinds
from ..draw.canvas import Block, Deferred, deferred
from ..draw.plot import Plot, shortened
from ..draw.tables import Card, HtmlCell, button, checkbox, paragraphs, table
from ..model.final import n_evaluations, recorded_final_score
from ..model.metrics import METRICS
from ..model.scene import Scene
from .confusion import cell_card, confusion_card, picked_cell

TITLE = "Compare"
HINT = "All methods use the same folds. The best of many scores is optimistic: end on the test set."
FOLDS = "Each fold, and their mean"
MAX_PLOTTED = 20
REDRAW_SECONDS = 0.5  # the least time between two states of a leaderboard that is filling


def fields(scene: Scene) -> Iterator[Field]:
    spec, menu = scene.spec, scene.menu
    yield heading("This ensemble")
    yield action("Pin it to the leaderboard", ["pin"], "It stays there while you try others")
    if spec.test_share:
        yield action("Score it on the test set", ["final"], "Do this once, when you have chosen")
    if spec.pinned:
        pins = [
            Markup("{} {} · {}").format(
                name,
                button("open", ["restore", name], "link"),
                button("unpin", ["unpin", name], "link"),
            )
            for name, _ in spec.pinned
        ]
        yield html(Markup("<h4>Pinned</h4>") + paragraphs(pins), "pinned")
    yield heading(
        "Methods", "Selectors and combiners use the pool above; under “Default”, each has its own."
    )
    families: dict[str, list[str]] = {}
    for id in [*menu.catalogue, *menu.ids("learner"), *menu.own]:
        if id not in families.setdefault(menu.family(id), []):
            families[menu.family(id)].append(id)
    yield html(Markup().join(_family(scene, *one) for one in families.items()), "methods")
    yield setting(spec, "n_members", "text", "Members", hint="each one's own")
    yield setting(spec, "k", "text", "Neighbours", hint="each one's own")


def _family(scene: Scene, name: str, ids: list[str]) -> Markup:
    menu, ticked = scene.menu, [id for id in ids if id in scene.spec.methods]
    all_box = checkbox("", ticked == ids, ["toggle", "methods", ids], f"All of: {name}")
    each = [
        checkbox(menu.title(id), id in ticked, ["toggle", "methods", [id]], menu.about(id))
        for id in ids
    ]
    form = "<details><summary>{}{} <span class='quiet'>{} of {}</span></summary>{}</details>"
    return Markup(form).format(all_box, name, len(ticked), len(ids), Markup().join(each))


def blocks(scene: Scene) -> list[Block]:
    mistakes = [confusion_card(scene)]
    if picked_cell(scene):
        mistakes.append(cell_card(scene, "stacking"))
    board = _filling_leaderboard(scene, scene.score_each(scene.contenders))
    if isinstance(board, Deferred):
        folds: Block = deferred(FOLDS, "the leaderboard", lambda: _folds(scene))
    else:
        folds = _folds(scene)
    return [*_final_score(scene), board, *mistakes, folds]


def _folds(scene: Scene) -> Plot:
    result, name = scene.comparison, scene.spec.metric
    scores = result.scores[name].unstack().loc[result.leaderboard.index].dropna()
    plot = kinds.dots(METRICS[name].shown(scores[:MAX_PLOTTED]), METRICS[name].heading, FOLDS)
    return replace(plot, note=f"The best {MAX_PLOTTED}." * (len(scores) > MAX_PLOTTED))


def _filling_leaderboard(scene: Scene, steps: Iterator[None]) -> Block:
    """The methods that are scored already. Each of the `steps` scores one more."""
    waiting = [name for name, model in scene.contenders.items() if not scene.is_scored(model)]
    if not waiting:
        return _leaderboard(scene, scene.comparison)

    def score_more() -> Block:
        due = monotonic() + REDRAW_SECONDS
        for _ in steps:
            if monotonic() > due:
                break
        return _filling_leaderboard(scene, steps)

    return Deferred(_leaderboard(scene, scene.comparison_so_far, waiting), score_more)


def _leaderboard(scene: Scene, result: Comparison, waiting: Sequence[str] = ()) -> Card:
    objective = scene.objective
    board, current = result.leaderboard, next(iter(result.candidates))
    name, *others = objective.metrics
    metric, failed = METRICS[name], Markup("<span class='ew-error'>{}</span>")
    pools = [
        HtmlCell(failed.format(in_screen_words(error.partition(": ")[2]))) if error else pool
        for pool, error in zip(board["pool"], board["error"], strict=True)
    ]
    lines = pd.DataFrame(
        {
            "Pool": pools,
            metric.heading: metric.shown(board[name]),
            "95% interval": [*map(metric.interval, board[f"{name}_low"], board[f"{name}_high"])],
            **{METRICS[other].heading: METRICS[other].shown(board[other]) for other in others},
            "Members": board["members"].round().astype("Int64"),
            "Fit, ms": (1000 * board["fit_seconds"]).round().astype("Int64"),
        }
    )
    names = [HtmlCell(Markup("<b>{}</b>").format(n)) if n == current else n for n in board.index]
    body = table(
        lines.set_axis(pd.Index(np.array(names, object), name="Method")),
        form={METRICS[one].heading: ".1f" if METRICS[one].percent else ",.3f" for one in METRICS},
        style="full ew-board",
    )
    if waiting:  # a verdict on some of the methods would mislead
        body = paragraphs([f"Still to come: {some(waiting, 6)}."], "quiet") + body
    elif len(board) > 1:
        best = board[name].iloc[0]
        verdict = result.verdict.replace(
            f"{name} {best:.3f}", f"{metric.in_text} {metric.text(best)}"
        )
        body = paragraphs([verdict], "ew-verdict") + body
    note = f"{len(result.folds)} folds of the {len(result.index):,} working rows"
    in_time = scene.spec.time_order
    note += ", in time order." if in_time else ". More repeats (in Data) sharpen the verdict."
    if "recall" in objective.metrics:
        note += f" Recall and precision are those of “{shortened(objective.label)}”."
    if objective.learns_rule:
        note += " Each method is calibrated, and decides for the goal."
    if scene.spec.cutoff is not None:
        note += " Only the current ensemble uses the threshold that you set."
    return Card("Leaderboard", body, note, wide=True)


def _final_score(scene: Scene) -> Iterator[Card]:
    final, n_scored, spec = recorded_final_score(scene), n_evaluations(scene), scene.spec
    count = f"The test set has now scored {counted(n_scored, 'ensemble')}."
    if final is None:
        if n_scored:
            yield Card("The test set", paragraphs([f"{count} This is not one of them."]), wide=True)
        return
    metric = METRICS[spec.metric]
    result = Markup(
        "<b>{}</b> on {:,} rows that took no part in training (95% interval: {})."
    ).format(metric.text(final.score), final.n_rows, metric.interval(final.low, final.high))
    if spec.abstain:
        result += f" With its threshold of {spec.threshold:g} it answers {final.n_answered:,}"
        correct = final.n_right / (final.n_answered or 1)
        result += f" of them, {correct:.1%} correctly." if final.n_answered else " of them."
    warnings = []
    if n_scored > 1:
        warnings.append(f"{count} Choosing among them by it makes the best score too optimistic.")
    if final.n_used:
        warnings.append(
            f"{final.n_used:,} of these rows were cross-validated before the split was changed. "
            "Choices that you made then may make this score too optimistic."
        )
    body = paragraphs([result], "ew-verdict") + paragraphs(warnings, "ew-warning")
    yield Card(f"Final {metric.in_text} of the current ensemble", body, wide=True)
