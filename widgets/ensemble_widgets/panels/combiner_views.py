"""What a fitted combiner has learnt, as charts and tables."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from ensemble_workbench.core.outputs import Outputs
from ensemble_workbench.data.messages import some
from ensemble_workbench.typing import Array

from ..draw import kinds
from ..draw.canvas import Block
from ..draw.colours import INK
from ..draw.plane import Plane, numeric_columns
from ..draw.plot import Axis, Plot, segments
from ..draw.tables import Card, class_chip, table
from ..model.inspection import Inspection
from ..model.scene import Scene
from .common import has_plane, plane_of

MAX_BARS, N_HARDEST_PAIRS = 15, 6


def combiner_views(scene: Scene) -> Iterator[Block]:
    inspection = scene.inspection
    if inspection.model.diagram == "clusters":
        yield from _clusters(scene)
        return
    yield scene.engine.latest("stages", inspection, lambda: _stages(inspection))
    combiner = inspection.model.combiner_
    outputs = inspection.model.members_.outputs(inspection.rows.take(np.array([scene.row])))
    if combiner.diagram == "layers":
        by_layer = [outputs, *combiner.layer_outputs(outputs)]
        for n, layer in enumerate(combiner.layers_):
            for name, one in layer.items():
                yield from _fitted_views(one, by_layer[n], f"Layer {n + 1}, {name}: ")
    else:
        yield from _fitted_views(combiner, outputs)
        if len(inspection.members) == 1:
            yield from _fitted_views(inspection.members[0], outputs)


def _stages(inspection: Inspection) -> Plot:
    combiner = inspection.model.combiner_
    outputs = inspection.model.members_.outputs(inspection.rows)
    votes, last = {}, "The ensemble"
    if combiner.diagram == "layers":
        for n, produced in enumerate(combiner.layer_outputs(outputs)[:-1]):
            for at, name in enumerate(combiner.layers_[n]):
                votes[f"Layer {n + 1}: {name}"] = produced.votes[:, at]
    elif combiner.diagram == "pairs":
        pairs, last = combiner.pair_scores(outputs), "Super-classifier"
        wins = (_square(pairs, len(outputs.classes)) > 0.5).sum(axis=2)
        votes["Specialists' wins"] = wins.argmax(axis=1)
        votes["Meta-classifiers"] = combiner.class_scores(pairs).argmax(axis=1)
    stages = pd.Series(
        {"Best member in this fold": inspection.accuracies.max()}
        | {name: 100 * np.mean(voted == inspection.y) for name, voted in votes.items()}
        | {last: inspection.accuracy}
    )
    # With room on both sides, so that a difference of a row or two looks as small as it is.
    across = Axis("Accuracy, %", limits=(max(stages.min() - 4, 0), min(stages.max() + 4, 101)))
    return replace(kinds.dots(stages, "", "Accuracy at each stage"), x=across, note=inspection.note)


def _fitted_views(part: Any, outputs: Outputs, prefix: str = "") -> Iterator[Block]:
    """`outputs` are the part's inputs on the chosen row."""
    if getattr(part, "diagram", None) == "pairs":
        yield _hardest_pairs(part, outputs.classes, prefix)
    if hasattr(part, "masses"):
        masses = part.masses(outputs).iloc[0].nlargest(MAX_BARS)
        yield kinds.bars(masses, "Mass", f"{prefix}The fused evidence on one row")
    for name, title in getattr(part, "displayed", {}).items():
        value = getattr(part, name, None)
        if isinstance(value, dict):
            value = "\n\n".join(f"{key}\n{text}" for key, text in value.items())
        if isinstance(value, str):
            yield Card(prefix + title, Markup("<pre>{}</pre>").format(value))
        elif isinstance(value, pd.Series) and len(value) <= MAX_BARS:
            yield kinds.bars(value, title, prefix + title)
        elif isinstance(value, pd.Series | pd.DataFrame):
            frame = pd.DataFrame(value)
            frame = frame.T if frame.shape[1] > len(frame) and name == "weights_" else frame
            frame = frame.rename_axis(columns=None) if frame.columns.nlevels == 1 else frame
            plain = frame.dtypes.nunique() > 1 or frame.dtypes.iloc[0].kind not in "biuf"
            flat = not plain and frame.index.nlevels == frame.columns.nlevels == 1
            if flat and max(frame.shape) <= kinds.MAX_NUMBERED:
                yield kinds.heat(frame, "", prefix + title)
                continue
            shown = table(frame, shaded=not plain, form=".3f" if plain else ".2f", style="tight")
            still = kinds.heat(frame, title, prefix + title) if flat else None
            yield Card(prefix + title, shown, wide=frame.shape[1] > 6 or plain, still=still)
    if trace := getattr(part, "trace_", None):
        yield kinds.path(trace, f"{prefix}The search")


def _square(pair_scores: Any, n_classes: int) -> Any:
    """Rows by classes by classes: the chance of the one class against the other."""
    square = np.full((len(pair_scores), n_classes, n_classes), np.nan)
    first, second = np.triu_indices(n_classes, 1)
    square[:, first, second], square[:, second, first] = pair_scores, 1 - pair_scores
    return square


def _hardest_pairs(troika: Any, classes: Array, prefix: str) -> Plot:
    first, second = np.triu_indices(len(classes), 1)
    names = pd.MultiIndex.from_arrays([classes[first], classes[second]]).map(
        lambda pair: f"{pair[0]} or {pair[1]}"
    )
    errors = pd.Series(100 * (1 - troika.pair_accuracy_[first, second]), names).dropna()
    title = f"{prefix}The hardest of the {len(names)} specialists' pairs"
    return kinds.bars(errors.nlargest(N_HARDEST_PAIRS), "Out-of-fold error, %", title)


def _centroid_plane(scene: Scene) -> Plane | None:
    """The usual plane or, if the centroids lack some of its columns, one through their own."""
    if not has_plane(scene):
        return None
    plane, measured = plane_of(scene), set(scene.inspection.model.centroids_)
    if measured >= set(map(str, plane.columns)):
        return plane
    X = scene.data.X.iloc[scene.data.working]
    columns = [name for name in numeric_columns(X) if str(name) in measured]
    return Plane.through(X, columns) if len(columns) >= 2 else None


def _clusters(scene: Scene) -> Iterator[Block]:
    inspection, classes = scene.inspection, scene.data.classes
    clusters = inspection.model.clusters_
    if (plane := _centroid_plane(scene)) is not None:
        plot = plane.plot(
            "Rows, and the clusters' centroids", inspection.X, inspection.truth, classes
        )
        dots, rings = plane.landmarks(inspection.model, classes)
        ((across, up),) = plane.place(inspection.X.iloc[[scene.row]])
        to = clusters.index.get_loc(scene.explanation.index[0])
        link = segments(
            across, up, dots.x[to], dots.y[to], colour=INK, label="the row, to its centroid"
        )
        marks = [replace(plot.marks[0], opacity=0.4), dots, rings, link]
        yield replace(plot, marks=marks, height=300)
    clusters["class"] = [class_chip(label, classes) for label in clusters["class"]]
    used = some(inspection.model.selected_features_, 12)
    note = f"Rows were clustered by the members' votes, and by {used}. {inspection.note}"
    yield Card(f"{len(clusters)} clusters", table(clusters, form=".2f", style="tight"), note)
