"""Learners, each with roughly what it costs.

The costs are seconds for one fit on one slow core. They come from the table's shape alone, so that
the same table gets the same plan on every machine.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from math import log2
from typing import Any

import numpy as np

from ... import learners
from ...combiners import SumRule
from ...core.classifier import Classifier
from ...core.roles import Pool
from ...ensemble import Ensemble
from ...learners.feature_machine import REGION_ROWS
from ...learners.svm import EXACT_ROWS
from .spaces import Ramped, Ranked, Whitened


@dataclass(frozen=True, eq=False)
class Candidate:
    learner: Classifier
    cost: Callable[[int], float]  # from the number of training rows


@dataclass(frozen=True)
class Shape:
    """Makes candidates for a table of `d` columns and `k` classes."""

    n_rows: int
    d: int
    k: int
    n_numbers: int  # the columns that are not marks of a category

    def bayes(self) -> Candidate:
        return Candidate(learners.NaiveBayes(), lambda n: 1e-8 * n * self.d * self.k)

    def logistic(self) -> Candidate:
        return Candidate(learners.Logistic(), lambda n: n * self.k * (3e-6 + 5e-8 * self.d))

    def discriminant(self) -> Candidate:
        return Candidate(learners.Discriminant(), self._covariance)

    def quadratic(self, **settings: Any) -> Candidate:
        learner = learners.QuadraticDiscriminant(**settings)
        return Candidate(learner, lambda n: self._covariance(n) * (1 + self.k / 4))

    def neighbours(self, **settings: Any) -> Candidate:
        return Candidate(learners.Neighbours(**settings), lambda n: n * (3e-6 + 2e-7 * self.d))

    def svm(self, **settings: Any) -> Candidate:
        def cost(n: int) -> float:
            if n <= EXACT_ROWS:
                return n * n * (2e-8 + 1e-10 * self.d) + 1e-7 * n * self.k**2
            return n * (4e-5 + 1e-5 * self.k + 3e-8 * self.d)

        return Candidate(learners.SVM(**settings), cost)

    def network(self, hidden: tuple[int, ...], steps: int, **settings: Any) -> Candidate:
        steps = int(steps * np.clip(self.n_rows / 1_500, 1, 12))
        size = sum(m * n for m, n in pairwise([self.d, *hidden, self.k]))
        learner = learners.Network(hidden=hidden, activation="relu", n_steps=steps, **settings)
        return Candidate(learner, lambda n: steps * (5e-6 + 1e-8 * size) + 3e-8 * n * self.d)

    def machine(self, **settings: Any) -> Candidate:
        learner, d = learners.FeatureMachine(**settings), self.d

        def cost(n: int) -> float:
            m = min(n, REGION_ROWS)
            solve = m * m * (9e-9 + 1.4e-11 * m + 7e-11 * d)
            learn = solve + m * self.k * d * 5e-8 + 4e-10 * d**3
            return learner.n_rounds * learn + solve * (n / m) ** 1.2 + 1e-10 * n * d**2

        return Candidate(learner, cost)

    def forest(self, pool: Pool, per_row: float, per_tree: float = 0) -> Candidate:
        def cost(n: int) -> float:
            cache_misses = 1 + min(n / 40_000, 3)
            growing = n * log2(n + 1) * (per_row + 1e-9 * self.k) * cache_misses
            return pool.size() * (per_tree + growing)

        return Candidate(Ensemble(pool=pool, combiner=SumRule()), cost)

    def boosting(self, **settings: Any) -> Candidate:
        learner = learners.GradientBoosting(**settings)
        n_trees = learner.n_rounds * (self.k if self.k > 2 else 1)
        per_tree = learner.max_leaves * (20 + self.d) * 3e-6
        return Candidate(learner, lambda n: n_trees * (per_tree + n * (5e-8 + 3e-9 * self.d)))

    def ranked(self, one: Candidate) -> Candidate:
        return Candidate(Ranked(one.learner), lambda n: one.cost(n) + self.d * (1e-5 + 1e-7 * n))

    def whitened(self, one: Candidate) -> Candidate:
        return Candidate(Whitened(one.learner), lambda n: one.cost(n) + 2 * self._covariance(n))

    def ramped(self, n_ramps: int, make: Callable[..., Candidate], **settings: Any) -> Candidate:
        """`make` is one of the methods above, and is called for the table that the ramps give."""
        wider = replace(self, d=self.d + n_ramps * self.n_numbers)
        one, per_cell = make(wider, standardise=False, **settings), 1e-7 + 2e-8 * n_ramps
        learner = Ramped(one.learner, n_ramps=n_ramps)
        return Candidate(learner, lambda n: one.cost(n) + n * self.d * per_cell)

    def _covariance(self, n: int) -> float:
        return self.d * (3e-8 * n + 2e-10 * n * self.d + 5e-10 * self.d**2)
