"""Diversity between two members. Each function gives the mean over the pairs for which it is
defined or, with `matrix=True`, a DataFrame of members by members."""

from typing import Any

import numpy as np

from ..core.parts import check_choice
from .record import Record, ratio, together


def q_statistic(predictions: Any, y: Any = None, *, matrix: bool = False) -> Any:
    """Yule's Q: from -1 to 1, and 0 for members that err independently."""
    record = Record.of(predictions, y)
    both, neither, first, second = record.pair_shares
    return record.over_pairs(
        ratio(both * neither - first * second, both * neither + first * second), matrix
    )


def correlation(predictions: Any, y: Any = None, *, matrix: bool = False) -> Any:
    """Pearson's correlation between two members' being right."""
    record = Record.of(predictions, y)
    both, neither, first, second = record.pair_shares
    spread = np.sqrt((both + first) * (second + neither) * (both + second) * (first + neither))
    return record.over_pairs(ratio(both * neither - first * second, spread), matrix)


def disagreement(
    predictions: Any, y: Any = None, *, on: str = "correctness", matrix: bool = False
) -> Any:
    """The share of rows that just one gets right or, `on="labels"`, where they differ."""
    check_choice("on", on, ("correctness", "labels"))
    record = Record.of(predictions, y)
    if on == "labels":
        said = (record.outputs.votes == c for c in range(len(record.outputs.classes)))
        total = np.float64(record.n_rows if record.weight is None else 1)
        return record.over_pairs(
            1 - sum(together(a, a, record.weight) for a in said) / total, matrix
        )
    _, _, first, second = record.pair_shares
    return record.over_pairs(first + second, matrix)


def double_fault(predictions: Any, y: Any = None, *, matrix: bool = False) -> Any:
    """The share of rows that both get wrong."""
    record = Record.of(predictions, y)
    return record.over_pairs(record.pair_shares[1], matrix)


def compound_diversity(
    predictions: Any,
    y: Any = None,
    *,
    other: Any = None,
    aggregate: str = "mean",
    matrix: bool = False,
) -> Any:
    """One minus the share of rows that both get wrong.

    Within a set, `aggregate` takes the "mean", "min" or "max" over pairs. Given the predictions of
    an `other` set, it is the largest value over pairs with one member from each.
    """
    check_choice("aggregate", aggregate, ("mean", "min", "max"))
    record = Record.of(predictions, y)
    if other is not None:
        return float(1 - together(record.wrong, Record.of(other, y).wrong).min() / record.n_rows)
    return record.over_pairs(1 - record.pair_shares[1], matrix, getattr(np, aggregate))


def product_moment(predictions: Any, y: Any = None, *, matrix: bool = False) -> Any:
    """The uncentred correlation between two members' errors, from 0 to 1."""
    record = Record.of(predictions, y)
    _, neither, first, second = record.pair_shares
    return record.over_pairs(
        ratio(neither, np.sqrt((neither + first) * (neither + second))), matrix
    )
