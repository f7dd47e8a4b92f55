"""From a column of text, as people type it, to numbers, dates, booleans or clean text."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .columns import BLANK_NUMBERS, FEW_VALUES, MISSING_MARKS, nearly_all
from .messages import ReadingError

T = TypeVar("T")

_SPACES = "[ \u00a0\u202f'\u2019]"
_UNIT = "[$€£¥][ \u00a0]?|[ \u00a0]?[$€£¥%]$"
_PLAIN = {0x2212: "-", 0x2013: "-"} | {
    0xFF00 + i: chr(0x20 + i) for i in range(11, 26)
}  # full width
_TIME = "(?:,? .*|T.*)?"
_DAY_MONTH = r"\d{1,2}[/.-]\d{1,2}[/.-](?:\d{4}|\d\d)" + _TIME
_YEAR_FIRST = r"\d{4}[/.-]\d{1,2}[/.-]\d{1,2}" + _TIME
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_WORDED = rf"(?:\d{{1,2}}[ -]{_MONTH},?[ -]|{_MONTH} \d{{1,2}},? )(?:\d{{4}}|\d\d)" + _TIME
DATE = f"(?:{_DAY_MONTH}|{_YEAR_FIRST}|{_WORDED})"


def _number(point: str, group: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:(?:{group}|{_SPACES})[0-9]{{3}})+)"
    return rf"[+-]?(?:(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][+-]?[0-9]+)?|[iI]nf)"


NUMBER = {".": _number(r"\.", ","), ",": _number(",", r"\.")}


@dataclass(frozen=True)
class Habits:
    """How a file writes its values; None where that is not known."""

    decimal: str | None = None
    dayfirst: bool | None = None


def are_values(texts: pd.Series) -> pd.Series:
    """Which cells are numbers or dates, and so hardly the names of columns."""
    numbers = _bare(texts).str.fullmatch(f"(?:{'|'.join(NUMBER.values())})")
    return numbers | texts.str.fullmatch(DATE, case=False)


def _bare(texts: pd.Series) -> pd.Series:
    """Numbers without their units, in plain digits, and with a plain minus in front."""
    if not texts.str.isascii().all():
        texts = texts.str.translate(_PLAIN)
    texts = texts.str.replace(_UNIT, "", regex=True)
    return texts.str.replace(r"^\((.+)\)$", r"-\1", regex=True).str.replace(
        r"^(.+)-$", r"-\1", regex=True
    )


@dataclass(frozen=True, eq=False)
class Settled:
    """A column that needs no help from the others, though it may show them the decimal mark."""

    values: Any
    points: frozenset[str] = frozenset(".,")
    orders = frozenset({True, False})

    @classmethod
    def of_numbers(cls, values: pd.Series) -> "Settled | None":
        """The usual column, read ten times faster: bare numbers that have only one meaning."""

        def match(pattern: str) -> Any:
            return pc.match_substring_regex(texts, f"^(?:{pattern})$")

        texts = pa.array(values.array)
        if not pc.all(match(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:[eE][+-]?\d+)?|")).as_py():
            return None
        texts = pc.if_else(pc.equal(texts, ""), None, texts)
        if pc.all(match(r"-?\d+")).as_py():
            return cls(texts.cast(pa.int64()).to_numpy(zero_copy_only=False))
        if pc.all(match(NUMBER[","])).as_py() is False:  # some point is surely a decimal point
            return cls(texts.cast(pa.float64()).to_numpy(zero_copy_only=False), frozenset("."))
        return None

    def parse(self, *_: object) -> pd.Series:
        return pd.Series(self.values)


class Cells:
    """One column. Each distinct text is parsed once, however often it occurs."""

    def __init__(self, name: str, values: pd.Series, missing: Collection[str] | None) -> None:
        self.name, self.lines = name, values.index
        self.codes, distinct = values.fillna("").factorize()
        texts = pd.Series(distinct, dtype="str").str.strip()
        self.n_distinct = len(texts)
        self.texts = texts[~texts.isin(MISSING_MARKS if missing is None else ["", *missing])]
        blank = self.texts.str.lower().isin(BLANK_NUMBERS if missing is None else ())
        if (~blank).sum() <= FEW_VALUES and self.texts[~blank].str.isdigit().all():
            blank &= ~self.texts.str.isalpha()  # beside 1 and 2, "none" is a value
        self.values = self.texts[~blank]

        self.bare = _bare(self.values)
        self.fits = {point: self.bare.str.fullmatch(pattern) for point, pattern in NUMBER.items()}
        most, n = max(fits.sum() for fits in self.fits.values()), len(self.values)
        leaders = {point for point, fits in self.fits.items() if fits.sum() == most}
        self.points = leaders if nearly_all(most, n) else set()
        dated = self.values.str.fullmatch(DATE, case=False)
        self.is_date = not self.points and nearly_all(dated.sum(), n)
        self.strays = self.values[~dated & self.is_date]
        self.values = self.values.drop(self.strays.index)
        self.orders, self.day_month = {True, False}, self.values.iloc[:0]
        if self.is_date:
            short = self.values[self.values.str.fullmatch(_DAY_MONTH)]
            parts = short.str.extract(r"(\d+)\D(\d+)").astype(int)
            self.day_month = short[parts[0] != parts[1]]
            self.orders = {first for first in self.orders if (parts[int(first)] <= 12).all()}
            if short.str.match(r"\d+\.").any() and True in self.orders:
                self.orders = {True}  # nobody writes month.day.year

    def parse(self, habits: Habits, given: Habits, point_is_usual: bool) -> pd.Series:
        """`habits` is what the whole file suggests, and `given` what the caller insists on."""
        values: Any = self.texts
        if self.points and not self._is_code():
            point = given.decimal or _only(self.points) or habits.decimal
            values = self._numbers(point or self._unmarked(point_is_usual))
        elif self.is_date:
            known = (given.dayfirst, _only(self.orders), habits.dayfirst)
            values = self._dates(next((first for first in known if first is not None), None))
        elif values.empty:
            values = values.astype(np.float64)
        elif values.str.lower().isin(["true", "false"]).all():
            values = (values.str.lower() == "true").astype(
                bool if len(values) == self.n_distinct else "boolean"
            )
        return values.reindex(range(self.n_distinct)).take(self.codes).reset_index(drop=True)

    def _is_code(self) -> bool:
        """Digits that a number would spoil: a leading zero, or more than a float can hold."""
        return bool(
            self.values.str.fullmatch(r"0\d+|\d{16,}").any() and self.values.str.isdigit().all()
        )

    def _unmarked(self, point_is_usual: bool) -> str:
        doubtful = self.bare.str.contains("," if point_is_usual else "[.,]") & self.fits["."]
        if doubtful.any():
            raise ReadingError(
                f"{self._where(doubtful)} could have a decimal mark or a thousands mark. Say which "
                "is the decimal mark.",
                "decimal",
            )
        return "."

    def _numbers(self, point: str) -> pd.Series:
        fits = self.fits[point]
        if point not in self.points:
            raise ReadingError(
                f"{self._where(~fits)} is no number with {point!r} as its decimal mark.", "decimal"
            )
        group = "," if point == "." else r"\."
        plain = (
            self.bare[fits]
            .str.replace(rf"{group}|{_SPACES}|^\+", "", regex=True)
            .str.replace(",", ".")
        )
        numbers = plain.astype(np.int64 if plain.str.fullmatch(r"-?\d{1,18}").all() else np.float64)
        return _with_strays(numbers, self.values[~fits])

    def _dates(self, dayfirst: bool | None) -> pd.Series:
        if not self.orders:
            raise ReadingError(
                f"Column {self.name!r} mixes day-first and month-first dates. Write them one way."
            )
        if len(self.day_month) and dayfirst is None:
            raise ReadingError(
                f"{self._where(self.day_month != '')} could have the day or the month first. "
                "Say which.",
                "dayfirst",
            )
        if len(self.day_month) and dayfirst not in self.orders:
            raise ReadingError(
                f"Column {self.name!r} has dates that cannot have the "
                f"{'day' if dayfirst else 'month'} first.",
                "dayfirst",
            )
        # A date that starts with its year always has the month next.
        turned = self.values.index.isin(self.day_month.index) & bool(dayfirst)
        dates = pd.concat(
            pd.to_datetime(
                self.values[turned == first],
                errors="coerce",
                format="mixed",
                dayfirst=first,
                utc=True,
            ).dt.as_unit("us")
            for first in (True, False)
        )
        if dates.isna().mean() > 0.5:
            return self.texts  # codes or versions that only look like dates
        if dates.isna().any():
            raise ReadingError(
                f"{self._where(dates.isna())} is not a real date. Correct or blank it."
            )
        short_year = self.values.str.fullmatch(r"\d{1,2}\D+(?:\d{1,2}\D+)?\d\d" + _TIME)
        if short_year.any() and dates.dt.year.max() - dates.dt.year.min() > 75:
            raise ReadingError(
                f"{self._where(short_year)} and its column do not say their century. Write "
                "years with four digits."
            )
        dates = dates.dt.tz_localize(None)
        return _with_strays(dates, self.strays)

    def _where(self, wrong: pd.Series) -> str:
        code = int(wrong[wrong].index.min())
        line = self.lines[(self.codes == code).argmax()]
        return f"Line {line}, column {self.name!r}: {self.texts[code]!r}"


def habits_of(columns: Iterable[Cells | Settled]) -> Habits:
    """What the columns that can be read only one way say about the others."""
    points, orders = set[str](), set[bool]()
    for column in columns:
        points |= column.points if len(column.points) == 1 else set()
        orders |= column.orders if len(column.orders) == 1 else set()
    return Habits(_only(points), _only(orders))


def _with_strays(parsed: pd.Series, strays: pd.Series) -> pd.Series:
    return pd.concat([parsed.astype(object), strays.astype(object)]) if len(strays) else parsed


def _only(options: set[T]) -> T | None:
    return next(iter(options)) if len(options) == 1 else None
