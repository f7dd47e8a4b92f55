import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import (
    FixedThresholdClassifier,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_predict,
    cross_val_score,
    cross_validate,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

import ensemble_workbench as ew
from ensemble_workbench.utils import memo
from tests.helpers import CLASSIFIERS, TAKE_A_POOL, Spy, blobs, messy, small


def noisy():
    X, y = messy()
    return X.drop(columns=["colour", "size"]), np.where(np.arange(180) % 4 == 0, y[::-1], y)


def test_scores_equal_those_of_fitting_each_method_alone():
    X, y = noisy()
    models, metrics = (
        {id: small(id, random_state=None) for id in CLASSIFIERS},
        ["accuracy", "neg_log_loss"],
    )
    scores = ew.compare(X, y, models, cv=3, scoring=metrics, random_state=7).scores
    for id, model in models.items():
        cv = StratifiedKFold(3, shuffle=True, random_state=7)
        alone = cross_validate(
            clone(model).set_params(random_state=7), X, y, cv=cv, scoring=metrics
        )
        for metric in metrics:
            np.testing.assert_allclose(scores.loc[id, metric], alone[f"test_{metric}"], err_msg=id)


def test_in_time_order_too():
    X, y = noisy()
    scores = ew.compare(X, y, ["troika"], cv=TimeSeriesSplit(2)).scores.loc["troika"]
    alone = cross_val_score(
        ew.make("troika", cv=TimeSeriesSplit(5), random_state=0), X, y, cv=TimeSeriesSplit(2)
    )
    np.testing.assert_allclose(scores.accuracy, alone)


@pytest.mark.parametrize(
    ("pool", "fits_per_fold"),
    [([Spy()], 5 + 1), (ew.pools.Bagging(Spy(), n_members=4), 4 + 4)],
    ids=["five inner folds and all rows", "two thirds and all rows"],
)
def test_a_pool_is_trained_once_per_set_of_rows(pool, fits_per_fold):
    Spy.reset()
    ew.compare(*blobs(), TAKE_A_POOL, pool=pool, cv=2)
    assert len(Spy.fits) == 2 * fits_per_fold


def test_held_out_rows_are_made_only_if_something_needs_them():
    Spy.reset()
    ew.compare(*blobs(), ["majority-vote", "sum-rule"], pool=[Spy()], cv=2, yardsticks=False)
    assert [len(fit["y"]) for fit in Spy.fits] == [75, 75]


def test_pools_that_differ_are_not_confused():
    X, y = blobs(spread=1.5)
    models = {depth: ew.make("bagging", max_depth=depth, n_members=3) for depth in (1, 4)}
    models |= {"seed": ew.make("bagging", max_depth=4, n_members=3, random_state=5)}
    assert (
        ew.compare(
            X, y, models, scoring="neg_log_loss", yardsticks=False
        ).leaderboard.neg_log_loss.nunique()
        == 3
    )


def test_outside_classifiers_score_as_in_scikit_learn():
    X, y = blobs(spread=2)
    models, cv = (
        {"forest": RandomForestClassifier(5, random_state=0), "svm": LinearSVC()},
        StratifiedKFold(3),
    )
    board = ew.compare(X, y == 0, models, cv=cv, scoring="roc_auc").leaderboard
    for name, model in models.items():
        assert board.roc_auc[name] == pytest.approx(
            cross_val_score(model, X, y == 0, cv=cv, scoring="roc_auc").mean()
        )


def test_the_leaderboard_is_ranked_and_the_same_in_parallel():
    X, y = blobs(spread=1.5)
    boards = [
        ew.compare(X, y, ["ola", "stackingc", "bagging"], cv=2, n_jobs=n).leaderboard.accuracy
        for n in (1, 2)
    ]
    assert boards[0].equals(boards[1])
    assert boards[0].index.name == "method"
    assert boards[0][:3].is_monotonic_decreasing


def test_baselines_are_what_they_say():
    X, y = blobs(spread=1.5)
    y, cv = np.where(np.arange(150) < 40, 0, y), StratifiedKFold(3)
    members = [KNeighborsClassifier(1), GaussianNB(), LogisticRegression()]
    board = ew.compare(
        X, y, ["stackingc", "single-best", "majority-vote"], pool=members, cv=cv
    ).leaderboard
    assert board.query("role == 'yardstick'").index.tolist() == [
        "majority class",
        "best member",
        "plain vote",
        "oracle",
    ]
    right = np.column_stack([cross_val_predict(one, X, y, cv=cv) == y for one in members])
    expected = [
        (y == 0).mean(),
        board.accuracy["single-best"],
        board.accuracy["majority-vote"],
        right.any(axis=1).mean(),
    ]
    np.testing.assert_allclose(board.accuracy[3:], expected)
    assert board.members[["stackingc", "single-best", "majority class"]].tolist() == [3, 1, 0]
    assert board.pool["stackingc"] == "3 mixed learners"


def test_the_best_member_is_chosen_inside_the_fold_so_luck_does_not_flatter_it():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(600, 5)), rng.integers(2, size=600)
    board = ew.compare(X, y, ["ola"], pool=ew.pools.Bagging(n_members=200)).leaderboard
    assert board.accuracy["best member"] == pytest.approx(0.5, abs=0.06)
    assert board.accuracy["oracle"] == 1


