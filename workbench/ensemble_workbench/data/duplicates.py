"""Tell duplicate rows from rows that are equal by chance.

Where rows are equal by chance, many more rows differ in just one column. These near misses show
how many equal rows to expect, whatever the dependence between the columns. Duplicates are equal
rows that occur far more often than that.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import pdtrc

from ..kernels.columns.hashing import row_hashes
from ..kernels.combining.shares import as_rows
from ..typing import Array
from .encoding.labels import as_labels
from .encoding.schema import Table, as_table

FEW_VALUES = 20  # So few distinct values, or distinct rows, are the levels of a category.
MIN_EXCESS = 2  # Duplicates outnumber the repeats that chance explains by this factor.
SIGNIFICANCE = 0.01  # The level of the Poisson test of that excess.
RARITIES = (1, 0.1, 0.01, 0.001)  # Limits on a row's expected number of equals, tried in turn.
MIN_RELIABLE_COUNT = 5  # A smaller count is mostly noise.
MIN_PASTED_ROWS = 100  # With fewer distinct rows, equal counts may be a balanced design.
FREE_TEXT_LENGTH = 30  # Free text has more characters than this on average.


class Variable(NamedTuple):
    """A column, or adjacent columns that determine each other."""

    codes: Array
    n_values: int
    occupancy: float  # The share of its possible values that occur.


def find_copies(X: Any, y: Any) -> Array:
    """Find the duplicate rows of a table.

    Rows that are equal by chance, as in a table of a few categories, are not duplicates.
    Identifiers (text or whole numbers that differ in every row) are not compared.

    Parameters
    ----------
    X : DataFrame or array of shape (n_rows, n_columns)
        The features.
    y : array-like of shape (n_rows,)
        The labels. Where equal rows mostly differ in them, they are separate observations.

    Returns
    -------
    ndarray of shape (n_rows,)
        For each row, the position of the first row that it duplicates, or else its own position.
        It can serve as `groups` in scikit-learn.

    Examples
    --------
    >>> import numpy as np
    >>> from ensemble_workbench import load_dataset
    >>> first = find_copies(*load_dataset("segment"))
    >>> int((first != np.arange(len(first))).sum())
    224
    """
    table, labels = as_table(X), as_labels(y)
    if len(labels) != len(table):
        raise ValueError(f"X has {len(table):,} rows, but y has {len(labels):,}.")
    first = originals(table, pd.factorize(labels)[0])
    return np.arange(len(table)) if first is None else first


def count_duplicates(first: Array | None) -> int:
    """How many rows repeat an earlier one, from the result of `find_copies`."""
    return 0 if first is None else int(np.count_nonzero(first != np.arange(len(first))))


def originals(table: Table, y: Array) -> Array | None:
    """`find_copies` for a checked table and class numbers; None if there are no duplicates."""
    if len(table) <= FEW_VALUES:
        return None
    cells, is_free_text = _cells(table)
    pattern, distinct = pd.factorize(row_hashes(cells))
    if not FEW_VALUES < len(distinct) < len(cells):
        return None
    first, counts = _first_of_each(pattern), np.bincount(pattern)
    conflict = np.bincount(pattern, y != y[first][pattern]) / (counts - 1).clip(1)
    duplicated = np.zeros(len(counts), bool)
    if 2 * counts[conflict > 0].sum() <= counts[counts > 1].sum():
        variables = _variables(cells[first], is_free_text)
        duplicated = _duplicated(variables, counts, y[first], conflict)
    labelled = pd.factorize(pattern * (int(y.max()) + 1) + y)[0]
    found = np.where(duplicated[pattern], first[pattern], _pasted(labelled))
    return found if count_duplicates(found) else None


def _cells(table: Table) -> tuple[Array, Array]:
    """The columns other than identifiers as numbers, and whether each holds free text."""
    dtypes = table.dtypes.tolist() if isinstance(table, pd.DataFrame) else [table.dtype]
    is_free_text = np.zeros(table.shape[1], bool)
    if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes):
        cells = table.to_numpy(np.float64) if isinstance(table, pd.DataFrame) else table
    else:
        frame = pd.DataFrame(table).infer_objects()
        numeric = np.array([dtype.kind in "biuf" for dtype in frame.dtypes])
        cells = np.empty(frame.shape)
        cells[:, numeric] = frame.loc[:, numeric].to_numpy(np.float64, na_value=np.nan)
        for at in np.flatnonzero(~numeric).tolist():
            cells[:, at], is_free_text[at] = _text_codes(frame.iloc[:, at])
    cells = as_rows(cells)
    top = np.sort(cells[:200], axis=0)
    suspects = np.flatnonzero((top == top.round()).all(axis=0) & (top[1:] > top[:-1]).all(axis=0))
    identifiers = [at for at in suspects if len(pd.unique(cells[:, at].round())) == len(cells)]
    if not identifiers:
        return cells, is_free_text
    return as_rows(np.delete(cells, identifiers, axis=1)), np.delete(is_free_text, identifiers)


def _text_codes(column: pd.Series) -> tuple[Array, bool]:
    try:
        codes, values = column.factorize()
    except TypeError:  # It holds lists or mappings, which the schema refuses later.
        codes, values = column.map(str).factorize()
    lengths = [len(value) for value in values[:100] if isinstance(value, str)]
    return codes, len(values) > FEW_VALUES and sum(lengths) > FREE_TEXT_LENGTH * len(lengths)


def _first_of_each(codes: Array) -> Array:
    """The first position of each code, for codes that are numbered in order of appearance."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def _pasted(labelled: Array) -> Array:
    """If every labelled row's count is a multiple of k, the whole table was written k times.

    Returns each row's original. Equal rows within one copy of the table stay separate.
    """
    counts = np.bincount(labelled)
    times = int(np.gcd.reduce(counts))
    if times == 1 or len(counts) < MIN_PASTED_ROWS:
        return np.arange(len(labelled))
    order, first = np.argsort(labelled, kind="stable"), np.empty(len(labelled), np.intp)
    first[order] = np.repeat(order[::times], times)
    return first


