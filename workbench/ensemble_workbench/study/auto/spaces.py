"""Learners that work in another space than that of the standardised columns."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from ...core.parts import parameters
from ...core.run import Run
from ...core.sample import Sample
from ...data.rows import Rows
from ...kernels.jit import Array
from ...learners.views import Projection
from ...learners.wrapper import Wrapper

QUANTILES = np.linspace(0, 1, 33)
SHRINKAGE = 0.1  # of the mean variance, added in every direction


class InSpace(Wrapper):
    """`model_` is the `learner`, fitted on the rows as the learnt `view_` shows them."""

    reads_matrix = True

    @abstractmethod
    def _view(self, sample: Sample) -> Callable[[Rows], Rows]: ...

    def _fit(self, sample: Sample) -> None:
        sample = sample.used()
        self.view_ = self._view(sample)
        self.model_ = self._train(sample.through(self.view_), Run.of(self.random_state))

    def proba_of(self, rows: Rows) -> Array:
        return self.model_.proba_of(self.view_(rows))


@dataclass(frozen=True, eq=False)
class Quantiles:
    """Each column through the broken line from its `knots` to their `levels`."""

    knots: Array  # columns by quantiles
    levels: Array

    def __call__(self, rows: Rows) -> Rows:
        lines = zip(rows.matrix.T, self.knots, self.levels, strict=True)
        return rows.with_matrix(np.column_stack([np.interp(*line) for line in lines]))


@parameters
class Ranked(InSpace):
    """The `learner` sees roughly the rank of each value, so that long tails do not dominate."""

    def _view(self, sample: Sample) -> Quantiles:
        ordered = np.sort(sample.rows.matrix, axis=0)  # gaps go last
        last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=0) - 1, 0)
        places = np.outer(QUANTILES, last).astype(np.intp)
        knots = np.nan_to_num(np.take_along_axis(ordered, places, axis=0).T.copy())
        return Quantiles(knots, rankdata(knots, axis=1))


@parameters
class Whitened(InSpace):
    """The `learner` sees a space in which the classes are, on average, about round."""

    def _view(self, sample: Sample) -> Projection:
        X, share = sample.scale.apply(sample.rows.matrix), sample.weight / sample.weight.sum()
        for c in np.flatnonzero(sample.class_weights):
            own = sample.y == c
            X[own] -= np.average(X[own], axis=0, weights=share[own])
        spread, basis = np.linalg.eigh((X.T * share) @ X)
        spread = spread.clip(0) + SHRINKAGE * max(spread.mean(), 1e-6)
        return Projection(sample.scale, basis / np.sqrt(spread) @ basis.T)