def test_each_studied_pool_gets_its_baselines_and_helped_refers_to_it():
    result = ew.compare(*ew.load_dataset("twonorm", n_rows=600), ["knora-u", "sum-rule"])
    assert result.gains.index.get_level_values("against").sort_values().tolist() == [
        "best member (5 mixed learners)", "best member (50 forest trees)",
    ]  # fmt: skip
    assert result.leaderboard.helped[["knora-u", "sum-rule"]].tolist() == ["yes", "unclear"]


def test_a_failure_stays_in_its_row():
    models = {
        "broken": LogisticRegression(tol=-1),
        "bad k": ew.make("ola", k=0),
        "no proba": LinearSVC(),
        "fine": "bagging",
    }
    result = ew.compare(*blobs(), models, scoring=["accuracy", "neg_log_loss"], cv=2)
    board = result.leaderboard
    assert "'tol'" in board.error["broken"]
    assert "k must be" in str(result)
    assert board.error["no proba"].startswith("neg_log_loss: ")
    assert board.accuracy[["fine", "no proba"]].min() > 0.9
    assert set(board.index[2:4]) == {"broken", "bad k"}
    assert board.error["fine"] == board.error["oracle"] == ""
    assert result.predictions()["broken"].isna().all()
    assert "k must be" in result.to_html()


def test_log_loss_survives_a_class_with_one_row():
    X, y = blobs()
    y[0] = 9
    board = ew.compare(X, y, ["sum-rule"], scoring=["neg_log_loss", "neg_brier_score"]).leaderboard
    assert (board.error == "").all()
    assert -1 < board.neg_log_loss["sum-rule"] < 0


def test_scorers_of_every_kind():
    scoring = {
        "f1": make_scorer(f1_score, average="macro"),
        "same": "f1_macro",
        "width": lambda model, X, y: model.n_features_in_,
    }
    line = ew.compare(*blobs(spread=2), ["bagging"], scoring=scoring, cv=2).leaderboard.loc[
        "bagging"
    ]
    assert (line.f1, line.width) == (line.same, 3)
    with pytest.raises(TypeError, match="make_scorer"):
        ew.compare(*blobs(), ["bagging"], scoring=f1_score)


def test_out_of_fold_predictions_come_in_input_order():
    X, y = blobs(spread=2)
    X, y = X.set_axis([f"r{i % 70}" for i in range(150)]), np.array(list("abc"))[y]
    result = ew.compare(X, y, {"bayes": GaussianNB()}, cv=3, repeats=2)
    assert len(result.folds) == 6
    for repeat in (0, 1):
        folds = result.folds[3 * repeat : 3 * repeat + 3]
        expected = pd.DataFrame(
            cross_val_predict(GaussianNB(), X, y, cv=folds, method="predict_proba"),
            X.index,
            list("abc"),
        )
        pd.testing.assert_frame_equal(result.probabilities("bayes", repeat), expected)
        assert result.predictions(repeat)["bayes"].equals(expected.idxmax(axis=1))
    assert not result.probabilities("bayes", 0).equals(result.probabilities("bayes", 1))


