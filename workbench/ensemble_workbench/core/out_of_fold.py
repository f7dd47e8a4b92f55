"""Join the members' outputs on each fold's test rows into one record."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..typing import Array
from .dataset import Dataset
from .outputs import HeldOut, Outputs
from .queries import MemberQuery
from .splits import Fold, in_row_order


def out_of_fold_record(dataset: Dataset, folds: list[Fold], outputs: Sequence[Outputs]) -> HeldOut:
    """The record of a dataset's tested rows, in their order and with weights of mean 1."""
    tested, order = in_row_order(folds)
    return join_folds(outputs, order, dataset.take(tested).used())


def join_folds(parts: Sequence[Outputs], order: Array, tested: Dataset) -> HeldOut:
    """Concatenate the folds' outputs, and take their rows in `order`, which is that of `tested`."""
    if len(parts) == 1:
        return HeldOut.labelled(parts[0], tested, order)

    def votes() -> Array:
        return _take_from_all((part.votes for part in parts), order)

    def queried(query: MemberQuery) -> Array | None:
        answers = [values for part in parts if (values := part.query(query)) is not None]
        return _take_from_all(answers, order) if answers else None

    joined = Outputs(
        classes=tested.classes,
        names=parts[0].names,
        n_rows=len(tested),
        get_proba=lambda: _take_from_all((part.uncached_proba() for part in parts), order),
        get_votes=votes if any(part.get_votes for part in parts) else None,
        get_query=queried,
    )
    return HeldOut.labelled(joined, tested)


def _take_from_all(arrays: Iterable[Array], order: Array) -> Array:
    """Return `np.concatenate(arrays)[order]`, holding only one of the arrays at a time."""
    taken, first = np.empty(0), 0
    for array in arrays:
        if not first:
            taken = np.zeros((len(order), *array.shape[1:]), array.dtype)
        taken = taken.astype(np.result_type(taken, array), copy=False)
        places = np.flatnonzero((first <= order) & (order < first + len(array)))
        taken[places] = array[order[places] - first]
        first += len(array)
        del array  # before the next is computed
    return taken
