"""Criteria for choosing a subset of the members (Ruta & Gabrys 2005). Lower is better."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..core.parts import check_choice
from ..search.criterion import Criterion
from .measures import MEASURES
from .record import Record
from .subset_scores import (
    Custom,
    Dissent,
    Improvement,
    LeastError,
    MeanError,
    OverFailures,
    OverPairs,
    VoteError,
)

CRITERIA: dict[str, Callable[[str, Record], Criterion]] = {
    "vote-error": VoteError,
    "mean-error": MeanError,
    "least-error": LeastError,
    "improvement": Improvement,
    **{id: OverFailures if measure.formula else OverPairs for id, measure in MEASURES.items()},
    "melville-mooney": Dissent,
}


def criterion_of(criterion: Any, record: Record) -> Criterion:
    """From one of `CRITERIA`, or a function of a subset's `Outputs` and the true labels."""
    if callable(criterion):
        return Custom(criterion, record)
    check_choice("criterion", criterion, CRITERIA)
    return CRITERIA[criterion](criterion, record)


def selection_criteria(
    predictions: Any,
    y: Any = None,
    criteria: Iterable[str] = tuple(CRITERIA),
    *,
    sample_weight: Any = None,
) -> pd.Series:
    """These members' value, as one set, on each criterion of the subset searches.

    Lower is better: "vote-error" is the plurality vote's, "mean-error" and "least-error" are the
    members', and "improvement" is the first less the second. A diversity measure is negated if
    higher means more diverse, and is NaN where it is undefined.

    >>> said = [["a", "a", "b"], ["a", "b", "a"], ["b", "a", "a"]]
    >>> selection_criteria(said, ["a", "a", "a"], ["vote-error", "disagreement"]).round(2).to_dict()
    {'vote-error': 0.0, 'disagreement': -0.67}
    """
    record = Record.of(predictions, y).weighted(sample_weight)
    names = [criteria] if isinstance(criteria, str) else criteria
    everyone = np.ones(record.n_members, bool)
    values = pd.Series({name: criterion_of(name, record).score(everyone) for name in names})
    return values.replace(np.inf, np.nan).rename("value").rename_axis("criterion")
