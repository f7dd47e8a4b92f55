"""One model's cross-validation, and the decisions that a goal makes of it."""

from dataclasses import replace
from typing import Any, NamedTuple

from ensemble_workbench.data.encoding.labels import positions
from ensemble_workbench.decisions import Goal, learn_decision
from ensemble_workbench.study.comparison.fold_result import FoldResult
from ensemble_workbench.study.comparison.running.evaluation import describe_error
from ensemble_workbench.typing import Array

from .warning_log import Recorded, distinct, recording


class InnerPredictions(NamedTuple):
    """Calibrated, held-out probabilities for one fold's training rows, to learn decisions from."""

    classes: Array
    proba: Array
    y: Array


class Scored(NamedTuple):
    folds: tuple[FoldResult, ...]
    warnings: tuple[Recorded, ...]
    thresholds: tuple[float, ...]  # the decision threshold of each fold, if it has one
    inner: dict[int, InnerPredictions]  # by fold, if the model is calibrated

    @property
    def n_bytes(self) -> int:
        arrays = [one.proba for one in self.folds if one.proba is not None]
        arrays += [one.proba for one in self.inner.values()]
        return 100_000 * len(self.folds) + 2 * sum(one.nbytes for one in arrays)  # with the labels

    def decided(self, goal: dict[str, Any]) -> "Scored":
        """What a `DecisionRule` with these parameters predicts. Its calibration ignores them."""
        folds, thresholds = list(self.folds), []
        with recording() as log:
            for at, (classes, proba, y) in self.inner.items():
                fold = folds[at]
                if fold.proba is None or fold.classes is None:  # it failed
                    continue
                try:
                    rule = learn_decision(Goal.of(classes, **goal), proba, y, calibration=None)
                except ValueError as error:  # its training rows lack a class that the goal names
                    folds[at] = FoldResult(error=describe_error(error))
                    continue
                answers = rule.answers(fold.proba[:, positions(classes, fold.classes)])
                folds[at] = replace(fold, labels=classes.take(answers))
                if rule.threshold is not None:
                    thresholds.append(rule.threshold)
        return Scored(tuple(folds), distinct([*self.warnings, *log]), tuple(thresholds), {})
