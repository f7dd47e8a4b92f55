"""Simulated and real records on which to try combiners."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import softmax

from ..catalogue import make
from ..core.dataset import Dataset
from ..core.outputs import HeldOut, Outputs
from ..core.roles.combiner import normalised
from ..core.run import Run
from ..learners import SVM, Discriminant, Logistic, Network
from ..pools import Mixed
from .refitting import thirds_in_turn


def experts(skills: Any, n_rows: int = 2000, n_classes: int = 3, random_state: Any = 0) -> HeldOut:
    """Members that see independent evidence, and report the exact posterior of their own.

    A member's evidence is a standard normal number for each class, with its skill added to that of
    the true class. The product rule is then the Bayes classifier.
    """
    skill, rng = np.asarray(skills, np.float64)[:, None], Run.of(random_state).generator()
    y = rng.integers(n_classes, size=n_rows)
    evidence = rng.normal(size=(n_rows, len(skill), n_classes))
    evidence += skill * np.eye(n_classes)[y, None]
    return Outputs.from_proba(softmax(skill * evidence, axis=2)).held_out(y)


def blurred(record: HeldOut, noise: Any, random_state: Any = 0) -> HeldOut:
    """With normal errors on the probabilities, cut off at 0. `noise` may be one for each member."""
    errors = Run.of(random_state).branch("errors").generator().normal(size=record.shape)
    return record.with_proba(normalised(record.proba + np.reshape(noise, (-1, 1)) * errors))


def sharpened(record: HeldOut, power: Any) -> HeldOut:
    """With the probabilities raised to a power, or to one for each member. No vote changes."""
    return record.with_proba(normalised(record.proba ** np.reshape(power, (-1, 1))))


def echoed(record: HeldOut, member: int, n_copies: int) -> HeldOut:
    """The members' labels, followed by exact copies of one member's."""
    votes = record.votes[:, [*range(len(record.names)), *[member] * n_copies]]
    return Outputs.from_labels(record.classes[votes], record.classes).held_out(record.sample.labels)


def smooth_pool() -> Mixed:
    """Five learners that are seldom certain, unlike an unpruned tree or naive Bayes."""
    forest = make("random-forest", n_members=50)
    return Mixed([Logistic(), Discriminant(), SVM(), Network(), forest])


def held_and_test(pool: Any, X: Any, y: Any) -> Iterator[tuple[HeldOut, HeldOut]]:
    """Yield a pool's outputs on rows to fit a combiner to, and on rows to test it on.

    The thirds of the table take the roles of training, held-out and test rows in all six ways.
    """
    method = make("majority-vote", pool=pool)
    for first, second in thirds_in_turn(method, Dataset.of(X, y), Run.of(0)):
        yield first, second
        yield second, first


def accuracy(id: str, test: HeldOut, held: HeldOut | None = None, **params: Any) -> float:
    """A combiner's accuracy on a record, in percent. One that learns needs a `held` record too."""
    combiner = make(id, **params).combiner.fit(held)
    return float(100 * np.mean(combiner.predict(test) == test.sample.labels))
