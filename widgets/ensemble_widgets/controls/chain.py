"""The current ensemble, drawn as a chain from the data to the score. It is always in view."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import ipywidgets as w
from markupsafe import Markup

from ensemble_workbench.data.messages import counted

from ..model.assembly import SLOTS, assemble, default_of, describe_pool, is_single, stand_in
from ..model.choices import choose_method, choose_table
from ..model.field_groups import FILE, N_FOLDS, OWN_DATA, Design, Source
from ..model.menu import Menu
from ..model.metrics import METRICS
from ..model.scene import Scene
from ..model.spec import Spec
from ..model.tables import BUNDLED, Data
from .fields import Field, Send, html
from .form import Form
from .methods import choices
from .picker import Option

TABLES = tuple(
    Option(str(name), str(name), group, f"{about}.")
    for group, real in (("Real tables", True), ("Generated", False))
    for name, about in sorted(
        BUNDLED["about"][(BUNDLED["kind"] == "real") == real].to_dict().items()
    )
)


class Chain(w.HBox):
    def __init__(self, menu: Menu, has_own: bool, on_change: Callable[[Send, Any], None]) -> None:
        self.links = {name: Form(on_change) for name in ("data", *SLOTS, "score")}
        super().__init__(list(self.links.values()))
        self.add_class("ew-chain")
        for link in self.children:
            link.add_class("ew-link")
        self.links["score"].add_class("ew-score")
        self._menu, self._has_own = menu, has_own
        self._shown: Any = None
        self._counted: tuple[Any, str] = None, ""
        self.show_score(None)

    def show(self, spec: Spec) -> None:
        self.show_data(spec)
        if self._shown == (now := (spec.only(Design), spec.precomputed, tuple(self._menu.own))):
            return
        self._shown, notes = now, _notes(spec, self._menu)
        for slot in SLOTS:
            send = lambda spec, id, slot=slot: choose_method(spec, slot, id)  # noqa: E731
            step, options = getattr(spec, slot), self._options(slot, spec)
            self._fill(slot, step and step.id, send, options, notes.get(slot, ""))

    def show_data(self, spec: Spec, data: Data | None = None) -> None:
        """Its size is given once the table has been read."""
        if data is not None:
            size = f"{len(data.X):,} rows, {len(data.classes)} classes"
            self._counted = spec.only(Source), size
        file = Path(spec.file).name if spec.file else "A file of yours…"
        yours = [Option(OWN_DATA, "Your table", "Yours", "Given in Python.")] * self._has_own
        yours += [Option(FILE, file, "Yours", "Pick or upload one: CSV, Excel, ARFF or Parquet.")]
        size = self._counted[1] * (self._counted[0] == spec.only(Source))
        self._fill("data", spec.data, _choose_data, (*yours, *TABLES), size)

    def _options(self, slot: str, spec: Spec) -> tuple[Option, ...]:
        if slot == "selector":
            return Option(None, "None", "", "All members count."), *choices(self._menu, slot)
        title = "Default"
        with suppress(ValueError):  # parts that do not go together have none
            title += f": {default_of(slot, spec, self._menu)}"
        default = Option(None, title, "", "It follows the other parts when they change.")
        if slot == "combiner":
            return default, *choices(self._menu, *SLOTS[slot])
        single = (
            one._replace(title=f"One model: {one.title}", group="One model, not an ensemble")
            for one in choices(self._menu, "learner")
        )
        return default, *choices(self._menu, slot), *single

    def _fill(self, name: str, value: Any, send: Send, options: Any, note: str) -> None:
        below = Markup("<div class='ew-note'>{}&nbsp;</div>").format(note)
        menu = Field("pick", name.capitalize(), value, send, options)
        self.links[name].show([menu, html(below, "note")])

    def show_score(self, scene: Scene | None) -> None:
        label, figure, below = "Score", "…", Markup("&nbsp;")
        if scene is not None:
            metric = METRICS[scene.spec.metric]
            label = metric.title.replace(" accuracy", " acc.").replace("Average", "Avg.")
            figure = metric.text(scene.mean_score)
            below = Markup("95%: {}").format(metric.interval(*scene.score_interval))
            if scene.spec.abstain:
                below += Markup("<br>before abstaining")
        card = Markup(
            "<div title='The mean of {}-fold cross-validation, and its 95% interval'>"
            "<div class='label'>{}</div><b>{}</b><div class='ew-note'>{}</div></div>"
        )
        self.links["score"].show([html(card.format(N_FOLDS, label, figure, below), "score")])
        self.links["score"].remove_class("ew-stale")


def _notes(spec: Spec, menu: Menu) -> dict[str, str]:
    """A few words under each menu, on the effect of its choice."""
    notes = {}
    with suppress(Exception):  # the status line tells why
        model: Any = assemble(spec.only(Design), menu, 0, stand_in(spec))
        notes["pool"] = "one model" if is_single(spec, menu) else describe_pool(spec, menu)
        notes["selector"] = "all members count"
        if spec.selector:
            per_row = hasattr(model.selector, "competence")
            notes["selector"] = "chooses for each row" if per_row else "chooses once"
        if spec.layers:
            notes["combiner"] = f"on top of {counted(len(spec.layers), 'layer')}"
        elif getattr(getattr(model, "combiner", None), "trained", True):
            notes["combiner"] = "learns from the members"
        else:
            weighted = model.pool_weights and model.pool.weighs_members
            notes["combiner"] = "with the pool's weights" if weighted else "a fixed rule"
    return notes


def _choose_data(spec: Spec, name: str) -> dict[str, Any]:
    return choose_table(spec, name) | ({"panel": "data"} if name == FILE else {})
