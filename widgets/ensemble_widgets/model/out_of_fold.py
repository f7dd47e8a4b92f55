"""The out-of-fold predictions behind the score. Every count, curve and export starts here."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ensemble_workbench.analysis.reject import confidence_of
from ensemble_workbench.data.encoding.labels import positions
from ensemble_workbench.study.comparison.result import Comparison
from ensemble_workbench.typing import Array

from .tables import Data


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """Arrays with one entry for each working row in each repeat of the cross-validation."""

    row: Array  # its position in `Data`
    fold: Array
    position: Array  # among that fold's held-out rows
    repeat: Array
    truth: Array  # class numbers
    predicted: Array
    proba: Array

    @classmethod
    def of(cls, result: Comparison, data: Data) -> Self:
        """From one model's results, which `Objective.rescore` has given all the classes."""
        (fold_results,), tested = result.fold_results.values(), [test for _, test in result.folds]
        row, sizes = data.working[np.concatenate(tested)], list(map(len, tested))
        fold = np.arange(len(sizes)).repeat(sizes)
        proba = np.concatenate([np.asarray(fold_result.proba) for fold_result in fold_results])
        predicted = np.concatenate([np.asarray(fold_result.labels) for fold_result in fold_results])
        return cls(
            row,
            fold,
            np.concatenate([np.arange(size) for size in sizes]),
            pd.Series(row).groupby(row).cumcount().to_numpy(),
            positions(data.y[row], data.classes),
            positions(predicted, data.classes),
            proba,
        )

    def __len__(self) -> int:
        return len(self.row)

    @property
    def n_repeats(self) -> int:
        return int(self.repeat.max()) + 1

    @property
    def confidence(self) -> Array:
        return confidence_of(self.proba)

    @property
    def correct(self) -> Array:
        return self.truth == self.predicted

    def of_fold(self, fold: int) -> Self:
        own = self.fold == fold
        return replace(self, **{name: values[own] for name, values in vars(self).items()})

    def describe(self) -> str:
        rows = f"{len(self) // self.n_repeats:,} working rows"
        if self.n_repeats == 1:
            return f"Out-of-fold predictions for {rows}."
        return f"{len(self):,} out-of-fold predictions: {rows}, in {self.n_repeats} repeats."
