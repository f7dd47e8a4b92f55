"""Turn raw scores into ones whose first maximum is the class that the method's rule picks."""

import numpy as np

from ..core.roles import TIE_TOLERANCE
from ..core.roles.combiner import normalised
from ..kernels.combining.shares import as_rows, raise_near_ties
from ..typing import Array

WINNING_MARGIN = 1e-9  # the relative lead that breaks a tie without changing a probability visibly
RESPONSE_TOLERANCE = 1e-7  # the rounding error of a badly conditioned regression


def merge_near_ties(scores: Array) -> Array:
    """Raise the non-negative scores that miss their row's maximum only by rounding error."""
    return raise_near_ties(as_rows(scores), TIE_TOLERANCE).reshape(scores.shape)


def preserve_winner(scores: Array, ranking: Array) -> Array:
    """Normalise the scores, and keep the class that leads in `ranking` in front.

    Clipping or rounding can make that class tie with another. It then gets a tiny lead.
    """
    scores, winner = normalised(scores), ranking.argmax(axis=1)
    hidden = np.flatnonzero(scores.argmax(axis=1) != winner)
    scores[hidden, winner[hidden]] = scores[hidden].max(axis=1) * (1 + WINNING_MARGIN)
    return scores


def clipped(responses: Array) -> Array:
    """Clip regressions' responses to the range from 0 to 1, with those that all but reach an end.

    An exact fit responds with 0 or 1, give or take a rounding error that depends on the processor.
    That error must not break the tie with a response that is clipped.
    """
    is_inside = (responses > RESPONSE_TOLERANCE) & (responses < 1 - RESPONSE_TOLERANCE)
    return np.where(is_inside, responses, responses.clip(0, 1).round())


def log(values: Array) -> Array:
    """Return the logarithm, which is minus infinity at 0, without a warning."""
    with np.errstate(divide="ignore"):
        return np.log(values)


def normalised_exp(logs: Array) -> Array:
    """Return the softmax along the last axis. It is uniform where all values are minus infinity."""
    top = logs.max(axis=-1, keepdims=True)
    logs = np.subtract(logs, top, out=np.zeros_like(logs), where=np.isfinite(top))
    return normalised(merge_near_ties(np.exp(logs)))


def inverse_priors(priors: Array) -> Array:
    """Return 1 / P(c), or 0 for a class that has no rows."""
    return np.divide(1, priors, out=np.zeros_like(priors), where=priors > 0)


def product_of_weights(chosen: Array, weights: Array) -> Array:
    """Normalise the product of two sets of weights. Where it is all 0, use `chosen` alone."""
    product = chosen * weights
    return normalised(np.where(product.any(axis=1, keepdims=True), product, chosen))
