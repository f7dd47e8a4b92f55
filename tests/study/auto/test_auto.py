import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.exceptions import NotFittedError
from sklearn.metrics import f1_score
from sklearn.model_selection import KFold, TimeSeriesSplit

import ensemble_workbench as ew
from ensemble_workbench.core.classifier import Constant
from ensemble_workbench.core.dataset import Dataset
from ensemble_workbench.core.rare_classes import NeverPredictedWarning
from ensemble_workbench.core.run import Cancelled, Run, stop_when
from ensemble_workbench.decisions import Goal
from ensemble_workbench.learners import Discriminant, Logistic, NaiveBayes, Neighbours
from ensemble_workbench.pools import mixed
from ensemble_workbench.study.auto import Auto, clock, finals, model, plan, race
from ensemble_workbench.study.auto.ranking import Score
from ensemble_workbench.utils.limits import TooLargeError
from ensemble_workbench.utils.progress import reporting
from tests.helpers import Spy, blobs

N = 120
NUMBERED = np.column_stack([np.arange(N), np.random.default_rng(0).normal(size=N)])
LABELS = (np.arange(N) % 3 == 0).astype(int)


def only(candidates, **params):
    return Auto(candidates=candidates, max_candidates=0, random_state=0, **params)


def rare(n=1_200, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 2))
    return X, np.where(rng.random(n) < 1 / (1 + np.exp(2.5 - X[:, 0])), "yes", "no")


class Fits(list):
    """The name and rows of each fit so far. Only fits move the clock, by `price` for each row."""

    price = staticmethod(lambda name: 0)

    def seconds(self):
        return sum(self.price(name) * n_rows for name, n_rows in self)

    def rows_of(self, name):
        return [n_rows for one, n_rows in self if one == name]


@pytest.fixture(autouse=True)
def fits(monkeypatch):
    done, train = Fits(), mixed.train

    def counted(learner, dataset, run, name):
        member = train(learner, dataset, run, name)
        done.append((name, len(dataset)))
        return member

    monkeypatch.setattr(mixed, "train", counted)
    monkeypatch.setattr(clock, "monotonic", done.seconds)
    Spy.reset()
    return done


@pytest.fixture
def long(monkeypatch):
    """Scale the limits down, so that 1,200 rows are a long table."""
    limits = {"SMALLEST_SAMPLE": 50, "ENOUGH_TESTED": 100}
    for name, value in (limits | {"SMALLEST_MINORITY": 1, "ENOUGH_MINORITY": 1}).items():
        monkeypatch.setattr(plan, name, value)
    monkeypatch.setattr(race, "FEWEST_TO_JUDGE", 100)


