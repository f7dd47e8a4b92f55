"""Score a fitted model on a fold's test rows with scikit-learn's scorers, predicting only once."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if

from ..data.encoding.labels import positions
from ..data.encoding.rows import Rows
from ..data.messages import some
from ..typing import Array
from .external.member import ExternalMember
from .outputs import HeldOut
from .training import Member

# The lowest and highest value of the metrics whose names start so.
LIMITS: dict[str, tuple[float, float]] = {
    r"accuracy|balanced_acc|top_k|f\d|precision|recall|jaccard|roc_auc|average_prec": (0, 1),
    "completeness|fowlkes|homogeneity|normalized_mutual|rand_score|v_measure": (0, 1),
    "matthews_corrcoef": (-1, 1),
    "adjusted_|d2_|explained_variance|r2": (-np.inf, 1),
    "mutual_info|positive_likelihood": (0, np.inf),
    "neg_": (-np.inf, 0),
}
# The names that a goal adds to scikit-learn's: the cost, and F-scores for any beta.
GOAL_METRICS = re.compile(r"(neg_)?cost|f\d+(\.\d+)?(_macro|_micro|_weighted)?")
# Given the classes, these can score a fold that lacks a rare one.
TAKE_CLASSES = {"neg_log_loss": metrics.log_loss, "neg_brier_score": metrics.brier_score_loss}


def named_metrics(scoring: Any) -> dict[str, Any]:
    """The checked metrics by column name, from a name, a scorer, or a list or dict of them."""
    if not isinstance(scoring, Mapping):
        listed = [scoring] if isinstance(scoring, str) or callable(scoring) else list(scoring or ())
        scoring = {
            one if isinstance(one, str) else getattr(one, "__name__", "score"): one
            for one in listed
        }
        if len(scoring) < len(listed):
            raise ValueError("Two scorers have the same name. Pass a dict that names each.")
    if not scoring:
        raise ValueError("scoring names no metric.")
    for one in scoring.values():
        if not callable(one) and not _is_metric_name(one):
            raise ValueError(
                f"No metric is called {one!r}. Try accuracy, balanced_accuracy, f1_macro, roc_auc "
                "or neg_log_loss; sklearn.metrics.get_scorer_names() lists them all."
            )
        in_metrics = getattr(one, "__module__", "").startswith("sklearn.metrics.")
        if in_metrics and hasattr(one, "__name__"):  # a function has a name, and a scorer none
            raise TypeError(
                f"{one.__name__} is a metric. Pass its name, or make_scorer({one.__name__})."
            )
    return dict(scoring)


def _is_metric_name(name: Any) -> bool:
    return name in metrics.get_scorer_names() or bool(GOAL_METRICS.fullmatch(str(name)))


def check_positive_class(scorers: dict[str, Any], classes: Array) -> None:
    """Refuse a metric of one class unless the label 1 is there, which scikit-learn assumes."""
    for name in scorers.values():
        if (
            name in ("f1", "precision", "recall", "jaccard", "average_precision")
            and len(classes) == 2
            and 1 not in classes.tolist()
        ):
            raise ValueError(
                f"{name} has to know which of {classes.tolist()} is the positive class. Pass "
                f"make_scorer({name}_score, pos_label=...), or use a metric such as f1_macro."
            )


def find_class(label: Any, classes: Array, role: str) -> int:
    """The position of a class. Text from a command line also finds numbers and booleans."""
    known = classes.tolist()
    if np.ndim(label) == 0 and label in known:
        return int(known.index(label))
    alike = [at for at, one in enumerate(known) if _spelling(one) == _spelling(label)]
    if len(alike) != 1:
        raise ValueError(f"{role} {label!r} is not among {some(map(repr, known), 10)}.")
    return alike[0]


def _spelling(label: Any) -> str | float:
    text = str(label).strip().casefold()
    try:
        return float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return text


def limits_of(metric: Any, n_classes: int = 2) -> tuple[float, float]:
    """The lowest and highest value of a metric, to which its confidence interval is clipped."""
    name = getattr(metric, "metric", metric)  # a goal's scorer holds its metric's name
    if not isinstance(name, str):
        return -np.inf, np.inf
    if name == "neg_cost":
        least, most = metric.goal.cost_range if hasattr(metric, "goal") else (-np.inf, np.inf)
        return -most, -least
    if name == "neg_brier_score":
        return -1 if n_classes == 2 else -2, 0
    return next((LIMITS[start] for start in LIMITS if re.match(start, name)), (-np.inf, np.inf))


def score(metric: Any, answers: "Answers", truth: Array) -> float:
    """The value of a scorer, or of the one with this name, for the true labels."""
    if metric == "accuracy":  # the scorer's checks take longer than most predictions
        return float((answers.labels == truth).mean())
    if isinstance(metric, str) and metric in TAKE_CLASSES:
        return -float(
            TAKE_CLASSES[metric](
                truth, answers.predict_proba(answers.rows.table), labels=answers.classes_
            )
        )
    return float(metrics.get_scorer(metric)(answers, answers.rows.table, truth))


def _model_has(method: str) -> Callable[["Answers"], bool]:
    return lambda self: hasattr(self.estimator, method)


class Answers(ClassifierMixin, BaseEstimator):
    """A fitted model's stand-in for scorers, which caches its predictions of the test rows.

    It has a probability for each of `classes`, though the fold's training rows may lack some.
    """

    def __init__(self, model: Member, rows: Rows, classes: Array) -> None:
        self.model = model
        self.rows = rows
        self.classes = classes

    @classmethod
    def of_member(cls, held: HeldOut, member: int) -> "Answers":
        """One member's recorded predictions of the held-out rows."""
        recorded: Any = SimpleNamespace(
            classes_=held.classes,
            predict_proba=None,
            proba_of=lambda _: held.proba[:, member],
            labels_from=lambda _: held.classes.take(held.votes[:, member]),
        )
        return cls(recorded, held.sample.rows, held.classes)

    @property
    def estimator(self) -> Any:
        return self.model.estimator if isinstance(self.model, ExternalMember) else self.model

    def __getattr__(self, name: str) -> Any:
        """A user's scorer may look at the fitted model."""
        if name.startswith("_") or not name.endswith("_"):
            raise AttributeError(f"{type(self.__dict__.get('model')).__name__} has no {name}.")
        return getattr(self.estimator, name)

    @cached_property
    def classes_(self) -> Array:
        known = self.model.classes_
        return (
            self.classes
            if (positions(known, self.classes) >= 0).all()
            else np.union1d(known, self.classes)
        )

    @cached_property
    def _own_proba(self) -> Array:
        return self.model.proba_of(self.rows)

    @cached_property
    def labels(self) -> Array:
        if isinstance(self.model, ExternalMember):
            return self.model.classes_.take(self.model.votes_of(self.rows))
        labels = self.model.labels_from(self._own_proba)
        if np.ma.isMaskedArray(labels):
            raise ValueError(
                "A method that abstains cannot be ranked beside ones that answer every row."
            )
        return labels

    def predict(self, X: Any) -> Array:
        return self.labels if X is self.rows.table else self.model.predict(X)

    @available_if(_model_has("predict_proba"))
    def predict_proba(self, X: Any) -> Array:
        own = self._own_proba if X is self.rows.table else self.model.predict_proba(X)
        proba = np.zeros((len(own), len(self.classes_)))
        proba[:, positions(self.model.classes_, self.classes_)] = own
        return proba

    @available_if(_model_has("decision_function"))
    def decision_function(self, X: Any) -> Any:
        assert isinstance(self.model, ExternalMember)
        return self.model.call("decision_function", Rows.of(X, self.rows.schema))
