"""Dates, times of day and durations as people write them."""

import re
from datetime import date

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ...typing import Array
from .texts import Texts, as_texts, distinct, matches, to_numpy, where

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?i:(?:{'|'.join(MONTHS)})[a-z]*\.?)"
_YEAR = r"(?:\d{4}|\d\d)"
_DAY = (
    rf"\d{{4}}[/.-]\d\d?[/.-]\d\d?|\d\d?[/.-]\d\d?[/.-]{_YEAR}"
    rf"|(?:\d\d?[ -]{_MONTH},?[ -]|{_MONTH} \d\d?,? ){_YEAR}"
)
DATE = rf"(?P<day>{_DAY})(?:(?:,? |T)(?P<time>.*))?"
ISO_DATE = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d.*)?"
DURATION = (
    r"(-?)(?:(\d{1,5}) days?,? )?(\d{1,6}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?"
    r"(?: ?([AaPp])\.?[Mm]\.?)?"
)
# Spreadsheets count days from this one. With fewer digits, a number is likelier to be a year.
_SERIAL_ZERO, _SERIAL = np.datetime64("1899-12-30"), r"[1-9]\d{4}(?:[.,]\d+)?"
# Where the year, the month and the day stand in each order.
_PLACES = {"dmy": [2, 1, 0], "mdy": [2, 0, 1], "ymd": [0, 1, 2]}


class Dates:
    """Texts parsed as dates. Each day and each time of day is parsed once.

    Attributes
    ----------
    fits : array of bool
        Which texts look like dates.
    possible, likely : set of str
        The orders of day, month and year that fit all of those, and the ones among them that
        people write in this style.
    """

    def __init__(self, texts: Texts) -> None:
        self.texts, self.fits = texts, matches(texts, DATE)
        parts = pc.extract_regex(where(texts, self.fits), f"^(?:{DATE})$")
        self._day, days = distinct(parts.field("day"))
        self._time, self._times = distinct(parts.field("time"))
        self._order_unknown = matches(days, r"\d\d?[/.-]\d.*")  # The others show their own order.
        self._short_year = matches(days, r"(?:\d\d?\D|\D).*\D\d\d")  # The year has two digits.
        self._numbers = np.array([_numbers(day) for day in days.to_pylist()], int).reshape(-1, 3)

        valid = {order: self._is_valid(order) for order in _PLACES}
        valid["ymd"] &= ~self._order_unknown | matches(days, r"\d\d\D\d\d\D\d\d")
        real = np.any(list(valid.values()), axis=0)
        if 2 * real.sum() < len(real):  # These are codes or versions that only look like dates.
            self.fits = np.zeros_like(self.fits)
        self.possible = {order for order in valid if valid[order][real].all()}
        if "dmy" in self.possible and matches(days, r"\d\d?\..*").any():
            self.possible.discard("mdy")  # Nobody writes month.day.year.
        first, _, last = (len(set(part)) for part in self._numbers[self._order_unknown].T)
        # 13/02/24 is unlikely to have the year first, unless its last part varies as days do.
        year_may_lead = last > max(first, 3) or matches(days, r"\d\d-\d.*").any()
        self.likely = self.possible if year_may_lead else self.possible - {"ymd"} or self.possible

    @property
    def plain(self) -> Array:
        """Which texts any program would read as dates."""
        return matches(self.texts, ISO_DATE)

    @property
    def has_order(self) -> bool:
        return bool(self._order_unknown.any())

    @property
    def ambiguous(self) -> Array:
        """Which texts stand for another day in another of the likely orders."""
        readings = np.array([self._parts(order) for order in self.likely])
        return self._of_texts((readings != readings[0]).any(axis=(0, 2)))

    @property
    def lack_century(self) -> Array:
        return self._of_texts(self._short_year)

    def years(self, order: str) -> tuple[Array, Array]:
        """The distinct years of two digits, and those of four."""
        years = self._parts(order)[:, 0]
        return np.unique(years[self._short_year]), np.unique(years[~self._short_year])

    def parse(self, order: str, earliest_year: int) -> Array:
        """The texts that fit, in UTC if they give a zone. NaT stands for an impossible date."""
        year, month, day = self._parts(order).T
        year = np.where(self._short_year, earliest_year + (year - earliest_year) % 100, year)
        months = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
        days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
        impossible = ~self._is_valid(order) | (days.astype("datetime64[M]") != months)
        days[impossible] = np.datetime64("NaT", "D")
        clock = [f"1970-01-01 {time}".strip() for time in self._times.to_pylist()]
        times = pd.to_datetime(clock, errors="coerce", format="mixed", utc=True)
        since_midnight = times.tz_localize(None).as_unit("us").to_numpy().view("timedelta64[us]")
        return days[self._day] + since_midnight[self._time]

    def _parts(self, order: str) -> Array:
        return np.where(
            self._order_unknown[:, None], self._numbers[:, _PLACES[order]], self._numbers
        )

    def _is_valid(self, order: str) -> Array:
        _, month, day = self._parts(order).T
        return (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)

    def _of_texts(self, of_days: Array) -> Array:
        mask = np.zeros_like(self.fits)
        mask[self.fits] = of_days[self._day]
        return mask


