"""The goal, applied to one table: which classifier an ensemble becomes, and how it is scored."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from ensemble_workbench.core.pooled import Pooled
from ensemble_workbench.data.encoding.labels import positions
from ensemble_workbench.decisions import Decision, DecisionRule, Goal, GoalClassifier, rare_class
from ensemble_workbench.pools import Mixed
from ensemble_workbench.study.comparison.fold_result import FoldResult
from ensemble_workbench.study.comparison.metrics import decision_goal
from ensemble_workbench.study.comparison.rare import OF_ALL_CLASSES, OF_ONE_CLASS
from ensemble_workbench.typing import Array

from .field_groups import N_FOLDS, GoalSettings
from .metrics import COST, METRICS
from .tables import Data


def sole_searcher(model: Pooled) -> GoalClassifier | None:
    """The ensemble's only learner, if that takes a goal itself, as `auto` does."""
    learners = list(model.pool.named().values()) if isinstance(model.pool, Mixed) else []
    return learners[0] if len(learners) == 1 and isinstance(learners[0], GoalClassifier) else None


@dataclass(frozen=True, eq=False)
class Objective:
    goal: Goal
    metric: str
    cutoff: float | None
    focus: int  # the class that the report and the threshold are about
    rare: int | None
    counts: Array  # the working rows of each class

    @classmethod
    def of(cls, settings: GoalSettings, data: Data) -> Self:
        costs = {(truth, predicted): amount for truth, predicted, amount in settings.costs}
        if settings.metric == COST and not costs:
            raise ValueError("The cost per row needs the cost of at least one mistake.")
        default = COST if costs else "accuracy"
        scoring = None if settings.metric == default else settings.metric
        goal = Goal.of(data.classes, scoring, settings.positive, costs or None)
        counts = data.class_counts
        focus = goal.focus(counts)
        if goal.positive is None and goal.costs is not None:  # the rarest of the dearest to miss
            worst = goal.costs.max(axis=1)
            focus = goal.focus(counts * (worst == worst[counts > 0].max()))
        return cls(goal, settings.metric, settings.cutoff, focus, rare_class(counts), counts)

    @property
    def params(self) -> dict[str, Any]:
        """The goal as keywords of the library, without those that have their defaults."""
        return {name: value for name, value in self.goal.params.items() if value is not None}

    @property
    def label(self) -> Any:
        return self.goal.classes.tolist()[self.focus]

    @property
    def focused(self) -> Goal:
        """The goal with a positive class, for the metrics that need one."""
        return replace(self.goal, positive=self.focus)

    @cached_property
    def learns_rule(self) -> bool:
        """Whether each model is calibrated, and decides by a rule that serves the goal."""
        goal = self.goal
        return decision_goal(classes=goal.classes, decision_rule=None, **goal.params) is not None

    @property
    def ignores_rare_class(self) -> bool:
        return self.rare is not None and self.metric == "accuracy" and not self.learns_rule

    @property
    def metrics(self) -> list[str]:
        """The goal's metric, then those that show how a rare or positive class fares."""
        if self.rare is None and "positive" not in self.params and not self.learns_rule:
            return [self.metric]
        about_one = len(self.counts) == 2 or "positive" in self.params
        added = OF_ONE_CLASS if about_one and self.counts[self.focus] >= N_FOLDS else OF_ALL_CLASSES
        return list(dict.fromkeys([self.metric, *added]))

    def classifier(self, model: Pooled) -> Any:
        """The ensemble under the goal. A cutoff is left to `rescore`, so that it refits nothing."""
        if self.params and (searcher := sole_searcher(model)) is not None:
            return clone(searcher).set_params(**self.params, random_state=model.random_state)
        if self.learns_rule:
            return DecisionRule(model, **self.params, random_state=model.random_state)
        return model

    def with_cutoff(self, classifier: Any) -> Any:
        if self.cutoff is None:
            return classifier
        fixed = {"positive": self.label, "threshold": self.cutoff}
        if isinstance(classifier, DecisionRule):
            return clone(classifier).set_params(**fixed)
        goal = self.params if isinstance(classifier, GoalClassifier) else {}
        seed = classifier.random_state
        return DecisionRule(classifier, **goal | fixed, calibration=None, random_state=seed)

    def decide_at(self, threshold: float, proba: Array) -> Array:
        """The predicted class numbers, as `with_cutoff` gives them for this threshold."""
        return Decision(None, self.focus, threshold, self.goal.costs).answers(proba)

    def score(
        self, metric: str, truth: Array, proba: Array, predicted: Array, weight: Any = None
    ) -> float:
        """From class numbers. NaN if these rows lack a class that the metric needs."""
        if metric in ("roc_auc", "average_precision"):
            present = truth if weight is None else truth[weight > 0]
            if len(np.unique(present == self.focus)) < 2:
                return np.nan
        return self.focused.score(truth, proba, weight, predicted, metric)

    def rescore(self, result: FoldResult, labels: Array, cutoff: float | None) -> FoldResult:
        """A fold's recorded predictions, scored by the goal. `labels` are the true ones."""
        if result.error:
            return result
        classes = self.goal.classes
        truth, predicted = positions(labels, classes), positions(np.asarray(result.labels), classes)
        assert result.proba is not None
        assert result.classes is not None
        proba = np.zeros((len(truth), len(classes)))
        proba[:, positions(result.classes, classes)] = result.proba
        if cutoff is not None:
            predicted = self.decide_at(cutoff, proba)
        scores = {name: self.score(name, truth, proba, predicted) for name in self.metrics}
        error = ""
        if np.isnan(scores[self.metric]):
            error = (
                f"ValueError: {METRICS[self.metric].title} is undefined on a fold that does not "
                f"hold both {self.label!r} and another class."
            )
        return replace(
            result,
            scores=scores,
            error=error,
            labels=classes[predicted],
            proba=proba,
            classes=classes,
        )
