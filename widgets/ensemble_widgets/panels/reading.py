"""The controls that choose a table's file and say how to read it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ensemble_workbench.data.read import SPREADSHEETS, sheet_names

from ..controls.fields import Field, Send, heading
from ..controls.wording import label_of
from ..model.spec import Spec

TEXT = (".csv", ".tsv", ".txt", ".tab", ".dat", ".data")
ENDINGS = (*TEXT, *(f"{end}.gz" for end in TEXT), *sorted(SPREADSHEETS), ".arff", ".parquet", ".pq")
YES_NO = (("Yes", True), ("No", False))
OPTIONS = {  # each one's choices, or None for free text
    "header": YES_NO,
    "separator": (("Comma", ","), ("Semicolon", ";"), ("Tab", "\t"), ("Bar", "|"), ("Space", " ")),
    "decimal": (("Point", "."), ("Comma", ",")),
    "dayfirst": YES_NO,
    "encoding": None,
    "missing": None,
}


def file_field(label: str, file: str | None, send: Send) -> Field:
    return Field("file", label, file, send, ENDINGS, hint="Choose…")


def sheet_field(spec: Spec, name: str, file: str) -> Iterator[Field]:
    """`name` is the field of the specification that holds the reading options."""
    sheets: list[str] = []
    with suppress(OSError, ValueError):  # the status line tells why
        sheets = sheet_names(file)
    if len(sheets) > 1 or "sheet" in dict(getattr(spec, name)):
        yield _field(spec, name, "sheet", tuple((sheet, sheet) for sheet in sheets), "Choose…")


def reading_fields(spec: Spec, name: str, file: str, unset: str) -> Iterator[Field]:
    yield heading("Reading the file")
    in_cells = Path(file).suffix.lower() in SPREADSHEETS
    for option, choices in OPTIONS.items():
        unused = in_cells and option in ("separator", "encoding")
        if not unused or option in dict(getattr(spec, name)):
            yield _field(spec, name, option, choices, unset)


def _field(spec: Spec, name: str, option: str, choices: Any, unset: str) -> Field:
    def send(spec: Spec, value: Any) -> dict[str, Any]:
        if choices is None:
            value = value.strip() or None
        if option == "missing" and value:
            value = [mark.strip() for mark in value.split(",")]
        return {name: dict(getattr(spec, name)) | {option: value}}

    value = dict(getattr(spec, name)).get(option)
    if choices is None:
        text = ", ".join(map(str, value)) if isinstance(value, tuple) else str(value or "")
        return Field("text", label_of(option), text, send, hint=unset.lower())
    offered = ((unset, None), *choices)
    more = ((str(value), value),) * all(value != one for _, one in offered)
    return Field("choice", label_of(option), value, send, offered + more)
