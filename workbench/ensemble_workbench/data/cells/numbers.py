"""Numbers as people write them: 1.234,5 and $1,234.50 and (3) and 12%."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...typing import Array
from .texts import Texts, as_texts, is_ascii, matches, to_numpy, where

_SPACES = "[ \u00a0\u2009\u202f'\u2019]"
_UNIT = "[$€£¥₹][ \u00a0]?|[ \u00a0\u202f]?[$€£¥₹%]$"
_FULL_WIDTH = {0xFF00 + i: chr(0x20 + i) for i in range(11, 26)}
_TO_ASCII = {0x2212: "-", 0x2013: "-"} | _FULL_WIDTH
_GROUP = {".": ",", ",": r"\."}


def _pattern(mark: str) -> str:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:(?:{_GROUP[mark]}|{_SPACES})\d{{3}})+)"
    return rf"[+-]?(?:(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?|[iI]nf(?:inity)?)"


NUMBER = {mark: _pattern(mark) for mark in ".,"}
SAMPLE, LARGE_SAMPLE = slice(20), slice(1000)
PLAIN = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
MAX_DIGITS = 15  # A float may not hold a longer whole number.
USUAL = r"-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?"


class Numbers:
    """Texts parsed as numbers.

    Parameters
    ----------
    texts : Texts
        The distinct cells of a column.
    stored : ndarray of bool, default=None
        Which of them a workbook stores as numbers. Their decimal mark is never ambiguous.

    Attributes
    ----------
    fits : array of bool
        Which texts are numbers.
    possible : set of str
        The decimal marks with which all of those can be read.
    """

    def __init__(self, texts: Texts, stored: Array | None = None) -> None:
        self.texts = texts
        self.stored = np.zeros(len(texts), bool) if stored is None else stored
        usual = matches(texts, USUAL)
        self.is_usual = bool(usual.all())
        self.stripped = texts if self.is_usual else _strip_units(texts)
        self._fits = {".": usual} if self.is_usual else {}
        samples = (self._fits_with(",", part).all() for part in (SAMPLE, LARGE_SAMPLE))
        if self.is_usual and not all(samples):
            self.possible = {"."}  # Most columns show a decimal point in their first cells.
        else:
            counts = {mark: self.fits_with(mark).sum() for mark in ".,"}
            self.possible = {mark for mark in counts if counts[mark] == max(counts.values())}
        self.likely = self.possible
        self.fits = self.fits_with(max(self.possible))

    def fits_with(self, mark: str) -> Array:
        """Which texts are numbers with this decimal mark."""
        if mark not in self._fits:
            self._fits[mark] = self._fits_with(mark, slice(None))
        return self._fits[mark]

    def _fits_with(self, mark: str, part: slice) -> Array:
        return matches(self.stripped[part], NUMBER[mark]) | self.stored[part]

    @property
    def plain(self) -> Array:
        """Which texts any program would read as numbers."""
        return matches(self.texts, PLAIN)

    @cached_property
    def ambiguous(self) -> Array:
        """Which texts have a mark that may be the decimal mark or the thousands mark."""
        either = self.fits_with(".") | self.fits_with(",")
        return either & ~self.stored & matches(self.stripped, ".*[.,].*")

    @property
    def percentages(self) -> Array:
        return np.zeros_like(self.fits) if self.is_usual else matches(self.texts, r".*%\)?")

    def are_codes(self) -> bool:
        """Whether parsing would lose digits: a leading zero, or more than a float can hold."""
        if not matches(self.texts[SAMPLE], r"\d+")[self.fits[SAMPLE]].all():
            return False
        lossy = matches(self.texts, rf"0\d+|\d{{{MAX_DIGITS + 1},}}") & ~self.stored
        return bool(lossy.any() and matches(self.texts, r"\d+")[self.fits].all())

    def points_may_group(self) -> bool:
        """Whether, as in 1.250, 980, 12.400, the points are as likely to mark thousands.

        A program that writes the decimal 1.250 writes 980.000 too, and decimals are seldom all
        smaller than the whole numbers beside them.
        """
        numbers, pointed = np.abs(self.parse(".")), self.ambiguous[self.fits]
        if pointed.all() or not (largest := numbers[~pointed].max()):
            return False
        padded = matches(self.stripped, r".*\.\d\d0").any()
        return bool(padded or largest > 2 * numbers[pointed].max())

    def parse(self, mark: str) -> Array:
        """The texts that fit with this decimal mark, as integers if all are whole."""
        fits = self.fits_with(mark)
        texts = stripped = where(self.stripped, fits)
        if not (self.is_usual and mark == "."):
            texts = pc.replace_substring_regex(stripped, rf"{_GROUP[mark]}|{_SPACES}|^\+", "")
            texts = pc.if_else(self.stored[fits], stripped, pc.replace_substring(texts, ",", "."))
        whole = matches(texts[SAMPLE], r"-?\d+").all() and matches(texts, r"-?0*\d{1,18}").all()
        return to_numpy(texts.cast(pa.int64() if whole else pa.float64()))


def numbers_among(markers: Iterable[str]) -> Array:
    """The markers of a missing value that are numbers, so that -999 finds -999.0 too."""
    values = [Numbers(as_texts([mark])) for mark in markers]
    return np.array([one.parse(max(one.possible))[0] for one in values if one.fits[0]], float)


def _strip_units(texts: Texts) -> Texts:
    """The texts without units, in ASCII digits, and with any minus sign in front."""
    if not is_ascii(texts):
        texts = as_texts([text.translate(_TO_ASCII) for text in texts.to_pylist()])
    if not matches(texts, r"-?[\d.,]*|[A-Za-z][\w ]*").all():
        texts = pc.replace_substring_regex(texts, _UNIT, "")
        texts = pc.replace_substring_regex(texts, r"^\((.+)\)$|^(.+)-$", r"-\1\2")
    return texts
