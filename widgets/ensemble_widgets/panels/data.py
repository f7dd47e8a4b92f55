"""Choose the rows, and say how they are split and scored."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from ensemble_workbench.data.datasets.generated import RECIPES
from ensemble_workbench.data.messages import some

from ..controls.fields import Field, action, heading, note, setting
from ..draw.canvas import Block
from ..draw.plot import shortened
from ..draw.tables import Card
from ..model.choices import choose_method, choose_table, without_goal
from ..model.field_groups import COLUMN_ROLES, FILE, N_FOLDS, OWN_DATA, Design
from ..model.scene import Scene
from ..model.spec import TEST_SHARES, Spec
from ..model.tables import absent_columns, known_column, target_of
from .common import has_plane, plane_fields, plane_of, rows_table
from .goal import goal_fields
from .reading import file_field, reading_fields, sheet_field, type_fields
from .table_summary import classes_card, columns_card, summary_card

TITLE = "Data"
HINT = "Check how the table was read. Untick a column to leave it out."


def fields(scene: Scene) -> Iterator[Field]:
    spec, table = scene.spec, None
    if spec.data == FILE:
        yield heading("Your file")
        yield file_field("File", spec.file, lambda spec, path: choose_table(spec, FILE, path))
        if not spec.file:
            return
        yield from sheet_field(spec, "reading", spec.file)
    try:
        table = scene.engine.tables.with_target(scene.source)
    except Exception as error:  # whatever it was, these are the controls that can fix it
        yield from type_fields(spec, "reading", (), getattr(error, "column", None))
        yield from reading_fields(spec, "reading", spec.file or "", "Detect")
        raise
    if table is not None:
        yield from _roles(spec, table)
    if spec.data in (FILE, OWN_DATA):
        about = "Out-of-fold predictions of models that ran elsewhere become the pool's members"
        holds = ("Features", False), ("Models' predictions", True)
        yield setting(spec, "precomputed", "choice", "Columns are", holds, help=about)
    yield _order(spec, scene.engine.tables.own if table is None else table)
    if spec.data in RECIPES and RECIPES[spec.data].n_rows:
        yield setting(
            spec, "jitter", "slider", "Noise", (0.0, 1.0, 0.05), help="Scatters the points"
        )
    if spec.data == FILE and table is not None:
        yield from type_fields(spec, "reading", table.columns)
    with suppress(ValueError, OSError):  # the status line tells why; other controls may fix it
        yield from goal_fields(scene)
    yield heading("Validation")
    shares = [(f"{share:.0%} of the rows" if share else "None", share) for share in TEST_SHARES]
    yield setting(
        spec,
        "test_share",
        "choice",
        "Test set",
        shares,
        help="Rows that are set aside, and scored only when you ask",
    )
    if not spec.time_order:
        about = f"Of {N_FOLDS}-fold cross-validation"
        yield setting(spec, "repeats", "slider", "Repeats", (1, 10, 1), help=about)
    yield setting(spec, "seed", "text", "Seed")
    if spec.data == FILE:
        yield from reading_fields(spec, "reading", spec.file or "", "Detect")
    yield heading("Experiments", "These affect the training rows only.")
    yield setting(spec, "noise", "slider", "Label noise", (0.0, 0.5, 0.05), hint=".0%")
    yield setting(spec, "deletion", "slider", "Rows deleted", (0.0, 0.9, 0.05), hint=".0%")
    yield from plane_fields(scene)
    yield heading(
        "Automatic search", "This replaces the ensemble. One with layers is pinned first."
    )
    yield action("Find the best ensemble", _to_auto, scene.menu.about("auto"))


def _roles(spec: Spec, table: pd.DataFrame) -> Iterator[Field]:
    """A name that the table lacks stays until the user gives it up: the reading may be at fault."""
    forget = {}
    if absent := absent_columns(spec, table):
        forget = _without(spec, absent)
        yield note(f"Not in this table: {some(absent)}. Choosing a target forgets that.", "absent")
        yield action("Forget the absent columns", forget)
    names = tuple((shortened(name, 60), str(name)) for name in table.columns)
    target = _choices(table, str(target_of(spec, table)), names)
    send = lambda spec, name: forget | without_goal(spec) | {"target": name}  # noqa: E731
    yield Field("choice", "Target", target[0], send, target[1])
    groups = _choices(table, spec.groups, (("None", None), *names))
    about = "Rows that share its value, such as one patient's, stay on one side of every split"
    yield Field("choice", "Groups", groups[0], lambda _, name: {"groups": name}, groups[1], about)


def _without(spec: Spec, columns: list[str]) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for role in COLUMN_ROLES:
        if isinstance(held := getattr(spec, role), tuple):
            changes[role] = [name for name in held if name not in columns]
        elif held in columns:
            changes[role] = getattr(Spec(), role)
    return changes


def _order(spec: Spec, table: pd.DataFrame | None) -> Field:
    offered: list[tuple[str, Any]] = [("None: shuffle", False), ("The rows are oldest first", True)]
    if table is not None and spec.data in (FILE, OWN_DATA):
        for kinds in ("M", "iuf"):  # dates first
            names = [name for name, dtype in table.dtypes.items() if dtype.kind in kinds]
            offered += [(f"By {shortened(name, 60)}", str(name)) for name in names]
    if spec.time_order not in [value for _, value in offered]:
        offered.append((f"By {spec.time_order}", spec.time_order))
    about = "In time order, no model trains on later rows than it is scored on"
    return setting(spec, "time_order", "choice", "Time order", offered, help=about)


def _choices(table: pd.DataFrame, name: str | None, offered: Any) -> tuple[str | None, Any]:
    if name is None or (known := known_column(table, name)) is not None:
        return name and known, offered
    return name, ((f"{name} (not in this table)", name), *offered)


def _to_auto(spec: Spec) -> dict[str, Any]:
    before = spec.only(Design)
    for slot, id in {"pool": "auto", "selector": None, "combiner": None}.items():
        spec = spec.changed(**choose_method(spec, slot, id))
    parts = {name: getattr(spec, name) for name in ("pool", "selector", "combiner", "remembered")}
    if spec.layers:  # the menus remember the other parts
        name = f"The stack before the search ({len(spec.pinned) + 1})"
        parts["pinned"] = (*spec.pinned, (name, before))
    return parts | {"layers": (), "panel": "stacking"}


def blocks(scene: Scene) -> list[Block]:
    data = scene.data

    def summaries() -> list[Card]:
        return [summary_card(scene), classes_card(data), columns_card(scene)]

    found: list[Block] = [*scene.engine.latest("summaries", data, summaries)]
    if has_plane(scene):
        X, y, _ = data.part(data.working)
        plot = plane_of(scene).plot("The working rows", X, y, data.classes)
        found.append(replace(plot, height=290))
    first = data.working[:5]
    return [
        *found,
        Card("The first working rows", rows_table(data, first, data.X.iloc[first]), wide=True),
    ]
