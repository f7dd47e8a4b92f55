"""Run k-means on rows of votes and features, without one-hot encoding the votes.

The squared distance between two rows is the number of members that vote differently, plus the
squared Euclidean distance between their features.
"""

import numpy as np

from ...typing import Array
from ..jit import kernel, step, unsigned

BLOCK = 128  # rows whose distances are computed together
MAX_ITERATIONS = 300
TOLERANCE = 1e-4  # stop when an iteration lowers the inertia by less than this fraction
# Two rows that are nearest to each other are equally good seeds. The first candidate wins such a
# tie, since the rounding error of a sum differs between processors.
SEED_TOLERANCE = 1e-12


@kernel
def kmeans_plus_plus(labels: Array, features: Array, weight: Array, draws: Array) -> Array:
    """Return each row's nearest seed, by greedy k-means++ (Arthur & Vassilvitskii 2007).

    `labels` is members by rows, and `features` is columns by rows. `draws` holds uniform random
    numbers, as seeds by candidates.
    """
    n_rows = len(weight)
    cluster, nearest = np.zeros(n_rows, np.int32), np.full(n_rows, np.inf)
    differ, tried, kept = np.empty(n_rows, np.int32), np.empty(n_rows), np.empty(n_rows)
    running = np.empty(n_rows)
    for k in range(len(draws)):
        total, least = 0.0, np.inf
        for row in range(n_rows):
            total += weight[row] * (nearest[row] if k else 1.0)
            running[row] = total
        for draw in draws[k, : draws.shape[1] if k else 1]:
            seed = 0
            while seed < n_rows - 1 and running[seed] < draw * total:
                seed += 1
            differ[:] = 0
            for member in range(len(labels)):
                seed_vote = labels[member, seed]
                for row in range(n_rows):
                    differ[row] += labels[member, row] != seed_vote
            for row in range(n_rows):
                tried[row] = differ[row]
            for column in range(len(features)):
                value = features[column, seed]
                for row in range(n_rows):
                    tried[row] += (features[column, row] - value) ** 2
            for row in range(n_rows):
                tried[row] = min(tried[row], nearest[row])
            potential = np.dot(tried, weight)
            if potential < least * (1 - SEED_TOLERANCE):
                least, tried, kept = potential, kept, tried
        for row in range(n_rows):
            if kept[row] < nearest[row]:
                cluster[row], nearest[row] = k, kept[row]
    return cluster


@kernel
def lloyd(
    majority: Array, starts: Array, dissent: Array, features: Array, weight: Array,
    n_members: int, n_classes: int, cluster: Array,
) -> float:  # fmt: skip
    """Run Lloyd's algorithm on `cluster`, in place, and return the weighted inertia.

    Members mostly agree, so row i is stored as its `majority` vote and as
    `dissent[starts[i]:starts[i + 1]]`, the pairs of member and vote that differ from it. `features`
    is columns by rows.
    """
    (n_columns, n_rows), K = features.shape, 0
    for k in cluster:
        K = max(K, k + 1)
    by_majority, by_dissent = np.zeros((n_classes, K)), np.zeros((n_members, n_classes, K))
    sums, mass, sizes = np.zeros((n_columns, K)), np.zeros(K), np.zeros(K)
    vote_centres, centres = np.empty((n_members, n_classes, K)), np.empty((n_columns, K))
    agreeing, squared_norm, distance = np.empty((n_classes, K)), np.empty(K), np.empty(K)
    by_votes, scratch = np.empty((BLOCK, K)), np.empty((4, BLOCK))
    counted, before = np.full(n_rows, -1, np.int32), np.inf
    total_squares, inertia = 0.0, 0.0
    for row in range(n_rows):
        total_squares += weight[row] * n_members / 2
        for column in range(n_columns):
            total_squares += weight[row] * features[column, row] ** 2

    for iteration in range(MAX_ITERATIONS + 1):
        for row in range(n_rows):  # only the rows that moved change the sums
            for sign in range(-1, 2 if counted[row] != cluster[row] else -1, 2):
                k = counted[row] if sign < 0 else cluster[row]
                if k >= 0:
                    w = sign * weight[row]
                    by_majority[majority[row], k] += w
                    mass[k] += w
                    sizes[k] += sign
                    for at in range(starts[row], starts[row + 1]):
                        by_dissent[dissent[at, 0], dissent[at, 1], k] += w
                        by_dissent[dissent[at, 0], majority[row], k] -= w
                    for column in range(n_columns):
                        sums[column, k] += w * features[column, row]
            counted[row] = cluster[row]

        for k in range(K):
            distance[k], squared_norm[k] = 1 / mass[k] if sizes[k] else 0.0, 0.0
        agreeing[:] = 0.0
        for member in range(n_members):
            for c in range(n_classes):
                for k in range(K):
                    fraction = (by_majority[c, k] + by_dissent[member, c, k]) * distance[k]
                    vote_centres[member, c, k] = fraction
                    agreeing[c, k] += fraction
                    squared_norm[k] += fraction * fraction / 2
        for column in range(n_columns):
            for k in range(K):
                centres[column, k] = sums[column, k] * distance[k]
                squared_norm[k] += centres[column, k] ** 2
        inertia = total_squares - np.dot(mass, squared_norm)
        if before - inertia <= TOLERANCE * inertia + 1e-9 or iteration == MAX_ITERATIONS:
            break
        before = inertia
        for k in range(K):
            squared_norm[k] = squared_norm[k] if sizes[k] else np.inf

        for first in range(0, n_rows, BLOCK):
            n = min(BLOCK, n_rows - first)
            for i in range(n):
                label = unsigned(majority[first + i])
                for k in range(K):
                    by_votes[i, k] = squared_norm[k] - agreeing[label, k]
                for at in range(starts[first + i], starts[first + i + 1]):
                    member, other = dissent[unsigned(at), 0], dissent[unsigned(at), 1]
                    for k in range(K):
                        by_votes[i, k] += (
                            vote_centres[member, label, k] - vote_centres[member, other, k]
                        )
            _reassign(by_votes, features, first, centres, cluster[first : first + n], scratch)
    return inertia


@step
def _reassign(
    by_votes: Array, features: Array, first: int, centres: Array, cluster: Array, scratch: Array
) -> None:
    """Move each row of a block to its nearest centre. The inner loops run over the rows."""
    n, start, n_columns = len(cluster), unsigned(first), len(features)
    distance, least, closest, own = scratch[0], scratch[1], scratch[2], scratch[3]
    for i in range(n):
        least[i] = np.inf
    for k in range(centres.shape[1]):
        for i in range(n):
            distance[i] = by_votes[i, k]
        for j in range(0, n_columns - 2, 3):  # three at once, to store the distance less often
            a, b, c = 2 * centres[j, k], 2 * centres[j + 1, k], 2 * centres[j + 2, k]
            for i in range(n):
                row = start + unsigned(i)
                lowered = distance[i] - a * features[j, row] - b * features[j + 1, row]
                distance[i] = lowered - c * features[j + 2, row]
        for j in range(n_columns - n_columns % 3, n_columns):
            a = 2 * centres[j, k]
            for i in range(n):
                distance[i] -= a * features[j, start + unsigned(i)]
        for i in range(n):
            value, best, at, kept = distance[i], least[i], closest[i], own[i]
            own[i] = value if cluster[i] == k else kept
            closest[i] = k if value < best else at
            least[i] = value if value < best else best
    for i in range(n):
        if least[i] < own[i] - 1e-9:
            cluster[i] = closest[i]
