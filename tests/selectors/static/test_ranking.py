import numpy as np
import pytest
from sklearn.ensemble import BaggingClassifier
from sklearn.metrics import (
    accuracy_score,
    balanced_accuracy_score,
    cohen_kappa_score,
    f1_score,
    log_loss,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import ensemble_workbench as ew
from ensemble_workbench.selectors import (
    BestPerType,
    CaruanaSelection,
    KappaPruning,
    NBest,
    SingleBest,
)
from tests.helpers import blobs
from tests.selectors.static.peers import deslib_static
from tests.selectors.static.records import drawn, from_hits, from_votes, kept, vote_error


class TestNBest:
    def test_one_is_single_best_and_all_is_the_pool(self):
        held = drawn(0)
        assert kept(NBest(n=1), held) == kept(SingleBest(), held) == [held.accuracy.argmax()]
        assert kept(NBest(n=8), held) == kept(NBest(n=99), held) == list(range(8))

    def test_copies_of_the_top_member_are_all_kept(self):
        top = drawn(0).accuracy.argmax()
        held = drawn(0).select([*range(8), top, top])
        assert kept(NBest(n=3), held) == [top, 8, 9]

    @pytest.mark.parametrize("seed", range(3))
    def test_auto_keeps_the_shortest_best_prefix(self, seed):
        held = drawn(seed, 15, 30)
        order = np.argsort(-held.accuracy, kind="stable")
        best = min((order[:n] for n in range(1, 16)), key=lambda one: vote_error(held, one))
        assert kept(NBest(n="auto"), held) == sorted(best)

    def test_reliability_leaves_out_the_rejected_rows(self):
        timid, bold = [0.9, 0.9, 0.45, 0.45], [0.9, 0.9, 0.9, 0.1]
        proba = np.transpose([timid, bold])
        held = ew.Outputs.from_proba(np.dstack([1 - proba, proba])).held_out([1] * 4)
        ranking = NBest(n=1, by="reliability")
        assert ranking.fit(held).scores_.tolist() == held.accuracy.tolist() == [0.5, 0.75]
        assert kept(ranking.set_params(threshold=0.6), held) == [0]
        assert ranking.scores_.tolist() == [1, 0.75]

    def test_a_member_with_a_reject_option_rejects_by_its_own_threshold(self):
        pool = {
            "bold": GaussianNB(),
            "timid": ew.combiners.RejectOption(GaussianNB(), threshold=0.9),
        }
        model = ew.make("n-best", pool=pool, n=1, by="reliability", random_state=0)
        assert model.fit(*blobs(spread=1.5)).members_.names == ("timid",)

    def test_a_scorer_gets_the_row_weights(self):
        held = drawn(0, weighted=True)
        expected = [
            balanced_accuracy_score(held.sample.y, said, sample_weight=held.sample.weight)
            for said in held.votes.T
        ]
        assert NBest(by="balanced_accuracy").fit(held).scores_ == pytest.approx(expected)


@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")  # in DESlib's vote
@pytest.mark.parametrize("scoring", ["accuracy", "f1_macro", "roc_auc_ovr"])
def test_the_same_answers_as_deslib(vehicle, scoring):
    X, y, X_test, _ = vehicle
    X, y, X_test = X.to_numpy(float), y.factorize(sort=True)[0], X_test.to_numpy(float)
    tree = DecisionTreeClassifier(max_depth=5)
    bagged = BaggingClassifier(tree, 20, random_state=0).fit(X[:300], y[:300])
    pool, rows = ew.pools.Prefit(bagged), (X[300:], y[300:])
    scores = np.sort(
        ew.make("single-best", pool=pool, scoring=scoring).fit(*rows).selector_.scores_
    )
    assert scores[-1] > scores[-2]  # DESlib breaks ties in another order
    n = next(n for n in range(5, 15) if scores[-n] > scores[-n - 1])
    for ours, peer in [
        (
            ew.make("single-best", pool=pool, scoring=scoring),
            deslib_static("single-best")(bagged, scoring=scoring),
        ),
        (
            ew.make("n-best", pool=pool, by=scoring, n=(n + 0.5) / 20),
            deslib_static("n-best")(bagged, pct_classifiers=(n + 0.5) / 20, scoring=scoring),
        ),
    ]:
        np.testing.assert_array_equal(
            ours.fit(*rows).predict(X_test), peer.fit(*rows).predict(X_test)
        )


class TestBestPerType:
    def test_each_group_gives_one_though_one_holds_all_the_top_scorers(self):
        held = from_hits([[1, 1, 1, 0], [1, 1, 1, 1], [1, 0, 0, 0], [1, 1, 0, 0], [0, 0, 0, 0]])
        assert kept(BestPerType(types=list("aabbc")), held) == [1, 3, 4]
        by_name = dict(zip(held.names[::-1], "cbbaa", strict=True))
        assert kept(BestPerType(types=by_name), held) == [1, 3, 4]

    def test_a_type_is_the_class_of_the_last_step(self):
        pool = {
            "stump": DecisionTreeClassifier(max_depth=1),
            "scaled": make_pipeline(StandardScaler(), DecisionTreeClassifier()),
            "bayes": GaussianNB(),
        }
        model = ew.make("best-per-type", pool=pool, random_state=0).fit(*blobs())
        assert model.members_.names == ("scaled", "bayes")

    def test_its_usual_pool_overproduces(self):
        model = ew.make("best-per-type", random_state=0).fit(*blobs())
        assert len(model.members_) == len(set(model.selector_.types_)) < model.pool.size()


class TestKappa:
    def test_kappa_is_cohens(self):
        held = drawn(0, 4, weighted=True)
        expected = [
            [cohen_kappa_score(a, b, sample_weight=held.sample.weight) for a in held.votes.T]
            for b in held.votes.T
        ]
        np.testing.assert_allclose(KappaPruning().fit(held).kappa_, expected, atol=1e-12)

    def test_two_equal_constant_members_agree_fully(self):
        held = from_votes([[0, 0, 0], [0, 0, 0], [1, 1, 1]], [0, 1, 0])
        assert KappaPruning().fit(held).kappa_[0].tolist() == [1, 1, 0]

    @pytest.mark.parametrize(("n", "size"), [(None, 5), (2, 2), (3, 3), (8, 8), (99, 20)])
    def test_the_lowest_pair_is_always_kept(self, n, size):
        pruning = KappaPruning(n=n).fit(drawn(0, 20))
        assert set(divmod(pruning.kappa_.argmin(), 20)) <= set(pruning.selected_)
        assert len(pruning.selected_) == size

    def test_identical_members_are_not_the_pair(self):
        assert kept(KappaPruning(n=2), drawn(0).select([0, 0, 1])) == [0, 2]

    def test_the_last_place_goes_to_the_more_accurate(self):
        a, b = [1, 1, 0, 0, 1, 1, 0, 0], [1, 0, 0, 0, 0, 1, 0, 0]
        held = from_hits([a, np.logical_not(a), b, np.logical_not(b)])
        assert kept(KappaPruning(n=3), held) == [0, 1, 3]


class TestCaruana:
    LOSSES = {
        "squared-error": lambda y, p, w: np.average(((p - np.eye(3)[y]) ** 2).sum(1), weights=w),
        "neg_log_loss": lambda y, p, w: log_loss(y, p, sample_weight=w),
        "f1_macro": lambda y, p, w: -f1_score(y, p.argmax(1), average="macro", sample_weight=w),
        "accuracy": lambda y, p, w: -accuracy_score(y, p.argmax(axis=1), sample_weight=w),
    }

    @pytest.mark.parametrize("scoring", LOSSES)
    @pytest.mark.parametrize("n_init", [1, 3])
    def test_it_is_the_plain_algorithm(self, scoring, n_init):
        held = drawn(n_init, 4, weighted=n_init > 1)

        def loss(picks):
            mean = held.proba[:, picks].mean(axis=1)
            return round(self.LOSSES[scoring](held.sample.y, mean, held.sample.weight), 12)

        picks = sorted(range(4), key=lambda t: loss([t]))[:n_init]
        for _ in range(7):
            picks = min(([*picks, t] for t in range(4)), key=loss)
        best = min((picks[:n] for n in range(1, len(picks) + 1)), key=loss)
        selection = CaruanaSelection(scoring=scoring, n_init=n_init, n_steps=7).fit(held)
        members, counts = np.unique(best, return_counts=True)
        assert selection.selected_.tolist() == members.tolist()
        assert selection.weights_ == pytest.approx(counts / len(best))
        assert abs(selection.trace_.scores[selection.trace_.chosen]) == pytest.approx(
            abs(loss(best))
        )

    def test_weights_are_whole_counts_and_beat_the_best_member(self):
        held = drawn(0)
        selection = CaruanaSelection().fit(held)
        trace = selection.trace_
        counts = selection.weights_ * (trace.chosen + 1)
        assert counts == pytest.approx(counts.round())
        assert counts.max() > 1.5
        errors = ((held.proba - np.eye(3)[held.sample.y][:, None]) ** 2).sum(axis=2).mean(axis=0)
        assert trace.scores[trace.chosen] < trace.scores[0] == pytest.approx(errors.min())

    @pytest.mark.parametrize("scoring", ["squared-error", "accuracy"])
    def test_bags_each_see_half_and_are_averaged(self, scoring):
        held = drawn(0)
        selection = CaruanaSelection(n_bags=6, scoring=scoring).fit(held)
        assert selection.trace_.sizes[0] <= 4 < selection.trace_.sizes[-1]
        mean = held.select(selection.selected_).blend(selection.weights_)
        loss = self.LOSSES[scoring](held.sample.y, mean, None)
        assert selection.trace_.scores[-1] == pytest.approx(abs(loss))

    def test_the_ensemble_predicts_by_those_weights(self):
        X, y = blobs(spread=2)
        model = ew.make("caruana-selection", max_depth=3, random_state=0).fit(X, y)
        expected = np.einsum("ntc,t->nc", model.outputs(X).proba, model.selector_.weights_)
        np.testing.assert_allclose(model.predict_proba(X), expected)