def _variables(cells: Array, is_free_text: Array) -> list[Variable]:
    """The columns, with adjacent ones joined where they are one variable.

    Two rows cannot differ in just one column of a one-hot block, or in a code and not its name.
    Such columns are recognised by having fewer joint values than the sum of their own.
    """
    variables: list[Variable] = []
    for column, free_text in zip(np.ascontiguousarray(cells.T), is_free_text, strict=True):
        codes, values = pd.factorize(column, use_na_sentinel=False)
        own = Variable(codes, len(values), 1 / len(values) if free_text else _occupancy(values))
        if variables and (joined := _joined(variables[-1], own)):
            variables[-1] = joined
        else:
            variables.append(own)
    return variables


def _joined(left: Variable, right: Variable) -> Variable | None:
    # A nearly unique column has few joint values with any other, so the test says nothing.
    most = len(left.codes) // 2
    if right.n_values > 2 and max(left.n_values, right.n_values) > most:
        return None
    codes, values = pd.factorize(left.codes * right.n_values + right.codes)
    adds_level = right.n_values == 2 and len(values) == left.n_values + 1
    if adds_level or len(values) <= min(most, left.n_values + right.n_values - 1):
        return Variable(codes, len(values), min(left.occupancy, right.occupancy))
    return None


def _occupancy(values: Array) -> float:
    """1 for values that fill their grid, and near 0 for measurements with many digits."""
    steps = np.sort(np.diff(np.sort(values[np.isfinite(values)])))  # faster than `np.median`
    if (n := len(steps)) < FEW_VALUES:
        return 1.0
    return float(steps[0] / ((steps[(n - 1) // 2] + steps[n // 2]) / 2))


def _duplicated(variables: list[Variable], counts: Array, label: Array, conflict: Array) -> Array:
    """A mask of the repeated rows, in the widest set of rare rows that repeat far too often.

    Each distinct row has the `label` of its first occurrence, and `conflict` is the share of its
    other occurrences that have another.
    """
    near_misses = _near_misses(variables, counts, np.zeros_like(label))
    expected = _expected_equals(variables, counts, near_misses)
    rate = expected.clip(1e-12, 50)
    repeats_by_chance = 1 - rate / np.expm1(rate)  # P(count > 1 | count > 0), for Poisson.
    agreeing = _near_misses(variables, counts, label) if conflict.any() else near_misses
    near_conflict = 1 - agreeing / near_misses.clip(1)
    for limit in RARITIES:
        rare = expected < limit
        duplicated = rare & (counts > 1)
        found, by_chance = int(duplicated.sum()), repeats_by_chance[rare].sum()
        # Duplicates share their label. Rows equal by chance differ in it as near misses do.
        crowded = duplicated & (near_misses > 0)
        if (usual := near_conflict[crowded].sum()) >= MIN_RELIABLE_COUNT:
            by_chance = max(by_chance, crowded.sum() * conflict[crowded].sum() / usual)
        if found > MIN_EXCESS * by_chance and pdtrc(found - 1, by_chance) < SIGNIFICANCE:
            return duplicated
    return np.zeros(len(counts), bool)


def _near_misses(variables: list[Variable], counts: Array, part: Array) -> Array:
    """For each distinct row, the rows of the same `part` that differ from it in one variable."""
    # With random multipliers, taking one variable out of a row's hash is a subtraction.
    factors = np.random.default_rng(0).integers(2**64, size=len(variables), dtype=np.uint64) | 1
    hashes, found = part.astype(np.uint64), np.zeros(len(counts))
    for variable, factor in zip(variables, factors, strict=True):
        hashes += variable.codes.astype(np.uint64) * factor
    for variable, factor in zip(variables, factors, strict=True):
        rest = hashes - variable.codes.astype(np.uint64) * factor
        if found.any() or not np.diff(np.sort(rest)).all():  # measurements often have none
            rest = pd.factorize(rest)[0]
            found += np.bincount(rest, counts)[rest] - counts
    return found


def _expected_equals(variables: list[Variable], counts: Array, near_misses: Array) -> Array:
    """For each distinct row, how many rows should equal it by chance.

    For each equal row, chance gives (1 - p) / p near misses in a variable where the row's value
    has probability p. Pooling the variables gives the Poisson estimate.
    """
    if not near_misses.any():
        return near_misses
    odds = np.zeros(len(counts))
    for codes, _, occupancy in variables:
        odds += counts.sum() / (np.bincount(codes, counts)[codes] * occupancy) - 1
    # Where near misses are common, a row that happens to have none is not thereby unique.
    return np.maximum(near_misses, min(near_misses.mean(), MIN_RELIABLE_COUNT)) / odds
