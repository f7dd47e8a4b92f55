"""Score and fit models, reusing whatever earlier ones have trained."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from cachetools import LRUCache
from sklearn.base import clone

from ensemble_workbench.core.dataset import Dataset
from ensemble_workbench.core.pooled import Pooled
from ensemble_workbench.core.threads import one_blas_thread
from ensemble_workbench.decisions import DecisionRule
from ensemble_workbench.study.comparison.candidates import Candidate
from ensemble_workbench.study.comparison.result import Comparison
from ensemble_workbench.utils.memo import Memo

from .field_groups import Source
from .holdout_log import HoldoutLog, Split
from .inspection import Inspection
from .objective import Objective
from .scored import Scored
from .tables import Tables
from .trained_pool import Progress, TrainedPool, is_rule_around

T = TypeVar("T")
CURRENT = "Current ensemble"
POOLS_KEPT = 3
USES_OF_A_POOL = 300  # each model caches more outputs, so after this many the pool is retrained
SCORE_BYTES = 100_000_000


class _Pools(LRUCache[Any, TrainedPool]):
    """Frees a pool's members when it is evicted."""

    def popitem(self) -> tuple[Any, TrainedPool]:
        key, pool = super().popitem()
        pool.validation.forget()
        return key, pool


class Engine:
    """Holds the caches. It is not thread-safe, so only the worker thread calls it."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self._pools = _Pools(POOLS_KEPT)
        self._scored: LRUCache[Any, Scored] = LRUCache(
            SCORE_BYTES, lambda one: min(one.n_bytes, SCORE_BYTES // 3)
        )
        # The leaderboard's scores are never evicted, or a long one would train at every redraw.
        self._listed: dict[Any, Scored | None] = {}
        self._inspected: LRUCache[Any, Inspection] = LRUCache(2)  # the default fold, and another
        self._all_rows: tuple[Any, Dataset] | None = None
        self._latest: dict[str, tuple[Any, Any]] = {}
        self.holdout_log = HoldoutLog()

    def latest(self, kind: str, key: Any, compute: Callable[[], T]) -> T:
        """A cache of one result of each kind. `key` holds all that the result depends on."""
        if kind not in self._latest or self._latest[kind][0] != key:
            self._latest.pop(kind, None)  # so that two are never in memory at once
            self._latest[kind] = key, compute()
        result: T = self._latest[kind][1]
        return result

    def key(self, source: Source, model: Any) -> tuple[Any, Source, Any]:
        return self.tables.version(source), source, model.identity()

    def compare(
        self,
        source: Source,
        objective: Objective,
        models: Mapping[str, Pooled],
        progress: Progress,
        current: str | None = None,
    ) -> Comparison:
        """Predictions are cached, and scored anew. Only `current` is held to the cutoff."""
        data = self.tables.data(source)
        labels = data.y[data.working]
        found = {
            name: self.scored(source, objective, one, progress) for name, one in models.items()
        }
        validation = self._pool(source, next(iter(models.values()))).validation
        by_fold = [
            [
                objective.rescore(
                    scored.folds[fold], labels[test], objective.cutoff if name == current else None
                )
                for name, scored in found.items()
            ]
            for fold, (_, test) in enumerate(validation.folds)
        ]
        candidates = [
            Candidate(name, objective.classifier(model)) for name, model in models.items()
        ]
        scored_by = validation.scored_by(
            objective.metrics, objective.label, objective.goal.params["costs"]
        )
        return Comparison.of(scored_by, candidates, by_fold)

    def is_scored(self, source: Source, objective: Objective, model: Pooled) -> bool:
        return self._known(self.key(source, objective.classifier(model))) is not None

    def scored(
        self,
        source: Source,
        objective: Objective,
        model: Pooled,
        progress: Progress,
        name: str = CURRENT,
    ) -> Scored:
        """Under a decision rule, the calibrated model is cached too, for any other goal."""

        def cross_validated(classifier: Any) -> Scored:
            def report(share: float, doing: str) -> None:
                progress(share, f"{name}: {doing}")

            def train() -> Scored:
                pool = self._pool(source, model, renew=True)
                return pool.cross_validate(model, classifier, report, keep_fits=name == CURRENT)

            return self._once(self.key(source, classifier), train)

        def decided() -> Scored:
            calibrated = cross_validated(_calibrated(model))
            progress(1, f"{name}: deciding for the goal")
            return calibrated.decided(objective.params)

        if is_rule_around(model, classifier := objective.classifier(model)):
            return self._once(self.key(source, classifier), decided)
        return cross_validated(classifier)

    def score_each(
        self,
        source: Source,
        objective: Objective,
        models: Mapping[str, Pooled],
        current: Pooled,
        progress: Progress,
    ) -> Iterator[None]:
        """Score those that are not scored yet, and yield after each. `current` keeps its pool."""
        keys = [
            self.key(source, classifier)
            for model in (current, *models.values())
            for classifier in (model, _calibrated(model), objective.classifier(model))
        ]
        self._listed = {key: self._known(key) for key in keys}
        # Methods with one pool go in a row, since only the last few pools are kept.
        by_pool: dict[Any, list[str]] = {current.used_pool().identity(): []}
        for name, model in models.items():
            if not self.is_scored(source, objective, model):
                by_pool.setdefault(model.used_pool().identity(), []).append(name)
        names = [name for group in by_pool.values() for name in group]
        for done, name in enumerate(names):

            def report(share: float, doing: str, done: int = done) -> None:
                progress((done + share) / len(names), doing)

            self._pools.get(self.key(source, current.used_pool()))  # marks it as recently used
            self.scored(source, objective, models[name], report, name)
            yield

    def inspect(
        self, source: Source, model: Pooled, fold: int | None, progress: Progress
    ) -> Inspection:
        pool = self._pool(source, model)
        if fold is None or fold >= pool.n_folds:
            fold = pool.n_folds - 1 if source.time_order else 0  # an early one trains on few rows
        if (key := (self.key(source, model), fold)) not in self._inspected:
            progress(0, f"{CURRENT}: fold {fold + 1} of {pool.n_folds}")
            self._inspected[key] = pool.inspect(model, fold)
        return self._inspected[key]

    def all_rows(self, source: Source, model: Pooled) -> Dataset:
        """Every labelled row. Its memo keeps the model's members for another goal or threshold."""
        key, data = self.key(source, model), self.tables.data(source)
        if self._all_rows is None or self._all_rows[0] != key:
            if self._all_rows is not None:
                self._all_rows[1].memo.clear()
            self._all_rows = key, dataset_of(source, *data.part(data.order), Memo(shared=True))
        return self._all_rows[1]

    def _known(self, key: Any) -> Scored | None:
        return self._scored.get(key) or self._listed.get(key)

    def _once(self, key: Any, score: Callable[[], Scored]) -> Scored:
        if (scored := self._known(key)) is None:
            scored = self._scored[key] = score()
        if key in self._listed:
            self._listed[key] = scored
        return scored

    def _pool(self, source: Source, model: Pooled, renew: bool = False) -> TrainedPool:
        """With `renew`, one that has served too many models is started afresh."""
        key = self.key(source, model.used_pool())
        if (pool := self._pools.get(key)) is None or (renew and pool.n_uses > USES_OF_A_POOL):
            if pool is not None:
                pool.validation.forget()
            pool = self._pools[key] = TrainedPool(self.tables.data(source), source)
            self.holdout_log |= HoldoutLog(splits=(Split.of(self.tables.contents(source), source),))
        return pool


def _calibrated(model: Pooled) -> DecisionRule:
    return DecisionRule(model, random_state=model.random_state)


def dataset_of(source: Source, X: Any, y: Any, groups: Any, memo: Memo | None = None) -> Dataset:
    """A training set, whose inner splits keep to time order if the outer ones do."""
    dataset = Dataset.of(X, y, groups=groups, memo=memo, group_copies=not source.precomputed)
    return replace(dataset, gap=0) if source.time_order else dataset


@one_blas_thread()
def fit(model: Any, dataset: Dataset) -> Any:
    return clone(model).fit_dataset(dataset)
