"""The out-of-fold outputs of a method's members."""

from typing import Any

import numpy as np

from ..core.dataset import Dataset
from ..core.out_of_fold import out_of_fold_record
from ..core.outputs import HeldOut
from ..core.run import Run
from ..core.splits import inner_folds
from ..core.threads import one_blas_thread
from .refitting import record


@one_blas_thread()
def unseen_outputs(
    method: Any, X: Any, y: Any, *, n_folds: int = 3, random_state: Any = 0
) -> HeldOut:
    """Get every member's prediction for every row by cross-validation.

    The pool is trained anew for each fold, so "member 7" of a random pool is several models. The
    result suits questions about the whole pool or its first n members, but not a selection among
    them.

    Parameters
    ----------
    method : Ensemble or str
        An ensemble or its catalogue id. It must make the same number of members in every fold.
    X : array-like or DataFrame of shape (n_samples, n_features)
        The rows.
    y : array-like of shape (n_samples,)
        The class labels.
    n_folds : int, default=3
        The number of folds.
    random_state : int, RandomState instance or None, default=0
        The seed of every random choice.

    Returns
    -------
    HeldOut
        The members' outputs, with the true labels.
    """
    dataset, run = Dataset.of(X, y), Run.of(random_state)
    folds = inner_folds(dataset, n_folds, run.seed)
    parts = [
        record(method, dataset, rows, test, run.branch(i)) for i, (rows, test) in enumerate(folds)
    ]
    if len({len(part.names) for part in parts}) > 1:
        raise ValueError("This method keeps another number of members in each fold.")
    return out_of_fold_record(dataset, folds, parts)


def vote_accuracy(outputs: HeldOut, size: int | None = None) -> float:
    """The accuracy of the plurality vote of `size` members, as a mean over disjoint groups of them.

    With no size, all the members vote.
    """
    n_members = len(outputs.names)
    size = n_members if size is None else size
    groups = np.arange(n_members - n_members % size).reshape(-1, size)
    votes = np.array([outputs.select(group).tally().argmax(axis=1) for group in groups])
    return float(np.mean(votes == outputs.sample.y))
