"""The current ensemble, drawn as a chain from the data to the score. It is always in view."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import ipywidgets as w
from markupsafe import Markup

from ..model.assembly import SLOTS
from ..model.menu import Menu
from ..model.scene import Scene
from ..model.spec import FILE, METRICS, OWN_DATA, Spec
from ..model.tables import BUNDLED
from .fields import Field, Send, choices, html
from .form import Form

UNSET = {"pool": "The usual one", "selector": "None", "combiner": "The usual one"}


class Chain(w.HBox):
    def __init__(self, menu: Menu, has_own: bool, on_change: Callable[[Send, Any], None]) -> None:
        self.links = {name: Form(on_change) for name in ("data", *SLOTS, "score")}
        super().__init__(list(self.links.values()))
        self.add_class("ew-chain")
        for link in self.children:
            link.add_class("ew-link")
        self.links["score"].add_class("ew-score")
        self._menu, self._has_own = menu, has_own
        self._notes = dict.fromkeys(self.links, "")
        self.show_score(None)

    def show(self, spec: Spec) -> None:
        tables = [("Your table", OWN_DATA)] * self._has_own
        tables += [(Path(spec.file).name if spec.file else "A file of yours…", FILE)]
        tables += [(name, name) for name in sorted(BUNDLED)]
        menus = {"data": Field("choice", "Data", spec.data, _choose_data, tuple(tables))}
        for slot, roles in SLOTS.items():
            step, options = getattr(spec, slot), choices(self._menu, *roles)
            if slot == "pool":
                single = set(self._menu.ids("learner"))
                options = tuple((f"One model: {t}" if id in single else t, id) for t, id in options)
            menus[slot] = Field(
                "choice",
                slot.capitalize(),
                step and step.id,
                lambda _, id, slot=slot: {slot: id},  # type: ignore[misc]
                ((UNSET[slot], None), *options),
                self._menu.about(step.id) if step else "",
            )
        for name, menu in menus.items():
            note = Markup("<div class='ew-note'>{}&nbsp;</div>").format(self._notes[name])
            self.links[name].show([menu, html(note, "note")])

    def describe(self, scene: Scene) -> None:
        """Say under each menu what it comes to."""
        self._notes = notes = dict.fromkeys(self.links, "")
        with suppress(Exception):  # the status line tells why
            notes["data"] = f"{len(scene.data.X):,} rows, {len(scene.data.classes)} classes"
        with suppress(Exception):
            model, spec = scene.model, scene.spec
            notes["pool"] = model.used_pool().describe().replace("1 mixed learners", "one model")
            notes["selector"] = "all members count"
            if spec.selector:
                per_row = hasattr(model.selector, "competence")
                notes["selector"] = "chooses for each row" if per_row else "chooses once"
            if spec.layers:
                notes["combiner"] = (
                    f"on top of {len(spec.layers)} layer{'s' * (len(spec.layers) > 1)}"
                )
            elif spec.combiner is None:
                notes["combiner"] = scene.usual_combiner()
            else:
                learns = getattr(getattr(model, "combiner", None), "trained", True)
                notes["combiner"] = "learns from the members" if learns else "a fixed rule"
        self.show(scene.spec)

    def show_score(self, scene: Scene | None) -> None:
        label, figure, below = "Score", "…", Markup("&nbsp;")
        if scene is not None:
            metric = scene.spec.metric
            line = scene.score.leaderboard.iloc[0]
            mean, low, high = (line[metric + end] for end in ("", "_low", "_high"))
            label, figure = METRICS[metric].replace("accuracy", "acc."), f"{mean:.1%}"
            below = Markup("95%: {:.1f} to {:.1f}").format(100 * low, 100 * high)
        card = Markup(
            "<div title='The mean of 5-fold cross-validation, and its 95% interval'>"
            "<div class='label'>{}</div><b>{}</b><div class='ew-note'>{}</div></div>"
        )
        self.links["score"].show([html(card.format(label, figure, below), "score")])
        self.links["score"].remove_class("ew-stale")


def _choose_data(spec: Spec, name: str) -> dict[str, Any]:
    return {"data": name} | ({"panel": "data"} if name == FILE else {})
