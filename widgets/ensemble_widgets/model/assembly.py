"""From a design to the estimator that it describes."""

from dataclasses import replace
from typing import Any

import ensemble_workbench as ew
from ensemble_workbench.catalogue.make import spell_out
from ensemble_workbench.core.parts import check_choice
from ensemble_workbench.core.pooled import Pooled
from ensemble_workbench.core.roles import Pool
from ensemble_workbench.ensemble import check_pairing

from .field_groups import Design
from .menu import Menu
from .spec import Spec
from .step import Step

TOP_LAYER = "stackingc"  # over layers, unless another is chosen
SLOTS = {"pool": ("pool", "learner"), "selector": ("selector",), "combiner": ("combiner", "whole")}


def check_methods(spec: Spec, menu: Menu) -> None:
    """Refuse ids and settings that do not exist. What fails only in a fit shows in the panel."""
    for id in spec.methods:
        menu.role(id)
    for design in [spec, *dict(spec.pinned).values()]:
        steps = [(f"The {slot}", getattr(design, slot), roles) for slot, roles in SLOTS.items()]
        steps += [("Each learner", step, ("learner",)) for step in design.learners]
        steps += [("Each layer", s, ("combiner",)) for layer in design.layers for s in layer]
        for place, step, roles in steps:
            if step is not None:
                check_choice(f"{place}'s role, as {step.id!r} has it,", menu.role(step.id), roles)
                menu.part(step)


def assemble(design: Design, menu: Menu, seed: int, given: Pool | None = None) -> Pooled:
    """`given` is the pool that a table of predictions brings. It replaces the default one."""
    model = _parts(design, menu, given)
    model.pool = model.part("pool")
    if design.learners and hasattr(model.pool, "learners") and not is_single(design, menu):
        model.pool.learners = [menu.part(step) for step in design.learners]
    if isinstance(model, ew.Ensemble):
        model.combiner = model.part("combiner")
    model.random_state = seed
    spell_out(model)
    _apply_sizes(model, design)
    return model


def default_of(slot: str, spec: Spec, menu: Menu) -> str:
    """The name of the pool or combiner that the other parts get when none is chosen."""
    design = spec.only(Design)
    if slot == "pool" and spec.precomputed:
        return "The table's models"
    if slot == "combiner":
        model = _parts(replace(design, combiner=None), menu, stand_in(spec))
        part = model.part("combiner") if not design.layers else menu.part(Step(TOP_LAYER))
    else:
        part = assemble(replace(design, pool=None, learners=()), menu, 0).pool
    return menu.title_of(part)


def stand_in(spec: Spec) -> Pool | None:
    """For the menus, which are drawn before a table of predictions has been read."""
    return ew.pools.Precomputed({"model": "column"}) if spec.precomputed else None


def describe_pool(spec: Spec, menu: Menu) -> str:
    if spec.precomputed and spec.pool is None:
        return "predictions made elsewhere"
    if spec.pool is not None and is_single(spec, menu):
        return menu.title(spec.pool.id)
    return assemble(spec.only(Design), menu, 0).used_pool().describe()


def is_single(design: Design, menu: Menu) -> bool:
    return design.pool is not None and menu.role(design.pool.id) == "learner"


def design_of(id: str, spec: Design, menu: Menu) -> Design:
    """A ticked method: by itself, over the current pool if it takes one."""
    sizes, role = Design(n_members=spec.n_members, k=spec.k), menu.role(id)
    if role in SLOTS["pool"]:
        return replace(sizes, pool=Step(id))
    if not is_single(spec, menu):
        sizes = replace(sizes, pool=spec.pool, learners=spec.learners)
    if role == "selector":
        return replace(sizes, selector=Step(id))
    return replace(sizes, combiner=Step(id))


def _parts(design: Design, menu: Menu, given: Pool | None) -> Any:
    """The chosen parts. The others are None, for the library to choose."""
    pool, top = _pool(design, menu) or given, design.combiner
    if top is not None and menu.role(top.id) == "whole":
        if design.selector or design.layers:
            raise ValueError(
                f"{menu.title(top.id)} works straight on the members. Take away the selector and "
                "the layers, or choose another combiner."
            )
        return menu.part(top).set_params(pool=pool)
    selector = menu.part(design.selector) if design.selector else None
    model = ew.Ensemble(pool=pool, selector=selector)
    if top is not None:
        model.combiner, named = menu.part(top), menu.entry(top.id)
        model.pool_weights = named.settings.get("pool_weights", True) if named else True
    elif design.layers:
        model.combiner = menu.part(Step(TOP_LAYER))
    elif selector is None and is_single(design, menu):
        model.combiner = ew.combiners.SumRule()  # so that its probabilities come through
    if design.layers:
        lower = [
            ew.combiners.Layer([*map(menu.part, layer)], keep_inputs=design.keep_inputs)
            for layer in design.layers
        ]
        model.combiner = ew.combiners.Layers([*lower, ew.combiners.Layer([model.combiner])])
    check_pairing(model.selector, model.part("combiner"))
    return model


def _pool(design: Design, menu: Menu) -> Any:
    if design.pool is None:
        return None
    part = menu.part(design.pool)
    return ew.pools.Mixed({menu.title(design.pool.id): part}) if is_single(design, menu) else part


def _apply_sizes(model: Any, design: Design) -> None:
    def is_free(step: Step | None, name: str) -> bool:
        return not any(key in (name, f"region__{name}") for key, _ in (step or Step("")).settings)

    if design.n_members and hasattr(model.pool, "n_members") and is_free(design.pool, "n_members"):
        model.pool.n_members = design.n_members
    region = getattr(getattr(model, "selector", None), "region", None)
    if design.k and region is not None and region.k and is_free(design.selector, "k"):
        region.k = design.k
