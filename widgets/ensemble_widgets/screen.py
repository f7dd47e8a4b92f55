"""The widgets of the workbench, and the order in which they are brought up to date."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import ipywidgets as w

from .controls.chain import Chain
from .controls.fields import Send
from .controls.form import Form
from .controls.toolbar import Status, Toolbar
from .draw.canvas import Canvas
from .draw.markup import Html
from .model.menu import Menu
from .model.scene import Scene
from .model.spec import Spec
from .panels import PANELS
from .style import stylesheet

Task = tuple[Spec, Callable[[Scene], Any]]  # work that a click asked for, on the spec of that time


class Screen(w.VBox):
    def __init__(
        self,
        menu: Menu,
        panels: Iterable[str],
        has_own: bool,
        changed: Callable[[Send, Any], None],
        act: Callable[[Any], None],
    ) -> None:
        super().__init__()
        self.chain = Chain(menu, has_own, changed)
        titles = {name: PANELS[name].TITLE for name in panels}
        self.toolbar, self.status = Toolbar(titles, menu, act), Status(act)
        self.form, self.canvas = Form(changed).add_class("ew-side"), Canvas(act)
        self._downloads = Html(layout={"display": "none"})
        main = w.HBox([self.form, self.canvas]).add_class("ew-main")
        self.children = [stylesheet(), self.chain, self.toolbar, self.status, main, self._downloads]
        self.add_class("ew")

    def _show_waiting(self, spec: Spec, can_undo: bool, can_redo: bool) -> None:
        """What needs no work, with the last results greyed out."""
        self.chain.show(spec)
        self.toolbar.show(spec.panel, can_undo, can_redo)
        for part in (self.canvas, self.chain.links["score"]):
            part.add_class("ew-stale")
        self.status.working(0, "Working…")

    def _draw(self, scene: Scene, tasks: list[Task], show: Callable[..., None]) -> None:
        """Each part that can be shown is, and then the first error is raised."""
        panel, errors = PANELS[scene.spec.panel], []

        def attempt(work: Callable[[], Any]) -> Any:
            try:
                return work()
            except Exception as error:
                errors.append(error)
                return None

        attempt(lambda: scene.data)
        show(self.chain.describe, scene)
        fields: list[Any] = []
        attempt(lambda: fields.extend(panel.fields(scene)))  # keeps those before a failure
        show(self.form.show, fields)
        if early := getattr(panel, "NEEDS_NO_SCORE", False):
            show(self._show_blocks, attempt(lambda: panel.blocks(scene)))
        scored = not errors and attempt(lambda: scene.score) is not None
        show(self.chain.show_score, scene if scored else None)
        while tasks:  # one that is interrupted stays, and runs after the next redraw
            spec, task = tasks[0]
            attempt(partial(task, replace(scene, spec=spec)))
            del tasks[0]
        if not early:
            show(self._show_blocks, attempt(lambda: panel.blocks(scene)) if scored else None)
        if errors:
            raise errors[0]
        show(self.status.say, panel.HINT)

    def _show_blocks(self, blocks: Any) -> None:
        self.canvas.show(blocks or [])
        self.canvas.remove_class("ew-stale")
