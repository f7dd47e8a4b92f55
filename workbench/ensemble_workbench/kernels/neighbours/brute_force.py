"""The neighbour search for many dimensions: a matrix product of the queries with every point.

Columns are centred on their medians, so that one-hot columns and output profiles stay mostly zero,
and the product can skip those zeros.
"""

from typing import NamedTuple

import numpy as np

from ...typing import Array
from ..bits import LANES, first_bit
from ..jit import kernel, step, unsigned
from ..lanes import aligned, at_most, load, smaller, spread, store
from .nearest import FAR, DistinctPoints, float32_error, insert_group
from .sorting import kth_smallest

QUERIES, POINTS = 64, 2048  # so that one tile of the product fits in the L2 cache
STRIP = 2 * LANES
NONE = np.float32(-np.inf)
SPARSE = 0.5  # below this share of non-zero values, skipping the zeros is faster than BLAS


class BruteForceSearch(NamedTuple):
    distinct: DistinctPoints
    centre: Array
    unit: float
    sparse: bool
    points32: Array  # float32 points, each followed by its squared length; in strips if sparse

    @classmethod
    def of(cls, distinct: DistinctPoints) -> "BruteForceSearch":
        centre, density = medians_and_density(distinct)
        shifted, unit = distinct.shifted(centre)
        n_points, n_columns = shifted.shape
        points32 = np.zeros((-(-n_points // STRIP) * STRIP, n_columns + 1), np.float32)
        points32[:n_points, :-1] = shifted
        squares = np.einsum("ij,ij->i", shifted, shifted)
        points32[:n_points, -1] = squares * (1 - float32_error(n_columns))
        points32[n_points:, -1] = 3e38
        sparse = density < SPARSE
        if sparse:
            strips = points32.reshape(-1, STRIP, n_columns + 1).transpose(0, 2, 1)
            points32 = aligned(strips).reshape(points32.shape)
        return cls(distinct, centre, unit, sparse, points32)

    def search(self, queries: Array, found: Array, distances: Array) -> None:
        _search(*self, float32_error(queries.shape[1]), queries, found, distances)


def medians_and_density(distinct: DistinctPoints) -> tuple[Array, float]:
    """Each column's median in a sample, and the share of the values that differ from it."""
    some = np.sort(distinct.sample(50), axis=0)
    medians = some[len(some) // 2].copy()
    return medians, float((some != medians).mean())


def brute_force_cycles(n_points: int, n_columns: int, density: float = 1.0) -> float:
    """An estimate of the processor cycles that one query takes."""
    return n_points * (1 + n_columns / 25 * min(1, density / SPARSE)) + 10 * (80 + n_columns)


@kernel
def _search(
    distinct: DistinctPoints, centre: Array, unit: float, sparse: bool, points32: Array,
    error: float, queries: Array, found: Array, distances: Array,
) -> None:  # fmt: skip
    n_queries, n_columns = queries.shape
    # Wide points are read from memory once per tile, so more queries share each tile.
    most = max(1, min(QUERIES * (8 if n_columns > 300 else 1), n_queries))
    scaled_queries, lengths = np.empty((most, n_columns + 1), np.float32), np.empty(most)
    columns, counts = np.empty((most, n_columns + 1), np.int32), np.empty(most, np.int64)
    tile = np.empty(most * POINTS, np.float32)
    scale = (1 + error) / unit / unit
    for first in range(0, n_queries, most):
        height = min(most, n_queries - first)
        for i in range(height):
            count, length = 0, 0.0
            for column in range(n_columns):
                value = queries[first + i, column] - centre[column]
                if value != 0 or not sparse:
                    value /= unit
                    scaled_queries[i, count], columns[i, count] = -2 * value, column
                    count, length = count + 1, length + value * value
            scaled_queries[i, count], columns[i, count] = 1, n_columns
            counts[i], lengths[i] = count + 1, length * (1 - error)
        for start in range(0, len(points32), POINTS):
            width = min(POINTS, len(points32) - start)
            product = tile[: height * width].reshape(height, width)
            if sparse:
                _multiply(scaled_queries, columns, counts, points32, start, product)
            else:
                np.dot(scaled_queries[:height], points32[start : start + width].T, product)
            for i in range(height):
                query, rows = queries[first + i], found[first + i]
                own_distances = distances[first + i]
                row_products, in_range = product[i], lengths[i] < FAR * FAR
                # The points that seem nearest go first, which tightens the bound for the others.
                cut = NONE
                if in_range and start == 0:
                    cut = _kth_lane_minimum(row_products, len(rows))
                for is_first_pass in range(1 if cut > NONE else 0, -1, -1):
                    radius = own_distances[-1] * scale - lengths[i] + 1e-30 if in_range else np.inf
                    bound = spread(cut if is_first_pass else radius)
                    for at in range(0, width, LANES):
                        bits = at_most(load(row_products, at), bound)
                        if not bits:
                            continue
                        if not is_first_pass and cut > NONE:
                            bits &= ~at_most(load(row_products, at), spread(cut))
                        while bits:
                            group = start + at + first_bit(bits)
                            bits &= bits - unsigned(1)
                            if group < len(distinct.starts):
                                insert_group(distinct, group, query, 2, rows, own_distances)
                        if in_range and not is_first_pass:
                            bound = spread(own_distances[-1] * scale - lengths[i] + 1e-30)


@step
def _multiply(
    scaled_queries: Array, columns: Array, counts: Array, points32: Array, start: int,
    product: Array,
) -> None:  # fmt: skip
    for at in range(0, product.shape[1], STRIP):
        strip = (start + at) * points32.shape[1]
        for i in range(len(product)):
            left = right = spread(0)
            for j in range(counts[i]):
                value, place = spread(scaled_queries[i, j]), strip + columns[i, j] * STRIP
                left = left + value * load(points32, place)
                right = right + value * load(points32, place + LANES)
            store(product, i * product.shape[1] + at, left)
            store(product, i * product.shape[1] + at + LANES, right)


@step
def _kth_lane_minimum(row_products: Array, k: int) -> np.float32:
    """The k-th smallest of the lanes' minima: a cheap bound that at least `k` values meet."""
    lowest = load(row_products, 0)
    for at in range(LANES, len(row_products), LANES):
        lowest = smaller(lowest, load(row_products, at))
    return kth_smallest(lowest, k) if k <= LANES else np.float32(np.inf)
