import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

import ensemble_workbench as ew
from ensemble_workbench.combiners import LogOpinionPool
from tests.combiners.records import leaning

same = np.testing.assert_allclose


def test_by_hand():
    said = [[[0.8, 0.2], [0.3, 0.7]]]
    scores = np.array([0.9**2 * 0.4, 0.3**2 * 0.8])
    same(LogOpinionPool(weights=[2, 1], floor=0.1).predict_proba(said), [scores / scores.sum()])


def test_a_selector_shares_out_the_given_weights_row_by_row():
    held, chosen = leaning([3, 2, 2], n=2), np.array([[1.0, 0, 1], [0, 1, 0]])
    lines = LogOpinionPool(weights=[1, 3, 2]).explain(held, chosen)
    same(lines.weight, [2, 0, 4, 0, 6, 0])


@pytest.mark.parametrize("seed", range(3))
def test_its_weights_have_the_least_loss(seed):
    held, weight = leaning([3, 2, 1, 0, 0], n=200, seed=seed), 1.0 + np.arange(200) % 3
    logs, y = np.log(held.proba + 0.02), held.sample.y

    def loss(w):
        own = log_softmax(np.einsum("ntc,t->nc", logs, w), axis=1)[range(200), y]
        return 3 * w @ w - own @ weight / weight.mean()

    best = minimize(loss, np.ones(5), bounds=[(0, None)] * 5, tol=1e-13).x
    fitted = LogOpinionPool(penalty=3).fit(held.proba, y, sample_weight=weight)
    same(fitted.weights_, best, atol=1e-4)
    given = LogOpinionPool(weights=fitted.weights_)
    same(given.predict_proba(held.proba), fitted.predict_proba(held.proba))


def test_it_corrects_under_and_overconfidence_and_drops_a_misleading_member():
    rng, y = np.random.default_rng(0), np.arange(20_000) % 2
    log_odds = 2 * rng.normal(2 * y[:, None] - 1, 2, (20_000, 3)) / 4  # of independent witnesses
    chance = expit(log_odds * [0.5, 2, -1])
    fitted = LogOpinionPool(floor=1e-9).fit(np.dstack([1 - chance, chance]), y)
    same(fitted.weights_, [2, 0.5, 0], rtol=0.05)
    assert fitted.needed().tolist() == [0, 1]


def test_members_that_are_sure_and_right_get_finite_weights():
    y = np.arange(60) % 3
    proba = LogOpinionPool().fit(y[:, None], y).predict_proba(y[:, None])
    assert 0.98 < proba[range(60), y].min() < 1


@pytest.mark.parametrize("wrong", [{"floor": 0}, {"penalty": 0}, {"weights": [1, -1]}], ids=str)
def test_mistakes_are_named(wrong):
    pool, (X, y) = [ew.learners.NaiveBayes(), ew.learners.Logistic()], ew.load_dataset("iris")
    with pytest.raises(ValueError, match=f"{next(iter(wrong))} must"):
        ew.make("log-opinion-pool", pool=pool, **wrong).fit(X, y).predict(X)


def test_given_weights_are_drawn_as_a_rule_on_probabilities_and_not_as_a_vote():
    assert LogOpinionPool(weights=[1, 2]).diagram == "probabilities"
