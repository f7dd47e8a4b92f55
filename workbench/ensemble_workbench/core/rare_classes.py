"""Notice a rare class, and a model that never predicts it."""

import shlex
import warnings
from typing import Any

import numpy as np
import pandas as pd

from ..data.encoding.labels import positions
from ..data.messages import some
from ..typing import Array
from .dataset import Dataset

RARE_RATIO = 0.25  # a class is rare below this share of the most frequent class's weight
MIN_ROWS = 20  # a class with fewer rows is too small to warn about
MIN_EXPECTED = 20  # warn only if this many of the predicted rows should be in the class


class NeverPredictedWarning(UserWarning):
    """A model never predicts a rare class, so its accuracy says little about that class."""


def is_rare(class_weights: Array) -> Array:
    """For each class, whether it occurs and is rare."""
    return (class_weights > 0) & (class_weights < RARE_RATIO * class_weights.max())


def rare_class(class_weights: Array) -> int | None:
    """The position of the least frequent class, if it is rare."""
    rare = is_rare(class_weights)
    return int(np.where(rare, class_weights, np.inf).argmin()) if rare.any() else None


def warn_if_never_predicted(classes: Array, y: Array, answers: Array) -> None:
    """Warn if a rare class of `y` is never predicted. Labels are positions in `classes`."""
    counts = np.bincount(y, minlength=len(classes))
    missed = is_rare(counts) & ~np.isin(np.arange(len(classes)), answers)
    if missed.any():
        _warn("never predicts", classes, counts, missed)


def check_training_rows(model: Any, dataset: Dataset) -> None:
    """Warn if a fitted model misses a rare class even on that class's own training rows."""
    if not is_rare(dataset.class_weights).any():
        return
    is_class = np.isin(dataset.classes, model.classes_)  # -1 for an unlabelled row is no class
    counts = np.bincount(dataset.y, minlength=len(dataset.classes)) * is_class
    missed = is_rare(dataset.class_weights * is_class) & (counts >= MIN_ROWS)
    if not missed.any() or _is_exempt(model):
        return
    own = positions(dataset.classes, model.classes_)
    for c in np.flatnonzero(missed):
        rows = np.flatnonzero(dataset.y == c)
        # A few rows are nearly always enough to find one prediction of the class.
        parts = (part for part in np.split(rows, [MIN_ROWS]) if len(part))
        missed[c] = not any(own[c] in model.votes_of(dataset.rows.take(part)) for part in parts)
    if missed.any():
        _warn("never predicts", dataset.classes, counts, missed)


def check_predictions(model: Any, labels: Array) -> None:
    """Warn if many predictions of an ensemble lack a rare class.

    A forest predicts every class among its training rows, so only new rows can show this.
    """
    priors = getattr(getattr(model, "members_", None), "priors", None)
    if priors is None or len(labels) < MIN_EXPECTED:
        return
    expected = is_rare(priors) & (priors * len(labels) >= MIN_EXPECTED)
    if expected.any() and (missed := expected & ~np.isin(model.classes_, pd.unique(labels))).any():
        _warn(f"predicts none of these {len(labels):,} rows as", model.classes_, priors, missed)


def _is_exempt(model: Any) -> bool:
    """A rule that serves a goal answers as it was asked to, and `auto` checks held-out rows."""
    if not hasattr(model, "goal_"):
        return False
    is_ruled = model.goal_.moves_decisions or model.threshold_ is not None
    return bool(is_ruled or not hasattr(model, "estimator_"))


def _warn(finding: str, classes: Array, class_weights: Array, missed: Array) -> None:
    labels = classes[missed].tolist()
    pair = labels[0], classes.tolist()[class_weights.argmax()]
    warnings.warn(
        f"This model {finding} {some(map(repr, labels), 5)} "
        f"({class_weights[missed].sum() / class_weights.sum():.1%} of the training rows), so its "
        "accuracy is misleading. Say what a miss costs: "
        f"ew.make('decision-rule', estimator=model, costs={{{pair}: 10}}), or "
        f"--cost {shlex.join(map(str, pair))} 10 on the command line. Or give it a metric that "
        "counts the class, such as scoring='balanced_accuracy' (--scoring balanced_accuracy).",
        NeverPredictedWarning,
        stacklevel=4,
    )
