"""The learners that `auto` tries, and roughly what each costs.

The costs are seconds for one fit on one core. They come from the table's shape alone, so that the
same table gets the same plan on every machine.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from math import isqrt, log2
from typing import Any

import numpy as np

from ...combiners import SumRule
from ...core.classifier import Classifier
from ...core.roles import Pool
from ...core.sample import Sample
from ...ensemble import Ensemble
from ...learners import (
    SVM,
    Discriminant,
    FeatureMachine,
    GradientBoosting,
    Logistic,
    NaiveBayes,
    Neighbours,
    Network,
    QuadraticDiscriminant,
)
from ...learners.feature_machine import REGION_ROWS
from ...learners.svm import EXACT_ROWS
from ...pools import ExtraTrees, RandomForest, RotationForest
from .spaces import Ramped, Ranked, Whitened

LARGE, HUGE = 5_000, 30_000  # rows


@dataclass(frozen=True, eq=False)
class Candidate:
    learner: Classifier
    cost: Callable[[int], float]  # from the number of training rows


def candidates(sample: Sample) -> dict[str, Candidate]:
    """The most useful first, after naive Bayes, which is quick enough to be tried at any budget."""
    (n_rows, d), k = sample.rows.matrix.shape, len(sample.classes)

    def svm(**settings: Any) -> Candidate:
        def cost(n: int) -> float:
            if n <= EXACT_ROWS:
                return n * n * (2e-8 + 1e-10 * d) + 1e-7 * n * k**2
            return n * (4e-5 + 1e-5 * k + 3e-8 * d)

        return Candidate(SVM(**settings), cost)

    def network(d: int, *hidden: int, steps: int, **settings: Any) -> Candidate:
        steps = int(steps * np.clip(n_rows / 1_500, 1, 12))
        size = sum(m * n for m, n in pairwise([d, *hidden, k]))
        learner = Network(hidden=hidden, activation="relu", n_steps=steps, **settings)
        return Candidate(learner, lambda n: steps * (5e-6 + 1e-8 * size) + 3e-8 * n * d)

    def machine(d: int, **settings: Any) -> Candidate:
        learner = FeatureMachine(**settings)

        def cost(n: int) -> float:
            m = min(n, REGION_ROWS)
            solve = m * m * (9e-9 + 1.4e-11 * m + 7e-11 * d)
            learn = solve + m * k * d * 5e-8 + 4e-10 * d**3
            return learner.n_rounds * learn + solve * (n / m) ** 1.2 + 1e-10 * n * d**2

        return Candidate(learner, cost)

    def forest(pool: Pool, per_row: float, per_tree: float = 0) -> Candidate:
        def cost(n: int) -> float:
            cache_misses = 1 + min(n / 40_000, 3)
            return pool.size() * (per_tree + n * log2(n + 1) * (per_row + 1e-9 * k) * cache_misses)

        return Candidate(Ensemble(pool=pool, combiner=SumRule()), cost)

    def neighbours(count: int, standardise: bool = True) -> Candidate:
        learner = Neighbours(k=count, standardise=standardise)
        return Candidate(learner, lambda n: n * (3e-6 + 2e-7 * d))

    def ranked(one: Candidate) -> Candidate:
        return Candidate(Ranked(one.learner), lambda n: one.cost(n) + d * (1e-5 + 1e-7 * n))

    def ramped(make: Callable[..., Candidate], n_ramps: int, *sizes: int, **more: Any) -> Candidate:
        one = make(d + n_ramps * n_numbers, *sizes, standardise=False, **more)
        learner = Ramped(one.learner, n_ramps=n_ramps)
        return Candidate(learner, lambda n: one.cost(n) + n * d * (1e-7 + 2e-8 * n_ramps))

    def covariance(n: int) -> float:
        return d * (3e-8 * n + 2e-10 * n * d + 5e-10 * d * d)

    def quadratic(d: int, **settings: Any) -> Candidate:
        return Candidate(QuadraticDiscriminant(**settings), lambda n: covariance(n) * (1 + k / 4))

    def whitened(one: Candidate) -> Candidate:
        return Candidate(Whitened(one.learner), lambda n: one.cost(n) + 2 * covariance(n))

    n_numbers = int((~sample.rows.schema.indicators).sum())
    n_ramps = int(np.clip(500 // max(n_numbers, 1), 1, 8))
    logistic = Candidate(Logistic(), lambda n: n * k * (3e-6 + 5e-8 * d))
    n_trees, leaf = (100, 0.5) if n_rows < HUGE else (30, 3)
    drawn = max(isqrt(d), min(d // 2, 30) if n_rows < HUGE else 1)
    some = sample.scale.apply(sample.rows.matrix[:: n_rows // LARGE + 1])
    variance = float((some**2).sum(axis=1).mean()) or 1
    found = {
        "naive Bayes": Candidate(NaiveBayes(), lambda n: 1e-8 * n * d * k),
        "extra trees": forest(
            ExtraTrees(n_members=n_trees, max_features=drawn, min_leaf=leaf), 6e-9 * drawn
        ),
        "feature machine": ramped(machine, 1, n_rounds=3),
        "deep network": ramped(network, 1, 64, 64, steps=2_000, learning_rate=0.01, penalty=0.3),
        "gradient boosting": _boosting(n_rows, d, k),
        "discriminant": Candidate(Discriminant(), covariance),
        "quadratic discriminant": quadratic(d),
        "network on ramps": ramped(network, n_ramps, 64, steps=1_000, penalty=1),
        "wide SVM": svm(C=100, gamma=float(f"{0.2 / variance:.2g}")),
        "weighing machine": ramped(machine, 1, width=0.7, penalty=0.03, diagonal=True),
        "logistic on ranks": ranked(logistic),
        "whitened neighbours": whitened(neighbours(3, standardise=False)),
        "random forest": forest(RandomForest(n_members=n_trees, min_leaf=leaf), 1e-8 * isqrt(d)),
        "clipped quadratic": ramped(quadratic, 0),
        "narrow machine": machine(d, width=0.7, penalty=0.003, power=0.5),
        "wide machine": ramped(machine, 0, width=2, penalty=0.003, power=0.5),
        "smooth network": network(d, 32, steps=600, penalty=2),
        "rotation forest": forest(RotationForest(n_members=25), 2.5e-8 * d, 5e-8 * d * d),
    }
    if k > 5 and n_rows < LARGE:  # a tree for each class and round would take most of the time
        del found["gradient boosting"]
    return found


def _boosting(n_rows: int, d: int, k: int) -> Candidate:
    if n_rows < LARGE:
        learner = GradientBoosting(
            n_rounds=50, learning_rate=0.15, max_leaves=8, min_leaf=10, penalty=1
        )
    else:
        n_rounds, rate = max(300 // k, 40), 0.1 if k <= 4 else 0.2
        learner = GradientBoosting(n_rounds=n_rounds, learning_rate=rate, penalty=1)
    n_trees, per_tree = learner.n_rounds * (k if k > 2 else 1), learner.max_leaves * (20 + d) * 3e-6
    return Candidate(learner, lambda n: n_trees * (per_tree + n * (5e-8 + 3e-9 * d)))
