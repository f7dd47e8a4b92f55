"""What a panel is given: one specification, and its results, each computed when first needed."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from ensemble_workbench.core.pooled import Pooled
from ensemble_workbench.pools import KMeansPartition
from ensemble_workbench.pools.boosting.loop import Boosting
from ensemble_workbench.study.result import Comparison

from .assembly import assemble, design_of
from .engine import Engine, Inspection, Report
from .menu import Menu
from .spec import Design, Source, Spec
from .tables import Data

CURRENT = "Current ensemble"


@dataclass(eq=False)
class Scene:
    spec: Spec
    menu: Menu
    engine: Engine
    report: Report
    send: Any  # takes the same messages as a click on a table

    @cached_property
    def source(self) -> Source:
        return self.spec.only(Source)

    @property
    def data(self) -> Data:
        return self.engine.tables.data(self.source)

    @cached_property
    def model(self) -> Any:
        return self._assembled(self.spec.only(Design))

    @cached_property
    def score(self) -> Comparison:
        """Of the current ensemble alone."""
        result = self.engine.compare(self.source, {CURRENT: self.model}, self.report)
        if error := next((one.error for one in result.trials[CURRENT] if one.error), ""):
            raise ValueError(error.partition(": ")[2])
        return result

    @cached_property
    def probabilities(self) -> pd.DataFrame:
        """Out of fold, for the working rows."""
        return self.score.probabilities(CURRENT).reindex(columns=self.data.classes).fillna(0)

    @property
    def inspection(self) -> Inspection:
        return self.engine.inspect(self.source, self.model)

    @property
    def row(self) -> int:
        return min(self.spec.row, len(self.inspection.rows) - 1)

    def rivals(self) -> dict[str, Pooled]:
        """The ticked methods by id, and the pinned ensembles by name."""
        designs = {id: design_of(id, self.spec, self.menu) for id in self.spec.methods}
        return {
            name: self._assembled(one) for name, one in (designs | dict(self.spec.pinned)).items()
        }

    @cached_property
    def comparison(self) -> Comparison:
        """The rivals and the current ensemble, by their titles. Equal ones stand in one line."""
        models = {self.menu.title(name): model for name, model in self.rivals().items()}
        same = [name for name, one in models.items() if one.identity() == self.model.identity()]
        current = {f"{same[0]} (current)" if same else CURRENT: self.model}
        others = {name: model for name, model in models.items() if name not in same[:1]}
        return self.engine.compare(self.source, current | others, self.report)

    def usual_combiner(self) -> str:
        """What stands in where none was chosen."""
        step, pool = self.menu.step_for(self.model.combiner), self.model.pool
        name = self.menu.title(step.id) if step else "The method's own vote"
        return f"{name}, weighted" if isinstance(pool, Boosting | KMeansPartition) else name

    def title(self) -> str:
        """The current ensemble in a few words."""
        spec = self.spec
        steps = [spec.selector, *(step for layer in spec.layers for step in layer), spec.combiner]
        named = [self.menu.title(step.id) for step in steps if step]
        return " + ".join([self.model.used_pool().describe(), *named])

    def _assembled(self, design: Design) -> Pooled:
        return assemble(design, self.menu, self.spec.seed)
