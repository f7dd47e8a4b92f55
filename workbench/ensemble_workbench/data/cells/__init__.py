"""What a column of text holds. This is the one place where a type is inferred from text."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from ...typing import Array
from ..description import Kind
from .dates import DATE, DURATION, MONTHS, Dates, Durations
from .numbers import USUAL, Numbers
from .texts import (
    BLANK_NUMBERS,
    MISSING_MARKERS,
    Texts,
    are_among,
    distinct,
    matches,
    where,
)

FEW_VALUES = 20  # Among so few distinct values, one word makes them all categories.
MIN_SHARE = 0.9  # Among more, a type needs over this share of them.
_OTHER_VALUE = rf"{DATE}|{DURATION}|[<>~]=? ?-?[.,]?\d.*"  # The last is a bound, as in <0.5.
_STARTS_AS_VALUE = re.compile(rf"\W{{0,3}}(?:\d|inf)|(?:{'|'.join(MONTHS)})\S* \d", re.IGNORECASE)


class Cells:
    """One column's distinct texts. Each is parsed once, however often it occurs.

    Parameters
    ----------
    column : Texts
        The cells, without spaces around them.
    missing : collection of str, default=None
        The markers of a missing value, if not the usual ones.
    stored : ndarray of bool, default=None
        The rows in which a workbook stores a number.
    kinds : sequence of Kind, default=()
        What the column is known to hold. The first kind that fits is taken, or else the first.

    Attributes
    ----------
    column : Texts
        The cells.
    texts : Texts
        The distinct cells.
    codes : ndarray of int
        Each row's position in `texts`.
    present : ndarray of bool
        Which of `texts` are not missing values.
    values : Texts
        Those of `texts` that would not be missing values in a column of numbers.
    places : ndarray of int
        The positions of `values` in `texts`.
    kind : Kind
        The type of the column.
    """

    def __init__(
        self,
        column: Texts,
        missing: Collection[str] | None = None,
        stored: Array | None = None,
        kinds: Sequence[Kind] = (),
    ) -> None:
        self.column = column
        self.codes, self.texts = distinct(column)
        self._usual_markers, self._stored, self._known = missing is None, stored, bool(kinds)
        self.present = ~are_among(
            self.texts, MISSING_MARKERS if missing is None else {"", *missing}
        )
        fitting = (kind for kind in kinds if len(kinds) > 1 and self.fits(kind).all())
        self.kind: Kind = next(fitting, kinds[0]) if kinds else self._infer()

    @cached_property
    def places(self) -> Array:
        if not self._usual_markers:
            return np.flatnonzero(self.present)
        blank = self.present & are_among(pc.ascii_lower(self.texts), BLANK_NUMBERS)
        rest = self.present & ~blank
        if blank.any() and not self._known and rest.sum() <= FEW_VALUES:
            counts = matches(self.texts, r"\d+")[rest].all()  # Beside 1 and 2, "none" is a value.
            rest |= blank & counts & matches(self.texts, "[A-Za-z]+")
        return np.flatnonzero(rest)

    @cached_property
    def values(self) -> Texts:
        return self.texts if len(self.places) == len(self.texts) else self.texts.take(self.places)

    @cached_property
    def numbers(self) -> Numbers:
        if self._stored is None:
            return Numbers(self.values)
        stored = np.zeros(len(self.texts), bool)
        stored[self.codes[self._stored]] = True
        return Numbers(self.values, stored[self.places])

    @cached_property
    def dates(self) -> Dates:
        return Dates(self.values)

    @cached_property
    def durations(self) -> Durations:
        return Durations(self.values)

    def fits(self, kind: Kind) -> Array:
        """Which of `values` are of this kind."""
        match kind:
            case "number":
                return self.numbers.fits
            case "date":
                return self.dates.fits
            case "duration":
                return self.durations.fits
            case "boolean":
                return matches(self.values, "(?i:true|false)")
        return np.ones(len(self.values), bool)

    def numbers_or_nan(self) -> Array:
        """A float for each row, read with a decimal point unless more fit a comma."""
        mark, values = max(self.numbers.possible), np.full(len(self.texts), np.nan)
        values[self.places[self.numbers.fits_with(mark)]] = self.numbers.parse(mark)
        return values[self.codes]

    def _infer(self) -> Kind:
        if not (n := int(np.count_nonzero(self.present))):
            return "number"
        if n <= FEW_VALUES and matches(self.texts, "(?i:true|false)")[self.present].all():
            return "boolean"
        sample = self.texts.take(np.flatnonzero(self.present)[:: n // 20 if n > 40 else 1])
        sample = [text for text in sample.to_pylist() if text.lower() not in BLANK_NUMBERS]
        if 2 * sum(bool(_STARTS_AS_VALUE.match(text)) for text in sample) <= len(sample):
            return "category"  # Most columns of words are settled by this sample.
        if nearly_all(self.numbers.fits):
            return "category" if self.numbers.are_codes() else "number"
        if nearly_all(self.dates.fits):
            return "date"
        # A few times that recur, such as the starts of shifts, are categories.
        varied = n > FEW_VALUES or 2 * n > len(self.column)
        return "duration" if varied and nearly_all(self.durations.fits) else "category"


def nearly_all(fits: Array) -> bool:
    """Whether enough of a column's distinct values fit a type for the column to have it.

    A few invalid values among many do not make it text. They are reported when it is used.
    """
    return bool(fits.mean() > MIN_SHARE if len(fits) > FEW_VALUES else len(fits) and fits.all())


def are_values(texts: Texts) -> Array:
    """Which texts are numbers, dates or times, and so are unlikely to be column names."""
    codes, texts = distinct(texts)
    found = matches(texts, USUAL)
    others = where(texts, ~found)
    numbers = Numbers(others)
    found[~found] = numbers.fits_with(".") | numbers.fits_with(",") | matches(others, _OTHER_VALUE)
    return found[codes]
