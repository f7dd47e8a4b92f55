"""Random and exhaustive search over subsets of the members."""

from itertools import combinations

import numpy as np
from numpy.random import Generator

from ..core.run import checkpoint
from ..typing import Array
from ..utils.blocks import blocks
from ..utils.limits import TooLargeError
from .criterion import Criterion, as_masks
from .order import lowest, ranked
from .trace import Trace

BLOCK = 512  # subsets scored at once
MAX_EXHAUSTIVE = 15


def at_random(criterion: Criterion, n_draws: int, generator: Generator) -> Trace:
    """Draw a size, then that many members. A longer run starts with the same draws."""
    n, parts = criterion.n_members, []
    for start in range(0, n_draws, BLOCK):
        draws = generator.random((min(BLOCK, n_draws - start), n + 1))
        parts.append(draws[:, 1:].argsort(axis=1) <= (draws[:, :1] * n).astype(int))
    subsets = np.concatenate(parts)
    scores = _scores(criterion, subsets)
    chosen = ranked(scores, subsets.sum(axis=1))[0]
    return Trace.of("draw", criterion.name, scores, subsets, chosen=chosen)


def exhaustively(criterion: Criterion) -> Trace:
    """Find the best subset of each size, and choose the smallest of the best."""
    n, scores, leaders = criterion.n_members, [], []
    require_few(n)
    for size in range(1, n + 1):
        subsets = as_masks(list(combinations(range(n), size)), n)
        values = _scores(criterion, subsets)
        scores.append(values.min())
        leaders.append(subsets[lowest(values)])
    return Trace.of("step", criterion.name, scores, leaders, chosen=lowest(np.array(scores)))


def require_few(n_members: int) -> None:
    if n_members > MAX_EXHAUSTIVE:
        raise TooLargeError(
            f"An exhaustive search takes up to {MAX_EXHAUSTIVE} members, not {n_members:,}. Use "
            "fewer, or another search."
        )


def _scores(criterion: Criterion, subsets: Array) -> Array:
    parts = []
    for some in blocks(len(subsets), 1, BLOCK):
        checkpoint()
        parts.append(criterion.scores(subsets[some]))
    return np.concatenate(parts)
