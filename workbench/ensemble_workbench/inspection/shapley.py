"""`contributions`: Shapley values by the user's columns, for any classifier."""

import operator
import weakref
from copy import copy
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from sklearn.frozen import FrozenEstimator

from ..core.classifier import Classifier
from ..core.meta_classifier import goal_classifier_of
from ..core.parts import check_choice, check_count
from ..core.run import Run, checkpoint
from ..core.threads import thread_count
from ..data.encoding.labels import positions
from ..data.encoding.schema import Table, take
from ..data.unfamiliar import unchecked
from ..kernels.shapley.interventional import interventional
from ..kernels.shapley.path_dependent import BLOCK, path_dependent
from ..typing import Array
from .mixing import probabilities
from .sampled import sampled_values
from .scikit_trees import scikit_tree_model
from .tables import check_rows, column_names, model_table, stored_background
from .tree_models import TreeModel, own_tree_model

MAX_BACKGROUND = 100
MIN_OWN_BACKGROUND = 20  # Fewer rows than this cannot serve as their own background.
ROWS_PER_TASK = 1024  # at most

_CONVERTED: dict[int, tuple[list[Any], TreeModel]] = {}  # by the id of a living model


def contributions(
    model: Any,
    rows: Any,
    label: Any = None,
    *,
    background: Any = None,
    method: str = "auto",
    n_permutations: int = 64,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Split each row's prediction into one Shapley value for each column.

    The values are exact (TreeSHAP) for trees, for tree pools under a vote or an average, and for
    gradient boosting, scikit-learn's included. For any other classifier they are estimated from
    random orders of the columns. Either way, a row adds up to the model's output.

    Parameters
    ----------
    model : classifier
        Any fitted classifier.
    rows : DataFrame or array-like of shape (n_rows, n_columns)
        The rows to explain.
    label : class label or array-like of shape (n_rows,), default=None
        The class to explain, or one for each row. None means the positive class of the model's
        goal. Without one, it is the second of two classes, or else each row's most probable class.
    background : DataFrame or array-like, default=None
        The rows that the predictions are compared with. Of more than 100, a sample of 100 is used.
        By default, TreeSHAP uses the training rows as the trees' nodes counted them, and sampling
        uses the quantiles of the training columns that our models keep. A model that has neither is
        compared with `rows`, of which it then needs at least 20.
    method : {"auto", "exact", "sampled"}, default="auto"
        "auto" is exact where the model allows it. "sampled" always gives probabilities, also for
        gradient boosting.
    n_permutations : int, default=64
        The number of orders of the columns that sampling averages over. It is rounded up so that
        each background row is used equally often, and at least twice.
    random_state : int, RandomState instance or None, default=0
        The seed of the orders, and of the sample of the background.
    n_jobs : int or None, default=None
        The number of threads. None means one, and -1 means one for each core.

    Returns
    -------
    DataFrame of shape (n_rows, n_columns + 1)
        A column for each of the model's columns, and last "base", the mean output over the
        background. A row adds up to the probability of the label, or for exact gradient boosting to
        its log-odds (with more than two classes, its logit: the input to the softmax). `attrs`
        holds the "scale", "background", "method" and "label".

    References
    ----------
    Lundberg et al. (2020), for TreeSHAP.

    Štrumbelj & Kononenko (2014), for sampling.

    Examples
    --------
    >>> import ensemble_workbench as ew
    >>> X, y = ew.load_dataset("iris")
    >>> model = ew.make("random-forest", random_state=0).fit(X, y)
    >>> values = ew.contributions(model, X[:1], label="setosa")
    >>> values.sum(axis=1).round(6).tolist(), values.attrs["scale"]
    ([1.0], 'probability')
    """
    check_choice("method", method, ("auto", "exact", "sampled"))
    check_count("n_permutations", n_permutations)
    model = model.estimator if isinstance(model, FrozenEstimator) else model
    model = getattr(model, "best_estimator_", model)
    table, run = model_table(model, rows), Run.of(random_state, n_jobs)
    if not hasattr(model, "classes_") or np.ndim(model.classes_[0]):
        raise TypeError(f"model must be a classifier of one target, not {type(model).__name__}.")
    checked = check_rows(model, table)
    with unchecked():  # Rows that are made up from the user's are no cause for a warning.
        targets, label = _targets(model, table, label)
        trees = None if method == "sampled" else _tree_model(model, checked)
        if trees is None and method == "exact":
            raise ValueError(
                "Exact contributions need a tree, a pool of trees under a vote or an average, or "
                'gradient boosting. Use method="sampled" for this model.'
            )
        if trees is not None and trees.covers is not None and background is None:
            reference, described = None, "the training rows, as the trees' nodes counted them"
        else:
            reference, described = _background(model, table, background, run)
        if trees is not None:
            others = None if reference is None else trees.inputs(check_rows(model, reference))
            values, base = _exact_values(
                trees, trees.inputs(checked), others, targets, table.shape[1], run
            )
        else:
            assert reference is not None
            values, base = sampled_values(
                model, table, targets, reference, n_permutations, run.branch("orders")
            )

    scale = trees.scale if trees else "probability" if hasattr(model, "predict_proba") else "vote"
    names, last = column_names(model, table), "base"
    while last in names:
        last += "_"
    title = f"{scale} of " + ("each row's class" if label is None else repr(label))
    result = pd.DataFrame(
        np.column_stack([values, base]),
        getattr(table, "index", None),
        pd.Index([*names, last], name=title, tupleize_cols=False),
    )
    how = "exact" if trees else "sampled"
    result.attrs = {"scale": scale, "background": described, "method": how, "label": label}
    return result


def positive_label(model: Any) -> Any:
    """The positive class of the model's goal, or None."""
    decider = goal_classifier_of(model)
    if decider is None or (positive := decider.goal_.positive) is None:
        return None
    return decider.classes_[positive]


def _targets(model: Any, table: Table, label: Any) -> tuple[Array, Any]:
    """Each row's class as a position, and the label itself if one was chosen for all rows."""
    classes = np.asarray(model.classes_)
    label = positive_label(model) if label is None else label
    if label is None and len(classes) != 2:
        return probabilities(model, table).argmax(axis=1), None
    label = classes[1] if label is None else label
    if np.ndim(label) and np.shape(label) != (len(table),):
        raise ValueError(f"label must be one class, or one for each of the {len(table):,} rows.")
    labels = np.atleast_1d(label)
    found = positions(labels, classes)
    if (found < 0).any():
        raise ValueError(
            f"label must be one of the classes {classes.tolist()}, not "
            f"{labels.tolist()[found.argmin()]!r}."
        )
    one = None if np.ndim(label) else classes.tolist()[found[0]]
    return np.broadcast_to(found, len(table)), one


def _tree_model(model: Any, checked: Any) -> TreeModel | None:
    """The model's trees, converted once for each fit, so that single rows are quick."""
    state, key = _fitted_state(model), id(model)
    known, trees = _CONVERTED.get(key, (None, None))
    if known is not None and len(known) == len(state) and all(map(operator.is_, known, state)):
        return trees
    convert = own_tree_model if isinstance(model, Classifier) else scikit_tree_model
    # The trees refer to a copy, or else the cache would keep the model itself alive.
    if (trees := convert(copy(model), checked)) is not None:
        if known is None:
            weakref.finalize(model, _CONVERTED.pop, key, None)
        _CONVERTED[key] = state, trees
    return trees


def _fitted_state(model: Any) -> list[Any]:
    """The objects that a new fit replaces, or that a warm start adds to."""
    state = []
    for name, value in getattr(model, "__dict__", {}).items():
        state += value if isinstance(value, list) else [value]
        if name == "model_":
            state += _fitted_state(value)
    return state


def _background(model: Any, table: Table, given: Any, run: Run) -> tuple[Table, str]:
    """The background rows, and the words for them."""
    if given is not None:
        rows, source = model_table(model, given), "given rows"
        if rows.shape[1] != table.shape[1]:
            raise ValueError(
                f"background has {rows.shape[1]} columns, and rows has {table.shape[1]}."
            )
    elif (stored := stored_background(model, table)) is not None:
        return stored, f"{len(stored)} quantiles of each training column, combined at random"
    elif len(table) >= MIN_OWN_BACKGROUND:
        rows, source = table, "explained rows"
    else:
        raise ValueError(
            "This model keeps no summary of its training rows to compare these rows with. Pass "
            f"some typical rows as background, or explain at least {MIN_OWN_BACKGROUND} at once."
        )
    if len(rows) <= MAX_BACKGROUND:
        return rows, f"the {len(rows)} {source}"
    chosen = run.branch("background").generator().choice(len(rows), MAX_BACKGROUND, replace=False)
    return take(rows, np.sort(chosen)), f"{MAX_BACKGROUND} of the {len(rows):,} {source}"


def _exact_values(
    model: TreeModel,
    matrix: Array,
    background: Array | None,
    targets: Array,
    n_columns: int,
    run: Run,
) -> tuple[Array, Array]:
    explain = path_dependent if background is None else interventional
    reference: Any = model.covers if background is None else background
    values, base = np.empty((len(matrix), n_columns)), np.empty(len(matrix))
    for c in np.unique(targets):
        (leaves, constant), own = model.terms(c), np.flatnonzero(targets == c)

        def fill(rows: Array, leaves: Array = leaves) -> None:
            checkpoint()
            values[rows], base[rows] = explain(
                model.trees, leaves, reference, matrix[rows], n_columns
            )

        # A few hundred rows of a large forest take seconds, so every thread gets a share.
        size = min(ceil(len(own) / thread_count(run.n_jobs) / BLOCK) * BLOCK, ROWS_PER_TASK)
        run.map(fill, [own[at : at + size] for at in range(0, len(own), size)])
        base[own] += constant
    return values, base
