"""A still picture of some views, for readers whose notebook is not running."""

from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO
from textwrap import wrap
from typing import Any

import numpy as np
from PIL import Image

from .colours import INK, shades
from .diagram import Diagram
from .plot import Plot

DPI = 96


def picture(views: Sequence[Plot | Diagram], heading: str = "") -> dict[str, str]:
    """One PNG entry of a mime bundle: each diagram across the page, and then the plots in pairs."""
    from matplotlib import rc_context  # slow to import, and a live chart does without it
    from matplotlib.figure import Figure

    from .diagram_picture import draw_diagram

    diagrams = [one for one in views if isinstance(one, Diagram)]
    plots = [one for one in views if isinstance(one, Plot)]
    lines = [max(one.height for one in plots[at : at + 2]) + 70 for at in range(0, len(plots), 2)]
    sections = [one.height + 70 for one in diagrams] + [sum(lines)] * bool(plots)
    alone = len(plots) == 1
    with rc_context({"text.parse_math": False, "font.size": 9}):
        size = (7.2 if alone and not diagrams else 9.4), (sum(sections) + 24 * bool(heading)) / DPI
        figure = Figure(size, DPI, layout="constrained")
        parts = figure.subfigures(len(sections), height_ratios=sections, squeeze=False)[:, 0]
        for part, diagram in zip(parts, diagrams, strict=False):
            draw_diagram(part.add_subplot(), diagram)
        if plots:
            grid = parts[-1].add_gridspec(len(lines), 1 if alone else 2, height_ratios=lines)
            for at, plot in enumerate(plots):
                _draw(parts[-1].add_subplot(grid[at]), plot, beside=alone)
        if heading:
            figure.suptitle(heading, fontsize=10, fontweight="bold")
        figure.savefig(full := BytesIO(), format="png")
    # A palette makes the file a third of the size.
    Image.open(full).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE).save(
        small := BytesIO(), "png", optimize=True
    )
    return {"image/png": b64encode(small.getvalue()).decode()}


def _draw(axes: Any, plot: Plot, beside: bool) -> None:
    across, up = plot.scales()
    if plot.image is not None:
        extent = across.low, across.high, up.low, up.high
        axes.imshow(plot.image, extent=extent, aspect="auto", interpolation="nearest")
    else:
        axes.grid(color="#e5e5e5")
    for one in plot.marks:
        colours = ["#222222" if colour == INK else colour for colour in one.colours]
        same = {"alpha": one.opacity, "label": one.label or None, "zorder": 3}
        if one.is_line:
            style = "--" if one.kind == "dashes" else "-"
            look = {"color": colours[0], "lw": 0.75 * one.weight, "solid_capstyle": "butt"}
            axes.plot(one.x, one.y, style, **look, **same)
        elif one.kind == "text":
            for x, y, text, colour in zip(one.x, one.y, one.texts, colours, strict=True):
                axes.text(x, y, text, color=colour, ha="center", va="center", size=8)
        elif one.kind == "rings":
            axes.scatter(one.x, one.y, 0.6 * one.weight, "none", edgecolors=colours, **same)
        else:
            axes.scatter(one.x, one.y, 0.6 * one.weight, colours, lw=0, **same)
    for label, colour, _ in plot.legend()[: len(plot.key)]:
        axes.scatter([], [], 24, colour, label=label)
    # Each name has an equal share of the width, so the longest decides whether they fit.
    tilted = len(across.texts) * max(map(len, across.texts), default=0) > (75 if beside else 50)
    axes.set_xticks(across.ticks, across.texts, **{"rotation": 40, "ha": "right"} if tilted else {})
    axes.set_yticks(up.ticks, up.texts)
    axes.set(xlim=(across.low, across.high), ylim=(up.low, up.high), axisbelow=True)
    axes.set(
        xlabel="\n".join([across.label, *wrap(plot.note, 60 if beside else 44)]), ylabel=up.label
    )
    axes.set_title(plot.title, fontsize=10, loc="left", wrap=True)
    axes.spines[["top", "right"]].set_visible(False)
    if plot.legend():
        outside = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
        axes.legend(fontsize=8, **outside if beside else {"framealpha": 0.7})
    if plot.ramp:
        _ramp(axes, *plot.ramp)


def _ramp(axes: Any, label: str, low: float, high: float) -> None:
    bar = axes.inset_axes([1.03, 0, 0.035, 1], xticks=[], ylabel=label)
    column = shades(np.linspace(high, low, 64)[:, None], low, high)
    bar.imshow(column, extent=(0, 1, low, high if high > low else low + 1), aspect="auto")
    bar.yaxis.tick_right()
    bar.yaxis.set_label_position("right")
