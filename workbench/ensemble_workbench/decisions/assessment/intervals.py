"""Confidence intervals for a measure on test rows, from each row's influence on it.

The variance is that of the delta method, summed over units: single rows, or else groups and sets
of duplicate rows. For independent rows this gives Wilson's interval for a proportion, and DeLong's
variance for the area under the ROC curve.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...typing import Array
from ..confusion import confusion_matrix, ratio

Z = 1.959964  # for 95%
MAX_GRADIENT_CELLS = 20_000_000  # a metric of a larger confusion matrix gets no interval


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


UNDEFINED = Estimate(np.nan, np.nan, np.nan)


def dot(first: Array, second: Array) -> float:
    """Without BLAS, whose threads take far longer to wake than this sum takes."""
    return float(np.einsum("i,i", first, second))


@dataclass(frozen=True, eq=False)
class Sampling:
    """The test rows' weights, and the unit that each belongs to (None if each is its own)."""

    weight: Array
    units: Array | None = None

    def only(self, rows: Array) -> "Sampling":
        """The same, with weight only where the mask `rows` is True."""
        return Sampling(self.weight * rows, self.units)

    def mean(self, values: Array) -> Estimate:
        if not (total := self.weight.sum()):
            return UNDEFINED
        value = dot(self.weight, values) / total
        return self.normal(value, (values - value) / total)

    def bounded_mean(self, values: Array, least: float, most: float) -> Estimate:
        """For values in a known range, such as costs, of which the largest may be rare.

        It is Wilson's interval on that range. Its top allows for a few rows of the largest value,
        even if none was seen.
        """
        if not (total := self.weight.sum()) or least == most:
            return self.mean(values)
        span, value = most - least, dot(self.weight, values) / total
        share, low, high = self.wilson((value - least) / span, (values - value) / span / total)
        n = total**2 / self._sum_of_squares(np.ones(len(values)))
        high = max(high, share + (1 - share) * Z**2 / (n + Z**2))
        return Estimate(value, least + span * low, least + span * high)

    def proportion(self, successes: Array) -> Estimate:
        if not (total := self.weight.sum()):
            return UNDEFINED
        value = dot(self.weight, successes) / total
        return self.wilson(value, (successes - value) / total)

    def normal(self, value: float, influence: Array) -> Estimate:
        margin = Z * np.sqrt(self._sum_of_squares(influence))
        return Estimate(float(value), float(value - margin), float(value + margin))

    def wilson(self, value: float, influence: Array, counted: Array | None = None) -> Estimate:
        """For a measure between 0 and 1: Wilson's interval at the effective number of rows.

        At 0 or 1 the variance says nothing, and that number is the count of the `counted` rows.
        """
        value, variance = min(max(float(value), 0), 1), self._sum_of_squares(influence)
        if variance > 1e-20 and 0 < value < 1:
            n = value * (1 - value) / variance
        else:
            counted = np.ones(len(self.weight)) if counted is None else counted
            n = dot(self.weight, counted) ** 2 / max(self._sum_of_squares(counted), 1e-300)
        centre = (n * value + Z**2 / 2) / (n + Z**2)
        margin = Z * np.sqrt(n * value * (1 - value) + Z**2 / 4) / (n + Z**2)
        return Estimate(value, float(max(centre - margin, 0)), float(min(centre + margin, 1)))

    def of_matrix(
        self, metric: Callable[[Array], Array], y: Array, answers: Array, signed: bool = False
    ) -> Estimate:
        """For any metric of the confusion matrix. A row's influence is the gradient at its cell.

        The metric lies between 0 and 1, or if it is `signed`, between -1 and 1.
        """
        n_classes = max(y.max(), answers.max(), 1) + 1
        matrix = confusion_matrix(y, answers, n_classes, self.weight)
        if not (total := matrix.sum()):
            return UNDEFINED
        value, cells = float(metric(matrix)), np.flatnonzero(matrix)
        if len(cells) * matrix.size > MAX_GRADIENT_CELLS:
            return Estimate(value, np.nan, np.nan)
        step, gradient = 1e-7 * total, np.zeros(matrix.size)
        moved = np.tile(matrix.ravel(), (len(cells), 1))
        moved[np.arange(len(cells)), cells] += step
        gradient[cells] = (metric(moved.reshape(-1, *matrix.shape)) - value) / step
        influence = gradient[y * n_classes + answers]
        if signed:
            _, low, high = self.normal(value, influence)
            return Estimate(value, max(low, -1), min(high, 1))
        rarest = np.where(matrix.any(axis=1), matrix.sum(axis=1), np.inf).argmin()
        return self.wilson(value, influence, y == rarest)

    def ranking(self, score: Array, is_positive: Array) -> tuple[Estimate, Estimate]:
        """The area under the ROC curve, and the average precision."""
        rank = np.unique(-score, return_inverse=True)[1]
        positives = np.bincount(rank, self.weight * is_positive)
        negatives = np.bincount(rank, self.weight * ~is_positive)
        n_positive, n_negative = positives.sum(), negatives.sum()
        if not (n_positive and n_negative):
            return UNDEFINED, UNDEFINED
        # The share of the other class that a row is ranked rightly against; a tie counts half.
        negatives_below = 1 - (negatives.cumsum() - negatives / 2) / n_negative
        positives_above = (positives.cumsum() - positives / 2) / n_positive
        auc = dot(positives, negatives_below) / n_positive
        on_auc = np.where(
            is_positive,
            (negatives_below[rank] - auc) / n_positive,
            (positives_above[rank] - auc) / n_negative,
        )
        flagged = (positives + negatives).cumsum()
        precision = ratio(positives.cumsum(), flagged)
        average = dot(positives, precision) / n_positive
        # A row also changes the precision at every positive row that is ranked at or below it.
        reach = ratio(positives, flagged)
        gain, loss = (terms[::-1].cumsum()[::-1][rank] for terms in (reach, reach * precision))
        on_average = (is_positive * (precision[rank] - average + gain) - loss) / n_positive
        return self.wilson(auc, on_auc, is_positive), self.wilson(average, on_average, is_positive)

    def _sum_of_squares(self, influence: Array) -> float:
        totals = self.weight * influence
        totals = totals if self.units is None else np.bincount(self.units, totals)
        return dot(totals, totals)
