"""Try each candidate on the same folds, and keep what it said."""

from dataclasses import dataclass
from time import monotonic
from typing import Any

import numpy as np

from ...core.outputs import HeldOut, Outputs
from ...core.run import Run
from ...core.sample import Sample
from ...core.splits import Fold, in_row_order
from ...core.training import Member, train
from ...kernels.jit import Array


@dataclass(frozen=True, eq=False)
class Tried:
    proba: Array  # tested rows by classes
    spare: Member  # that of the last fold, in case no time is left to refit it
    seconds: float


class Trials:
    """The record of a `Mixed` pool, made one member at a time so that it can stop after any."""

    def __init__(self, sample: Sample, folds: list[Fold], run: Run) -> None:
        self.parts = [(sample.take(rows), sample.rows.take(test)) for rows, test in folds]
        tested, self.order = in_row_order(folds)
        self.tested, self.run = sample.take(tested).used(), run
        self.tried: dict[str, Tried] = {}

    def add(self, name: str, learner: Any) -> None:
        def on_fold(at: int) -> tuple[Array, Member | None]:
            training, test = self.parts[at]
            member = train(learner, training, self.run.branch(name), name)
            return member.proba_of(test), member if at == len(self.parts) - 1 else None

        start = monotonic()
        said, members = zip(*self.run.map(on_fold, range(len(self.parts))), strict=True)
        self.tried[name] = Tried(np.concatenate(said)[self.order], members[-1], monotonic() - start)

    def record(self) -> HeldOut:
        proba = np.stack([one.proba for one in self.tried.values()], axis=1)
        said = Outputs.from_proba(proba, self.tested.classes, list(self.tried))
        return HeldOut.join([said], np.arange(len(proba)), self.tested)
