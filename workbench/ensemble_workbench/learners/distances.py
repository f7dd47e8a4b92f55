"""Nearest neighbours by one of five distances between features that run from 0 to 1."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.domains import NEIGHBOUR_RANGE, parameter
from ..core.parts import parameters
from ..core.sample import Sample
from ..data.scale import Scale
from ..kernels.jit import Array
from ..kernels.separable import CANBERRA, CHI_SQUARED, Separable
from .neighbours import NeighbourVote

POWERS = {
    "euclidean": 2.0,
    "manhattan": 1.0,
    "canberra": CANBERRA,
    "squared-chord": 2.0,  # between square roots
    "chi-squared": CHI_SQUARED,
}


@dataclass(frozen=True, eq=False)
class UnitCube:
    fill: Scale
    unit: Scale
    roots: bool

    @classmethod
    def learn(cls, sample: Sample, distance: str) -> "UnitCube":
        return cls(
            sample.scale, sample.scale.to_unit_range(sample.rows), distance == "squared-chord"
        )

    def apply(self, matrix: Array) -> Array:
        # Canberra's terms are ratios, which rounding error next to 0 would decide.
        values = self.unit.apply(self.fill.fill(matrix)).clip(0, 1).round(12)
        return np.sqrt(values) if self.roots else values


@parameters
class DistanceNeighbours(NeighbourVote):
    """The vote of the `k` nearest training rows, on features scaled and clipped to [0, 1].

    Parameters
    ----------
    k : how many neighbours vote.
    distance : "euclidean", "manhattan", "canberra", "squared-chord" or "chi-squared".
    """

    k: int = parameter(1, range=NEIGHBOUR_RANGE)
    distance: str = parameter("manhattan", choices=POWERS)

    def _space(self, sample: Sample) -> tuple[Any, Any]:
        cube = UnitCube.learn(sample, self.distance)
        points = cube.apply(sample.rows.matrix)
        return cube, Separable(points, np.full(points.shape[1], POWERS[self.distance]))
