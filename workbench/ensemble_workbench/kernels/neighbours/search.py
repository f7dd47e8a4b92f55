"""Exact nearest neighbours, sorted by distance, with ties broken by row number."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...typing import Array
from .brute_force import BruteForceSearch, brute_force_cycles, medians_and_density
from .direct import nearest_of_few
from .kd_tree import KDSearch
from .nearest import DistinctPoints
from .shortlist import MAX_NEIGHBOURS, Shortlist

POWERS = {"euclidean": 2, "manhattan": 1}
FEW_CENTRES = 8  # up to this many points, the nearest is found by measuring them all
FEW_POINTS, MANY_COLUMNS = 1000, 100  # beyond these, a k-d tree is not worth trying
MANY_POINTS = 100_000  # beyond this, a shortlist is not worth trying
N_TRIALS, TRIAL_K = 24, 8

Search = KDSearch | BruteForceSearch


@dataclass(frozen=True, eq=False)
class Index:
    """Points, and searches over them that are built when first used."""

    points: Array

    def nearest(self, queries: Array, k: int, metric: str = "euclidean") -> tuple[Array, Array]:
        """Positions and distances of each query's `k` nearest points, or of all if fewer.

        `metric` is "euclidean" or "manhattan".
        """
        if metric not in POWERS:
            raise ValueError(f"Cannot search by {metric!r}. The metrics are {list(POWERS)}.")
        found, distances = self.nearest_by_power(queries, k, POWERS[metric])
        return found, np.sqrt(distances, out=distances) if metric == "euclidean" else distances

    def nearest_by_power(self, queries: Array, k: int, power: int) -> tuple[Array, Array]:
        """Like `nearest`, by the sum of the absolute differences to the `power` 1, 2 or 3."""
        queries = np.require(queries, np.float64, ["C", "W"])
        if queries.shape[1:] != self.points.shape[1:] or min(k, len(self.points)) < 1:
            raise ValueError(
                f"Cannot search points of shape {self.points.shape} for the {k} nearest to rows "
                f"of shape {queries.shape}."
            )
        found, distances = self._empty_result(len(queries), k)
        if power == 2 and k == 1 and len(self.points) <= FEW_CENTRES:
            nearest_of_few(self._distinct.points, queries, found, distances)
        elif power == 2 and k <= MAX_NEIGHBOURS and self._shortlist is not None:
            if (rest := self._shortlist.search(queries, found, distances).unsettled).any():
                others = self._empty_result(int(rest.sum()), k)
                self._search(power).search(queries[rest], *others)
                found[rest], distances[rest] = others
        else:
            self._search(power).search(queries, found, distances)
        return found, distances

    def __getstate__(self) -> dict[str, Any]:
        return {"points": self.points}

    def _empty_result(self, n_queries: int, k: int) -> tuple[Array, Array]:
        shape = n_queries, min(k, len(self.points))
        return np.full(shape, len(self.points), np.int64), np.full(shape, np.inf)

    def _search(self, power: int) -> Search:
        """A search that settles every query."""
        if power not in self._searches:
            self._searches[power] = (
                self._euclidean() if power == 2 else KDSearch.of(self._distinct, power)
            )
        return self._searches[power]

    @cached_property
    def _searches(self) -> dict[int, Search]:
        return {}

    @cached_property
    def _distinct(self) -> DistinctPoints:
        return DistinctPoints.of(np.require(self.points, np.float64, ["C", "W"]))

    @property
    def _shape(self) -> tuple[int, int]:
        return len(self._distinct.starts), self.points.shape[1]

    @cached_property
    def _tree(self) -> KDSearch | None:
        n_points, n_columns = self._shape
        if n_points < FEW_POINTS or n_columns > MANY_COLUMNS:
            return None
        return KDSearch.of(self._distinct, 2)

    @cached_property
    def _shortlist(self) -> Shortlist | None:
        """A shortlist, if it settles some trial queries with less work than the other searches."""
        # With an extreme unit, float64 distances overflow or vanish, and so tie off the grid only.
        if self._tree is None or self._shape[0] > MANY_POINTS or not 1e-50 < self._tree.unit < 1e50:
            return None
        shortlist, trial = Shortlist.of(self._tree), self._trial()
        work = shortlist.search(*trial)
        brute_force = brute_force_cycles(*self._shape, medians_and_density(self._distinct)[1])
        # The k-d tree does about twice the work on the points, but skips most of the boxes.
        is_cheapest = work.on_boxes < work.on_points < len(trial[0]) * brute_force - work.on_boxes
        return shortlist if is_cheapest and not work.unsettled.any() else None

    def _trial(self) -> tuple[Array, Array, Array]:
        """A few of the points as queries, and room for their neighbours."""
        queries = self._distinct.sample(N_TRIALS)
        return queries, *self._empty_result(len(queries), TRIAL_K)

    def _euclidean(self) -> Search:
        """The search that does less work on some trial queries."""
        if self._tree is not None:
            trial = self._trial()
            if self._tree.search(*trial) < len(trial[0]) * brute_force_cycles(*self._shape):
                return self._tree
        return BruteForceSearch.of(self._distinct)


def build_index(points: Array) -> Index:
    return Index(np.array(points, np.float64, order="C"))
