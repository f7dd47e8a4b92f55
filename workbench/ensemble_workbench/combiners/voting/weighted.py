"""Votes and averages with one weight for each member."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from ...core.dataset import Dataset
from ...core.domains import parameter
from ...core.outputs import HeldOut, Outputs
from ...core.parts import check_choice, parameters
from ...core.roles import Combiner
from ...core.roles.combiner import normalised
from ...core.run import Run
from ...typing import Array
from ...utils.blocks import cache_blocks
from ..additive import ByMember
from ..scores import merge_near_ties, product_of_weights
from .vote import TieBreaking

LEAST_ERROR = 1e-6
WEIGHTINGS = ("accuracy", "log-odds")


@parameters
class WeightedVote(ByMember):
    """A vote in which each member has a weight, by default its held-out accuracy.

    The score of a class is the total weight of the members that vote for it. Learnt weights sum to
    1.

    Parameters
    ----------
    weights : {"accuracy", "log-odds"}, array-like, dict or None
        "accuracy" uses each member's held-out accuracy a, and "log-odds" uses log(a / (1 - a)) +
        log(C - 1) for C classes. A list gives a number for each member, and a dict gives them by
        name. None uses the weights of the selector or the pool. A negative weight counts as 0.

    References
    ----------
    Kuncheva (2004).
    """

    weights: Any = parameter("accuracy", suggestions=WEIGHTINGS)
    reads_proba = False

    @property
    def trained(self) -> bool:
        return isinstance(self.weights, str)

    def check(self, dataset: Dataset) -> None:
        if self.trained:
            check_choice("weights", self.weights, WEIGHTINGS)

    def learn(self, held: HeldOut, run: Run) -> None:
        accuracy = held.accuracy.clip(LEAST_ERROR, 1 - LEAST_ERROR)
        log_odds = np.log(accuracy / (1 - accuracy) * max(len(held.classes) - 1, 1))
        self.coef_ = normalised(accuracy if self.weights == "accuracy" else log_odds)

    def combine(self, outputs: Outputs, weights: Array | None = None) -> Array:
        if self.trained:
            return super().combine(outputs, weights)
        return merge_near_ties(
            outputs.tally(given_weights(self.weights, outputs, weights, strict=False))
        )

    def credit(self, outputs: Outputs, weights: Array | None, winner: Array) -> Array:
        if self.trained:
            return super().credit(outputs, weights, winner)
        given = given_weights(self.weights, outputs, weights, strict=False)
        return Combiner.credit(self, outputs, given, winner)


@parameters
class WeightedAverage(TieBreaking):
    """Average the members' probabilities, equally or with given weights.

    Parameters
    ----------
    weights : array-like, dict or None
        A number for each member, in a list or in a dict by name. They are scaled to sum to 1. None
        uses the weights of the selector or the pool, or else the unweighted average (UWA).

    References
    ----------
    Zheng & Padmanabhan (2007).
    """

    weights: Any = None

    def combine(self, outputs: Outputs, weights: Array | None = None) -> Array:
        mean = outputs.blend(given_weights(self.weights, outputs, weights, strict=True))
        return self.break_ties(merge_near_ties(mean), outputs)

    def credit(self, outputs: Outputs, weights: Array | None, winner: Array) -> Array:
        return super().credit(
            outputs, given_weights(self.weights, outputs, weights, strict=True), winner
        )


@parameters
class VBW(ByMember):
    """Variance-based weighting: an average that favours the members whose errors vary least.

    A member's weight is inversely proportional to the variance of its held-out residuals p(c) - [y
    = c], pooled over the rows and the classes.

    Attributes
    ----------
    variances_ : ndarray of shape (n_members,)
        Each member's residual variance.

    References
    ----------
    Zheng & Padmanabhan (2007).
    """

    soft = True

    def learn(self, held: HeldOut, run: Run) -> None:
        mean, square = np.zeros((2, len(held.names)))
        for residuals, fraction in _residuals(held):
            mean += fraction @ residuals.mean(axis=2)
            square += fraction @ np.einsum("ntc,ntc->nt", residuals, residuals) / len(held.classes)
        self.variances_ = variance = np.maximum(square - mean**2, 0)
        self.coef_ = normalised(variance.min() / variance if variance.all() else variance == 0)


@parameters
class OptimalWeights(ByMember):
    """The weighted average that has the least squared error on the held-out rows.

    The weights w are non-negative and sum to 1. They minimise w'Mw, where M holds the mean products
    of the members' residuals.

    Attributes
    ----------
    error_ : float
        The least squared error, summed over the classes and averaged over the rows.

    References
    ----------
    Krogh & Vedelsby (1995).
    """

    soft = True

    def learn(self, held: HeldOut, run: Run) -> None:
        n_members = len(held.names)
        M = np.zeros((n_members, n_members))
        for residuals, fraction in _residuals(held):
            scaled = (residuals * np.sqrt(fraction)[:, None, None]).transpose(0, 2, 1)
            flat = scaled.reshape(-1, n_members)
            M += flat.T @ flat
        # Over v >= 0, the minimum of v'Mv + (sum v - 1)^2 is a multiple of the best w on the
        # simplex, so non-negative least squares finds w.
        root = np.linalg.cholesky(M + 1e-10 * np.eye(n_members)).T
        system, target = np.vstack([root, np.ones(n_members)]), np.eye(n_members + 1)[-1]
        self.coef_ = normalised(nnls(system, target, maxiter=100 * n_members)[0])
        self.error_ = float(self.coef_ @ M @ self.coef_)


def _residuals(held: HeldOut) -> Iterator[tuple[Array, Array]]:
    """Yield blocks of the residuals p_t(c) - [y = c], with each row's fraction of the weight."""
    fraction, truth = held.sample.weight / held.sample.weight.sum(), np.eye(len(held.classes))
    for rows in cache_blocks(held.n_rows, len(held.names) * len(held.classes)):
        yield held.proba_block(rows) - truth[held.sample.y[rows], None], fraction[rows]


def per_member(name: str, values: Any, names: tuple[str, ...]) -> Array:
    """Check a user's numbers, from a list in the members' order or a dict by their names."""
    if isinstance(values, Mapping | pd.Series) and all(one in values for one in names):
        values = [values[one] for one in names]
    try:
        numbers = np.array(values, np.float64)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.shape != (len(names),) or not np.isfinite(numbers).all():
        shown = ", ".join(names[:6]) + ", ..." * (len(names) > 6)
        raise ValueError(
            f"{name} must hold a finite number for each of the {len(names)} members ({shown}), "
            f"not {values!r}."
        )
    return numbers


def given_weights(given: Any, outputs: Outputs, passed: Array | None, strict: bool) -> Array:
    """Return the normalised weights of a rule that has a `weights` parameter.

    The user's weights replace those that a pool passes, and multiply those that a dynamic selector
    passes for each row.
    """
    if given is None:
        return normalised(np.ones(len(outputs.names)) if passed is None else np.asarray(passed))
    weights = per_member("weights", given, outputs.names)
    if strict and (weights.min() < 0 or not weights.any()):
        raise ValueError(f"weights must not be negative, nor all zero, but are {given!r}.")
    if passed is None or np.ndim(passed) == 1:
        return normalised(weights)
    return product_of_weights(passed, normalised(weights))
