"""A file's named columns, whatever its format."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...typing import Array
from ..description import Description
from ..messages import Note, ReadingError, some
from .arff import is_arff, read_arff
from .delimited import find_separator, first_lines, split
from .grid import Grid
from .layout import Layout, find_layout
from .long import read_long
from .names import as_known
from .options import Options
from .parquet import read_parquet
from .source import Source
from .text import UTF8, encoding_notes, to_utf8, unpack, with_line_feeds
from .workbook import SPREADSHEETS, read_sheet


@dataclass(frozen=True, eq=False)
class Content:
    """A file's columns, before they get their types."""

    sources: dict[Any, Source]
    description: Description
    lines: Array
    blank_lines: Collection[int] = ()
    weights: Array | None = None


def read_content(path: Path, options: Options, like: Description) -> Content:
    data, ending = unpack(path)
    if not data:
        raise ReadingError("The file is empty.")
    if ending in (".parquet", ".pq"):
        table = read_parquet(data, path.name)
        sources = {name: Source(typed=values) for name, values in table.items()}
        return Content(
            _renamed(sources, like), Description(format="Parquet"), np.arange(len(table)) + 1
        )
    if ending in SPREADSHEETS:
        grid, sheet, others = read_sheet(data, path.name, ending, options.sheet, like.sheet)
        notes = []
        if others:
            problem = f"The sheet {sheet!r} was read, and not {some(map(repr, others))}."
            notes.append(Note(problem, "sheet"))
        return _from_grid(grid, options, like, notes, format="workbook", sheet=sheet)
    data, encoding = to_utf8(data, path.name, options.encoding, like.encoding)
    notes = [] if options.encoding or encoding == like.encoding else encoding_notes(data, encoding)
    start = first_lines(data).lstrip() or str(data, UTF8).lstrip()
    if not start:
        raise ReadingError("The file is empty.")
    if ending == ".arff" or start[0] in "%@":
        decoded = with_line_feeds(data).decode()
        if ending == ".arff" or is_arff(decoded):
            return _from_arff(decoded, like, notes, encoding)
        del decoded
    data, separator = find_separator(data, options.separator, like)
    dialect: dict[str, Any] = {"format": "text", "encoding": encoding, "separator": separator}
    if long := read_long(data, separator, options, like):
        return _from_layout(*long, notes, **dialect)
    text = with_line_feeds(data)
    del data
    grid = split(text, separator)
    del text  # The grid has its own copy.
    return _from_grid(grid, options, like, notes, **dialect)


def _from_grid(
    grid: Grid, options: Options, like: Description, notes: list[Note], **dialect: Any
) -> Content:
    body = (layout := find_layout(grid, options, like)).body
    columns = [
        Source(cells, stored=None if body.stored is None else body.stored[place])
        for place, cells in enumerate(body.columns)
    ]
    return _from_layout(layout, columns, body.lines, notes, **dialect)


def _from_layout(
    layout: Layout, columns: list[Source], lines: Array, notes: list[Note], **dialect: Any
) -> Content:
    sources = {name: columns[place] for name, place in layout.places.items()}
    sources |= {name: replace(sources[name], declared=kind) for name, kind in layout.kinds.items()}
    described = replace(layout.description, notes=(*notes, *layout.description.notes), **dialect)
    return Content(sources, described, lines, layout.blank_lines)


def _from_arff(text: str, like: Description, notes: list[Note], encoding: str) -> Content:
    arff = read_arff(text)
    if arff.weights is not None:
        notes = [*notes, Note("The file gives its rows weights, which are not used.")]
    sources = {name: Source(texts, arff.table[name]) for name, texts in arff.written.items()}
    described = Description(
        format="ARFF", encoding=encoding, target=arff.target, notes=tuple(notes)
    )
    return Content(_renamed(sources, like), described, arff.lines, weights=arff.weights)


def _renamed(sources: dict[Any, Source], like: Description) -> dict[Any, Source]:
    if not all(isinstance(name, str) for name in sources):
        return sources
    return dict(zip(as_known(list(sources), like.by_name), sources.values(), strict=True))
