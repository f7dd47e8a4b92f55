"""Abstain just enough to reach a required accuracy or decision rate."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...analysis.reject import Choice, confidence_of, curve_of, for_accuracy, for_decision_rate
from ...core.dataset import Dataset
from ...core.domains import FOLD_RANGE, parameter
from ...core.external.fitted import PrefitMember
from ...core.meta_classifier import NAME, out_of_fold_proba
from ...core.parts import check_count, check_share, parameters
from ...core.run import Run
from ...core.splits import inner_folds, of_kept_rows, with_time_order
from ...core.training import Member, train
from ...typing import Array
from .option import Rejector, answers_of, falls_short, probability_of, shares_by_class


@parameters
class RejectTarget(Rejector):
    """Find, on held-out rows, the threshold that guarantees an accuracy or a decision rate.

    If the target cannot be met, it warns, sets `met_` to False and takes the nearest threshold.

    Parameters
    ----------
    min_accuracy : float, dict or None
        Answer as many rows as possible at this accuracy on them. With no target at all, 0.95. A
        dict sets a floor for each class as an answer, that is for its precision, and gives each
        its own threshold; a class left out is never rejected.
    min_decision_rate : float or None
        Or else, be as accurate as possible on at least this share of the rows.
    confidence : float or None
        The chance that a target which is reported as met holds on new rows like these. None gives
        the plain threshold of the paper, which takes the held-out figures at face value: it
        answers more rows, but new rows miss the target about half of the time.
    min_decided : int
        The fewest held-out rows from which an accuracy is trusted.
    cv : int or splitter
        The last fold gives the threshold, and the classifier is trained on the others, since the
        guarantee is about that very model. With `confidence=None`, every fold is used, and the
        classifier is refitted on all rows.

    Attributes
    ----------
    met_ : bool
        Whether the target is met.
    accuracy_, decision_rate_ : float
        What the threshold gives on the held-out rows.
    bound_ : float or ndarray of shape (n_classes,)
        The lower confidence bound on the figure that was asked for. NaN with `confidence=None`.
    curve_ : DataFrame
        `analysis.reject_curve` on the held-out rows.

    References
    ----------
    Chow 1970; Clopper and Pearson 1934.

    Examples
    --------
    >>> import ensemble_workbench as ew
    >>> X, y = ew.load_dataset("spambase")
    >>> model = ew.make("reject-target", min_accuracy=0.95, random_state=0).fit(X, y)
    >>> model.met_, model.bound_ >= 0.95
    (True, True)
    """

    min_accuracy: float | Mapping[Any, float] | None = None
    min_decision_rate: float | None = None
    confidence: float | None = 0.95
    min_decided: int = 10
    cv: Any = parameter(3, range=FOLD_RANGE)

    def _fit_wrapped(self, learner: Any, dataset: Dataset, run: Run) -> tuple[Member, Any]:
        name, floor = self._target(dataset.classes)
        model, proba, tested = self._held_out(learner, dataset, run)
        weight = tested.weight if self.confidence is None else _independent(tested, run)
        answers = answers_of(model, proba)
        self.points_ = confidence_of(proba), answers == tested.y, weight
        if isinstance(floor, np.ndarray):
            return model, self._thresholds_by_class(floor, proba, answers)
        if name == "min_accuracy":
            choice = for_accuracy(self.curve_, floor, self.min_decided, self.confidence)
        else:
            choice = for_decision_rate(self.curve_, floor, self.confidence)
        self.met_ = choice.met
        self.accuracy_, self.decision_rate_ = choice.accuracy, choice.decision_rate
        self.bound_: float | Array = choice.bound
        if not choice.met:
            self._warn(f"{name}={floor:g}", choice, weight, stacklevel=6)
        return model, choice.threshold

    def _thresholds_by_class(self, floors: Array, proba: Array, answers: Array) -> Array:
        """Each class is searched on the rows that get it as their answer."""
        (_, right, weight), asked = self.points_, np.flatnonzero(floors)
        confidence = probability_of(proba, answers)
        # The classes share the risk, so that all of their floors hold together.
        level = self.confidence and 1 - (1 - self.confidence) / max(len(asked), 1)
        thresholds, bounds, self.met_ = np.zeros(len(floors)), np.full(len(floors), np.nan), True
        for c in asked:
            own = weight * (answers == c)
            choice = Choice(1.0, False, np.nan, 0.0, 0.0)  # with no such answer to judge by
            if own.any():
                curve = curve_of(confidence, right, own)
                choice = for_accuracy(curve, floors[c], self.min_decided, level)
            thresholds[c], bounds[c] = choice.threshold, choice.bound
            self.met_ &= choice.met
            if not choice.met:
                target = f"min_accuracy={floors[c]:g} for {self.classes_.tolist()[c]!r}"
                self._warn(target, choice, own, stacklevel=7)
        answered = ~falls_short(proba, answers, thresholds)
        overall = curve_of(answered * 1.0, right, weight, thresholds=[1]).iloc[0]
        self.accuracy_, self.decision_rate_ = overall["accuracy"], overall["decision_rate"]
        self.bound_ = bounds
        return thresholds

    def _warn(self, target: str, nearest: Choice, weight: Array, stacklevel: int) -> None:
        ending = "."
        if self.confidence is not None:
            ending = (
                f", of which {nearest.bound:.3f} can be promised. More rows tighten that bound; "
                "confidence=None gives up the guarantee."
            )
        warnings.warn(
            f"{target} cannot be met, with at least {self.min_decided} of the "
            f"{np.count_nonzero(weight):,} held-out rows decided. The nearest threshold, "
            f"{nearest.threshold:.3f}, decides {nearest.decision_rate:.1%} of them at an accuracy "
            f"of {nearest.accuracy:.3f}{ending}",
            stacklevel=stacklevel,
        )

    def _target(self, classes: Array) -> tuple[str, float | Array]:
        check_count("min_decided", self.min_decided)
        if self.confidence is not None and check_share("confidence", self.confidence) in (0, 1):
            raise ValueError(f"confidence must lie between 0 and 1, not at {self.confidence!r}.")
        if self.min_decision_rate is None:
            floor = 0.95 if self.min_accuracy is None else self.min_accuracy
            return "min_accuracy", shares_by_class("min_accuracy", floor, classes)
        if self.min_accuracy is not None:
            raise ValueError("Give min_accuracy or min_decision_rate, not both.")
        return "min_decision_rate", check_share("min_decision_rate", self.min_decision_rate)

    def _held_out(self, learner: Any, dataset: Dataset, run: Run) -> tuple[Member, Array, Dataset]:
        """The classifier to keep, held-out probabilities that stand for its own, and their rows."""
        if isinstance(learner, PrefitMember):
            model = train(learner, dataset, run, NAME)
            return model, model.proba_of(dataset.rows), dataset
        folds = inner_folds(dataset, of_kept_rows(self.cv, dataset), run.branch("split").seed)
        if self.confidence is None:
            proba, tested = out_of_fold_proba(learner, dataset, folds, run)
            return train(learner, dataset, run, NAME), proba, tested
        training, test = folds[-1]
        model = train(learner, dataset.take(training), run, NAME)
        tested = dataset.take(np.sort(test))
        return model, model.proba_of(tested.rows), tested

    def _prepare(self, dataset: Dataset) -> Dataset:
        return with_time_order(super()._prepare(dataset), self.cv)

    @property
    def curve_(self) -> pd.DataFrame:
        return curve_of(*self.points_)


def _independent(dataset: Dataset, run: Run) -> Array:
    """1 for the rows that a bound may count as independent draws, and 0 for the others.

    It keeps one row of each group or set of duplicates, with a chance in proportion to its weight.
    """
    generator, kept = run.branch("independent").generator(), np.arange(len(dataset))
    if dataset.groups is not None or dataset.duplicates is not None:
        kept = generator.permutation(kept)
        kept = kept[np.unique(dataset.units[kept], return_index=True)[1]]
    weight = dataset.weight[kept]
    kept = kept[generator.random(len(kept)) * weight.max() < weight]
    return np.bincount(kept, minlength=len(dataset)).astype(np.float64)
