"""Convert each column of a file to its type, and describe that type."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from ...typing import Array
from ...utils.hints import did_you_mean
from ..cells import Cells
from ..cells.dates import from_serials, years_of
from ..cells.numbers import numbers_among
from ..cells.plain import DECIMAL, EXAMPLES, plain_values
from ..cells.texts import MISSING_MARKERS, TEXT, joined, matches, normalise_all
from ..cells.words import are_words
from ..description import TYPES, ColumnType, Description, Kind
from ..messages import Note, ReadingError
from ..percent import Scaled, as_fractions, on_earlier_scale
from .conventions import Conventions, TextColumn
from .names import name_key
from .options import Options
from .source import Source
from .threads import thread_map

LONG_COLUMN = 50_000  # On fewer rows, the work is mostly Python's, which threads only slow down.
# A number is taken for a date within so many years of the training file's, or else in these years.
SERIAL_MARGIN, SERIAL_YEARS = 20, (1900.0, 2099.0)
_NOUNS = {"number": "a number", "date": "a date", "duration": "a time", "boolean": "true or false"}


class Converted(NamedTuple):
    values: Any
    type: ColumnType
    note: Note | None = None


class Converter:
    """Converts one file's columns.

    Parameters
    ----------
    lines : ndarray of int
        The line on which each row starts.
    options : Options
        The user's options.
    like : Description
        The description of the training file, or an empty one.
    separator : str or None
        The separator, if the file is delimited text.
    needed : collection of str or None
        The columns that a model uses. An error in any other column leaves that column as text.
    """

    def __init__(
        self,
        lines: Array,
        options: Options,
        like: Description,
        separator: str | None,
        needed: Collection[Any] | None,
    ) -> None:
        self.lines, self.options, self.like = lines, options, like
        self.separator, self.needed = separator, needed
        self.missing = options.named_markers(like)
        self.missing_numbers = numbers_among(() if like.legacy else self.missing or ())
        self.markers = options.markers(like)

    def convert(self, sources: Mapping[Any, Source]) -> dict[Any, Converted]:
        given = {_find(name, sources): wanted for name, wanted in self.options.types.items()}

        def examine(name: Any) -> TextColumn | None:
            return self._text_column(name, sources[name], given.get(name))

        def finish(name: Any) -> Converted:
            if (column := columns[name]) is None:
                return self._unparsed(name, sources[name])
            try:
                return self._parse(column, sources[name], conventions)
            except ReadingError:
                if self._is_needed(name) or name in given:
                    raise
                return Converted(_text(column), ColumnType(name, "category"))

        with thread_map(len(self.lines) >= LONG_COLUMN) as each:
            columns = dict(zip(sources, each(examine, sources), strict=True))
            informative = [
                column
                for name, column in columns.items()
                if column is not None and (self._is_needed(name) or not self.like.legacy)
            ]
            conventions = Conventions(informative, self.options, self.like, self.separator)
            return dict(zip(sources, each(finish, sources), strict=True))

    def _is_needed(self, name: Any) -> bool:
        return self.needed is None or name in self.needed

    def _text_column(self, name: Any, source: Source, given: str | None) -> TextColumn | None:
        """The column's cells, ready to be parsed; None if it is to stay as it is."""
        before, stored = self.like.by_name.get(name), source.stored
        missing = None if self.missing is None else self.markers
        kind = TYPES[given].kind if given else before.kind if before else source.declared
        if source.typed is not None:
            held = _kind_of(source.typed)
            parse_text = held == "category" and kind not in (None, held) and not self.like.legacy
            if not (given or parse_text):
                return None
            stored = source.typed.notna().to_numpy() if held == "number" else None
        elif not given and (self.options.keeps_text(name) or self._was_text(before)):
            return None
        elif self.like.legacy and stored is not None:
            fractions = matches(source.texts, r"-?\d*\.\d.*") & stored
            missing = None if fractions.any() else missing
        if before and before.not_missing and self.options.missing is None:
            missing = (missing or MISSING_MARKERS) - set(before.not_missing)
        kinds: list[Kind] = [kind] if kind else []
        if before and not given and kind in ("number", "boolean"):
            # A schema does not tell numbers, booleans and durations apart.
            kinds += ["number", "boolean"] if self.like.format else ["boolean", "duration"]
        # Percentages are scaled by the median of the distinct values, which needs `Cells`.
        if stored is not None or (given and kind != "category") or (before and before.percent):
            cells, plain = Cells(source.written, missing, stored, kinds), None
        else:
            cells, plain = self._shortcut(source, missing, kinds)
        column = TextColumn(str(name), cells, self.lines, given, before, plain)
        return _with_serials_read(column, missing) if kind == "date" and plain is None else column

    def _shortcut(
        self, source: Source, missing: frozenset[str] | None, kinds: list[Kind]
    ) -> tuple[Cells, Any]:
        """An example and the column's values if they are plain, or else its cells and None."""
        parsed = source.parsed(missing or MISSING_MARKERS, as_text=kinds == ["category"])
        example = EXAMPLES[parsed.type]
        if parsed.type == TEXT:
            if kinds == ["category"] or (not kinds and are_words(parsed)):
                return example, parsed
            return Cells(joined(parsed), missing, None, kinds), None
        as_expected = kinds[:1] in ([], [example.kind])
        as_expected &= parsed.type != DECIMAL or self.options.decimal != ","
        if as_expected and (values := plain_values(parsed)) is not None:
            return example, values
        return Cells(source.written, missing, None, kinds), None

    def _was_text(self, before: ColumnType | None) -> bool:
        return self.like.legacy and before is not None and before.kind == "category"

    def _unparsed(self, name: Any, source: Source) -> Converted:
        if source.typed is None:
            text = pd.Series(pd.array(source.written, dtype="str"))
            return _categories(name, text.mask(text == ""))
        values, kind = self._without_missing(source.typed), _kind_of(source.typed)
        if kind == "category":
            return _categories(name, values)
        if kind == "number":
            numbers, before = values.to_numpy(float, na_value=np.nan), self.like.by_name.get(name)
            scaled = on_earlier_scale(numbers, np.zeros(len(numbers), bool), before, stored=False)
            described = ColumnType(str(name), kind, None, scaled.percent, *_range(scaled.values))
            return Converted(scaled.values if scaled.note else values, described, scaled.note)
        years = values.dt.year if values.dtype.kind == "M" else []
        return Converted(values, ColumnType(str(name), kind, None, None, *_range(years)))

    def _without_missing(self, values: pd.Series) -> pd.Series:
        if not self.missing or self.like.legacy:
            return values
        markers = self.markers - ({""} - set(self.missing))  # Here a blank is not always missing.
        if isinstance(values.dtype, pd.CategoricalDtype):
            levels = values.cat.categories
            return values.cat.remove_categories(levels[levels.astype("str").isin(markers)])
        if _kind_of(values) == "number":
            return values.mask(values.astype(float).isin(self.missing_numbers))
        return values.mask(values.astype("str").str.strip().isin(markers))

    def _parse(self, column: TextColumn, source: Source, conventions: Conventions) -> Converted:
        cells, described, note = column.cells, ColumnType(column.name, column.cells.kind), None
        if cells.kind == "category":
            # A declared category gets that dtype, or its digits would be taken for numbers.
            declared = column.given or source.declared
            text = _text(column)
            return Converted(text.astype("category") if declared else text, described)
        if column.plain is not None:
            return self._plain(column, conventions)
        fits = cells.fits(cells.kind)
        if cells.kind == "number":
            mark = conventions.decimal_mark(column)
            fits = cells.numbers.fits_with(mark or ".")
            values, described, note = self._numbers(column, mark)
        elif cells.kind == "date":
            (values, described), note = self._dates(column, conventions), column.note
        elif cells.kind == "duration":
            values = cells.durations.parse()
        else:
            values = matches(cells.values, "(?i:true)")[fits]
        known = column.given or (column.before and self.needed is not None)
        if known and not fits.all():
            problem = f"is not {_NOUNS[cells.kind]}. Correct it, or list it as a missing value."
            raise column.error(~fits, problem, "missing")
        return Converted(_expand(cells, values, fits), described, note)

    def _plain(self, column: TextColumn, conventions: Conventions) -> Converted:
        if column.cells.kind == "date":
            values, order = column.plain, conventions.date_order(column)
            return Converted(values, ColumnType(column.name, "date", order, None, *_years(values)))
        values, mark = self._without_markers(column.plain), conventions.decimal_mark(column)
        return Converted(values, ColumnType(column.name, "number", mark, None, *_range(values)))

    def _without_markers(self, numbers: Array) -> Array:
        if len(self.missing_numbers) and (absent := np.isin(numbers, self.missing_numbers)).any():
            return np.where(absent, np.nan, numbers)
        return numbers

    def _numbers(self, column: TextColumn, mark: str | None) -> Converted:
        numbers, before = column.cells.numbers, column.before
        values = self._without_markers(numbers.parse(mark or "."))
        has_sign = numbers.percentages[numbers.fits_with(mark or ".")]
        # A workbook holds 0.05 for 5%, and so must a cell beside it that was typed as text.
        typed_beside = (
            has_sign.any() and numbers.stored.any() and np.median(abs(values[~has_sign])) <= 1
        )
        if column.given == "fraction" or (typed_beside and not self.like.legacy):
            scaled = as_fractions(values, has_sign)
            values, has_sign = scaled.values, np.zeros_like(has_sign)
        else:
            scaled = Scaled(values, "points" if has_sign.any() else None)
        if before is not None and not column.given:
            stored = self.like.format == "workbook" if has_sign.any() else numbers.stored.any()
            scaled = on_earlier_scale(values, has_sign, before, bool(stored))
        described = ColumnType(column.name, "number", mark, scaled.percent, *_range(scaled.values))
        return Converted(scaled.values, described, scaled.note)

    def _dates(self, column: TextColumn, conventions: Conventions) -> tuple[Array, ColumnType]:
        dates, order = column.cells.dates, None
        if not dates.fits.any():
            return np.array([], "datetime64[us]"), ColumnType(column.name, "date")
        order = conventions.date_order(column)
        any_order = order if order in dates.possible else min(dates.likely)
        values = dates.parse(any_order, conventions.earliest_year(column, any_order))
        if np.isnat(values).any():
            wrong = np.zeros_like(dates.fits)
            wrong[dates.fits] = np.isnat(values)
            raise column.error(wrong, "is not a real date. Correct or blank it.")
        return values, ColumnType(column.name, "date", order, None, *_years(values))


