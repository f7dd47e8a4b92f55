"""Minkowski distance for numbers, with the value difference metric for categories."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from ..core.domains import NEIGHBOUR_RANGE, parameter
from ..core.parts import check_number, parameters
from ..core.sample import Sample
from ..data.limits import require_memory
from ..data.rows import Rows
from ..data.scale import Scale
from ..kernels.jit import Array
from ..kernels.separable import Separable
from .neighbours import NeighbourVote


@dataclass(frozen=True, eq=False)
class ClassProfiles:
    """Puts numbers on a scale from 0 to 1, and each category's class shares in its place."""

    fill: Scale
    unit: Scale
    indicators: Array
    origin: Array  # for each indicator, the table's column
    shifts: Array  # indicators by classes: the profile less the priors, which an unseen one has

    @classmethod
    def learn(cls, sample: Sample) -> "ClassProfiles":
        schema = sample.rows.schema
        truth = np.eye(len(sample.classes))[sample.y] * sample.weight[:, None]
        counts = sample.rows.matrix[:, schema.indicators].T @ truth
        totals = counts.sum(axis=1, keepdims=True)
        shifts = (counts - totals * sample.priors) / np.where(totals, totals, 1)
        unit = sample.scale.to_unit_range(sample.rows)
        return cls(sample.scale, unit, schema.indicators, schema.origin[schema.indicators], shifts)

    def parts(self, matrix: Array) -> tuple[Array, Array]:
        """The scaled numbers, and the categories' profiles side by side."""
        marks = matrix[:, self.indicators]
        profiles = [
            marks[:, self.origin == column] @ self.shifts[self.origin == column]
            for column in np.unique(self.origin)
        ]
        numbers = self.unit.apply(self.fill.fill(matrix))[:, ~self.indicators]
        return numbers, np.hstack([np.empty((len(matrix), 0)), *profiles])

    def apply(self, matrix: Array) -> Array:
        return np.hstack(self.parts(matrix))


def minkovdm(X: Any, y: Any, other: Any = None, *, p: float = 2, q: float = 2) -> Array:
    """Distances from each row of `other`, or of `X`, to each row of `X` (Zhou & Yu 2005).

    Numbers add |difference| ** p, on the scale where `X` runs from 0 to 1. Two categories add
    sum_c |P(c | one) - P(c | other)| ** q, counted on `X` and `y`. The p-th root is taken last.

    >>> minkovdm([["red"], ["red"], ["blue"]], [0, 0, 1], p=1)[0].round(9).tolist()
    [0.0, 0.0, 2.0]
    """
    p, q = _order("p", p), _order("q", q)
    sample = Sample.of(X, y)
    asked = sample.rows if other is None else Rows.of(other, sample.rows.schema, "minkovdm")
    require_memory(24 * len(asked) * len(sample), "This table of distances", "Use fewer rows.")
    profiles = ClassProfiles.learn(sample)
    parts = zip(
        profiles.parts(asked.matrix), profiles.parts(sample.rows.matrix), (p, q), strict=True
    )
    terms = [cdist(a, b, "minkowski", p=power) ** power for a, b, power in parts if a.shape[1]]
    return np.sum(terms, axis=0) ** (1 / p)


@parameters
class MinkovdmNeighbours(NeighbourVote):
    """The vote of the `k` nearest training rows by `minkovdm`.

    Parameters
    ----------
    k : how many neighbours vote.
    p : the power of a difference between numbers.
    q : the power of a difference between two categories' class shares.
    """

    k: int = parameter(3, range=NEIGHBOUR_RANGE)
    p: float = 2
    q: float = 2

    def _space(self, sample: Sample) -> tuple[Any, Any]:
        profiles = ClassProfiles.learn(sample)
        numbers, shares = profiles.parts(sample.rows.matrix)
        orders = _order("p", self.p), _order("q", self.q)
        powers = np.repeat(orders, [numbers.shape[1], shares.shape[1]])
        return profiles, Separable(np.hstack([numbers, shares]), powers)


def _order(name: str, value: Any) -> float:
    if check_number(name, value) < 1:
        raise ValueError(f"{name} must be at least 1, not {value!r}.")
    return float(value)
