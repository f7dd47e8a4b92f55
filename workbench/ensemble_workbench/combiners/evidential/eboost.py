"""Evidential boosting (Altincay 2005)."""

from collections.abc import Iterator

import numpy as np

from ...core.dataset import Dataset
from ...core.domains import NEIGHBOUR_RANGE, parameter
from ...core.outputs import HeldOut, Outputs
from ...core.parts import check_count, check_number, parameters
from ...core.roles import Pool, Stacker
from ...core.roles.combiner import normalised
from ...core.run import Run
from ...core.voting import vote_totals
from ...kernels.neighbours.search import build_index
from ...pools import AdaBoost
from ...typing import Array
from ..scores import merge_near_ties, preserve_winner
from .masses import Evidential, pignistic_transform

MAX_STRENGTH = 0.95
MEASURED_ROWS = 3_000  # enough rows to estimate the mean distance that sets gamma


@parameters
class EBoost(Stacker, Evidential):
    """Evidential boosting: fuse boosted members by the evidence of the query's neighbours.

    Each of the query's nearest training rows gives one piece of evidence for each member. It
    supports the member's vote if the member classifies the neighbour correctly, and otherwise the
    neighbour's own class. Dempster's rule fuses all the pieces, and `masses(outputs)` shows the
    result. For a neighbour at distance d, with the boosting weight w_t in member t's round::

        strength = 0.95 (w_t / sum_s w_s) exp(-gamma d^2)

    A neighbour thus divides its evidence among the members, by how much each was trained on it. The
    weights are not compared across rows, since the heaviest rows are the least typical of their
    class and would outvote the other neighbours.

    Parameters
    ----------
    k : int
        The number of neighbours.
    gamma : float or None
        How fast the evidence decays with distance. None means 1 over the mean squared distance from
        the training rows to their neighbours.

    Attributes
    ----------
    gamma_ : float
        The value of `gamma` that is used.

    References
    ----------
    Altincay (2005).
    """

    k: int = parameter(7, range=NEIGHBOUR_RANGE)
    gamma: float | None = None
    on_training_rows = True
    reads_proba = False
    reads_traits = ("weights", "row_weights")

    def usual_pool(self) -> Pool:
        return AdaBoost()

    def check(self, dataset: Dataset) -> None:
        check_count("k", self.k)
        if self.gamma is not None:
            check_number("gamma", self.gamma)
        dataset.rows.schema.require_columns()

    def learn(self, held: HeldOut, run: Run) -> None:
        dataset, rounds = held.sample, held.traits.row_weights
        self.member_weights_ = held.traits.weights
        strength = MAX_STRENGTH * dataset.weight[:, None] / dataset.weight.max()
        if held.seen and rounds is not None:  # other rows have no boosting weights
            strength = strength * normalised(rounds.T.astype(np.float64))
        self.strength_ = strength.astype(np.float32, order="C")
        self.hits_, self.y_ = held.hits.copy(), dataset.y
        self.schema_, self.scale_ = dataset.rows.schema, dataset.scale
        points = self.scale_.apply(held.features(self.schema_).matrix)
        self.index_, self.gamma_ = build_index(points), self.gamma or 0.0
        if self.gamma is None:
            measured = points[:: -(-len(points) // MEASURED_ROWS)]
            # Each row is its own nearest neighbour, which is left out.
            distances = self.index_.nearest(measured, self.k + 1)[1][:, 1:]
            self.gamma_ = 1 / (float((distances**2).sum()) / max(distances.size, 1) or 1)

    def _neighbour_evidence(self, outputs: Outputs) -> Iterator[tuple[Array, Array]]:
        """Yield each neighbour's supported class and weight of evidence, as rows by members.

        The weight of evidence is -log(1 - strength).
        """
        queries = self.scale_.apply(outputs.features(self.schema_).matrix)
        neighbours, distances = self.index_.nearest(queries, self.k)
        for near, distance in zip(neighbours.T, distances.T, strict=True):
            supported = np.where(self.hits_[near], outputs.votes, self.y_[near, None])
            strength = self.strength_[near] * np.exp(-self.gamma_ * distance**2)[:, None]
            yield supported, np.broadcast_to(-np.log1p(-strength), supported.shape)

    def _evidence(self, outputs: Outputs) -> Array:
        """Return the weights of evidence, which Dempster's rule sums, as rows by classes."""
        pieces, n_classes = self._neighbour_evidence(outputs), len(self.classes_)
        return np.sum(
            [vote_totals(c, n_classes, outputs.weight_matrix(w)) for c, w in pieces], axis=0
        )

    def fuse(self, outputs: Outputs, weights: Array | None) -> Array:
        return _masses(self._evidence(outputs))

    def scores(self, outputs: Outputs) -> Array:
        evidence = self._evidence(outputs)
        scores = preserve_winner(pignistic_transform(_masses(evidence)), merge_near_ties(evidence))
        if (no_evidence := ~evidence.any(axis=1)).any():
            scores[no_evidence] = outputs.tally(self.member_weights_)[no_evidence]
        return scores

    def credit(self, outputs: Outputs, weights: Array | None, winner: Array) -> Array:
        """Return each member's fraction of the total weight of evidence."""
        by_member = np.sum([evidence for _, evidence in self._neighbour_evidence(outputs)], axis=0)
        by_member[~by_member.any(axis=1)] = outputs.weight_matrix(self.member_weights_)
        return normalised(by_member)


def _masses(evidence: Array) -> Array:
    """Return the masses on each class and on W, where m({c}) / m(W) = exp(evidence) - 1."""
    top = evidence.max(axis=1, keepdims=True)
    return normalised(np.hstack([-np.expm1(-evidence) * np.exp(evidence - top), np.exp(-top)]))
