from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import ipywidgets as w

from .chart import Chart
from .closing import close_all
from .markup import Html
from .plot import Plot
from .tables import Card

Block: TypeAlias = Plot | Card


class Canvas(w.Box):
    """Charts and cards, side by side. Each new set of them takes over the widgets of the last."""

    children: Any

    def __init__(self, on_click: Callable[[Any], None]) -> None:
        super().__init__()
        self.add_class("ew-canvas")
        self.blocks: Sequence[Block] = ()
        self._on_click = on_click

    def show(self, blocks: Sequence[Block]) -> None:
        spare, children = list(self.children), []
        for at, block in enumerate(blocks):
            widget = None
            if at < len(spare) and isinstance(spare[at], Chart) == isinstance(block, Plot):
                widget, spare[at] = spare[at], None
            if isinstance(block, Card):
                widget = widget or Html(self._on_click)
                widget.show(block.html())
            elif widget is None:
                widget = Chart(block, styled=False)
            else:
                widget.draw(block)
            widget.layout.flex = "1 1 100%" if block.wide else "1 1 330px"
            children.append(widget)
        self.blocks, self.children = blocks, children
        for widget in filter(None, spare):
            widget.close() if isinstance(widget, Chart) else close_all(widget)
