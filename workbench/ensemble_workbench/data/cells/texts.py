"""Arrays of text, which Arrow holds, and the markers of a missing value."""

import re
import unicodedata
from collections.abc import Collection
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...typing import Array

Texts: TypeAlias = Any  # An Arrow array of strings. It has no nulls, unless that is said.
TEXT = pa.large_string()
MIN_ARROW_SIZE = 100  # For fewer texts, a Python loop is faster than a call to Arrow.
BATCH_SIZE = 1000  # Python's strings can take four times the memory, so few are made at a time.

MISSING_MARKERS = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"})
# Among numbers or dates these mean a missing value too. Among words they may be a category.
BLANK_NUMBERS = frozenset(
    {"-", "--", "\u2013", "\u2014", ".", "na", "n/a", "n.a.", "nan", "nil", "none", "null"}
    | {"missing", "unknown", "#div/0!", "#value!", "#num!"}
)
_INVISIBLE = str.maketrans("\u00a0\u2007\u2009\u202f", "    ", "\u00ad\u200b\u2060\ufeff")


def as_texts(values: Any) -> Texts:
    return pa.array(values, TEXT)


def as_one_text(data: bytes | memoryview) -> Texts:
    """An array whose only text is these bytes, neither copied nor checked."""
    bounds = np.array([0, len(data)], np.int64)
    return pa.Array.from_buffers(TEXT, 1, [None, pa.py_buffer(bounds), pa.py_buffer(data)])


def to_numpy(values: Any) -> Array:
    return values.to_numpy(zero_copy_only=False)


def as_bytes(texts: Texts) -> tuple[Array, Array]:
    """The texts' UTF-8 bytes end to end, and the bounds of each text in them, without a copy."""
    assert texts.type == TEXT
    _, bounds, data = texts.buffers()
    bounds = np.frombuffer(bounds, np.int64, len(texts) + 1, 8 * texts.offset)
    return np.frombuffer(data, np.uint8, bounds[-1]), bounds


def are_filled(texts: Texts) -> Array:
    bounds = as_bytes(texts)[1]
    return bounds[1:] > bounds[:-1]


def may_be_padded(texts: Texts) -> bool:
    """Whether any text starts or ends with a space, a control character or one beyond ASCII."""
    data, bounds = as_bytes(texts)
    data = data.view(np.int8)  # The bytes beyond ASCII are then negative.
    if data[bounds[0] :].min(initial=127) > ord(" "):
        return False
    ends = (data.take(places, mode="clip") for places in (bounds[:-1], bounds[1:] - 1))
    return any(end.min() <= ord(" ") for end in ends)


def trimmed(texts: Texts) -> Texts:
    """The texts without spaces around them. If none has any, it is the same array."""
    if not may_be_padded(texts):
        return texts
    return texts if (bare := pc.utf8_trim_whitespace(texts)).equals(texts) else bare


def with_nulls(texts: Texts, markers: Collection[str]) -> Texts:
    """The texts with null for each marker of a missing value."""
    missing = are_among(texts, markers)
    return pc.if_else(missing, pa.scalar(None, TEXT), texts) if missing.any() else texts


def joined(column: Any) -> Texts:
    """A chunked array as one, with blanks for its nulls."""
    texts = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return texts.fill_null("") if texts.null_count else texts


def matches(texts: Texts, pattern: str) -> Array:
    """Which texts match from start to end. The pattern must suit both `re` and RE2."""
    if len(texts) < MIN_ARROW_SIZE:
        match = re.compile(pattern, re.ASCII).fullmatch
        return np.array([match(text) is not None for text in texts.to_pylist()], bool)
    return to_numpy(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def are_among(texts: Texts, wanted: Collection[str]) -> Array:
    if len(texts) < MIN_ARROW_SIZE:
        return np.array([text in wanted for text in texts.to_pylist()], bool)
    # Hashing is slow, and most texts are ruled out by their bytes or their length.
    found = ~are_filled(texts) & ("" in wanted)
    words, (data, bounds) = [word.encode() for word in wanted if word], as_bytes(texts)
    if words and data[bounds[0] :].max(initial=0) >= min(map(max, words)):
        short = np.diff(bounds) <= max(map(len, words))
        found[short] = to_numpy(pc.is_in(where(texts, short), as_texts(list(wanted))))
    return found


def where(texts: Texts, wanted: Array) -> Texts:
    return texts if wanted.all() else texts.filter(wanted)


def distinct(texts: Texts) -> tuple[Array, Texts]:
    """Each text's position among the distinct texts, and those in order of appearance."""
    encoded = texts.dictionary_encode()
    return to_numpy(encoded.indices), encoded.dictionary


def is_ascii(texts: Texts) -> bool:
    data, bounds = as_bytes(texts)
    return bool(data[bounds[0] :].max(initial=0) < 128)


def is_blank(text: str) -> bool:
    """Whether it means a missing value among numbers or dates."""
    return text in MISSING_MARKERS or text.lower() in BLANK_NUMBERS


def normalise_all(texts: Texts) -> Texts:
    """Each text normalised, given that none has spaces around it. Nulls are kept."""
    if is_ascii(texts):
        return texts
    suspect = pc.invert(pc.string_is_ascii(texts)).fill_null(False)
    codes, found = distinct(texts.filter(suspect))
    batches = (found[i : i + BATCH_SIZE].to_pylist() for i in range(0, len(found) + 1, BATCH_SIZE))
    after = pa.concat_arrays([as_texts(list(map(normalise, batch))) for batch in batches])
    return texts if after.equals(found) else pc.replace_with_mask(texts, suspect, after.take(codes))


def normalise(text: str) -> str:
    """One spelling for texts that look the same: composed accents, and ordinary spaces."""
    if not text.isascii():
        if any(chr(code) in text for code in _INVISIBLE):  # Looking is faster than translating.
            text = text.translate(_INVISIBLE)
        text = unicodedata.normalize("NFC", text)
    return text.strip()
