"""Excel and OpenDocument workbooks. calamine does the reading."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import lru_cache
from io import BytesIO
from typing import Any
from zipfile import ZipFile, is_zipfile

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook

from ...utils.limits import check_shape, require_memory
from ..cells.texts import as_texts
from ..messages import ReadingError, some
from .grid import Grid

SPREADSHEETS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}


@contextmanager
def open_workbook(data: memoryview, name: str) -> Iterator[CalamineWorkbook]:
    try:
        with CalamineWorkbook.from_filelike(BytesIO(data)) as book:
            yield book
    except CalamineError as error:
        raise ReadingError(f"{name} is not a readable workbook: {error}") from error


def read_sheet(
    data: memoryview, name: str, ending: str, given: str | None, remembered: str | None
) -> tuple[Grid, str, list[str]]:
    """The cells of one sheet, its name, and the other sheets that it was preferred to."""
    merges = ending != ".ods"  # calamine does not read OpenDocument's merged cells.
    with open_workbook(data, name) as book:
        if is_zipfile(BytesIO(data)):
            size = sum(entry.file_size for entry in ZipFile(BytesIO(data)).infolist())
            require_memory(4 * size, f"Reading {name}", "Save a sample of its rows.")
        wanted = [given] if given is not None and given in book.sheet_names else book.sheet_names
        sheets = {one: book.get_sheet_by_name(one, load_merged_cells=merges) for one in wanted}
    filled = [one for one, sheet in sheets.items() if sheet.height]
    chosen = given if given is not None else _likely_sheet(sheets, filled, remembered)
    if not filled and given not in sheets:
        raise ReadingError("The file is empty.")
    if chosen is None or chosen not in filled:
        names = some(map(repr, filled))
        problem = f"{name} has the sheets {names}" if filled else f"The sheet {given!r} is empty"
        raise ReadingError(f"{problem}. Name one that holds the table.", "sheet")
    sheet = sheets[chosen]
    height, width = (last + 1 for last in sheet.end or (0, 0))
    check_shape(height, width)
    require_memory(100 * height * width, f"A sheet {width:,} cells wide", "Clear its far cells.")
    columns = [list(column) for column in zip(*sheet.to_python(skip_empty_area=False), strict=True)]
    # A merged cell labels each of its rows. Across columns it stays one cell, as a title must.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
        if top < height and left < width:
            last = min(bottom + 1, height)
            columns[left][top:last] = [columns[left][top]] * (last - top)
    text, is_number = lru_cache(2**12, typed=True)(_text), {int, float}.__contains__
    grid = Grid(
        [as_texts(list(map(text, column))) for column in columns],
        np.arange(height) + 1,
        np.full(height, width),
        np.array([np.fromiter(map(is_number, map(type, column)), bool) for column in columns]),
    )
    return grid, chosen, [one for one in filled if one != chosen]


def _likely_sheet(sheets: dict[str, Any], filled: list[str], remembered: str | None) -> str | None:
    """The training file's sheet, or else the only one with more than a column of notes."""
    if remembered in filled:
        return remembered
    tables = [one for one in filled if min(sheets[one].height, sheets[one].width) > 1] or filled
    return tables[0] if len(tables) == 1 else None


def _text(cell: Any) -> str:
    if type(cell) is float:
        return str(int(cell)) if cell.is_integer() else repr(cell)
    if type(cell) is timedelta and cell.days < 0:
        return f"-{-cell}"
    return str(cell).strip()
