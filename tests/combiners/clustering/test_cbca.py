import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import ensemble_workbench as ew
from ensemble_workbench.combiners.clustering import clusters
from ensemble_workbench.combiners.clustering.kmeans import VoteSpace
from ensemble_workbench.core.run import Run
from ensemble_workbench.kernels.combining.vote_kmeans import TOLERANCE, kmeans_plus_plus, lloyd
from ensemble_workbench.kernels.trees.ranks import rank_columns
from tests.combiners.records import voters
from tests.helpers import Rule, Spy, blobs


def test_prediction_calls_no_member_and_needs_no_pool():
    X, y = blobs()
    model = ew.make("cbca", pool=[Spy(), ew.learners.Tree()], random_state=0).fit(X, y)
    Spy.reset()
    del model.pool
    assert model.score(X, y) > 0.9
    assert Spy.calls == []


def test_other_outputs_give_other_clusters():
    X = np.random.default_rng(0).uniform(-1, 1, (400, 2))
    y = (X.sum(axis=1) > 0).astype(int)
    for column in (0, 1):
        member = Rule(lambda X, c=column: (X[:, c] > 0).astype(int))
        model = ew.make("cbca", pool=[member], n_clusters=2, feature_weight=0).fit(X, y)
        expected = np.array([X[X[:, column] <= 0].mean(axis=0), X[X[:, column] > 0].mean(axis=0)])
        np.testing.assert_allclose(model.centroids_.sort_values(f"x{column}"), expected)


def test_perfect_members_make_it_the_nearest_mean_classifier():
    rng = np.random.default_rng(0)
    X, queries = rng.normal(size=(2, 300, 3)) * [1, 50, 0.01]
    truth = lambda X: np.digitize(X[:, 0] + X[:, 1] / 50, [-0.5, 0.5])  # noqa: E731
    settings = {"n_clusters": 3, "feature_weight": 0, "centroid_features": "all"}
    model = ew.make("cbca", pool=[Rule(truth)] * 3, **settings).fit(X, truth(X))
    nearest_mean = make_pipeline(StandardScaler(), NearestCentroid()).fit(X, truth(X))
    np.testing.assert_array_equal(model.predict(queries), nearest_mean.predict(queries))


def test_probabilities_are_class_frequencies_and_members_break_ties():
    X, y = np.arange(8.0)[:, None], np.array([0, 0, 0, 1, 0, 1, 0, 1])
    member = Rule(lambda X: (X[:, 0] > 3).astype(int))
    model = ew.make("cbca", pool=[member], n_clusters=9, feature_weight=0, cv=2).fit(X, y)
    np.testing.assert_allclose(model.predict_proba([[0], [7]]), [[0.75, 0.25], [0.5, 0.5]])
    assert model.predict([[0], [7]]).tolist() == [0, 1]
    assert model.clusters_["rows"].tolist() == [4, 4]


@pytest.mark.filterwarnings("ignore::ensemble_workbench.UnfamiliarRowsWarning")
def test_the_most_informative_features_are_chosen_and_can_be_the_only_ones_measured():
    X, y = blobs()
    model = ew.make("cbca", n_features=2, centroid_features="selected", random_state=0).fit(X, y)
    assert model.selected_features_ == model.centroids_.columns.tolist() == ["a", "b"]
    np.testing.assert_array_equal(model.predict_proba(X.assign(noise=99)), model.predict_proba(X))


def test_cross_validation_finds_that_xor_needs_several_clusters_per_class():
    X, y = ew.load_dataset("xor")
    model = ew.make("cbca", n_features=2, random_state=0).fit(X, y)
    assert list(model.cv_accuracy_) == [2, 4, 8, 16, 32, 64]
    assert len(model.clusters_) == max(model.cv_accuracy_, key=model.cv_accuracy_.get) > 2
    assert model.score(*ew.load_dataset("xor", random_state=1)) > 0.85


def test_the_spirals_are_clustered_by_both_axes():
    X, y = ew.load_dataset("spirals")
    model = ew.make("cbca", random_state=0).fit(X, y)
    assert model.selected_features_ == X.columns.tolist()
    assert model.score(*ew.load_dataset("spirals", random_state=1)) > 0.98


