"""Make the members, and see how good and how different they are."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ensemble_workbench.catalogue import entry, make
from ensemble_workbench.data.messages import counted
from ensemble_workbench.selectors.static.kappa import cohen_kappa
from ensemble_workbench.typing import Array

from ..controls.fields import Field, action, heading, setting
from ..controls.methods import add_menu, choices, replaced, slot_fields, step_fields
from ..draw import kinds
from ..draw.canvas import Block
from ..draw.colours import GREY, ORANGE
from ..draw.plot import Axis, Marks, Plot, segments
from ..model.assembly import is_single
from ..model.inspection import Inspection
from ..model.scene import Scene
from ..model.spec import Spec
from ..model.step import Step
from .common import part_of

TITLE = "Pool"
HINT = "Combining helps when members are accurate, and make different mistakes."
PAIRWISE = ("disagreement", "q-statistic", "correlation", "double-fault")
MAX_NAMED, MAX_SIZES, MAX_PAIRS = 12, 40, 400
MAX_CURVE_ROWS = 5_000


def fields(scene: Scene) -> Iterator[Field]:
    yield from pool_fields(scene)
    yield heading("Diversity")
    measures = [(entry(id).title, id) for id in PAIRWISE]
    yield setting(scene.spec, "measure", "choice", "Measure", measures)


def pool_fields(scene: Scene) -> Iterator[Field]:
    menu, spec = scene.menu, scene.spec
    single, pool = is_single(spec, menu), part_of(scene, "pool")
    if step := spec.pool or menu.step_for(pool):
        yield heading(menu.title(step.id), menu.about(step.id), key="pool")
        yield from slot_fields("pool", menu.part(step) if single else pool, step, menu)
    elif spec.precomputed:
        about = "Nothing is trained: each member reads its own columns. Untick one in Data."
        yield heading("The table's models", about, key="pool")
    if hasattr(pool, "learners") and not single:
        yield from _learners(scene, pool)


def _learners(scene: Scene, pool: Any) -> Iterator[Field]:
    menu, default = scene.menu, scene.menu.learners_of(pool)

    def steps(spec: Spec) -> tuple[Step, ...]:
        return spec.learners or default

    for at, step in enumerate(steps(scene.spec)):

        def put(spec: Spec, *new: Step, at: int = at) -> dict[str, Any]:
            return {"learners": replaced(steps(spec), at, *new)}

        def get(spec: Spec, at: int = at) -> Step:
            return steps(spec)[at]

        yield heading(f"{at + 1}. {menu.title(step.id)}", key=f"learner {at}")
        yield from step_fields(menu.part(step), step, menu, f"learner {at}", get, put)
        if len(steps(scene.spec)) > 1:
            yield action("Remove", put, key=f"remove {at}")
    yield heading("More")
    add = lambda spec, id: {"learners": [*steps(spec), id]}  # noqa: E731
    yield add_menu("Add a learner", choices(menu, "learner"), add)


def blocks(scene: Scene) -> list[Block]:
    inspection = scene.inspection
    found: list[Block] = [*scene.engine.latest("pool", inspection, lambda: _plots(inspection))]
    if len(inspection.members) > 1:
        found.insert(2, _diversity(inspection, scene.spec.measure))
    return found


def _plots(inspection: Inspection) -> list[Plot]:
    """All that do not depend on the measure of diversity."""
    found = [_accuracies(inspection)]
    if len(inspection.members) > 1:
        found += [_growth(inspection), _kappa_error(inspection)]
    curves = list(_learning_curves(inspection))
    found = curves if curves and len(inspection.members) == 1 else [*found, *curves]
    if hasattr(inspection.members, "row_weights"):
        rounds = pd.RangeIndex(1, len(inspection.members) + 1, name="Round")
        errors = pd.Series(100 * inspection.members.errors, rounds)  # type: ignore[attr-defined]
        found.append(kinds.lines(errors, "Weighted training error, %", "Each round's member"))
        weights = pd.Series(inspection.members.weights, rounds)
        found.append(kinds.lines(weights, "Weight", "Its weight in the vote"))
    if trace := getattr(inspection.members, "trace_", None):
        found.append(kinds.path(trace))
    return found


def _accuracies(inspection: Inspection) -> Plot:
    own, whole, note = inspection.accuracies, inspection.accuracy, inspection.note
    if len(own) < (asked := inspection.model.used_pool().size()):
        note += f" The pool ended with {len(own)} of the {asked} members that were asked for."
    if (oob := getattr(inspection.members, "oob_score", None)) is not None:
        note += f" Out of bag: {oob:.1%}."
    look = {"kind": "dashes", "colour": ORANGE, "label": "the ensemble"}
    if len(own) <= MAX_NAMED:
        plot = kinds.dots(
            pd.Series(own, inspection.members.names), "Accuracy, %", "Each member's accuracy"
        )
        line = segments(whole, -0.5, whole, len(own) - 0.5, **look)
        return replace(plot, marks=[*plot.marks, line], note=note, height=max(plot.height, 210))
    marks = [
        Marks("dots", np.arange(len(own)) + 1, own, label="a member", size=28),
        segments(1, whole, len(own), whole, **look),
    ]
    axes = Axis("Member", integer=True), Axis("Accuracy, %")
    return Plot("Each member's accuracy", *axes, marks, note=note, height=210)


def _growth(inspection: Inspection) -> Plot:
    members, outputs = inspection.members, inspection.outputs
    weights = members.weights_at(inspection.rows)
    sizes = np.unique(np.linspace(1, len(members), MAX_SIZES).round().astype(int))
    every = np.ones(len(members)) if weights is None else weights
    voted = [outputs.tally(every * (np.arange(len(members)) < n)).argmax(axis=1) for n in sizes]
    right = 100 * (np.array(voted) == inspection.y).mean(axis=1)
    anyone = 100 * np.logical_or.accumulate(inspection.hits, axis=1).mean(axis=0)[sizes - 1]
    marks = [
        Marks("line", sizes, right, label="majority vote" if weights is None else "weighted vote"),
        Marks("dashes", sizes, anyone, GREY, "any of them (the oracle)"),
    ]
    axes = Axis("Number of members", integer=True), Axis("Accuracy, %")
    return Plot("Accuracy as the pool grows", *axes, marks, height=210)


def _learning_curves(inspection: Inspection) -> Iterator[Plot]:
    """The log loss after each round, for the members that can predict in stages."""
    if not inspection.model.used_pool().sees_all_rows:
        return
    dataset, members = inspection.dataset, inspection.members
    sample = kinds.sample_positions(len(dataset), MAX_CURVE_ROWS)
    known = np.flatnonzero(inspection.y >= 0)
    sets = {
        "training rows": (dataset.rows.take(sample), dataset.y[sample]),
        "held-out rows": (inspection.rows.take(known), inspection.y[known]),
    }
    for name, member in zip(members.names, members.fitted, strict=True):
        if hasattr(member, "staged_proba_of"):
            losses = pd.DataFrame(
                {
                    title: [_log_loss(y, proba) for proba in member.staged_proba_of(rows)]
                    for title, (rows, y) in sets.items()
                }
            )
            losses.index = pd.RangeIndex(1, len(losses) + 1, name="Round")
            note = f"{inspection.note} {counted(len(losses), 'round')}."
            validation_loss = getattr(member, "validation_loss_", None)
            if validation_loss is not None and len(validation_loss) > len(losses):
                note += " Early stopping chose that number, on a part of the training rows."
            if len(sample) < len(dataset):
                note += f" The training loss is that of a random {len(sample):,} rows."
            yield replace(kinds.lines(losses, "Log loss", f"Learning curve: {name}"), note=note)


def _log_loss(y: Array, proba: Array) -> float:
    """scikit-learn's input checks would take longer than the predictions, at every round."""
    return -np.log(proba[np.arange(len(y)), y].clip(np.finfo(float).eps)).mean()


