"""The widgets of the workbench, and the order in which they are brought up to date."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import ipywidgets as w
from markupsafe import Markup

from .controls.chain import Chain
from .controls.fields import Send
from .controls.form import Form
from .controls.toolbar import Status, Toolbar
from .controls.wording import in_screen_words
from .draw.canvas import Block, Canvas, Deferred
from .draw.markup import Html
from .draw.tables import Card, button, paragraphs
from .model.field_groups import FILE
from .model.menu import Menu
from .model.scene import Scene
from .model.spec import Spec
from .model.warning_log import Recorded, distinct, recording
from .panels import PANELS
from .panels.goal import rare_class_warning
from .style import stylesheet

SEE_ABOVE = "The message above says why."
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
        self._offers_goal = "reject" in titles
        self.toolbar, self.status = Toolbar(titles, menu, act), Status(act)
        self.form, self.canvas = Form(changed).add_class("ew-side"), Canvas(act)
        self.warnings = Html(act)
        self._warnings_box = w.VBox([self.warnings]).add_class("ew-warnings")
        self._browser = Html(layout={"display": "none"})  # takes downloads and events
        main = w.HBox([self.form, self.canvas]).add_class("ew-main")
        top = [stylesheet(), self.chain, self.toolbar, self.status, self._warnings_box]
        self.children = [*top, main, self._browser]
        self.add_class("ew")

    def _show_waiting(self, spec: Spec, can_undo: bool, can_redo: bool) -> None:
        """Show what needs no computation, and grey out the previous results."""
        for part in (self.canvas, self._warnings_box, self.chain.links["score"]):
            part.add_class("ew-stale")
        self.chain.show(spec)
        self.toolbar.show(spec.panel, can_undo, can_redo)

    def _show_cancelled(self) -> None:
        """The results that are greyed out belong to other settings, so they go."""
        if "ew-stale" in self.canvas._dom_classes:
            self._show_blocks([Card("Cancelled", paragraphs(["Nothing was computed."], "quiet"))])
        if "ew-stale" in self.chain.links["score"]._dom_classes:
            self.chain.show_score(None)
        self._show_warnings([])
        self.status.say("Cancelled.", offer="Run again")

    def _draw(self, scene: Scene, tasks: list[Task], show: Callable[..., None]) -> None:
        """Show every part that can be computed, and then raise the first error."""
        spec, panel = scene.spec, PANELS[scene.spec.panel]
        errors: list[Exception] = []

        def attempt(work: Callable[[], Any], first: bool = False) -> Any:
            try:
                return work()
            except Exception as error:
                errors.insert(0 if first else len(errors), error)
                return None

        def show_views() -> list[Block]:
            scene.progress(0, "Drawing")
            views = attempt(lambda: panel.blocks(scene)) if ready else None
            views = views or [self._failure(spec, data is not None)]
            show(self._show_blocks, views)
            return views

        table = spec.file if spec.data == FILE and spec.file else "the table"
        scene.progress(0, f"Reading {table}")
        data = attempt(lambda: scene.data)
        show(self.chain.show_data, spec, data)
        fields: list[Any] = []
        attempt(lambda: fields.extend(panel.fields(scene)))  # keeps those before a failure
        show(self.form.show, fields)
        ready, blocks = not errors, []
        # Many views need one fold's model or none, and do not wait for the whole cross-validation.
        if ready and not attempt(lambda: scene.is_scored(scene.model)):
            blocks = show_views()
        scored = ready and attempt(lambda: scene.score, first=True) is not None
        show(self.chain.show_score, scene if scored else None)
        show(self._show_warnings, self._warnings(scene, scored, []))
        blocks = blocks or show_views()

        looks = scene.engine.holdout_log.looks
        with recording() as log:
            while tasks:  # one that is interrupted stays, and runs after the next redraw
                asked, task = tasks[0]
                attempt(partial(task, replace(scene, spec=asked)))
                del tasks[:1]
        if log:
            show(self._show_warnings, self._warnings(scene, scored, log))
        if scene.engine.holdout_log.looks != looks:  # a task has scored the test set
            blocks = show_views()

        for at in range(len(blocks)):
            while isinstance(block := blocks[at], Deferred):
                scene.progress(0, title := block.meanwhile.title)
                failed = Card(title, paragraphs([SEE_ABOVE], "quiet"), wide=block.meanwhile.wide)
                blocks[at] = attempt(block.compute) or failed
                show(self._show_blocks, blocks)
        if errors:
            raise errors[0]
        show(self.status.say, panel.HINT)

    def _warnings(self, scene: Scene, scored: bool, log: list[Recorded]) -> list[Any]:
        if not scored:
            return [in_screen_words(one.text) for one in distinct(log)]
        link = self._offers_goal and scene.spec.panel != "reject"
        raised = distinct([*scene.warnings, *log])
        return [*rare_class_warning(scene, link), *(in_screen_words(one.text) for one in raised)]

    def _show_blocks(self, blocks: Any) -> None:
        self.canvas.show(blocks)
        self.canvas.remove_class("ew-stale")

    def _show_warnings(self, texts: list[Any]) -> None:
        self.warnings.show(paragraphs(texts, "ew-warning"))
        self._warnings_box.remove_class("ew-stale")

    def _failure(self, spec: Spec, has_data: bool) -> Card:
        """The status line has the error itself."""
        ways = [Markup(SEE_ABOVE)]
        if not has_data and spec.panel != "data":
            ways.append(button("Go to the Data panel", {"panel": "data"}, "link"))
        if not self.toolbar.undo.disabled:
            ways.append(button("Undo the last change", ["undo"], "link"))
        return Card("Nothing to show", paragraphs(ways), wide=True)
