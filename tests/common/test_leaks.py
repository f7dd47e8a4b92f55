"""Nothing trained on a row helps to score it; groups, time and weights reach every member."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, ShuffleSplit, TimeSeriesSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import ensemble_workbench as ew
from ensemble_workbench.core import splits
from ensemble_workbench.core.dataset import Dataset
from ensemble_workbench.core.outputs import HeldOut
from ensemble_workbench.core.run import Run
from tests.helpers import (
    CLASSIFIERS,
    TAKE_A_LEARNER,
    TAKE_A_POOL,
    Spy,
    around,
    coded_and_worded,
    small,
)

N = 120
X = np.column_stack([np.arange(N), np.random.default_rng(0).normal(size=N)])
y = (np.arange(N) % 3 == 0).astype(int)
GROUPS = np.arange(N) % 20
LEAK = "a member was asked about rows that it may not score"
POOLS = {
    "fixed": lambda **p: ew.pools.Mixed([Spy()], **p),
    "random": lambda **p: ew.pools.Bagging(Spy(), n_members=2, **p),
}


@pytest.fixture(autouse=True)
def inner_splits(monkeypatch):
    """The groups and time gap of every split made."""
    Spy.reset()
    seen, make = [], splits._splitter

    def watch(k, y, groups, gap, seed):
        seen.append((groups is not None, gap))
        return make(k, y, groups, gap, seed)

    monkeypatch.setattr(splits, "_splitter", watch)
    return seen


def asked():
    assert Spy.calls
    return [(call["trained"].astype(int), call["asked"].astype(int)) for call in Spy.calls]


@pytest.mark.parametrize("pool", POOLS)
@pytest.mark.parametrize("id", TAKE_A_POOL)
class TestSplits:
    @pytest.mark.parametrize("copies", [1, 2])
    def test_no_member_is_asked_about_its_own_rows(self, id, pool, copies):
        ew.compare(np.tile(X, (copies, 1)), np.tile(y, copies), [id], pool=POOLS[pool](), cv=3)
        assert not any(set(trained) & set(rows) for trained, rows in asked()), LEAK

    def test_groups_reach_every_split(self, id, pool, inner_splits):
        ew.compare(X, y, [id], pool=POOLS[pool](), cv=3, groups=GROUPS)
        assert all(grouped for grouped, _ in inner_splits)
        assert not any(set(GROUPS[trained]) & set(GROUPS[rows]) for trained, rows in asked()), LEAK

    def test_time_order_reaches_every_split(self, id, pool, inner_splits):
        ew.compare(X, y, [id], pool=POOLS[pool](), cv=TimeSeriesSplit(2, gap=2))
        assert all(gap == 2 for _, gap in inner_splits)
        assert all(trained.max() + 2 < rows.min() for trained, rows in asked()), LEAK

    def test_fit_takes_groups_and_a_time_ordered_split_together(self, id, pool, inner_splits):
        groups = np.arange(N) // 4
        model = small(id, pool=POOLS[pool](cv=TimeSeriesSplit(3))).fit(X, y, groups=groups)
        assert len(model.classes_) == 2
        assert all(split == (True, 0) for split in inner_splits)
        assert all(
            groups[call["trained"].astype(int)].max() < groups[call["asked"].astype(int)].min()
            for call in Spy.calls
        ), LEAK


def test_a_rejectors_folds_follow_the_time_order_of_the_search_that_it_wraps(inner_splits):
    search = ew.make("auto", cv=TimeSeriesSplit(2), max_candidates=1)
    ew.combiners.RejectTarget(search, min_decision_rate=0.5, random_state=0).fit(X, y)
    assert {gap for _, gap in inner_splits} == {0}


def test_a_splitter_that_ignores_groups_is_refused():
    with pytest.raises(ValueError, match="one group in both"):
        ew.compare(X, y, ["bagging"], cv=KFold(3), groups=GROUPS)
    with pytest.raises(ValueError, match="one group in both"):
        ew.make("stacking", cv=KFold(3)).fit(X, y, groups=GROUPS)


def test_a_shuffled_inner_split_under_a_time_ordered_one_is_refused():
    result = ew.compare(X, y, {"s": ew.make("stacking", cv=KFold(3))}, cv=TimeSeriesSplit(2))
    assert "trains on later rows" in result.leaderboard.error["s"]


def test_folds_that_overlap_are_refused():
    with pytest.raises(ValueError, match="rows that it trains on"):
        ew.compare(X, y, ["bagging"], cv=[(np.arange(N), np.arange(10))])


def test_a_row_that_is_tested_twice_enters_the_record_once():
    model = ew.make(
        "ola", pool=ew.pools.Mixed([Spy()], cv=ShuffleSplit(6, test_size=0.5, random_state=0))
    ).fit(X, y)
    rows = model.selector_.region_.row_numbers_
    assert len(rows) == len(set(rows)) > N / 2


def test_vowel_is_harder_when_speakers_are_kept_apart():
    X, y, speakers = ew.load_dataset("vowel", return_groups=True)
    score = lambda **more: ew.compare(X, y, ["random-forest"], **more).leaderboard.accuracy.iloc[0]  # noqa: E731
    assert score(groups=speakers) < 0.7 < 0.9 < score()


class TestEncodingsByTheLabels:
    """Each value occurs in about three rows, so an encoding that saw a row's label reveals it."""

    X, y = coded_and_worded(480, informative=False)
    CHANCE = 0.62  # On 160 held-out rows, three standard errors above a half.

    @pytest.mark.parametrize("id", CLASSIFIERS)
    def test_noise_scores_at_chance_in_every_record(self, id, monkeypatch):
        records, labelled = [], HeldOut.labelled.__func__

        def watch(cls, *args):
            records.append(labelled(cls, *args))
            return records[-1]

        monkeypatch.setattr(HeldOut, "labelled", classmethod(watch))
        model = small(id).fit(self.X, self.y)
        if getattr(model, "needs_held_out", lambda: True)():
            for record in records:
                assert record.n_rows < 150 or record.accuracy.mean() < self.CHANCE

    def test_noise_scores_at_chance_in_a_comparison(self):
        methods = ["random-forest", "adaboost", "gradient-boosting", "stacking", "knora-u"]
        result = ew.compare(self.X, self.y, {id: small(id) for id in methods}, cv=3)
        assert result.leaderboard.accuracy[methods].between(0.42, 0.58).all()

    def test_noise_scores_at_chance_out_of_bag(self):
        X = self.X[["region"]].assign(**{f"r{i}": np.roll(self.X.region, i) for i in range(1, 9)})
        for table in (self.X, X):
            model = ew.make("bagging", oob_score=True, random_state=0).fit(table, self.y)
            assert model.members_.oob_score < 0.57

    def test_a_held_out_answer_does_not_depend_on_the_held_out_labels(self):
        train, test = np.arange(300), np.arange(300, 480)
        learners = [ew.learners.Tree(), ew.learners.Logistic(), KNeighborsClassifier()]
        pool = ew.pools.Mixed(learners, cv=[(train, test)])
        flipped = np.r_[self.y[train], 1 - self.y[test]]
        one, other = (pool.held_out(Dataset.of(self.X, y), Run(0)) for y in (self.y, flipped))
        np.testing.assert_array_equal(one.proba, other.proba)

    def scores(self, y, X=None, gap=None, **more):
        """The columns of the training matrix that are learnt from labels."""
        rows = replace(Dataset.of(self.X if X is None else X, y, **more), gap=gap).rows
        learnt = [": score" in name for name in rows.schema.matrix_names]
        assert sum(learnt) == 2
        return rows.matrix[:, learnt]

    def assert_blind_to(self, changed, unaffected, y=None, **more):
        y = self.y if y is None else y
        before, after = self.scores(y, **more), self.scores(np.where(changed, 1 - y, y), **more)
        np.testing.assert_array_equal(before[unaffected], after[unaffected])
        assert (before != after).any(axis=0).all()

    @pytest.mark.parametrize("row", [0, 7, 479])
    def test_a_training_rows_scores_ignore_its_own_label(self, row):
        self.assert_blind_to(np.arange(480) == row, [row])

    def test_they_ignore_the_labels_of_its_group(self):
        groups = np.arange(480) % 12
        self.assert_blind_to(groups == 5, groups == 5, groups=groups)

    def test_they_ignore_the_labels_of_its_duplicates(self):
        twice = np.tile(np.arange(480), 2)
        self.assert_blind_to(twice == 7, twice == 7, self.y[twice], X=self.X.iloc[twice])

    @pytest.mark.parametrize("gap", [0, 30])
    def test_they_ignore_later_labels_and_those_within_the_gap(self, gap):
        rows = np.arange(480)
        self.assert_blind_to(rows >= 287 - gap, rows <= 287, gap=gap)

    def test_training_rows_keep_their_cross_fitted_scores_in_any_subset(self):
        dataset, some = Dataset.of(self.X, self.y), np.arange(0, 480, 3)
        again = dataset.take(some).rows.encoded_by(dataset.rows.schema)
        np.testing.assert_array_equal(again.matrix, dataset.rows.matrix[some])


