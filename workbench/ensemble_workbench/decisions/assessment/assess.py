"""Run a model on test rows, and gather its report."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ...core.classifier import Classifier
from ...core.dataset import as_groups, as_weights, check_length
from ...core.meta_classifier import goal_classifier_of
from ...core.scoring import find_class
from ...data.duplicates import count_duplicates, find_copies
from ...data.encoding.labels import as_labels, number_labels, positions
from ...data.encoding.schema import as_table, take
from ...data.messages import some
from ...data.unfamiliar import unchecked
from ...inspection import permutation_importance
from ...inspection.tables import keeps_background
from ...typing import Array
from ..goal import ABSTAIN, Goal
from ..reasons import reasons_for
from .assessment import Assessment

FEW_ROWS = 30  # of the positive class; with fewer, the report says how little they show
N_REASONS = 3
SHUFFLED_CELLS = 100_000  # a wide table's importances come from fewer rows


def assess(
    model: Any,
    X: Any,
    y: Any,
    *,
    positive: Any = None,
    scoring: Any = None,
    costs: Mapping[tuple[Any, Any], float] | None = None,
    sample_weight: Any = None,
    groups: Any = None,
    explain: bool = True,
    random_state: Any = 0,
) -> Assessment:
    """Report how a fitted model does on test rows, as a page for those who act on its answers.

    The goal is the model's own, as far as none is given here. It changes what is measured, and
    never the model's answers.

    Parameters
    ----------
    model : classifier
        Any fitted classifier that has `predict_proba`.
    X : DataFrame or array-like of shape (n_samples, n_features)
        Rows that the model was not trained on.
    y : array-like of shape (n_samples,)
        Their true labels.
    positive : label, default=None
        The class that the curves, the precision and the recall are about. None takes the goal's
        positive class, or else the least frequent.
    scoring : str or callable, default=None
        A metric to report first.
    costs : dict, default=None
        The cost of each `(truth, answer)`. Any other mistake costs 1.
    sample_weight : array-like of shape (n_samples,), default=None
        The weight of each row.
    groups : array-like of shape (n_samples,), default=None
        Rows that share a value count as one draw in the intervals. So do duplicate rows.
    explain : bool, default=True
        Whether to find the columns that matter and the reasons for the worst mistakes, which
        takes many more predictions than all the rest.
    random_state : int, RandomState instance or None, default=0
        The seed of those explanations.

    Returns
    -------
    Assessment
        The numbers. It shows as a page in a notebook, and `to_html` writes that page to a file.

    Examples
    --------
    >>> import ensemble_workbench as ew
    >>> X, y = ew.load_dataset("wisconsin")
    >>> model = ew.make("random-forest", random_state=0).fit(X[::2], y[::2])
    >>> report = ew.assess(model, X[1::2], y[1::2])
    >>> report.positive, bool(report.measures.loc["recall", "low"] > 0.85)
    ('malignant', True)
    """
    proba, answers = _predictions(model, X)
    labels = as_labels(y)
    check_length("y", labels, len(proba))
    classes, truth, notes = _align(labels, np.asarray(model.classes_))
    proba = np.pad(proba, [(0, 0), (0, len(classes) - proba.shape[1])])

    decider = goal_classifier_of(model)
    stated = {"scoring": scoring, "positive": positive, "costs": costs}
    params = {} if decider is None else decider.goal_.params
    params = params | {name: value for name, value in stated.items() if value is not None}
    goal = Goal.of(classes, **params, abstain_cost=getattr(decider, "abstain_cost", None))

    weight, units = as_weights(sample_weight, len(truth)), as_groups(groups, len(truth))
    table = None
    with suppress(ValueError, TypeError):  # a pipeline may take texts or a sparse matrix
        table = pd.DataFrame(X := as_table(X))
    if units is None and table is not None and count_duplicates(first := find_copies(X, truth)):
        units = first
    used = np.flatnonzero(weight)
    report = Assessment.of(
        goal,
        truth[used],
        proba[used],
        weight[used],
        getattr(decider, "decision_", None),
        answers[used],
        None if units is None else units[used],
        table=table,
        positions=used,
        target=getattr(y, "name", None),
    )
    if (n_positive := np.count_nonzero(report.scored.is_positive)) < FEW_ROWS:
        notes.append(
            f"The number of test rows that are '{report.positive}' is only {n_positive}, so what "
            "is said about that class is rough."
        )
    report = replace(report, notes=notes)
    if not explain or table is None:
        return report
    return _with_explanations(report, model, take(X, used), used, random_state)


def _with_explanations(
    report: Assessment, model: Any, X: Any, used: Array, random_state: Any
) -> Assessment:
    """With the columns' importances, and the reasons for the worst mistakes.

    `X` holds the test rows that have weight, and `used` their positions among all.
    """
    scored, known = report.scored, np.asarray(model.classes_)
    rows = np.flatnonzero(scored.y < len(known))
    with unchecked():
        importances = permutation_importance(
            model,
            take(X, rows),
            known[scored.y[rows]],
            max_rows=int(np.clip(SHUFFLED_CELLS // X.shape[1], 500, 5000)),
            sample_weight=scored.sampling.weight[rows],
            random_state=random_state,
        )
    if not len(worst := used.searchsorted(report.mistakes().index)):
        return replace(report, importances=importances)
    background = None if keeps_background(model) else X
    reasons = reasons_for(
        model, take(X, worst), scored.proba[worst], known[report.answers[worst]], N_REASONS,
        background=background, random_state=random_state,
    )  # fmt: skip
    return replace(report, importances=importances, reasons=reasons.set_axis(used[worst]))


def _predictions(model: Any, X: Any) -> tuple[Array, Array]:
    """The probabilities, and the answers as positions among the model's classes."""
    if not hasattr(model, "predict_proba"):
        raise TypeError(
            f"{type(model).__name__} gives no probabilities. To get some, fit it inside "
            "ew.make('decision-rule', estimator=...)."
        )
    if hasattr(model, "__sklearn_tags__"):
        check_is_fitted(model)
    proba = np.asarray(model.predict_proba(X), np.float64)
    with unchecked():
        labels = model.labels_from(proba) if isinstance(model, Classifier) else model.predict(X)
    answers = positions(np.ma.getdata(labels).ravel(), np.asarray(model.classes_))
    return proba, np.where(np.ma.getmaskarray(labels).ravel(), ABSTAIN, answers)


def _align(labels: Array, known: Array) -> tuple[Array, Array, list[str]]:
    """The model's classes and then any others of `labels`; each label's position; and a note."""
    distinct, codes = number_labels(labels)
    places = np.full(len(distinct), -1)
    for at, label in enumerate(distinct.tolist()):
        with suppress(ValueError):
            places[at] = find_class(label, known, "The label")
    new = distinct[places < 0].tolist()
    if len(new) == len(distinct):
        raise ValueError(
            f"The labels {some(map(repr, new), 5)} are not among the model's classes, "
            f"{some(map(repr, known.tolist()), 5)}. Check the target column."
        )
    if not new:
        return known, places[codes], []
    places[places < 0] = len(known) + np.arange(len(new))
    note = f"The model does not know the class {some(map(repr, new), 5)}, so it gets those wrong."
    return np.array([*known.tolist(), *new], object), places[codes], [note]