@pytest.mark.parametrize("winner", finals.finalists(Goal.of([0, 1]), 0, may_stack=True))
def test_the_winner_is_rebuilt_by_a_plain_ensemble(winner, monkeypatch):
    monkeypatch.setattr(model, "choose", lambda proba, *_: (winner, dict.fromkeys(proba, "")))
    (X, y), (new, _) = blobs(spread=1.5), blobs(spread=1.5, seed=1)
    told = {"sample_weight": 1 + np.arange(150) % 4, "groups": np.arange(150) // 5}
    auto = Auto(max_candidates=3, cv=3).fit(X, y, **told)
    rebuilt = auto.winner_
    assert type(rebuilt) is ew.Ensemble
    with pytest.raises(NotFittedError):
        rebuilt.predict(new)
    rebuilt.fit(X, y, **told)
    np.testing.assert_allclose(rebuilt.predict_proba(new), auto.predict_proba(new), atol=1e-12)
    pd.testing.assert_frame_equal(rebuilt.explain(new[:2]), auto.explain(new[:2]))


def test_a_long_table_with_codes_gives_one_model_at_any_n_jobs(long, monkeypatch, tmp_path):
    monkeypatch.setattr(race, "THREADED_ROWS", 1_000)
    X, y = blobs(2_100, spread=2)
    X = pd.DataFrame(X).rename(columns=str).assign(shop=[f"s{i % 80}" for i in range(2_100)])
    one, two = (Auto(max_candidates=4, n_jobs=n, random_state=0).fit(X, y) for n in (1, 2))
    assert not one.cut_short_
    ew.save(two, tmp_path / "model.ew")
    for other in (two, one.winner_.fit(X, y), ew.load(tmp_path / "model.ew")):
        np.testing.assert_allclose(other.predict_proba(X), one.predict_proba(X), atol=1e-12)


def test_the_leaderboard_holds_out_of_fold_scores_and_only_those_in_use_are_refitted(fits):
    learners = {"spy": Spy(), "linear": Logistic(), "near": Neighbours(k=1)}
    X, y = blobs(spread=1.2)
    auto = only(learners).fit(X, y)
    board, held = auto.leaderboard_, ew.pools.Mixed(learners).held_out(Dataset.of(X, y), Run(0))
    np.testing.assert_allclose(board.accuracy[list(learners)], held.accuracy)
    assert board.verdict.str.startswith("won").tolist() == [True] + [False] * 7
    in_use = set(board.index[board.verdict == "in use"])
    assert {name for name, n_rows in fits if n_rows == 150} == in_use
    assert "spy" not in in_use
    assert board.share.sum() == pytest.approx(1)
    assert not auto.cut_short_


def test_an_earlier_finalist_yields_only_to_a_clear_gain():
    def scores(losses, groups=None):
        tested = Dataset.of(np.arange(4.0)[:, None], [0, 1, 0, 1], groups=groups)
        return {
            name: Score(np.ones(4), tested, lambda rows, own=own: -np.take(own, rows).mean())
            for name, own in losses.items()
        }

    losses = {"simple": [1, 1, 1, 1], "lucky": [0, 0, 1, 2], "better": [0, 0, 1, 1]}
    alone, paired = scores(losses), scores(losses, groups=[0, 0, 1, 1])
    # The jackknife's standard error of a mean is the usual one.
    assert alone["better"].lead_over(alone["simple"]) == pytest.approx(0.5 / (1 / 12) ** 0.5)
    assert paired["better"].lead_over(paired["simple"]) == pytest.approx(1)
    assert finals.judge(alone)[0] == "better"
    assert finals.judge({name: alone[name] for name in ("simple", "lucky")})[0] == "simple"


def test_independent_evidence_is_multiplied():
    rng, y = np.random.default_rng(0), np.arange(600) % 2
    X = 2 * y[:, None] - 1 + rng.normal(0, 1.5, (600, 5))
    views = [ew.learners.views.Subspace(np.array([at])) for at in range(5)]
    learners = [ew.learners.views.Viewed(Logistic(), view=view) for view in views]
    assert only(learners).fit(X, y).leaderboard_.index[0] == "log pool"


@pytest.mark.parametrize("is_long", [False, True])
class TestInnerSplits:
    @pytest.fixture(autouse=True)
    def limits(self, is_long, monkeypatch):
        if is_long:
            for name in ("SMALLEST_SAMPLE", "ENOUGH_TESTED"):
                monkeypatch.setattr(plan, name, 10)
            for name in ("SMALLEST_MINORITY", "ENOUGH_MINORITY"):
                monkeypatch.setattr(plan, name, 1)

    def asked(self):
        assert Spy.calls
        return [(call["trained"].astype(int), call["asked"].astype(int)) for call in Spy.calls]

    def test_groups(self, is_long):
        groups = np.arange(N) % 20
        auto = only([Spy()]).fit(NUMBERED, LABELS, groups=groups)
        assert not any(set(groups[known]) & set(groups[new]) for known, new in self.asked())
        sizes = [27, 108, N] if is_long else [96] * 5 + [N]
        assert [len(fit["y"]) for fit in Spy.fits] == sizes
        assert ("StackingC" in auto.leaderboard_.index) != is_long

    def test_time_order(self):
        only([Spy()], cv=TimeSeriesSplit(3, gap=2)).fit(NUMBERED, LABELS)
        ew.compare(NUMBERED, LABELS, {"auto": only([Spy()], cv=2)}, cv=TimeSeriesSplit(2, gap=2))
        assert all(known.max() + 2 < new.min() for known, new in self.asked())

    def test_weights(self):
        only([Spy()]).fit(NUMBERED, LABELS, 1 + 9 * LABELS)
        assert [fit["weight"].max() / fit["weight"].min() for fit in Spy.fits] == pytest.approx(
            [10] * len(Spy.fits)
        )

    def test_folds_given_as_positions_count_the_rows_of_weight_zero(self):
        folds = list(KFold(3).split(NUMBERED))
        only([Spy()], cv=folds).fit(NUMBERED, LABELS, np.arange(N) >= 10)
        for known, new in self.asked():
            (train, test), *_ = (fold for fold in folds if new[0] in fold[1])
            assert set(new) == set(test) - set(range(10))
            assert set(known) <= set(train) - set(range(10))


class TestRace:
    def test_a_poor_candidate_is_dropped_on_the_smallest_sample(self, long, fits):
        board = Auto(max_candidates=10, random_state=0).fit(*blobs(1_200, spread=2)).leaderboard_
        dropped = board.index[board.verdict == race.OUTRUN]
        assert [67] in [fits.rows_of(name) for name in dropped]
        assert fits.rows_of(board.share.idxmax()) == [67, 270, 1_080, 1_200]

    def test_a_costly_candidate_stops_at_the_sample_that_it_can_afford(self, long, fits):
        fits.price = {"costly": 0.05, "cheap": 0.001}.get
        learners = {"cheap": NaiveBayes(), "costly": Logistic()}
        auto = only(learners, time_budget=80).fit(*blobs(1_200, spread=2))
        assert fits.rows_of("costly") == [67, 270]
        assert fits.rows_of("cheap")[:3] == [67, 270, 1_080]
        assert fits.seconds() < 80
        assert auto.cut_short_
        assert not only(learners, time_budget=800).fit(*blobs(1_200, spread=2)).cut_short_

    def test_boosted_trees_get_the_time_before_all_others(self, long, fits):
        fits.price = lambda name: 0.01
        auto = Auto(time_budget=25, max_candidates=2, random_state=0).fit(*blobs(1_200, spread=2))
        assert max(fits.rows_of("gradient boosting")) >= 1_080 > max(fits.rows_of("extra trees"))
        assert auto.cut_short_

    def test_the_clock_stops_the_search(self, fits):
        fits.price = lambda name: 1 / 120
        auto = only({f"k={k}": Neighbours(k=k) for k in range(1, 9)}, time_budget=20).fit(*blobs())
        assert fits.seconds() <= 20
        assert auto.cut_short_
        assert (auto.leaderboard_.verdict == "out of time").sum() == 5
        assert auto.score(*blobs(seed=1)) > 0.9

    def test_with_no_time_at_all_there_still_is_a_model(self, monkeypatch):
        monkeypatch.setattr(clock, "monotonic", iter(range(10**6)).__next__)
        auto = Auto(time_budget=1e-9).fit(*blobs())
        verdicts = auto.leaderboard_.verdict
        assert verdicts["gradient boosting"] == "in use, but not refitted on all rows"
        assert verdicts["SVM"] == "out of time"
        assert auto.cut_short_
        assert auto.score(*blobs(seed=1)) > 0.8

    def test_a_caller_can_still_cancel(self, fits):
        with stop_when(lambda: len(fits) > 6), pytest.raises(Cancelled):
            only([NaiveBayes(), Logistic()]).fit(*blobs())
        assert len(fits) == 7

    def test_a_learner_that_lacks_memory_is_left_out(self):
        class Greedy(Discriminant):
            def _fit(self, dataset):
                raise TooLargeError

        auto = only({"first": NaiveBayes(), "greedy": Greedy()}).fit(*blobs())
        assert auto.leaderboard_.verdict["greedy"] == "too large for memory"


def test_the_clock_pauses_while_a_kernel_compiles(monkeypatch):
    time = [0]
    monkeypatch.setattr(clock, "monotonic", lambda: time[0])
    watch = clock.Clock(10)
    for time[0], event in [(2, watch.on_start), (3, watch.on_start), (4, watch.on_end)]:
        event(None)
    time[0] = 30
    assert watch.now() == 2
    watch.on_end(None)
    time[0] = 31
    assert watch.now() == 3


def test_the_users_candidates_run_beside_the_built_in_ones():
    own = {"lightgbm": LGBMClassifier(n_estimators=5, verbose=-1), "extra trees": Spy()}
    auto = Auto(candidates=own, max_candidates=2, cv=2).fit(*blobs(), **{"extra trees__note": 1})
    tried = auto.leaderboard_.query("kind == 'learner'").dropna()
    assert set(tried.index) == {*own, "gradient boosting", "extra trees (built in)"}
    assert {fit["note"] for fit in Spy.fits} == {1}


def test_progress_rises_to_one_and_shows_only_when_asked(capsys):
    seen = []
    with reporting(lambda share, step: seen.append((share, step))):
        only({"mine": Logistic()}, progress=True).fit(*blobs())
    only([Logistic()]).fit(*blobs())
    assert [share for share, _ in seen] == sorted(share for share, _ in seen)
    assert (seen[0], seen[-1][0]) == ((0, "mine on 120 rows"), 1)
    assert not capsys.readouterr().err


class TestGoal:
    def test_a_metric_moves_the_threshold_with_no_further_fit(self, fits, tmp_path):
        (X, y), (new, truth) = rare(), rare(seed=1)
        plain, n_fits = only([Logistic()]).fit(X, y), len(fits)
        auto = only([Logistic()], scoring="f1", positive="yes").fit(X, y)
        assert len(fits) == 2 * n_fits
        f1 = [f1_score(truth, one.predict(new), pos_label="yes") for one in (plain, auto)]
        assert f1[1] > f1[0] + 0.15
        assert auto.leaderboard_.f1.iloc[0] == pytest.approx(f1[1], abs=0.1)
        expected = np.where(auto.predict_proba(new)[:, 1] >= auto.threshold_, "yes", "no")
        ew.save(auto, tmp_path / "model.ew")
        assert ew.load(tmp_path / "model.ew").predict(new).tolist() == expected.tolist()
        assert auto.explain(new).prediction.tolist() == expected.tolist()

    def test_costs_give_the_answer_of_least_expected_cost(self):
        auto = only([Logistic(), NaiveBayes()], costs={("yes", "no"): 9}).fit(*rare())
        assert auto.threshold_ == pytest.approx(0.1)

    def test_the_leaderboard_shows_costs_and_losses_as_they_are(self):
        X, y = rare()
        board = only([Constant()], costs={("yes", "no"): 2}).fit(X, y).leaderboard_
        assert board.cost.tolist() == pytest.approx([2 * (y == "yes").mean()] * len(board))
        board = only([Logistic()], scoring="neg_log_loss").fit(X, y).leaderboard_
        assert board.columns[3:5].tolist() == ["log loss", "rows"]

    def test_the_goal_can_overrule_the_loss(self):
        rng, y = np.random.default_rng(0), np.arange(400) % 2
        tested, noise = Dataset.of(np.arange(400.0)[:, None], y), rng.normal(size=400)
        ones = {"calibrated": 1 / (1 + np.exp(2 - 4 * y - 2 * noise)), "timid": 0.49 + 0.02 * y}
        proba = {name: np.column_stack([1 - one, one]) for name, one in ones.items()}
        assert finals.choose(proba, tested, Goal.of([0, 1]))[0] == "calibrated"
        assert finals.choose(proba, tested, Goal.of([0, 1], "roc_auc"))[0] == "timid"

    @pytest.mark.parametrize("goal", [{}, {"positive": "yes"}], ids=str)
    def test_with_no_metric_a_rare_class_is_not_hidden(self, goal):
        X, y = rare()
        with pytest.warns(NeverPredictedWarning, match="'yes'"):
            line = only({"spy": Spy()}, **goal).fit(X, y).leaderboard_.loc["spy"]
        assert line["balanced accuracy"] == 0.5
        assert line["average precision"] == pytest.approx((y == "yes").mean())


@pytest.mark.slow
def test_labels_that_follow_rules_are_learnt_better_than_by_default_boosting():
    rng = np.random.default_rng(0)
    X = rng.integers(4, size=(3_000, 12))
    rules = [rng.choice(12, 3, replace=False) for _ in range(8)]
    y = np.any([(X[:, a] > 1) & (X[:, b] < 1) & (X[:, c] > 1) for a, b, c in rules], axis=0)
    ours, theirs = (
        1 - ew.make(id, random_state=0).fit(X[:600], y[:600]).score(X[600:], y[600:])
        for id in ("auto", "gradient-boosting")
    )
    assert ours < theirs / 2


@pytest.mark.parametrize(
    "wrong",
    [{"time_budget": 0}, {"max_candidates": 0}, {"cv": 1}, {"progress": "no"}, {"candidates": "x"}],
    ids=str,
)
def test_mistakes_are_named(wrong):
    with pytest.raises((ValueError, TypeError), match=f"{next(iter(wrong))} must be"):
        Auto(**wrong).fit(*blobs())