class Weightless(Spy):
    def fit(self, X, y):
        return super().fit(X, y)


@pytest.mark.filterwarnings("ignore:The first member's error")
@pytest.mark.parametrize("id", TAKE_A_LEARNER)
class TestWhatReachesAMember:
    weight = np.where(y == 1, 200.0 + np.arange(N), 1)

    @pytest.mark.parametrize("depth", [0, 1, 2])
    def test_weights_inside_pipelines_too(self, id, depth):
        learner = Spy()
        for _ in range(depth):
            learner = make_pipeline(FunctionTransformer(), learner)
        around(id, learner).fit(X, y, self.weight)
        first = Spy.fits[0]
        heavy = first["y"] == 1
        assert first["weight"][heavy].sum() / first["weight"].sum() > 0.9
        assert np.ptp(first["weight"]) > 0
        means = [fit["weight"].mean() for fit in Spy.fits if fit["weight"] is not None]
        assert means == pytest.approx([1] * len(means))

    def test_a_weighted_resample_if_it_takes_no_weights(self, id):
        around(id, Weightless()).fit(X, y, self.weight)
        assert (Spy.fits[0]["y"] == 1).mean() > 0.8

    def test_its_own_fit_parameters_cut_to_its_rows(self, id):
        around(id, Spy()).fit(X[:, [0, 0]], y, learner__note=10 * np.arange(N))
        for fit in Spy.fits:
            np.testing.assert_array_equal(fit["note"], 10 * fit["ids"], "not those of its rows")


def test_a_fit_parameter_reaches_only_the_member_named():
    ew.make("sum-rule", pool={"a": Spy(), "b": Spy()}).fit(X, y, b__note="hello")
    assert [fit["note"] for fit in Spy.fits] == [None, "hello"]
    with pytest.raises(TypeError, match=r"\['a', 'b'\]"):
        ew.make("sum-rule", pool={"a": Spy(), "b": Spy()}).fit(X, y, c__note="hello")


def test_weights_and_groups_reach_a_search_inside_a_member():
    search = GridSearchCV(
        make_pipeline(StandardScaler(), LogisticRegression()),
        {"logisticregression__tol": [1e-4]},
        cv=GroupKFold(2),
    )
    weight = np.where(y == 1, 99.0, 1)
    model = ew.make("sum-rule", pool=[search]).fit(X, y, weight, groups=GROUPS)
    assert model.predict(X).all()


def test_groups_reach_a_members_own_default_folds():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40, 3)).repeat(5, axis=0), rng.integers(2, size=40).repeat(5)
    order = rng.permutation(200)
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1]})
    model = ew.make("sum-rule", pool=[search]).fit(X[order], y[order], groups=order // 5)
    assert model.members_[0].best_score_ < 0.75