def _with_serials_read(column: TextColumn, missing: frozenset[str] | None) -> TextColumn:
    """A column that is known to hold dates, which a spreadsheet may have saved as numbers."""
    cells, before, (first, last) = column.cells, column.before, SERIAL_YEARS
    if not column.given and before and before.low is not None and before.high is not None:
        first, last = before.low - SERIAL_MARGIN, before.high + SERIAL_MARGIN
    if cells.dates.fits.all() or (texts := from_serials(cells.values, first, last)) is cells.values:
        return column
    at = pc.index(pc.equal(texts, cells.values), False).as_py()
    note = Note(
        f"In {column.name!r}, numbers are read as a spreadsheet's dates: {cells.values[at]} is "
        f"{texts[at].as_py()[:10]}."
    )
    is_value = np.isin(np.arange(len(cells.texts)), cells.places)
    written = pc.replace_with_mask(cells.texts, is_value, texts).take(cells.codes)
    return replace(column, cells=Cells(written, missing, None, ["date"]), note=note)


def _find(wanted: str, names: Collection[Any]) -> Any:
    if wanted in names:
        return wanted
    if len(alike := [name for name in names if name_key(str(name)) == name_key(str(wanted))]) == 1:
        return alike[0]
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(names):
        return list(names)[int(wanted) - 1]
    hint = did_you_mean(str(wanted), map(str, names))
    raise ReadingError(f"No column is called {wanted!r}. {hint}".strip(), "types")


