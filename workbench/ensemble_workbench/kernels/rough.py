"""How far a subset of the members tells rows of different classes apart."""

import numpy as np

from .jit import Array, kernel

MIX = np.uint64(0x9E3779B97F4A7C15)


@kernel
def first_alike(patterns: Array, mask: Array) -> Array:
    """For each line of words, the first line that equals it under the mask."""
    n, width = patterns.shape
    n_bits = 2
    while 1 << n_bits < 2 * n:
        n_bits += 1
    table, first = np.full(1 << n_bits, -1, np.int32), np.empty(n, np.int32)
    for row in range(n):
        code = np.uint64(0)
        for w in range(width):
            code = (code ^ code >> np.uint64(29) ^ patterns[row, w] & mask[w]) * MIX
        slot = np.intp((code ^ code >> np.uint64(32)) * MIX >> np.uint64(64 - n_bits))
        while table[slot] >= 0:
            other, difference = table[slot], np.uint64(0)
            for w in range(width):
                difference |= (patterns[row, w] ^ patterns[other, w]) & mask[w]
            if not difference:
                break
            slot = (slot + 1) & (len(table) - 1)
        if table[slot] < 0:
            table[slot] = row
        first[row] = table[slot]
    return first


@kernel
def pure_weight(first: Array, y: Array, weight: Array) -> float:
    """The weight of the rows whose group, named by its first row, holds one class."""
    mixed, total = np.zeros(len(y), np.bool_), 0.0
    for row in range(len(y)):
        mixed[first[row]] |= y[row] != y[first[row]]
    for row in range(len(y)):
        total += weight[row] * (not mixed[first[row]])
    return total


@kernel
def nearest_strangers(proba: Array, y: Array, members: Array, hints: Array) -> Array:
    """Each row's distance to the nearest row of another class, or 1 if there is none.

    A distance is the largest over the members of half the L1 distance. `hints` holds each row's
    nearest from the last call, and is tried first, so that most others are given up early.
    """
    nearest = np.ones(len(y))
    for row in range(len(y)):
        least, hint = 2.0, hints[row]
        for turn in range(-1, len(y)):
            other = hint if turn < 0 else turn
            if y[other] == y[row]:
                continue
            largest = 0.0
            for member in members:
                apart = 0.0
                for c in range(proba.shape[2]):
                    apart += abs(proba[member, row, c] - proba[member, other, c])
                largest = max(largest, apart)
                if largest >= least:
                    break
            if largest < least:
                least, hints[row] = largest, other
                if not least:
                    break
        nearest[row] = least / 2
    return nearest
