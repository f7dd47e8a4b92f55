"""Score held-out probabilities, and find the candidates that are worth more time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...combiners import LogOpinionPool
from ...core.dataset import Dataset
from ...core.outputs import HeldOut
from ...core.run import Run
from ...decisions import Goal, learn_decision, tuned_score
from ...selectors import CaruanaSelection
from ...typing import Array
from ...utils.warning_filter import ignoring

SMALLEST_PROBABILITY = 1e-6  # else one row with a probability of 0 would decide a comparison
LOW_FLOOR = 0.002  # of a log pool; the default blurs the probabilities of a rare class
FEWEST_FOR_LOG_LOSS = 2_000  # rows; on fewer, the squared error is the steadier judge
N_BLOCKS = 20  # of the jackknife
LEAST_SHARE, N_BEST = 0.03, 3


def row_losses(proba: Array, y: Array) -> Array:
    return -np.log(proba[np.arange(len(y)), y].clip(SMALLEST_PROBABILITY))


def squared_errors(proba: Array, y: Array) -> Array:
    return ((proba - (y[:, None] == np.arange(proba.shape[1]))) ** 2).sum(axis=1)


def log_loss(proba: Array, tested: Dataset) -> float:
    return float(np.average(row_losses(proba, tested.y), weights=tested.weight))


def steers(goal: Goal) -> bool:
    """Whether the goal names a metric or costs, and not only a positive class."""
    return goal.params["scoring"] is not None or goal.costs is not None


def promising(held: HeldOut, goal: Goal, run: Run) -> list[str]:
    """Those with a share in a blend, and the best few by log loss and by the goal."""
    tested, shares = held.sample, np.zeros(len(held.names))
    greedy = CaruanaSelection().fit(held, run=run)
    shares[greedy.selected_] += np.asarray(greedy.weights_)
    exponents = LogOpinionPool(floor=LOW_FLOOR).fit(held, run=run).coef_
    shares += exponents / (exponents.sum() or 1)
    members = held.proba.transpose(1, 0, 2)
    best = np.argsort([log_loss(proba, tested) for proba in members], kind="stable")[:N_BEST]
    if steers(goal):
        scores = [-goal_score(goal, proba, tested) for proba in members]
        best = np.r_[np.argsort(scores, kind="stable")[:N_BEST], best]
    useful = [t for t in np.argsort(-shares, kind="stable") if shares[t] > 2 * LEAST_SHARE]
    return [held.names[t] for t in dict.fromkeys([*useful, *best])]


def goal_score(goal: Goal, proba: Array, tested: Dataset) -> float:
    """The goal's metric under the best rule. NaN where it has no value, as on one class."""
    with ignoring():
        return tuned_score(goal, proba, tested.y, tested.weight)


@dataclass(frozen=True, eq=False)
class Score:
    """A blend's held-out probabilities, and its score on any subset of those rows."""

    proba: Array
    tested: Dataset
    of_rows: Callable[[Array], float]  # higher is better

    @classmethod
    def by_loss(cls, proba: Array, tested: Dataset) -> "Score":
        per_row = row_losses if len(tested) >= FEWEST_FOR_LOG_LOSS else squared_errors
        losses, weight = per_row(proba, tested.y), tested.weight
        return cls(proba, tested, lambda rows: -np.average(losses[rows], weights=weight[rows]))

    @classmethod
    def by_goal(cls, proba: Array, tested: Dataset, goal: Goal) -> "Score":
        y, weight, calibrated, answers = tested.y, tested.weight, proba, proba.argmax(axis=1)
        if goal.moves_decisions:
            decision = learn_decision(goal, proba, y, weight)
            answers = decision.answers(calibrated := decision.calibrate(proba))
        return cls(
            proba,
            tested,
            lambda rows: goal.score(y[rows], calibrated[rows], weight[rows], answers[rows]),
        )

    @property
    def value(self) -> float:
        return float(self.of_rows(np.arange(len(self.proba))))

    def lead_over(self, other: "Score") -> float:
        """How much better it is, in standard errors.

        The error comes from a jackknife over blocks of rows, which keep a group or duplicate rows
        together.
        """
        blocks = pd.factorize(self.tested.units)[0] % N_BLOCKS
        kept = [np.flatnonzero(blocks != block) for block in range(blocks.max() + 1)]
        gains = np.array([self.of_rows(rows) - other.of_rows(rows) for rows in kept])
        error = np.sqrt((len(gains) - 1) * gains.var())
        return float((self.value - other.value) / max(error, 1e-9))
