"""Bayesian combiners of the members' labels."""

import numpy as np
import pandas as pd

from ..core.outputs import HeldOut, Outputs, weighted_totals
from ..core.parts import check_number, parameters
from ..core.roles.combiner import of_winner
from ..core.run import Run
from ..core.sample import Sample
from ..kernels.jit import Array
from .linear import Additive, class_index


class Bayesian(Additive):
    """The response is log P(c) plus a log-likelihood for each member."""

    alpha: float

    def check(self, sample: Sample) -> None:
        check_number("alpha", self.alpha)

    def intercepts(self) -> Array:
        return log(self.priors_)

    def log_likelihood(self, outputs: Outputs) -> Array:
        return self.member_terms(outputs).sum(axis=1)

    def scores(self, outputs: Outputs) -> Array:
        joint = self.log_likelihood(outputs) + self.intercepts()
        joint[np.isneginf(joint).all(axis=1)] = self.intercepts()
        return from_logs(joint)

    def credit(self, outputs: Outputs, weights: Array | None, winner: Array) -> Array:
        """The winner's share of each member's likelihoods."""
        return of_winner(from_logs(self.member_terms(outputs)), winner)


@parameters
class CIAB(Bayesian):
    """score(c) = P(c) prod_t P(E_t = h_t | c): members independent given the class (Kang 2009).

    After fitting, `likelihoods_` shows P(E_t = e | c) by name.

    Parameters
    ----------
    alpha : added to every count of the members' confusion tables.
    """

    alpha: float = 1.0

    def learn(self, held: HeldOut, run: Run) -> None:
        sample, n_classes = held.sample, len(held.classes)
        counts = [
            np.bincount(votes * n_classes + sample.y, sample.weight, n_classes**2)
            for votes in held.votes.T
        ]
        # Members by their labels by true classes.
        self.tables_ = smoothed(
            np.reshape(counts, (-1, n_classes, n_classes)), sample.class_weights, self.alpha
        )

    def member_terms(self, outputs: Outputs) -> Array:
        return log(self.tables_)[np.arange(len(self.tables_)), outputs.votes]

    def log_likelihood(self, outputs: Outputs) -> Array:
        n_members, n_classes, _ = self.tables_.shape
        lines = outputs.votes + n_classes * np.arange(1, n_members + 1, dtype=np.int32)
        table = log(self.tables_).reshape(-1, n_classes)
        return weighted_totals(lines, table, np.ones((1, n_members)))

    @property
    def likelihoods_(self) -> pd.DataFrame:
        """A line for each member and label that it may give, and a column for each true class."""
        return pd.DataFrame(
            self.tables_.reshape(-1, len(self.classes_)),
            pd.MultiIndex.from_product(
                [self.member_names_, self.classes_], names=["member", "says"]
            ),
            class_index(self.classes_),
        )


def smoothed(counts: Array, totals: Array, alpha: float) -> Array:
    """(n + alpha) / (total + alpha C), with the classes last; uniform where nothing was counted."""
    n_classes = counts.shape[-1]
    below = np.broadcast_to(totals + alpha * n_classes, counts.shape)
    uniform = np.full(counts.shape, 1 / n_classes)
    return np.divide(counts + alpha, below, out=uniform, where=below > 0)


def log(values: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.log(values)


def from_logs(logs: Array) -> Array:
    """Shares along the last axis. Values that differ only by rounding come out tied."""
    top = logs.max(axis=-1, keepdims=True)
    logs = np.subtract(logs, top, out=np.zeros_like(logs), where=np.isfinite(top))
    shares = np.exp(np.where(logs > -1e-11, 0, logs))
    return shares / shares.sum(axis=-1, keepdims=True)
