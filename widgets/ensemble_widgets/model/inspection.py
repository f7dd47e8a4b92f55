"""One fold's fitted model, for the views that look inside it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ensemble_workbench.core.dataset import Dataset
from ensemble_workbench.core.members import Members
from ensemble_workbench.core.outputs import Outputs
from ensemble_workbench.core.run import Run
from ensemble_workbench.data.encoding.labels import positions
from ensemble_workbench.data.encoding.rows import Rows
from ensemble_workbench.inspection import contributions, permutation_importance
from ensemble_workbench.typing import Array

MAX_SHUFFLED = 5_000  # rows for each column's importance, over all its shuffles
MAX_SHUFFLES = 5


@dataclass(frozen=True, eq=False)
class Inspection:
    """The model, with its training rows and the rows that it has not seen."""

    model: Any
    dataset: Dataset
    rows: Rows
    truth: Array
    trained: Array  # the positions in `Data` of the training rows
    unseen: Array  # and of `rows`
    fold: int
    n_folds: int
    _contributions: dict[tuple[int, Any], pd.DataFrame] = field(default_factory=dict)
    _importances: dict[int, pd.DataFrame] = field(default_factory=dict)

    @property
    def X(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows.table)

    @cached_property
    def members(self) -> Members:
        """All that the pool made, before any was dropped."""
        pool, run = self.model.used_pool(), Run.of(self.model.random_state)
        dataset = pool.prepare(self.dataset)
        return (
            pool.fit_held_out(dataset, run)[0]
            if self.model.needs_held_out()
            else pool.fit(dataset, run)
        )

    @cached_property
    def outputs(self) -> Outputs:
        return self.members.outputs(self.rows)

    @cached_property
    def hits(self) -> Array:
        """Rows by members."""
        return self.outputs.votes == self.y[:, None]

    @cached_property
    def y(self) -> Array:
        """`truth` as positions among the members' classes, or -1 for a class that they lack."""
        return positions(self.truth, self.members.classes)

    @cached_property
    def accuracies(self) -> Array:
        """Each member's, in percent."""
        return 100 * self.hits.mean(axis=0)

    @cached_property
    def accuracy(self) -> float:
        """The ensemble's, in percent."""
        return float(100 * np.mean(self.predicted == self.truth))

    @cached_property
    def proba(self) -> Array:
        return self.model.proba_of(self.rows)

    @cached_property
    def predicted(self) -> Array:
        return self.model.classes_[self.proba.argmax(axis=1)]

    def importances(self, max_rows: int = MAX_SHUFFLED) -> pd.DataFrame:
        """The more rows a fold has, the fewer shuffles: one differs less from the next."""
        if max_rows not in self._importances:
            n_repeats = max(min(max_rows // len(self.rows), MAX_SHUFFLES), 1)
            self._importances[max_rows] = permutation_importance(
                self.model, self.X, self.truth, n_repeats=n_repeats, max_rows=max_rows
            )
        return self._importances[max_rows]

    @property
    def has_importances(self) -> bool:
        return MAX_SHUFFLED in self._importances

    def importances_note(self, max_rows: int = MAX_SHUFFLED) -> str:
        sampled = f" A random {max_rows:,} of those are shuffled."
        return self.note + sampled * (len(self.rows) > max_rows)

    def contributions(self, row: int, label: Any) -> pd.DataFrame:
        if (row, label) not in self._contributions:
            self._contributions[row, label] = contributions(self.model, self.X.iloc[[row]], label)
        return self._contributions[row, label]

    def is_quick_to_explain(self, row: int, label: Any) -> bool:
        exact = any(one.attrs["method"] == "exact" for one in self._contributions.values())
        return exact or (row, label) in self._contributions

    @property
    def note(self) -> str:
        sizes = f"trained on {len(self.dataset):,} rows, shown on {len(self.rows):,} held-out rows"
        return f"Fold {self.fold + 1} of {self.n_folds}: {sizes}."