def test_rows_that_time_order_never_tests_have_no_prediction():
    said = ew.compare(*blobs(), ["bagging"], cv=TimeSeriesSplit(2)).predictions()["bagging"]
    assert said.isna().tolist() == [True] * 50 + [False] * 100


def test_each_method_is_charged_for_the_pool_that_it_shares():
    Spy.reset()
    methods = ["sum-rule", "stackingc", "cbca", "majority-vote"]
    with memo.timing_by(lambda: float(len(Spy.fits))):  # a tick for each fit
        board = ew.compare(*blobs(), methods, pool=[Spy()], cv=2).leaderboard
    assert board.fit_seconds[methods].tolist() == [1, 6, 5, 1]


def test_a_sweep_reuses_the_pool_and_matches_separate_runs():
    X, y = blobs(spread=2)
    Spy.reset()
    pool = [Spy(), GaussianNB(), KNeighborsClassifier(1)]
    board = ew.sweep(
        X, y, "ola", {"k": [1, 9], "tie": ["first", "vote"]}, pool=pool, cv=2
    ).leaderboard
    assert len(Spy.fits) == 2 * 6
    alone = ew.compare(X, y, {"one": ew.make("ola", pool=pool, k=9, tie="vote")}, cv=2).leaderboard
    assert board.query("k == 9 and tie == 'vote'").accuracy.item() == alone.accuracy["one"]


def test_the_bar_goes_to_standard_error_and_only_when_wanted(capsys):
    ew.compare(*blobs(), ["bagging"], cv=2, progress=True)
    printed = capsys.readouterr()
    assert (printed.out, "Comparing" in printed.err) == ("", True)
    ew.compare(*blobs(), ["bagging"], cv=2, progress=False)
    assert capsys.readouterr().err == ""


def test_a_training_file_followed_by_a_test_file_is_not_taken_for_time_order(iris):
    X, y = iris
    order = np.argsort(np.arange(150) % 3 == 0, kind="stable")  # each part is sorted by class
    X, y, split = X.iloc[order], y.iloc[order], [(np.arange(100), np.arange(100, 150))]
    alone = ew.make("troika", random_state=0).fit(X[:100], y[:100]).score(X[100:], y[100:])
    assert ew.compare(X, y, ["troika"], cv=split).leaderboard.accuracy["troika"] == alone > 0.9


def test_the_best_member_is_best_by_the_metric_and_answers_as_itself():
    X, y = blobs(900, spread=2)
    y = (y == 1) & (np.arange(900) % 4 == 0)
    tuned = FixedThresholdClassifier(LogisticRegression(), threshold=0.08)
    models, pool = {"vote": "majority-vote", "tuned": tuned}, [LogisticRegression(), tuned]
    board = ew.compare(X, y, models, pool=pool, scoring="balanced_accuracy").leaderboard
    assert board.balanced_accuracy["best member"] == board.balanced_accuracy["tuned"] > 0.6
    assert board.helped["vote"] != "yes"


@pytest.mark.filterwarnings("ignore:Only one class is present")
def test_a_score_that_is_undefined_says_why():
    board = ew.compare(blobs()[0], np.arange(150) < 3, ["bagging"], scoring="roc_auc").leaderboard
    assert "tests 1 of the 2 classes" in board.error["bagging"]


def test_the_positive_class_is_not_guessed():
    X, y = blobs()
    with pytest.raises(ValueError, match="positive="):
        ew.compare(X, np.where(y == 0, "bad", "good"), ["bagging"], scoring="f1")
    assert ew.compare(X, y == 0, ["bagging"], scoring="f1").leaderboard.f1["bagging"] > 0.9


def test_an_error_in_a_scorer_is_not_hidden_by_choosing_the_best_member_by_accuracy():
    def fails_on_held_out_rows(model, X, y):
        return 1 / (len(y) == 75)

    options = {"pool": ew.pools.Bagging(), "scoring": fails_on_held_out_rows, "cv": 2}
    board = ew.compare(*blobs(), ["ola"], **options).leaderboard
    assert board.error["ola"] == ""
    assert board.error["best member"].startswith("ZeroDivisionError")
