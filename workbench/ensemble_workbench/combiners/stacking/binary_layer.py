"""Fit a layer of binary classifiers, and compute its out-of-fold outputs."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from ...core.classifier import Constant
from ...core.dataset import Dataset
from ...core.run import Run
from ...core.splits import in_row_order, inner_folds
from ...core.training import Member, train
from ...data.encoding.rows import Rows
from ...learners.logistic import Logistic, newton
from ...typing import Array


class Task(NamedTuple):
    """The binary problem of one model in a layer."""

    inputs: Array  # of all rows, since a model also scores the rows that it does not train on
    positive: Array
    in_training: Array  # whether the model trains on each row


def fit_layer(
    learner: Any,
    name: str,
    task_of: Callable[[int], Task],
    n_models: int,
    dataset: Dataset,
    n_folds: int,
    run: Run,
) -> tuple[list[Member], Array, Dataset]:
    """Return the models fitted on all rows, their out-of-fold probabilities, and those rows."""
    folds = inner_folds(dataset, n_folds, run.seed)
    tested, _ = in_row_order(folds)
    scores = np.empty((n_models, len(tested)))
    places = [tested.searchsorted(test) for _, test in folds]
    featureless = dataset.with_features(np.empty((len(dataset), 0)))

    def fit(task: Task, rows: Array, run: Run) -> Member:
        if not len(rows):  # neither class is here, so the model has no opinion
            return Constant().fit_dataset(
                Dataset.of(np.zeros((2, task.inputs.shape[1])), [False, True])
            )
        subset = featureless.take(rows).with_features(task.inputs[rows])
        y = task.positive[rows].astype(np.int32)
        return train(learner, replace(subset, y=y, classes=np.array([False, True])), run, name)

    def fit_all(at: int) -> Member:
        task, branch = task_of(at), run.branch(at)
        full_model = fit(task, np.flatnonzero(task.in_training), branch)
        for (trained, test), place in zip(folds, places, strict=True):
            rows = trained[task.in_training[trained]]
            positive, weight = task.positive[rows], dataset.weight[rows]
            if (
                type(full_model) is Logistic
                and not full_model.standardise
                and 0 < positive.sum() < len(rows)
            ):
                # The optimum is unique, so a warm start from the full model leaks nothing.
                coef, intercept = full_model.in_own_units()
                start = np.append(coef[1], intercept[1])
                cost = full_model.C * weight / weight.mean()
                w = newton(task.inputs.T.take(rows, axis=1).T, positive, cost, start)
                scores[at, place] = expit((task.inputs @ w[:-1])[test] + w[-1])
            else:
                scores[at, place] = positive_proba(fit(task, rows, branch), task.inputs[test])
        return full_model

    return run.map(fit_all, range(n_models)), scores.T, dataset.take(tested)


def positive_proba(model: Member, inputs: Array) -> Array:
    """Return a binary model's probability of the positive class."""
    if type(model) is Logistic:
        coef, intercept = model.in_own_units()
        return expit(inputs @ coef[1] + intercept[1])
    return model.proba_of(Rows.of_matrix(inputs))[:, 1]
