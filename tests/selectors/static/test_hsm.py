from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.datasets import make_multilabel_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import TimeSeriesSplit, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import ensemble_workbench as ew
from ensemble_workbench.pools import Prefit
from tests.helpers import Spy, messy

X, Y = make_multilabel_classification(300, 8, n_classes=3, length=100, random_state=0)
POOLS = {
    "bagged": ew.pools.Bagging(n_members=12),
    "boosted": ew.pools.AdaBoost(n_members=6),
    "single-label": [GaussianNB(), LogisticRegression(max_iter=1000)],
    "multi-label": [
        RandomForestClassifier(5),
        KNeighborsClassifier(),
        OneVsRestClassifier(GaussianNB()),
        GaussianNB(),
    ],
}


class Table(ClassifierMixin, BaseEstimator):
    """A fitted member that looks its scores up by the row number in the first column."""

    asked = []

    def __init__(self, scores):
        self.scores, self.classes_ = scores, np.arange(2)

    def fit(self, X, y):
        raise AssertionError

    def predict_proba(self, X):
        Table.asked.append(self)
        return self.scores[np.asarray(X)[:, 0].astype(int)]


def fitted(members, truth, weight=None, **params):
    rows = np.arange(len(truth))[:, None]
    pool = Prefit([Table(scores) for scores in members])
    return ew.make("hsm", pool=pool, **params).fit(rows, truth, weight), rows


def test_each_label_gets_its_own_expert_and_the_rest_are_dropped():
    truth = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    model, rows = fitted([truth ^ [0, 1], 1 - truth, truth ^ [1, 0]], truth, max_size=1)
    assert model.subsets_.tolist() == [[True, False, False], [False, False, True]]
    Table.asked.clear()
    assert model.score(rows, truth) == model.trace_.scores[-1] == 1
    assert len(Table.asked) == len(model.members_.estimators) == 2


@pytest.mark.parametrize("average", ["macro", "micro"])
@pytest.mark.parametrize(("n_members", "max_size"), [(5, None), (12, None), (12, 3)])
def test_it_ends_above_the_shared_subset_where_no_move_helps(average, n_members, max_size):
    rng = np.random.default_rng(0)
    truth, weight = rng.random((80, 3)) < [0.1, 0.3, 0.6], rng.integers(1, 4, 80)
    scores = 0.2 * truth + 0.8 * rng.random((n_members, 80, 3))
    model, rows = fitted(scores, truth, weight, average=average, max_size=max_size)

    def F(subsets):
        on = np.array(
            [scores[list(one), :, i].mean(axis=0) >= 0.5 for i, one in enumerate(subsets)]
        )
        hits, total = 2 * (on * truth.T) @ weight, (1 * on + truth.T) @ weight
        return np.mean(hits / total) if average == "macro" else hits.sum() / total.sum()

    subsets = [set(np.flatnonzero(one)) for one in model.subsets_]
    final = f1_score(truth, model.predict(rows), average=average, sample_weight=weight)
    assert [F(subsets), model.trace_.scores[-1], model.score(rows, truth, weight)] == pytest.approx(
        [final] * 3
    )
    assert (np.diff(model.trace_.scores) > 0).all()
    assert model.trace_.scores[0] == pytest.approx(F([np.flatnonzero(model.trace_.subsets[0])] * 3))
    if n_members == 5:
        shared = max(F([one] * 3) for n in range(1, 6) for one in combinations(range(5), n))
        assert model.trace_.scores[0] == pytest.approx(shared)
    for i, own in enumerate(subsets):
        assert len(own) <= (max_size or n_members)
        others = set(range(n_members)) - own
        for move in [{t} for t in range(n_members)] + [{a, b} for a in own for b in others]:
            if 0 < len(own ^ move) <= (max_size or n_members):
                assert F([*subsets[:i], own ^ move, *subsets[i + 1 :]]) <= final + 1e-12


