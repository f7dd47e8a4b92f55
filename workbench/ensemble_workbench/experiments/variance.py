"""Bias, variance and instability: how much a learner's predictions depend on its training set."""

from typing import Any

import numpy as np
import pandas as pd

from ..core.dataset import Dataset
from ..core.outputs import Outputs
from ..core.parts import check_choice, check_count
from ..core.run import Run
from ..core.splits import inner_folds
from ..core.training import bag
from ..data.encoding.rows import Rows
from ..typing import Array
from .refitting import as_learner, votes


def bias_variance_holdout(
    learner: Any,
    X: Any,
    y: Any,
    *,
    n_repeats: int = 50,
    posterior: Any = None,
    corrected: bool = False,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> pd.Series:
    """Decompose a learner's error into squared bias, variance and noise.

    Half of the rows are the test set. Each repeat trains on a random half of the other rows.

    Parameters
    ----------
    learner : classifier or str
        A classifier, or a catalogue id.
    X : array-like or DataFrame of shape (n_samples, n_features)
        The rows.
    y : array-like of shape (n_samples,)
        The class labels.
    n_repeats : int, default=50
        The number of training sets.
    posterior : array-like of shape (n_samples, n_classes), default=None
        The true class probabilities of synthetic data, with the classes in sorted order. Without
        them the noise is reported as 0, and is included in the bias.
    corrected : bool, default=False
        Whether to move to the variance the part of the bias that comes from having few repeats.
    n_jobs : int or None, default=None
        The number of threads. It never changes the result.
    random_state : int, RandomState instance or None, default=0
        The seed of every random choice.

    Returns
    -------
    Series
        The `bias`, `variance` and `noise`, and the `error`, which is their sum.

    References
    ----------
    Kohavi & Wolpert (1996).
    """
    learner, dataset, run = as_learner(learner), Dataset.of(X, y), Run.of(random_state, n_jobs)
    source, test = inner_folds(dataset, 2, run.seed)[0]
    truth = (
        np.eye(len(dataset.classes))[dataset.y]
        if posterior is None
        else np.asarray(posterior, np.float64)
    )
    if truth.shape != (len(dataset), len(dataset.classes)) or not np.allclose(truth.sum(axis=1), 1):
        raise ValueError("posterior must be rows by classes of probabilities that add up to 1.")
    tested = dataset.rows.take(test)

    def refit(repeat: int) -> Array:
        branch = run.branch(repeat)
        rows = branch.generator().choice(source, max(1, len(source) // 2), replace=False)
        return votes(learner, dataset.take(np.sort(rows)), tested, branch)

    predicted = np.column_stack(run.map(refit, range(check_count("n_repeats", n_repeats, 2))))
    return _kohavi_wolpert(
        _shares(predicted, dataset), truth[test], n_repeats if corrected else None
    )


def bias_variance_cv(
    learner: Any,
    X: Any,
    y: Any,
    *,
    n_repeats: int = 10,
    definition: str = "webb",
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> pd.Series:
    """Decompose the error of repeated 3-fold cross-validation into bias and variance.

    Parameters
    ----------
    learner : classifier or str
        A classifier, or a catalogue id.
    X : array-like or DataFrame of shape (n_samples, n_features)
        The rows.
    y : array-like of shape (n_samples,)
        The class labels.
    n_repeats : int, default=10
        The number of cross-validations.
    definition : {"webb", "kohavi-wolpert"}, default="webb"
        Under Webb's definition, a wrong prediction counts as bias if it is the row's most frequent
        prediction, and as variance otherwise. "kohavi-wolpert" applies their formulas to the same
        predictions.
    n_jobs : int or None, default=None
        The number of threads. It never changes the result.
    random_state : int, RandomState instance or None, default=0
        The seed of every random choice.

    Returns
    -------
    Series
        The `bias`, the `variance` and the `error`.

    References
    ----------
    Webb (2000).
    """
    check_choice("definition", definition, ("webb", "kohavi-wolpert"))
    learner, dataset, run = as_learner(learner), Dataset.of(X, y), Run.of(random_state, n_jobs)

    def cross_validate(repeat: int) -> Array:
        predicted, branch = np.empty(len(dataset), np.int32), run.branch(repeat)
        for i, (train, test) in enumerate(inner_folds(dataset, 3, branch.seed)):
            predicted[test] = votes(
                learner, dataset.take(train), dataset.rows.take(test), branch.branch(i)
            )
        return predicted

    predicted = np.column_stack(
        run.map(cross_validate, range(check_count("n_repeats", n_repeats, 2)))
    )
    shares = _shares(predicted, dataset)
    if definition == "kohavi-wolpert":
        return _kohavi_wolpert(shares, np.eye(len(dataset.classes))[dataset.y], None)
    wrong = predicted != dataset.y[:, None]
    central = predicted == shares.argmax(axis=1, keepdims=True)
    return pd.Series(
        {
            "bias": (wrong & central).mean(),
            "variance": (wrong & ~central).mean(),
            "error": wrong.mean(),
        }
    )


def instability(
    learner: Any,
    X: Any,
    y: Any,
    *,
    X_eval: Any = None,
    n_repeats: int = 25,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> float:
    """Measure how often a fit to a bootstrap sample differs from the fit to all the rows.

    Parameters
    ----------
    learner : classifier or str
        A classifier, or a catalogue id.
    X : array-like or DataFrame of shape (n_samples, n_features)
        The rows.
    y : array-like of shape (n_samples,)
        The class labels.
    X_eval : array-like or DataFrame, default=None
        The rows on which the fits are compared. None means the training rows.
    n_repeats : int, default=25
        The number of bootstrap samples.
    n_jobs : int or None, default=None
        The number of threads. It never changes the result.
    random_state : int, RandomState instance or None, default=0
        The seed of every random choice.

    Returns
    -------
    float
        The mean share of the rows on which the two predictions differ.

    References
    ----------
    Skurichina & Duin (1998).
    """
    learner, dataset, run = as_learner(learner), Dataset.of(X, y), Run.of(random_state, n_jobs)
    rows = dataset.rows if X_eval is None else Rows.of(X_eval, dataset.rows.schema)
    full = votes(learner, dataset, rows, run)

    def differs(repeat: int) -> float:
        branch = run.branch(repeat)
        drawn = bag(dataset, dataset.draw(branch.generator()), learner)
        return float((votes(learner, drawn, rows, branch) != full).mean())

    return float(np.mean(run.map(differs, range(check_count("n_repeats", n_repeats)))))


def _shares(predicted: Array, dataset: Dataset) -> Array:
    return (
        Outputs.from_labels(predicted, np.arange(len(dataset.classes))).tally() / predicted.shape[1]
    )


def _kohavi_wolpert(Q: Array, P: Array, n_repeats: int | None) -> pd.Series:
    variance = (1 - (Q**2).sum(axis=1)).mean() / 2
    moved = 0 if n_repeats is None else variance / (n_repeats - 1)
    return pd.Series(
        {
            "bias": ((P - Q) ** 2).sum(axis=1).mean() / 2 - moved,
            "variance": variance + moved,
            "noise": (1 - (P**2).sum(axis=1)).mean() / 2,
            "error": 1 - (P * Q).sum(axis=1).mean(),
        }
    )
