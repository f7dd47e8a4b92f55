"""Learners that measure distance in another space than that of the standardised columns."""

from dataclasses import dataclass

import numpy as np

from ...core.parts import parameters
from ...core.sample import Sample
from ...data.rows import Rows
from ...kernels.jit import Array
from ...learners.views import Projection, Viewed

N_KNOTS = 33


@dataclass(frozen=True, eq=False)
class Quantiles:
    """Each column through the broken line from its `knots` to their `levels`."""

    knots: list[Array]
    levels: list[Array]

    def __call__(self, rows: Rows) -> Rows:
        columns = map(np.interp, rows.matrix.T, self.knots, self.levels)
        return rows.with_matrix(np.column_stack(list(columns)))


@parameters
class Ranked(Viewed):
    """The `learner` sees about the rank of each value, so that no long tail decides a distance."""

    def _fit(self, sample: Sample) -> None:
        knots, levels = [], []
        for column in sample.rows.matrix.T:
            known = column[~np.isnan(column)]
            values = np.quantile(
                known if len(known) else 0, np.linspace(0, 1, N_KNOTS), method="lower"
            )
            distinct, first, count = np.unique(values, return_index=True, return_counts=True)
            knots.append(distinct)
            levels.append(first + count / 2)
        self.view = Quantiles(knots, levels)
        super()._fit(sample)


@parameters
class Whitened(Viewed):
    shrinkage: float = 0.1

    def _fit(self, sample: Sample) -> None:
        X, share = sample.scale.apply(sample.rows.matrix), sample.weight / sample.weight.sum()
        for c in np.flatnonzero(sample.class_weights):
            own = sample.y == c
            X[own] -= np.average(X[own], axis=0, weights=share[own])
        spread, basis = np.linalg.eigh((X.T * share) @ X)
        spread = spread.clip(0) + self.shrinkage * (spread.mean() or 1)
        self.view = Projection(sample.scale, basis / np.sqrt(spread) @ basis.T)
        super()._fit(sample)
