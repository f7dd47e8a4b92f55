"""CBCA's centroids, and how they are made from the members' votes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array
from scipy.special import rel_entr

from ...core.dataset import Dataset
from ...core.roles import best
from ...core.roles.combiner import normalised
from ...core.run import Run
from ...data.encoding.rows import Rows
from ...data.encoding.scale import Scale
from ...kernels.neighbours.search import Index, build_index
from ...kernels.trees.ranks import rank_columns
from ...typing import Array
from ..scores import preserve_winner
from .kmeans import VoteSpace

BINS = 10


@dataclass(frozen=True, eq=False)
class Clusters:
    """The fitted model: centroids in standardised features, and their class distributions."""

    scale: Scale
    features: Array  # the matrix columns that joined the members' labels in the clustering
    measured: Array  # the matrix columns that the centroids lie in
    index: Index
    proba: Array
    sizes: Array

    def nearest(self, rows: Rows) -> tuple[Array, Array]:
        cluster, distance = self.index.nearest(self.scale.apply(rows.matrix)[:, self.measured], 1)
        return cluster[:, 0], distance[:, 0]


class Unlabelled(NamedTuple):
    """The votes, features and weights of the rows that have no label."""

    votes: Array
    matrix: Array
    weight: Array


class Setting(NamedTuple):
    """The choices that the paper leaves open. Simpler settings sort first."""

    n_clusters: int
    n_features: int
    measures_all: bool


def fit_clusters(
    votes: Array,
    dataset: Dataset,
    unlabelled: Unlabelled | None,
    settings: Iterable[Setting],
    feature_weight: float,
    n_starts: int,
    run: Run,
) -> Iterator[Clusters]:
    """Fit a model for each setting. Those that differ only in `measures_all` share clusters."""
    matrix, weight, n_classes = dataset.rows.matrix, dataset.weight, len(dataset.classes)
    if unlabelled is not None:
        votes, matrix = np.vstack([votes, unlabelled.votes]), np.vstack([matrix, unlabelled.matrix])
        weight = np.append(weight, unlabelled.weight)
    X, row = dataset.scale.apply(matrix), np.arange(len(votes)).repeat(votes.shape[1])
    predicted = csr_array((np.ones(votes.size), (votes.ravel(), row)), (n_classes, len(X)))
    ranking = np.argsort(-_mutual_information(dataset).round(12), kind="stable")
    spaces: dict[int, VoteSpace] = {}
    clustered = None

    for n_clusters, n_features, measures_all in settings:
        features = np.sort(ranking[:n_features])
        if n_features not in spaces:
            spaces[n_features] = VoteSpace(
                votes, feature_weight * X[:, features], weight, n_classes
            )
        if clustered != (n_clusters, n_features):
            clustered = n_clusters, n_features
            cluster = spaces[n_features].k_means(n_clusters, n_starts, run)
            sums = csc_array((weight, cluster, np.arange(len(X) + 1)))
            support = (predicted @ sums.T).toarray().T
            cell = cluster[: len(dataset)] * n_classes + dataset.y
            of_class = np.bincount(cell, dataset.weight, support.size).reshape(support.shape)
            centroids = sums @ X / np.bincount(cluster, weight)[:, None]
            proba = normalised(np.where(of_class.any(axis=1, keepdims=True), of_class, support))
            # Among tied classes, the one that the members predicted most wins.
            proba = normalised(preserve_winner(proba, np.where(best(proba), support, -1)))
        measured = np.arange(X.shape[1]) if measures_all else features
        index = build_index(np.ascontiguousarray(centroids[:, measured]))
        yield Clusters(dataset.scale, features, measured, index, proba, np.bincount(cluster))


def _mutual_information(dataset: Dataset) -> Array:
    """Return each column's mutual information with the class, on equal-frequency bins."""
    n_classes, fraction = len(dataset.classes), dataset.weight / dataset.weight.sum()
    size = (BINS + 1) * n_classes
    joint = np.array(
        [
            np.bincount(_bins(rank) * n_classes + dataset.y, fraction, size)
            for rank in rank_columns(dataset.rows.matrix).rank
        ]
    )
    joint = joint.reshape(-1, BINS + 1, n_classes)
    independent = joint.sum(axis=1, keepdims=True) * joint.sum(axis=2, keepdims=True)
    return rel_entr(joint, independent).sum(axis=(1, 2))


def _bins(rank: Array) -> Array:
    """Each row's bin by its mid-rank, from a column of `Ranked`. Missing values go in bin 0."""
    counts = np.bincount(rank)[1:]
    middle = counts.sum() - counts.cumsum() + (counts + 1) / 2
    return np.append(0, np.ceil(middle / counts.sum() * BINS)).astype(np.intp).take(rank)
