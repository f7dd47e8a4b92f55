"""The top of a table: which line names the columns, and which lines below it are not rows."""

import re
import zlib
from dataclasses import dataclass, field

import numpy as np

from ...typing import Array
from ..cells.texts import MISSING_MARKERS
from ..description import Description, Kind
from ..messages import ReadingError
from .evidence import Evidence
from .grid import Grid
from .names import name_key
from .options import Options

MAX_SAMPLE_LINES = 100
MAX_TITLES = 1000
MAX_HEADER_LINES = 30
MAX_CANDIDATES = 20  # So many lines are searched for the names that an earlier file had.
MAX_EXAMINED_ROWS = MAX_TITLES + MAX_HEADER_LINES + MAX_SAMPLE_LINES
_UNIT = re.compile(
    r"[(\[].*[)\]]|\S*[/%°$€£µ²³]\S*|[kcmnud]?(?:m|g|l|s|w|v|pa|hz|j|cal|mol|wh)[23]?|eur|usd|gbp"
    r"|h|min|sec|days?|years?|yrs?|pcs|pieces|count|units?|deg[cf]?|ft|in|lbs?|ppm|bpm|mmhg"
    r"|int(?:eger)?\d*|float\d*|double|real|numeric|number|date",
    re.IGNORECASE,
)
_ORANGE_TYPES: dict[str, Kind | None] = {
    "c": "number", "continuous": "number", "n": "number", "numeric": "number",
    "d": "category", "discrete": "category", "categorical": "category",
    "s": None, "string": None, "text": None, "t": None, "time": None, "": None,
}  # fmt: skip
_ORANGE_FLAGS = re.compile(r"(?s)(?:(?:class|meta|ignore|weight|[cmiw]|-dc .*|\S+=.*)(?: +|$))*")


@dataclass
class Header:
    """The positions of the header and the first row in the grid, and what the header declares."""

    names: int | None  # The line of column names, if there is one.
    first_row: int
    kinds: dict[int, Kind] = field(default_factory=dict)
    target: int | None = None
    ignored: list[int] = field(default_factory=list)


