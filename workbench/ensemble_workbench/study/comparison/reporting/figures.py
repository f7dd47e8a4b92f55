"""Still charts for reports and papers. Names are drawn as they are, never as mathematics."""

from io import BytesIO
from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd

BLUE, GREY = "#0072B2", "#808080"


def intervals(
    board: pd.DataFrame, scores: pd.Series, metric: str, alpha: float, note: str = ""
) -> Any:
    board = board[board[metric].notna()]
    figure, axes = _canvas(8, 0.9 + 0.32 * len(board), note)
    for y, name in enumerate(board.index):
        line = board.loc[name]
        colour, folds = BLUE if line["role"] == "method" else GREY, scores.loc[[name]]
        axes.plot([line[f"{metric}_low"], line[f"{metric}_high"]], [y, y], color=colour, lw=1.5)
        axes.scatter(folds, [y] * len(folds), 14, colour, alpha=0.35, lw=0)
        axes.scatter(line[metric], y, 50, colour, zorder=3)
    axes.set_yticks(range(len(board)), board.index, parse_math=False)
    axes.set_ylim(len(board) - 0.4, -0.6)
    axes.set_xlabel(
        f"{metric}: mean, {100 * (1 - alpha):g}% interval and each fold (baselines in grey)",
        parse_math=False,
    )
    axes.grid(axis="x", color="#e5e5e5")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def chances(table: pd.DataFrame) -> Any:
    n = len(table)
    figure, axes = _canvas(3 + 0.55 * n, 1.7 + 0.4 * n)
    axes.imshow(table, cmap="PuOr", vmin=-0.4, vmax=1.4, aspect="auto")
    for (y, x), value in np.ndenumerate(table.to_numpy()):
        if x != y:
            axes.text(
                x,
                y,
                ">99" if value > 0.995 else "<1" if value < 0.005 else f"{100 * value:.0f}",
                ha="center",
                va="center",
                size=9,
            )
    axes.set_xticks(range(n), table.columns, parse_math=False, rotation=35, ha="right")
    axes.set_yticks(range(n), table.index, parse_math=False)
    axes.set_title("Chance that the row beats the column, %", size=10)
    axes.spines[:].set_visible(False)
    return figure


def correlations(table: pd.DataFrame) -> Any:
    names, size = table.index, min(3 + 0.22 * len(table), 14)
    figure, axes = _canvas(size + 1, size)
    figure.colorbar(axes.imshow(table, cmap="viridis", vmax=1), shrink=0.7)
    style = {"parse_math": False, "size": 9 if len(names) <= 50 else 5}
    axes.set_xticks(range(len(names)), names, rotation=90, **style)
    axes.set_yticks(range(len(names)), names, **style)
    return figure


def critical_difference(ranks: pd.Series, difference: float, differ: bool, note: str = "") -> Any:
    """`ranks` is sorted. Bars join methods that cannot be told apart: all, unless some `differ`."""
    n, values = len(ranks), ranks.to_numpy()
    reach = values.searchsorted(values + difference, "right") - 1 if differ else np.full(n, n - 1)
    bars = [
        (i, last) for i, last in enumerate(reach) if last > i and (i == 0 or last > reach[i - 1])
    ]
    half, top = (n + 1) // 2, 0.6 + 0.45 * len(bars)
    figure, axes = _canvas(8, 1.2 + 0.28 * (top + half), note)
    for i, (name, rank) in enumerate(ranks.items()):
        on_left = i < half
        y, edge = top + (i if on_left else n - 1 - i), 0.9 if on_left else n + 0.1
        axes.plot([rank, rank, edge], [0, y, y], color=GREY, lw=1)
        side, offset = ("right", -4) if on_left else ("left", 4)
        axes.annotate(
            f"{name} ({rank:.2f})",
            (edge, y),
            (offset, 0),
            textcoords="offset points",
            ha=side,
            va="center",
            parse_math=False,
        )
    for level, (first, last) in enumerate(bars):
        axes.plot(
            values[[first, last]],
            [0.45 * (level + 1)] * 2,
            color=BLUE,
            lw=4,
            solid_capstyle="round",
        )
    axes.set(
        xlim=(0.9, n + 0.1),
        ylim=(top + half - 0.5, 0),
        yticks=[],
        xticks=range(1, n + 1, 1 + n // 16),
    )
    axes.xaxis.tick_top()
    axes.set_title(
        f"Mean rank; 1 is best. Critical difference {difference:.2f}\nA bar joins methods with "
        "no clear difference",
        size=10,
    )
    axes.spines[["left", "right", "bottom"]].set_visible(False)
    return figure


def _canvas(width: float, height: float, note: str = "") -> tuple[Any, Any]:
    from matplotlib.figure import Figure  # slow to import

    lines = wrap(note, int(15 * width))
    figure = Figure(figsize=(width, height + 0.15 * len(lines)), layout="constrained")
    if lines:
        figure.supxlabel("\n".join(lines), size=8, color="#555555", parse_math=False)

    def png() -> bytes:
        buffer = BytesIO()
        figure.savefig(buffer, format="png", dpi=110)
        return buffer.getvalue()

    # Without pyplot, a notebook would show only the figure's name.
    vars(figure)["_repr_png_"] = png
    return figure, figure.subplots()
