"""The variants of boosting, each against its definition."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.dummy import DummyClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC

import ensemble_workbench as ew
from ensemble_workbench.learners import C45, Neighbours, Tree
from tests.helpers import Spy, blobs

X, y = ew.load_dataset("twonorm", n_rows=200)
X, y = X.to_numpy()[:, :6], y.factorize(sort=True)[0]


def fit(id, X=X, y=y, **params):
    return ew.make(id, **{"random_state": 0} | params).fit(X, y)


def mistakes(model, X=X, y=y):
    """Members by rows."""
    return y != model.outputs(X).votes.T


def shares(weights):
    return weights / weights.sum(axis=-1, keepdims=True)


def left_out_votes(Z, labels, k=3, stored=None):
    stored = np.arange(len(Z)) if stored is None else stored
    distance = np.where(stored == np.arange(len(Z))[:, None], np.inf, cdist(Z, Z[stored]))
    near = labels[stored[distance.argsort(axis=1, kind="stable")[:, :k]]]
    return np.eye(labels.max() + 1)[near].sum(axis=1).argmax(axis=1)


def test_stages_are_the_shorter_runs():
    stages = list(fit("adaboost", n_members=8).staged_predict_proba(X))
    for n in (1, 5, 8):
        np.testing.assert_allclose(stages[n - 1], fit("adaboost", n_members=n).predict_proba(X))
    with pytest.raises(ValueError, match="Staged predictions need a vote"):
        fit("stacking").staged_predict(X)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_scikit_learns_neighbours_leave_out_a_row_and_its_duplicates(weights):
    Spy.reset()
    learner = make_pipeline(StandardScaler(), KNeighborsClassifier(1, weights=weights))
    theirs = fit("adaboost", learner=learner, n_members=3, resample=True).members_
    ours = fit("adaboost", learner=Neighbours(k=1), n_members=3, resample=True).members_
    assert theirs.errors[0] > 0.1
    np.testing.assert_allclose(theirs.errors, ours.errors)


class TestArcX4:
    def test_weights_follow_the_misses_and_all_have_one_vote(self):
        model = fit("arc-x4", n_members=3, max_depth=1)
        misses, weights = mistakes(model)[:2].sum(axis=0), model.members_.row_weights[2]
        assert set(misses) == {0, 1, 2}
        np.testing.assert_allclose(weights / weights.min(), np.array([1, 2, 17])[misses])
        assert model.members_.weights.tolist() == [1, 1, 1]

    def test_it_never_stops_and_draws_by_its_rate(self):
        Spy.reset()
        assert len(fit("arc-x4", learner=Spy(), rate=0.3, n_members=12).members_) == 12
        assert {len(one["y"]) for one in Spy.fits} == {60}


class TestMultiBoost:
    def test_one_committee_is_m1(self):
        same = {"max_depth": None, "learner": Tree(max_depth=2), "n_members": 12}
        one, m1 = fit("multiboost", n_committees=1, **same), fit("adaboost", algorithm="m1", **same)
        np.testing.assert_allclose(one.members_.row_weights, m1.members_.row_weights)
        np.testing.assert_allclose(one.predict_proba(X), m1.predict_proba(X))

    def test_committees_restart_from_exponential_weights(self):
        Z, labels = ew.load_dataset("twonorm", n_rows=3000)
        model = fit("multiboost", Z, labels, learner=Tree(max_depth=1), n_members=10)
        wrong, weights = (
            mistakes(model, Z, labels.factorize(sort=True)[0]),
            model.members_.row_weights,
        )
        boosted = [(weights[t] @ wrong[t - 1]) == pytest.approx(0.5) for t in range(1, 10)]
        assert [t + 1 for t, follows in enumerate(boosted) if not follows] == [4, 7]
        for t in (4, 7):
            assert weights[t].min() > 0
            assert weights[t].std() / weights[t].mean() == pytest.approx(1, abs=0.07)
            assert abs(np.corrcoef(weights[t], weights[t - 1])[0, 1]) < 0.06

    def test_a_perfect_member_is_kept_and_it_goes_on(self):
        members = fit("multiboost", learner=Tree(), n_members=4).members_
        assert members.weights == pytest.approx([np.log(1e10)] * 4)

    def test_it_gives_up_after_25_useless_members(self):
        Spy.reset()
        with pytest.warns(UserWarning, match="stays the only one"):
            fit("multiboost", *blobs(), learner=Spy())
        assert len(Spy.fits) == 25


class TestMadaBoost:
    def test_the_cap_acts_on_the_whole_running_product(self):
        model = fit("madaboost", n_members=12)
        errors = model.members_.errors
        says = np.log((1 - errors) / errors) / 2
        score = np.cumsum(says[:, None] * np.where(mistakes(model), -1, 1), axis=0)
        assert score.min() < 0
        np.testing.assert_allclose(model.members_.weights, says)
        expected = shares(np.minimum(1, np.exp(-score[:-1])))
        np.testing.assert_allclose(model.members_.row_weights[1:], expected)

    def test_without_the_cap_it_is_adaboost(self):
        np.testing.assert_allclose(
            fit("madaboost", cap=1e300).members_.row_weights, fit("adaboost").members_.row_weights
        )


class TestRAdaBoost:
    def test_no_reuse_is_adaboost(self):
        np.testing.assert_allclose(
            fit("r-adaboost", r=0).predict_proba(X), fit("adaboost").predict_proba(X)
        )

    def test_cells_take_their_weighted_majority(self, monkeypatch):
        searches, search = [], Tree._fit
        monkeypatch.setattr(Tree, "_fit", lambda *args: searches.append(search(*args)))
        members = fit("r-adaboost", r=2, n_members=8).members_
        assert len(searches) == 8
        sides = np.array([X[:, m.stump_.feature[0]] > m.stump_.threshold[0] for m in members])
        for t, weights in enumerate(members.row_weights):
            cell = np.unique(sides[max(0, t - 2) : t + 1], axis=1, return_inverse=True)[1]
            of_class = [np.bincount(cell, weights * (y == c)) for c in (0, 1)]
            assert members.errors[t] == pytest.approx(np.min(of_class, axis=0).sum())
            stump = members[t].stump_
            assert members.errors[t] <= weights @ (stump.votes(stump.leaves(X))[:, 0] != y) + 1e-12

    def test_an_empty_cell_takes_the_new_stumps_label(self):
        Z, labels = (
            np.array([[0, 0]] * 5 + [[1, 0]] * 2 + [[1, 1]] * 4),
            [0] * 5 + [1] * 2 + [0, 0, 0, 1],
        )
        member = fit("r-adaboost", Z, labels, n_members=2).members_[1]
        stump, corner = member.stump_, np.array([[0.0, 1.0]])
        np.testing.assert_allclose(
            member.predict_proba(corner), stump.proba(stump.leaves(corner))[0]
        )


class TestPAdaBoost:
    def test_all_in_the_first_phase_is_adaboost(self):
        same = fit("p-adaboost", n_members=50, n_first=50)
        plain = fit("adaboost", learner=C45())
        np.testing.assert_array_equal(same.predict_proba(X), plain.predict_proba(X))

    def test_the_second_phase_improves_on_the_first(self):
        Z, labels = ew.load_dataset("twonorm", n_rows=3300)
        first, both = (fit("p-adaboost", Z[:300], labels[:300], n_members=n) for n in (20, 100))
        assert both.score(Z[300:], labels[300:]) > first.score(Z[300:], labels[300:])

    def test_later_members_do_not_depend_on_each_other(self):
        few, many = fit("p-adaboost", n_members=25), fit("p-adaboost", n_members=40, n_jobs=2)
        np.testing.assert_array_equal(few.members_.row_weights, many.members_.row_weights[:25])

    def test_their_weights_have_the_first_phases_moments(self):
        members = fit("p-adaboost", learner=Tree(max_depth=1), n_members=620).members_
        first, later = np.split(members.row_weights, [20])
        np.testing.assert_allclose(later.mean(axis=0), first.mean(axis=0), rtol=0.15)
        np.testing.assert_allclose(later.std(axis=0), first.std(axis=0), rtol=0.3)


class TestSVMs:
    def test_sigma_starts_wide_and_falls_only_after_a_refusal(self, monkeypatch):
        tried, attempt = [], ew.pools.AdaBoostSVM.fit_round
        monkeypatch.setattr(
            ew.pools.AdaBoostSVM, "fit_round", lambda *a: tried.append(attempt(*a)) or tried[-1]
        )
        sigmas = fit("adaboost-svm", n_members=25).members_.sigmas
        widths = np.array([(0.5 / one.member.learner.gamma) ** 0.5 for one in tried])
        refused = np.array([one.error >= 0.499 for one in tried])
        Z = scale(X)
        widest, narrowest = np.linalg.norm(Z, axis=1).max(), np.sort(cdist(Z, Z))[:, 1].mean()
        assert refused.any()
        assert widths[0] == pytest.approx(widest)
        np.testing.assert_allclose(-np.diff(widths), refused[:-1] * (widest - narrowest) / 20)
        np.testing.assert_allclose(sigmas, widths[~refused])

    def test_the_diversity_gate(self):
        plain = fit("adaboost-svm", n_members=10).members_.weights
        gated = lambda least: fit("diverse-adaboost-svm", min_diversity=least, n_members=10)  # noqa: E731
        np.testing.assert_array_equal(gated(0).members_.weights, plain)
        assert len(gated(1).members_) == 1
        votes, stages = (model := gated(0.08)).outputs(X).votes.T, model.staged_predict(X)
        assert min(np.mean(new != old) for new, old in zip(votes[1:], stages, strict=False)) > 0.08

    @pytest.mark.parametrize("data", [(X, y), blobs(spread=2)], ids=["two", "three"])
    def test_no_decay_is_adaboost_svm(self, data):
        flat = fit("distance-weighted-svm-boost", *data, decay=0, n_members=4).members_
        plain = fit("adaboost-svm", *data, n_members=4).members_
        np.testing.assert_allclose(flat.row_weights, plain.row_weights, rtol=1e-6)

    @pytest.mark.parametrize("svm", [None, SVC(C=10)])
    def test_the_farther_mistake_ends_up_lighter(self, svm):
        model = fit("distance-weighted-svm-boost", svm=svm, n_members=2)
        members, Z = model.members_, scale(X)
        g = np.abs(SVC(C=10, gamma=0.5 / members.sigmas[0] ** 2).fit(Z, y).decision_function(Z))
        exponent = np.where(mistakes(model)[0], 2 * np.exp(-g) - 1, -1)
        expected = shares(np.exp(members.weights[0] * exponent))
        np.testing.assert_allclose(members.row_weights[1], expected, rtol=5e-3)

    def test_a_learner_without_a_kernel_is_refused(self):
        with pytest.raises(TypeError, match="gamma"):
            fit("adaboost-svm", svm=DummyClassifier())


class TestConfusingRemoval:
    def test_it_removes_mostly_the_flipped_rows(self):
        Z, truth = blobs(600)
        flipped = np.random.default_rng(0).random(600) < 0.1
        members = fit("confusing-sample-removal", Z, (truth == 0) ^ flipped).members_
        assert flipped[members.removed].mean() > 0.8
        assert len(members.removed) > 0.85 * flipped.sum()
        assert not members.row_weights[:, members.removed].any()

    def test_no_row_is_scored_by_a_model_that_saw_it(self, monkeypatch):
        scored, posteriors = [], ew.pools.ConfusingRemoval._posteriors

        def watch(self, dataset, asked, run):
            assert not set(dataset.rows.index // 4) & set(asked.index // 4)
            scored.extend(asked.index)
            return posteriors(self, dataset, asked, run)

        monkeypatch.setattr(ew.pools.ConfusingRemoval, "_posteriors", watch)
        ew.make("confusing-sample-removal", n_repeats=2).fit(X, y, groups=np.arange(200) // 4)
        assert np.bincount(scored).tolist() == [2] * 200

    def test_a_class_never_loses_all_its_rows(self):
        labels = np.where(np.arange(200) < 3, 2, y)
        assert fit("confusing-sample-removal", y=labels, n_repeats=1).members_.removed.min() >= 3


class TestLocalBoosting:
    near = cdist(scale(X), scale(X)).argsort(axis=1)

    def test_a_mistake_gains_weight_only_among_other_mistakes(self):
        model = fit("local-boosting", n_members=2)
        wrong, weights = mistakes(model)[0], model.members_.row_weights[1]
        local = wrong[self.near[:, 1:8]].mean(axis=1)
        np.testing.assert_allclose(weights, shares(np.exp(wrong * local)))
        assert weights[wrong & (local == 0)].max() == weights[~wrong].min()

    def test_the_update_improves_on_no_update(self):
        Z, labels = ew.load_dataset("twonorm", n_rows=3300)
        off, on = (fit("local-boosting", Z[:300], labels[:300], beta=beta) for beta in (0, 1))
        assert on.score(Z[300:], labels[300:]) > off.score(Z[300:], labels[300:])

    def test_member_weights_follow_the_error_around_the_query(self):
        model = fit("local-boosting", n_members=6)
        local = (mistakes(model)[:, self.near[:5, :7]].sum(axis=2).T + 0.5) / 8
        expected = shares(np.log((1 - local) / local).clip(0))
        assert np.ptp(expected, axis=0).max() > 0
        np.testing.assert_allclose(model.explain(X[:5]).weight, expected.ravel(), atol=1e-9)

    def test_the_vote_is_by_those_weights(self):
        model = fit("local-boosting", n_members=6)
        local = (mistakes(model)[:, self.near[:, :7]].sum(axis=2).T + 0.5) / 8
        weights, votes = np.log((1 - local) / local).clip(0), model.outputs(X).votes
        weights[~weights.any(axis=1)] = 1
        expected = (shares(weights) * votes).sum(axis=1)
        np.testing.assert_allclose(model.predict_proba(X)[:, 1], expected, atol=1e-9)


class TestNeighbours:
    def test_bs_knn_finds_the_decisive_feature_on_its_own_rows(self):
        members = fit("bs-knn", y=X[:, 4] > 0, n_members=3).members_
        assert 4 in members[0].view.columns
        assert len(members[0].view.columns) <= 2
        members = fit("bs-knn", n_members=4).members_
        assert len({m.model_.row_numbers_.tobytes() for m in members}) == len(members)
        assert len({tuple(m.view.columns) for m in members}) > 1

    def test_bs_knn_selects_forwards_by_the_error_without_the_row(self):
        members = fit("bs-knn", n_members=2).members_
        stored, weights = members[1].model_.row_numbers_, members.row_weights[1]
        Z = X / X[stored].std(axis=0)
        error = lambda some: round(weights @ (left_out_votes(Z[:, some], y, 3, stored) != y), 10)  # noqa: E731
        chosen = []
        while wider := [[*chosen, f] for f in range(6) if f not in chosen]:
            if chosen and error(min(wider, key=error)) >= error(chosen):
                break
            chosen = min(wider, key=error)
        assert members[1].view.columns.tolist() == sorted(chosen)
        assert members.errors[1] == pytest.approx(error(chosen))

    def test_nsrsm_members_hold_all_rows_and_no_flip_helps(self):
        members, Z = fit("knn-nsrsm", n_members=3).members_, scale(X)
        for member, weights, error in zip(
            members, members.row_weights, members.errors, strict=True
        ):
            mask = np.isin(np.arange(6), member.view.columns)
            assert len(member.model_.y_) == 200
            assert weights @ (left_out_votes(Z[:, mask], y) != y) == pytest.approx(error)
            for other in mask ^ np.eye(6, dtype=bool):
                assert (
                    not other.any()
                    or weights @ (left_out_votes(Z[:, other], y) != y) >= error - 1e-9
                )

    def test_a_draw_of_probes_still_finds_the_decisive_feature(self):
        assert 4 in fit("knn-nsrsm", y=X[:, 4] > 0, n_probes=50).members_[0].view.columns

    def test_bsp_searches_the_hidden_layer_and_keeps_no_output_layer(self):
        members = fit("knn-bsp", n_members=2).members_
        view = members[1].view
        assert view.weights.shape == (6, 6)
        hidden = np.tanh(view.scale.apply(X) @ view.weights + view.bias)
        error = members.row_weights[1] @ (left_out_votes(hidden, y) != y)
        assert members.errors[1] == pytest.approx(error)
        peer = KNeighborsClassifier(3).fit(hidden, y)
        np.testing.assert_allclose(members[1].predict_proba(X), peer.predict_proba(hidden))
