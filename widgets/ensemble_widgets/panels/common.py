"""Controls and views that several panels have."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from ensemble_workbench.data.task import find_column

from ..controls.fields import Field, heading, setting
from ..draw.plane import Plane, numeric_columns
from ..draw.tables import Card, class_chip, paragraphs, table
from ..model.scene import Scene

TABLE_FILES = {".csv", ".tsv", ".txt", ".data", ".arff", ".parquet", ".xlsx", ".xls", ".ods"}
MOST_FILES = 2_000


def nearby_files(suffixes: set[str]) -> tuple[str, ...]:
    """In the kernel's folder and those just under it."""
    found = (path for depth in ("*", "*/*") for path in islice(Path().glob(depth), MOST_FILES))
    return tuple(sorted(str(p) for p in found if p.suffix.lower() in suffixes and str(p)[0] != "."))


def plane_fields(scene: Scene) -> Iterator[Field]:
    names = [str(name) for name in numeric_columns(scene.data.X)]
    if len(names) <= 2:
        return
    axes = _axes(scene)
    yield heading("The map")
    yield Field(
        "choice",
        "Show",
        bool(axes),
        lambda _, two: {"axes": names[:2] * two},
        (("A projection (PCA)", False), ("Two columns", True)),
    )
    for at, label in enumerate(("Across", "Up")[: len(axes)]):

        def send(_: Any, name: str, at: int = at) -> dict[str, Any]:
            other = axes[at] if name == axes[1 - at] else axes[1 - at]
            return {"axes": (other, name) if at else (name, other)}

        yield Field("choice", label, axes[at], send, tuple((name, name) for name in names))


def has_plane(scene: Scene) -> bool:
    return len(numeric_columns(scene.data.X)) >= 2


def plane_of(scene: Scene) -> Plane:
    X = scene.data.X.iloc[scene.data.working]
    return Plane.through(X, [find_column(X, name) for name in _axes(scene)])


def _axes(scene: Scene) -> tuple[str, ...]:
    usable = set(map(str, numeric_columns(scene.data.X)))
    return scene.spec.axes if set(scene.spec.axes) <= usable else ()


def row_field(scene: Scene) -> Field:
    n_rows = max(1, len(scene.data.working) // 5 - 1)
    return setting(
        scene.spec, "row", "slider", "Unseen row", (0, n_rows, 1), help="A row that it has not seen"
    )


def decision(scene: Scene) -> tuple[Markup, pd.DataFrame]:
    """What became of the chosen row, and `explain`'s line for each member."""
    seen, classes = scene.inspection, scene.data.classes
    row = seen.X.iloc[[scene.row]]
    lines = seen.model.explain(row).droplevel("row").rename_axis("Member")
    truth, said = seen.truth[scene.row], lines.pop("prediction").iloc[0]
    sentence = Markup(
        "Row {} is {}. The ensemble says {}, with probability {:.0%}: <b>{}</b>."
    ).format(
        row.index[0],
        class_chip(truth, classes),
        class_chip(said, classes),
        seen.model.predict_proba(row).max(),
        "right" if said == truth else "wrong",
    )
    lines["vote"] = [class_chip(vote, classes) for vote in lines["vote"]]
    return sentence, lines.iloc[np.argsort(-lines["weight"].abs().to_numpy(), kind="stable")]


def decision_card(scene: Scene) -> Card:
    sentence, lines = decision(scene)
    note = "Support is the member's probability for the ensemble's answer."
    return Card(
        "One decision",
        paragraphs([sentence]) + table(lines.rename(columns=str.capitalize), style="tight"),
        note,
    )
