"""Whether new rows look like those that a model was fitted on."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta

import numpy as np
import pandas as pd

from ..kernels.jit import Array
from .columns import Column
from .messages import Note, some
from .schema import Schema, Table

ENOUGH_ROWS = 10  # for `predict` to judge by, since a few odd rows are normal
_checking = ContextVar("checking", default=True)


class UnfamiliarRowsWarning(UserWarning):
    """New rows do not look like the training rows, so the answers for them may be wrong."""


def compare_rows(schema: Schema, table: pd.DataFrame) -> list[Note]:
    """A note on each of the model's columns that is blank, out of range or has unknown values."""
    notes = (
        _note(schema, i, table[name])
        for i, name in enumerate(schema.names or ())
        if name in table.columns
    )
    return [note for note in notes if note is not None]


@contextmanager
def unchecked() -> Iterator[None]:
    """No warnings in this thread, for a caller that reports on the rows itself, or made them up."""
    token = _checking.set(False)
    try:
        yield
    finally:
        _checking.reset(token)


def warn_if_unfamiliar(schema: Schema, table: Table, matrix: Array) -> None:
    """Warn of a column that is unfamiliar in most rows. `matrix` is the encoded `table`."""
    if schema.summary is None or len(matrix) < ENOUGH_ROWS or not isinstance(table, pd.DataFrame):
        return
    if not _checking.get():
        return
    # Every prediction passes here, so some rows of the matrix first clear the usual column.
    some_rows = matrix[:: max(1, len(matrix) // 64)]
    low, high, _ = schema.summary[schema.origin].T
    usual = np.where(schema.indicators, some_rows, (some_rows >= low) & (some_rows <= high))
    shares = np.bincount(schema.origin, usual.mean(axis=0), len(schema.columns))
    for i in schema.features[shares[schema.features] < 0.5]:
        if schema.columns[i].kind == "date" and _follow_on(schema, i, some_rows):
            continue
        if note := _note(schema, i, table.iloc[:, i], least=len(table) // 2 + 1):
            warnings.warn(note, UnfamiliarRowsWarning, stacklevel=4)


def _follow_on(schema: Schema, i: int, matrix: Array) -> bool:
    """Whether most dates lie in the year after training, as those of new rows usually do."""
    assert schema.summary is not None
    days, (first, last, _) = matrix[:, schema.origin == i], schema.summary[i]
    return bool(((days >= first) & (days <= last + 366)).mean() >= 0.5)


def _note(schema: Schema, i: int, values: pd.Series, least: int = 1) -> Note | None:
    column, n = schema.columns[i], len(values)
    low, high, blank_share = (np.nan, np.nan, 0) if schema.summary is None else schema.summary[i]
    if not column.width:
        return None
    if column.kind in ("number", "date"):
        numbers = column.numbers(values)
        numbers = numbers[~np.isnan(numbers)]
        if len(numbers):
            return _out_of_range(values, column, numbers, low, high, least)
    elif values.notna().any():
        return _unknown(column, values, least)
    if blank_share**n > 0.01:  # as is to be expected from the training rows
        return None
    return Note(f"{values.name!r} is blank in {f'all {n:,} rows' if n > 1 else 'the only row'}.")


def _out_of_range(
    values: pd.Series, column: Column, numbers: Array, low: float, high: float, least: int
) -> Note | None:
    outside = numbers[(numbers < low) | (numbers > high)]
    if 2 * len(outside) <= len(numbers) or len(outside) < least:
        return None

    def shown(value: float) -> str:
        if values.dtype.kind == "m":
            return str(timedelta(seconds=round(86400 * value)))
        return str(np.datetime64(int(value // 1), "D")) if column.kind == "date" else f"{value:.8g}"

    return Note(
        f"In {_share(len(outside), len(numbers))} with a value, {values.name!r} is "
        f"outside its training range of {shown(low)} to {shown(high)}, such as {shown(outside[0])}."
    )


def _unknown(column: Column, values: pd.Series, least: int) -> Note | None:
    unknown = values[column.unknown(values)]
    if len(unknown) < least:
        return None
    commonest = unknown.astype("str").value_counts().index[:3]
    return Note(
        f"In {_share(len(unknown), len(values))}, {values.name!r} has a value that "
        f"the model does not know, such as {some(repr(text[:40]) for text in commonest)}."
    )


def _share(part: int, whole: int) -> str:
    return "the only row" if whole == 1 else f"{part:,} of {whole:,} rows"
