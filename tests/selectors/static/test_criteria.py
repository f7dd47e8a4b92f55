"""Every criterion against the measures, and every update against scoring afresh."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ensemble_workbench as ew
from ensemble_workbench.analysis import CRITERIA, MEASURES, selection_criteria
from ensemble_workbench.analysis.criteria import criterion_of
from ensemble_workbench.analysis.record import Record
from ensemble_workbench.search.criterion import Criterion


def drawn(seed, n_members):
    """Votes, labels, whole row weights and a generator. Small tables have many ties."""
    rng = np.random.default_rng(seed)
    n, n_classes = rng.integers(2, 30), rng.integers(2, 6)
    y = rng.integers(n_classes, size=n)
    right = rng.random((n, n_members)) < rng.choice([0, 0.4, 0.8, 1], n_members)
    votes = np.where(right, y[:, None], rng.integers(n_classes, size=(n, n_members)))
    counts = rng.integers(1, 4, n) if seed % 2 else np.ones(n, int)
    return ew.Outputs.from_labels(votes, range(n_classes)), y, counts, rng


def by_definition(name, outputs, y):
    if name in MEASURES:
        value = MEASURES[name].function(outputs, y) * (-1) ** MEASURES[name].higher_is_diverse
        return np.inf if np.isnan(value) else value
    errors = (outputs.votes != y[:, None]).mean(axis=0)
    vote = np.mean([np.bincount(said).argmax() for said in outputs.votes] != y)
    return {
        "vote-error": vote,
        "mean-error": errors.mean(),
        "least-error": errors.min(),
        "improvement": vote - errors.mean(),
    }[name]


@pytest.mark.parametrize("name", CRITERIA)
@settings(max_examples=15)
@given(seed=st.integers(0, 10_000), n_members=st.sampled_from([1, 3, 6, 70]))
def test_scores_are_the_measures_with_weights_as_copies(name, seed, n_members):
    outputs, y, counts, rng = drawn(seed, n_members)
    subsets = rng.random((4, n_members)) < rng.random((4, 1))
    subsets[:, rng.integers(n_members)] = True
    copies = ew.Outputs.from_labels(outputs.votes.repeat(counts, axis=0), outputs.classes)
    expected = [
        by_definition(name, copies.select(np.flatnonzero(subset)), y.repeat(counts))
        for subset in subsets
    ]
    scores = criterion_of(name, Record.of(outputs, y).weighted(counts)).scores(subsets)
    np.testing.assert_allclose(scores, expected, atol=1e-12)


@pytest.mark.parametrize("name", CRITERIA)
@settings(max_examples=20)
@given(seed=st.integers(0, 10_000))
def test_updates_equal_scoring_afresh(name, seed):
    outputs, y, counts, rng = drawn(seed, 8)
    criterion = criterion_of(name, Record.of(outputs, y).weighted(counts))
    for sign, paired in [(1, False), (-1, True), (1, True), (-1, False)]:
        subset = rng.permutation(8) < rng.integers(1 if sign > 0 else 3, 7)
        move = subset, np.flatnonzero(subset == (sign < 0)), sign, paired
        updated, afresh = criterion.moves(*move), Criterion.moves(criterion, *move)
        lawful = ~np.eye(len(afresh), dtype=bool) if paired else slice(None)
        np.testing.assert_allclose(updated[lawful], afresh[lawful], atol=1e-12)


def test_three_members_that_each_miss_another_third():
    values = ew.make("selection-criteria")(1 - np.eye(3, dtype=int), [1, 1, 1])
    assert values[:4].tolist() == pytest.approx([0, 1 / 3, 1 / 3, -1 / 3])
    assert values.index[4:].tolist() == list(MEASURES)


def test_one_member_has_no_diversity():
    values = selection_criteria([[0], [1]], [0, 0])
    assert values["vote-error"] == 0.5
    assert values[list(MEASURES)].isna().all()


def test_a_class_that_no_member_knows_is_an_error():
    assert selection_criteria([[0, 1, 0], [1, 1, 0]], [0, 7], "vote-error").item() == 0.5
