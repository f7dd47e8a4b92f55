"""The goal's checks and scores, against scikit-learn and hand-worked cases."""

import pickle

import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from ensemble_workbench.core.scoring import limits_of, named_metrics
from ensemble_workbench.decisions import Goal

NO_YES = np.array(["no", "yes"])


def outputs(n_classes, n_rows=300, seed=0):
    rng = np.random.default_rng(seed)
    proba = rng.dirichlet(np.arange(n_classes, 0, -1.0), n_rows)
    y = (rng.random((n_rows, 1)) > proba.cumsum(axis=1)).sum(axis=1)
    return y, proba, rng.random(n_rows)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("average", ["", "_macro", "_weighted", "_micro"])
@pytest.mark.parametrize("name", ["f1", "f2", "f0.5", "precision", "recall", "jaccard"])
def test_metrics_of_a_class_equal_scikit_learns(name, average, n_classes):
    y, proba, weight = outputs(n_classes)
    how = {"average": average[1:]} if average else {"labels": [1], "average": "macro"}
    if name[0] == "f":
        how["beta"] = float(name[1:])
    metric = metrics.fbeta_score if name[0] == "f" else getattr(metrics, f"{name}_score")
    expected = metric(y, proba.argmax(axis=1), sample_weight=weight, zero_division=0, **how)
    goal = Goal.of(list("abcd")[:n_classes], name + average, "b")
    assert goal.score(y, proba, weight) == pytest.approx(expected)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    "name", ["accuracy", "balanced_accuracy", "matthews_corrcoef", "neg_log_loss", "roc_auc_ovr"]
)
def test_metrics_of_all_classes_equal_scikit_learns(name, n_classes):
    y, X, weight = outputs(n_classes)
    model = LogisticRegression().fit(X, y)
    expected = metrics.get_scorer(name)(model, X, y, sample_weight=weight)
    found = Goal.of(model.classes_, name).score(y, model.predict_proba(X), weight)
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("learner", [LogisticRegression(), LinearSVC()])
def test_a_scorer_knows_the_positive_class(learner):
    y, X, _ = outputs(2)
    labels = NO_YES[y]
    model = learner.fit(X, labels)
    goal = Goal.of(NO_YES, "recall", "no")
    scorer = pickle.loads(pickle.dumps(goal.scorer()))
    assert scorer(model, X, labels) == (model.predict(X)[y == 0] == "no").mean()
    assert goal.scorer("average_precision")(model, X, labels) == pytest.approx(
        metrics.average_precision_score(y == 0, -model.decision_function(X))
    )
    assert (list(named_metrics(scorer)), limits_of(scorer)) == (["recall"], (0, 1))
    assert goal.scorer("neg_log_loss") == "neg_log_loss"


def test_costs_by_hand():
    goal = Goal.of(NO_YES, costs={("yes", "no"): 5, ("yes", "yes"): -2})
    y, answers = np.array([1, 1, 0, 0]), np.array([0, 1, 1, 0])
    assert goal.score(y, None, answers=answers) == -(5 - 2 + 1) / 4
    assert (goal.name, goal.positive) == ("neg_cost", 1)


@pytest.mark.parametrize(
    ("classes", "typed"),
    [([0, 1], "1"), ([False, True], "true"), ([0.0, 2.0], "2"), (["No", "Yes"], " yes")],
)
def test_a_class_is_found_as_typed(classes, typed):
    assert Goal.of(classes, "f1", typed).positive == 1


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"scoring": "f1"}, "positive class. Name it with positive="),
        ({"scoring": "f9000x"}, "No metric is called"),
        ({"scoring": ["f1", "recall"]}, "one metric"),
        ({"scoring": "cost"}, "needs the costs"),
        ({"positive": "maybe"}, "'maybe' is not among 'no', 'yes'"),
        ({"costs": {"yes": 5}}, r"from \(truth, answer\)"),
        ({"costs": {("yes", "nope"): 5}}, "'nope' is not among"),
        ({"costs": {("yes", "no"): np.nan}}, "finite number"),
        ({"costs": {("yes", "no"): 5, ("YES", "no"): 4}}, "given twice"),
        ({"costs": {("yes", "no"): -5}}, "cheaper than being right"),
        ({"costs": {("yes", "no"): 0, ("no", "yes"): 0}}, "no mistake costs more"),
        ({"abstain_cost": -1}, "abstain_cost must be"),
    ],
)
def test_a_bad_goal_is_refused_with_its_cause(stated, message):
    with pytest.raises(ValueError, match=message):
        Goal.of(NO_YES, **stated)


def test_every_metric_of_scikit_learn_has_a_limit():
    assert [name for name in metrics.get_scorer_names() if np.isinf(limits_of(name)).all()] == []
    assert limits_of("neg_brier_score", 2) == (-1, 0)
    assert limits_of("neg_brier_score", 3) == (-2, 0)
