"""Saved models depend on each term's bucket, which is that of scikit-learn's vectoriser."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import HashingVectorizer

from ensemble_workbench.data.encoding import text

VECTORISER = HashingVectorizer(
    token_pattern=text._TOKEN.pattern, ngram_range=(1, 2), alternate_sign=False, norm=None
)
AWKWARD = "aAb1_ \t\n\x0b\x1c\0\xa0\u2003.,'ΣςİßẞǅÉe\u0301中文ไทยकि😀"


@given(st.lists(st.text(AWKWARD, max_size=12) | st.text(max_size=6), min_size=1, max_size=6))
def test_the_counts_are_the_vectorisers(texts):
    assert (text.count_terms(texts) != VECTORISER.transform(texts)).nnz == 0


@pytest.mark.parametrize("batch_size", [1, 40, 10_000])
def test_no_pair_spans_two_texts_in_batches_of_any_size(monkeypatch, batch_size):
    monkeypatch.setattr(text, "BATCH_SIZE", batch_size)
    words = np.random.default_rng(0).choice(["Good", "good", "not", "bad!", ""], (50, 4))
    texts = [" ".join(row) for row in words]
    assert (text.count_terms(texts) != VECTORISER.transform(texts)).nnz == 0
