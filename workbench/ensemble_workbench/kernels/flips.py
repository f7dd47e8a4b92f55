"""Leave-one-out nearest-neighbour votes under a set of features and under its one-feature changes.

The distances under the set are measured once, and each change adds or takes away one term.
"""

import numpy as np

from .jit import Array, kernel, step
from .nearest import CLOSER
from .separable import add_terms, offer

TILE = 256
STRIP = 32
NO_FLIP = -1


@kernel
def flip_votes(
    columns: Array, feature_of: Array, power: float, owner: Array, y: Array, weight: Array,
    n_classes: int, probes: Array, probe_owner: Array, mask: Array, flips: Array, k: int,
) -> Array:  # fmt: skip
    """Flips by probes. `columns` is columns by points; a probe skips the points of its `owner`."""
    n_columns, n_points = columns.shape
    wanted = mask.copy()
    for feature in flips:
        if feature != NO_FLIP:
            wanted[feature] = True
    votes = np.empty((len(flips), len(probes)), np.int32)
    terms, base = np.zeros((len(mask) + 1, TILE)), np.empty(TILE)
    found, sums = np.empty((len(flips), k), np.int64), np.empty((len(flips), k))
    totals = np.empty(n_classes)
    for probe in range(len(probes)):
        found[:], sums[:] = n_points, np.inf
        for start in range(0, n_points, TILE):
            width = min(TILE, n_points - start)
            for c in range(n_columns):
                if wanted[feature_of[c]]:
                    line = terms[feature_of[c]]
                    if c == 0 or feature_of[c] != feature_of[c - 1]:
                        for i in range(TILE):
                            line[i] = 0.0
                    add_terms(line, columns[c, start : start + width], probes[probe, c], power)
            for i in range(TILE):
                base[i] = np.inf
            own, owners = probe_owner[probe], owner[start : start + width]
            for i in range(width):
                base[i] = np.inf if owners[i] == own else 0.0
            for feature in range(len(mask)):
                if mask[feature]:
                    for i in range(TILE):
                        base[i] += terms[feature, i]
            for f in range(len(flips)):
                sign = -1.0 if flips[f] != NO_FLIP and mask[flips[f]] else 1.0
                _offer_tile(base, terms[flips[f]], sign, start, width, found[f], sums[f])
        for f in range(len(flips)):
            totals[:] = 0.0
            for point in found[f]:
                if point < n_points:
                    totals[y[point]] += weight[point]
            votes[f, probe] = totals.argmax()
    return votes


@step
def _offer_tile(
    base: Array, change: Array, sign: float, start: int, width: int, found: Array, sums: Array
) -> None:
    for first in range(0, width, STRIP):
        own, extra = base[first : first + STRIP], change[first : first + STRIP]
        bound, n_nearer = sums[len(sums) - 1] * CLOSER, 0
        for i in range(len(own)):
            n_nearer += own[i] + sign * extra[i] < bound
        for i in range(len(own) if n_nearer else 0):
            distance = own[i] + sign * extra[i]
            if distance < bound:
                # Taking a term away leaves its rounding error, which must not break a tie at 0.
                offer(found, sums, start + first + i, distance * (distance > 1e-14 * own[i]))
                bound = sums[len(sums) - 1] * CLOSER
