"""The scores of a study's candidates on one table, and the tests between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from ...core.scoring import limits_of
from ...typing import Array
from .candidates import METHOD, Candidate
from .fold_result import FoldResult
from .folds import CrossValidation
from .rare import ADDED_MEASURES, RareClasses
from .statistics.significance import Estimate, Overlap, holm
from .study import Design, Results


@dataclass(frozen=True, eq=False)
class TableScores:
    """The numbers behind every report on a table. Where no metric is named, it is the first."""

    design: Design
    candidates: dict[str, Candidate]
    validation: CrossValidation
    results: Results

    @property
    def metric(self) -> str:
        return next(iter(self.validation.metrics))

    @cached_property
    def rare(self) -> RareClasses:
        return RareClasses(self.validation, self.design)

    @cached_property
    def by_fold(self) -> pd.DataFrame:
        """A row for each candidate and fold, and a column for each metric."""
        index = pd.MultiIndex.from_product(
            [list(self.results), range(len(self.validation.folds))], names=["method", "fold"]
        )
        columns = {
            metric: np.concatenate([self.values(name, metric) for name in self.results])
            for metric in (*self.validation.metrics, *self.rare.measures)
        }
        return pd.DataFrame(columns, index, dtype=float)

    @cached_property
    def methods(self) -> list[str]:
        """The candidates that are not baselines, best first."""
        names = [name for name, one in self.candidates.items() if one.role == METHOD]
        return sorted(names, key=lambda name: np.nan_to_num(-self.values(name).mean(), nan=np.inf))

    @cached_property
    def finished(self) -> list[str]:
        """The methods that have a score on every fold, best first."""
        return [name for name in self.methods if np.isfinite(self.values(name)).all()]

    @cached_property
    def never_predicted(self) -> dict[str, list[int]]:
        return {name: self.rare.never_predicted(self.results[name]) for name in self.methods}

    @cached_property
    def pairs(self) -> pd.DataFrame:
        return self.tests(list(combinations(self.finished, 2)))

    @cached_property
    def gains(self) -> pd.DataFrame:
        rivals = ((name, self.candidates[name].best_member) for name in self.finished)
        return self.tests([(name, rival) for name, rival in rivals if rival])

    def results_of(self, name: str) -> Sequence[FoldResult]:
        if name not in self.results:
            raise KeyError(f"{name!r} is not among {list(self.results)}.")
        return self.results[name]

    def values(self, name: str, metric: str | None = None) -> Array:
        """The candidate's score on each fold."""
        results, metric = self.results_of(name), metric or self.metric
        if metric in self.validation.metrics:
            return np.array([result.scores.get(metric, np.nan) for result in results])
        if metric not in ADDED_MEASURES:
            raise KeyError(f"{metric!r} is not among {list(self.by_fold)}. Add it with rescore.")
        return self.rare.scores(results, metric)

    def mean_and_interval(self, name: str, metric: str) -> tuple[float, float, float]:
        """The interval is cut off at the values that the metric can take."""
        found = self._overlap.estimate(self.by_fold[metric].loc[name].to_numpy())
        limits = limits_of(
            self.validation.metrics.get(metric, metric), len(self.validation.classes)
        )
        low, high = np.clip(found.interval(self.design.alpha), *limits)
        return found.mean, low, high

    def difference(self, first: str, second: str, metric: str | None = None) -> Estimate:
        return self._overlap.estimate(self.values(first, metric) - self.values(second, metric))

    def tests(self, pairs: list[tuple[str, str]]) -> pd.DataFrame:
        """The corrected resampled t-test of each pair, with Holm's adjustment over them all."""
        found = [self.difference(*pair) for pair in pairs]
        table = pd.DataFrame(
            [(one.mean, one.chance, one.p) for one in found],
            pd.MultiIndex.from_tuples(pairs, names=["method", "against"]),
            ["difference", "chance", "p"],
            float,
        )
        table["p_holm"] = holm(table["p"].to_numpy())
        return table.assign(clear=table["p_holm"] < self.design.alpha)

    def training_rows(self, name: str) -> float:
        return float(np.mean([result.training_rows for result in self.results[name]]))

    def training_share(self, name: str) -> float:
        return self.training_rows(name) / self.validation.n_training_rows

    @cached_property
    def _overlap(self) -> Overlap:
        return Overlap.of(self.validation.folds, self.validation.n_groups)
