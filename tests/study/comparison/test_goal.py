"""A stated goal steers a comparison, and with none a rare class is not hidden."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score, cross_validate
from sklearn.tree import DecisionTreeClassifier

import ensemble_workbench as ew

rng = np.random.default_rng(0)
X = rng.normal(size=(900, 3))
y = np.where(X[:, 0] + rng.normal(size=900) * 1.5 > 2.6, "fraud", "fine")
COSTS = {("fraud", "fine"): 10}
MODELS = {"logistic": LogisticRegression(), "never": DummyClassifier()}


def cost(model, X, y):
    answers = model.predict(X)
    return -np.where(answers == y, 0, np.where(y == "fraud", 10, 1)).mean()


@pytest.mark.parametrize("positive", ["fraud", "fine"])
def test_metrics_are_about_the_positive_class(positive):
    result = ew.compare(X, y, MODELS, scoring=["recall", "f1"], positive=positive, cv=3)
    for name, metric in {"recall": metrics.recall_score, "f1": metrics.f1_score}.items():
        scorer = metrics.make_scorer(metric, pos_label=positive)
        expected = cross_val_score(LogisticRegression(), X, y, cv=result.folds, scoring=scorer)
        np.testing.assert_allclose(result.scores.loc["logistic", name], expected)


@pytest.mark.parametrize("method", ["stackingc", "c45", LogisticRegression()], ids=str)
def test_under_costs_each_method_scores_as_its_decision_rule_would_alone(method):
    result = ew.compare(X, y, {"one": method}, costs=COSTS, cv=2, yardsticks=False)
    rule = ew.make("decision-rule", estimator=method, costs=COSTS, random_state=0)
    expected = cross_val_score(rule, X, y, cv=result.folds, scoring=cost)
    np.testing.assert_allclose(result.scores.loc["one", "neg_cost"], expected)
    assert result.metric == "neg_cost"
    assert "costs 10" in " ".join(str(result).split())


def test_the_baselines_serve_the_goal_too():
    costs = {("fraud", "fine"): 30}
    options = {"pool": [LogisticRegression()], "costs": costs, "cv": 3}
    board = ew.compare(X, y, ["sum-rule"], **options).leaderboard
    assert board.neg_cost["majority class"] == pytest.approx(-30 * (y == "fraud").mean())
    assert board.neg_cost["best constant"] == pytest.approx(-(y == "fine").mean())
    assert board.neg_cost["best member"] == pytest.approx(board.neg_cost["sum-rule"])
    assert board.members["sum-rule"] == 1


def test_a_threshold_is_learnt_only_where_the_goal_or_the_user_asks():
    def score(y, **options):
        result = ew.compare(X, y, MODELS, scoring="f1", cv=3, yardsticks=False, **options)
        return result.leaderboard.f1["logistic"]

    plain, tuned = score(y == "fraud"), score(y, positive="fraud")
    assert tuned > plain + 0.1
    assert score(y, positive="fraud", decision_rule=False) == pytest.approx(plain)
    assert score(y == "fraud", decision_rule=True) > plain + 0.1


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
def test_with_no_goal_the_leaderboard_sees_a_rare_class():
    result = ew.compare(X, y, MODELS, cv=3)
    added = ["balanced_accuracy", "recall", "precision", "average_precision"]
    assert list(result.scores) == ["accuracy", *added]
    expected = cross_validate(LogisticRegression(), X, y == "fraud", cv=result.folds, scoring=added)
    for name in added:
        np.testing.assert_allclose(result.scores.loc["logistic", name], expected[f"test_{name}"])
    assert result.leaderboard.never_predicts[["logistic", "never"]].tolist() == ["", "fraud"]
    for text in (" ".join(str(result).split()), result.to_html()):
        assert "never never predicts" in text
        assert "--cost fraud fine 10" in text


def test_nothing_is_added_to_a_stated_metric_or_for_balanced_classes():
    assert list(ew.compare(X, y, MODELS, scoring="accuracy", cv=2).scores) == ["accuracy"]
    assert list(ew.compare(X, X[:, 0] > 0, MODELS, cv=2).scores) == ["accuracy"]


def test_a_class_that_some_folds_lack_gets_no_measures_of_its_own():
    result = ew.compare(X, np.arange(900) < 3, MODELS)
    assert list(result.scores) == ["accuracy", "balanced_accuracy", "f1_macro"]


def test_a_ranking_sees_rare_classes_too():
    ranking = ew.compare_tables({"rare": (X, y), "even": (X, X[:, 0] > 0)}, MODELS, cv=2)
    assert ranking.leaderboard.balanced_accuracy["never"] == 0.5
    assert "A class is rare in rare" in str(ranking)


def test_it_says_when_no_method_beats_one_answer_for_all_rows():
    note = "no method is clearly better than the majority class"
    assert note in ew.compare(X, y, MODELS, cv=3).to_html()
    assert note not in ew.compare(X, X[:, 0] > 0, MODELS, cv=3).to_html()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_metrics_that_skip_scikit_learns_checks_equal_its_own():
    names = ["balanced_accuracy", "matthews_corrcoef", "neg_log_loss", "f1_macro", "f1_weighted"]
    names += ["precision_macro", "recall_weighted", "jaccard_micro"]
    labels = np.where(X[:, 1] > 0.5, "other", y)
    for model in (LogisticRegression(), DecisionTreeClassifier(random_state=0)):
        result = ew.compare(X, labels, {"one": model}, scoring=names, cv=3)
        expected = cross_validate(model, X, labels, cv=result.folds, scoring=names)
        for name in names:
            np.testing.assert_allclose(result.scores.loc["one", name], expected[f"test_{name}"])


@pytest.mark.parametrize("gain", [0, 2])
def test_the_interval_of_a_cost_ends_at_what_a_row_can_cost(gain):
    truth = np.array(["fraud", "fine"] * 10)
    costs = {("fraud", "fine"): 10, ("fine", "fine"): -gain, ("fraud", "fraud"): -gain}
    rows = (truth == "fraud")[:, None] * 1.0
    models = {"tree": DecisionTreeClassifier()}
    result = ew.compare(rows, truth, models, costs=costs, cv=2, decision_rule=False)
    board = result.leaderboard
    assert board.loc["tree", "neg_cost_low"] < board.loc["tree", "neg_cost_high"] == gain
    assert board["neg_cost_low"].min() >= -10
    assert "-0.000" not in repr(result)


@pytest.mark.parametrize("positive", [None, *np.unique(y).tolist()])
def test_so_does_the_area_under_the_roc_curve_with_ties(positive):
    model = DecisionTreeClassifier(max_depth=3, random_state=0)
    result = ew.compare(X, y, {"one": model}, scoring="roc_auc", positive=positive, cv=3)
    expected = cross_validate(model, X, y, cv=result.folds, scoring="roc_auc")["test_score"]
    np.testing.assert_allclose(result.scores.loc["one", "roc_auc"], expected)
