"""The tabs, the search box, undo, and the line that says what is going on."""

from collections.abc import Callable, Mapping
from typing import Any

import ipywidgets as w
from markupsafe import Markup

from ..draw.markup import Html
from ..draw.tables import button
from ..model.assembly import SLOTS
from ..model.menu import Menu
from .methods import choices
from .picker import Picker


class Toolbar(w.HBox):
    def __init__(self, titles: Mapping[str, str], menu: Menu, send: Callable[[Any], None]) -> None:
        self._titles, self._menu, self._act = titles, menu, send
        self.tabs = Html(send).add_class("ew-tabs")
        self.search = Picker(description="Find a method", placeholder="Find a method…")
        self.search.add_class("ew-search")
        self.undo, self.redo = (
            w.Button(icon=icon, tooltip=name.capitalize(), layout={"width": "34px"})
            for name, icon in (("undo", "undo"), ("redo", "repeat"))
        )
        super().__init__([self.tabs, self.search, self.undo, self.redo])
        self.add_class("ew-bar")
        self.undo.on_click(lambda _: send(["undo"]))
        self.redo.on_click(lambda _: send(["redo"]))
        self.search.observe(self._found, "value")

    def show(self, panel: str, can_undo: bool, can_redo: bool) -> None:
        tabs = (
            button(t, {"panel": name}, "on" * (name == panel)) for name, t in self._titles.items()
        )
        self.tabs.show(Markup().join(tabs))
        self.undo.disabled, self.redo.disabled = not can_undo, not can_redo
        self.search.options = tuple(
            one._replace(value=f"{slot}:{one.value}", group=f"{slot.capitalize()}: {one.group}")
            for slot, roles in SLOTS.items()
            for one in choices(self._menu, *roles)
        )

    def _found(self, change: Any) -> None:
        if change.new is not None:
            self.search.value = None
            self._act(["choose", *change.new.split(":", 1)])


class Status(w.HBox):
    def __init__(self, send: Callable[[Any], None]) -> None:
        self.text = Html(layout={"flex": "1 1 auto", "min_width": "0"})
        self.progress = w.FloatProgress(max=1, layout={"flex": "0 0 160px", "height": "14px"})
        self.button = w.Button(layout={"flex": "0 0 96px"})
        self.file = Html(send).add_class("ew-file")  # for a workbench that is saved as it changes
        super().__init__([self.text, self.progress, self.button, self.file])
        self.add_class("ew-status")
        self.button.on_click(lambda _: send(["cancel" if self.is_busy else "refresh"]))

    @property
    def is_busy(self) -> bool:
        return bool(self.button.description == "Cancel")

    def working(self, share: float, doing: str) -> None:
        self.progress.value = share
        self.say(doing, offer="Cancel")

    def say(self, text: str, style: str = "quiet", offer: str = "") -> None:
        self.text.show(Markup("<span class='{}' role='status'>{}</span>").format(style, text))
        self.button.description = offer
        self.button.layout.display = None if offer else "none"
        self.progress.layout.display = None if self.is_busy else "none"
        (self.add_class if self.is_busy else self.remove_class)("ew-busy")
