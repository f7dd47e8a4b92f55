"""Fixed rules that combine probabilities (Kittler et al. 1998).

If a selector or a pool gives the members weights, the sum and the product use them. The maximum,
minimum and median only leave out the members of weight 0. A negative weight, which GDES-AD can
give, has a meaning only in a sum, so the other rules leave that member out too.
"""

import numpy as np

from ...core.domains import parameter
from ...core.outputs import HeldOut, Outputs
from ...core.parts import parameters
from ...core.roles import Combiner, Pool
from ...core.roles.combiner import normalised, of_winner
from ...core.run import Run
from ...kernels.combining.evidence import log_products
from ...pools import Mixed
from ...typing import Array
from ..scores import inverse_priors, log, merge_near_ties, normalised_exp

FLOOR = 1e-12


class FixedRule(Combiner):
    """A rule that needs no training, and counts the members that take part on each row."""

    # Only a model that was saved in format 1 has False. A fixed rule also works without a fit.
    skips_negative_ = True

    def _fit(self, held: HeldOut | None, run: Run) -> None:
        self.skips_negative_ = True

    def _n_chosen(self, outputs: Outputs, weights: Array | None) -> Array:
        matrix = outputs.weight_matrix(weights)
        counted = matrix > 0 if self.skips_negative_ else matrix
        return np.count_nonzero(counted, axis=1, keepdims=True)


@parameters
class RuleWithPriors(FixedRule):
    """A fixed rule that can correct for the class priors, which every member has counted once.

    Parameters
    ----------
    priors : {None, "empirical"}
        None assumes equal priors. "empirical" uses the class frequencies of the training set.
    """

    priors: str | None = parameter(None, choices=(None, "empirical"))

    def _add_priors(self, support: Array, outputs: Outputs, weights: Array | None) -> Array:
        """Return (1 - T) P(c) + T * support, for T members."""
        self.check_choices()  # a fixed rule is also used without a fit
        if self.priors is None:
            return support
        n = self._n_chosen(outputs, weights)
        return (1 - n) * outputs.required_priors() + n * support

    def _multiply_by_priors(self, logs: Array, outputs: Outputs, weights: Array | None) -> Array:
        """Return P(c)^(1 - T) * exp(logs), normalised over the classes."""
        self.check_choices()
        if self.priors is not None:
            # The exponent stays above 0, because 0 * log(0) would be NaN.
            exponent = np.maximum(self._n_chosen(outputs, weights) - 1, 1e-300)
            logs = logs + exponent * log(inverse_priors(outputs.required_priors()))
        return normalised_exp(logs)


@parameters
class SumRule(RuleWithPriors):
    """The sum rule, which under equal priors is the mean of the members' probabilities.

    For T members and the priors P::

        score(c) = (1 - T) P(c) + sum_t p_t(c)

    References
    ----------
    Kittler et al. (1998).
    """

    def combine(self, outputs: Outputs, weights: Array | None = None) -> Array:
        return self._add_priors(normalised(outputs.blend(weights)), outputs, weights)

    def _n_chosen(self, outputs: Outputs, weights: Array | None) -> Array:
        return np.count_nonzero(outputs.weight_matrix(weights), axis=1, keepdims=True)


@parameters
class ProductRule(RuleWithPriors):
    """The product rule, which treats the members as independent given the class.

    Every probability counts as at least 1e-12. For T members and the priors P::

        score(c) = P(c)^(1 - T) prod_t p_t(c)

    References
    ----------
    Kittler et al. (1998).
    """

    def combine(self, outputs: Outputs, weights: Array | None = None) -> Array:
        if weights is None:
            logs = log_products(
                outputs.proba, outputs.weight_matrix(None), np.ones(len(outputs.classes)), FLOOR
            )
        else:
            powers = normalised(outputs.weight_matrix(weights)) * self._n_chosen(outputs, weights)
            logs = (powers[:, None] @ np.log(np.maximum(outputs.proba, FLOOR)))[:, 0]
        return self._multiply_by_priors(logs, outputs, weights)


class ExtremeRule(RuleWithPriors):
    """A rule that takes the largest or the smallest probability of each class."""

    def usual_pool(self) -> Pool:
        # Bagged trees give only 0 or 1, so any disagreement among them would be a tie.
        return Mixed()


@parameters
class MaxRule(ExtremeRule):
    """The max rule, which under equal priors scores a class by its largest probability.

    For T members and the priors P::

        score(c) = (1 - T) P(c) + T max_t p_t(c)

    References
    ----------
    Kittler et al. (1998).
    """

    def combine(self, outputs: Outputs, weights: Array | None = None) -> Array:
        return self._add_priors(_chosen(outputs, weights, -1).max(axis=1), outputs, weights)

    def credit(self, outputs: Outputs, weights: Array | None, winner: Array) -> Array:
        support = of_winner(_chosen(outputs, weights, -1), winner)
        return normalised(support == support.max(axis=1, keepdims=True))


@parameters
class MinRule(ExtremeRule):
    """The min rule, which under equal priors scores a class by its smallest probability.

    If every class scores 0, they tie. For T members and the priors P::

        score(c) = P(c)^(1 - T) min_t p_t(c)

    References
    ----------
    Kittler et al. (1998).
    """

    def combine(self, outputs: Outputs, weights: Array | None = None) -> Array:
        least = _chosen(outputs, weights, np.inf).min(axis=1)
        return self._multiply_by_priors(log(least), outputs, weights)

    def credit(self, outputs: Outputs, weights: Array | None, winner: Array) -> Array:
        support = of_winner(_chosen(outputs, weights, np.inf), winner)
        return normalised(support == support.min(axis=1, keepdims=True))


@parameters
class MedianRule(FixedRule):
    """The median rule, which scores a class by the median of its probabilities.

    References
    ----------
    Kittler et al. (1998).
    """

    def combine(self, outputs: Outputs, weights: Array | None = None) -> Array:
        medians = self._middle(outputs, weights).mean(axis=2)
        return merge_near_ties(
            np.where(outputs.weight_matrix(weights).max(axis=1, keepdims=True) > 0, medians, 0)
        )

    def credit(self, outputs: Outputs, weights: Array | None, winner: Array) -> Array:
        middle = self._middle(outputs, weights)[np.arange(len(winner)), winner]
        support = of_winner(_chosen(outputs, weights, np.inf), winner)
        return normalised((support[:, :, None] == middle[:, None]).any(axis=2))

    def _middle(self, outputs: Outputs, weights: Array | None) -> Array:
        """Return the two middle values for each row and class. For an odd count they are equal."""
        ordered = _chosen(outputs, weights, np.inf).transpose(0, 2, 1).copy()
        ordered.sort(axis=2)
        places = (self._n_chosen(outputs, weights) - np.array([1, 0])) // 2
        return np.take_along_axis(ordered, places[:, None], axis=2)


def _chosen(outputs: Outputs, weights: Array | None, filler: float) -> Array:
    """Return the probabilities, with `filler` for the members that are left out."""
    if weights is None:
        return outputs.proba
    return np.where(outputs.weight_matrix(weights)[:, :, None] > 0, outputs.proba, filler)
