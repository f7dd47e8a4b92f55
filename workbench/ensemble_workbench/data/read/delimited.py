"""Delimited text: find its separator and quoting, and let Arrow split it into cells."""

import csv
import re
from collections import Counter, defaultdict
from dataclasses import replace
from io import StringIO
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from ...utils.limits import check_shape, require_memory
from ..cells import are_values
from ..cells.texts import TEXT, Texts, as_texts, to_numpy, trimmed
from ..description import Description
from .grid import Grid
from .names import name_key
from .quoting import QUOTED, count_lines, find_quoting
from .text import require_room, with_line_feeds

SEPARATORS = ("\t", ";", "|", ",")  # Commas lose a tie, as they may be decimal marks.
SPACES = " "  # This stands for any run of spaces and tabs.
MAX_SAMPLE_LINES = 200
BLOCK_SIZE = 2**21  # Arrow is faster, and needs less memory, if it splits so many bytes at a time.
_LINE = re.compile(rb"([^\r\n]*)(\r\n?|\n|)")
_PLACEHOLDER = "\x1f"  # This replaces a separator that Arrow does not accept.


def find_separator(
    data: memoryview, given: str | None, like: Description
) -> tuple[memoryview, str]:
    """The text without any hint of its separator, and that separator."""
    if hint := re.match(r'"?sep=(.)"?(?=\n)', head := first_lines(data)):  # Excel names it so.
        return data[len(hint[0].encode()) :], given or hint[1]
    return data, given or _likely_separator(head, like)


def split(text: bytes | memoryview, separator: str) -> Grid:
    """The cells of a text in UTF-8."""
    data = with_line_feeds(text)
    if len(separator.encode()) > 1:
        grid = _split(data.replace(separator.encode(), _PLACEHOLDER.encode()), _PLACEHOLDER)
        columns = [pc.replace_substring(cells, _PLACEHOLDER, separator) for cells in grid.columns]
        return replace(grid, columns=columns)
    spaced = separator == SPACES
    grid = _split(_single_spaced(data.decode()).encode() if spaced else data, separator)
    like_r = separator in " \t" or data.startswith(b'"')
    return replace(grid, may_have_row_names=like_r, hides_blanks=spaced)


def parse_options(separator: str, quoting: str | None, on_ragged: Any = None) -> Any:
    return arrow_csv.ParseOptions(
        delimiter=separator,
        quote_char='"' if quoting else False,
        escape_char="\\" if quoting == "escaped" else False,
        newlines_in_values=bool(quoting),
        ignore_empty_lines=False,
        invalid_row_handler=on_ragged,
    )


def _likely_separator(head: str, like: Description) -> str:
    """The separator that gives the expected columns, or else splits the first lines most evenly."""
    if like.separator and len(like.separator) > 1 and like.separator in head:
        return like.separator
    first = [like.separator] if like.separator and len(like.separator) == 1 else []
    rows = {one: _rows(head, one) for one in [*first, *SEPARATORS] if one in head or one in first}
    if expected := _giving_columns(head, rows, like):
        return expected
    scores = {one: _evenness(sample) for one, sample in rows.items()}
    if "\t" in scores:  # An unmatched quote mark must not hide the lines below it.
        literal = [line.split("\t") for line in head.split("\n") if line.strip()]
        scores["\t"] = max(scores["\t"], (_evenness(literal)[0], True))
    best = max(scores, key=scores.__getitem__, default=",")
    score = scores.get(best, (0, False))[0]
    if _is_spaced(head, score, best):
        return SPACES
    return best if score else next(iter(first), ",")


def _giving_columns(head: str, rows: dict[str, list[list[str]]], like: Description) -> str | None:
    """The separator that gives the training file's column names or, with no header, its width."""
    if not like.header:
        widths = len(like.columns), len(like.columns) - 1
        fitting = (one for one in rows if all(len(row) in widths for row in rows[one]))
        return next(fitting, None) if like.format else None
    if not (names := {name_key(name) for name in like.by_name}):
        return None
    found = {
        one: max((len(names.intersection(map(name_key, row))) for row in sample[:10]), default=0)
        for one, sample in rows.items()
    }
    if max(found.values(), default=0) > 1:
        return max(found, key=found.__getitem__)
    is_only_column = name_key(head.partition("\n")[0].strip('"')) in names
    return (like.separator or "\t") if is_only_column else None


def _is_spaced(head: str, rival: float, rival_separator: str) -> bool:
    """Whether spaces separate the cells, and are not merely inside them."""
    bare = re.sub(r'"[^"\n]*"|(?<!\S)-?\d+,\d+(?!\S)', "0", head)
    lines = [line for line in bare.split("\n") if line.strip()]
    if 2 * sum(bool(re.search("[,;|]", line)) for line in lines) >= len(lines):
        return False
    rows = [line.split() for line in lines]
    width, count = Counter(map(len, rows)).most_common(1)[0]
    if width < 2 or (count < 0.6 * len(rows) and len(rows) > 3):
        return False
    if not rival:  # It may be a single column of names, or of dates with times.
        last = [row for row in rows if len(row) == width][-1]
        whole, *parts = are_values(as_texts([" ".join(last), *last]))
        if whole:
            return "".join(last).isdigit()
        return any(parts) or (len(rows[0]) > 1 and (width > 3 or count == len(rows) > 2))
    score = _evenness(rows)[0]
    aligned = rival_separator == "\t" and re.search(r"\d  +-?\d", bare)
    return score > rival or (score == rival and bool(aligned or rival_separator not in bare))


