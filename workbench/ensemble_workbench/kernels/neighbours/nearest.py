"""What the neighbour searches share: each query's sorted list of the nearest rows so far.

A search rules out nearly every point in float32, with a margin wider than the rounding error, and
passes the others to `insert_group`, which measures them in float64. So a result depends neither on
the kind of search, nor on the BLAS library, nor on the other queries in the batch.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from ...typing import Array
from ..jit import step, unsigned

# Distances whose ratio is above this are tied, so that rescaling a column breaks no tie.
TIE_RATIO = 1 - 1e-9
FAR = 1e12  # a query this far out would overflow float32, so it is compared with every point


class DistinctPoints(NamedTuple):
    """Points, with equal ones grouped. Group `g` is `rows[starts[g] : ends[g]]`, in row order."""

    points: Array
    rows: Array
    starts: Array
    ends: Array

    @classmethod
    def of(cls, points: Array) -> "DistinctPoints":
        keys = np.einsum("ij,j->i", points, np.cos(np.arange(points.shape[1])))
        rows = keys.argsort(kind="stable")
        new = np.ones(len(points), bool)
        alike = np.flatnonzero(keys[rows[1:]] == keys[rows[:-1]])
        new[alike + 1] = (points[rows[alike]] != points[rows[alike + 1]]).any(axis=1)
        starts = np.flatnonzero(new)
        return cls(points, rows, starts, np.append(starts[1:], len(points)))

    def sample(self, most: int) -> Array:
        """About `most` of the distinct points, evenly spaced."""
        return self.points[self.rows[self.starts[:: max(1, len(self.starts) // most)]]]

    def shifted(self, centre: Array) -> tuple[Array, float]:
        """One point of each group, centred and scaled into [-1, 1], and the divisor used."""
        shifted = self.points[self.rows[self.starts]]
        shifted -= centre
        unit = float(max(shifted.max(), -shifted.min())) or 1.0
        shifted /= unit
        return shifted, unit


def float32_error(n_columns: int) -> float:
    """A bound on twice the relative error of a float32 sum of `n_columns` products."""
    return 2 * (n_columns + 4) * 2.0**-23


@register_jitable(_nrt=False, fastmath={"reassoc", "contract"})
def exact_distance(point: Array, query: Array, power: int) -> float:
    """The sum of the absolute differences to the `power` 1, 2 or 3."""
    total = 0.0
    if power == 2:
        for column in range(len(point)):
            total += (point[column] - query[column]) ** 2
    else:
        for column in range(len(point)):
            difference = abs(point[column] - query[column])
            total += difference if power == 1 else difference * difference * difference
    return total if total == total else np.inf


@step
def precedes(distance: float, row: int, other_distance: float, other_row: int) -> bool:
    """Whether a row is nearer than another, or tied with it and earlier."""
    no_further = other_distance >= distance * TIE_RATIO
    return (distance < other_distance * TIE_RATIO) | (no_further & (row < other_row))


@step
def insert_group(
    distinct: DistinctPoints, group: int, query: Array, power: int, found: Array, distances: Array
) -> None:
    """Measure the distance to a group of equal points, and insert its rows into a query's list.

    An unused slot of the list holds infinity, and a row number past the last row.
    """
    points, rows, starts, ends = distinct
    first = starts[unsigned(group)]
    own = exact_distance(points[unsigned(rows[unsigned(first)])], query, power)
    for at in range(first, ends[unsigned(group)]):
        row, slot = rows[unsigned(at)], len(found)
        while slot > 0:
            ahead = unsigned(slot - 1)
            if precedes(distances[ahead], found[ahead], own, row):
                break
            if slot < len(found):
                found[unsigned(slot)], distances[unsigned(slot)] = found[ahead], distances[ahead]
            slot -= 1
        if slot == len(found):
            return
        found[unsigned(slot)], distances[unsigned(slot)] = row, own
