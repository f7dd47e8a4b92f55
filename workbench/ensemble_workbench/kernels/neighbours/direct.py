"""The nearest of a few points, such as cluster centres: measure them all, without a branch."""

import numpy as np

from ...typing import Array
from ..jit import kernel, step
from .nearest import exact_distance, precedes


@kernel
def nearest_of_few(points: Array, queries: Array, found: Array, distances: Array) -> None:
    """Fill in each query's nearest point and its squared distance."""
    for q in range(len(queries)):
        found[q, 0], distances[q, 0] = _nearest(points, queries, q)


@step
def _nearest(points: Array, queries: Array, q: int) -> tuple[int, float]:
    nearest, least = len(points), np.inf
    for row in range(len(points)):
        own = exact_distance(points[row], queries[q], 2)
        stays = precedes(least, nearest, own, row)
        nearest, least = nearest if stays else row, least if stays else own
    return nearest, least
