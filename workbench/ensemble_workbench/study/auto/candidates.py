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
    GradientBoosting,
    Logistic,
    NaiveBayes,
    Neighbours,
    Network,
)
from ...learners.svm import EXACT_ROWS
from ...pools import ExtraTrees, RandomForest, RotationForest
from .spaces import Ranked, Whitened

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
            return n * (4e-5 + 1e-5 * k + 3e-8 * d) * max(1, settings["C"] / 30)

        return Candidate(SVM(**settings), cost)

    def network(*hidden: int, steps: int, **settings: Any) -> Candidate:
        steps = int(steps * np.clip(n_rows / 1_500, 1, 12))
        size = sum(m * n for m, n in pairwise([d, *hidden, k]))
        learner = Network(hidden=hidden, activation="relu", n_steps=steps, **settings)
        return Candidate(learner, lambda n: steps * (5e-6 + 1e-8 * size) + 3e-8 * n * d)

    def forest(pool: Pool, per_row: float) -> Candidate:
        def cost(n: int) -> float:
            cache_misses = 1 + min(n / 40_000, 3)
            return pool.size() * n * log2(n + 1) * (per_row + 1e-9 * k) * cache_misses

        return Candidate(Ensemble(pool=pool, combiner=SumRule()), cost)

    def neighbours(count: int, standardise: bool = True) -> Candidate:
        learner = Neighbours(k=count, standardise=standardise)
        return Candidate(learner, lambda n: n * (3e-6 + 2e-7 * d))

    def ranked(one: Candidate) -> Candidate:
        return Candidate(Ranked(one.learner), lambda n: one.cost(n) + d * (1e-5 + 1e-7 * n))

    def covariance(n: int) -> float:
        return d * (3e-8 * n + 2e-10 * n * d + 5e-10 * d * d)

    def whitened(one: Candidate) -> Candidate:
        return Candidate(Whitened(one.learner), lambda n: one.cost(n) + 2 * covariance(n))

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
        "network": network(64, steps=1_000),
        "gradient boosting": _boosting(n_rows, d, k),
        "discriminant": Candidate(Discriminant(), covariance),
        "SVM": svm(C=10),
        "deep network": network(48, 48, steps=1_000, learning_rate=0.01),
        "whitened neighbours": whitened(neighbours(3, standardise=False)),
        "logistic on ranks": ranked(logistic),
        "random forest": forest(RandomForest(n_members=n_trees, min_leaf=leaf), 1e-8 * isqrt(d)),
        "nearest neighbour": neighbours(1),
        "smooth network": network(32, steps=600, penalty=2),
        "wide SVM": svm(C=100, gamma=float(f"{0.2 / variance:.2g}")),
        "whitened SVM": whitened(svm(C=5, standardise=False)),
        "SVM on ranks": ranked(svm(C=3)),
        "logistic": logistic,
        "rotation forest": forest(RotationForest(n_members=25), 2.5e-8 * d),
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
