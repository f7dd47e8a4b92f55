"""Trade the rows that get an answer against the accuracy of those answers."""

from collections.abc import Iterator

import numpy as np
from markupsafe import Markup

from ensemble_workbench.analysis.reject import for_accuracy, reject_curve

from ..controls.fields import Field, heading, setting
from ..draw.canvas import Block
from ..draw.colours import BLUE, GREY, INK, ORANGE
from ..draw.plot import Axis, Marks, Plot, segments
from ..draw.tables import Card, button, paragraphs
from ..model.scene import Scene

TITLE = "Reject"
HINT = "The ensemble answers only when its top probability reaches the threshold."
FEWEST_DECIDED = 10


def fields(scene: Scene) -> Iterator[Field]:
    yield heading("Abstain when unsure", "Exported predictions mark the rows that reach it.")
    yield setting(scene.spec, "threshold", "slider", "Threshold", (0.0, 1.0, 0.01))
    yield heading("Or name a target")
    yield setting(scene.spec, "required", "slider", "Accuracy", (0.5, 1.0, 0.01), hint=".0%")


def blocks(scene: Scene) -> list[Block]:
    data, at = scene.data, scene.spec.threshold
    record = scene.probabilities, data.y[data.working], data.classes
    curve = reject_curve(*record, thresholds=101)
    n_decided, rate, accuracy = reject_curve(*record, thresholds=[at]).iloc[0]
    now = f"At {at:.2f} it answers no row."
    if n_decided:
        now = (
            f"At {at:.2f} it answers {rate:.1%} of the rows ({n_decided:,.0f}), and is right on "
            f"{accuracy:.1%} of those, against {curve['accuracy'].iloc[0]:.1%} on all."
        )

    def drop(x: float) -> None:
        scene.send({"threshold": round(min(max(x, 0), 1), 2)})

    rates, accuracies = (100 * curve[name].to_numpy() for name in ("decision_rate", "accuracy"))
    against_threshold = [
        Marks("line", curve.index, accuracies, BLUE, "accuracy on the answered rows"),
        Marks("line", curve.index, rates, ORANGE, "rows answered"),
        segments(at, 0, at, 104, kind="dashes", colour=GREY, size=1.5),
        Marks(
            "dots",
            [at] * 3,
            [100 * np.nan_to_num(accuracy), 100 * rate, 6],
            INK,
            size=110,
            on_drag=drop,
        ),
    ]
    trade = [
        Marks("line", rates, accuracies),
        Marks("rings", [100 * rate], [100 * accuracy], INK, "now", 150),
    ]
    return [
        Card(
            "What abstaining buys",
            paragraphs([now], "ew-verdict") + _advice(scene, record),
            wide=True,
        ),
        Plot(
            "Drag a dot to move the threshold",
            Axis("Threshold", (-0.02, 1.02)),
            Axis("%", (0, 104)),
            against_threshold,
            note="From out-of-fold probabilities.",
            height=310,
        ),
        Plot(
            "The trade", Axis("Rows answered, %"), Axis("Accuracy on those, %"), trade, height=310
        ),
    ]


def _advice(scene: Scene, record: tuple) -> Markup:  # type: ignore[type-arg]
    floor, curve, lines = scene.spec.required, reject_curve(*record), []
    for level, where in ((None, "On these rows"), (0.95, "With 95% confidence on new rows")):
        choice = for_accuracy(curve, floor, FEWEST_DECIDED, level)
        if choice.met:
            form = "{}, {:.0%} takes a threshold of {:.2f}, which answers {:.0%} of them. {}"
            use = button("Use it", {"threshold": choice.threshold}, "link")
            lines.append(
                Markup(form).format(where, floor, choice.threshold, choice.decision_rate, use)
            )
        else:
            lines.append(Markup("{}, no threshold reaches {:.0%}.").format(where, floor))
    return paragraphs(lines)
