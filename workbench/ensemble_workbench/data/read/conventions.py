"""Resolve values that can be read in two ways, such as 1.234, 01/02/2024 and the year 55."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np

from ...typing import Array
from ..cells import Cells
from ..cells.dates import Dates, earliest_around, earliest_of
from ..cells.numbers import Numbers
from ..description import CONVENTION_NAMES, TYPES, ColumnType, Description
from ..messages import Note, ReadingError
from .options import Options


@dataclass(frozen=True, eq=False)
class TextColumn:
    """A column's cells, with the user's type for it and the type that it had before.

    If it has `plain` values, `cells` holds only an example that is written as they are.
    """

    name: str
    cells: Cells
    lines: Array
    given: str | None
    before: ColumnType | None
    plain: Any = None
    note: Note | None = None

    @property
    def reading(self) -> Numbers | Dates:
        return self.cells.numbers if self.cells.kind == "number" else self.cells.dates

    def error(self, wrong: Array, problem: str, option: str | None = None) -> ReadingError:
        """An error that names the first of `cells.values` for which `wrong` is True."""
        code = self.cells.places[wrong.argmax()]
        line, text = self.lines[(self.cells.codes == code).argmax()], self.cells.texts[code].as_py()
        return ReadingError(
            f"Line {line}, column {self.name!r}: {text[:80]!r} {problem}", option, self.name
        )


class Conventions:
    """Chooses each column's decimal mark, order of date parts and century.

    The sources are tried in this order: the user's options, the column itself, the training file
    (unless this file clearly differs from it), and this file's other columns. If none decides, an
    error asks the user.
    """

    def __init__(
        self,
        columns: Iterable[TextColumn],
        options: Options,
        like: Description,
        separator: str | None,
    ) -> None:
        self.options, self.like, self.separator = options, like, separator
        self._before = {
            kind: _only({one.convention for one in like.columns if one.kind == kind} - {None})
            for kind in ("number", "date")
        }
        self._shown: dict[str, set[str | None]] = {"number": set(), "date": set()}
        self._changed: set[str] = set()  # The kinds whose format differs from the training file.
        for column in columns:
            if (kind := column.cells.kind) in self._shown:
                before = self._remembered(column)
                if before is not None and before not in column.reading.possible:
                    self._changed.add(kind)
                if before not in column.reading.possible or len(column.reading.possible) == 1:
                    self._shown[kind] |= {_only(column.reading.likely)} - {None}

    def decimal_mark(self, column: TextColumn) -> str | None:
        """The column's decimal mark, or None if nothing shows it and it makes no difference."""
        numbers = column.cells.numbers
        if given := self._given(column) or self.options.decimal:
            if given not in numbers.possible:
                problem = f"is no number with {given!r} as its decimal mark."
                raise column.error(numbers.fits & ~numbers.fits_with(given), problem, "decimal")
            return given
        if own := _only(numbers.possible):
            return own
        mark, ambiguous = self._by_context(column), numbers.ambiguous
        if not ambiguous.any():
            return mark
        # Semicolons are what spreadsheets write where the comma is the decimal mark.
        semicolons = self.separator == ";"
        if self._shown["number"] == {mark}:
            return mark
        if mark is None or self.separator != self.like.separator:
            if in_range := self._by_range(column):
                return in_range
            if mark == "." and semicolons:
                mark = None
        if mark is not None:
            return mark
        commas = any("," in text for text in numbers.stripped.filter(ambiguous).to_pylist())
        if commas or semicolons or (not self.like.legacy and numbers.points_may_group()):
            problem = (
                "could have a decimal mark or a thousands mark. Say which is the decimal mark."
            )
            raise column.error(ambiguous, problem, "decimal")
        return "."

    def date_order(self, column: TextColumn) -> str | None:
        """The order of the date's parts, or None if nothing shows it and it does not matter."""
        dates = column.cells.dates
        if not dates.possible:
            raise ReadingError(
                f"Column {column.name!r} mixes day-first and month-first dates. Write them one way."
            )
        if not dates.has_order:
            return self._given(column) or self._by_dayfirst() or self._remembered(column)
        if self.like.legacy:
            dates.likely = dates.possible - {"ymd"} or dates.possible
        given = self._given(column) or self._by_dayfirst()
        if given == "mdy" and not self._given(column) and given not in dates.possible:
            given = "ymd" if "ymd" in dates.likely else given  # It too has the day later.
        if given is not None and given not in dates.possible:
            raise ReadingError(
                f"Column {column.name!r} has dates that cannot have the {CONVENTION_NAMES[given]}.",
                "types" if self._given(column) else "dayfirst",
                column.name,
            )
        remembered = None if "date" in self._changed else self._remembered(column)
        for order in (given, remembered, _only(dates.likely), self._by_context(column)):
            if order in dates.possible:
                return order
        if not dates.ambiguous.any():
            return None
        if "ymd" in dates.likely:
            problem = "could have the year first or last. Give the column's order."
            raise column.error(dates.ambiguous, problem, "types")
        raise column.error(
            dates.ambiguous, "could have the day or the month first. Say which.", "dayfirst"
        )

    def earliest_year(self, column: TextColumn, order: str) -> int:
        """The earliest year that a two-digit year in this column can mean."""
        (short, full), before = column.cells.dates.years(order), column.before
        if (given := self.options.earliest_year or self.like.earliest_year) or not len(short):
            return given or 1970
        earliest: int | None
        if self.like.legacy:
            earliest = date.today().year - 50
            earliest = earliest if np.ptp((short - earliest) % 100) <= 75 else None
        elif before is not None and before.low is not None and before.high is not None:
            earliest = earliest_around(before.low, before.high)
        else:
            earliest = earliest_around(full[0], full[-1]) if len(full) else earliest_of(short)
        if earliest is not None:
            return earliest
        problem = "and its column do not say their century. Give the earliest year that they mean."
        raise column.error(column.cells.dates.lack_century, problem, "earliest_year")

    def _given(self, column: TextColumn) -> str | None:
        return None if column.given is None else TYPES[column.given].convention

    def _by_dayfirst(self) -> str | None:
        return None if self.options.dayfirst is None else "dmy" if self.options.dayfirst else "mdy"

    def _remembered(self, column: TextColumn) -> str | None:
        before, kind = column.before, column.cells.kind
        return (before.convention if before and before.kind == kind else None) or self._before[kind]

    def _by_context(self, column: TextColumn) -> str | None:
        shown = _only(self._shown[column.cells.kind])
        return shown if column.cells.kind in self._changed else self._remembered(column) or shown

    def _by_range(self, column: TextColumn) -> str | None:
        """The only decimal mark, if any, that puts the numbers near their training range."""
        before, numbers = column.before, column.cells.numbers
        if before is None or before.low is None or before.high is None:
            return None
        low, high = before.low - abs(before.low) / 2, before.high + abs(before.high)
        readings = {mark: numbers.parse(mark) for mark in ".,"}
        return _only({mark for mark, x in readings.items() if low <= x.min() and x.max() <= high})


def _only(options: set[str] | set[str | None]) -> str | None:
    return next(iter(options)) if len(options) == 1 else None
