"""Show which members a selector chose: once for all rows, or for the row that was clicked."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from markupsafe import Markup
from sklearn.decomposition import PCA

from ensemble_workbench.core.roles import DynamicSelector

from ..controls.fields import Field, action, heading
from ..controls.methods import slot_fields
from ..draw import kinds
from ..draw.canvas import Block
from ..draw.colours import BLUE, GREY, INK, class_colours
from ..draw.plane import MAX_ROWS
from ..draw.plot import Axis, Marks, Plot, segments
from ..draw.tables import Card, HtmlCell, class_chip, paragraphs, table
from ..model.inspection import Inspection
from ..model.scene import Scene
from .common import (
    deciding_neighbours,
    has_plane,
    member_table,
    part_of,
    plane_fields,
    plane_of,
    row_field,
    row_summary,
    rows_table,
)

TITLE = "Selector"
HINT = "A static selector chooses members once. A dynamic one chooses them anew for each row."
SUGGESTED = ("knora-e", "knora-u", "forward-search", "cluster-select")
MAX_NEIGHBOURS = 30
RIGHT, WRONG = HtmlCell(Markup("<b>✓</b>")), HtmlCell(Markup("<span class='quiet'>✗</span>"))


def fields(scene: Scene) -> Iterator[Field]:
    yield from selector_fields(scene)
    if isinstance(scene.spec.selector and part_of(scene, "selector"), DynamicSelector):
        yield heading("The row")
        yield row_field(scene)
        yield from plane_fields(scene)


def selector_fields(scene: Scene) -> Iterator[Field]:
    menu, step = scene.menu, scene.spec.selector
    if step is None:
        yield heading(
            "No selector", "Choose one above, or start with one of these.", key="selector"
        )
        for id in SUGGESTED:
            yield action(menu.title(id), ["choose", "selector", id], menu.about(id))
        return
    yield heading(menu.title(step.id), menu.about(step.id), key="selector")
    yield from slot_fields("selector", part_of(scene, "selector"), step, menu)


def blocks(scene: Scene) -> list[Block]:
    inspection = scene.inspection
    selector = getattr(inspection.model, "selector_", None)
    if isinstance(selector, DynamicSelector):
        return _dynamic(scene)
    chosen = np.arange(len(inspection.members)) if selector is None else selector.selected_
    found: list[Block] = [_map(inspection, chosen)]
    if trace := getattr(selector, "trace_", None):
        found.append(replace(kinds.path(trace), height=280))
    lines = pd.DataFrame(
        {"Accuracy, %": inspection.accuracies[chosen]},
        np.array(inspection.members.names)[chosen],
    )
    if getattr(selector, "weights_", None) is not None:
        lines["Weight"] = selector.weights_  # type: ignore[union-attr]
    title = f"{len(chosen)} of {len(inspection.members)} members kept"
    return [*found, Card(title, table(lines.rename_axis("Member"), style="tight"), inspection.note)]


def _map(inspection: Inspection, chosen: np.ndarray) -> Plot:
    votes = inspection.outputs.votes[kinds.sample_positions(len(inspection.rows))].T
    one_hot = (votes[:, :, None] == np.unique(votes)).reshape(len(votes), -1)
    points = one_hot / np.sqrt(2 * votes.shape[1])  # a squared distance is then the disagreement
    places = np.zeros((len(votes), 2))
    if np.ptp(points, axis=0).any():
        places = PCA(2, random_state=0).fit_transform(points)
    dropped = np.delete(places, chosen, axis=0)
    marks = [
        Marks("dots", dropped[:, 0], dropped[:, 1], GREY, "dropped" * bool(len(dropped)), 34, 0.6),
        Marks("dots", places[chosen, 0], places[chosen, 1], BLUE, "kept", 80),
    ]
    note = "A projection of their votes: members that lie close together vote alike."
    if len(inspection.rows) > votes.shape[1]:
        note += f" It uses a random {votes.shape[1]} of the {len(inspection.rows):,} rows."
    axes = Axis("Principal component 1"), Axis("Principal component 2")
    return Plot("A map of the members", *axes, marks, note=note, height=280)


def _dynamic(scene: Scene) -> list[Block]:
    inspection, classes = scene.inspection, scene.data.classes
    lines = member_table(scene)
    near, note = pd.DataFrame(), ""
    if hasattr(inspection.model.selector_, "neighbours"):
        near = inspection.model.neighbours(inspection.X.iloc[[scene.row]]).droplevel("row")
        near = near[:MAX_NEIGHBOURS]
    decision = row_summary(scene) + paragraphs([_who_decided(scene)])
    found: list[Block] = [replace(_points(scene, near), height=300)] if has_plane(scene) else []
    shown = lines[[name for name in ("competence", "weight", "vote") if name in lines]]
    if len(near):
        hits = near.iloc[:, 2:]
        facts = {
            "Class": [class_chip(label, classes) for label in near.iloc[:, 1]],
            "Distance": near.iloc[:, 0].to_numpy().round(3),
            "Members right": hits.sum(axis=1).to_numpy(),
        }
        ranked = pd.DataFrame({"Neighbour": np.arange(len(near)) + 1} | facts)
        decision += rows_table(scene.data, inspection.trained[near.index], ranked)
        for n, line in enumerate(hits[shown.index].to_numpy(), 1):
            shown[str(n)] = np.array([WRONG, RIGHT])[line.astype(int)]
        note = "A tick marks a neighbour that the member gets right; 1 is the nearest."
        if not 0 < (inspection.model.selector_.region_.k or 0) <= len(near):
            note += f" Only the nearest {len(near)} of the region are listed."
    members = table(shown.rename(columns=str.capitalize), style="tight")
    return [
        *found,
        Card("The decision", decision, inspection.note),
        Card("The members' competence", members, note, wide=True),
    ]


def _who_decided(scene: Scene) -> str:
    lines = scene.explanation
    if k := deciding_neighbours(scene):
        return (
            f"Its {k} nearest neighbours decided by their own labels. They agree enough for the "
            "row to count as easy under Hardness, so no member was asked."
        )
    voting = lines.index[lines["weight"] != 0]
    if len(voting) == 1:
        return f"One of the {len(lines)} members was selected: {voting[0]}."
    return f"{len(voting)} of the {len(lines)} members were selected."


def _points(scene: Scene, near: pd.DataFrame) -> Plot:
    inspection, plane, classes = scene.inspection, plane_of(scene), scene.data.classes
    shown = kinds.sample_positions(len(inspection.X), MAX_ROWS)
    plot = plane.plot(
        "Click a row",
        inspection.X,
        inspection.truth,
        classes,
        on_click=lambda at: scene.send({"row": int(shown[at])}),
    )
    ((x, y),) = plane.place(inspection.X.iloc[[scene.row]])
    marks = [replace(plot.marks[0], size=46), Marks("rings", [x], [y], INK, "the row", 260)]
    if len(near):
        across, up = plane.place(pd.DataFrame(inspection.dataset.rows.table).iloc[near.index]).T
        shades = class_colours(near.iloc[:, 1], classes)
        marks += [
            segments(x, y, across, up, colour=INK, size=1, opacity=0.6, label="to its neighbours"),
            Marks("rings", across, up, shades, size=90),
        ]
    return replace(plot, marks=marks)
