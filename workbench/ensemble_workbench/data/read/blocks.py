"""Blocks of whole rows of delimited text, which Arrow reads straight into typed columns."""

import codecs
import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from ...typing import Array
from ..cells.plain import DECIMAL, LOCAL_TIME, WHOLE, ZONED_TIME, parse_as, parse_plain
from ..cells.texts import TEXT, Texts, trimmed, with_nulls
from . import bits
from .delimited import parse_options
from .quoting import is_strictly_quoted
from .text import with_line_feeds

SCAN_SIZE = 2**18  # So many bytes, and the masks made from them, fit in the processor's cache.
# A column's type only ever moves to the right.
_TYPES = [WHOLE, DECIMAL, LOCAL_TIME, ZONED_TIME, TEXT]
_REST_OF_ROW = rb'[^"\n]*(?:"[^"]*"[^"\n]*)*\n'
_REST = re.compile(_REST_OF_ROW), re.compile(rb'[^"]*"' + _REST_OF_ROW)  # Outside quotes, inside.


class IrregularError(Exception):
    """The text is not a regular table, so every one of its lines must be examined."""


@dataclass(frozen=True, eq=False)
class Block:
    """Whole rows, in which every quote mark and line break is where a program would put it."""

    data: bytes | memoryview
    size: int  # The number of bytes that it has in the file.
    quoted: bool
    n_lines: int
    lines: Array  # The line on which each row starts, from 0.

    @classmethod
    def of(cls, data: bytes | memoryview, separator: str) -> "Block":
        """The text must end in a line feed."""
        size = len(data)
        marks, feeds, returns = bits.places_of(data, '"\n\r')
        if returns.any() and (bits.after(returns) & ~feeds).any():
            raise IrregularError
        if data[:3] == codecs.BOM_UTF8:  # Arrow would drop it.
            raise IrregularError
        lines = np.arange(n_lines := bits.count(feeds))
        if quoted := bool(marks.any()):
            inside = bits.between_pairs(marks)
            edges = bits.places_of(data, separator)[0] | feeds | returns
            if not is_strictly_quoted(marks, inside, edges):
                raise IrregularError
            if (feeds & inside).any():
                at = bits.positions(feeds)
                ends_row = inside.view(np.uint8)[at // 8] >> at % 8 & 1 == 0
                lines = lines[np.roll(ends_row, 1)]
            if (returns & inside).any():
                data = with_line_feeds(data)
        return cls(data, size, quoted, n_lines, lines)

    def between(self, start: int, stop: int | None = None) -> bytes | memoryview:
        """The text of some lines."""
        bounds = np.append(0, bits.positions(bits.places_of(self.data, "\n")[0]) + 1)
        return self.data[bounds[start] : None if stop is None else bounds[stop]]


def first_block(data: memoryview, size: int, separator: str) -> Block:
    """The rows that start in the first `size` bytes."""
    n_marks = bits.count(bits.places_of(data[:size], '"'))
    if not (rest := _REST[n_marks % 2].match(data[size : 2 * size + 2**16])):
        raise IrregularError
    return Block.of(data[: size + rest.end()], separator)


def cut(data: memoryview, size: int, spare: int, separator: str) -> Iterator[Block]:
    """Blocks of about `size` bytes, which leave about `spare` bytes at the end."""
    while (left := len(data) - spare) > 0:
        yield (block := first_block(data, left // -(-left // size), separator))
        data = data[block.size :]


class BlockReader:
    """Reads blocks in which each row has a cell for every column.

    Parameters
    ----------
    separator : str
        The character between cells.
    types : list of Arrow types
        What each column is expected to hold. A cell that does not fit changes it for later blocks.
    markers : set of str
        The cells that become null.
    """

    def __init__(self, separator: str, types: Sequence[Any], markers: Set[str]) -> None:
        self.separator, self.types, self.markers = separator, list(types), markers
        self._names = [str(i) for i in range(len(types))]

    def typed(self, block: Block) -> Any:
        """The block as an Arrow table, with no spaces around its texts."""
        asked = wanted = self.types.copy()
        if WHOLE in wanted and self._may_hold_codes(block):
            asked = [TEXT if one == WHOLE else one for one in wanted]
        nulls = [*self.markers, *(f" {marker}" for marker in self.markers)]
        try:
            table = self._read(block, asked, nulls)
        except IrregularError:
            table = self._read(block, asked := [TEXT] * len(wanted), nulls)
        columns = table.columns
        for i in (i for i, one in enumerate(asked) if one == TEXT):
            columns[i] = self._parse(columns[i].chunk(0), i, wanted[i])
        return pa.table(columns, self._names)

    def written(self, block: Block) -> Any:
        """The block as an Arrow table of text."""
        return self._read(block, [TEXT] * len(self.types), [])

    def _parse(self, texts: Texts, column: int, wanted: Any) -> Any:
        if (bare := trimmed(texts)) is not texts:
            texts = with_nulls(bare.fill_null(""), self.markers)
        if wanted == TEXT:
            return texts
        if (parsed := parse_as(texts, wanted)) is None:
            parsed = parse_plain(texts)
            parsed = parsed if _TYPES.index(parsed.type) > _TYPES.index(wanted) else texts
            at = max(_TYPES.index(one) for one in (parsed.type, self.types[column]))
            self.types[column] = _TYPES[at]
        return parsed

    def _read(self, block: Block, types: list[Any], nulls: list[str]) -> Any:
        size = len(block.data) + 1
        try:
            return arrow_csv.read_csv(
                pa.BufferReader(block.data),
                arrow_csv.ReadOptions(column_names=self._names, use_threads=False, block_size=size),
                parse_options(self.separator, "doubled" if block.quoted else None),
                arrow_csv.ConvertOptions(
                    column_types=dict(zip(self._names, types, strict=True)),
                    null_values=nulls,
                    strings_can_be_null=bool(nulls),
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid as error:
            raise IrregularError from error

    def _may_hold_codes(self, block: Block) -> bool:
        """Whether any cell may be like 007 or 0x1F, which Arrow takes for whole numbers."""
        codes, separator = np.frombuffer(block.data, np.uint8), ord(self.separator)
        if re.match(rb"0[\dxX]", block.data):
            return True
        for start in range(0, len(codes), SCAN_SIZE):
            part = codes[start : start + SCAN_SIZE + 3]
            before, first, second, third = part[:-3], part[1:-2], part[2:-1], part[3:]
            found = before <= ord(",")  # So are tabs, line breaks, spaces and quote marks.
            if separator > ord(","):
                found |= before == separator
            found &= first == ord("0")
            found &= second >= ord("0")
            if found.any():  # In a time or a date, such as 08:30, one of -./: comes third.
                found &= (second != separator) & (third != ord(":")) & (third - ord("-") > 2)
                if found.any():
                    return True
        return False
