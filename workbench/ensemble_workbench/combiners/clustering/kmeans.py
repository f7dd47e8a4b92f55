"""The space in which CBCA clusters rows, made of the members' votes and a few features."""

from math import log

import numpy as np

from ...core.run import Run, checkpoint
from ...core.voting import vote_totals
from ...kernels.bits import LANES
from ...kernels.combining.vote_kmeans import Patterns, Points, kmeans_plus_plus, lloyd
from ...kernels.lanes import in_lanes
from ...typing import Array
from ...utils.blocks import cache_blocks
from ..vote_patterns import unique_rows


class VoteSpace:
    """The distinct rows of votes and features, ready for k-means.

    A vote counts as a one-hot vector divided by sqrt(2), so the squared distance between two rows
    counts the members that vote differently.
    """

    def __init__(self, votes: Array, features: Array, weight: Array, n_classes: int) -> None:
        # Without rounding, a change of unit could break exact ties in k-means differently.
        features = features.round(5) + 0.0
        distinct, pattern = unique_rows(votes, n_classes)
        self.patterns, self.n_classes = _patterns(votes[distinct], n_classes), n_classes
        first, self.inverse = _unique_in_order(np.column_stack([pattern, features]))
        features, weight = np.ascontiguousarray(features[first]), np.bincount(self.inverse, weight)
        self.total_squares = weight @ (
            np.einsum("ij,ij->i", features, features) + votes.shape[1] / 2
        )
        spare = 0, -len(first) % LANES
        pattern = np.pad(pattern[first].astype(np.uint32), spare, "edge")
        self.points = Points(
            features, in_lanes(features, np.float64), np.pad(weight, spare), pattern
        )

    def k_means(self, n_clusters: int, n_starts: int, run: Run) -> Array:
        """Return each row's cluster from the best of the starts. Empty clusters get no number."""
        n_rows = len(self.points.features)
        n_clusters = min(n_clusters, n_rows)

        def start(number: int) -> tuple[float, Array]:
            checkpoint()
            draws = run.branch(number).generator().random((n_clusters, 2 + int(log(n_clusters))))
            cluster = np.zeros(n_rows, np.uint32)
            kmeans_plus_plus(self.points, self.patterns.votes, draws, cluster)
            inertia = lloyd(
                self.points, self.patterns, self.n_classes, n_clusters, self.total_squares, cluster
            )
            return round(inertia, 6), cluster

        _, cluster = min(run.map(start, range(n_starts)), key=lambda found: found[0])
        return (np.cumsum(np.bincount(cluster) > 0) - 1)[cluster[self.inverse]]


def _patterns(votes: Array, n_classes: int) -> Patterns:
    majority = np.concatenate(
        [
            vote_totals(votes[some], n_classes).argmax(axis=1)
            for some in cache_blocks(len(votes), n_classes)
        ]
    )
    rows, members = np.nonzero(votes != majority[:, None])
    return Patterns(
        np.array(votes.T, np.uint16, order="C"),
        majority.astype(np.uint32),
        rows.searchsorted(np.arange(len(votes) + 1)),
        np.column_stack([members, votes[rows, members]]).astype(np.uint32),
    )


def _unique_in_order(rows: Array) -> tuple[Array, Array]:
    """As `np.unique` along the rows gives their first positions and their numbers, but faster."""
    bits = np.ascontiguousarray(rows).view(np.int64)
    # Flip all bits of a negative float and the sign of any other, so that bytes sort as values.
    keys = (bits ^ (bits >> 63 | np.iinfo(np.int64).min)).astype(">i8")
    _, first, inverse = np.unique(
        keys.view(f"V{keys[0].nbytes}")[:, 0], return_index=True, return_inverse=True
    )
    return first, inverse
