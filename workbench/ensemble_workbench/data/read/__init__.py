"""Read a table from a file, as people really save them."""

import warnings
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ...typing import Array
from ..description import ATTRIBUTE, Description
from ..remembered import Remembered
from ..unfamiliar import UnfamiliarRowsWarning, compare_rows
from .content import read_content
from .convert import Converter
from .options import Options
from .source import Source
from .text import unpack
from .workbook import SPREADSHEETS, open_workbook

__all__ = ["SPREADSHEETS", "TableFile", "read_file", "read_table", "sheet_names"]


@dataclass(frozen=True, eq=False)
class TableFile:
    """A file's table, how it was read, and where each of its rows came from.

    Attributes
    ----------
    table : DataFrame
        The typed columns.
    description : Description
        How the file was read.
    lines : ndarray of int
        The line on which each row starts, from 1. In Parquet, the row's number.
    blank_lines : list of int
        The blank lines between the rows.
    weights : ndarray of float or None
        The rows' weights, if an ARFF file gives any.
    """

    table: pd.DataFrame
    description: Description
    lines: Array
    blank_lines: list[int]
    weights: Array | None
    _sources: Mapping[Any, Source]

    def written(self, names: Iterable[Any]) -> pd.DataFrame:
        """These columns as text, as the file has them."""
        columns = {name: pd.array(self._sources[name].written, dtype="str") for name in names}
        cells = pd.DataFrame(columns, self.table.index)
        return cells.mask(cells == "")


def read_table(
    path: str | PathLike[str],
    *,
    like: Any = None,
    header: bool | None = None,
    header_line: int | None = None,
    skip_lines: Collection[int] = (),
    keep_lines: Collection[int] = (),
    separator: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    earliest_year: int | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    missing: Collection[str] | None = None,
    types: Mapping[str, str] | None = None,
    text: Collection[str] | Callable[[str], bool] = (),
) -> pd.DataFrame:
    """Read delimited text, a workbook, ARFF or Parquet.

    Whatever is not given is inferred from the file, and `describe(table)` shows the result.

    Parameters
    ----------
    path : str or path-like
        The file. It may be compressed as .gz, .bz2, .xz or .zip.
    like : fitted classifier or DataFrame, default=None
        Read the file as the model's training file was read, or as this table was, unless it
        clearly follows another convention.
    header : bool, default=None
        Whether the file names its columns. If not, they are column1, column2 and so on.
    header_line : int, default=None
        The line that names the columns, counted from 1.
    skip_lines : list of int, default=()
        Lines that are not rows of the table.
    keep_lines : list of int, default=()
        Lines that are rows of the table, even if they look like titles or totals.
    separator : str, default=None
        The text between cells. "space" means any run of spaces and tabs.
    decimal : {".", ","}, default=None
        The decimal mark.
    dayfirst : bool, default=None
        Whether 01/02/2024 is in February.
    earliest_year : int, default=None
        The earliest year that a two-digit year can mean.
    encoding : str, default=None
        The text encoding. It is needed for any but UTF-8, UTF-16 and Windows-1252.
    sheet : str, default=None
        The sheet of a workbook to read, if several hold cells.
    missing : list of str, default=None
        The markers of a missing value, in place of ?, NA and the like. A blank is always missing.
    types : dict, default=None
        From a column's name to "number", "decimal-point", "decimal-comma", "fraction", "date",
        "date-dmy", "date-mdy", "date-ymd", "duration", "boolean" or "category".
    text : list of str or callable, default=()
        The columns of a text file or workbook to keep as written: their names, or a function that
        takes a name and returns True for those.

    Returns
    -------
    DataFrame
        Its `attrs["skipped_lines"]` lists the titles, notes, units and totals that were left out.

    Raises
    ------
    ValueError
        If the file can be read in two ways. It names the line, the value and the option.

    Warns
    -----
    UnfamiliarRowsWarning
        If `like` is a model, and the rows do not look like those that it was fitted on.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "shop.csv")
    ...     _ = path.write_text("price;sold\\n1,5;yes\\n7.000,5;no\\n")
    ...     table = read_table(path)
    >>> table["price"].tolist()
    [1.5, 7000.5]
    """
    remembered = Remembered.of(like, required=True)
    file = read_file(
        path, like=remembered, header=header, header_line=header_line, skip_lines=skip_lines,
        keep_lines=keep_lines, separator=separator, decimal=decimal, dayfirst=dayfirst,
        earliest_year=earliest_year, encoding=encoding, sheet=sheet, missing=missing, types=types,
        text=text,
    )  # fmt: skip
    if remembered.schema is not None:
        for note in compare_rows(remembered.schema, file.table):
            warnings.warn(note, UnfamiliarRowsWarning, stacklevel=2)
    return file.table


def read_file(path: str | PathLike[str], *, like: Any = None, **given: Any) -> TableFile:
    """As `read_table`, with the description, each row's line, and the cells as written."""
    remembered = Remembered.of(like)
    before = remembered.description
    options = Options(**before.options | {k: v for k, v in given.items() if v is not None})
    content = read_content(_existing(path), options, before)
    remembered.check_columns(list(content.sources), content.description.header)
    converter = Converter(
        content.lines, options, before, content.description.separator, remembered.needed
    )
    columns = converter.convert(content.sources)
    description = replace(
        content.description,
        columns=tuple(column.type for column in columns.values()),
        missing=None if converter.missing is None else tuple(converter.missing),
        earliest_year=int(options.earliest_year or before.earliest_year or 0) or None,
        follows=bool(before.columns),
        notes=(*content.description.notes, *(one.note for one in columns.values() if one.note)),
    )
    values = {name: column.values for name, column in columns.items()}
    # A copy joins the columns into blocks. pandas warns when one is added to over 100 blocks.
    table = pd.DataFrame(values, copy=len(values) > 50)
    table.attrs = {
        "skipped_lines": list(description.skipped_lines),
        ATTRIBUTE: description.to_json(),
    }
    blank_lines = list(content.blank_lines)
    return TableFile(
        table, description, content.lines, blank_lines, content.weights, content.sources
    )


def sheet_names(path: str | PathLike[str]) -> list[str]:
    """The sheets of a workbook, and none for any other file."""
    if SPREADSHEETS.isdisjoint(ending.lower() for ending in Path(path).suffixes):
        return []
    data, ending = unpack(path := _existing(path))
    if ending not in SPREADSHEETS:
        return []
    with open_workbook(data, path.name) as book:
        return book.sheet_names


def _existing(path: str | PathLike[str]) -> Path:
    if not (path := Path(path).expanduser()).is_file():
        raise FileNotFoundError(f"There is no file {str(path)!r}.")
    return path
