"""Recognise a long column of words or phrases, without finding all its distinct values."""

import re
from itertools import product
from typing import Any

import numpy as np

from ...typing import Array
from . import MIN_SHARE
from .dates import DATE, DURATION, MONTHS
from .numbers import LARGE_SAMPLE
from .texts import BLANK_NUMBERS, Texts, as_bytes, matches

MANY_VALUES = 200  # With fewer among the first cells, finding all distinct values is quick.
_NO_LETTERS = "[^A-Za-z\u00c0-\u1fff\u3040-\ud7af]*"
_NO_WORD = (
    rf"(?s:{_NO_LETTERS}(?:[eE]{_NO_LETTERS}|[iI]nf.*)?)|{DATE}|{DURATION}"
    rf"|(?i:true|false|{'|'.join(map(re.escape, sorted(BLANK_NUMBERS)))})"
)


def _starts_of_values() -> Array:
    """By a text's first two bytes, whether it could be a number, a date or a time."""
    starts = np.ones((256, 256), bool)
    starts[list(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz")] = False
    starts[0xC6:] = False
    starts[[0xE2, 0xEF]] = True  # These begin dashes, currency signs and full-width digits.
    for word in ("inf", *MONTHS):
        for first, second in product(*((letter, letter.upper()) for letter in word[:2])):
            starts[ord(first), ord(second)] = True
    return starts.ravel()


_STARTS_OF_VALUES = _starts_of_values()


def are_words(column: Any) -> bool:
    """Whether so many distinct texts are words that the others cannot be `nearly_all`.

    The column is a chunked array of text, with null for a missing value.
    """
    n_words = _count_words(column[LARGE_SAMPLE])
    if not n_words:
        return False
    if n_words < MANY_VALUES:
        return not any(map(_count_possible_values, column.chunks))
    needed = int(sum(map(_count_possible_values, column.chunks)) * (1 / MIN_SHARE - 1)) + 1
    return n_words >= needed or _count_words(column[: 3 * needed // 2]) >= needed


def _count_words(column: Any) -> int:
    """At least so many distinct texts are of no other type, and are not blank."""
    return int(np.count_nonzero(~matches(column.unique().drop_null(), _NO_WORD)))


def _count_possible_values(texts: Texts) -> int:
    """At most so many texts are finite numbers, dates or times."""
    data, bounds = as_bytes(texts)
    used = data[bounds[0] :]
    if not (_may_have_digits(used[LARGE_SAMPLE]) or _may_have_digits(used)):
        return 0
    starts = bounds[:-1][np.diff(bounds) > 0] if texts.null_count else bounds[:-1]
    pairs = data.take(starts).astype(np.uint16) << 8 | data.take(starts + 1, mode="clip")
    return int(np.count_nonzero(_STARTS_OF_VALUES.take(pairs)))


def _may_have_digits(codes: Array) -> bool:
    # Subtraction wraps round, so the digits become the smallest bytes. Full-width ones start at EF.
    return len(codes) > 0 and bool((codes - ord("0")).min() < 10 or codes.max() >= 0xEF)
