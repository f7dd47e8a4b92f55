"""Read a table from a file, as people really save them."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from io import StringIO
from os import PathLike
from pathlib import Path
from typing import Any

import arff
import numpy as np
import pandas as pd
from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook

from ..kernels.jit import Array
from .cells import Cells, Habits, Settled, habits_of
from .columns import MISSING_MARKS
from .layout import cut_out, find_separator, split_cells
from .limits import check_shape, require_memory
from .messages import ReadingError

SPREADSHEETS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # left to guess freely, it mistakes Windows-1252
BYTES_PER_BYTE = 35  # memory needed to read a byte of text, measured on short numeric cells


@dataclass(frozen=True, eq=False)
class TableFile:
    """A file's table, and where each of its rows came from."""

    table: pd.DataFrame
    lines: Array  # the line on which each row starts, from 1
    cells: pd.DataFrame  # before they were parsed

    def written(self, names: Collection[str]) -> pd.DataFrame:
        """These columns as text, as the file has them."""
        cells = self.cells[list(names)].astype("str").reset_index(drop=True)
        return cells.apply(lambda column: column.str.strip().replace("", None))


def sheet_names(path: str | PathLike[str]) -> list[str]:
    """The sheets of a workbook, and none for any other file."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in SPREADSHEETS:
        return []
    try:
        return CalamineWorkbook.from_path(path).sheet_names
    except CalamineError as error:
        raise ReadingError(f"{path.name} is not a readable workbook: {error}") from error


def read_table(
    path: str | PathLike[str],
    *,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    missing: Collection[str] | None = None,
    text: Collection[str] | Callable[[str], bool] = (),
) -> pd.DataFrame:
    """Read CSV or TSV, Excel, ARFF or Parquet.

    Whatever is left as None is worked out from the file. Where the file can be read in two ways,
    the error names the line, the value and the option that settles it.

    Parameters
    ----------
    header : whether the table's first line names the columns. Without names, they are called
        column1, column2 and so on.
    separator : the character between cells.
    decimal : "." or ",".
    dayfirst : whether 01/02/2024 is in February.
    encoding : needed only for text that is not UTF-8, UTF-16 or Windows-1252.
    sheet : which sheet of a workbook, if several hold cells.
    missing : the texts that mean a missing value beside a blank; None for ?, NA and the like.
    text : the columns of a text file or workbook to keep as written: names, or a test of a name.

    Its `attrs["skipped_lines"]` lists the titles, notes, units and totals that were left out.
    """
    return read_file(
        path, header=header, separator=separator, decimal=decimal, dayfirst=dayfirst,
        encoding=encoding, sheet=sheet, missing=missing, text=text,
    ).table  # fmt: skip


def read_file(
    path: str | PathLike[str],
    *,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    missing: Collection[str] | None = None,
    text: Collection[str] | Callable[[str], bool] = (),
) -> TableFile:
    """As `read_table`, with each row's line and its cells as written."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {str(path)!r}.")
    if decimal not in (None, ".", ","):
        raise ReadingError(f'decimal must be "." or ",", not {decimal!r}.')
    if not (size := path.stat().st_size):
        raise ReadingError("The file is empty.")
    require_memory(BYTES_PER_BYTE * size, f"Reading {path.name}", "Save a sample of its rows.")
    suffix, stored = path.suffix.lower(), None
    if suffix in (".parquet", ".pq"):
        table = _parquet(path)
        return TableFile(table, np.arange(len(table)) + 1, table)
    if suffix == ".arff":
        table = _arff(content := _text(path, encoding))
        starts = [line.strip()[:1] for line in StringIO(content, newline=None)]
        lines = np.flatnonzero(~np.isin(starts, ["", "%", "@"])) + 1
        return TableFile(table, lines, table)
    if suffix in SPREADSHEETS:
        stored = _sheet(path, sheet)
        grid = stored.map(str).astype("str")
    else:
        content = _text(path, encoding)
        if hint := re.match(r'"?sep=(.)"?(?=[\r\n])', content):  # Excel's way to name the separator
            content, separator = content[hint.end() :], separator or hint[1]
        separator = "\t" if separator in ("\\t", "tab") else separator or find_separator(content)
        grid = split_cells(content, separator)
    cells, names, skipped = cut_out(grid, header)

    columns: dict[str, Settled | Cells] = {}
    for name, (place, values) in zip(names, cells.items(), strict=True):
        settled = None
        if text(name) if callable(text) else name in text:
            settled = Settled(values.str.strip().replace("", None).array)
        elif stored is not None:
            settled = _stored_numbers(stored[place].loc[cells.index])
        elif decimal != "," and not missing:
            settled = Settled.of_numbers(values)
        columns[name] = settled or Cells(name, values, missing)
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    clues = habits_of(columns.values()), Habits(decimal, dayfirst), separator != ";"
    table = pd.DataFrame({name: column.parse(*clues) for name, column in columns.items()})
    table.attrs["skipped_lines"] = skipped
    return TableFile(table, cells.index.to_numpy(), cells.set_axis(names, axis=1))


