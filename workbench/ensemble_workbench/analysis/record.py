"""Members' predictions with the true labels, and the counts that many measures share."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..core.dataset import as_weights, check_length
from ..core.outputs import HeldOut, Outputs
from ..core.predictions import is_per_model, stacked
from ..data.encoding.labels import as_labels, positions
from ..typing import Array
from ..utils.blocks import blocks
from ..utils.limits import require_memory

BLOCK = 8192  # rows that are converted to floats at once


@dataclass(frozen=True, eq=False)
class Record:
    outputs: Outputs
    truth: Array | None  # class positions; a class that no member knows comes after them
    weight: Array | None = None  # of each row, adding up to 1; None if all count equally

    @classmethod
    def of(cls, predictions: Any, y: Any = None) -> "Record":
        """From labels, probabilities or `Outputs`."""
        if isinstance(predictions, Record):
            return predictions
        if y is None and isinstance(predictions, HeldOut):
            return cls(predictions, predictions.sample.y)
        labels = None if y is None else as_labels(y)
        outputs = _as_outputs(predictions, labels)
        if labels is None:
            return cls(outputs, None)
        check_length("y", labels, outputs.n_rows)
        truth = positions(labels, outputs.classes)
        if (unknown := truth < 0).all():
            raise ValueError(
                f"The members predict {outputs.classes.tolist()[:5]}, but y holds "
                f"{pd.unique(labels).tolist()[:5]}. Give both the same labels."
            )
        truth[unknown] = len(outputs.classes) + pd.factorize(labels[unknown])[0]
        return cls(outputs, truth)

    def weighted(self, sample_weight: Any) -> "Record":
        weight = as_weights(sample_weight, self.n_rows)
        if weight.min() == weight.max():
            return self
        return replace(self, weight=weight / weight.sum())

    @cached_property
    def row_shares(self) -> Array:
        return np.full(self.n_rows, 1 / self.n_rows) if self.weight is None else self.weight

    @property
    def y(self) -> Array:
        if self.truth is None:
            raise ValueError("This measure needs the true labels, y.")
        return self.truth

    @property
    def n_rows(self) -> int:
        return self.outputs.n_rows

    @property
    def n_members(self) -> int:
        return len(self.outputs.names)

    @cached_property
    def wrong(self) -> Array:
        return self.outputs.votes != self.y[:, None]

    @cached_property
    def failures(self) -> Array:
        """For each row, how many members get it wrong."""
        return np.asarray(np.count_nonzero(self.wrong, axis=1), np.float64)

    @cached_property
    def pair_shares(self) -> tuple[Array, Array, Array, Array]:
        """The contingency table of each pair of members, as four matrices of shares of the rows.

        They are, in order: both right, neither right, only the first right, and only the second
        right.
        """
        require_memory(
            80 * self.n_members**2, f"Comparing {self.n_members:,} members in pairs", "Use fewer."
        )
        if self.weight is not None:  # subtracting weighted sums would not give an exact 0
            right, wrong = ~self.wrong, self.wrong
            first = together(right, wrong, self.weight)
            return (
                together(right, right, self.weight),
                together(wrong, wrong, self.weight),
                first,
                first.T,
            )
        neither = together(self.wrong, self.wrong)
        errors = np.diag(neither)
        first, second = errors - neither, errors[:, None] - neither
        both = self.n_rows - neither - first - second
        return both / self.n_rows, neither / self.n_rows, first / self.n_rows, second / self.n_rows

    @cached_property
    def truth_as_proba(self) -> Array:
        """Rows by classes, one-hot; all zero for a class that no member knows."""
        return np.asarray(self.y[:, None] == np.arange(len(self.outputs.classes)), np.float64)

    def over_pairs(self, values: Any, matrix: bool, aggregate: Any = np.mean) -> Any:
        """The labelled matrix, or its aggregate over the distinct pairs for which it is defined."""
        if matrix:
            return pd.DataFrame(values, list(self.outputs.names), list(self.outputs.names))
        defined = values[np.triu(~np.isnan(values), 1)]
        return float(aggregate(defined)) if len(defined) else float("nan")

    def of_set(self, value: Any) -> float:
        """A whole set's diversity, which has no meaning for fewer than two members."""
        return float(value) if self.n_members > 1 else float("nan")


def together(a: Array, b: Array, weight: Array | None = None) -> Array:
    """For each column of `a` and of `b`, the number or total weight of rows where both are true."""
    counts = np.zeros((a.shape[1], b.shape[1]))
    for rows in blocks(len(a), 1, BLOCK):
        if weight is None:  # float32 is twice as fast, and exact on such counts
            left = a[rows].astype(np.float32)
            counts += left.T @ (left if b is a else b[rows].astype(np.float32))
        else:
            counts += (a[rows].T * weight[rows]) @ b[rows].astype(np.float64)
    return counts


def ratio(numerator: Any, denominator: Any) -> Any:
    """Divide, with NaN where the denominator is 0."""
    return np.asarray(numerator) / np.where(np.asarray(denominator) == 0, np.nan, denominator)


def shares(weights: Any, n_members: int) -> Array:
    """Member weights that add up to 1; equal ones for None."""
    values = np.ones(n_members) if weights is None else np.asarray(weights, np.float64)
    if (
        values.shape != (n_members,)
        or not np.isfinite(values).all()
        or values.min() < 0
        or not values.any()
    ):
        raise ValueError(f"weights must be {n_members} numbers, none negative and not all zero.")
    return values / values.sum()


def _as_outputs(predictions: Any, labels: Array | None) -> Outputs:
    if isinstance(predictions, Outputs):
        return predictions
    if is_per_model(predictions):
        predictions, names, classes = stacked(predictions)
        if predictions.ndim == 2 or classes is not None:
            return Outputs.of(predictions, classes, names)
        return replace(
            outputs := _as_outputs(predictions, labels), names=tuple(names or outputs.names)
        )
    if np.ndim(predictions) != 3:
        return Outputs.from_labels(predictions)
    classes = None if labels is None else np.unique(labels)
    if classes is None or len(classes) == np.shape(predictions)[2]:
        return Outputs.from_proba(predictions, classes)
    raise ValueError(
        "y lacks a class, so the columns of probabilities cannot be named. Use "
        "Outputs.from_proba(proba, classes)."
    )
