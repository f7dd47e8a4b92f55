"""Shapley values of any classifier, by sampling permutations (Štrumbelj & Kononenko 2014)."""

from typing import Any

import numpy as np
import pandas as pd

from ..core.run import Run
from ..data.encoding.schema import Table
from ..typing import Array
from ..utils.blocks import blocks
from .mixing import Mixer
from .tables import stacked

BATCH_STEPS = 1 << 20  # Equal rows are looked for among this many steps of the walks.
PREDICTED_CELLS = 1 << 16  # at once, so that the features made from them stay in the cache


def sampled_values(
    model: Any, table: Table, targets: Array, background: Table, n_permutations: int, run: Run
) -> tuple[Array, Array]:
    """Each row's Shapley values for the probability of its target class, and its base value.

    A walk starts at a background row, and takes over the row's values one column at a time, in a
    random order. Each column is credited with the change at its step, so the credits always add up.
    Every order is also walked in reverse, which makes interactions of two columns exact. All rows
    take the same walks, so that a row's result does not depend on the other rows. Their walks
    therefore often lead to equal rows, which are predicted once.
    """
    (n_rows, n_columns), generator = table.shape, run.generator()
    n_pairs = -(-n_permutations // (2 * len(background))) * len(background)
    orders = generator.permuted(np.tile(np.arange(n_columns), (n_pairs, 1)), axis=1)
    orders = np.concatenate([orders, orders[:, ::-1]])
    starts = n_rows + np.arange(len(orders)) % len(background)
    step_of = orders.argsort(axis=1)

    both = stacked(table, background)
    mixer, hashes = Mixer(model, both), _cell_hashes(both)

    def predict(steps: tuple[Array, Array, Array]) -> Array:
        row, walk, n_taken = steps
        origins = np.where(step_of[walk] < n_taken[:, None], row[:, None], starts[walk, None])
        return mixer.probabilities(origins)[np.arange(len(row)), targets[row]]

    def heights(rows: Array) -> Array:
        """The probability for each of these rows, on each walk, after 0, 1, 2... steps."""
        keys = np.empty((len(rows), len(orders), n_columns + 1), np.uint64)
        keys[:, :, 0] = hashes[starts].sum(axis=1) + pd.util.hash_array(-1 - targets[rows])[:, None]
        keys[:, :, 1:] = hashes[rows][:, orders] - hashes[starts[:, None], orders]
        codes = pd.factorize(keys.cumsum(axis=2).ravel())[0]  # numbered in order of appearance
        firsts = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
        at, walk, n_taken = np.unravel_index(firsts, keys.shape)
        parts = blocks(len(firsts), n_columns, PREDICTED_CELLS, min_rows=512)
        found = run.map(predict, [(rows[at[part]], walk[part], n_taken[part]) for part in parts])
        return np.concatenate(found)[codes].reshape(keys.shape)

    values, base = np.empty(table.shape), np.empty(n_rows)
    for rows in blocks(n_rows, orders.size, BATCH_STEPS):
        height = heights(np.arange(n_rows)[rows])
        values[rows] = np.take_along_axis(np.diff(height), step_of[None], axis=2).mean(axis=1)
        base[rows] = height[:, : len(background), 0].mean(axis=1)
    return values, base


def _cell_hashes(table: Table) -> Array:
    """A 64-bit hash of each cell's column and value. Their sum over a row identifies the row."""
    codes = np.column_stack([cells.factorize()[0] for _, cells in pd.DataFrame(table).items()])
    # These are all positive, since the negative numbers stand for the classes.
    cells = (codes + 2) * codes.shape[1] + np.arange(codes.shape[1])
    return pd.util.hash_array(cells.ravel()).reshape(codes.shape)
