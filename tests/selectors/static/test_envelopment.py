import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.naive_bayes import GaussianNB

import ensemble_workbench as ew
from ensemble_workbench.selectors import EfficiencyWeighting, EfficientModels
from tests.helpers import Spy, blobs
from tests.selectors.static.records import drawn, from_votes, kept


def with_mistakes(*members):
    """Two classes of 20 rows, from each member's false positives and false negatives."""
    rows = np.arange(20)
    return from_votes(
        [[*(rows < fp), *(rows >= fn)] for fp, fn in members], [False] * 20 + [True] * 20
    )


def test_a_member_inside_the_hull_goes_though_no_rival_dominates_it():
    held, selector = with_mistakes((0, 10), (10, 0), (6, 6)), EfficientModels()
    assert kept(selector, held) == [0, 1]
    assert selector.efficiency_ == pytest.approx([1, 1, 6 / 7])
    assert EfficiencyWeighting().fit(held).weights_ == pytest.approx([0.35, 0.35, 0.30])


def test_a_weakly_efficient_member_goes_and_twins_stay():
    selector = EfficientModels()
    assert kept(selector, with_mistakes((0, 10), (0, 12), (4, 4), (4, 4), (10, 0))) == [0, 2, 3, 4]
    assert selector.efficiency_ == pytest.approx(1)


@pytest.mark.parametrize(("n_classes", "weighted"), [(2, False), (3, True), (5, False)])
def test_efficiency_is_that_of_the_plain_programme(n_classes, weighted):
    held = drawn(0, 40, 200, n_classes, weighted)
    said = np.eye(n_classes)[held.votes] * held.sample.weight[:, None, None]
    inputs = (said * ~held.hits[:, :, None]).sum(axis=0) + 1
    outputs = (said * held.hits[:, :, None]).sum(axis=0)
    expected = [
        linprog(
            [1] + [0] * 40,
            np.block([[-spent[:, None], inputs.T], [np.zeros((n_classes, 1)), -outputs.T]]),
            [0] * n_classes + list(-made),
            [[0] + [1] * 40],
            [1],
        ).fun
        for spent, made in zip(inputs, outputs, strict=True)
    ]
    assert min(expected) < 0.9
    assert EfficientModels().fit(held).efficiency_ == pytest.approx(expected, abs=1e-7)


def test_weighting_averages_every_members_probabilities():
    X, y = blobs(spread=2)
    model = ew.make("dea-esw", n_members=12, max_depth=3, random_state=0).fit(X, y)
    theta = model.selector_.efficiency_
    expected = np.einsum("ntc,t->nc", model.outputs(X).proba, theta / theta.sum())
    assert len(model.members_) == 12
    np.testing.assert_allclose(model.predict_proba(X), expected)


def test_stacking_reads_only_the_efficient_members():
    X, y = blobs(spread=0.3)
    model = ew.make("dea-stacking", pool={"a": GaussianNB(), "spy": Spy(), "b": GaussianNB()})
    assert model.fit(X, y).members_.names == ("a", "b")
    assert model.combiner_.model_.n_features_in_ == 2 * 3
    Spy.reset()
    assert model.score(X, y) == 1
    assert Spy.calls == []
