"""Choose the rows, and see what was understood of them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from ensemble_workbench.data.columns import learn_column
from ensemble_workbench.data.generated import RECIPES
from ensemble_workbench.data.task import find_column

from ..controls.fields import Field, action, heading, setting
from ..draw import kinds
from ..draw.canvas import Block
from ..draw.colours import colour
from ..draw.plot import shortened
from ..draw.tables import Card, paragraphs, table, tick
from ..model.scene import Scene
from ..model.spec import FILE, METRICS, TEST_SHARES, Spec
from .common import TABLE_FILES, has_plane, nearby_files, plane_fields, plane_of

TITLE = "Data"
HINT = "Check what was understood. Untick a column to leave it out."
NEEDS_NO_SCORE = True
YES_NO = (("Work it out", None), ("Yes", True), ("No", False))
READING = {  # label, and choices or None for free text
    "header": ("Has a header", YES_NO),
    "separator": (
        "Separator",
        (YES_NO[0], ("Comma", ","), ("Semicolon", ";"), ("Tab", "\t"), ("Bar", "|")),
    ),
    "decimal": ("Decimal mark", (YES_NO[0], ("Point", "."), ("Comma", ","))),
    "dayfirst": ("Day first", YES_NO),
    "encoding": ("Encoding", None),
    "sheet": ("Sheet", None),
    "missing": ("Missing marks", None),
}
RENAMES_COLUMNS = ("header", "separator", "encoding", "sheet")
BY_COLUMN: dict[str, Any] = {"target": None, "groups": None, "drop": (), "keep": (), "axes": ()}
KINDS = {"number": "numbers", "date": "dates", "ordinal": "ordered", "category": "categories"}


def fields(scene: Scene) -> Iterator[Field]:
    spec = scene.spec
    if spec.data == FILE:
        yield heading("Your file", "To upload one, drop it on JupyterLab's file browser.")
        files = nearby_files(TABLE_FILES)
        send = lambda _, path: {"file": path.strip() or None}  # noqa: E731
        yield Field("path", "File", spec.file or "", send, files, hint="pick or type, then Enter")
    try:
        whole = scene.engine.tables.whole(scene.source)
    except (OSError, ValueError):
        yield from _reading(spec) if spec.file else ()
        raise
    if whole is not None:
        names = tuple((shortened(name, 60), str(name)) for name in whole.columns)
        target, groups = _known(whole, spec.target or names[-1][1]), _known(whole, spec.groups)
        offered = names if target is not None else (("Choose…", None), *names)
        yield Field("choice", "Target", target, lambda _, name: {"target": name}, offered)
        about = "Rows that share its value, such as one patient's, stay on one side of every split"
        offered = (("None", None), *names)
        yield Field("choice", "Groups", groups, lambda _, name: {"groups": name}, offered, about)
    if spec.data in RECIPES and RECIPES[spec.data].n_rows:
        yield setting(
            spec, "jitter", "slider", "Noise", (0.0, 1.0, 0.05), help="Scatters the points"
        )
    yield heading("Scoring")
    yield setting(spec, "metric", "choice", "Metric", [(t, name) for name, t in METRICS.items()])
    shares = [(f"{share:.0%} of the rows" if share else "None", share) for share in TEST_SHARES]
    yield setting(spec, "test_share", "choice", "Test part", shares, help="Untouched until you ask")
    yield setting(
        spec, "repeats", "slider", "Repeats", (1, 10, 1), help="Of 5-fold cross-validation"
    )
    yield setting(spec, "seed", "text", "Seed")
    yield heading("Experiments", "These change only the rows that train.")
    yield setting(spec, "noise", "slider", "Wrong labels", (0.0, 0.5, 0.05), hint=".0%")
    yield setting(spec, "deletion", "slider", "Rows deleted", (0.0, 0.9, 0.05), hint=".0%")
    if spec.data == FILE:
        yield from _reading(spec)
    yield from plane_fields(scene)
    if "auto" in scene.menu.catalogue:
        yield heading("In a hurry?")
        plain = {"selector": None, "layers": (), "combiner": None, "panel": "stacking"}
        yield action("Find the best ensemble", {"pool": "auto"} | plain, scene.menu.about("auto"))


def _known(whole: pd.DataFrame, name: str | None) -> str | None:
    try:
        return None if name is None else str(find_column(whole, name))
    except ValueError:
        return None


def _reading(spec: Spec) -> Iterator[Field]:
    yield heading("Reading the file")
    for name, (label, options) in READING.items():

        def send(spec: Spec, value: Any, name: str = name) -> dict[str, Any]:
            if name == "missing":
                value = [mark.strip() for mark in value.split(",")] if value.strip() else None
            reading = dict(spec.reading) | {name: None if value == "" else value}
            return {"reading": reading} | (BY_COLUMN if name in RENAMES_COLUMNS else {})

        value = dict(spec.reading).get(name)
        if options:
            more = ((repr(value), value),) * (value not in dict(options).values())
            yield Field("choice", label, value, send, options + more)
        else:
            text = ", ".join(value) if isinstance(value, tuple) else value or ""
            yield Field("text", label, text, send, hint="work it out")


def blocks(scene: Scene) -> list[Block]:
    data = scene.data
    X, y, _ = data.part(data.working)
    counts = pd.Series(y).value_counts().reindex(data.classes, fill_value=0)
    shown = counts.iloc[:30]
    sizes = kinds.bars(shown, "Working rows", "Classes", [*map(colour, range(len(shown)))])
    if len(counts) > len(shown):
        sizes = replace(sizes, note=f"The first {len(shown)} of {len(counts)} classes.")
    found: list[Block] = [_summary(scene), _columns(scene)]
    if has_plane(scene):
        found.append(replace(plane_of(scene).plot("The rows", X, y, data.classes), height=290))
    return [
        *found,
        sizes,
        Card("The first rows", table(X.head(5), form=".6g", style="tight"), wide=True),
    ]


def _summary(scene: Scene) -> Card:
    data, task = scene.data, scene.data.task
    split = f"{len(data.working):,} rows are cross-validated"
    split += f", and {len(data.test):,} are set aside for a final test." if len(data.test) else "."
    largest = pd.Series(data.y[data.working]).value_counts(normalize=True).iloc[0]
    facts = [
        data.about,
        split,
        f"Always naming the commonest class is right {largest:.1%} of the time.",
    ]
    if data.groups is not None:
        facts.append(f"{len(pd.unique(data.groups)):,} groups stay whole in every split.")
    doubts = []
    if task is not None:
        facts.insert(0, f"The target is {task.y.name!r}, with {len(data.classes)} classes.")
        if task.unlabelled:
            facts.append(f"{task.unlabelled:,} rows have no label, and are left out.")
        if task.skipped:
            facts.append(f"Lines left out as titles, notes or totals: {task.skipped[:8]}.")
        doubts = [text.replace("drop it (--drop)", "untick it") for text in task.warnings]
    body = paragraphs([" ".join(filter(None, facts))]) + paragraphs(doubts, "ew-warning")
    return Card("What was understood", body, wide=True)


def _columns(scene: Scene) -> Card:
    data, spec = scene.data, scene.spec
    left_out = dict.fromkeys(spec.drop, "as asked") if data.task is None else data.task.left_out
    lines: dict[Any, Any] = {}
    for name, why in left_out.items():
        held = "drop" if why == "as asked" else "keep"
        lines[tick(shortened(name), False, ["toggle", held, [str(name)]])] = (
            f"left out: {why}",
            None,
            None,
        )
    for name, values in data.X.iloc[data.working, :200].items():
        held = "keep" if str(name) in spec.keep else "drop"
        facts = KINDS[learn_column(values).kind], values.nunique(), values.isna().sum()
        lines[tick(shortened(name), True, ["toggle", held, [str(name)]])] = facts
    frame = pd.DataFrame.from_dict(lines, "index", columns=["Holds", "Values", "Gaps"])
    frame = frame.astype({"Values": "Int64", "Gaps": "Int64"})
    return Card(f"Columns: {data.X.shape[1]:,} in use", table(frame, style="tight full"))
