"""Run k-means on rows of votes and features, without one-hot encoding the votes.

The squared distance between two rows is the number of members that vote differently, plus the
squared Euclidean distance between their features. The votes' part is computed once for each
pattern of votes, and the features' part for `LANES` rows at a time.
"""

from typing import Any, NamedTuple

import numpy as np

from ...typing import Array
from ..bits import LANES
from ..double_lanes import product, spread_double
from ..jit import kernel, signed, step, unsigned
from ..lanes import load, smaller, store, summed

MAX_ITERATIONS = 300
TOLERANCE = 1e-4  # stop when an iteration lowers the inertia by less than this fraction
# Two rows that are nearest to each other are equally good seeds. The first candidate wins such a
# tie, since the rounding error of a sum differs between processors.
SEED_TOLERANCE = 1e-12
WIDTH = unsigned(LANES)


class Points(NamedTuple):
    """Rows in the order of their patterns. Copies of the last, without weight, fill its block."""

    features: Array  # rows by columns, without the copies
    blocks: Array  # the same, as blocks by columns by lanes
    weight: Array
    pattern: Array


class Patterns(NamedTuple):
    """The distinct patterns of votes.

    Members mostly agree, so pattern i is also stored as its `majority` vote and as
    `dissent[starts[i]:starts[i + 1]]`, the pairs of member and vote that differ from it.
    """

    votes: Array  # members by patterns
    majority: Array
    starts: Array
    dissent: Array


@kernel
def kmeans_plus_plus(points: Points, votes: Array, draws: Array, cluster: Array) -> None:
    """Fill in each row's nearest seed, by greedy k-means++ (Arthur & Vassilvitskii 2007).

    `draws` holds uniform random numbers, as seeds by candidates.
    """
    features, blocks, weight, pattern = points
    (n_rows, n_columns), n_candidates = features.shape, draws.shape[1]
    nearest, running, buffer = np.empty(len(weight)), np.empty(n_rows), np.empty(LANES)
    tried, differ = np.empty((n_candidates, len(weight))), np.empty((n_candidates, votes.shape[1]))
    seeds, potentials = np.empty((n_candidates, n_columns)), np.empty((n_candidates, LANES))
    for row in range(len(nearest)):
        nearest[row] = np.inf
    for k in range(len(draws)):
        total, n_tried = 0.0, n_candidates if k else 1
        for row in range(n_rows):
            total += weight[row] * (nearest[row] if k else 1.0)
            running[row] = total
        for c in range(n_tried):
            seed = _first_at_least(running, draws[k, c] * total)
            _count_differences(votes, pattern[seed], differ[c])
            for column in range(n_columns):
                seeds[c, column] = features[seed, column]
            store(potentials, c * LANES, spread_double(0.0))
        for block in range(len(blocks)):
            first = block * LANES
            for c in range(n_tried):
                distance = _of_patterns(differ, c * votes.shape[1], 1, pattern, first, buffer)
                for j in range(n_columns):
                    gap = load(blocks, (block * n_columns + j) * LANES) - spread_double(seeds[c, j])
                    distance = distance + product(gap, gap)
                distance = smaller(distance, load(nearest, first))
                store(tried, c * len(weight) + first, distance)
                weighted = distance * load(weight, first)
                store(potentials, c * LANES, load(potentials, c * LANES) + weighted)
        best, least = 0, np.inf
        for c in range(n_tried):
            potential = summed(load(potentials, c * LANES))
            if potential < least * (1 - SEED_TOLERANCE):
                best, least = c, potential
        for row in range(n_rows):
            own, before = tried[unsigned(best), row], nearest[row]
            cluster[row], nearest[row] = k if own < before else cluster[row], own


@step
def _first_at_least(rising: Array, value: float) -> np.uintp:
    """The first position that holds at least `value`, or else the last."""
    low, high = 0, len(rising) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if rising[unsigned(middle)] < value else (low, middle)
    return unsigned(low)


@step
def _count_differences(votes: Array, own: int, differ: Array) -> None:
    for other in range(len(differ)):
        differ[other] = 0.0
    for member in range(len(votes)):
        vote = votes[member, own]
        for other in range(len(differ)):
            differ[other] += votes[member, other] != vote


@step
def _of_patterns(
    values: Array, start: int, stride: int, pattern: Array, first: int, buffer: Array
) -> Any:
    """The value of each row's pattern in a block. They lie `stride` apart from `start` on."""
    flat, at = values.flat, unsigned(first)
    if pattern[at] == pattern[at + WIDTH - unsigned(1)]:
        return spread_double(flat[unsigned(start + pattern[at] * stride)])
    for lane in range(WIDTH):
        buffer[lane] = flat[unsigned(start + pattern[at + lane] * stride)]
    return load(buffer, 0)


