"""What a panel is given: one specification, and its results, each computed when first needed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import clone

import ensemble_workbench as ew
from ensemble_workbench.analysis.reject import confidence_of
from ensemble_workbench.core.pooled import Pooled
from ensemble_workbench.decisions import Decision
from ensemble_workbench.study.comparison.result import Comparison
from ensemble_workbench.typing import Array

from .assembly import assemble, describe_pool, design_of
from .engine import CURRENT, Engine
from .field_groups import Design, GoalSettings, Source
from .inspection import Inspection
from .menu import Menu
from .objective import Objective, sole_searcher
from .out_of_fold import OutOfFold
from .report import Report
from .scored import Scored
from .spec import Spec
from .tables import Data
from .trained_pool import Progress
from .warning_log import Recorded

T = TypeVar("T")


@dataclass(eq=False)
class Scene:
    spec: Spec
    menu: Menu
    engine: Engine
    progress: Progress
    send: Any  # takes the same messages as a click on a table

    @cached_property
    def source(self) -> Source:
        return self.spec.only(Source)

    @cached_property
    def data(self) -> Data:
        return self.engine.tables.data(self.source)

    @cached_property
    def model(self) -> Any:
        return self._assembled(self.spec.only(Design))

    @cached_property
    def objective(self) -> Objective:
        return Objective.of(self.spec.only(GoalSettings), self.data)

    @cached_property
    def score(self) -> Comparison:
        """The cross-validation of the current ensemble alone."""
        result = self._kept("score", lambda: self._scores({CURRENT: self.model}, CURRENT))
        if error := next((one.error for one in result.fold_results[CURRENT] if one.error), ""):
            raise ValueError(error.partition(": ")[2])
        return result

    @property
    def mean_score(self) -> float:
        return float(self.score.scores[self.spec.metric].mean())

    @property
    def score_interval(self) -> tuple[float, float]:
        line, metric = self.score.leaderboard.iloc[0], self.spec.metric
        return line[f"{metric}_low"], line[f"{metric}_high"]

    def is_scored(self, model: Pooled) -> bool:
        return self.engine.is_scored(self.source, self.objective, model)

    @property
    def classifier(self) -> Any:
        """What is scored: the ensemble, with the decision rule that the goal asks for."""
        return self.objective.with_cutoff(self.objective.classifier(self.model))

    @property
    def exported_model(self) -> Any:
        """The `classifier`, with its reject option if it abstains."""
        if not self.spec.abstain:
            return self.classifier
        return ew.combiners.RejectOption(self.classifier, threshold=self.spec.threshold)

    @property
    def thresholds(self) -> tuple[float, ...]:
        """The decision threshold in each fold. Empty if no threshold makes the decisions."""
        cutoff = self.spec.cutoff
        return self._scored.thresholds if cutoff is None else (cutoff,) * len(self.score.folds)

    @property
    def _scored(self) -> Scored:
        return self.engine.scored(self.source, self.objective, self.model, self.progress)

    def compare(self, models: dict[str, Pooled], current: str | None = None) -> Comparison:
        for _ in self.score_each(models):
            pass
        return self._scores(models, current)

    def score_each(self, models: dict[str, Pooled]) -> Iterator[None]:
        """Each step scores one of those that are not scored yet."""
        return self.engine.score_each(
            self.source, self.objective, models, self.model, self.progress
        )

    def _scores(self, models: dict[str, Pooled], current: str | None) -> Comparison:
        return self.engine.compare(self.source, self.objective, models, self.progress, current)

    def _kept(self, kind: str, compute: Callable[[], T], *more: Any) -> T:
        """What depends only on the rows, the ensemble, the goal and `more` outlasts the scene."""
        key = self.engine.key(self.source, self.model), self.spec.only(GoalSettings), more
        return self.engine.latest(kind, key, compute)

    def abstains_on(self, proba: Array) -> Array:
        """For each row of probabilities, whether the exported model would give no answer."""
        return self.spec.abstain & (confidence_of(proba) < self.spec.threshold)

    @property
    def warnings(self) -> tuple[Recorded, ...]:
        """Those that were raised while the current ensemble was scored."""
        return self._scored.warnings

    @cached_property
    def out_of_fold(self) -> OutOfFold:
        return self._kept("out of fold", lambda: OutOfFold.of(self.score, self.data))

    @cached_property
    def assessment(self) -> Report:
        """The report on the out-of-fold predictions. Its threshold is the mean of the folds'."""
        return self._kept("report", self._assess)

    def _assess(self) -> Report:
        record, objective, thresholds = self.out_of_fold, self.objective, self.thresholds
        threshold = round(float(np.mean(thresholds)), 12) if thresholds else None
        units = self.data.originals if self.data.groups is None else self.data.groups
        return Report.of(
            objective.focused,
            record.truth,
            record.proba,
            decision=Decision(None, objective.focus, threshold),
            answers=record.predicted,
            units=pd.factorize(units[record.row])[0],  # so a row's repeats count as one draw
            score_metric=self.spec.metric,
            score_interval=self.score_interval,
        )

    @property
    def default_inspection(self) -> Inspection:
        """Of a fold that stays the same while rows of other folds are explained."""
        return self.engine.inspect(self.source, self.model, None, self.progress)

    @cached_property
    def inspection(self) -> Inspection:
        return self.engine.inspect(self.source, self.model, self.spec.fold, self.progress)

    @cached_property
    def inspected_fold(self) -> OutOfFold:
        """The predictions for the rows of `inspection`, after any calibration and threshold."""
        return self.out_of_fold.of_fold(self.inspection.fold)

    @property
    def row(self) -> int:
        return min(self.spec.row, len(self.inspection.rows) - 1)

    @cached_property
    def explanation(self) -> pd.DataFrame:
        """`explain`'s line for each member, on the chosen row."""
        inspection = self.inspection
        return (
            inspection.model.explain(inspection.X.iloc[[self.row]])
            .droplevel("row")
            .rename_axis("Member")
        )

    def find(self, text: str) -> dict[str, int]:
        """The fold and the place of the row with this line number or id."""
        ids, record = self.data.ids, self.out_of_fold
        for _, cells in ids.items():
            for row in np.flatnonzero(cells.astype(str) == text.strip())[:1]:
                if len(at := np.flatnonzero(record.row == row)):
                    return {"fold": int(record.fold[at[0]]), "row": int(record.position[at[0]])}
                why = "is in the test set" if row in self.data.test else "is tested by no fold"
                raise ValueError(f"{self.data.name_of(row)} {why}, so it cannot be shown.")
        names = " or ".join(map(str, ids))
        raise ValueError(f"No labelled row has {text.strip()!r} as its {names}.")

    def compared_models(self) -> dict[str, Pooled]:
        """The ticked methods by id, and the pinned ensembles by name."""
        designs = {id: design_of(id, self.spec, self.menu) for id in self.spec.methods}
        return {
            name: self._assembled(one) for name, one in (designs | dict(self.spec.pinned)).items()
        }

    @cached_property
    def contenders(self) -> dict[str, Pooled]:
        """The current model and the compared ones, by their titles. Equal ones share a line."""
        models = {self.menu.title(name): model for name, model in self.compared_models().items()}
        same = [name for name, one in models.items() if one.identity() == self.model.identity()]
        same = same[:1] if self.spec.cutoff is None else []
        current = f"{same[0]} (current)" if same else CURRENT
        others = {name: model for name, model in models.items() if name not in same}
        return {current: self.model} | others

    @property
    def comparison(self) -> Comparison:
        models = self.contenders
        named = [(name, one.identity()) for name, one in models.items()]
        return self._kept("comparison", lambda: self.compare(models, next(iter(models))), named)

    @property
    def comparison_so_far(self) -> Comparison:
        """Of the contenders that are scored already."""
        models = {name: one for name, one in self.contenders.items() if self.is_scored(one)}
        return self._scores(models, next(iter(self.contenders)))

    def title(self) -> str:
        """The current ensemble in a few words. It reads no rows, so any thread may ask."""
        spec = self.spec
        steps = [spec.selector, *(step for layer in spec.layers for step in layer), spec.combiner]
        named = [self.menu.title(step.id) for step in steps if step]
        return " + ".join([describe_pool(spec, self.menu), *named])

    def _assembled(self, design: Design) -> Pooled:
        given = self.data.pool if self.spec.precomputed and design.pool is None else None
        model = assemble(design, self.menu, self.spec.seed, given and clone(given))
        if sole_searcher(model) is not None and self.objective.params:
            searcher = self.objective.classifier(model)
            model.pool.learners = dict.fromkeys(model.pool.named(), searcher)
        return model