def _kind_of(values: pd.Series) -> Kind:
    kinds: dict[str, Kind] = {
        "integer": "number", "floating": "number", "decimal": "number", "boolean": "boolean",
        "datetime64": "date", "datetime": "date", "date": "date", "period": "date",
        "timedelta64": "duration", "timedelta": "duration", "time": "duration",
    }  # fmt: skip
    return kinds.get(types.infer_dtype(values, skipna=True), "category")


def _text(column: TextColumn) -> pd.Series:
    if (cells := column.cells) is EXAMPLES[TEXT]:
        texts = pa.chunked_array(map(normalise_all, column.plain.chunks))
    elif (texts := normalise_all(cells.texts)) is cells.texts and cells.present.all():
        texts = cells.column
    else:
        texts = texts.take(np.ma.array(cells.codes, mask=~cells.present[cells.codes]))
    return pd.Series(pd.array(texts, dtype="str"), copy=False)


def _categories(name: Any, values: pd.Series) -> Converted:
    """A column of categories in which markers such as "NA" are values, and not missing."""
    is_text = isinstance(values.dtype, pd.StringDtype | pd.CategoricalDtype)
    markers = set(values[values.isin(MISSING_MARKERS - {""})]) if is_text else set()
    return Converted(values, ColumnType(str(name), "category", not_missing=tuple(sorted(markers))))


def _expand(cells: Cells, values: Array, fits: Array) -> Any:
    """Expand the parsed distinct values to all rows. Invalid ones stay text, to be reported."""
    if len(values) == len(cells.texts):
        return values.take(cells.codes)
    places = np.full(len(cells.texts), -1)
    places[cells.places[fits]] = np.arange(len(values))
    known = pd.array(values, dtype="boolean") if values.dtype == bool else values
    expanded = pd.api.extensions.take(known, places, allow_fill=True)
    if not fits.all():
        expanded = pd.Series(expanded).astype(object).to_numpy(copy=True)
        expanded[cells.places[~fits]] = cells.values.filter(~fits).to_pylist()
        return pd.Series(expanded.take(cells.codes), dtype=object)
    return expanded.take(cells.codes)


def _range(values: Any) -> tuple[float | None, float | None]:
    """The least and the greatest finite value."""
    if not len(values := np.asarray(values)):
        return None, None
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if not np.isfinite([low, high]).all():
        return _range(values[np.isfinite(values)])
    return low + 0.0, high + 0.0  # Adding zero turns -0.0 into 0.0.


def _years(dates: Array) -> tuple[float | None, float | None]:
    ends = np.array([np.fmin.reduce(dates), np.fmax.reduce(dates)])
    return _range(years_of(ends[~np.isnat(ends)]))
