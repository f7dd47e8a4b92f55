"""Add, remove and configure the layers over the members."""

from collections.abc import Iterator
from typing import Any

from ..controls.fields import (
    Field,
    action,
    choices,
    heading,
    replaced,
    setting,
    slot_fields,
    step_fields,
)
from ..draw.canvas import Block
from ..model.assembly import TOP_LAYER
from ..model.scene import Scene
from ..model.spec import Spec, Step
from .common import decision_card, row_field
from .inside import inside

TITLE = "Combiner and layers"
HINT = "Each layer learns from out-of-fold answers of the one beneath."
SUGGESTED = ("stackingc", "troika", "cbca")


def fields(scene: Scene) -> Iterator[Field]:
    menu, spec = scene.menu, scene.spec
    for n, layer in enumerate(spec.layers):
        for at, step in enumerate(layer):
            yield from _in_layer(scene, n, at, step)

        def beside(spec: Spec, id: str, n: int = n) -> dict[str, Any]:
            return {"layers": replaced(spec.layers, n, (*spec.layers[n], id))}

        yield Field("choice", "Add beside", None, beside, _offer(scene), key=f"beside {n}")
    if spec.layers:
        about = "Each layer passes on what it was given, as well as its own answers"
        yield setting(spec, "keep_inputs", "check", "Pass the inputs upwards too", help=about)
    top = spec.combiner or (Step(TOP_LAYER) if spec.layers else None)
    if top is None:
        yield heading(
            scene.usual_combiner(), "Choose another above, or let one of these learn.", "top"
        )
        yield from (action(menu.title(id), {"combiner": id}, menu.about(id)) for id in SUGGESTED)
    else:
        title = "On top: " * bool(spec.layers) + menu.title(top.id)
        yield heading(title, menu.about(top.id), key="top")
        yield from slot_fields("combiner", menu.part(top), top, menu)
    if top is None or menu.role(top.id) == "combiner":
        yield heading("More layers", "A new layer goes under the top one.")
        add = lambda spec, id: {"layers": [*spec.layers, [id]]}  # noqa: E731
        yield Field("choice", "Add a layer", None, add, _offer(scene))
    yield heading("The row")
    yield row_field(scene)


def _offer(scene: Scene) -> tuple[Any, ...]:
    menu = scene.menu
    stackers_first = sorted(
        choices(menu, "combiner"), key=lambda one: "Stack" not in menu.family(one[1])
    )
    return ("Choose…", None), *stackers_first


def _in_layer(scene: Scene, n: int, at: int, step: Step) -> Iterator[Field]:
    def put(spec: Spec, *new: Step) -> dict[str, Any]:
        return {"layers": replaced(spec.layers, n, replaced(spec.layers[n], at, *new))}

    menu, key = scene.menu, f"layer {n} {at}"
    yield heading(f"Layer {n + 1}: {menu.title(step.id)}", key=key)
    yield from step_fields(menu.part(step), menu, key, lambda spec: spec.layers[n][at], put)
    yield action("Remove", put(scene.spec), key=f"remove {key}")


def blocks(scene: Scene) -> list[Block]:
    return [*inside(scene), decision_card(scene)]
