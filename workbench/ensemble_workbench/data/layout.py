"""Find the table inside a sheet of cells: its separator, its header, and where it starts."""

import csv
from collections import Counter
from collections.abc import Iterable, Sequence
from io import StringIO
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .cells import are_values
from .columns import BLANK_NUMBERS, MISSING_MARKS
from .limits import check_shape, require_memory
from .messages import ReadingError

SEPARATORS = ("\t", ";", "|", ",")  # in a tie, commas are more likely to be decimal marks
PEEK = 200


def find_separator(text: str) -> str:
    """The separator that cuts most of the first lines into the same number of cells."""

    def evenness(separator: str) -> tuple[float, bool]:
        try:
            rows = list(islice(_reader(text[:2_000_000], separator, strict=False), PEEK))
        except csv.Error:
            return 0, False
        widths = Counter(len(row) for row in rows if any(cell.strip() for cell in row))
        counts = [count for width, count in widths.items() if width > 1]
        # A separator inside quotes leaves quote marks behind in the cells.
        clean = not any(cell.count('"') % 2 for row in rows for cell in row)
        return max(counts, default=0) + sum(counts) / 2, clean

    scores = {separator: evenness(separator) for separator in SEPARATORS}
    return max(SEPARATORS, key=scores.__getitem__) if max(scores.values())[0] else ","


def split_cells(text: str, separator: str) -> pd.DataFrame:
    """Every cell as text, indexed by line. A line that ends early has NaN for its last cells."""
    reader, cells, ends, lines = _reader(text, separator, strict=True), [], [0], [0]
    try:
        for row in reader:  # one flat list, since millions of small ones keep the collector busy
            cells += row
            ends.append(len(cells))
            lines.append(reader.line_num)
    except csv.Error as error:
        raise ReadingError(
            f"Line {lines[-1] + 1} cannot be read ({error}). Look for a quote mark that is not "
            "closed."
        ) from None
    starts, widths = np.array(ends[:-1], np.intp), np.diff(ends)
    width = int(widths.max(initial=0))
    check_shape(len(widths), width)
    require_memory(
        10 * len(widths) * width, f"A table {width:,} cells wide", "Check its longest line."
    )
    flat = pd.array(cells, dtype="str")
    columns = {
        i: flat.take(np.where(i < widths, starts + i, -1), allow_fill=True) for i in range(width)
    }
    return pd.DataFrame(columns, index=pd.Index(lines[:-1]) + 1)


def cut_out(sheet: pd.DataFrame, header: bool | None) -> tuple[pd.DataFrame, list[str], list[int]]:
    """The table's cells, its column names, and the lines left out that are not empty."""
    marks = [pc.match_substring_regex(pa.array(cells.array), r"\S") for _, cells in sheet.items()]
    filled = _frame([pc.fill_null(mark, False) for mark in marks], sheet)
    n_cells = _frame([mark.is_valid() for mark in marks], sheet).sum(axis=1)
    used = filled.any(axis=1)
    after_gap = ~used.shift(fill_value=True)[used]
    sheet, filled, n_cells = sheet[used], filled[used], n_cells[used]
    if sheet.empty:
        raise ReadingError("The file is empty.")
    lines, table = sheet.index, _extent(sheet, filled, n_cells, after_gap)
    sheet, filled = sheet.iloc[table], filled.iloc[table]
    _check_widths(filled, n_cells.iloc[table])
    sheet = _without_total(sheet.loc[:, filled.any()])

    cells, is_value, numeric = _peek(sheet)
    names = pd.Series("", sheet.columns)
    if _has_header(cells, is_value, numeric) if header is None else header:
        lines, names = lines.drop(sheet.index[0]), sheet.iloc[0].fillna("")
        # Joined files repeat the header.
        extra = (sheet.iloc[:, -1].fillna("") == names.iloc[-1]).to_numpy(copy=True)
        extra[extra] = (sheet[extra].to_numpy(na_value="") == names.to_numpy()).all(axis=1)
        if extra.all():
            raise ReadingError("The file has a header but no rows under it.")
        extra[1] |= _are_units(cells.iloc[1], cells.iloc[2:], numeric)
        sheet = sheet[~extra]
    return sheet, _names(names.tolist(), sheet.columns), lines.difference(sheet.index).tolist()


def _extent(
    sheet: pd.DataFrame, filled: pd.DataFrame, n_cells: pd.Series, after_gap: pd.Series
) -> slice:
    """The lines between the titles above and the notes below, which fill only a cell or two."""
    n_filled = filled.sum(axis=1).to_numpy()
    usual = np.quantile(n_filled[:PEEK], 0.75, method="higher")
    start = int((2 * n_filled > usual).argmax())
    # A row with many gaps is told from a title by a last cell that occurs again below.
    last = sheet.iloc[:PEEK].loc[:, filled.iloc[:PEEK].any()].iloc[:, -1].fillna("").str.strip()
    start = next(
        (i for i, cell in enumerate(last[:start]) if cell and cell in set(last[start:])), start
    )
    end = len(sheet) - int((n_filled > 1)[::-1].argmax())
    apart = (n_cells < n_cells.iloc[:PEEK].mode().max()) | (after_gap & (usual > 2))
    notes = np.flatnonzero(apart.to_numpy()[end:])
    return slice(start, end + notes[0] if len(notes) else len(sheet))