def _stored_numbers(cells: pd.Series) -> Settled | None:
    """A workbook's own numbers have no decimal mark to mistake."""
    if any(type(cell) is float for cell in cells) and all(
        type(cell) in (int, float) or cell in MISSING_MARKS for cell in cells
    ):
        return Settled(pd.to_numeric(cells, errors="coerce").to_numpy())
    return None


def _text(path: Path, encoding: str | None) -> str:
    data = path.read_bytes()
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            problem = f"{path.name} cannot be read as {encoding!r}: {error}."
            raise ReadingError(problem, "encoding") from error
    # It scores text as prose, and took UTF-8 minus signs for Windows-1252. Given one character to
    # score, it only checks which encodings decode the whole file, and prefers UTF-8.
    match = from_bytes(data, cp_isolation=ENCODINGS, steps=1, chunk_size=1, threshold=10).best()
    if match is None or "\0" in str(match):
        raise ReadingError(
            f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252. Name its encoding, "
            "or give it the ending of its format, such as .xlsx or .parquet.",
            "encoding",
        )
    return str(match)


def _sheet(path: Path, sheet: str | None) -> pd.DataFrame:
    options: dict[str, Any] = {"header": None, "dtype": object, "keep_default_na": False}
    try:
        sheets = pd.read_excel(path, sheet_name=None, engine="calamine", **options)
    except CalamineError as error:
        raise ReadingError(f"{path.name} is not a readable workbook: {error}") from error
    filled = [name for name, cells in sheets.items() if not cells.empty]
    if not filled:
        raise ReadingError("The file is empty.")
    if sheet not in filled and (sheet is not None or len(filled) > 1):
        raise ReadingError(f"{path.name} has the sheets {filled}. Name one.", "sheet")
    cells = sheets[sheet or filled[0]]
    check_shape(*cells.shape)
    return cells.set_axis(cells.index + 1).fillna("")


def _parquet(path: Path) -> pd.DataFrame:
    from pyarrow import parquet  # slow to import, and rarely needed

    facts = parquet.read_metadata(path)
    check_shape(facts.num_rows, facts.num_columns)
    require_memory(
        16 * facts.num_rows * facts.num_columns, f"Reading {path.name}", "Save a sample."
    )
    table = pd.read_parquet(path)
    return table.reset_index(drop=table.index.names == [None])


def _arff(text: str) -> pd.DataFrame:
    try:
        content = arff.load(StringIO(text, newline=None))
    except (arff.ArffException, ValueError) as error:
        raise ReadingError(f"This is not ARFF that we can read: {error}") from error
    if not content["data"]:
        raise ReadingError("The file has a header but no rows under it.")
    table = pd.DataFrame(content["data"], columns=[name for name, _ in content["attributes"]])
    for name, kind in content["attributes"]:
        nominal = pd.CategoricalDtype(kind) if isinstance(kind, list) else None
        table[name] = table[name].astype(nominal or ("str" if kind == "STRING" else "float64"))
    return table
