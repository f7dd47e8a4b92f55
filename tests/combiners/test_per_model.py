"""A dict, or a list of arrays, has an entry for each model."""

import numpy as np
import pandas as pd
import pytest

import ensemble_workbench as ew
from tests.helpers import noisy_outputs

# As many rows as members and classes, so that no shape gives the right reading away.
PROBA = np.random.default_rng(0).dirichlet(np.ones(3), (3, 3))
EACH = [PROBA[:, t] for t in range(3)]
LABELS = [np.array(list("abb")), np.array(list("acc")), np.array(list("ccb"))]
HELD = noisy_outputs(60, 3, 3)
TRUTH = np.array(["x", "y", "z"])[HELD.sample.y]
BY_NAME = dict(zip(["ann", "bob", "eve"], HELD.proba.transpose(1, 0, 2), strict=True))


@pytest.mark.parametrize("form", [list, tuple, lambda each: dict(enumerate(each))])
def test_fixed_rules(form):
    np.testing.assert_allclose(ew.combiners.SumRule().predict_proba(form(EACH)), sum(EACH) / 3)
    np.testing.assert_array_equal(ew.Outputs.from_proba(form(EACH)).proba, PROBA)
    assert ew.combiners.MajorityVote().predict(form(LABELS)).tolist() == list("acb")


@pytest.mark.parametrize("form", [pd.Series, lambda labels: labels[:, None], pd.DataFrame])
def test_other_forms_of_labels(form):
    assert ew.combiners.MajorityVote().predict([*map(form, LABELS)]).tolist() == list("acb")


def test_nested_lists_are_rows():
    rows = [one.tolist() for one in LABELS]
    assert ew.combiners.MajorityVote().predict(rows).tolist() == list("bcc")


def test_a_stacker_matches_members_by_name_and_classes_by_column():
    expected = ew.combiners.StackingC().fit(HELD.proba, TRUTH).predict_proba(HELD.proba)
    tables = {
        name: pd.DataFrame(proba, columns=list("xyz"))[list(order)]
        for (name, proba), order in zip(BY_NAME.items(), ["zyx", "xyz", "yzx"], strict=True)
    }
    for given in (BY_NAME, tables):
        model = ew.combiners.StackingC().fit(given, TRUTH)
        assert model.member_names_ == ("ann", "bob", "eve")
        for new in (dict(reversed(tables.items())), list(BY_NAME.values())):
            np.testing.assert_allclose(model.predict_proba(new), expected)
    with pytest.raises(ValueError, match=r"lack \['eve'\]"):
        model.predict({"ann": EACH[0], "bob": EACH[1]})


def test_selectors_and_measures_read_them_too():
    selector = ew.make("caruana-selection").selector
    np.testing.assert_array_equal(
        selector.fit(list(BY_NAME.values()), TRUTH).selected_,
        selector.fit(HELD.proba, TRUTH).selected_,
    )
    for each, together, y in [
        (BY_NAME, HELD.proba, TRUTH),
        (list(HELD.proba[:, :, 0].T), HELD.proba[:, :, 0], np.arange(60)),
    ]:
        pd.testing.assert_series_equal(
            ew.analysis.ambiguity_decomposition(each, y),
            ew.analysis.ambiguity_decomposition(together, y),
        )
    assert ew.analysis.disagreement(list(HELD.votes.T), HELD.sample.y) == pytest.approx(
        ew.analysis.disagreement(HELD.votes, HELD.sample.y)
    )


@pytest.mark.parametrize(
    ("said", "message"),
    [
        ([EACH[0], EACH[1][:2]], r"shapes are \[\(3, 3\), \(2, 3\)\]"),
        ([EACH[0], LABELS[0]], "shapes are"),
        ({}, "shapes are"),
        ([LABELS[0], np.arange(3)], "text and others in numbers"),
        ([one[:, 1] for one in EACH], "a column for every class"),
        ([pd.Series(LABELS[0]), pd.Series(LABELS[1])[::-1]], "different orders"),
        ([pd.DataFrame(EACH[0], columns=list(c)) for c in ("abc", "abd")], "same classes"),
    ],
)
def test_what_does_not_fit_is_refused(said, message):
    with pytest.raises(ValueError, match=message):
        ew.combiners.SumRule().predict(said)


def test_an_array_with_the_members_first_is_refused_with_the_reason():
    with pytest.raises(ValueError, match="3 rows by 60 members"):
        ew.combiners.StackingC().fit(np.array(list(BY_NAME.values())), TRUTH)
