"""Linear combiners that minimise a mean loss plus a penalty (Şen & Erdoğan 2011)."""

from abc import abstractmethod

import numpy as np
import pandas as pd

from ...core.dataset import Dataset
from ...core.domains import FOLD_RANGE, parameter
from ...core.outputs import HeldOut, Outputs
from ...core.parts import check_count, check_number, parameters
from ...core.run import Run
from ...core.splits import enough_folds
from ...typing import Array
from ...utils.limits import require_memory
from ..additive import Additive, ByClass, ByInput, ByMember, at_least_one
from ..scores import preserve_winner
from .admm import Design, Solver, prox_group, prox_l1, prox_l2

ALPHAS = np.logspace(0, -4, 5)
CV_TOLERANCE, MAX_STEPS = 1e-2, 2_000


@parameters
class Regularized(Additive):
    """A linear combiner whose weights minimise a mean loss plus a penalty.

    Parameters
    ----------
    loss : {"hinge", "squared"}
        For the responses r and the true class y, "hinge" is max(0, 1 - r_y + the largest other
        response), and "squared" is sum_c (r_c - [y = c])^2.
    penalty : {"l2", "l1", "group"}
        "l2" is the sum of the squared weights, and "l1" that of their absolute values. "group" sums
        the Euclidean norms of each member's weights, which drops whole members.
    alpha : float or None
        The strength of the penalty. None cross-validates the powers of 10 from 0.0001 to 1.
    n_folds : int
        The number of folds for choosing `alpha`.
    tolerance : float or None
        The solver stops when a step changes the responses by less than this. None chooses a value
        of at most 0.002 from the loss and the number of rows.

    Attributes
    ----------
    alpha_ : float
        The strength that is used.
    cv_loss_ : Series
        The cross-validated loss of each strength, if `alpha` is None.
    """

    loss: str = parameter("hinge", choices=("hinge", "squared"))
    penalty: str = parameter("l2", choices=("l2", "l1", "group"))
    alpha: float | None = None
    n_folds: int = parameter(3, range=FOLD_RANGE)
    tolerance: float | None = None

    @abstractmethod
    def design_inputs(self, proba: Array) -> Array:
        """Arrange the probabilities as the `inputs` of a `Design`."""

    @abstractmethod
    def store(self, weights: Array) -> Array:
        """Store the solution, and return the size of each member's weights."""

    def proximal(self, weights: Array, strength: float, n_members: int) -> Array:
        if self.penalty == "group":
            return prox_group(weights, strength, n_members)
        return (prox_l1 if self.penalty == "l1" else prox_l2)(weights, strength)

    def check(self, dataset: Dataset) -> None:
        check_count("n_folds", self.n_folds, 2)
        for name in ("alpha", "tolerance"):
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name), positive=True)

    def learn(self, held: HeldOut, run: Run) -> None:
        if self.alpha is None:
            self.cv_losses_ = self._cross_validate(held, run)
        self.alpha_ = self.alpha or float(ALPHAS[self.cv_losses_.round(9).argmin()])
        # Under the hinge loss each step passes over all rows, so large sets stop earlier.
        default_tolerance = min(1e-5 * held.n_rows**0.5, 2e-3) if self.loss == "hinge" else 1e-6
        weights = self._solver(held).solve(
            self.alpha_, self.tolerance or default_tolerance, MAX_STEPS
        )
        self.needed_ = at_least_one(self.store(weights))

    def _solver(self, held: HeldOut) -> Solver:
        return Solver(
            Design(self.design_inputs(held.proba), held.sample),
            self.loss == "hinge",
            lambda weights, strength: self.proximal(weights, strength, len(held.names)),
        )

    def _cross_validate(self, held: HeldOut, run: Run) -> Array:
        losses, total = np.zeros(len(ALPHAS)), 0.0
        tolerance = CV_TOLERANCE if self.loss == "hinge" else CV_TOLERANCE**2
        for train, test in enough_folds(held.sample, self.n_folds, run.seed):
            solver, tested = self._solver(held.take(train)), held.take(test)
            design = Design(self.design_inputs(tested.proba), tested.sample)
            weight = tested.sample.weight.sum()
            for i, alpha in enumerate(ALPHAS):
                found = solver.solve(alpha, tolerance, MAX_STEPS)
                losses[i] += weight * design.loss(found, solver.hinge)
            total += weight
        return losses / total

    def needed(self) -> Array:
        return self.needed_

    def scores(self, outputs: Outputs) -> Array:
        responses = self.respond(outputs)
        return preserve_winner(responses, responses)

    @property
    def cv_loss_(self) -> pd.Series:
        return pd.Series(self.cv_losses_, pd.Index(ALPHAS, name="alpha"), name="loss")


@parameters
class RegularizedWS(Regularized, ByMember):
    """The regularised weighted sum (WS), with one weight for each member.

    The response of class c is::

        r_c = sum_t u_t p_t(c)

    References
    ----------
    Şen & Erdoğan (2011).
    """

    soft = True

    def design_inputs(self, proba: Array) -> Array:
        return by_member(proba)

    def store(self, weights: Array) -> Array:
        self.coef_ = weights[0, 0]
        return np.abs(self.coef_)


@parameters
class RegularizedCWS(Regularized, ByClass):
    """The regularised class-dependent weighted sum (CWS), with a weight per member and class.

    The response of class c is::

        r_c = sum_t v_tc p_t(c)

    References
    ----------
    Şen & Erdoğan (2011).
    """

    def design_inputs(self, proba: Array) -> Array:
        return proba.transpose(2, 1, 0)

    def store(self, weights: Array) -> Array:
        self.coef_ = weights[:, 0]
        return np.abs(self.coef_).sum(axis=0)


@parameters
class RegularizedLSG(Regularized, ByInput):
    """Regularised linear stacked generalisation (LSG), on all of the members' probabilities.

    The intercepts b are not penalised. The response of class c is::

        r_c = b_c + sum_t sum_k w_ctk p_t(k)

    References
    ----------
    Şen & Erdoğan (2011).
    """

    def design_inputs(self, proba: Array) -> Array:
        flat = proba.reshape(len(proba), -1)
        require_memory(48 * flat.shape[1] ** 2, "Fitting LSG", "Use fewer members, or CWS.")
        inputs = np.ones((1, flat.shape[1] + 1, len(flat)))
        inputs[0, :-1] = flat.T
        return inputs

    def proximal(self, weights: Array, strength: float, n_members: int) -> Array:
        return np.dstack(
            [super().proximal(weights[..., :-1], strength, n_members), weights[..., -1]]
        )

    def store(self, weights: Array) -> Array:
        self.coef_, self.intercept_ = weights[0, :, :-1].copy(), weights[0, :, -1].copy()
        n_classes = len(self.coef_)
        return np.abs(self.coef_).reshape(n_classes, -1, n_classes).sum(axis=(0, 2))


def by_member(proba: Array) -> Array:
    """Arrange the probabilities as the `inputs` of a `Design` with one weight for each member."""
    return proba.transpose(1, 2, 0).reshape(1, proba.shape[1], -1)
