"""The report in words: as a page, and as text for a terminal."""

from functools import cache
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np

from ...inspection.reasons import stated
from . import figures

if TYPE_CHECKING:
    from .assessment import Assessment

MAX_CLASSES_SHOWN = 12
MAX_COLUMNS_SHOWN = 12
# For each measure: its name, what it means, and whether it is shown as a percentage.
MEASURES = {
    "cost": ("Cost per row", "What the answers cost on average. Lower is better.", False),
    "decision_rate": ("Decision rate", "The share of rows that get an answer.", True),
    "recall": ("Recall", "Of the rows that are {0}, the share that it finds.", True),
    "precision": ("Precision", "Of its answers {0}, the share that are right.", True),
    "f1": ("F1", "The harmonic mean of recall and precision.", False),
    "accuracy": ("Accuracy", "Of all its answers, the share that are right.", True),
    "balanced_accuracy": ("Balanced accuracy", "The mean of all classes' recalls.", True),
    "roc_auc": ("ROC AUC", "How often a row that is {0} outranks one that is not.", False),
    "average_precision": ("Average precision", "The mean precision over all recalls.", False),
    "log_loss": ("Log loss", "The error of the probabilities. Lower is better.", False),
}


def summary(report: "Assessment") -> list[str]:
    """The findings, in a few sentences."""
    scored, measures, label = report.scored, report.measures, f"'{report.positive}'"
    value = measures["value"]
    rows = f"{len(scored.y):,} {report.rows_name}"
    sentences = [f"{label} makes up {percent(scored.prevalence)} of {rows}."]
    subject = "The model"
    if "decision_rate" in value:
        sentences.append(f"The model answers {percent(value['decision_rate'])} of the rows.")
        subject = "Among those, it"
    if np.isnan(value["precision"]):
        sentences.append(f"The model never answers {label}, whatever its accuracy may suggest.")
    elif not np.isnan(value["recall"]):
        sentences.append(
            f"{subject} finds {percent(value['recall'])} of the rows that are {label}, and is "
            f"right in {percent(value['precision'])} of the cases where it says so."
        )
    if "cost" in value:
        cost, _, high, baseline = measures.loc["cost"].to_numpy()
        doubt = "" if high < baseline else " These rows do not show that the model is cheaper."
        sentences.append(
            f"Its answers cost {number(cost)} per row, against {number(baseline)} for the cheapest "
            f"way of treating all rows alike.{doubt}"
        )
    return sentences


def as_text(report: "Assessment") -> str:
    table = report.measures.rename_axis(None).to_string(float_format=number, na_rep="")
    shown = [fill(" ".join(summary(report)), 100), table]
    if len(report.confusion) <= MAX_CLASSES_SHOWN:
        shown.append(report.confusion.to_string(float_format=number))
    notes = filter(None, [report.source, *report.notes])
    return "\n\n".join(shown + [fill(note, 100) for note in notes])


def as_html(report: "Assessment", title: str | None, standalone: bool) -> str:
    label, lines = f"'{report.positive}'", {}
    for name, line in report.measures.iterrows():
        title_of, meaning, is_share = MEASURES.get(str(name), (name, "The goal's metric.", False))
        shown = map(percent if is_share else number, line)
        lines[name] = {"name": title_of, "meaning": meaning.format(label)} | dict(
            zip(line.index, shown, strict=True)
        )
    first = ["cost", report.goal.name if report.goal.is_stated else "", "decision_rate"]
    headline = dict.fromkeys([*first, "recall", "precision", "roc_auc", "accuracy"])
    return _template().render(
        report=report,
        title=title or (f"Predicting {report.target}" if report.target else "Model report"),
        standalone=standalone,
        label=label,
        summary=summary(report),
        measures=lines,
        headline=[lines[name] for name in headline if name in lines][:4],
        can_rank=0 < report.scored.prevalence < 1,
        chart=lambda name, width=4.4: figures.as_svg(getattr(figures, name), report, width),
        top_tenth=np.interp(0.1, report.curves["flagged"], report.curves["recall"]),
        best_threshold=min(report.curves.index.to_numpy()[report.curves["cost"].argmin()], 1),
        is_cheapest=_is_cheapest(report),
        matrix=_matrix(report),
        importances=_importances(report),
        mistakes=_mistakes(report),
    )


def percent(share: float) -> str:
    if np.isnan(share):
        return ""
    return f"{share:.2%}" if 0 < min(share, 1 - share) < 0.01 else f"{share:.1%}"


def number(value: float) -> str:
    if np.isnan(value):
        return ""
    size = abs(value)
    decimals = 0 if size >= 1000 else 2 if size >= 10 else 3
    if 0 < size < 0.01:
        return np.format_float_positional(value, 2, fractional=False, trim="-")
    return f"{value:,.{decimals}f}"


def _is_cheapest(report: "Assessment") -> bool:
    costs = report.curves["cost"]
    if report.threshold is None:
        return False
    return bool(np.isclose(costs[costs.index >= report.threshold].iloc[-1], costs.min(), atol=0))


def _matrix(report: "Assessment") -> dict[str, Any]:
    """The confusion matrix's cells. Of many classes, the positive one and the most frequent."""
    counts, n_classes = report.confusion, len(report.confusion)
    totals = counts.to_numpy().sum(axis=1)
    priority = np.where(np.arange(n_classes) == report.scored.positive, np.inf, totals)
    kept = np.sort(np.argsort(-priority, kind="stable")[:MAX_CLASSES_SHOWN])
    columns = np.r_[kept, n_classes : counts.shape[1]]
    lines = []
    for truth in kept:
        cells = [
            {
                "count": f"{count:,.0f}" if count == round(count) else number(count),
                "share": count / (totals[truth] or 1),
                "kind": "right" if answer == truth else "wrong" if answer < n_classes else "none",
            }
            for answer, count in zip(columns, counts.to_numpy()[truth, columns], strict=True)
        ]
        lines.append((counts.index[truth], cells, report.by_class.iloc[truth]))
    return {"answers": counts.columns[columns], "lines": lines, "left_out": n_classes - len(kept)}


def _importances(report: "Assessment") -> list[dict[str, Any]]:
    if report.importances is None or not (report.importances["importance"] > 0).any():
        return []
    table = report.importances.head(MAX_COLUMNS_SHOWN)
    widest = (table["importance"] + table["std"]).max()
    return [
        {"name": name, "value": value}
        | {
            key: f"{100 * max(length, 0) / widest:.1f}%"
            for key, length in [
                ("bar", value),
                ("start", value - std),
                ("spread", value + std - max(value - std, 0)),
            ]
        }
        for name, value, std in table[["importance", "std"]].itertuples()
    ]


def _mistakes(report: "Assessment") -> list[dict[Any, Any]]:
    """Each with the model's reasons or, without them, the values of the leading columns."""
    lines, table, reasons = [], report.table, report.reasons
    worst = report.mistakes()
    for position, line in zip(worst.index.tolist(), worst.to_dict("records"), strict=True):
        row, details = position, []
        if table is not None:
            row = table.index[position]
            ranked = table.columns if report.importances is None else report.importances.index
            values = table.iloc[[position]].astype(object).iloc[0]
            details = [f"{name} {stated(values[name])}" for name in ranked[:3] if name in values]
        if reasons is not None and position in reasons.index:
            details = list(filter(None, reasons.loc[position]))
        lines.append({"row": row, "details": details, **line})
    return lines


@cache
def _template() -> Any:
    from jinja2 import Environment

    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"percent": percent, "number": number}
    return environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
