"""From a file to its bytes, and from those to text."""

import bz2
import codecs
import gzip
import lzma
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import pyarrow as pa
from charset_normalizer import from_bytes

from ...utils.limits import require_memory
from ..cells.texts import as_one_text
from ..description import encoding_name
from ..messages import Note, ReadingError, some

UTF8 = "utf-8"
# The most memory that reading takes for each byte of a text, and for each of its rows and cells.
BYTES_PER_BYTE, BYTES_PER_ROW, BYTES_PER_CELL = 8, 40, 28
OPENERS: dict[str, Callable[[Path], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
NOT_DATA = r"/$|^__MACOSX/|\.DS_Store$"  # A zip's folders, and what macOS adds to it.


def unpack(path: Path) -> tuple[memoryview, str]:
    """The file's content, and the ending that tells its format: ".csv" for "a.csv.gz"."""
    ending = path.suffix.lower()
    try:
        if ending in OPENERS:
            with OPENERS[ending](path) as stream:
                return _read_all(stream, path), Path(path.stem).suffix.lower()
        if ending == ".zip":
            with ZipFile(path) as archive, archive.open(name := _only_file(archive)) as stream:
                return _read_all(stream, path), Path(name).suffix.lower()
    except (BadZipFile, EOFError, OSError, RuntimeError, lzma.LZMAError, zlib.error) as error:
        raise ReadingError(f"{path.name} cannot be unpacked: {error}") from error
    _require_memory(path.stat().st_size, path)
    return np.fromfile(path, np.uint8).data, ending  # NumPy gets large memory faster than bytes do.


def to_utf8(
    data: memoryview, name: str, given: str | None, remembered: str | None
) -> tuple[memoryview, str]:
    """The text in UTF-8, and the file's own encoding."""
    # If a long file starts in UTF-8, the rest need only be checked, which saves two copies.
    line_end = None if given else re.compile(b"\n").search(data, 2**16)
    start = bytes(data[: line_end.end()] if line_end else b"")
    if start and _is_utf8(data) and _decode(start, name, None, remembered)[1] == UTF8:
        data, encoding = _without_mark(data), UTF8
    else:
        text, encoding = _decode(bytes(data), name, given, remembered)
        data = memoryview(text.encode())
    return _without_mark(data[:-1] if bytes(data[-1:]) == b"\x1a" else data), encoding


def with_line_feeds(data: bytes | memoryview) -> bytes:
    """The text with a line feed for each line break."""
    data = bytes(data)
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _without_mark(data: memoryview) -> memoryview:
    return data[3:] if bytes(data[:3]) == codecs.BOM_UTF8 else data


def _is_utf8(data: memoryview) -> bool:
    """Whether it is valid, and has no zero byte as UTF-16 would."""
    if np.frombuffer(data, np.int8).min() > 0:  # It is ASCII.
        return True
    try:
        as_one_text(data).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return bool(np.frombuffer(data, np.uint8).min())


def _decode(data: bytes, name: str, given: str | None, remembered: str | None) -> tuple[str, str]:
    wide = remembered in ("utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
    if encoding := given or (remembered if wide and b"\0" in data else None):
        try:
            text = data.decode(encoding)
        except (LookupError, UnicodeError) as error:
            problem = f"{name} cannot be read as {encoding!r}: {error}."
            raise ReadingError(problem, "encoding") from error
    else:
        # Left to guess freely, detectors misread Windows-1252, and even UTF-8 with minus signs.
        # Given one character to score, this one only checks which of the encodings decode the
        # whole file, and prefers UTF-8.
        other = remembered if remembered and not remembered.startswith("utf") else "cp1252"
        known = ["utf_8", "utf_16", other]
        match = from_bytes(data, cp_isolation=known, steps=1, chunk_size=1, threshold=10).best()
        if match is None or "\0" in (text := str(match)):
            raise ReadingError(
                f"{name} is not text in UTF-8, UTF-16 or {encoding_name(other)}. Name its "
                "encoding, or give it the ending of its format, such as .xlsx or .parquet.",
                "encoding",
            )
        encoding = match.encoding
    return text, codecs.lookup(encoding).name


def encoding_notes(data: memoryview, encoding: str) -> list[Note]:
    """If the encoding was assumed, a note with a word by which the user can check it."""
    if encoding.startswith("utf"):
        return []
    if not (non_ascii := re.search(r"[^\x00-\x7f]+", text := with_line_feeds(data).decode())):
        return []
    start, line = non_ascii.start(), text.count("\n", 0, non_ascii.start()) + 1
    before = re.split(r"\W", text[max(0, start - 15) : start])[-1]
    word = before + re.split(r"[\s,;|\"]", text[start : start + 15])[0]
    problem = (
        f"The file is not UTF-8, and was read as {encoding_name(encoding)}. Line {line} then has "
        f"{word!r}. If that is garbled, name the right encoding."
    )
    return [Note(problem, "encoding")]


def _only_file(archive: ZipFile) -> str:
    names = [name for name in archive.namelist() if not re.search(NOT_DATA, name)]
    if len(names) != 1:
        raise ReadingError(f"The archive must hold one file, and has {some(names) or 'none'}.")
    return names[0]


def _read_all(stream: IO[bytes], path: Path) -> memoryview:
    """Read in chunks and check the memory, since a compressed file may misstate its size."""
    data = bytearray()
    while chunk := stream.read(2**24):
        data += chunk
        _require_memory(len(data), path)
    return memoryview(data)


def require_room(n_bytes: int, n_rows: int, n_columns: int) -> None:
    """Refuse a text whose table would not fit in memory."""
    needed = BYTES_PER_BYTE * n_bytes + n_rows * (BYTES_PER_ROW + BYTES_PER_CELL * n_columns)
    require_memory(needed, f"Reading about {n_rows:,} rows", "Save a sample of them.")


def _require_memory(size: int, path: Path) -> None:
    require_memory(BYTES_PER_BYTE * size, f"Reading {path.name}", "Save a sample of its rows.")
