"""The report's numbers against scikit-learn's and SciPy's, and its page."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import ensemble_workbench as ew
from ensemble_workbench.decisions import Assessment, Decision, DecisionRule, Goal
from tests.decisions.test_goal import NO_YES, outputs
from tests.decisions.test_rule import COSTS, rare
from tests.helpers import blobs

same = np.testing.assert_allclose


def assessed(n_classes=2, weighted=False):
    y, proba, weight = outputs(n_classes, 500)
    proba = proba.round(2) + 0.001  # with ties
    proba /= proba.sum(axis=1, keepdims=True)
    weight = weight if weighted else np.ones(len(y))
    goal = Goal.of(range(n_classes), "matthews_corrcoef", 1, {(1, 0): 5})
    return Assessment.of(goal, y, proba, weight).at(0.3), y, proba, weight


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_measures_and_curves_equal_scikit_learns(n_classes, weighted):
    report, y, proba, weight = assessed(n_classes, weighted)
    answers, score, w = report.answers, proba[:, 1], {"sample_weight": weight}
    np.testing.assert_array_equal(answers == 1, score >= 0.3)
    expected = {
        "matthews_corrcoef": metrics.matthews_corrcoef(y, answers, **w),
        "cost": np.average((y != answers) + 4 * ((y == 1) & (answers == 0)), weights=weight),
        "recall": metrics.recall_score(y == 1, answers == 1, **w),
        "precision": metrics.precision_score(y == 1, answers == 1, **w),
        "f1": metrics.f1_score(y == 1, answers == 1, **w),
        "accuracy": metrics.accuracy_score(y, answers, **w),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, answers, **w),
        "roc_auc": metrics.roc_auc_score(y == 1, score, **w),
        "average_precision": metrics.average_precision_score(y == 1, score, **w),
        "log_loss": metrics.log_loss(y, proba, **w),
    }
    assert report.measures["value"].to_dict() == pytest.approx(expected)
    same(report.confusion, metrics.confusion_matrix(y, answers, **w))
    curves = report.curves
    same(
        [curves.false_positive_rate, curves.recall, curves.index],
        metrics.roc_curve(y == 1, score, drop_intermediate=False, **w),
    )
    same(curves.precision[:0:-1], metrics.precision_recall_curve(y == 1, score, **w)[0][:-1])
    for threshold in curves.index[1::20]:
        same(curves.cost[threshold], report.at(threshold).measures["value"]["cost"])
    bins = report.calibration
    assert bins.rows.sum() == len(y)
    if not weighted:
        same(bins.rows @ bins[["predicted", "observed"]], [score.sum(), (y == 1).sum()])


def test_a_proportion_has_wilsons_interval():
    report, y, _, _ = assessed()
    found = int(((y == 1) & (report.answers == 1)).sum())
    for one, k in [(report, found), (report.at(1), 0)]:
        expected = binomtest(k, int(y.sum())).proportion_ci(method="wilson")
        same(one.measures.loc["recall", ["low", "high"]], expected, atol=1e-6)


def test_every_interval_covers_the_truth_about_95_times_in_100():
    y, proba, _ = outputs(2, 200_000)
    goal, rule = Goal.of(NO_YES, costs=COSTS), Decision(None, 1, 0.3)
    truth = Assessment.of(goal, y, proba, decision=rule).measures["value"]
    parts = np.arange(len(y)).reshape(400, -1)
    found = (Assessment.of(goal, y[rows], proba[rows], decision=rule).measures for rows in parts)
    covered = pd.DataFrame([(one.low <= truth) & (truth <= one.high) for one in found]).mean()
    assert covered.between(0.91, 0.985).all(), covered


def test_duplicate_rows_and_groups_do_not_narrow_the_intervals():
    (X, y, _), (new, truth, _) = rare(), rare(600, seed=1)
    model = LogisticRegression().fit(X, y)
    once = ew.assess(model, new, truth, explain=False).measures
    rows = np.arange(600).repeat(3)
    same(ew.assess(model, new.iloc[rows], truth[rows], explain=False).measures, once, atol=1e-5)
    moved = new.iloc[rows] + 1e-9 * np.random.default_rng(0).random((1800, 3))
    grouped = ew.assess(model, moved, truth[rows], groups=rows, explain=False).measures
    untied = once.index.drop("average_precision")  # which counts the order among ties
    same(grouped.loc[untied], once.loc[untied], atol=1e-5)


def test_it_takes_the_goal_and_the_answers_of_the_model():
    (X, y, _), (new, truth, _) = rare(), rare(seed=1)
    model = make_pipeline(StandardScaler(), DecisionRule(costs=COSTS)).fit(X, y)
    report = ew.assess(model, new, np.char.upper(truth), explain=False)
    assert (report.positive, report.threshold) == ("yes", pytest.approx(1 / 9))
    same(report.confusion, metrics.confusion_matrix(truth, model.predict(new)))
    assert report.measures["baseline"]["cost"] == pytest.approx((truth == "no").mean())
    worst = report.mistakes(4)
    assert worst.cost.tolist() == [8, 8, 1, 1]
    assert worst.probability.iloc[0] == model.predict_proba(new)[truth == "yes", 1].min()


@pytest.mark.parametrize("marker", [None, "?"])
def test_abstentions_are_counted_and_costed(marker):
    (X, y), (new, truth) = blobs(600, spread=2), blobs(600, spread=2, seed=1)
    model = DecisionRule(abstain_cost=0.25, marker=marker).fit(X, y)
    report, decided = ew.assess(model, new, truth), model.predict_proba(new).max(axis=1) >= 0.75
    wrong = decided & (model.predict_proba(new).argmax(axis=1) != truth)
    assert report.confusion["(abstains)"].sum() == (~decided).sum()
    same(
        report.measures["value"][["cost", "decision_rate", "accuracy"]],
        [(wrong + 0.25 * ~decided).mean(), decided.mean(), 1 - wrong.sum() / decided.sum()],
    )
    assert report.measures["baseline"]["cost"] == 0.25  # of abstaining on every row
    assert "Decision rate" in report.to_html()


def test_a_model_that_never_predicts_the_class_is_told_so():
    X, y, _ = rare()
    report = ew.assess(DummyClassifier().fit(X, y), X, y)
    assert "never answers 'yes'" in " ".join(repr(report).split())
    assert "never answers &#39;yes&#39;" in report.to_html()


@pytest.mark.parametrize("rows", [slice(0, 1), slice(0, 3), slice(0, 40)])
def test_few_rows_and_unknown_classes_give_a_page_that_says_so(rows):
    X, y = blobs()
    model = LogisticRegression().fit(X[y < 2], y[y < 2])
    order = np.argsort(y == 2, kind="stable")[rows] if rows.stop < 40 else np.arange(40)
    page = ew.assess(model, X.iloc[order], y[order]).to_html()
    assert "is rough" in page
    assert ("does not know the class 2" in page) == (rows.stop == 40)
    assert "nan" not in page.replace("base64,", " ").split()


def test_the_users_text_stays_text(tmp_path):
    X, y, _ = rare(400)
    X = X.rename(columns={"strong": "<i>a</i>"}).rename_axis("<u>id")
    y = pd.Series(np.where(y == "yes", "<script>$x^$", "no"), name="<b>t")
    report = ew.assess(ew.learners.Logistic().fit(X, y), X, y)
    page = report.to_html(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text("utf-8") == page
    for shown in (page, report._repr_html_()):
        assert [text for text in ("<script", "<i>a", "<b>t", "<u>", "http") if text in shown] == []
        assert "&lt;i&gt;a" in shown


@pytest.mark.parametrize(
    ("model", "labels", "message"),
    [
        (LinearSVC(), lambda y: y, "gives no probabilities"),
        (LogisticRegression(), lambda y: y + 10, "not among the model's classes"),
        (LogisticRegression(), lambda y: y[1:], "one value for each"),
    ],
)
def test_mistakes_are_named(model, labels, message):
    X, y = blobs()
    with pytest.raises((TypeError, ValueError), match=message):
        ew.assess(model.fit(X, y), X, labels(y))


def test_the_interval_of_a_correlation_ends_at_one():
    y = np.arange(20) % 2
    answers = np.r_[1, y[1:]]
    goal = Goal.of([0, 1], "matthews_corrcoef")
    line = Assessment.of(goal, y, np.eye(2)[answers]).measures.loc["matthews_corrcoef"]
    assert line["low"] < line["value"] < line["high"] == 1
