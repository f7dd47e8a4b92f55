"""The views of a panel, as widgets."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import ipywidgets as w

from .chart import Chart
from .closing import close_all
from .markup import Html
from .plot import Plot
from .tables import Card, paragraphs


class Deferred(NamedTuple):
    """A slow view, which is computed when the others are on the screen."""

    meanwhile: Plot | Card  # what is known so far, or what the view waits for
    compute: Callable[[], "Block"]  # a view that fills in by steps returns another `Deferred`


def deferred(title: str, waits_for: str, compute: Callable[[], "Block"]) -> Deferred:
    return Deferred(Card(title, paragraphs([f"Waiting for {waits_for}."], "quiet")), compute)


Block: TypeAlias = Plot | Card | Deferred


class Canvas(w.Box):
    """Charts and cards, side by side. Each new set of them takes over the widgets of the last."""

    children: Any

    def __init__(self, on_click: Callable[[Any], None]) -> None:
        super().__init__()
        self.add_class("ew-canvas")
        self.blocks: Sequence[Plot | Card] = ()
        self._on_click = on_click

    def show(self, given: Sequence[Block]) -> None:
        blocks = [one.meanwhile if isinstance(one, Deferred) else one for one in given]
        spare, children = list(self.children), []
        for at, block in enumerate(blocks):
            widget = None
            if at < len(spare) and isinstance(spare[at], Chart) == isinstance(block, Plot):
                widget, spare[at] = spare[at], None
            if isinstance(block, Card):
                widget = widget or Html(self._on_click)
                widget.show(block.html())
            elif widget is None:
                widget = Chart(block, styled=False, preview=self._preview)
            elif widget.plot is not block:  # bqplot loses a mark that is replaced as it is drawn
                widget.draw(block)
            widget.layout.flex = "1 1 100%" if block.wide else "1 1 330px"
            children.append(widget)
        self.blocks, self.children = blocks, children
        for widget in filter(None, spare):
            widget.close() if isinstance(widget, Chart) else close_all(widget)

    def _preview(self, cards: Sequence[Card]) -> None:
        """While a mark is dragged, these cards stand in for those with the same titles."""
        by_title = {card.title: card for card in cards}
        for block, widget in zip(self.blocks, self.children, strict=False):
            if isinstance(block, Card) and block.title in by_title:
                widget.show(by_title[block.title].html())
