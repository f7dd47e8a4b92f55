"""Every split into training and test rows, outer or inner, is made here."""

from collections.abc import Iterator
from dataclasses import replace
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from sklearn import model_selection

from ..typing import Array
from ..utils.warning_filter import ignoring
from .cross_fitting import unrelated
from .dataset import Dataset
from .parts import check_count

Fold: TypeAlias = tuple[Array, Array]
ENOUGH_TESTED = 2_000  # So many rows are enough to choose among a few settings.
MANY_GROUPS = 2_000  # With more, unstratified folds are balanced enough and far faster.
# These split whatever rows they are given. Any other splitter may rely on the rows' positions.
ORDER_FREE_SPLITTERS = (
    model_selection.KFold,
    model_selection.StratifiedKFold,
    model_selection.RepeatedKFold,
    model_selection.RepeatedStratifiedKFold,
    model_selection.ShuffleSplit,
    model_selection.StratifiedShuffleSplit,
    model_selection.LeaveOneOut,
)


def make_folds(
    cv: Any,
    y: Array,
    groups: Array | None = None,
    gap: int | None = None,
    seed: int = 0,
    duplicates: Array | None = None,
) -> list[Fold]:
    """Positions of the training and test rows of each fold.

    A number of folds is stratified, or follows `groups`, or follows time when `gap` is set.
    Rows that share a value of `duplicates` go into one fold together. Where the splitter fixes the
    test rows, their duplicates are removed from the training rows instead.
    """
    if duplicates is None:
        return _folds(cv, y, groups, gap, seed)
    if gap is None and splits_duplicates_together(cv, groups):
        owner = pd.factorize(duplicates)[0]
        first = np.unique(owner, return_index=True)[1]
        return [
            (np.flatnonzero(np.isin(owner, train)), np.flatnonzero(np.isin(owner, test)))
            for train, test in _folds(cv, y[first], None, None, seed)
        ]
    if not (apart := _without_related_rows(_folds(cv, y, groups, gap, seed), duplicates)):
        raise ValueError(
            "Every training row has a duplicate among the test rows. Remove the duplicates, or "
            "pass group_copies=False if they are separate observations."
        )
    return apart


def splits_duplicates_together(cv: Any, groups: Array | None) -> bool:
    """Whether a row and its duplicates can be assigned to a fold as one row."""
    return groups is None and (isinstance(cv, Integral) or type(cv) in ORDER_FREE_SPLITTERS)


def last_rows(n_rows: int, n_test: int, groups: Array | None, duplicates: Array | None) -> Fold:
    """One split in time order. Earlier rows related to a test row are on neither side."""
    folds = [(np.arange(n_rows - n_test), np.arange(n_rows - n_test, n_rows))]
    for units in (groups, duplicates):
        folds = folds if units is None else _without_related_rows(folds, units)
    if not folds or not 0 < n_test < n_rows:
        raise ValueError(
            f"Setting the last {n_test:,} of {n_rows:,} rows aside, with their groups and "
            "duplicates, leaves no rows on one side."
        )
    return folds[0]


def _folds(cv: Any, y: Array, groups: Array | None, gap: int | None, seed: int) -> list[Fold]:
    if (
        isinstance(cv, Integral)
        or not (hasattr(cv, "split") or np.iterable(cv))
        or isinstance(cv, str)
    ):
        cv = _splitter(check_count("cv", cv, 2), y, groups, gap, seed)
    # Rare classes are expected, and groups that a splitter ignores are dealt with below.
    with ignoring("The least populated class|The groups param|The number of unique"):
        pairs = cv.split(np.empty((len(y), 1)), y, groups) if hasattr(cv, "split") else cv
        every = np.arange(len(y))
        folds = [(every[train], every[test]) for train, test in pairs]
    if not folds or not all(len(train) and len(test) for train, test in folds):
        raise ValueError("cv gave no folds, or a fold with no training or test rows.")
    if any(np.isin(test, train).any() for train, test in folds):
        raise ValueError("cv tests on rows that it trains on, which would inflate every score.")
    if gap is not None and _gap(folds) is None:
        raise ValueError(
            f"The rows are in time order, but the inner split {cv!r} trains on later rows than it "
            "tests. Give the pool a number of folds or a TimeSeriesSplit."
        )
    return folds if groups is None else _keep_groups_apart(folds, groups)


def time_order(folds: list[Fold]) -> int | None:
    """The gap, if these folds show that the rows are in time order.

    A single split does not show it, since it may be a training file followed by a test file.
    """
    return _gap(folds) if len(folds) > 1 else None


def with_time_order(dataset: Dataset, cv: Any) -> Dataset:
    """The dataset with its `gap`, if this splitter shows that the rows are in time order."""
    if dataset.gap is not None or not hasattr(cv, "split"):
        return dataset
    gap = time_order(make_folds(of_kept_rows(cv, dataset), dataset.y, dataset.groups))
    if gap is None:
        return dataset
    return dataset.memo.get(lambda: ("in time", gap), lambda: replace(dataset, gap=gap))


def _gap(folds: list[Fold]) -> int | None:
    """How many rows lie between training and test, if training always comes first."""
    gap = min(int(test.min() - train.max()) - 1 for train, test in folds)
    return gap if gap >= 0 else None


