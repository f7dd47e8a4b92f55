"""How delimited text quotes its cells."""

import re

import pyarrow.compute as pc

from ...typing import Array
from ..cells.texts import as_one_text
from ..messages import ReadingError
from . import bits

# A quoted cell, in which a quote mark is doubled, or follows a backslash as R writes it.
QUOTED = {"doubled": r'"(?:[^"]|"")*"', "escaped": r'"(?:[^"\\]|\\.)*"'}


def find_quoting(data: bytes, separator: str) -> tuple[bytes, str | None]:
    """The text without spaces before quoted cells, and the key in `QUOTED` that fits it.

    The text must end in a line feed. Only among tabs may no quoting fit.
    """
    marks, feeds, separators = bits.places_of(data, f'"\n{separator}')
    if is_strictly_quoted(marks, bits.between_pairs(marks), feeds | separators):
        return data, "doubled"
    between = f"\\x{ord(separator):02x}"
    if separator != " " and any(f'{before} "'.encode() in data for before in (separator, *" \n")):
        # Arrow takes a quote mark after a space for part of the cell.
        data = re.sub(rf'(?m)(^|{between}) *("[^"]*(?:""[^"]*)*")'.encode(), rb"\1\2", data)
    records = {
        quoting: rf'(?:(?:{quoted} *|[^"\n{between}][^\n{between}]*|)[\n{between}])*'
        for quoting, quoted in QUOTED.items()
    }
    for quoting, pattern in records.items():
        if pc.match_substring_regex(as_one_text(data), rf"\A{pattern}\z")[0].as_py():
            return data, quoting
    if separator == "\t":
        return data, None
    end = re.match(records["doubled"].replace(")*", ")*+"), text := data.decode())
    line = text.count("\n", 0, end.end() if end else 0) + 1
    raise ReadingError(f"Line {line} has a quote mark that is not closed, or is out of place.")


def count_lines(data: bytes) -> int:
    return bits.count(bits.places_of(data, "\n"))


def is_strictly_quoted(marks: Array, inside: Array, edges: Array) -> bool:
    """Whether each quote mark starts a cell, ends one or is doubled, as most programs write.

    These are sets of `bits`: the marks, the places between pairs of them, and those that can end a
    cell. The text must end in a line feed.
    """
    allowed = edges | marks
    starts = bits.after(allowed)
    starts[0] |= 1
    misplaced = (marks & inside & ~starts) | (bits.after(marks & ~inside) & ~allowed)
    return bits.count(marks) % 2 == 0 and not misplaced.any()
