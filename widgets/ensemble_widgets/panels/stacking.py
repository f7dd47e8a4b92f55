"""The ensemble as a diagram. A click on a part puts its settings beside it."""

from collections.abc import Iterator
from typing import Any

from ..controls.fields import Field, action, heading, setting
from ..controls.methods import add_menu, choices, replaced, slot_fields, step_fields
from ..controls.picker import Option
from ..draw.canvas import Block
from ..model.assembly import TOP_LAYER, default_of
from ..model.scene import Scene
from ..model.spec import Spec
from ..model.step import Step
from .combiner_views import combiner_views
from .common import row_field
from .one_row import row_views
from .pool import pool_fields
from .reject import abstain_fields
from .selectors import selector_fields

TITLE = "Diagram"
HINT = "Click a part of the diagram to edit it. Each layer learns from out-of-fold predictions."
SUGGESTED = ("stackingc", "troika", "cbca")
OTHER_PARTS = {"pool": pool_fields, "selector": selector_fields, "answer": abstain_fields}


def fields(scene: Scene) -> Iterator[Field]:
    spec, part = scene.spec, _selected(scene)
    yield Field("choice", "Edit", part, lambda _, part: {"part": part}, _parts(scene))
    if part in OTHER_PARTS:
        yield from OTHER_PARTS[part](scene)
    elif part == "combiner":
        yield from _combiner(scene)
    else:
        yield from _in_layer(scene, *map(int, part.split()[1:]))
    if spec.combiner is None or scene.menu.role(spec.combiner.id) == "combiner":
        yield heading("More layers", "A new layer goes just before the combiner.")
        yield add_menu("Add a layer", _offer(scene), _add_layer)
    if spec.layers:
        about = "Each layer passes on its inputs, as well as its own outputs"
        yield setting(spec, "keep_inputs", "check", "Pass the inputs on too", help=about)
    yield heading("The row")
    yield row_field(scene)


def _parts(scene: Scene) -> tuple[tuple[str, str], ...]:
    layers = [
        (f"Layer {n + 1}: {scene.menu.title(step.id)}", f"layer {n} {at}")
        for n, layer in enumerate(scene.spec.layers)
        for at, step in enumerate(layer)
    ]
    before = ("The members", "pool"), ("The selector", "selector")
    return *before, *layers, ("The combiner", "combiner"), ("The answer", "answer")


def _selected(scene: Scene) -> str:
    return next((part for _, part in _parts(scene) if part == scene.spec.part), "combiner")


def _combiner(scene: Scene) -> Iterator[Field]:
    menu, spec = scene.menu, scene.spec
    if top := spec.combiner or (Step(TOP_LAYER) if spec.layers else None):
        yield heading(menu.title(top.id), menu.about(top.id), key="top")
        yield from slot_fields("combiner", menu.part(top), top, menu)
        return
    about = "Choose another above, or let one of these learn."
    yield heading(default_of("combiner", spec, menu), about, "top")
    for id in SUGGESTED:
        yield action(menu.title(id), ["choose", "combiner", id], menu.about(id))


def _in_layer(scene: Scene, n: int, at: int) -> Iterator[Field]:
    def put(spec: Spec, *new: Step) -> dict[str, Any]:
        return {"layers": replaced(spec.layers, n, replaced(spec.layers[n], at, *new))}

    def beside(spec: Spec, id: str) -> dict[str, Any]:
        layers = replaced(spec.layers, n, (*spec.layers[n], id))
        return {"layers": layers, "part": f"layer {n} {len(spec.layers[n])}"}

    menu, key, step = scene.menu, f"layer {n} {at}", scene.spec.layers[n][at]
    yield heading(f"Layer {n + 1}: {menu.title(step.id)}", menu.about(step.id), key=key)
    yield from step_fields(menu.part(step), step, menu, key, lambda spec: spec.layers[n][at], put)
    yield action("Remove", put, key=f"remove {key}")
    yield add_menu("Add beside", _offer(scene), beside)


def _add_layer(spec: Spec, id: str) -> dict[str, Any]:
    return {"layers": [*spec.layers, [id]], "part": f"layer {len(spec.layers)} 0"}


def _offer(scene: Scene) -> tuple[Option, ...]:
    return tuple(sorted(choices(scene.menu, "combiner"), key=lambda one: "Stack" not in one.group))


def blocks(scene: Scene) -> list[Block]:
    return [*row_views(scene, _selected(scene)), *combiner_views(scene)]