def sample_size(grid: Grid) -> int:
    return max(20, min(MAX_SAMPLE_LINES, 1500 // len(grid.columns)))


def checksum(cells: Array) -> int:
    """A checksum of a line that ignores the order of its cells, and blank ones."""
    return zlib.crc32("\0".join(sorted(filter(None, cells))).encode())


def find_header(grid: Grid, used: Array, options: Options, like: Description) -> Header:
    """Find the header among `used`, the positions of the lines not blank or skipped."""
    if options.header_line is not None:
        named = np.flatnonzero(grid.lines[used] == options.header_line)
        if not len(named):
            problem = f"Line {options.header_line} is blank, skipped or past the end of the file."
            raise ReadingError(f"{problem} Name the header's line.", "header_line")
        start: int | None = int(named[0])
    else:
        start = _known_names(grid, used, like) if options.header is not False else None
    certain = start is not None
    start = _after_titles(grid, used, options) if start is None else start
    rows = used[start : start + sample_size(grid)]
    if options.header is False:
        return Header(None, _first_row(grid, used, rows, like))
    if orange := _orange_header(grid, rows):
        return orange
    evidence = Evidence(grid, rows, _known_kinds(grid, rows[0] if certain else None, like))
    if not certain and (line := _line_of_names(grid, rows, evidence, options)):
        rows = used[start + line : start + line + sample_size(grid)]
        evidence = Evidence(grid, rows)
    kept = grid.lines[rows[0]] in options.keep_lines
    if not (certain or options.header or (not kept and _is_header(evidence, like))):
        return Header(None, _first_row(grid, used, rows, like))
    last = 0
    for line, number in enumerate(grid.lines[rows[1:]], 1):
        if number in options.keep_lines or not _is_subheader(evidence, line, number, like):
            break
        last = line
    return Header(rows[0], rows[last] + 1)


def has_all_candidates(grid: Grid, rows: Array, like: Description) -> bool:
    """Whether the search for an earlier file's names would end among these rows, or above them."""
    return len(_candidates(grid, rows, _name_keys(like))) == MAX_CANDIDATES


def _name_keys(like: Description) -> set[str]:
    return {name_key(name) for name in like.by_name if like.header}


def _candidates(grid: Grid, used: Array, known: set[str]) -> Array:
    wide_enough = 2 * grid.n_filled[used] >= min(len(known), len(grid.columns))
    return np.flatnonzero(wide_enough)[:MAX_CANDIDATES]


def _known_names(grid: Grid, used: Array, like: Description) -> int | None:
    """The first line with the most of the names that an earlier file had."""
    if not (known := _name_keys(like)):
        return None
    candidates = _candidates(grid, used, known)
    found = [len(known.intersection(map(name_key, line))) for line in grid.cells(used[candidates])]
    if not found or 2 * max(found) < min(len(known), len(grid.columns)):
        return None
    return int(candidates[np.argmax(found)])


def _known_kinds(grid: Grid, header: int | None, like: Description) -> list[Kind | None]:
    """What each column held in the earlier file, by its name or else by its place."""
    known = {name_key(one.name): one.kind for one in like.columns}
    if header is None:
        return [known.get(f"column{i + 1}") for i in range(len(grid.columns)) if not like.header]
    return [known.get(name_key(name)) for name in grid.cells(np.array([header]))[0]]


def _first_row(grid: Grid, used: Array, rows: Array, like: Description) -> int:
    """The first row of a file with no header, where apparent titles may be sparse rows."""
    above = used[used < rows[0]][-MAX_SAMPLE_LINES:]
    if not (first := len(above)):
        return int(rows[0])
    evidence = Evidence(grid, np.concatenate([above, rows]), _known_kinds(grid, None, like))
    had_no_title = not like.header and 1 not in like.skipped_lines
    only_label = evidence.present[:, -1] & ~evidence.present[:, 0]  # A title starts at the left.
    may_be_row = (evidence.n_words[:first] == 0) & (grid.widths[above] >= grid.widths[rows].min())
    while first and may_be_row[line := first - 1]:
        if not (evidence.n_for[line] or only_label[line] or had_no_title or evidence.n_ids(line)):
            if evidence.n_novel[line] or not grid.n_filled[above[line] + 1] or not like.header:
                break
            raise ReadingError(
                f"Line {grid.lines[above[line]]} ({evidence.preview(line)}) could be a row or a "
                "title. Say whether to skip it or keep it.",
                "skip_lines",
            )
        first = line
    return int(np.append(above, rows[0])[first])


def _after_titles(grid: Grid, used: Array, options: Options) -> int:
    """The position of the first line after the titles, which fill only a few cells."""
    n_filled = grid.n_filled[used]
    start = int((2 * n_filled > np.quantile(n_filled[:MAX_TITLES], 0.75, method="higher")).argmax())
    if not start:
        return 0
    # A row with many blanks is told from a title by a last cell that occurs again below.
    top = used[: start + MAX_SAMPLE_LINES]
    column = np.flatnonzero(grid.filled[:, top[start:]].any(axis=1))[-1]
    last = grid.columns[column].take(top).to_pylist()
    below, kept = set(last[start:]) - {""}, np.isin(grid.lines[top], list(options.keep_lines))
    kept |= (len(grid.columns) == 2) & ~grid.filled[0, top]  # pandas leaves its index unnamed
    return next((i for i in range(start) if last[i] in below or kept[i]), start)


def _line_of_names(grid: Grid, rows: Array, evidence: Evidence, options: Options) -> int:
    """Of the lines above the first rows, the one that could be the header."""
    n_filled, lines = grid.n_filled[rows], grid.lines[rows]
    full = n_filled >= np.median(n_filled[len(rows) // 2 :])
    plain_rows = np.flatnonzero((evidence.n_for > 0) & (evidence.n_against == 0) & full)
    end = min(plain_rows[1] if len(plain_rows) > 1 else len(rows) - 1, MAX_HEADER_LINES)
    header_like = (evidence.n_against > evidence.n_for) & (
        (evidence.n_words > 0) | (evidence.n_novel > 1)
    )
    header_like[1:] &= (evidence.n_recurring[1:] == 0) & ~np.isin(
        lines[1:], list(options.keep_lines)
    )
    header_like[0] |= evidence.n_for[0] == 0
    candidates = np.flatnonzero(header_like[:end]).tolist()
    widest = grid.widths[rows[end:]].max()
    candidates = [i for i in candidates if n_filled[i] <= widest] or candidates
    if not candidates:
        return 0
    best, *rivals = (i for i in candidates if n_filled[i] == n_filled[candidates].max())
    for rival in rivals:
        if (evidence.cells[rival] == evidence.cells[best]).all():
            continue
        apart = not grid.n_filled[rows[rival] - 1]
        if apart or _is_title(evidence, best):
            best = rival
        elif (
            rival > best + 1 or _is_rule(evidence, rival) or _explains_names(evidence, rival, best)
        ):
            break
        else:
            raise _which_header(evidence, lines, best, rival)
    if best and best - 1 in plain_rows and evidence.n_recurring[best - 1]:
        raise _which_header(evidence, lines, best - 1, best)
    return int(best)


def _which_header(evidence: Evidence, lines: Array, first: int, second: int) -> ReadingError:
    return ReadingError(
        f"The header could be line {lines[first]} ({evidence.preview(first)}) or line "
        f"{lines[second]} ({evidence.preview(second)}). Say which line names the columns.",
        "header_line",
    )


def _is_title(evidence: Evidence, line: int) -> bool:
    cells = [cell for cell in evidence.cells[line] if cell]
    return bool(
        evidence.is_value[line].any()
        or 3 * len(set(cells)) <= 2 * len(cells)  # These name groups of columns.
        or cells[0].startswith("# ")
        or any(cell.endswith(":") or ": " in cell for cell in cells[:2])
    )


def _is_rule(evidence: Evidence, line: int) -> bool:
    """Whether a line holds only dashes or the like, under the names of several columns."""
    return evidence.cells.shape[1] > 1 and not "".join(evidence.cells[line]).strip("-=_+:")


def _explains_names(evidence: Evidence, line: int, names: int) -> bool:
    """Whether a line gives the units, types or survey questions of the names above it."""
    over_numbers = evidence.cells[line, evidence.numeric & evidence.present[line]]
    if 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in over_numbers) >= max(len(over_numbers), 1):
        return True
    above, below = (sum(" " in cell for cell in evidence.cells[i]) for i in (names, line))
    repeats = len(set(over_numbers)) < len(over_numbers)
    return (
        repeats
        or _is_survey_export(evidence)
        or (not above and 2 * below >= evidence.present[line].sum())
    )


def _is_survey_export(evidence: Evidence) -> bool:
    """Qualtrics writes the names, the questions, and a line of ids in JSON."""
    return any(cell.startswith('{"ImportId"') for cell in evidence.cells[1:3].ravel())


def _is_header(evidence: Evidence, like: Description) -> bool:
    """Whether the first line differs in kind from the lines below it."""
    first = evidence.cells[0]
    if not like.header:
        return bool(evidence.n_words[0] > evidence.n_for[0])
    if len(evidence.cells) == 1:
        return not evidence.is_value[0].any()
    if _has_unnamed_index(evidence):
        index, n_rows = evidence.cells[1:, 0], len(evidence.cells) - 1
        unlike_rows = len(first) > 2 or "0" not in evidence.cells[1:, 1]
        if _count_up(index) or (unlike_rows and len(set(index)) == n_rows >= 10):
            return True
    elif len(first) > 2 and _count_up(first):
        if not (evidence.cells[1:] == first).any(axis=0).all():
            return True  # These are pandas' default column names.
    elif evidence.n_values[0]:
        if evidence.n_words[0] and evidence.n_against[0] >= evidence.n_for[0]:
            return True
        if evidence.n_against[0] <= evidence.n_recurring[0] + evidence.n_ids(0):
            return False
    elif not evidence.n_words[0]:
        if evidence.n_recurring[0] > evidence.n_novel[0]:
            return False
        # A row has ids and missing values, but a name can look like either.
        over_numbers = first[1:][evidence.numeric[1:]]  # pandas leaves its index unnamed.
        hints = evidence.n_ids(0) + sum(cell in MISSING_MARKERS for cell in over_numbers)
        if not hints or evidence.n_recurring[0] + hints < evidence.n_novel[0]:
            return True
    elif evidence.n_against[0] > evidence.n_recurring[0]:
        return True
    problem = f"The first line ({evidence.preview(0)}) could be a header or a row. Say which."
    raise ReadingError(problem, "header")


def _has_unnamed_index(evidence: Evidence) -> bool:
    """Whether it starts as pandas writes unnamed columns and their index: `,0` or `,0,1,2`."""
    first, index = evidence.cells[0], evidence.cells[1:, 0]
    if first[0] or not (evidence.n_values[0] and _count_up(first[1:])):
        return False
    return all(cell and not re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in index)


def _count_up(cells: Array) -> bool:
    return all(cell == str(i) for i, cell in enumerate(cells))


def _is_subheader(evidence: Evidence, line: int, number: int, like: Description) -> bool:
    if checksum(evidence.cells[line]) in like.subheaders:
        return True
    if _is_survey_export(evidence) and any(
        cell.startswith('{"ImportId"') for cell in evidence.cells[line:3].ravel()
    ):
        return True
    if _is_rule(evidence, line):
        return True
    if evidence.n_for[line] or any(
        re.match(r"\W*\d", cell) for cell in evidence.cells[line, evidence.numeric]
    ):
        return False
    if evidence.n_words[line] and (
        evidence.n_against[line] > 1 or _explains_names(evidence, line, 0)
    ):
        return True
    # Where the earlier file had one header line, new categories alone do not suggest a second.
    had_one_line = like.format is not None and not like.subheaders
    if evidence.n_words[line] or (evidence.n_novel[line] > 1 and not had_one_line):
        raise ReadingError(
            f"Line {number} ({evidence.preview(line)}) could be a row or part of the header. Say "
            "whether to skip it or keep it.",
            "skip_lines",
        )
    return False


def _orange_header(grid: Grid, rows: Array) -> Header | None:
    """Orange's three lines: names, types, and flags, which may all be blank."""
    if len(rows) < 3 or rows[1] != rows[0] + 1:
        return None
    types, flags = grid.cells(rows[1:3])
    flagged = all(map(_ORANGE_FLAGS.fullmatch, flags))
    last = rows[2] if flagged else rows[1] + 1
    if not grid.n_filled[last]:
        flags, flagged = np.full(len(types), ""), True
    listed = [" " in cell for cell in types]  # A categorical column may list its values.
    if not all(cell in _ORANGE_TYPES or lists for cell, lists in zip(types, listed, strict=True)):
        return None
    spelt_out = any(len(cell) > 1 and cell in _ORANGE_TYPES for cell in types)
    # Rows of a table of letters can look like both lines, but have no blanks and no words.
    if not (flagged and (spelt_out or any(len(cell) != 1 for cell in flags))):
        return None
    if not any(cell in _ORANGE_TYPES for cell in types if cell) and "class" not in flags:
        return None
    header = Header(rows[0], last + 1)
    for column, (cell, flag) in enumerate(zip(types, flags, strict=True)):
        if kind := _ORANGE_TYPES.get(cell, "category"):
            header.kinds[column] = kind
        if {"class", "c"} & set(flag.split()):
            header.target = column
        elif {"meta", "m", "ignore", "i", "weight", "w"} & set(flag.split()):
            header.ignored.append(column)
    return header
