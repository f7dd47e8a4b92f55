"""WEKA's ARFF, and KEEL's dialect of it.

No Python library reads all that WEKA does, so it is tokenised here: commas, spaces and tabs
separate tokens, either quote mark encloses one, and % starts a comment.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...typing import Array
from ...utils.limits import check_shape
from ..cells.texts import (
    BATCH_SIZE,
    Texts,
    as_texts,
    joined,
    matches,
    to_numpy,
    trimmed,
    where,
    with_nulls,
)
from ..messages import ReadingError
from .text import require_room

_QUOTED = r"""'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*\""""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[^\s,{{}}%'"][^\s,{{}}%]*|[^\s,]""")
# Only commas separate its tokens, and all commas do.
_SIMPLE_CELL = r""" *(?:'[^'\\,]*'|"[^"\\,]*"|[^\s,'"%{}]+) *"""
_SIMPLE_ROW = rf"""[^'"%{{]*|{_SIMPLE_CELL}(?:,{_SIMPLE_CELL})*"""
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}
_NUMBER = r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|(?i:inf|infinity|nan))"
_MISSING = ["?", "", "<null>"]
# The letters of Java's SimpleDateFormat, the longest first.
_DATE_CODES = {
    "yyyy": "%Y", "yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m",
    "dd": "%d", "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "m": "%M",
    "ss": "%S", "s": "%S", "SSS": "%f", "a": "%p", "EEEE": "%A", "EEE": "%a", "XXX": "%z",
    "X": "%z", "Z": "%z", "z": "%Z",
}  # fmt: skip


class Attribute(NamedTuple):
    name: str
    kind: str  # "numeric", "nominal", "string" or "date"
    details: list[str]  # The nominal values, or the date's format.


@dataclass(frozen=True, eq=False)
class Arff:
    table: pd.DataFrame
    written: dict[str, Texts]
    lines: Array
    weights: Array | None
    target: str | None


def is_arff(text: str) -> bool:
    start = re.match(r"(?:\s|%.*)*+@(?:relation|attribute)\b", text, re.IGNORECASE)
    return start is not None


def read_arff(text: str) -> Arff:
    numbered = enumerate((line[0] for line in re.finditer("(?m)^.*", text)), 1)
    attributes, target, n_header_lines = _header(numbered)
    rows = pc.split_pattern(as_texts([text]), "\n").values[n_header_lines:]
    is_row = to_numpy(pc.match_substring_regex(rows, r"^[ \t,]*[^ \t,%]"))
    rows, lines = where(rows, is_row), np.flatnonzero(is_row) + n_header_lines + 1
    if not len(rows):
        raise ReadingError("The file has a header but no rows under it.")
    check_shape(len(rows), width := len(attributes))
    require_room(len(text), len(rows), width)
    tokens, starts, weights = _split_rows(rows, lines, attributes)
    columns, written = {}, {}
    for i, attribute in enumerate(attributes):
        cells = trimmed(tokens.take(starts + i))
        columns[attribute.name], written[attribute.name] = _column(attribute, cells, lines)
    return Arff(
        pd.DataFrame(columns), written, lines, None if (weights == 1).all() else weights, target
    )


def _header(numbered: Iterator[tuple[int, str]]) -> tuple[list[Attribute], str | None, int]:
    """The attributes, the one that is declared the target, and the number of the @data line."""
    attributes: dict[str, Attribute] = {}
    target = None
    for number, line in numbered:
        if not (tokens := _tokens(line)):
            continue
        keyword = tokens[0].lower()
        if keyword == "@data" and attributes:
            return list(attributes.values()), target, number
        if keyword == "@attribute" and len(tokens) > 2:
            if "{" in tokens and "}" not in tokens:  # A long list may continue on the next lines.
                line = "\n".join([line, *_up_to_brace(numbered)])
            attribute = _attribute(line, number)
            if attributes.setdefault(attribute.name, attribute) is not attribute:
                raise ReadingError(f"Line {number} declares {attribute.name!r} a second time.")
        elif keyword in ("@output", "@outputs"):
            target = next((name for name in map(_unquote, tokens[1:]) if name in attributes), None)
        elif keyword not in ("@relation", "@input", "@inputs"):
            raise ReadingError(f"Line {number} is not part of an ARFF header: {line[:40]!r}.")
    raise ReadingError("The file is not ARFF, or is cut short: it has no @data line.")


def _up_to_brace(numbered: Iterator[tuple[int, str]]) -> Iterator[str]:
    for _, line in numbered:
        yield line
        if "}" in _tokens(line):
            return


def _attribute(line: str, number: int) -> Attribute:
    _, name, kind, *rest = _tokens(line)
    name, kind = _unquote(name), kind.lower().partition("[")[0]  # A range is ignored.
    if kind == "{" and "}" in rest[1:]:
        values = list(map(_unquote, rest[: rest.index("}")]))
        listed = line[line.index("{") + 1 : line.rindex("}")]
        if "," in listed and not re.search("['\"%]", listed):  # KEEL leaves spaces unquoted.
            values += [value.strip() for value in listed.split(",") if len(value.split()) > 1]
        return Attribute(name, "nominal", list(dict.fromkeys(values)))
    if kind in ("numeric", "real", "integer"):
        return Attribute(name, "numeric", [])
    if kind in ("string", "date"):
        return Attribute(name, kind, list(map(_unquote, rest)))
    raise ReadingError(f"Line {number}: the ARFF type {kind!r} of {name!r} cannot be a column.")