def inner_folds(dataset: Dataset, cv: Any, seed: int) -> list[Fold]:
    """Folds of a dataset that test each row at most once."""
    seen, folds = np.zeros(len(dataset), bool), []
    for train, test in make_folds(
        cv, dataset.y, dataset.groups, dataset.gap, seed, dataset.duplicates
    ):
        if len(fresh := test[~seen[test]]):
            folds.append((train, fresh))
            seen[fresh] = True
    return folds


def enough_folds(dataset: Dataset, cv: Any, seed: int) -> Iterator[Fold]:
    """The inner folds from the last one backwards, until they have tested `ENOUGH_TESTED` rows."""
    n_tested = 0
    for train, test in reversed(inner_folds(dataset, cv, seed)):
        yield train, test
        if (n_tested := n_tested + len(test)) >= ENOUGH_TESTED:
            return


def of_kept_rows(cv: Any, dataset: Dataset) -> Any:
    """Folds that name rows of the user's table, renumbered after those of weight 0 have gone."""
    if dataset.is_kept is None:
        return cv
    pairs = cv.split() if isinstance(cv, model_selection.PredefinedSplit) else cv
    if hasattr(pairs, "split") or not np.iterable(pairs):
        return cv
    places = np.where(dataset.is_kept, dataset.is_kept.cumsum() - 1, -1)
    folds = ((places[train], places[test]) for train, test in pairs)
    kept = ((train[train >= 0], test[test >= 0]) for train, test in folds)
    return [(train, test) for train, test in kept if len(train) and len(test)]


def validation_split(dataset: Dataset, fraction: float, seed: int) -> Fold:
    """One stratified split with about `fraction` of the rows to validate on, found quickly.

    It respects groups and duplicate rows. In time order, the last rows are the validation set.
    Either side is empty if the rows cannot be split.
    """
    rows, n_test = np.arange(len(dataset)), max(1, round(fraction * len(dataset)))
    units = [one for one in (dataset.groups, dataset.duplicates) if one is not None]
    if dataset.gap is not None:
        train, test = rows[: max(0, len(rows) - n_test - dataset.gap)], rows[-n_test:]
    else:
        owner = pd.factorize(units[0])[0] if units else rows
        sizes = np.bincount(owner)
        labels = np.empty(len(sizes), np.min_scalar_type(len(dataset.classes)))
        labels[owner] = dataset.y
        # Systematic sampling from the units, shuffled within each class, is stratified.
        order = np.random.default_rng(seed).permutation(len(sizes))
        order = order[np.argsort(labels[order], kind="stable")]
        tested = np.zeros(len(sizes), bool)
        tested[order] = np.diff(np.floor(np.arange(len(sizes) + 1) * fraction + 0.5)) > 0
        tested[order[-1]] |= not tested.any()
        train, test = rows[~tested[owner]], rows[tested[owner]]
    return unrelated(train, test, *units), test


def in_row_order(folds: list[Fold]) -> tuple[Array, Array]:
    """The rows that get tested, and the order that sorts the folds' joined results to match."""
    tested = np.concatenate([test for _, test in folds])
    order = np.argsort(tested)
    return tested[order], order


def _splitter(k: int, y: Array, groups: Array | None, gap: int | None, seed: int) -> Any:
    if gap is not None:
        k = min(k, len(y) - gap - 1)
        if k < 2:
            raise ValueError(f"{len(y)} rows are too few to split in time order with gap {gap}.")
        size = min(len(y) // (k + 1), (len(y) - gap - 1) // k) if gap else None
        return model_selection.TimeSeriesSplit(k, gap=gap, test_size=size)
    n_units = len(y) if groups is None else len(np.unique(groups))
    if n_units < 2:
        unit = "sample" if groups is None else "group"
        raise ValueError(f"Only 1 {unit} is left to split into training and test parts. Add more.")
    k = min(k, n_units)
    stratify = np.bincount(y).max() >= k
    if groups is None:
        kind = model_selection.StratifiedKFold if stratify else model_selection.KFold
    else:
        # With few groups, stratifying can leave a fold empty.
        stratify &= 4 * k <= n_units <= MANY_GROUPS
        kind = model_selection.StratifiedGroupKFold if stratify else model_selection.GroupKFold
    return kind(k, shuffle=True, random_state=seed)


def _without_related_rows(folds: list[Fold], units: Array) -> list[Fold]:
    """Remove the training rows that share a unit with a test row, and any fold left empty."""
    apart = [(unrelated(train, test, units), test) for train, test in folds]
    return [fold for fold in apart if len(fold[0])]


def _keep_groups_apart(folds: list[Fold], groups: Array) -> list[Fold]:
    apart = _without_related_rows(folds, groups)
    if [len(train) for train, _ in apart] == [len(train) for train, _ in folds]:
        return folds
    # A time-ordered split ignores groups, so it drops the training rows of a tested group.
    if _gap(folds) is None or not apart:
        raise ValueError(
            "cv puts rows of one group in both training and test. Give a number of folds, or a "
            "splitter that takes groups, such as StratifiedGroupKFold."
        )
    return apart
