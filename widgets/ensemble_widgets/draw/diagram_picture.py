"""A `Diagram` on matplotlib's axes, for a still picture."""

from itertools import pairwise
from textwrap import fill
from typing import Any

from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path

from .colours import GREY
from .diagram import Diagram, Node
from .plot import shortened

# Across, a stage and the gap after it take one unit. Downwards, the unit is a pixel.
BOX_WIDTH, BOX_HEIGHT, BAR_HEIGHT, HEAD_HEIGHT = 0.66, 38, 4, 40
LETTERS_ACROSS = 140  # the whole picture


def draw_diagram(axes: Any, diagram: Diagram) -> None:
    stages, height = diagram.stages, diagram.height - HEAD_HEIGHT
    width = len(stages) - 1 + BOX_WIDTH
    letters = round(LETTERS_ACROSS / width)  # in a unit
    for x, stage in enumerate(stages):
        middle, head = x + BOX_WIDTH / 2, {"ha": "center", "va": "top", "in_layout": False}
        axes.text(middle, -HEAD_HEIGHT, shortened(stage.title, letters), weight="bold", **head)
        axes.text(middle, 14 - HEAD_HEIGHT, fill(stage.about, letters), size=7.5, **head)
        for at, node in enumerate(stage.nodes):
            top = height * (at + 0.5) / len(stage.nodes) - BOX_HEIGHT / 2
            _box(axes, node, x, top, round(letters * BOX_WIDTH))
    for x, (before, stage) in enumerate(pairwise(stages), 1):
        across = x - 1 + BOX_WIDTH, *[x - (1 - BOX_WIDTH) / 2] * 2, x
        for stroke in stage.strokes(len(before.nodes)):
            down = [height * stroke.start] * 2 + [height * stroke.end] * 2
            curve = Path([*zip(across, down, strict=True)], [Path.MOVETO, *[Path.CURVE4] * 3])
            look: dict[str, Any] = {
                "color": stroke.link.colour,
                "lw": 0.75 * stroke.width,
                "alpha": 0.2 if stroke.is_weight else 0.9,
                "ls": (0, (2, 1.5)) if stroke.is_negative else "-",
            }
            axes.add_patch(PathPatch(curve, fill=False, **look))
    axes.set(xlim=(-0.02, width + 0.02), ylim=(height, -HEAD_HEIGHT), xticks=[], yticks=[])
    axes.set_frame_on(False)
    axes.set_title(diagram.title, fontsize=10, loc="left")
    axes.set_xlabel(fill(diagram.note, LETTERS_ACROSS), size=8)


def _box(axes: Any, node: Node, left: float, top: float, letters: int) -> None:
    alpha = 0.45 if node.muted else 1
    axes.add_patch(Rectangle((left, top), BOX_WIDTH, BOX_HEIGHT, fc="white", ec=GREY, lw=0.7))
    look = {"size": 8, "va": "center", "alpha": alpha, "in_layout": False}
    axes.text(left + 0.02, top + 9, shortened(node.title, letters), weight="bold", **look)
    axes.scatter(left + 0.04, top + 23, 24, node.colour, lw=0, alpha=alpha)
    axes.text(left + 0.08, top + 23, shortened(node.value, letters), **look)
    for colour, share in node.shares:
        if colour != "transparent":
            corner, length = (left, top + BOX_HEIGHT - BAR_HEIGHT), BOX_WIDTH * share
            axes.add_patch(Rectangle(corner, length, BAR_HEIGHT, fc=colour, alpha=alpha))
            left += length
