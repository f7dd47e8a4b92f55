"""Held-out permutation importance by the user's columns."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn import inspection

from ..core.dataset import as_weights, check_length
from ..core.parts import check_count
from ..core.run import Run
from ..data.encoding.labels import as_labels, positions
from ..data.encoding.schema import take
from ..data.unfamiliar import unchecked
from ..typing import Array
from .mixing import Mixer
from .tables import check_rows, column_names, model_table


def permutation_importance(
    model: Any,
    X: Any,
    y: Any,
    *,
    scoring: Any = None,
    n_repeats: int = 5,
    max_rows: int | None = 5000,
    sample_weight: Any = None,
    random_state: Any = 0,
) -> pd.DataFrame:
    """Measure how far the score on held-out rows falls when each column is shuffled.

    This is scikit-learn's `permutation_importance`, with the result under the column names.

    Parameters
    ----------
    model : classifier
        Any fitted classifier.
    X : DataFrame or array-like of shape (n_rows, n_columns)
        Rows that the model was not trained on.
    y : array-like of shape (n_rows,)
        Their true labels.
    scoring : str, callable or None, default=None
        A scikit-learn scorer or its name. None means the negative Brier score, which unlike
        accuracy also responds to a column that matters only for a rare class.
    n_repeats : int, default=5
        The number of times that each column is shuffled.
    max_rows : int or None, default=5000
        Of a longer table, a random sample of this many rows is used. None means all rows.
    sample_weight : array-like of shape (n_rows,), default=None
        The weight of each row in the score.
    random_state : int, RandomState instance or None, default=0
        The seed of the sample and of the shuffles.

    Returns
    -------
    DataFrame
        One row for each column, the most important first. "importance" is the mean fall in the
        score, and "std" its standard deviation over the shuffles.

    References
    ----------
    Breiman (2001).
    """
    table, labels, run = model_table(model, X), as_labels(y), Run.of(random_state)
    check_length("y", labels, len(table))
    weight = None if sample_weight is None else as_weights(sample_weight, len(table))
    if max_rows is not None and len(table) > check_count("max_rows", max_rows, 2):
        rows = run.generator().choice(len(table), max_rows, replace=False)
        table, labels = take(table, rows), labels[rows]
        weight = None if weight is None else weight[rows]
    if (positions(labels, np.asarray(model.classes_)) < 0).all():
        raise ValueError(
            f"y has none of the model's classes, {np.asarray(model.classes_).tolist()}."
        )
    check_rows(model, table)
    with unchecked():  # Any warning about the rows comes once, and not for each shuffle.
        if scoring:
            shuffled: Any = table
        else:  # Row numbers are shuffled in place of the cells, which are then parsed only once.
            shuffled = np.indices(table.shape)[0]
            scoring = partial(_negative_brier, Mixer(model, table))
        found = inspection.permutation_importance(
            model, shuffled, labels, scoring=scoring, n_repeats=n_repeats,
            sample_weight=weight, random_state=run.branch("shuffles").seed,
        )  # fmt: skip
    result = pd.DataFrame(
        {"importance": found.importances_mean, "std": found.importances_std},
        pd.Index(column_names(model, table), name="column", tupleize_cols=False),
    )
    return result.sort_values("importance", ascending=False, kind="stable")


def _negative_brier(
    mixer: Mixer, model: Any, origins: Array, y: Any, sample_weight: Any = None
) -> float:
    """As scikit-learn's, but it needs no positive label, and `y` may lack some classes."""
    proba, classes = mixer.probabilities(origins), np.asarray(model.classes_)
    errors = ((proba - (positions(y, classes)[:, None] == np.arange(len(classes)))) ** 2).sum(1)
    return -float(np.average(errors, weights=sample_weight)) / (2 if len(classes) == 2 else 1)
