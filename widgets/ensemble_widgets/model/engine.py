"""Score and fit models, reusing whatever earlier ones have trained."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from cachetools import LRUCache
from sklearn.base import clone

from ensemble_workbench.core.damage import damage
from ensemble_workbench.core.members import Members
from ensemble_workbench.core.outputs import Outputs
from ensemble_workbench.core.pooled import Pooled
from ensemble_workbench.core.run import Run
from ensemble_workbench.core.sample import Sample
from ensemble_workbench.data.rows import Rows
from ensemble_workbench.kernels.jit import Array
from ensemble_workbench.study.entrants import Entrant
from ensemble_workbench.study.folds import Study
from ensemble_workbench.study.result import Comparison
from ensemble_workbench.study.trial import Trial

from .interval import with_interval
from .spec import Source
from .tables import Tables

POOLS_KEPT = 3
USES_OF_A_POOL = 300  # each leaves some outputs behind, so after this many it is trained afresh
SCORE_BYTES = 100_000_000
Report = Callable[[float, str], None]


@dataclass(frozen=True, eq=False)
class Inspection:
    """The model of the first fold, with its training rows and the rows that it has not seen."""

    model: Any
    sample: Sample
    rows: Rows
    truth: Array

    @property
    def X(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows.table)

    @cached_property
    def members(self) -> Members:
        """All that the pool made, before any was dropped."""
        pool, run = self.model.used_pool(), Run.of(self.model.random_state)
        sample = pool.prepare(self.sample)
        return (
            pool.fit_held_out(sample, run)[0]
            if self.model.needs_held_out()
            else pool.fit(sample, run)
        )

    @cached_property
    def outputs(self) -> Outputs:
        return self.members.outputs(self.rows)

    @cached_property
    def hits(self) -> Array:
        """Rows by members."""
        return self.outputs.classes[self.outputs.votes] == self.truth[:, None]

    @property
    def note(self) -> str:
        return (
            f"First fold: trained on {len(self.sample):,} rows, shown on {len(self.rows):,} others."
        )


@dataclass(frozen=True)
class Final:
    score: float
    low: float
    high: float
    n_rows: int
    n_used: int  # how many of them were cross-validated, under an earlier split


class Engine:
    """It is called from one thread at a time."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self._studies: LRUCache[Any, Study] = LRUCache(POOLS_KEPT)
        self._uses = Counter[int]()
        self._scored: LRUCache[Any, tuple[Trial, ...]] = LRUCache(SCORE_BYTES, _bytes)
        self._inspected: LRUCache[Any, Inspection] = LRUCache(1)
        self._finals: dict[Any, Final] = {}
        self._looks: dict[Any, set[Any]] = {}
        self._worked: dict[Any, Array] = {}

    def compare(self, source: Source, models: Mapping[str, Pooled], report: Report) -> Comparison:
        entrants = [Entrant(name, model) for name, model in models.items()]
        pools = [one.model.used_pool().identity() for one in entrants]
        found = {}
        # Methods with one pool go in a row, since only the last few pools are kept.
        for done, at in enumerate(sorted(range(len(pools)), key=lambda i: pools.index(pools[i]))):
            one, key = entrants[at], self._key(source, entrants[at].model)
            if (trials := self._scored.get(key)) is None:
                study, trials = self._study(source, one.model), ()
                for fold in range(n := len(study.folds)):
                    report((done + fold / n) / len(entrants), f"{one.name}: fold {fold + 1} of {n}")
                    trials += (*study.run_fold(fold, [one]),)
                self._scored[key] = trials
            found[at] = trials
        by_fold = list(zip(*(found[at] for at in range(len(entrants))), strict=True))
        return Comparison.of(self._study(source, entrants[0].model), entrants, by_fold)

    def inspect(self, source: Source, model: Pooled) -> Inspection:
        if (key := self._key(source, model)) not in self._inspected:
            study = self._study(source, model)
            sample, rows = study.split(0)
            truth = study.labels[study.folds[0][1]]
            self._inspected[key] = Inspection(clone(model).fit_sample(sample), sample, rows, truth)
        return self._inspected[key]

    def known_final(self, source: Source, model: Pooled) -> Final | None:
        return self._finals.get(self._key(source, model))

    def looks(self, source: Source) -> int:
        """How many ensembles have been scored on test rows of this table."""
        return len(self._looks.get(self._table(source), ()))

    def final(self, source: Source, model: Pooled) -> Final:
        """Train on all the working rows, and score the test part."""
        data = self.tables.data(source)
        if not len(data.test):
            raise ValueError("No test part was set aside. Choose one in the Data panel.")
        harm = {"noise": source.noise, "deletion": source.deletion, "random_state": source.seed}
        kept, labels = damage(data.y[data.working], **harm)
        X, _, groups = data.part(data.working[kept])
        (asked, truth, units), fitted = (
            data.part(data.test),
            clone(model).fit(X, labels, groups=groups),
        )
        figures = with_interval(source.metric, truth, fitted.predict(asked), units)
        n_used = int(np.isin(data.test, self._worked.get(self._table(source), ())).sum())
        self._finals[self._key(source, model)] = final = Final(*figures, len(truth), n_used)
        self._looks.setdefault(self._table(source), set()).add(model.identity())
        return final

    def _key(self, source: Source, model: Pooled) -> tuple[Any, Source, Any]:
        return self.tables.version(source), source, model.identity()

    def _table(self, source: Source) -> Any:
        task = self.tables.data(source).task
        return source.data, self.tables.version(source), task and task.y.name

    def _study(self, source: Source, model: Pooled) -> Study:
        key = self.tables.version(source), source, model.used_pool().identity()
        if (study := self._studies.get(key)) is None or self._uses[id(study)] > USES_OF_A_POOL:
            data = self.tables.data(source)
            X, y, groups = data.part(data.working)
            earlier = self._worked.get(self._table(source), data.working)
            self._worked[self._table(source)] = np.union1d(earlier, data.working)
            before = [*self._studies.values()]
            study = self._studies[key] = Study(
                X, y, 5, source.repeats, groups, source.metric, source.seed,
                keep=True, noise=source.noise, deletion=source.deletion,
            )  # fmt: skip
            for old in set(before) - set(self._studies.values()):
                old.forget()
                del self._uses[id(old)]
        self._uses[id(study)] += 1
        return study


def _bytes(trials: tuple[Trial, ...]) -> int:
    held = sum(100_000 + (0 if one.proba is None else 2 * one.proba.nbytes) for one in trials)
    return min(held, SCORE_BYTES // 3)
