"""A long text whose middle is a regular table, so that Arrow can parse it straight away.

Titles, headers, totals and notes are looked for in the text's two ends, and the columns' types are
guessed there. Each guess is then checked on every row. If the middle has any line but a full row,
the whole text is split into a `Grid` instead. The result is the same either way.
"""

from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, fields
from functools import partial
from itertools import chain, tee
from threading import RLock
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...typing import Array
from ...utils.limits import check_shape
from ...utils.memo import Lazy
from ..cells import Cells
from ..cells.plain import DECIMAL, PLAIN_WHOLE, WHOLE, parse_as, parse_plain
from ..cells.texts import (
    MISSING_MARKERS,
    TEXT,
    Texts,
    are_among,
    are_filled,
    as_texts,
    distinct,
    joined,
    matches,
    to_numpy,
    trimmed,
    with_nulls,
)
from ..description import Description
from ..messages import ReadingError
from . import footer, header
from .blocks import Block, BlockReader, IrregularError, cut, first_block
from .delimited import SEPARATORS, first_lines, split
from .grid import Grid
from .layout import Layout, find_layout
from .options import Options
from .source import Source
from .text import require_room
from .threads import Map, thread_map

MIN_SIZE = 2**20  # A shorter text is split as quickly.
BLOCK_SIZE, BLOCK_SIZE_PER_COLUMN = 2**21, 2**13  # Arrow spends time on each column of each block.
SPARE_ROWS = 100  # Each end has room for about so many titles or notes.
TYPED_ROWS = 100  # The types are guessed from so many rows.


def read_long(
    data: memoryview, separator: str, options: Options, like: Description
) -> tuple[Layout, list[Source], Array] | None:
    """The layout of the ends, all columns, and each row's line; or None for any other text."""
    if len(data) < MIN_SIZE or separator not in SEPARATORS:
        return None
    try:
        with thread_map() as each:
            return _LongText(data, separator, options.markers(like), each).read(options, like)
    except (IrregularError, ReadingError):  # An error must be judged on the whole text.
        return None


@dataclass(frozen=True, eq=False, kw_only=True)
class _Ends(Grid):
    """A text's first and last lines. Totals are compared with the rows between them too."""

    all_numbers: Callable[[Array, int], Array]

    def numbers(self, rows: Array, column: int) -> Array:
        return self.all_numbers(rows, column)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Parsed(Source):
    """A column that Arrow has parsed. Its text is read again if it is needed."""

    column: Any
    markers: Set[str]
    text: Callable[[], list[Any]]  # It gives the text of every column.
    place: int

    @property
    def written(self) -> Texts:
        return trimmed(joined(self.text()[self.place]))

    def parsed(self, markers: Set[str], as_text: bool) -> Any:
        fits = markers == self.markers and (self.column.type == TEXT or not as_text)
        return self.column if fits else super().parsed(markers, as_text)


