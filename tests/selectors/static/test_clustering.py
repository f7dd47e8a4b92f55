import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.dummy import DummyClassifier

import ensemble_workbench as ew
from ensemble_workbench.selectors import ClusterSelect, FuzzyClusterSelect
from ensemble_workbench.selectors.static import vectors
from ensemble_workbench.selectors.static.clustering import fuzzy_k_means
from tests.helpers import blobs
from tests.selectors.static.records import drawn, from_hits, kept

PICKERS = ["accurate", "center", "random"]
SOURCES = np.array([0, 1, 2] * 5 + [3])
COPIES = drawn(0, 4).select(SOURCES)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_points_lie_as_far_apart_as_the_output_vectors(weighted, monkeypatch):
    monkeypatch.setattr(vectors, "BLOCK_CELLS", 1)
    held = drawn(0, weighted=weighted)
    scale = np.sqrt(held.sample.weight / held.sample.weight.sum())
    flat = (held.proba * scale[:, None, None]).transpose(1, 0, 2).reshape(8, -1)
    points, _ = vectors.as_points(vectors.products(held, from_truth=False)[0])
    np.testing.assert_allclose(pdist(points), pdist(flat))


@pytest.mark.parametrize("picker", PICKERS)
class TestEveryPicker:
    @pytest.mark.parametrize("n_clusters", [4, 11])
    def test_each_copied_group_gives_one_and_the_singleton_goes(self, picker, n_clusters):
        members = kept(ClusterSelect(n_clusters=n_clusters, picker=picker), COPIES)
        assert sorted(SOURCES[members]) == [0, 1, 2]

    def test_if_every_group_is_too_small_all_stay(self, picker):
        assert (
            len(kept(ClusterSelect(n_clusters=4, min_cluster_size=6, picker=picker), COPIES)) == 4
        )

    @pytest.mark.parametrize(
        "learner", [ew.learners.Tree(), ew.learners.Network(n_steps=100)], ids=repr
    )
    @pytest.mark.parametrize("pool", [ew.pools.Subsampling, ew.pools.ArcX4])
    def test_over_the_authors_pools_and_learners(self, picker, pool, learner):
        X, y = blobs(spread=1)
        pool = pool(learner, n_members=30, rate=0.3)
        model = ew.make(f"cluster-select-{picker}", pool=pool, n_clusters=6, random_state=0).fit(
            X, y
        )
        assert 1 < len(model.members_) <= 6
        assert model.score(*blobs(spread=1, seed=1)) > 0.75
        expected = np.einsum("ntc,t->nc", model.outputs(X).proba, model.selector_.weights_)
        np.testing.assert_allclose(model.predict_proba(X), expected)


@pytest.mark.parametrize("accuracy", ["soft", "hard"])
def test_weights_are_the_log_odds_of_the_accuracy(accuracy):
    held = drawn(0, 20)
    selector = ClusterSelect(n_clusters=4, accuracy=accuracy).fit(held)
    soft = 1 - np.abs(np.eye(3)[held.sample.y][:, None] - held.proba).mean(axis=(0, 2))
    p = soft if accuracy == "soft" else held.hits.mean(axis=0)
    assert selector.accuracy_ == pytest.approx(p)
    odds = np.log(p / (1 - p))[selector.selected_].clip(0)
    assert selector.weights_ == pytest.approx(odds / odds.sum())


def test_a_bad_member_weighs_nothing_unless_all_are_bad():
    selector = ClusterSelect(min_cluster_size=1)
    assert selector.fit(from_hits([[1, 1, 1, 1], [1, 0, 0, 0]])).weights_.tolist() == [1, 0]
    assert selector.fit(from_hits([[0, 0, 0, 1], [1, 0, 0, 0]])).weights_.tolist() == [0.5, 0.5]


def test_the_accurate_pick_leads_its_group():
    held = drawn(0, 30)
    selector = ClusterSelect(n_clusters=5).fit(held)
    for t in selector.selected_:
        assert (
            selector.accuracy_[t]
            == selector.accuracy_[selector.clusters_ == selector.clusters_[t]].max()
        )
    assert kept(ClusterSelect(n_clusters=1), held) == [selector.accuracy_.argmax()]