def _evenness(rows: list[list[str]]) -> tuple[float, bool]:
    """A score for how many lines have the same width, and whether their quotes are balanced."""
    counts = [count for width, count in Counter(map(len, rows)).items() if width > 1]
    # A separator inside quotes leaves quote marks behind in the cells.
    clean = not any(cell.count('"') % 2 for row in rows[:30] for cell in row)
    return max(counts, default=0) + sum(counts) / 2, clean


def first_lines(data: bytes | memoryview) -> str:
    """The first lines of the text, and fewer of them if they are long."""
    head = ""
    for n, line in enumerate(islice(_LINE.finditer(data), MAX_SAMPLE_LINES)):
        head += line[1].decode() + "\n" * bool(line[2])
        if len(head) > 20_000 and n >= (20 if len(head) < 1_000_000 else 2):
            break
    return head


def _rows(head: str, separator: str) -> list[list[str]]:
    """The first lines that are not blank, split leniently."""
    head = _single_spaced(head) if separator == SPACES else head
    reader = csv.reader(StringIO(head), delimiter=separator, skipinitialspace=separator != SPACES)
    try:
        rows = list(islice(reader, MAX_SAMPLE_LINES))
    except csv.Error:  # A cell is longer than the csv module allows.
        rows = [line.split(separator) for line in head.split("\n")]
    return [row for row in rows if "".join(row).strip()]


def _single_spaced(text: str) -> str:
    text = text.replace("\t", " ")
    if '"' in text:
        text = re.sub(r'("(?:[^"\\\n]|\\.)*")|( ) +', r"\1\2", text)
    while '"' not in text and "  " in text:
        text = text.replace("  ", " ")
    return text.replace(" \n", "\n").replace("\n ", "\n").strip(" ")


def _split(data: bytes, separator: str) -> Grid:
    data = data if data.endswith(b"\n") else data + b"\n"
    widths = Counter(map(len, _rows(first_lines(data), separator)))
    check_shape(0, width := max(widths.most_common(1), default=(1,))[0])
    require_room(len(data), n_lines := count_lines(data), width)
    if b'"' not in data:
        return _grid(data, separator, width, None)
    data, quoting = find_quoting(data, separator)
    grid = None if quoting is None else _grid(data, separator, width, quoting)
    if grid is not None and (separator != "\t" or len(grid) == n_lines):
        return grid
    # Most programs write tabs with no quoting, so a quote mark there may be a mere character.
    widths = Counter(line.count("\t") + 1 for line in first_lines(data).split("\n") if line)
    literal = _grid(data, separator, widths.most_common(1)[0][0], None)
    if grid is not None and _n_ragged(grid) < _n_ragged(literal):
        return grid
    return replace(literal, columns=[_unquoted(cells) for cells in literal.columns])


def _n_ragged(grid: Grid) -> int:
    return len(grid) - int(np.bincount(grid.widths).max())


def _unquoted(cells: Texts) -> Texts:
    inside = pc.replace_substring(pc.utf8_slice_codeunits(cells, 1, -1), '""', '"')
    return pc.if_else(pc.match_substring_regex(cells, f"^{QUOTED['doubled']}$"), inside, cells)


def _grid(data: bytes, separator: str, width: int, quoting: str | None) -> Grid:
    """Split the text into cells. Arrow reads one width at a time, so the widths are merged."""
    others: dict[int, dict[int, str]] = defaultdict(dict)

    def set_aside(row: Any) -> str:
        others[row.actual_columns][row.number - 1] = row.text
        return "skip"

    columns = _columns(data, separator, width, quoting, set_aside)
    widths = np.full(len(columns[0]) + sum(map(len, others.values())), width)
    check_shape(len(widths), widest := max([width, *others]))
    if others:
        job = f"A table {widest:,} cells wide"
        require_memory(20 * len(widths) * widest, job, "Check its longest line.")
        parts = {width: columns}
        for n, rows in others.items():
            widths[list(rows)] = n
            parts[n] = _columns("\n".join([*rows.values(), ""]).encode(), separator, n, quoting)
        order = np.argsort(np.concatenate([np.flatnonzero(widths == n) for n in parts]))
        blank = pa.repeat(pa.scalar("", TEXT), len(widths))
        columns = [
            pa.concat_arrays(
                [part[i] if i < n else blank[: len(part[0])] for n, part in parts.items()]
            ).take(order)
            for i in range(widest)
        ]
    lines = np.arange(len(widths)) + 1
    if quoting and len(widths) != count_lines(data):
        breaks = np.sum([to_numpy(pc.count_substring(cells, "\n")) for cells in columns], axis=0)
        lines += breaks.cumsum() - breaks
    for i, cells in enumerate(columns):
        columns[i] = trimmed(cells)
    return Grid(columns, lines, widths)


def _columns(
    data: bytes, separator: str, width: int, quoting: str | None, on_ragged: Any = None
) -> list[Texts]:
    names = list(map(str, range(width)))

    def read(block_size: int) -> Any:
        return arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=block_size),
            parse_options(separator, quoting, on_ragged),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
        )

    try:
        columns: list[Texts] = read(min(len(data) + 1, BLOCK_SIZE)).columns
    except pa.ArrowInvalid:  # A row is longer than a block.
        columns = read(min(len(data) + 1, 2**30)).columns
    for i in range(width):  # Each column's blocks are freed before the next is joined.
        columns[i] = columns[i].combine_chunks()
        if len(data) > BLOCK_SIZE and (width - 1 - i) % (width // 4 + 1) == 0:
            pa.default_memory_pool().release_unused()  # Or Arrow keeps that memory for itself.
    return columns
