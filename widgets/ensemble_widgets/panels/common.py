"""Controls and views that several panels have."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from ensemble_workbench.data.task import find_column
from ensemble_workbench.typing import Array

from ..controls.fields import Field, heading
from ..draw.plane import Plane, numeric_columns
from ..draw.plot import shortened
from ..draw.tables import HtmlCell, button, class_chip, table
from ..model.scene import Scene
from ..model.tables import Data


def plane_fields(scene: Scene) -> Iterator[Field]:
    names = _numeric_names(scene)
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
    for at, label in enumerate(("X axis", "Y axis")[: len(axes)]):

        def send(_: Any, name: str, at: int = at) -> dict[str, Any]:
            other = axes[at] if name == axes[1 - at] else axes[1 - at]
            return {"axes": (other, name) if at else (name, other)}

        yield Field("choice", label, axes[at], send, tuple((name, name) for name in names))


def has_plane(scene: Scene) -> bool:
    return len(_numeric_names(scene)) >= 2


def plane_of(scene: Scene) -> Plane:
    data = scene.data
    columns = [find_column(data.X, name) for name in _axes(scene)]
    return scene.engine.latest(
        "plane", (data, columns), lambda: Plane.through(data.X.iloc[data.working], columns)
    )


def _numeric_names(scene: Scene) -> list[str]:
    return [str(name) for name in numeric_columns(scene.data.X)]


def _axes(scene: Scene) -> tuple[str, ...]:
    return scene.spec.axes if set(scene.spec.axes) <= set(_numeric_names(scene)) else ()


def part_of(scene: Scene, slot: str) -> Any:
    """The pool or the selector. If the parts do not go together, its settings stay within reach."""
    try:
        return getattr(scene.model, slot)
    except ValueError:
        return (step := getattr(scene.spec, slot)) and scene.menu.part(step)


def row_field(scene: Scene) -> Field:
    names = " or ".join(map(str, scene.data.ids))
    about = "Shows that row, with the model of the fold that did not train on it"
    return Field("text", "Go to", "", lambda _, text: ["find", text], help=about, hint=names)


def row_summary(scene: Scene) -> Markup:
    """The prediction for the chosen row, with buttons that go to other rows."""
    record, classes, at = scene.inspected_fold, scene.data.classes, scene.row
    truth, predicted = (
        class_chip(classes[c[at]], classes) for c in (record.truth, record.predicted)
    )
    form = Markup("{} is {}. The ensemble predicts {}, {}: <b>{}</b>.")
    verdict = "right" if record.correct[at] else "wrong"
    sentence = form.format(
        scene.data.name_of(record.row[at]), truth, predicted, _grounds(scene), verdict
    )
    if abstains(scene):
        sentence += f" Its confidence is under {scene.spec.threshold:g}, so it abstains."
    n, wrong = len(record), np.flatnonzero(~record.correct)
    steps = {"Previous row": (at - 1) % n, "Next row": (at + 1) % n}
    if len(wrong):
        steps["Next mistake"] = int(wrong[np.searchsorted(wrong, at, "right") % len(wrong)])
    links = Markup(" · ").join(button(text, {"row": row}, "link") for text, row in steps.items())
    return Markup("<p>{}</p><p>{}</p>").format(sentence, links)


def _grounds(scene: Scene) -> str:
    record, objective, at = scene.inspected_fold, scene.objective, scene.row
    probability = "calibrated probability" if objective.learns_rule else "probability"
    if (threshold := fold_threshold(scene)) is None:
        return f"with {probability} {record.proba[at, record.predicted[at]]:.0%}"
    side = "reaches" if record.predicted[at] == objective.focus else "is under"
    return (
        f"as its {probability} of {shortened(objective.label)}, "
        f"{record.proba[at, objective.focus]:.1%}, {side} the threshold of {threshold:.1%}"
    )


def fold_threshold(scene: Scene) -> float | None:
    """The decision threshold of the inspected fold, if a threshold makes its decisions."""
    thresholds = scene.thresholds
    return thresholds[scene.inspection.fold] if len(thresholds) == len(scene.score.folds) else None


def abstains(scene: Scene) -> bool:
    return bool(scene.abstains_on(scene.inspected_fold.proba)[scene.row])


def deciding_neighbours(scene: Scene) -> int:
    """How many neighbours decided the chosen row in place of the members, or else 0."""
    if "gated" not in scene.explanation or not scene.explanation["gated"].iloc[0]:
        return 0
    region = scene.inspection.model.selector_.region_
    return int(region.hardness_k or region.size)


def member_table(scene: Scene) -> pd.DataFrame:
    """Each member's output for the chosen row, in order of decreasing weight."""
    # `neighbours` holds positions in one fold's training rows, which mean nothing to the user.
    unshown = ["prediction", "neighbours", "hits", "gated"]
    lines = scene.explanation.drop(columns=unshown, errors="ignore")
    lines["vote"] = np.array([class_chip(vote, scene.data.classes) for vote in lines["vote"]])
    return lines.iloc[np.argsort(-lines["weight"].abs().to_numpy(), kind="stable")]


def rows_table(data: Data, rows: Array, facts: pd.DataFrame, opens: Any = None) -> Markup:
    """A table of these rows, each under the user's own names for it.

    `opens` has, for each row, the message that a click on it sends.
    """
    ids = data.ids.iloc[rows].reset_index(drop=True)
    place = ids.pop(ids.columns[0])
    names = [
        name if opens is None else HtmlCell(button(name, opens[at], "link", "See this decision"))
        for at, name in enumerate(place)
    ]
    facts = facts.drop(columns=[name for name in ids if name in facts]).reset_index(drop=True)
    index = pd.Index(np.fromiter(names, object), name=str(place.name).capitalize())
    return table(pd.concat([ids, facts], axis=1).set_axis(index), form=".6g", style="tight")


def out_of_fold_note(scene: Scene) -> str:
    """Which predictions were counted, and why their accuracy may differ from the score."""
    record, score = scene.out_of_fold, scene.mean_score
    differs = scene.spec.metric == "accuracy" and f"{record.correct.mean():.1%}" != f"{score:.1%}"
    why = " The score above is the mean of the folds, which differ in size."
    return record.describe() + why * differs