def test_the_centre_pick_is_nearest_its_groups_mean_whatever_the_labels():
    held, selector = drawn(0, 30), ClusterSelect(n_clusters=5, picker="center")
    members = kept(selector, held)
    for t in members:
        group = held.proba[:, selector.clusters_ == selector.clusters_[t]]
        distance = ((held.proba - group.mean(axis=1, keepdims=True)) ** 2).sum(axis=(0, 2))
        assert distance[t] == pytest.approx(
            distance[selector.clusters_ == selector.clusters_[t]].min()
        )
    shuffled = held.held_out(np.random.default_rng(0).permutation(held.sample.y))
    assert kept(selector, shuffled) == members


def test_the_random_pick_changes_with_the_seed_and_reaches_every_member():
    picks = [kept(ClusterSelect(picker="random"), COPIES, seed) for seed in range(25)]
    assert all(sorted(SOURCES[members]) == [0, 1, 2] for members in picks)
    assert set(np.ravel(picks)) == set(range(15))


def test_the_defaults_are_the_authors():
    model = ew.make("cluster-select", random_state=0).fit(*blobs(spread=1.5))
    assert (model.pool.n_members, model.pool.rate, model.selector.n_clusters) == (151, 0.5, 11)
    assert model.members_.counts.shape[1] == 150  # no rows are set aside
    assert model.selector_.map_.shape == (151, 2)


def test_ties_may_be_broken_at_random():
    X, y = blobs()
    pool = [DummyClassifier(strategy="constant", constant=c) for c in (0, 1)]
    said = lambda **more: set(ew.make("cluster-select", pool=pool, **more).fit(X, y).predict(X))  # noqa: E731
    assert (said(), said(ties="random", random_state=0)) == ({0}, {0, 1})


class TestFuzzy:
    def test_a_member_between_two_groups_belongs_to_both(self):
        held = drawn(0, 2).select([0] * 5 + [1] * 5 + [0])
        proba = held.proba.copy()
        proba[:, 10] = 0.55 * proba[:, 0] + 0.45 * proba[:, 5]
        selector = FuzzyClusterSelect(n_clusters=2)
        assert kept(selector, held.with_proba(proba)) == [0, 5]
        assert selector.memberships_.sum(axis=1) == pytest.approx(1)
        assert 0.3 < selector.memberships_[10].min() < 0.5
        assert selector.memberships_[:10].max(axis=1).min() > 0.99

    def test_points_on_centres_belong_wholly_and_the_singleton_stays(self):
        selector = FuzzyClusterSelect()
        assert kept(selector, COPIES) == [0, 1, 2, 15]
        assert set(selector.memberships_.ravel()) == {0, 1}

    @pytest.mark.parametrize("m", [1.5, 2])
    def test_it_ends_where_both_of_its_equations_hold(self, m):
        points = blobs(30)[0].to_numpy()
        u = fuzzy_k_means(points, points[:3], m)
        centres = (u**m).T @ points / (u**m).sum(axis=0)[:, None]
        pull = np.linalg.norm(points[:, None] - centres, axis=2) ** (-2 / (m - 1))
        np.testing.assert_allclose(u, pull / pull.sum(axis=1, keepdims=True), atol=1e-4)

    def test_the_default_exponent_keeps_the_clusters_of_bagged_trees_apart(self):
        X, y = ew.load_dataset("bupa")
        default, textbook = (
            ew.make("fuzzy-cluster-select", fuzziness=m, random_state=0).fit(X, y).selector_
            for m in (None, 2)
        )
        np.testing.assert_allclose(textbook.memberships_, 1 / 11, atol=1e-3)
        assert default.memberships_[default.selected_].max(axis=1).min() > 0.5
        assert len(default.selected_) == 11

    def test_it_averages_with_the_log_odds_of_the_accuracy(self):
        X, y = blobs(spread=1.5)
        model = ew.make("fuzzy-cluster-select", n_members=30, random_state=0).fit(X, y)
        accuracy = model.selector_.accuracy_[model.selector_.selected_]
        odds = np.log(accuracy / (1 - accuracy))
        expected = np.einsum("ntc,t->nc", model.outputs(X).proba, odds / odds.sum())
        np.testing.assert_allclose(model.predict_proba(X), expected)

    def test_it_keeps_at_most_one_for_each_cluster(self):
        assert 1 <= len(kept(FuzzyClusterSelect(n_clusters=4), drawn(0, 30))) <= 4
