from abc import abstractmethod
from typing import Any

from ..core.classifier import Classifier
from ..core.domains import NEIGHBOUR_RANGE, parameter
from ..core.leave_out import other_rows
from ..core.outputs import vote_totals
from ..core.parts import check_count, parameters
from ..core.sample import Sample
from ..data.rows import Rows
from ..kernels.jit import Array
from ..kernels.neighbours import build_index


@parameters
class NeighbourVote(Classifier):
    """The vote of the `k` nearest training rows, by row weight. A subclass supplies the space."""

    k: int = parameter(5, range=NEIGHBOUR_RANGE)
    weights_are_copies = False

    def _fit(self, sample: Sample) -> None:
        check_count("k", self.k)
        sample = sample.used()
        self.scale_, self.index_ = self._space(sample)
        self.y_, self.weight_, self.row_numbers_ = sample.y, sample.weight, sample.rows.index
        self.units_ = sample.units

    @abstractmethod
    def _space(self, sample: Sample) -> tuple[Any, Any]:
        """What turns a matrix into points, and the index of the sample's points."""

    def proba_of(self, rows: Rows) -> Array:
        near, _ = self.index_.nearest(self.scale_.apply(rows.matrix), self.k)
        totals = self._totals(near, self.weight_[near])
        return totals / totals.sum(axis=1, keepdims=True)

    def training_votes(self, sample: Sample) -> Array:
        """Without the row itself, its copies and its group, which would always be nearest."""
        X = self.scale_.apply(sample.rows.matrix)
        near, _, counted = other_rows(
            lambda rows, k: self.index_.nearest(X[rows], k), self.k, self.units_, sample.units
        )
        return self._totals(near, self.weight_[near] * counted).argmax(axis=1)

    def _totals(self, near: Array, weights: Array) -> Array:
        return vote_totals(self.y_[near], len(self.classes_), weights)


@parameters
class Neighbours(NeighbourVote):
    """The vote of the nearest training rows by Euclidean distance, each by its row weight.

    Parameters
    ----------
    k : how many neighbours vote.
    standardise : False keeps the columns' own units.
    """

    standardise: bool = True

    def _space(self, sample: Sample) -> tuple[Any, Any]:
        scale = sample.scale_for(self.standardise)
        return scale, build_index(scale.apply(sample.rows.matrix))