def _are_units(line: pd.Series, below: pd.DataFrame, numeric: pd.Series) -> bool:
    """A second header line has words over several columns of numbers, and no cell of a row."""
    words = line.dropna().astype("str")
    recurs = (below.to_numpy() == line.to_numpy()).any()
    return bool(line[numeric].count() > 1 and not recurs and not words.str.match(r"\W*\d").any())


def _frame(columns: list[Any], like: pd.DataFrame) -> pd.DataFrame:
    marks = np.array(columns, bool).reshape(like.shape[::-1])
    return pd.DataFrame(marks.T, like.index, like.columns)


def _reader(text: str, separator: str, strict: bool) -> Any:
    return csv.reader(
        StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )


def _check_widths(filled: pd.DataFrame, n_cells: pd.Series) -> None:
    """Cells that slipped sideways would land in the wrong columns, so they are refused."""
    named = int(filled.iloc[0].to_numpy().nonzero()[0].max()) + 1
    too_long = filled.iloc[:, n_cells.iloc[0] :].any(axis=1)
    if (wrong := too_long | (n_cells < named)).any():
        line = wrong.idxmax()
        raise ReadingError(
            f"Line {line} has {n_cells[wrong].iloc[0]} cells, but line {n_cells.index[0]} has "
            f"{n_cells.iloc[0]}. Look there for a missing separator, or for one inside a value "
            "that needs quotes."
        )


def _has_header(cells: pd.DataFrame, is_value: pd.DataFrame, numeric: pd.Series) -> bool:
    """Whether the first line differs in kind from the lines below it."""
    first, body = cells.iloc[0], cells.iloc[1:]
    if len(first) > 2 and first.tolist() == [str(i) for i in range(len(first))]:
        return True  # pandas' default names
    names = (numeric & first.notna() & ~is_value.iloc[0]).sum()
    numbers = (numeric & is_value.iloc[0]).sum()
    words = ~numeric & first.notna()
    seen_below = (body.to_numpy() == first.to_numpy()).any(axis=0)
    recurring = (words & seen_below).sum()
    # A column of a few categories, whose first cell is none of them.
    strangers = (
        words & ~seen_below & (4 * body.nunique() <= body.count()) & body.notna().any()
    ).sum()
    if not numbers:
        return bool(names or recurring <= strangers)
    if names and names + strangers >= numbers + recurring:
        return True
    if names + strangers > recurring:
        raise ReadingError(
            f"The first line ({', '.join(first.dropna()[:4])}, ...) could be a header or a "
            "row. Say which.",
            "header",
        )
    return False


def _peek(sheet: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
    """The first lines with NaN for blanks, which of their cells are values, and which columns."""
    top = sheet.iloc[: max(5, min(PEEK, 200_000 // sheet.shape[1]))]
    flat = pd.Series(top.to_numpy().ravel(), dtype="str").str.strip()
    flat = flat.mask(flat.isin(MISSING_MARKS) | flat.str.lower().isin(BLANK_NUMBERS))
    cells = pd.DataFrame(flat.to_numpy(object).reshape(top.shape), dtype=object)
    is_value = pd.DataFrame(are_values(flat.fillna("")).to_numpy(bool).reshape(top.shape))
    return cells, is_value, 2 * is_value.iloc[1:].sum() > cells.iloc[1:].count()


def _without_total(sheet: pd.DataFrame) -> pd.DataFrame:
    lead = (
        sheet.iloc[:, 0]
        .fillna("")
        .str.strip()
        .str.fullmatch("(grand )?totals?:?|sum:?", case=False)
    )
    if len(sheet) < 3 or not lead.iloc[-1] or lead.sum() > 1:
        return sheet
    rest = sheet.iloc[-1, 1:].fillna("").astype("str").str.strip()
    return sheet.iloc[:-1] if (are_values(rest) | (rest == "")).all() else sheet


def _names(cells: Sequence[str], places: Iterable[Any]) -> list[str]:
    """A distinct name for each column; one without gets its number, from 1."""
    names: dict[str, None] = {}
    for i, cell in zip(places, cells, strict=True):
        name = base = " ".join(cell.split()) or f"column{i + 1}"
        copy = 1
        while name in names:
            copy += 1
            name = f"{base} ({copy})"
        names[name] = None
    return list(names)
