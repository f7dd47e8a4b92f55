"""Recognise free text, and count its words."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.utils import murmurhash3_32

from ...typing import Array
from ..cells.texts import Texts, as_texts, distinct, to_numpy

MIN_WORDS = 3  # Texts that are shorter on average are names or codes.
MAX_DIGIT_SHARE = 0.6
SAMPLE_SIZE = 1_000
N_BUCKETS = 2**20
BATCH_SIZE = 2**23  # Texts of about so many characters in all are counted at a time.

# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces, so each character is a token.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# `\w` leaves out accents and the vowel signs of Hebrew, Arabic, Indic scripts and Tibetan.
_MARKS = (
    "\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0610-\u061a\u064b-\u065f\u0670"
    "\u0900-\u0963\u0966-\u0dff\u0f71-\u0fbc"
)
_LIST_SEPARATOR = re.compile(r"[,;|](?=[^\W\d])")  # As in "red,blue", but not in "1,000".
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")
_DIGIT = re.compile(r"\d")
# Saved models depend on the tokens and their hashes. A punctuation mark or an emoji is a token too.
_TOKEN = re.compile(rf"(?:[^\W{_UNSPACED}]+|[{_MARKS}])+|\S")


def are_phrases(texts: Sequence[str]) -> bool:
    """Whether these distinct texts are phrases or lists of words, and not names or codes."""
    sample = texts[:: 1 + len(texts) // SAMPLE_SIZE]
    words = [_WORD.findall(_LIST_SEPARATOR.sub(" ", text)) for text in sample]
    n_characters = len(re.findall(f"[{_UNSPACED}]", "".join(sample)))  # Two count as one word.
    if sum(map(len, words)) - n_characters / 2 < MIN_WORDS * len(sample):
        return False
    # "Order no. 17" is a code in a fixed frame of words.
    frame = set(words[0]).intersection(*words)
    if all(sum(word not in frame for word in one) <= 1 for one in words):
        return False
    # A telephone or account number is mostly digits, which are always in the same places.
    shape, *others = {_DIGIT.sub("0", text) for text in sample}
    return bool(others) or shape.count("0") < MAX_DIGIT_SHARE * len(shape)


def count_terms(texts: Sequence[str]) -> sparse.csr_array:
    """The hashed counts of each text's tokens and pairs of adjacent tokens, in lower case.

    They equal those of scikit-learn's `HashingVectorizer`, but each distinct term is found and
    hashed only once.
    """
    size = max(1, BATCH_SIZE * len(texts) // (1 + sum(map(len, texts))))
    batches = (texts[start : start + size] for start in range(0, len(texts), size))
    return sparse.vstack([_count(as_texts(batch)) for batch in batches], format="csr")


def _count(texts: Texts) -> sparse.csr_array:
    rows, codes, tokens = _tokenise(texts)
    firsts = np.flatnonzero(rows[1:] == rows[:-1])
    pair_codes, pairs = pd.factorize(codes[firsts].astype(np.int64) << 32 | codes[firsts + 1])
    halves = tokens.take(pairs >> 32), tokens.take(pairs & 0xFFFFFFFF)
    spelt = pc.binary_join_element_wise(*halves, pa.scalar(" ", tokens.type))
    columns = np.append(_buckets(tokens)[codes], _buckets(spelt)[pair_codes])
    cells = np.ones(len(columns), np.float32), (np.append(rows, rows[firsts]), columns)
    return sparse.csr_array(cells, (len(texts), N_BUCKETS))


def _tokenise(texts: Texts) -> tuple[Array, Array, Texts]:
    """For each token in order, its text's position and its code; and the distinct tokens."""
    by_spaces = pc.ascii_split_whitespace(texts)
    word_codes, words = distinct(by_spaces.values)
    found = [_TOKEN.findall(word.lower()) for word in words.to_pylist()]
    of_words = pa.array(found, pa.list_(texts.type))
    codes, tokens = distinct(of_words.values)
    in_order = pa.ListArray.from_arrays(of_words.offsets, codes).take(word_codes)
    bounds = to_numpy(in_order.offsets)[to_numpy(by_spaces.offsets)]
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), np.diff(bounds))
    return rows, to_numpy(in_order.values), tokens


def _buckets(terms: Texts) -> Array:
    hashes = np.fromiter(map(murmurhash3_32, terms.cast(pa.large_binary()).to_pylist()), np.int64)
    return (np.abs(hashes) % N_BUCKETS).astype(np.int32)
