"""The charts of a model's report. Their numbers come from the library's `Assessment`."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from ensemble_workbench.decisions.assessment import Assessment
from ensemble_workbench.decisions.confusion import matrix_metric
from ensemble_workbench.typing import Array

from ..draw.colours import BLUE, GREY, INK, ORANGE, PALETTE
from ..draw.plot import Axis, Marks, Plot, segments, shortened
from ..model.metrics import METRICS

N_STEPS = 100
HEIGHT = 230
PERCENT = (0, 104)


def threshold_plot(
    report: Assessment, metric: str, on_drag: Callable[[float], None], on_move: Any
) -> Plot:
    """The cost at each threshold or, without costs, recall, precision and the goal's metric."""
    thresholds = _thresholds(report)
    curves = _at(report, thresholds)
    if report.goal.costs is not None:
        costs = curves["cost"].to_numpy()
        baseline = report.measures["baseline"]["cost"]
        marks = [
            Marks("line", thresholds, costs, BLUE, "this model"),
            segments(
                0, baseline, 1, baseline, kind="dashes", colour=GREY, label="one class for all"
            ),
        ]
        # Predicting a rare class for every row costs so much that it would flatten the rest.
        now = report.measures["value"]["cost"]
        top = 1.05 * (max(min(costs.max(), 2 * baseline), baseline, now) or 1)
        axis, followed = Axis("Cost per row", (min(0, costs.min()), top)), costs
    else:
        lines: dict[str, Any] = {"recall": curves["recall"], "precision": curves["precision"]}
        if metric not in lines and (values := _metric_curve(report, metric, curves)) is not None:
            lines = {METRICS[metric].in_text: values} | lines
        marks = [
            Marks("line", thresholds, 100 * np.asarray(values), colour, name)
            for (name, values), colour in zip(lines.items(), PALETTE, strict=False)
        ]
        axis, followed = Axis("%", PERCENT), marks[0].y
    assert axis.limits is not None
    (bottom, top), at = axis.limits, 0.5 if report.threshold is None else report.threshold
    heights = [bottom + 0.05 * (top - bottom), np.interp(at, thresholds, np.nan_to_num(followed))]
    marks += [
        segments(at, bottom, at, top, kind="dashes", colour=GREY, size=1.5),
        Marks("dots", [at, at], heights, INK, size=110, on_drag=on_drag, on_move=on_move),
    ]
    across = Axis(
        f"Threshold on the probability of {shortened(report.positive, 18)}", (-0.02, 1.02)
    )
    return Plot("Drag the threshold", across, axis, marks, height=250)


def ranking_plots(report: Assessment) -> Iterator[Plot]:
    """ROC, precision and recall, lift and calibration."""
    curves, prevalence = _at(report, _thresholds(report)), 100 * report.scored.prevalence
    flagged, is_positive = report.answers == report.scored.positive, report.scored.is_positive
    precision = is_positive[flagged].mean() if flagged.any() else np.nan
    now = {
        "flagged": flagged.mean(),
        "recall": flagged[is_positive].mean(),
        "false_positive_rate": flagged[~is_positive].mean(),
        "precision": precision,
        "lift": precision / report.scored.prevalence,
    }

    def plot(title: str, x: str, y: str, axes: tuple[Axis, Axis], chance: Any) -> Plot:
        scale = 1 if y == "lift" else 100
        shown = curves[curves["flagged"] >= 0.01] if y == "lift" else curves
        marks = [
            Marks("dashes", [0, 100], chance, GREY, "chance", 1.5),
            Marks("line", 100 * shown[x], scale * shown[y]),
            Marks("dots", [100 * now[x]], [scale * now[y]], ORANGE, "the threshold in use", 70),
        ]
        return Plot(title, *axes, marks, height=HEIGHT)

    recall = Axis("Recall, %", PERCENT)
    axes = Axis("False positive rate, %", PERCENT), recall
    yield plot("ROC curve", "false_positive_rate", "recall", axes, [0, 100])
    axes = recall, Axis("Precision, %", PERCENT)
    yield plot("Precision and recall", "recall", "precision", axes, [prevalence] * 2)
    axes = Axis("Rows taken, the most probable first, %", PERCENT), Axis("Lift")
    yield plot("Lift", "flagged", "lift", axes, [1, 1])

    bins = 100 * report.calibration
    predicted = bins["predicted"]
    limits = 0, min(104, 1.15 * bins[["predicted", "high"]].max().max())
    marks = [
        Marks("dashes", limits, limits, GREY, "perfectly calibrated", 1.5),
        segments(predicted, bins["low"], predicted, bins["high"], opacity=0.5),
        Marks("dots", predicted, bins["observed"], label="a bin, with its 95% interval"),
    ]
    axes = Axis("Predicted probability, %", limits), Axis("Observed share, %", limits)
    yield Plot("Calibration", *axes, marks, height=HEIGHT)


def _thresholds(report: Assessment) -> Array:
    """Even steps, and more where the rows of either class lie."""
    steps, scored = np.linspace(0, 1, N_STEPS + 1), report.scored
    scores = scored.score, scored.score[scored.is_positive]
    return np.unique([steps, *(np.quantile(one, steps, method="lower") for one in scores)])


def _at(report: Assessment, thresholds: Array) -> pd.DataFrame:
    """The curves' row for each threshold. Their index falls from infinity."""
    descending = report.curves.index.to_numpy()
    return report.curves.iloc[np.searchsorted(-descending, -thresholds, "right") - 1]


def _metric_curve(report: Assessment, metric: str, curves: pd.DataFrame) -> Array | None:
    """None if the positive class's recall and false positive rate do not determine the metric."""
    of_matrix = matrix_metric(metric, positive=1)
    if of_matrix is None or not (len(report.goal.classes) == 2 or METRICS[metric].of_one_class):
        return None
    rates, share = curves[["false_positive_rate", "recall"]].to_numpy(), report.scored.prevalence
    return of_matrix(np.stack([1 - rates, rates], axis=2) * np.array([[1 - share], [share]]))