@kernel
def lloyd(
    points: Points, patterns: Patterns, n_classes: int, K: int, total_squares: float, cluster: Array
) -> float:
    """Run Lloyd's algorithm on `cluster`, in place, and return the weighted inertia.

    `total_squares` is the weighted sum of the rows' squared norms.
    """
    features, blocks, weight, pattern = points
    votes, majority, starts, dissent = patterns
    (n_rows, n_columns), n_members = features.shape, len(votes)
    # A line of `counts` is a cluster's weight of each vote, less that of the majority's; the
    # members are followed by the majority.
    counts, sums = np.zeros(((n_members + 1) * n_classes, K)), np.zeros((K, n_columns + 2))
    mass, size, last = unsigned(n_columns), unsigned(n_columns + 1), n_members * n_classes
    fractions, doubled = np.empty((last, K)), np.empty((K, n_columns))
    agreeing, by_votes = np.empty((n_classes, K)), np.empty((LANES, K))
    squared_norm, inverse, counted = np.empty(K), np.empty(K), np.empty(n_rows)
    distances, buffer = np.empty((K, LANES)), np.empty(LANES)
    before = inertia = np.inf

    for iteration in range(MAX_ITERATIONS + 1):
        for row in range(n_rows):  # only the rows that moved change the sums
            if iteration and counted[row] == cluster[row]:
                continue
            own = pattern[row]
            for sign in range(-1 if iteration else 1, 2, 2):
                k, w = unsigned(counted[row] if sign < 0 else cluster[row]), sign * weight[row]
                counts[last + majority[own], k] += w
                for at in range(starts[own], starts[own + 1]):
                    counts[dissent[at, 0] * n_classes + dissent[at, 1], k] += w
                    counts[dissent[at, 0] * n_classes + majority[own], k] -= w
                for column in range(n_columns):
                    sums[k, column] += w * features[row, column]
                sums[k, mass] += w
                sums[k, size] += sign
            counted[row] = cluster[row]

        for k in range(K):
            inverse[k], squared_norm[k] = 1 / sums[k, mass] if sums[k, size] else 0.0, 0.0
        for line in range(last):
            c = unsigned(line % n_classes)
            for k in range(K):
                fraction = (counts[last + signed(c), k] + counts[line, k]) * inverse[k]
                fractions[line, k] = fraction
                agreeing[c, k] = fraction + (agreeing[c, k] if line >= n_classes else 0.0)
                squared_norm[k] += fraction * fraction / 2
        inertia = total_squares
        for k in range(K):
            for column in range(n_columns):
                centre = sums[k, column] * inverse[k]
                doubled[k, column] = 2 * centre
                squared_norm[k] += centre * centre
            inertia -= sums[k, mass] * squared_norm[k]
            squared_norm[k] = squared_norm[k] if sums[k, size] else np.inf
        if before - inertia <= TOLERANCE * inertia + 1e-9 or iteration == MAX_ITERATIONS:
            break
        before = inertia

        for block in range(len(blocks)):
            first = block * LANES
            low = signed(pattern[first])
            for own in range(low, pattern[first + LANES - 1] + 1):
                i, label = unsigned(own - low), majority[own]
                for k in range(K):
                    by_votes[i, k] = squared_norm[k] - agreeing[label, k]
                for at in range(starts[own], starts[own + 1]):
                    start = dissent[at, 0] * n_classes
                    usual, other = unsigned(start + label), unsigned(start + dissent[at, 1])
                    for k in range(K):
                        by_votes[i, k] += fractions[usual, k] - fractions[other, k]
            least = spread_double(np.inf)
            for k in range(K):
                distance = _of_patterns(by_votes, k - low * K, K, pattern, first, buffer)
                for j in range(n_columns):
                    column = load(blocks, (block * n_columns + j) * LANES)
                    distance = distance - product(spread_double(doubled[k, j]), column)
                store(distances, k * LANES, distance)
                least = smaller(distance, least)
            store(buffer, 0, least)
            _reassign(distances, buffer, cluster[first : first + LANES])
    return inertia


@step
def _reassign(distances: Array, least: Array, cluster: Array) -> None:
    """Move each row of a block to its first nearest centre, unless its own is as near."""
    for i in range(len(cluster)):
        if least[i] < distances[cluster[i], i] - 1e-9:
            for k in range(len(distances) - 1, -1, -1):
                cluster[i] = k if distances[unsigned(k), i] == least[i] else cluster[i]
