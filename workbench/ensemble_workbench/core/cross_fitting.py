"""The folds on which target encodings and text scores are cross-fitted, found in linear time."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from ..typing import Array

N_FOLDS = 5
N_PERIODS = 10  # For rows in time order. The first has no past, so periods are kept short.


def cross_fitting_folds(
    n_rows: int, units: Sequence[Array], gap: int | None
) -> list[tuple[Array, Array]]:
    """Pairs of training and test positions. No training row shares a unit with a test row.

    `units` holds arrays that are equal for related rows: the groups, and then the duplicates.
    """
    rows, codes = np.arange(n_rows), [pd.factorize(one)[0] for one in units]
    if gap is None:
        owner = codes[0] if codes else rows
        fold = np.random.default_rng(0).permutation(owner.max() + 1)[owner] % N_FOLDS
        folds = [(rows[fold != k], rows[fold == k]) for k in range(N_FOLDS)]
    else:
        edges = np.linspace(0, n_rows, N_PERIODS + 1).astype(int)
        folds = [(rows[: max(0, start - gap)], rows[start:end]) for start, end in pairwise(edges)]
    folds = [(unrelated(train, test, *codes), test) for train, test in folds]
    return [(train, test) for train, test in folds if len(train) and len(test)]


def unrelated(train: Array, test: Array, *units: Array) -> Array:
    """The training rows that share none of these units, such as a group, with a test row."""
    for unit in units:
        train = train[~np.isin(unit[train], unit[test])]
    return train
