"""A nearest-neighbour rule's votes on its own training rows, where each row would find itself."""

from collections.abc import Callable

import numpy as np

from ..kernels.jit import Array


def other_rows(
    nearest: Callable[[int], tuple[Array, Array]], k: int, trained: Array, asked: Array
) -> tuple[Array, Array, Array]:
    """Neighbours, distances, and marks on the first `k` that are not the row or a copy of it.

    `trained` and `asked` hold the row numbers of the stored points and of the queries.
    """
    near, distance = nearest(min(k + int(np.bincount(trained).max()), len(trained)))
    other = trained[near] != asked[:, None]
    return near, distance, other & (other.cumsum(axis=1) <= k)