class Durations:
    """Texts parsed as times of day or durations: 14:05, 2:05 PM, 36:00:00."""

    def __init__(self, texts: Texts) -> None:
        self.texts, self.fits = texts, matches(texts, DURATION)

    def parse(self) -> Array:
        seconds = [_seconds(text) for text in where(self.texts, self.fits).to_pylist()]
        return np.round(1e6 * np.array(seconds)).astype(np.int64).view("timedelta64[us]")


def from_serials(texts: Texts, first_year: float, last_year: float) -> Texts:
    """The texts, with ISO 8601 for each serial number of a spreadsheet's date in those years."""
    serial = matches(texts, _SERIAL)
    days = to_numpy(pc.replace_substring(texts.filter(serial), ",", ".").cast("float64"))
    moments = _SERIAL_ZERO + np.rint(86400 * days).astype("timedelta64[s]")
    inside = (first_year <= (years := years_of(moments))) & (years <= last_year)
    if not inside.any():
        return texts
    serial = serial.copy()
    serial[serial] = inside
    return pc.replace_with_mask(texts, serial, as_texts(moments[inside].astype(str)))


def years_of(dates: Array) -> Array:
    return dates.astype("datetime64[Y]").astype(int) + 1970


def earliest_around(first: float, last: float) -> int | None:
    """The start of a century that holds these years, with more room after them than before."""
    spare = 100 - (last - first + 1)
    return int(first - spare // 4) if spare >= 0 else None


def earliest_of(short_years: Array) -> int | None:
    """The start of the century in which these two-digit years lie, or None if it is ambiguous.

    They are assumed to lie close together, and to end at most ten years from now. Years that end
    in the forty after that could be past dates of birth or future ends of loans.
    """
    steps, now = np.diff(short_years, append=short_years[0] + 100), date.today().year
    ahead = (int(short_years[steps.argmax()]) - now) % 100
    if steps.max() < 25 or 10 < ahead < 50:
        return None
    return now + ahead - (100 if ahead >= 50 else 0) - 99


def _numbers(day: str) -> list[int]:
    """A date's three numbers as written, or as year, month and day if the month is a word."""
    numbers = [int(part) for part in re.findall(r"\d+", day)]
    if word := re.search("[a-z]{3}", day.lower()):
        return [numbers[1], MONTHS.index(word[0]) + 1, numbers[0]]
    return numbers


def _seconds(text: str) -> float:
    parts = re.fullmatch(DURATION, text)
    assert parts is not None
    minus, days, hours, minutes, seconds, half = parts.groups("")
    hour = int(hours) % 12 + 12 * (half in "Pp") if half else int(hours)
    total = 86400 * int(days or 0) + 3600 * hour + 60 * int(minutes) + float(seconds or 0)
    return -total if minus else total
