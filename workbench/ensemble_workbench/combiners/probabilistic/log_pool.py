"""The logarithmic opinion pool, with weights learnt from held-out rows (Heskes 1998)."""

from math import prod
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from ...core.dataset import Dataset
from ...core.outputs import HeldOut, Outputs
from ...core.parts import check_number, parameters
from ...core.run import Run, checkpoint
from ...kernels.combining.shares import softmax
from ...learners.logistic import line_search
from ...typing import Array
from ...utils.blocks import cache_blocks
from ...utils.limits import require_memory
from ..additive import ByMember, at_least_one
from ..scores import normalised_exp
from ..voting.weighted import given_weights, per_member


@parameters
class LogOpinionPool(ByMember):
    """A weighted product of the probabilities, with the weights of least held-out log loss.

    The weights w are non-negative but need not sum to 1, so they also correct underconfident and
    overconfident members. An ensemble drops the members of weight 0::

        score(c) = prod_t (p_t(c) + floor)^w_t

    Parameters
    ----------
    weights : array-like, dict or None
        A number for each member, in a list or in a dict by name. None learns them.
    floor : float
        This is added to every probability, so that no member can veto a class.
    penalty : float
        The factor on the sum of the squared weights, which is added to the loss summed over the
        rows.

    References
    ----------
    Heskes (1998).
    """

    weights: Any = None
    floor: float = 0.02
    penalty: float = 1.0

    @property
    def trained(self) -> bool:
        return self.weights is None

    @property
    def diagram(self) -> str:
        return "terms" if self.trained else "probabilities"

    def check(self, dataset: Dataset | None = None) -> None:
        check_number("floor", self.floor, positive=True)
        check_number("penalty", self.penalty, positive=True)

    def learn(self, held: HeldOut, run: Run) -> None:
        require_memory(16 * prod(held.shape), "A log pool", "Use fewer members or rows.")
        logs, dataset = self._logs(held), held.sample
        # Subtracting each row's logarithms of its true class changes no probability.
        logs -= logs[np.arange(held.n_rows), :, dataset.y, None]
        log_ratios = np.ascontiguousarray(logs.transpose(1, 0, 2))
        self.coef_ = _minimise_log_loss(
            log_ratios, dataset.weight / dataset.weight.mean(), self.penalty
        )

    def needed(self) -> Array | None:
        return at_least_one(self.coef_ > 0) if self.trained else None

    def combine(self, outputs: Outputs, weights: Array | None = None) -> Array:
        if self.trained:
            return super().combine(outputs, weights)
        return normalised_exp(
            np.einsum("ntc,nt->nc", self._logs(outputs), self._given(outputs, weights))
        )

    def credit(self, outputs: Outputs, weights: Array | None, winner: Array) -> Array:
        if self.trained:
            return super().credit(outputs, weights, winner)
        return self._given(outputs, weights)

    def member_terms(self, outputs: Outputs) -> Array:
        return self._logs(outputs) * self.of_needed_members(self.coef_, 0)[:, None]

    def respond(self, outputs: Outputs) -> Array:
        return np.einsum("ntc,t->nc", self._logs(outputs), self.of_needed_members(self.coef_, 0))

    def scores(self, outputs: Outputs) -> Array:
        return normalised_exp(self.respond(outputs))

    def _given(self, outputs: Outputs, passed: Array | None) -> Array:
        """Return the user's weights as rows by members. A selector may redistribute their sum."""
        self.check()
        given = per_member("weights", self.weights, outputs.names)
        if given.min() < 0:
            raise ValueError(f"weights must not be negative, but are {self.weights!r}.")
        fractions = given_weights(given, outputs, passed, strict=False)
        return np.broadcast_to(fractions * given.sum(), outputs.shape[:2])

    def _logs(self, outputs: Outputs) -> Array:
        return np.log(outputs.proba + self.floor)


def _minimise_log_loss(log_ratios: Array, weight: Array, penalty: float) -> Array:
    """Find the weights by Newton's method. `log_ratios` is members by rows by classes.

    Each step minimises the quadratic model over non-negative weights, by non-negative least
    squares, and is followed by a line search.
    """
    n_members, n_rows, n_classes = log_ratios.shape

    def evaluate(w: Array) -> tuple[float, Array]:
        responses = np.tensordot(w, log_ratios, 1)
        proba = softmax(responses)
        return weight @ (responses.max(1) - np.log(proba.max(1))) + penalty * w @ w, proba

    loss, proba = evaluate(w := np.full(n_members, 1 / n_members))
    for _ in range(100):
        checkpoint()
        gradient, hessian = 2 * penalty * w, 2 * penalty * np.eye(n_members)
        for rows in cache_blocks(n_rows, n_members * n_classes):
            mean = np.einsum("tnc,nc->tn", log_ratios[:, rows], proba[rows])
            centred = log_ratios[:, rows] - mean[:, :, None]
            centred *= np.sqrt(proba[rows] * weight[rows, None])
            flat = centred.reshape(n_members, -1)
            gradient, hessian = gradient + mean @ weight[rows], hessian + flat @ flat.T
        root = np.linalg.cholesky(hessian + 1e-12 * hessian.max() * np.eye(n_members))
        target = root.T @ w - solve_triangular(root, gradient, lower=True)
        best = nnls(root.T, target, maxiter=100 * n_members)[0]
        if gradient @ (w - best) < 1e-9 * loss:
            break
        w, loss, proba = line_search(evaluate, w, w - best, loss)
    return best