def _diversity(inspection: Inspection, measure: str) -> Plot:
    if measure not in PAIRWISE:
        raise ValueError(f"measure must be one of {', '.join(PAIRWISE)}, not {measure!r}.")
    matrix = make(measure)(inspection.outputs, inspection.truth, matrix=True)
    matrix = matrix.mask(np.eye(len(matrix), dtype=bool))
    if len(matrix) > MAX_NAMED:
        numbers = pd.RangeIndex(1, len(matrix) + 1, name="Member")
        matrix = matrix.set_axis(numbers).set_axis(numbers, axis=1)
    plot = kinds.heat(matrix, entry(measure).title, "How each pair differs")
    return replace(plot, note=entry(measure).summary, height=230)


def _kappa_error(inspection: Inspection) -> Plot:
    outputs = inspection.outputs
    # Kappa ignores the labels, so any class may stand in for one that the members lack.
    kappa = cohen_kappa(outputs.held_out(outputs.classes[inspection.y.clip(0)]))
    first, second = np.triu_indices(len(kappa), 1)
    error, shown = 100 - inspection.accuracies, kinds.sample_positions(len(first), MAX_PAIRS)
    x, y = kappa[first, second][shown], (error[first] + error[second])[shown] / 2
    many, sampled = len(x) > 60, kinds.sampling_note(len(first), "pairs", MAX_PAIRS)
    return Plot(
        "Kappa and error of each pair",
        Axis("Agreement (kappa)"),
        Axis("Mean error, %"),
        [Marks("dots", x, y, size=16 if many else 50, opacity=0.45 if many else 1)],
        note=f"The best pairs lie low and to the left. {sampled}",
        height=230,
    )