def test_a_mean_of_a_half_is_on_and_a_label_rightly_never_on_scores_one():
    truth = np.array([[1, 0], [0, 0]])
    model, rows = fitted([truth / 2], truth)
    assert model.predict(rows).tolist() == truth.tolist()
    assert model.score(rows, truth) == model.trace_.scores[-1] == 1


@pytest.mark.parametrize("pool", POOLS)
class TestPools:
    def test_it_learns_repeats_and_survives_saving(self, pool, tmp_path):
        labels = pd.DataFrame(Y, columns=["red", "green", "blue"])
        model = ew.make("hsm", pool=POOLS[pool], random_state=0).fit(X[:200], labels[:200])
        assert model.score(X[200:], labels[200:][["blue", "red", "green"]]) > 0.7
        ew.save(model, tmp_path / "model.ew")
        for same in (
            ew.load(tmp_path / "model.ew"),
            clone(model).set_params(n_jobs=2).fit(X[:200], labels[:200]),
        ):
            np.testing.assert_array_equal(same.predict_proba(X), model.predict_proba(X))
            np.testing.assert_array_equal(same.trace_.scores, model.trace_.scores)
        lines = model.explain(X[:2]).groupby(["row", "label"], sort=False)
        np.testing.assert_allclose(lines.support.mean(), model.predict_proba(X[:2]).ravel())

    def test_weights_decide_between_contradicting_rows(self, pool):
        lying = np.arange(300) % 2 == 1
        labels = Y ^ lying[:, None]
        model = ew.make("hsm", pool=POOLS[pool], random_state=0)
        assert model.fit(X, labels, np.where(lying, 1e-3, 1)).score(X, Y) > 0.7
        assert model.fit(X, labels, np.where(lying, 1, 1e-3)).score(X, Y) < 0.4


def test_a_messy_table_with_a_rare_and_an_absent_label():
    table, y = messy()
    labels = np.column_stack([y == "one", y != "two", np.arange(180) == 0, np.zeros(180, bool)])
    model = ew.make("hsm", n_members=9, random_state=0).fit(table, labels)
    assert (model.predict(table) == labels).mean(axis=0).min() > 0.9
    assert [len(one) for one in model.members_.by_label] == model.subsets_.sum(axis=1).tolist()


class SpyOnLabels(DecisionTreeClassifier):
    def fit(self, X, y):
        self.ids_ = X[:, 0]
        return super().fit(X, y)

    def predict_proba(self, X):
        Spy.calls.append({"trained": self.ids_, "asked": X[:, 0]})
        return super().predict_proba(X)


@pytest.mark.parametrize("spy", [Spy(), SpyOnLabels()], ids=["by label", "together"])
def test_groups_and_time_reach_its_split(spy):
    rows = np.arange(300)[:, None]
    Spy.reset()
    ew.make("hsm", pool=[spy]).fit(rows, Y, groups=rows[:, 0] % 10)
    assert Spy.calls
    assert not any(set(call["trained"] % 10) & set(call["asked"] % 10) for call in Spy.calls)
    Spy.reset()
    ew.make("hsm", pool=[spy], cv=TimeSeriesSplit(2)).fit(rows, Y)
    assert all(call["trained"].max() < call["asked"].min() for call in Spy.calls)


def test_a_prefit_member_may_never_have_met_a_label():
    member = DecisionTreeClassifier(random_state=0).fit(X[:150], Y[:150] * [1, 1, 0])
    model = ew.make("hsm", pool=Prefit([member])).fit(X[150:], Y[150:])
    np.testing.assert_array_equal(model.predict(X), member.predict(X))


def test_it_works_in_scikit_learns_cross_validation():
    model = ew.make("hsm", n_members=9, random_state=0)
    for scoring in ("f1_micro", "roc_auc"):
        assert cross_val_score(model, X, Y, cv=2, scoring=scoring, error_score="raise").min() > 0.7


@pytest.mark.parametrize("labels", [Y[:, 0], Y * 2, np.where(Y, "a", "b"), np.where(Y, 1, np.nan)])
def test_other_targets_are_refused(labels):
    with pytest.raises(ValueError, match="rows by labels, of 0 and 1"):
        ew.make("hsm").fit(X, labels)
