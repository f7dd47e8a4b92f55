"""Exact nearest neighbours, nearest first and ties by row."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .boxes import Boxes
from .jit import Array
from .nearest import Distinct
from .scan import Scan, cycles

FEW_POINTS, MANY_COLUMNS = 1000, 100  # where a tree of boxes is not worth trying


@dataclass(frozen=True, eq=False)
class Index:
    """Points, and a search over them that is built when first used."""

    points: Array

    def nearest(self, queries: Array, k: int, metric: str = "euclidean") -> tuple[Array, Array]:
        """Positions and distances of each query's `k` nearest points, or of all if fewer.

        `metric` is "euclidean" or "manhattan".
        """
        queries = np.require(queries, np.float64, ["C", "W"])
        fits = queries.shape[1:] == self.points.shape[1:] and min(k, len(self.points)) > 0
        if not fits or metric not in ("euclidean", "manhattan"):
            raise ValueError(
                f"Cannot search points of shape {self.points.shape} for the {k} nearest, by "
                f"{metric!r}, to rows of shape {queries.shape}."
            )
        found, size = self._blank(len(queries), k)
        if metric == "manhattan":
            self._manhattan.search(queries, found, size)
            return found, size
        self._euclidean.search(queries, found, size)
        return found, np.sqrt(size, out=size)

    def __getstate__(self) -> dict[str, Any]:
        return {"points": self.points}

    def _blank(self, n_queries: int, k: int) -> tuple[Array, Array]:
        shape = n_queries, min(k, len(self.points))
        return np.full(shape, len(self.points), np.int64), np.full(shape, np.inf)

    def _distinct(self) -> Distinct:
        return Distinct.of(np.require(self.points, np.float64, ["C", "W"]))

    @cached_property
    def _manhattan(self) -> Boxes:
        return Boxes.of(self._distinct(), manhattan=True)

    @cached_property
    def _euclidean(self) -> Boxes | Scan:
        """Whichever search does less work on a few of the points themselves."""
        distinct = self._distinct()
        n_points, n_columns = len(distinct.starts), self.points.shape[1]
        if n_points < FEW_POINTS or n_columns > MANY_COLUMNS:
            return Scan.of(distinct)
        boxes = Boxes.of(distinct, manhattan=False)
        trial = distinct.sample(24)
        spent = boxes.search(trial, *self._blank(len(trial), 8)) / len(trial)
        return boxes if spent < cycles(n_points, n_columns) else Scan.of(distinct)


def build_index(points: Array) -> Index:
    return Index(np.array(points, np.float64, order="C"))
