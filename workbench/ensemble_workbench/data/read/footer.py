"""The bottom of a table: notes, and lines with the totals or means of the rows above them."""

import re
from math import prod
from typing import NamedTuple

import numpy as np

from ...typing import Array
from ..messages import ReadingError
from .evidence import Evidence
from .grid import Grid
from .options import Options

MAX_SAMPLE_LINES = 30
MAX_SUMMARIES = 5
# A line with such a label is a total even if the sum differs, as rows may have been filtered out.
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum:?", re.IGNORECASE)
# Thresholds on the probability that an ordinary row matches the sums or means by chance.
P_ASK = 5e-3  # Below this, the user is asked.
P_DROP_IF_INCOMPLETE = 1e-3  # Below this, the line is dropped if it also lacks a cell.
P_DROP = 1e-5  # Below this, the line is dropped.


class Match(NamedTuple):
    kind: str | None = None  # "sum", "mean", or "large" for what may be a sum of other rows.
    chance: float = 1.0  # The probability that an ordinary value matches so well.


def find_footer(grid: Grid, rows: Array, options: Options) -> list[int]:
    """Those of `rows`, the positions of the lines below the header, that are notes or totals."""
    if len(rows) < 2:
        return []
    tail = min(len(rows), MAX_SAMPLE_LINES, max(8, 500 // len(grid.columns)))
    sample = np.union1d(rows[:tail], rows[-tail:])
    evidence, kept = Evidence(grid, sample), np.isin(grid.lines[sample], list(options.keep_lines))
    end = _start_of_notes(grid, sample, evidence, len(sample) - tail)
    footer = [line for line in range(end, len(sample)) if not kept[line]]
    # A line of totals has no category or id like a row's, and has a word or a blank.
    unusual = (evidence.n_recurring == 0) & (evidence.n_values > 0) & ~kept
    unusual &= ~evidence.is_value[:, evidence.present[:end].any(axis=0)].all(axis=1)
    start = end
    while (
        start > max(2, end - MAX_SUMMARIES) and unusual[start - 1] and not evidence.n_ids(start - 1)
    ):
        start -= 1
    if start < end:
        footer += _summaries(grid, rows, sample, evidence, range(start, end))
    return sample[footer].tolist()


def _start_of_notes(grid: Grid, sample: Array, evidence: Evidence, first: int) -> int:
    """Notes stand apart, by a blank line or by having few cells, and are unlike rows."""
    n_filled, widths = grid.n_filled[sample], grid.widths[sample]
    usual = np.quantile(n_filled, 0.75, method="higher")
    after_blank = (grid.n_filled[sample - 1] == 0) & (usual > 2)
    ragged = widths != widths.max() - np.bincount(widths)[::-1].argmax()  # Ties go to the wider.
    unlike = (evidence.n_for == 0) & (
        (n_filled == 1) | (evidence.n_words > 0) | ragged & after_blank
    )
    unlike |= after_blank & ragged & (2 * n_filled <= usual) & (evidence.n_recurring == 0)
    start = len(sample)
    while start > max(first, 1) and unlike[start - 1]:
        start -= 1
    apart = after_blank | ragged | ((evidence.n_words > 0) & (n_filled == 1) & (usual > 2))
    return next((i for i in range(start, len(sample)) if apart[i]), len(sample))


def _summaries(
    grid: Grid, rows: Array, sample: Array, evidence: Evidence, lines: range
) -> list[int]:
    """Those of `lines` from the first that holds totals or means of the rows above it."""
    usually_filled = evidence.present[: lines[0]].mean(axis=0) > 0.9
    irregular = (evidence.n_words > 0) | (usually_filled & ~evidence.present).any(axis=1)
    irregular |= evidence.n_ids(lines[0] - 1) > 0  # The rows have ids, which these lack.
    columns = np.flatnonzero(evidence.numeric & evidence.is_value[lines].any(axis=0))
    rows = rows[rows <= sample[lines[-1]]]
    numbers = {column: grid.numbers(rows, column) for column in columns[:12].tolist()}
    found: list[int] = []
    for line in lines:
        at = line - lines.stop  # Counted from the end.
        matches = [
            _match(values[at], evidence.cells[line, column], values[: at - len(found)])
            for column, values in numbers.items()
            if evidence.is_value[line, column]
        ]
        kinds, chance = [one.kind for one in matches], prod(one.chance for one in matches)
        mostly_matches = 2 * (kinds.count("sum") + kinds.count("mean")) > len(kinds)
        words = evidence.cells[line, evidence.present[line] & ~evidence.is_value[line]]
        named = len(words) == 1 and bool(_TOTAL.fullmatch(words[0]))
        if found or named:
            certain = (
                irregular[line] or mostly_matches or (named and evidence.cells[line, 0] == words[0])
            )
        elif irregular[line] and (mostly_matches or "sum" in kinds):
            certain = evidence.n_words[line] or chance <= (
                P_DROP_IF_INCOMPLETE if "sum" in kinds else P_DROP
            )
        else:
            certain = mostly_matches and chance <= P_DROP
        large = irregular[line] and set(kinds) == {"large"}
        suspect = chance <= (
            P_ASK if mostly_matches else P_DROP_IF_INCOMPLETE if "sum" in kinds else 0
        )
        suspect &= line == lines[-1] or irregular[line] or "sum" in kinds
        if certain:
            found.append(line)
        elif found or named or large or suspect:
            raise ReadingError(
                f"Line {grid.lines[sample[line]]} ({evidence.preview(line)}) could be a row, or "
                "sum up the rows above it. Say whether to skip it or keep it.",
                "skip_lines",
            )
    return found


def _match(value: float, written: str, above: Array) -> Match:
    """Whether a value is the sum or the mean of those above it."""
    above = above[np.isfinite(above)]
    if np.count_nonzero(above) < 2 or not value or not np.isfinite(value):
        return Match()
    decimals = re.search(r"[.,](\d+)\D*$", written) if value % 1 else None
    rounding = max(0.51 * 10.0 ** -len(decimals[1]) if decimals else 0, 1e-9 * abs(value))
    # Each of the rows may have been rounded after the sum was taken.
    is_sum = abs(above.sum() - value) <= rounding * np.sqrt(len(above))
    if not is_sum and len(above) >= 10 and value > len(above) / 4 * np.abs(above).max():
        return Match("large")
    if not is_sum and (abs(above.mean() - value) > rounding or value in above):
        return Match()
    # An ordinary value could be any multiple of the column's step within its range.
    values = np.append(above, value)
    step, span = _step(values), max(np.ptp(values), rounding)
    one_step = max(step, rounding) / span
    if is_sum:  # The further it stands out from the rows, the less likely it is to be one.
        return Match("sum", one_step * np.abs(above).max() / np.abs(values).max())
    if decimals and step < _step(above):  # A row seldom has more decimals than all others.
        one_step = 2 * rounding / span / len(values)
    return Match("mean", min(1, 3 * one_step))  # Values are denser near their mean.


def _step(values: Array) -> float:
    """The largest number of which all are multiples."""
    return float(np.gcd.reduce((1e6 * values.clip(-1e12, 1e12)).round().astype(np.int64)) / 1e6)
