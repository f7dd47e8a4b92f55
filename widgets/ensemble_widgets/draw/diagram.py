"""A diagram of stages, each a column of boxes with lines from the stage before it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from markupsafe import Markup

from .colours import GREY
from .plot import shortened
from .tables import button

THINNEST, THICKEST = 0.7, 7  # pixels
MAX_ACROSS = 8  # style.css has the width that each number of stages needs
FULL = 0.8  # the least amount that gets the thickest line


@dataclass(frozen=True)
class Node:
    title: str
    value: str
    part: str  # what a click selects for editing
    colour: str = GREY
    shares: Sequence[tuple[str, float]] = ()  # a bar: each class's colour and probability
    muted: bool = False
    help: str = ""


@dataclass(frozen=True)
class Link:
    source: int
    target: int
    flow: float  # what passes along it for this row
    colour: str = GREY
    weight: float = 0  # the most that could pass, drawn pale beneath
    help: str = ""


class Stroke(NamedTuple):
    """A link's flow or its weight, as it is drawn."""

    link: Link
    start: float  # from 0 at the top of a stage to 1 at its bottom
    end: float
    width: float
    is_weight: bool
    is_negative: bool


@dataclass(frozen=True)
class Stage:
    title: str
    about: str
    nodes: Sequence[Node]
    links: Sequence[Link] = field(default_factory=list)

    def strokes(self, n_sources: int) -> Iterator[Stroke]:
        """The lines that come from the stage before, the thickest last."""
        most = max([FULL, *(max(abs(one.flow), abs(one.weight)) for one in self.links)])
        for link in sorted(self.links, key=lambda one: abs(one.flow)):
            start, end = (link.source + 0.5) / n_sources, (link.target + 0.5) / len(self.nodes)
            for amount, is_weight in ((link.weight, True), (link.flow, False)):
                if abs(amount) > 0.003 * most:
                    width = THINNEST + (THICKEST - THINNEST) * abs(amount) / most
                    yield Stroke(link, start, end, width, is_weight, amount < 0)


@dataclass(frozen=True)
class Diagram:
    stages: Sequence[Stage]
    title: str  # of its still picture
    note: str

    @property
    def height(self) -> int:
        """Of its still picture, in pixels."""
        return 40 + 46 * max(len(stage.nodes) for stage in self.stages)

    def html(self, selected: str) -> Markup:
        """It runs from left to right, or downwards where there is no room for that."""
        parts = [_stage(self.stages[0], selected)]
        for before, stage in pairwise(self.stages):
            parts += [_links(len(before.nodes), stage), _stage(stage, selected)]
        form = Markup("<div class='ew-flow stages-{}'>{}</div>")
        return form.format(min(len(self.stages), MAX_ACROSS), Markup().join(parts))


def _stage(stage: Stage, selected: str) -> Markup:
    form = "<div class='stage'><div class='head'><b>{}</b>{}</div><div class='nodes'>{}</div></div>"
    nodes = Markup().join(_node(node, selected) for node in stage.nodes)
    return Markup(form).format(stage.title, stage.about, nodes)


def _node(node: Node, selected: str) -> Markup:
    bar = Markup().join(
        Markup("<i style='flex:{:.3f};background:{}'></i>").format(share, colour)
        for colour, share in node.shares
        if share >= 0.005
    )
    form = "<span class='name'>{}</span><span class='value'><i style='--c:{}'></i>{}</span>"
    content = Markup(form + "<span class='bar'>{}</span>").format(
        shortened(node.title, 50), node.colour, shortened(node.value, 40), bar
    )
    style = "node" + " muted" * node.muted + " on" * (node.part == selected)
    help = f"{node.title}: {node.value}. {node.help}".strip()
    return Markup("<div>{}</div>").format(
        button(content, {"part": node.part, "panel": "stacking"}, style, help)
    )


def _links(n_sources: int, stage: Stage) -> Markup:
    """Drawn in a square of 100 units, which is stretched over the space between two stages."""
    form = Markup(
        "<path class='{0}' d='M0 {1:.1f}C50 {1:.1f} 50 {2:.1f} 100 {2:.1f}' stroke='{3}' "
        "stroke-width='{4:.1f}'><title>{5}</title></path>"
    )
    paths = []
    for link, start, end, width, is_weight, is_negative in stage.strokes(n_sources):
        style = ("weight" if is_weight else "flow") + " negative" * bool(is_negative)
        paths.append(form.format(style, 100 * start, 100 * end, link.colour, width, link.help))
    svg = Markup("<svg viewBox='0 0 100 100' preserveAspectRatio='none'><g>{}</g></svg>")
    return Markup("<div class='links'>{}</div>").format(svg.format(Markup().join(paths)))
