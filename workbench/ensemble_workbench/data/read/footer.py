"""The bottom of a table: notes, and lines that sum up the rows above them."""

import re

import numpy as np

from ...kernels.jit import Array
from ..cells import Cells
from ..messages import ReadingError
from .evidence import Evidence
from .grid import Grid
from .options import Options

TAIL = 30
MAX_SUMMARIES = 5
# These need no proof by arithmetic, which fails if some of the rows were filtered out.
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum:?", re.IGNORECASE)


def find_footer(grid: Grid, rows: Array, options: Options) -> list[int]:
    """Those of `rows`, the positions of the lines below the header, that are no rows."""
    if len(rows) < 2:
        return []
    tail = min(len(rows), TAIL, max(8, 500 // len(grid.columns)))
    some = np.union1d(rows[:tail], rows[-tail:])
    seen, kept = Evidence(grid, some), np.isin(grid.lines[some], list(options.keep_lines))
    end = _start_of_notes(grid, some, seen, len(some) - tail)
    footer = [line for line in range(end, len(some)) if not kept[line]]
    # A summary has no category that a row has, and a word or a blank somewhere.
    odd = (seen.familiar == 0) & (seen.values > 0) & ~kept
    odd &= ~seen.is_value[:, seen.present[:end].any(axis=0)].all(axis=1)
    start = end
    while start > max(2, end - MAX_SUMMARIES) and odd[start - 1]:
        start -= 1
    if start < end:
        footer += _summaries(grid, rows, some, seen, range(start, end))
    return some[footer].tolist()


def _start_of_notes(grid: Grid, some: Array, seen: Evidence, first: int) -> int:
    """Notes stand apart, by a blank line or by having few cells, and are unlike rows."""
    n_filled, widths = grid.n_filled[some], grid.widths[some]
    usual = np.quantile(n_filled, 0.75, method="higher")
    after_blank = (grid.n_filled[some - 1] == 0) & (usual > 2)
    ragged = widths != widths.max() - np.bincount(widths)[::-1].argmax()  # in a tie, the wider
    unlike = (seen.pro == 0) & ((n_filled == 1) | (seen.words > 0) | ragged & after_blank)
    unlike |= after_blank & ragged & (2 * n_filled <= usual) & (seen.familiar == 0)
    start = len(some)
    while start > max(first, 1) and unlike[start - 1]:
        start -= 1
    apart = after_blank | ragged | ((seen.words > 0) & (n_filled == 1) & (usual > 2))
    return next((i for i in range(start, len(some)) if apart[i]), len(some))


def _summaries(grid: Grid, rows: Array, some: Array, seen: Evidence, lines: range) -> list[int]:
    """The last of `lines`, from the first that sums up the rows above it."""
    usually_filled = seen.present[: lines[0]].mean(axis=0) > 0.9
    misshapen = (seen.words > 0) | (usually_filled & ~seen.present).any(axis=1)
    columns = np.flatnonzero(seen.numeric & seen.is_value[lines].any(axis=0))
    rows = rows[rows <= some[lines[-1]]]
    numbers = {column: _numbers(grid, rows, column) for column in columns[:12]}
    for line in lines:
        n_above = len(rows) - (lines.stop - line)
        verdicts = [
            _sums_up(values[n_above], seen.cells[line, column], values[:n_above])
            for column, values in numbers.items()
            if seen.is_value[line, column]
        ]
        sums, weak = verdicts.count("sum"), verdicts.count("weak")
        most = 2 * (sums + weak) > len(verdicts)
        words = seen.cells[line, seen.present[line] & ~seen.is_value[line]]
        named = len(words) == 1 and _TOTAL.fullmatch(words[0])
        if named or (sums and (most or misshapen[line])):
            return [one for one in range(line, lines.stop) if one == line or misshapen[one]]
        if most and misshapen[line : lines.stop].all() and n_above > 2:
            return list(range(line, lines.stop))
        large = misshapen[line] and set(verdicts) == {"large"}
        if sums or large or (most and weak > 1 and line == lines[-1]):
            raise ReadingError(
                f"Line {grid.lines[some[line]]} ({seen.shown(line)}) could be a row, or sum up "
                "the rows above it. Say whether to skip it or keep it.",
                "skip_lines",
            )
    return []


def _numbers(grid: Grid, rows: Array, column: int) -> Array:
    stored = None if grid.stored is None else grid.stored[column, rows]
    cells = Cells(grid.columns[column].take(rows), stored=stored, kinds=["number"])
    mark = max(cells.numbers.possible)
    values = np.full(len(cells.texts), np.nan)
    values[cells.places[cells.numbers.fits_with(mark)]] = cells.numbers.parse(mark)
    return values[cells.codes]


def _sums_up(value: float, written: str, above: Array) -> str | None:
    """Whether a value is the sum of those above it.

    It is "sum" where that is no coincidence, "weak" for a mean or a sum that may be one, and
    "large" for what could be the sum of nearly the same rows.
    """
    above = above[np.isfinite(above)]
    if np.count_nonzero(above) < 2 or not value or not np.isfinite(value):
        return None
    decimals = re.search(r"[.,](\d+)\D*$", written) if value % 1 else None
    rounding = max(0.51 * 10.0 ** -len(decimals[1]) if decimals else 0, 1e-9 * abs(value))
    # Each of the rows may have been rounded after the sum was taken.
    if abs(above.sum() - value) <= rounding * np.sqrt(len(above)):
        plain = np.count_nonzero(above) > 3 and abs(value) > 1.5 * np.abs(above).max()
        return "sum" if plain else "weak"
    if len(above) >= 10 and value > len(above) / 4 * np.abs(above).max():
        return "large"
    new = decimals is not None and value not in above
    return "weak" if new and abs(above.mean() - value) <= rounding else None