class _LongText:
    def __init__(self, data: memoryview, separator: str, markers: Set[str], each: Map) -> None:
        self.separator, self.each, self.head = separator, each, _head(data, separator)
        self.n_head = n_head = len(self.head.lines)
        sample = split(self.head.between(self.head.lines[-TYPED_ROWS]), separator)
        width = len(sample.columns)
        require_room(len(data), len(data) * n_head // self.head.size, width)
        self.reader = BlockReader(separator, _guess_types(sample, markers), markers)
        size = max(BLOCK_SIZE, BLOCK_SIZE_PER_COLUMN * width)
        spare = self.head.size * (footer.MAX_SAMPLE_LINES + SPARE_ROWS) // n_head
        # The threads read the middle while it is being cut, and while the ends are examined.
        blocks, to_read = tee(cut(data[self.head.size :], size, spare, separator))
        self.pending = each(self.reader.typed, to_read)
        self.blocks, self.tables = list(blocks), list[Any]()
        tail = bytes(data[sum(block.size for block in (self.head, *self.blocks)) :])
        self.ends = Block.of(b"".join([self.head.data, tail.removesuffix(b"\n"), b"\n"]), separator)
        # Among tabs, quote marks around a line break may be mere characters.
        if separator == "\t" and any(len(b.lines) < b.n_lines for b in (self.ends, *self.blocks)):
            raise IrregularError
        self.grid = split(self.ends.data, separator)
        if len(self.grid.columns) != width:
            raise IrregularError

    def read(self, options: Options, like: Description) -> tuple[Layout, list[Source], Array]:
        check_shape(len(self.grid) + sum(len(block.lines) for block in self.blocks), 0)
        lines = self.grid.lines.copy()
        lines[self.n_head :] += sum(block.n_lines for block in self.blocks)
        state: dict[str, Any] = {one.name: getattr(self.grid, one.name) for one in fields(Grid)}
        state["lines"] = lines
        ends = _Ends(**state, all_numbers=self._numbers)
        layout = find_layout(ends, options, like)
        rows = lines.searchsorted(layout.body.lines)
        named = np.flatnonzero(lines == layout.description.header_line)
        self._check_ends(ends, named, rows, like)

        n_above, middle = self.n_head - rows[0], self._lines_of_middle()
        starts = np.append(self.ends.lines, self.ends.n_lines)[[rows[0], rows[-1] + 1]]
        self.blocks.append(Block.of(self.ends.between(*starts), self.separator))
        self.pending = chain(self.pending, [self.reader.typed(self.blocks[-1])])
        columns = _in_order(self._typed(), n_above)
        no_rows = [""] * len(columns), *ends.cells(named)
        if any(self._may_have_row(columns, cells) for cells in no_rows):
            raise IrregularError

        text = Lazy(partial(_read_text, self.reader, self.blocks, n_above), RLock())
        sources: list[Source] = [
            _Parsed(column=column, markers=self.reader.markers, text=text, place=place)
            for place, column in enumerate(columns)
        ]
        left_out = set(range(len(columns))) - set(layout.places.values())  # These seemed blank.
        if any(are_filled(sources[place].written).any() for place in left_out):
            raise IrregularError
        return (
            layout,
            sources,
            np.concatenate([lines[rows[:n_above]], middle, lines[rows[n_above:]]]),
        )

    def _check_ends(self, ends: Grid, named: Array, rows: Array, like: Description) -> None:
        """Refuse unless `rows` are full and adjacent, and the middle could not have moved them."""
        if not (
            rows[-1] - rows[0] + 1 == len(rows)
            and (ends.widths[np.append(named, rows)] == len(ends.columns)).all()
            and rows[0] + header.MAX_EXAMINED_ROWS <= self.n_head
            and rows[-1] >= self.n_head + footer.MAX_SAMPLE_LINES
            and header.has_all_candidates(ends, rows[rows < self.n_head], like)
        ):
            raise IrregularError

    def _lines_of_middle(self) -> Array:
        firsts = 1 + np.cumsum([block.n_lines for block in (self.head, *self.blocks[:-1])])
        return np.concatenate([b.lines + at for b, at in zip(self.blocks, firsts, strict=True)])

    def _typed(self) -> list[Any]:
        """A table for each block. Those from before a column changed its type are read again."""
        tables, reader = self.tables, self.reader
        tables += self.pending
        while stale := [i for i, table in enumerate(tables) if table.schema.types != reader.types]:
            again = self.each(reader.typed, [self.blocks[i] for i in stale])
            for i, table in zip(stale, again, strict=True):
                tables[i] = table
        return tables

    def _numbers(self, rows: Array, column: int) -> Array:
        """As `Grid.numbers`, with the middle's among those of `rows`."""
        if self.reader.markers != MISSING_MARKERS or rows[-1] < self.n_head:
            raise IrregularError
        middle = pa.chunked_array([table.column(column).chunk(0) for table in self._typed()])
        outer, at = self.grid.columns[column].take(rows), rows.searchsorted(self.n_head)
        if middle.type == TEXT:
            texts = joined(pa.chunked_array([outer[:at], *middle.chunks, outer[at:]]))
            return Cells(texts, kinds=["number"]).numbers_or_nan()
        if "." not in (cells := Cells(outer, kinds=["number"])).numbers.possible:
            raise IrregularError
        inner = (
            to_numpy(middle) if middle.type in (WHOLE, DECIMAL) else np.full(len(middle), np.nan)
        )
        numbers = cells.numbers_or_nan()
        return np.concatenate([numbers[:at], inner, numbers[at:]])

    def _may_have_row(self, columns: list[Any], cells: Iterable[str]) -> bool:
        """Whether any row reads as these cells do."""
        found = True
        # A name seldom has the type of a column of numbers, which settles it at once.
        for column, cell in sorted(
            zip(columns, cells, strict=True), key=lambda p: p[0].type == TEXT
        ):
            parsed = parse_as(with_nulls(as_texts([cell]), self.reader.markers), column.type)
            if parsed is None:
                return False
            same = column.is_null(nan_is_null=True)
            if not parsed.is_null(nan_is_null=True)[0].as_py():
                same = pc.equal(column, parsed[0])
            if not pc.any(found := pc.and_(found, same)).as_py():
                return False
        return True


def _head(data: memoryview, separator: str) -> Block:
    """Enough of the first rows to find the header."""
    start, n_rows = first_lines(data), header.MAX_EXAMINED_ROWS + SPARE_ROWS
    size = len(start) * n_rows // (start.count("\n") or 1)
    while 3 * (size := size * 9 // 8) < len(data):
        if len((head := first_block(data, size, separator)).lines) >= n_rows:
            return head
        size = size * n_rows // len(head.lines)
    raise IrregularError


def _guess_types(sample: Grid, markers: Set[str]) -> list[Any]:
    # Wide tables mostly hold whole numbers, so those are found in all columns at once.
    codes, texts = distinct(pa.concat_arrays(sample.columns))
    fits = matches(texts, PLAIN_WHOLE) | are_among(texts, markers)
    return [
        WHOLE if fits[own].all() else parse_plain(with_nulls(cells, markers)).type
        for cells, own in zip(sample.columns, codes.reshape(-1, len(sample)), strict=True)
    ]


def _in_order(tables: list[Any], n_above: int) -> list[Any]:
    """The whole columns. The last table has the rows of both ends, `n_above` from the first."""
    *middle, outer = tables
    return pa.concat_tables([outer[:n_above], *middle, outer[n_above:]]).columns


def _read_text(reader: BlockReader, blocks: list[Block], n_above: int) -> list[Any]:
    with thread_map() as each:
        return _in_order(list(each(reader.written, blocks)), n_above)
