"""How one column of a DataFrame becomes numbers."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api import types

from ..kernels.jit import Array

FEW_VALUES = 20  # text with no more values than this is a category, even if they look like numbers
MANY_CATEGORIES = 50  # past this, a value seen only once is an identifier and gets no indicator
MAX_CATEGORIES = 250
MISSING_MARKS = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"})
# Among numbers or dates these mean a gap too. Among words they may be a category.
BLANK_NUMBERS = frozenset(
    {
        "-",
        "--",
        "\u2013",
        "\u2014",
        ".",
        "na",
        "n/a",
        "n.a.",
        "nan",
        "nil",
        "none",
        "null",
        "missing",
        "unknown",
        "#div/0!",
        "#value!",
        "#num!",
    }
)
_EPOCH, _DAY = pd.Timestamp(0, tz="UTC").as_unit("us"), pd.Timedelta(days=1)
_ISO_DATE = r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?"


@dataclass(frozen=True)
class Column:
    """What a column was found to hold when the model was fitted."""

    kind: Literal["number", "date", "ordinal", "category"]
    categories: tuple[str, ...] = ()  # "" stands for a missing value
    levels: tuple[Any, ...] | None = None  # of a pandas categorical
    unit: str | None = None  # of a datetime

    @property
    def width(self) -> int:
        return len(self.categories) if self.kind == "category" else 1

    def encode(self, values: pd.Series, out: Array) -> None:
        """Write the column into `out`, which holds `width` columns of zeros."""
        if self.kind == "number":
            out[:, 0] = _numbers(values)
        elif self.kind == "date":
            out[:, 0] = _days(values)
        elif self.kind == "ordinal":
            codes = self.codes(values)
            out[:, 0] = np.where(codes < 0, np.nan, codes)
        else:
            codes = self.codes(values)
            known = np.flatnonzero(codes >= 0)
            out[known, codes[known]] = 1

    def restore(self, values: pd.Series) -> pd.Series:
        """In the dtype that it was fitted with, which a user's own member may depend on."""
        if self.levels is not None:
            wanted = pd.CategoricalDtype(list(self.levels), self.kind == "ordinal")
            same = isinstance(values.dtype, pd.CategoricalDtype) and values.dtype.categories.equals(
                wanted.categories
            )
            if not same:
                codes = _ordinal(self.levels).codes(values)
                return pd.Series(pd.Categorical.from_codes(codes, dtype=wanted), values.index)
        elif self.unit is not None:
            return pd.to_datetime(values).dt.as_unit(self.unit)  # type: ignore[arg-type]
        return values

    def codes(self, values: pd.Series) -> Array:
        """Each value's position among the categories, or -1."""
        codes, texts = _distinct(values)
        place = {text: i for i, text in enumerate(self.categories)}
        if any(text not in place for text in texts[:-1]):
            # Another file may hold 2 for "2.0", or True for "TRUE".
            place = {_loosely(text): i for text, i in place.items()} | place
        place = dict.fromkeys(MISSING_MARKS, place.get("", -1)) | place
        found = [place.get(text, place.get(_loosely(text), -1)) for text in texts]
        return np.array(found)[codes]


NUMBER = Column("number")


def is_number(dtype: Any) -> bool:
    return bool(dtype.kind in "biuf")


def nearly_all(n_fitting: int, n_values: int) -> bool:
    """Whether so many of a column's distinct values make it one of numbers, or of dates.

    A few strays among many do not make it text; they are reported when it is used.
    """
    return bool(n_fitting > (0.9 * n_values if n_values > FEW_VALUES else max(n_values - 1, 0)))


def learn_column(values: pd.Series) -> Column:
    """Decide how to encode a column. Labels play no part in it."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        levels = tuple(values.dtype.categories.tolist())
        column = _ordinal(levels) if values.dtype.ordered else _category(*_distinct(values))
        storable = all(isinstance(level, str | int | float) for level in levels)
        return replace(column, levels=levels) if storable else column
    held = types.infer_dtype(values, skipna=True)
    if held == "complex":
        raise ValueError(f"Complex data not supported, in column {values.name!r}.")
    if held in {"datetime64", "datetime", "date", "period"}:
        return Column("date", unit=values.dt.unit if held == "datetime64" else None)
    if is_number(values.dtype) or held.startswith(
        ("floating", "integer", "mixed-integer-float", "decimal", "boolean", "timedelta")
    ):
        return NUMBER
    codes, texts = _distinct(values)
    written = pd.Series([text for text in texts if not _is_blank(text)], dtype=object)
    n = len(written)
    if n > FEW_VALUES and nearly_all(pd.to_numeric(written, errors="coerce").count(), n):
        return NUMBER
    if n and nearly_all(written.str.fullmatch(_ISO_DATE).sum(), n):
        return Column("date")
    return _category(codes, texts)


def _ordinal(levels: tuple[Any, ...]) -> Column:
    return Column("ordinal", tuple(str(level).strip() for level in levels))


def _category(codes: Array, texts: list[str]) -> Column:
    counts = pd.Series(np.bincount(codes % len(texts), minlength=len(texts))).groupby(texts).sum()
    counts = counts[counts > (len(counts) > MANY_CATEGORIES)]
    return Column("category", tuple(sorted(map(str, counts.nlargest(MAX_CATEGORIES).index))))


def _distinct(values: pd.Series) -> tuple[Array, list[str]]:
    """Codes into the distinct values as text. The last text, at code -1, is the missing value."""
    try:
        codes, uniques = values.factorize()
    except TypeError as error:
        raise TypeError(
            f"Column {values.name!r} holds a list or mapping. Each cell of the argument must be a "
            "string, a date or a number."
        ) from error
    return codes, [str(value).strip() for value in uniques.tolist()] + [""]


def _is_blank(text: str) -> bool:
    return text in MISSING_MARKS or text.lower() in BLANK_NUMBERS


def _loosely(text: str) -> str:
    try:
        return repr(float(text))
    except ValueError:
        return text.casefold()


def _numbers(values: pd.Series) -> Array:
    if types.infer_dtype(values, skipna=True).startswith("timedelta"):
        values = pd.to_timedelta(values) / _DAY
    elif not is_number(values.dtype):
        values = values.astype(object)
        parsed = pd.to_numeric(values, errors="coerce")
        values = _without_strays(values, parsed, "numbers")
    return values.to_numpy(np.float64, na_value=np.nan)


def _days(values: pd.Series) -> Array:
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.to_timestamp()
    if values.dtype.kind != "M":
        values = values.astype(object)
    parsed = pd.to_datetime(values, errors="coerce", format="ISO8601", utc=True)
    dates = _without_strays(values, parsed, "dates")
    return np.asarray((dates.dt.as_unit("us") - _EPOCH) / _DAY, np.float64)


def _without_strays(values: pd.Series, parsed: pd.Series, what: str) -> pd.Series:
    """`parsed`, unless something other than a missing value failed to parse."""
    for row, value in values[(parsed.isna() & values.notna()).to_numpy()].items():
        if not _is_blank(str(value).strip()):
            raise ValueError(_stray(values.name, what, value, row))
    return parsed


def _stray(column: Hashable, what: str, value: object, row: Hashable) -> str:
    return (
        f"Column {column!r} holds {what}, but row {row!r} has {value!r}. Correct or blank that "
        'cell, or give the column the dtype "category" before fitting.'
    )
