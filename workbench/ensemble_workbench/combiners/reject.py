"""Classifiers that abstain where they are unsure (Chow 1970)."""

import warnings
from abc import abstractmethod
from collections.abc import Collection
from dataclasses import field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.frozen import FrozenEstimator

from ..analysis.reject import (
    DECIMALS,
    confidence_of,
    curve_of,
    for_accuracy,
    for_decision_rate,
    reject_curve,
)
from ..core.classifier import Classifier
from ..core.fitted import Fitted, all_classes
from ..core.guest import Guest
from ..core.parts import check_count, check_share, parameters
from ..core.pooled import Pooled
from ..core.run import Run
from ..core.sample import Sample
from ..core.splits import in_row_order, inner_folds, with_time_order
from ..core.training import Member, check_learner, train
from ..data.rows import Rows
from ..kernels.jit import Array
from ..learners import Logistic

NAME = "estimator"


@parameters
class Rejector(Classifier):
    """Decides a row if the wrapped classifier's top probability is at least `threshold_`."""

    estimator: Any = field(default=None, kw_only=False)
    marker: Any = None
    random_state: Any = None
    reads_matrix = False
    weights_are_copies = False
    defaults = {"estimator": Logistic}

    @abstractmethod
    def _fit_wrapped(self, learner: Any, sample: Sample, run: Run) -> tuple[Member, float]:
        """The fitted classifier, and the threshold."""

    def _learner(self) -> Any:
        learner = self.part("estimator")
        if isinstance(learner, FrozenEstimator):
            learner = learner.estimator
        check_learner(learner, NAME)
        if not hasattr(learner, "predict_proba"):
            raise TypeError(
                f"{type(learner).__name__} gives no probabilities, so no confidence. Wrap it in "
                "scikit-learn's CalibratedClassifierCV."
            )
        return Fitted.of(learner) if isinstance(self.estimator, FrozenEstimator) else learner

    def _prepare(self, sample: Sample) -> Sample:
        learner = self._learner()
        if isinstance(learner, Fitted):
            return sample.with_classes(all_classes(sample.classes, [(NAME, learner)]))
        return learner._prepare(sample) if isinstance(learner, Classifier) else sample

    def _member_names(self) -> Collection[str]:
        return () if isinstance(self._learner(), Fitted | Classifier) else (NAME,)

    def _fit(self, sample: Sample) -> None:
        if self.marker is not None and self.marker in sample.classes.tolist():
            raise ValueError(f"The marker {self.marker!r} is one of the classes. Choose another.")
        self.model_, self.threshold_ = self._fit_wrapped(
            self._learner(), sample.used(), Run.of(self.random_state)
        )

    def proba_of(self, rows: Rows) -> Array:
        return self.model_.proba_of(rows)

    def labels_from(self, proba: Array) -> Array:
        labels, unsure = super().labels_from(proba), self._unsure(proba)
        if self.marker is None:
            return np.ma.masked_array(labels, unsure)
        both_numbers = {labels.dtype.kind, np.asarray(self.marker).dtype.kind} <= set("if")
        labels = labels.astype(
            np.result_type(labels, np.asarray(self.marker)) if both_numbers else object
        )
        labels[unsure] = self.marker
        return labels

    def _unsure(self, proba: Array) -> Array:
        return confidence_of(proba) < np.round(self.threshold_, DECIMALS)

    def rejected(self, X: Any) -> Array:
        """For each row, whether it abstains."""
        return self._unsure(self.predict_proba(X))

    def curve(
        self, X: Any, y: Any, sample_weight: Any = None, thresholds: Any = None
    ) -> pd.DataFrame:
        """`analysis.reject_curve` on these rows."""
        return reject_curve(
            self.predict_proba(X),
            y,
            self.classes_,
            thresholds=thresholds,
            sample_weight=sample_weight,
        )

    def report(self, X: Any, y: Any, sample_weight: Any = None) -> pd.Series:
        """How many of these rows are `decided`, the `decision_rate`, and their `accuracy`."""
        return self.curve(X, y, sample_weight, [self.threshold_]).iloc[0].rename(None)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of all rows that it decides rightly. For its two factors, see `report`."""
        found = self.report(X, y, sample_weight)
        return float(np.nan_to_num(found["decision_rate"] * found["accuracy"]))

    def explain(self, X: Any) -> pd.DataFrame:
        """The wrapped ensemble's lines, or else one for each row, with its `confidence` and whether
        it is `rejected`."""
        proba, rows = self.predict_proba(X), self._rows(X)
        if isinstance(self.estimator_, Pooled):
            lines = self.estimator_.explain(X)
        else:
            index = rows.table.index if isinstance(rows.table, pd.DataFrame) else None
            labels = {"prediction": super().labels_from(proba)}
            lines = (
                pd.DataFrame(labels, index)
                .set_axis(pd.RangeIndex(len(rows)) if index is None else index.to_flat_index())
                .rename_axis("row")
            )
        each = len(lines) // len(rows)
        return lines.assign(
            confidence=confidence_of(proba).repeat(each), rejected=self._unsure(proba).repeat(each)
        )

    @property
    def estimator_(self) -> Any:
        """The fitted classifier."""
        model = self.model_
        return model.estimator if isinstance(model, Guest) and model.as_given else model


@parameters
class RejectOption(Rejector):
    """Abstain on the rows whose top probability is under a threshold.

    `predict` returns a masked array. See also `rejected(X)`, `report(X, y)` and `curve(X, y)`.

    Parameters
    ----------
    estimator : any classifier with probabilities; None for logistic regression. A
        `FrozenEstimator` is used as it is.
    threshold : the least confidence at which it decides. Under a vote, that is the winner's share.
    marker : what `predict` gives for an abstention, in a plain array; None masks it.
    random_state : seeds the classifier, unless that has a seed of its own.
    """

    threshold: float = 0.5

    def _fit_wrapped(self, learner: Any, sample: Sample, run: Run) -> tuple[Member, float]:
        threshold = check_share("threshold", self.threshold)
        return train(learner, sample, run, NAME), threshold


@parameters
class RejectTarget(Rejector):
    """Find, on held-out rows, the threshold that gives a required accuracy or decision rate.

    After fitting, see `threshold_`, `curve_`, and the held-out `accuracy_` and `decision_rate_`.
    If the target cannot be met it warns, `met_` is False, and it takes the nearest point.

    Parameters
    ----------
    estimator : any classifier with probabilities; None for logistic regression. A
        `FrozenEstimator` is used as it is, and all rows then count as held out.
    min_accuracy : decide as many rows as can be, at this accuracy on them. With no target, 0.95.
    min_decision_rate : or else, be as accurate as can be on at least this share of the rows.
    confidence : such as 0.95, the chance that a target which is reported met holds on new rows like
        these. `bound_` is then the figure that can be promised. None takes the held-out figures at
        face value, so that new rows miss the target about half of the time.
    min_decided : the fewest held-out rows that may vouch for an accuracy.
    cv : the folds. Their outputs give the threshold, and the classifier is refitted on all rows.
        With a `confidence`, the last fold gives it, and the classifier keeps to the others, since
        the promise is about that very model.
    marker : what `predict` gives for an abstention, in a plain array; None masks it.
    random_state : seeds the folds, and the classifier unless that has a seed of its own.
    """

    min_accuracy: float | None = None
    min_decision_rate: float | None = None
    confidence: float | None = None
    min_decided: int = 10
    cv: Any = 3

    def _fit_wrapped(self, learner: Any, sample: Sample, run: Run) -> tuple[Member, float]:
        name, floor = self._target()
        model, proba, tested = self._held_out(learner, sample, run)
        weight = tested.weight if self.confidence is None else _independent(tested, run)
        self.points_ = confidence_of(proba), proba.argmax(axis=1) == tested.y, weight
        if name == "min_accuracy":
            choice = for_accuracy(self.curve_, floor, self.min_decided, self.confidence)
        else:
            choice = for_decision_rate(self.curve_, floor, self.confidence)
        _, self.met_, self.accuracy_, self.decision_rate_, self.bound_ = choice
        if not self.met_:
            sure = (
                "" if self.confidence is None else f", of which {self.bound_:.3f} can be promised"
            )
            warnings.warn(
                f"{name}={floor:g} cannot be met, with at least {self.min_decided} of the "
                f"{np.count_nonzero(weight):,} held-out rows decided. The nearest threshold, "
                f"{choice.threshold:.3f}, decides {self.decision_rate_:.1%} of them at an accuracy "
                f"of {self.accuracy_:.3f}{sure}.",
                stacklevel=5,
            )
        return model, choice.threshold

    def _target(self) -> tuple[str, float]:
        check_count("min_decided", self.min_decided)
        if self.confidence is not None and check_share("confidence", self.confidence) in (0, 1):
            raise ValueError(f"confidence must lie between 0 and 1, not at {self.confidence!r}.")
        if self.min_decision_rate is None:
            floor = 0.95 if self.min_accuracy is None else self.min_accuracy
            return "min_accuracy", check_share("min_accuracy", floor)
        if self.min_accuracy is not None:
            raise ValueError("Give min_accuracy or min_decision_rate, not both.")
        return "min_decision_rate", check_share("min_decision_rate", self.min_decision_rate)

    def _held_out(self, learner: Any, sample: Sample, run: Run) -> tuple[Member, Array, Sample]:
        """The classifier to keep, and probabilities for some rows that stand for its own."""
        if isinstance(learner, Fitted):
            model = train(learner, sample, run, NAME)
            return model, model.proba_of(sample.rows), sample
        folds = inner_folds(sample, self.cv, run.branch("split").seed)
        folds, parts = folds if self.confidence is None else folds[-1:], []
        for rows, test in folds:
            model = train(learner, sample.take(rows), run, NAME)
            parts.append(model.proba_of(sample.rows.take(test)))
        if self.confidence is None:
            model = train(learner, sample, run, NAME)
        tested, order = in_row_order(folds)
        return model, np.concatenate(parts)[order], sample.take(tested)

    def _prepare(self, sample: Sample) -> Sample:
        return with_time_order(super()._prepare(sample), self.cv)

    @property
    def curve_(self) -> pd.DataFrame:
        """`analysis.reject_curve` on the held-out rows."""
        return curve_of(*self.points_)


def _independent(sample: Sample, run: Run) -> Array:
    """1 for the rows that a bound may count as independent draws: one of each group, and each with
    a chance in proportion to its weight."""
    generator, kept = run.branch("independent").generator(), np.arange(len(sample))
    if sample.groups is not None:
        kept = generator.permutation(kept)
        kept = kept[np.unique(sample.groups[kept], return_index=True)[1]]
    weight = sample.weight[kept]
    kept = kept[generator.random(len(kept)) * weight.max() < weight]
    return np.bincount(kept, minlength=len(sample)).astype(np.float64)