def test_cross_validation_keeps_useless_features_out_of_the_distance():
    X = np.random.default_rng(0).uniform(-1, 1, (600, 8))
    y = np.hypot(X[:, 2], X[:, 5]) < 0.8
    model = ew.make("cbca", pool=[ew.learners.Tree()], random_state=0).fit(X[:400], y[:400])
    assert model.centroids_.columns.tolist() == ["x2", "x5"]
    assert model.score(X[400:], y[400:]) > 0.9


def test_clusters_have_two_rows_on_average_unless_more_are_asked_for():
    X, y = blobs(60)
    assert list(ew.make("cbca", random_state=0).fit(X, y).cv_accuracy_) == [3, 6, 12, 24]
    assert len(ew.make("cbca", n_clusters=40, random_state=0).fit(X, y).clusters_) == 40


def test_it_is_refused_as_a_combiner(iris):
    with pytest.raises(TypeError, match="whole classifier"):
        ew.Ensemble(combiner=ew.combiners.CBCA()).fit(*iris)


@pytest.mark.parametrize("n_features", [0, 2])
def test_its_k_means_is_as_good_as_scikit_learns_on_the_one_hot_rows(n_features):
    held, rng = voters([0.8] * 7, n=500), np.random.default_rng(0)
    features, weight = rng.normal(size=(500, n_features)).round(5), rng.exponential(size=500)
    points = np.hstack([held.one_hot().reshape(500, -1) / np.sqrt(2), features])
    cluster = VoteSpace(held.votes, features, weight, 3).k_means(6, 10, Run(0))
    centres = np.array([np.average(points, 0, weight * (cluster == k)) for k in range(6)])
    squared = ((points[:, None] - centres) ** 2).sum(axis=2)
    assert np.mean(squared.argmin(axis=1) == cluster) > 0.99
    theirs = KMeans(6, n_init=10, random_state=0).fit(points, sample_weight=weight).inertia_
    assert weight @ squared[np.arange(500), cluster] == pytest.approx(theirs, rel=0.02)


@pytest.mark.parametrize("error", [-1e-14, 0, 1e-14])
def test_rounding_error_does_not_choose_between_equally_good_seeds(error):
    """After the row at 0, those at 10 and 11 are tried in turn, and each leaves the other at 1."""
    features, weight = np.array([[0.0], [10], [11]]), np.array([1, 1, 1.0 + error])
    space = VoteSpace(np.zeros((3, 1), np.int32), features, weight, 1)
    draws, seeds = np.array([[0, 0], [0.1, 0.9], [0.5, 0.5]]), np.zeros(3, np.uint32)
    kmeans_plus_plus(space.points, space.patterns.votes, draws, seeds)
    assert seeds.tolist() == [0, 1, 2]


@pytest.mark.parametrize(("n_rows", "n_members"), [(31, 2), (64, 1), (333, 3), (200, 12)])
def test_lloyds_steps_are_those_on_the_one_hot_rows(n_rows, n_members):
    rng = np.random.default_rng(0)
    votes, features = rng.integers(3, size=(n_rows, n_members)), rng.normal(size=(n_rows, 4))
    space = VoteSpace(votes, features, rng.exponential(size=n_rows), 3)
    order, weight = np.argsort(space.inverse), space.points.weight[:n_rows]
    one_hot = np.eye(3)[votes].reshape(n_rows, -1) / np.sqrt(2)
    points = np.hstack([one_hot, features.round(5)])[order]
    cluster = np.arange(n_rows, dtype=np.uint32) % 4
    expected, inertias = cluster.copy(), [np.inf]
    while True:
        centres = np.array([np.average(points, 0, weight * (expected == k)) for k in range(4)])
        squared = ((points[:, None] - centres) ** 2).sum(axis=2)
        inertias.append(weight @ squared[np.arange(n_rows), expected])
        if inertias[-2] - inertias[-1] <= TOLERANCE * inertias[-1]:
            break
        expected = squared.argmin(axis=1)
    inertia = lloyd(space.points, space.patterns, 3, 4, space.total_squares, cluster)
    assert cluster.tolist() == expected.tolist()
    assert inertia == pytest.approx(inertias[-1])


