"""The metrics of a comparison, and what the stated goal does to them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer_names

from ...core.scoring import Answers, named_metrics, score
from ...data.encoding.labels import positions
from ...decisions import Goal
from ...decisions.confusion import class_metric, confusion_matrix, matrix_metric, sweep
from ...decisions.decision import ONE_SIDED
from ...decisions.goal import COST, GoalScorer
from ...typing import Array

EPSILON = np.finfo(np.float64).eps  # where scikit-learn's log loss clips a probability
LEADERBOARD_COLUMNS = {
    "method", "fold", "role", "pool", "members", "training_rows", "training_share", "helped",
    "fit_seconds", "predict_seconds", "never_predicts", "error", "mean_rank", "wins",
}  # fmt: skip


def requested_metrics(scoring: Any, costs: Any) -> dict[str, Any]:
    """The metrics by column name. Given costs, the mean cost is added, and is the default."""
    default = "accuracy" if costs is None else [COST, "accuracy"]
    metrics = named_metrics(default if scoring is None else scoring)
    if not isinstance(scoring, Mapping):  # a higher score is better, so the cost is negated
        metrics = dict((COST, COST) if one == "cost" else (n, one) for n, one in metrics.items())
    if clash := LEADERBOARD_COLUMNS & set(metrics):
        raise ValueError(f"The leaderboard has its own column {clash.pop()!r}. Rename that metric.")
    if costs is not None and not any(one in (COST, "cost") for one in metrics.values()):
        metrics.setdefault(COST, COST)
    return metrics


def scorers(scoring: Any, classes: Array, positive: Any, costs: Any) -> dict[str, Any]:
    """The requested metrics as scorers that know the positive class and the costs."""
    goal = Goal.of(classes, None, positive, costs)
    # Of many classes and with none named, a metric keeps the meaning that scikit-learn gives it.
    unchanged = get_scorer_names() if goal.positive is None and len(classes) > 2 else []
    return {
        name: metric if metric in unchanged else goal.scorer(metric)
        for name, metric in requested_metrics(scoring, costs).items()
    }


def quick_score(scorer: Any, answers: Answers, truth: Array) -> float:
    """The scorer's value. The usual metrics skip scikit-learn's checks, which take far longer."""
    if scorer == "neg_log_loss":
        proba = answers.predict_proba(answers.rows.table)
        of_truth = proba[np.arange(len(truth)), positions(truth, answers.classes_)]
        return float(np.log(of_truth.astype(np.float64).clip(EPSILON, 1 - EPSILON)).mean())
    if _name(scorer) == "roc_auc" and (area := _roc_auc(scorer, answers, truth)) is not None:
        return area
    of_all_classes = isinstance(scorer, str) and scorer != "accuracy" and not class_metric(scorer)
    if of_all_classes and (of_matrix := matrix_metric(scorer, None)):
        y, predicted = (positions(one, answers.classes_) for one in (truth, answers.labels))
        return float(of_matrix(confusion_matrix(y, predicted, len(answers.classes_), None)))
    return score(scorer, answers, truth)


def _roc_auc(scorer: Any, answers: Answers, truth: Array) -> float | None:
    """The area under the ROC curve of two classes. None leaves an unusual case to scikit-learn."""
    classes = scorer.goal.classes if isinstance(scorer, GoalScorer) else answers.classes_
    if {len(classes), len(answers.classes_)} != {2} or hasattr(answers, "decision_function"):
        return None
    positive = scorer.goal.positive if isinstance(scorer, GoalScorer) else 1
    proba = answers.predict_proba(answers.rows.table)[:, positive]
    matrices = sweep(proba, positions(truth, answers.classes_) == positive, None)[1]
    false, true = matrices[:, 0, 1], matrices[:, 1, 1]
    if not (n_pairs := false[-1] * true[-1]) or not np.isfinite(proba).all():
        return None
    return float(np.trapezoid(true, false) / n_pairs)


def _name(scorer: Any) -> Any:
    return scorer.metric if isinstance(scorer, GoalScorer) else scorer


def needs_only_labels(scorer: Any) -> bool:
    """Whether a confusion matrix is known to be enough for it."""
    name = _name(scorer)
    return isinstance(name, str) and (name == COST or matrix_metric(name, 0) is not None)


def decision_goal(
    scoring: Any, classes: Array, positive: Any, costs: Any, decision_rule: bool | None
) -> dict[str, Any] | None:
    """The parameters of the decision rule that each method runs in; None if it runs bare."""
    if decision_rule is False or (decision_rule is None and positive is None and costs is None):
        return None
    first = None if scoring is None else next(iter(requested_metrics(scoring, costs).values()))
    params = {"scoring": first if costs is None else None, "positive": positive, "costs": costs}
    if decision_rule:
        return params
    is_one_sided = costs is None and isinstance(first, str) and first in ONE_SIDED
    return params if Goal.of(classes, **params).moves_decisions and not is_one_sided else None
