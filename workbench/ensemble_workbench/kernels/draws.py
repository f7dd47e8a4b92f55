"""Random integers inside a kernel. Numba's own generator is slower to run and to compile."""

import numpy as np

from ..typing import Array
from .jit import signed, step, unsigned


@step
def draw(state: np.uint64, low: int, high: int) -> tuple[np.uint64, int]:
    """The next state of Knuth's linear congruential generator, and an integer in [low, high)."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, low + (signed(state >> np.uint64(33)) * (high - low) >> 31)


@step
def draw_next(state: np.uint64, items: Array, n_drawn: int) -> tuple[np.uint64, int]:
    """The next state, and an item from beyond the first `n_drawn`, which is moved to join them."""
    state, pick = draw(state, n_drawn, len(items))
    item = items[unsigned(pick)]
    items[unsigned(pick)], items[unsigned(n_drawn)] = items[unsigned(n_drawn)], item
    return state, item