def test_equal_rows_are_merged_and_put_in_order():
    rng = np.random.default_rng(0)
    votes = rng.integers(2, size=(400, 1))
    features = rng.choice([-2.5, -1e-3, -0.0, 0.0, 1e-3, 300], (400, 2))
    distinct, inverse = np.unique(np.hstack([votes, features]), axis=0, return_inverse=True)
    space = VoteSpace(votes, features, np.ones(400), 2)
    np.testing.assert_array_equal(space.points.features, distinct[:, 1:])
    np.testing.assert_array_equal(space.inverse, inverse)


def test_features_are_binned_by_their_mid_ranks():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"few": rng.integers(3, size=90), "many": rng.normal(size=90)})
    table = table.mask(rng.random(table.shape) < 0.1).assign(blank=np.nan, constant=1.0)
    expected = np.ceil(table.rank(pct=True) * clusters.BINS).fillna(0).T
    found = [clusters._bins(rank) for rank in rank_columns(table.to_numpy()).rank]
    np.testing.assert_array_equal(found, expected)


class TestSemiSupervised:
    X, y = blobs(300)
    hidden = np.arange(300) >= 60

    def fit(self, y, **params):
        return ew.make("semi-supervised-cbca", random_state=0, **params).fit(self.X[: len(y)], y)

    def test_with_every_row_labelled_it_is_cbca(self):
        expected = ew.make("cbca", random_state=0).fit(self.X, self.y).predict_proba(self.X)
        np.testing.assert_array_equal(self.fit(self.y).predict_proba(self.X), expected)

    def test_unlabelled_rows_move_the_centroids_and_train_no_member(self):
        settings = {"n_clusters": 3, "feature_weight": 0, "centroid_features": "all"}
        labelled = self.fit(self.y[:60], **settings)
        both = self.fit(np.where(self.hidden, -1, self.y), **settings)
        assert (labelled.clusters_["rows"].sum(), both.clusters_["rows"].sum()) == (60, 300)
        means = self.X.groupby(self.y).mean().to_numpy()
        off = lambda model: abs(model.centroids_.to_numpy() - means[model.clusters_["class"]]).max()  # noqa: E731
        assert off(both) < off(labelled) / 2
        Spy.reset()
        self.fit(np.where(self.hidden, -1, self.y), pool=[Spy()])
        assert set().union(*(fit["X"].index for fit in Spy.fits)) == set(range(60))

    @pytest.mark.parametrize("marker", [-1, None, np.nan])
    @pytest.mark.parametrize("names", [[-5, 0, 7], ["ant", "bee", "cow"]])
    def test_the_marker_is_never_a_class(self, names, marker):
        y = [marker if gone else names[c] for c, gone in zip(self.y, self.hidden, strict=True)]
        model = self.fit(y)
        assert model.classes_.tolist() == names
        assert model.score(self.X, np.array(names)[self.y]) > 0.95

    def test_a_cluster_with_no_labelled_row_takes_the_members_label(self):
        X, y = np.r_[0:4, 10:14, 20:24][:, None] * 1.0, [0] * 4 + [1] * 4 + [-1] * 4
        member = Rule(lambda X: ((X[:, 0] > 5) & (X[:, 0] < 15)).astype(int))
        model = ew.make("semi-supervised-cbca", pool=[member], n_clusters=3, cv=2).fit(X, y)
        assert model.predict([[1], [11], [21]]).tolist() == [0, 1, 0]

    @pytest.mark.filterwarnings("error")
    @pytest.mark.parametrize("n_unlabelled", [30, 3000])
    def test_unlabelled_rows_are_no_rare_class_and_make_none(self, n_unlabelled):
        y = np.r_[[0] * 250, [1] * 150, [-1] * n_unlabelled]
        X = np.random.default_rng(0).normal(size=(len(y), 1))
        model = ew.make("semi-supervised-cbca", pool=[ew.learners.NaiveBayes()], n_clusters=1)
        assert set(model.fit(X, y).predict(X)) == {0}

    def test_minus_one_and_one_is_refused(self):
        with pytest.raises(ValueError, match="-1 marks a row as unlabelled"):
            self.fit(np.where(self.y, 1, -1))
