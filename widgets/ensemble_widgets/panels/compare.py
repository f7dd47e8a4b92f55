"""The leaderboard, the current ensemble's mistakes, and the final test."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from markupsafe import Markup

from ..controls.fields import Field, action, heading, html, setting
from ..draw import kinds
from ..draw.canvas import Block
from ..draw.colours import class_numbers
from ..draw.tables import Card, Piece, button, class_chip, paragraphs, table, tick
from ..model.scene import CURRENT, Scene
from ..model.spec import METRICS

TITLE = "Compare"
HINT = "All meet the same folds. The best of many tries is flattered, so end with the test part."
MOST_PLOTTED, MOST_CLASSES, MOST_LISTED = 20, 30, 100


def fields(scene: Scene) -> Iterator[Field]:
    spec, menu = scene.spec, scene.menu
    yield heading("This ensemble")
    yield action("Pin it to the leaderboard", ["pin"], "It stays there while you try others")
    if spec.test_share:
        yield action("Score it on the test part", ["final"], "Do this once, when you have chosen")
    if spec.pinned:
        pins = [
            Markup("{} {}").format(name, button("unpin", ["unpin", name], "link"))
            for name, _ in spec.pinned
        ]
        yield html(Markup("<h4>Pinned</h4>") + paragraphs(pins), "pinned")
    yield heading("Methods", "Selectors and combiners use the pool chosen above.")
    families: dict[str, list[str]] = {}
    for id in [*menu.catalogue, *menu.ids("learner"), *menu.own]:
        if id not in families.setdefault(menu.family(id), []):
            families[menu.family(id)].append(id)
    yield html(Markup().join(_family(scene, *one) for one in families.items()), "methods")
    yield setting(spec, "n_members", "text", "Members", hint="each one's own")
    yield setting(spec, "k", "text", "Neighbours", hint="each one's own")


def _family(scene: Scene, name: str, ids: list[str]) -> Markup:
    menu, ticked = scene.menu, [id for id in ids if id in scene.spec.methods]
    whole = tick("", ticked == ids, ["toggle", "methods", ids], f"All of: {name}")
    each = [
        tick(menu.title(id), id in ticked, ["toggle", "methods", [id]], menu.about(id))
        for id in ids
    ]
    form = "<details><summary>{}{} <span class='quiet'>{} of {}</span></summary>{}</details>"
    return Markup(form).format(whole, name, len(ticked), len(ids), Markup().join(each))


def blocks(scene: Scene) -> list[Block]:
    result, metric = scene.comparison, scene.spec.metric
    found: list[Block] = [*_final(scene), _board(scene), *_confusion(scene)]
    folds = (100 * result.scores[metric].unstack().loc[result.leaderboard.index]).dropna()
    plot = kinds.dots(folds[:MOST_PLOTTED], f"{METRICS[metric]}, %", "Each fold, and their mean")
    note = f"The best {MOST_PLOTTED}." * (len(folds) > MOST_PLOTTED)
    return [*found, replace(plot, note=note)]


def _board(scene: Scene) -> Card:
    result, metric = scene.comparison, scene.spec.metric
    board, current = result.leaderboard, next(iter(result.entrants))
    low, high = (100 * board[f"{metric}_{end}"] for end in ("low", "high"))
    failed = Markup("<span class='ew-error'>{}</span>")
    lines = pd.DataFrame(
        {
            "Pool": [
                Piece(failed.format(e)) if e else p
                for p, e in zip(board["pool"], board["error"], strict=True)
            ],
            f"{METRICS[metric]}, %": 100 * board[metric],
            "95% interval": [
                f"{a:.1f} to {b:.1f}" * (a == a) for a, b in zip(low, high, strict=True)
            ],
            "Members": board["members"].round().astype("Int64"),
            "Fit, ms": (1000 * board["fit_seconds"]).round().astype("Int64"),
        }
    )
    names = [
        Piece(Markup("<b>{}</b>").format(name)) if name == current else name for name in board.index
    ]
    body = table(
        lines.set_axis(pd.Index(np.array(names, object), name="Method")),
        form=".1f",
        style="full ew-board",
    )
    verdict = paragraphs([result.verdict] * (len(board) > 1), "ew-verdict")
    note = f"{len(result.folds)} folds of {len(result.index):,} rows. "
    note += "More repeats (in Data) sharpen the verdict."
    return Card("Leaderboard", verdict + body, note, wide=True)


def _final(scene: Scene) -> Iterator[Card]:
    if final := scene.engine.known_final(scene.source, scene.model):
        said = Markup(
            "<b>{:.1%}</b> on {:,} rows that took no part in training "
            "(95% interval: {:.1%} to {:.1%})."
        )
        body = paragraphs(
            [said.format(final.score, final.n_rows, final.low, final.high)], "ew-verdict"
        )
        if (looks := scene.engine.looks(scene.source)) > 1:
            warning = f"The test part has now scored {looks} ensembles. "
            warning += "Choosing among them by it flatters the winner."
            body += paragraphs([warning], "ew-warning")
        if final.n_used:
            warning = (
                f"{final.n_used:,} of them were cross-validated before the split was changed. "
            )
            body += paragraphs(
                [f"{warning}What you chose then may flatter this score."], "ew-warning"
            )
        yield Card(
            f"Final {METRICS[scene.spec.metric].lower()} of the current ensemble", body, wide=True
        )


def _confusion(scene: Scene) -> Iterator[Card]:
    data, classes = scene.data, scene.data.classes
    if len(classes) > MOST_CLASSES:
        yield Card("No confusion matrix", f"It is drawn for up to {MOST_CLASSES} classes.")
        return
    X, y, _ = data.part(data.working)
    truth, said = (class_numbers(one, classes) for one in (y, scene.score.predictions()[CURRENT]))
    counts = np.bincount(truth * len(classes) + said, minlength=len(classes) ** 2).reshape(
        len(classes), -1
    )
    chips = pd.Index(np.array([class_chip(label, classes) for label in classes]))
    frame = pd.DataFrame(counts, chips.rename("Is"), chips.rename("taken for"))
    cell = scene.spec.cell if all(c in range(len(classes)) for c in scene.spec.cell) else ()
    matrix = table(
        frame, True, on_cell=lambda i, j: {"cell": [i, j]}, picked=cell, style="tight ew-confusion"
    )
    yield Card(
        "The current ensemble's answers", matrix, "Click a cell for its rows.", len(classes) > 5
    )
    if cell:
        own = np.flatnonzero((truth == cell[0]) & (said == cell[1]))
        sure = scene.probabilities.to_numpy().max(axis=1)[own]
        order = np.argsort(-sure, kind="stable")[:MOST_LISTED]
        rows = X.iloc[own[order]].rename_axis("Row") if X.index.nlevels == 1 else X.iloc[own[order]]
        rows.insert(0, "Probability", sure[order].round(2), allow_duplicates=True)
        title = f"{len(own):,} rows of {classes[cell[0]]} taken for {classes[cell[1]]}"
        note = "The surest come first." + f" {MOST_LISTED} are listed." * (len(own) > MOST_LISTED)
        yield Card(title, table(rows, form=".6g", style="tight"), note)
