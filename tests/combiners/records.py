"""Hand-made and random records for the tests of the combiners."""

import numpy as np

from ensemble_workbench import Outputs


def one_row(*members):
    return Outputs.from_proba([members])


def two_classes(*first):
    """One row, from each member's probability for class 0."""
    return one_row(*([p, 1 - p] for p in first))


def voters(accuracies, n=600, n_classes=3, seed=0, weight=None):
    """Members that err independently, each to any other class."""
    rng = np.random.default_rng(seed)
    y = np.arange(n) % n_classes
    wrong = rng.random((n, len(accuracies))) >= accuracies
    votes = (y[:, None] + wrong * rng.integers(1, n_classes, wrong.shape)) % n_classes
    return Outputs.from_labels(votes, np.arange(n_classes)).held_out(y, sample_weight=weight)


def leaning(strengths, n=300, n_classes=3, seed=0, weight=None):
    """Members whose probabilities lean towards the truth by so much; 0 is pure noise."""
    rng = np.random.default_rng(seed)
    y = rng.integers(n_classes, size=n)
    lean = np.eye(n_classes)[y][:, None] * np.array(strengths)[:, None]
    proba = np.exp(rng.normal(size=lean.shape) + lean)
    return Outputs.from_proba(proba / proba.sum(axis=2, keepdims=True)).held_out(
        y, sample_weight=weight
    )


def shifted(n_classes=3, n=120):
    """One member, which always names the next class."""
    y = np.arange(n) % n_classes
    return Outputs.from_labels(((y + 1) % n_classes)[:, None]).held_out(y)


def accuracy(combiner, held):
    return np.average(combiner.predict(held) == held.sample.labels, weights=held.sample.weight)


def uneven(n):
    return np.random.default_rng(1).exponential(size=n)
