"""One pool's members on each fold, for every model that is built on them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from sklearn.base import clone
from sklearn.model_selection import TimeSeriesSplit

from ensemble_workbench.core.pooled import Pooled
from ensemble_workbench.core.run import Run
from ensemble_workbench.decisions import DecisionRule
from ensemble_workbench.decisions.held_out import fit_with_held_out
from ensemble_workbench.study.comparison.candidates import Candidate
from ensemble_workbench.study.comparison.fold_result import FoldData
from ensemble_workbench.study.comparison.folds import CrossValidation
from ensemble_workbench.utils.progress import reporting

from .field_groups import N_FOLDS, Source
from .inspection import Inspection
from .scored import InnerPredictions, Scored
from .tables import Data
from .warning_log import Recorded, distinct, recording

Progress = Callable[[float, str], None]


def is_rule_around(ensemble: Pooled, classifier: Any) -> bool:
    return isinstance(classifier, DecisionRule) and classifier.estimator is ensemble


class TrainedPool:
    """The folds, whose memos keep the members once a model has trained them."""

    def __init__(self, data: Data, source: Source) -> None:
        X, y, groups = data.part(data.working)
        cv = TimeSeriesSplit(N_FOLDS) if source.time_order else N_FOLDS
        with recording() as log:
            self.validation = CrossValidation(
                X, y, cv, source.n_repeats, groups, "accuracy", source.seed,
                keep=True, noise=source.noise, deletion=source.deletion,
                group_copies=not source.precomputed,
            )  # fmt: skip
        self.n_folds, self.n_uses = len(self.validation.folds), 0
        self._working = data.working
        self._warnings = distinct(log)  # a later model that reuses the members raises none
        self._fitted: dict[tuple[Any, int], Pooled] = {}  # by the ensemble's identity and the fold

    def cross_validate(
        self, ensemble: Pooled, classifier: Any, progress: Progress, keep_fits: bool
    ) -> Scored:
        """`classifier` is the ensemble itself, a decision rule around it, or its only learner.

        With `keep_fits`, `inspect` has nothing left to train for this ensemble.
        """
        self.n_uses += 1
        results, warnings, thresholds, inner, fitted = [], [], [], {}, {}
        why = ", with inner folds to calibrate it" * is_rule_around(ensemble, classifier)
        for fold in range(self.n_folds):
            step = f"fold {fold + 1} of {self.n_folds}{why}"
            progress(fold / self.n_folds, step)

            def within(share: float, doing: str, fold: int = fold, step: str = step) -> None:
                progress((fold + share) / self.n_folds, f"{step}, {doing}")

            candidate = _Observed("", classifier, ensemble=ensemble)
            with self._recording() as log, reporting(within):
                results += self.validation.run_fold(fold, [candidate])
            warnings += log
            if isinstance((fit := candidate.kept).ensemble, Pooled):
                fitted[ensemble.identity(), fold] = fit.ensemble
            if fit.inner is not None:
                inner[fold] = fit.inner
            if fit.threshold is not None:
                thresholds.append(fit.threshold)
        if keep_fits:
            self._fitted = fitted
        raised = distinct([*self._warnings, *warnings])
        return Scored(tuple(results), raised, tuple(thresholds), inner)

    def inspect(self, ensemble: Pooled, fold: int) -> Inspection:
        validation = self.validation
        (dataset, rows), test = validation.split(fold), validation.folds[fold][1]
        if (fitted := self._fitted.get((ensemble.identity(), fold))) is None:
            self.n_uses += 1
            with self._recording():  # the score has the same warnings
                fitted = clone(ensemble).fit_dataset(dataset)
        trained, unseen = self._working[validation.training(fold)[0]], self._working[test]
        return Inspection(
            fitted, dataset, rows, validation.labels[test], trained, unseen, fold, self.n_folds
        )

    @contextmanager
    def _recording(self) -> Iterator[list[Recorded]]:
        """Record warnings, and keep those that the members raised."""
        with recording() as log:
            try:
                yield log
            finally:
                self._warnings = distinct([*self._warnings, *(one for one in log if one.from_pool)])


@dataclass
class _Kept:
    ensemble: Any = None
    inner: InnerPredictions | None = None
    threshold: float | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class _Observed(Candidate):
    """A candidate for one fold, which keeps more of its fit than a `FoldResult` does."""

    ensemble: Any
    kept: _Kept = field(default_factory=_Kept)

    def fit(self, fold: FoldData) -> Any:
        kept, in_rule = self.kept, is_rule_around(self.ensemble, self.model)
        if in_rule or self.model is self.ensemble:
            fitted = kept.ensemble = super().fit(fold)
        else:  # the only learner is trained through the pool, whose memo keeps it
            kept.ensemble = clone(self.ensemble).fit_dataset(fold.dataset)
            fitted = kept.ensemble.members_[0]
        if in_rule and isinstance(fitted, DecisionRule):  # it has left these in the fold's memo
            run = Run.of(fitted.random_state)
            kept.ensemble, proba, rows = fit_with_held_out(
                self.ensemble, fold.dataset, fitted.cv, run
            )
            proba = fitted.decision_.calibrate(proba)
            kept.inner = InnerPredictions(fitted.classes_, proba, rows.y)
        kept.threshold = getattr(fitted, "threshold_", None)
        return fitted