def _split_rows(
    rows: Texts, lines: Array, attributes: list[Attribute]
) -> tuple[Texts, Array, Array]:
    """All the rows' tokens, still quoted; where each row starts among them; and its weight."""
    by_commas = pc.split_pattern(rows, ",")
    bounds, weights = to_numpy(by_commas.offsets), np.ones(len(rows))
    simple = matches(rows, _SIMPLE_ROW) & (np.diff(bounds) == len(attributes))
    parts, starts, others = [by_commas.values], bounds[:-1].astype(int), np.flatnonzero(~simple)
    # What a sparse row leaves out is zero, or a nominal attribute's first value.
    zeros = [_quote(one.details[0]) if one.kind == "nominal" else "0" for one in attributes]
    for first in range(0, len(others), BATCH_SIZE):
        batch, tokens = others[first : first + BATCH_SIZE], []
        for i, line in zip(batch, rows.take(batch).to_pylist(), strict=True):
            cells, weights[i] = _row(line, lines[i], zeros)
            tokens += cells
        parts.append(as_texts(tokens))
    starts[others] = bounds[-1] + len(attributes) * np.arange(len(others))
    return joined(pa.chunked_array(parts)), starts, weights


def _row(line: str, number: int, zeros: list[str]) -> tuple[list[str], float]:
    """A row's tokens, still quoted, and its weight."""
    tokens, weight = _tokens(line), 1.0
    if "'" in tokens or '"' in tokens:
        raise ReadingError(f"Line {number} has a quote mark that is not closed.")
    try:
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
            tokens, weight = tokens[:-3], float(tokens[-2])
        if tokens[0] == "{" and tokens[-1] == "}":
            cells = zeros.copy()
            for place, token in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
                cells[int(place) if place.isdecimal() else len(cells)] = token
            return cells, weight
    except (ValueError, IndexError):
        raise ReadingError(f"Line {number} has braces that hold no sparse row or weight.") from None
    if len(tokens) != len(zeros):  # Other programs than WEKA leave a missing value empty.
        cells = re.findall(rf"(?:^|,)\s*({_QUOTED}|[^,]*)", line)
        if len(cells) != len(zeros) or "{" in tokens:
            raise ReadingError(
                f"Line {number} has {len(tokens)} values, but the header declares {len(zeros)}."
            )
        tokens = cells
    return tokens, weight


def _column(attribute: Attribute, tokens: Texts, lines: Array) -> tuple[Any, Texts]:
    """An attribute's values, and their text."""
    encoded = with_nulls(tokens, _MISSING).dictionary_encode()
    texts, codes = encoded.dictionary, encoded.indices
    if matches(texts, "(?s:['\"].*)").any():
        texts = as_texts([_unquote(token) for token in texts.to_pylist()])
    values: Any
    if attribute.kind == "numeric":
        valid = matches(texts, _NUMBER)
        values = pc.if_else(valid, texts, None).cast(pa.float64()).take(codes).to_pandas()
    elif attribute.kind == "nominal":
        places = pc.index_in(texts, as_texts(attribute.details))
        valid = to_numpy(places.is_valid())
        places = to_numpy(places.take(codes).fill_null(-1))
        values = pd.Categorical.from_codes(places, pd.Index(attribute.details))
    elif attribute.kind == "date":
        pattern = _strptime(attribute.details[0]) if attribute.details else "ISO8601"
        dates = pd.to_datetime(texts.to_pylist(), format=pattern, errors="coerce", utc=True)
        valid = dates.notna()
        values = pa.array(dates.tz_localize(None).as_unit("us")).take(codes).to_pandas()
    else:
        valid, values = np.ones(len(texts), bool), pd.array(texts.take(codes), dtype="str")
    if not valid.all():
        wrong = int(valid.argmin())
        what = {"numeric": "a number", "nominal": "among its declared values"}
        raise ReadingError(
            f"Line {lines[pc.index(codes, wrong).as_py()]}, column {attribute.name!r}: "
            f"{texts[wrong].as_py()!r} is not {what.get(attribute.kind, 'a date in its format')}."
        )
    return values, texts.take(codes).fill_null("")


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    return [token for token in tokens if token[0] != "%"] if "%" in line else tokens


def _quote(text: str) -> str:
    return "'" + text.replace("\\", "\\\\") + "'"


def _unquote(token: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        if len(code) == 5 or code[0] in "01234567":
            return chr(int(code[1:], 16) if code[0] == "u" else int(code, 8))
        return _ESCAPES.get(code, code)

    if token[0] not in "'\"":
        return token
    return re.sub(r"\\([0-7]{1,3}|u[0-9a-fA-F]{4}|.)", character, token[1:-1])


def _strptime(pattern: str) -> str:
    def code(part: re.Match[str]) -> str:
        if part[0][0].isalpha() and part[0] not in _DATE_CODES:
            raise ReadingError(
                f"The ARFF date format {pattern!r} has {part[0]!r}, which is not read."
            )
        return _DATE_CODES.get(part[0]) or part[0].strip("'").replace("%", "%%")

    return re.sub(rf"'[^']*'|{'|'.join(_DATE_CODES)}|[A-Za-z%]", code, pattern)
