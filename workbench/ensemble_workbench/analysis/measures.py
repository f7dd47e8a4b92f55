"""All the diversity measures side by side."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import pandas as pd

from ..core.parts import check_choice
from . import failures, information, pairwise, whole
from .docstrings import shared_parameters
from .record import Record


class Measure(NamedTuple):
    function: Callable[..., Any]
    higher_is_diverse: bool
    formula: failures.Formula | None = None  # if it depends only on each row's count of failures


MEASURES = {
    "q-statistic": Measure(pairwise.q_statistic, False),
    "correlation": Measure(pairwise.correlation, False),
    "disagreement": Measure(pairwise.disagreement, True),
    "double-fault": Measure(pairwise.double_fault, False),
    "entropy-measure": Measure(whole.entropy_measure, True, failures.entropy_measure),
    "kw-variance": Measure(whole.kw_variance, True, failures.kw_variance),
    "interrater-kappa": Measure(whole.interrater_kappa, False, failures.interrater_kappa),
    "difficulty": Measure(whole.difficulty, False, failures.difficulty),
    "generalized-diversity": Measure(
        whole.generalized_diversity, True, failures.generalized_diversity
    ),
    "coincident-failure": Measure(whole.coincident_failure, True, failures.coincident_failure),
    "compound-diversity": Measure(pairwise.compound_diversity, True),
    "product-moment": Measure(pairwise.product_moment, False),
    "mutual-information": Measure(information.mutual_information, False),
    "melville-mooney": Measure(whole.melville_mooney, True),
}


@shared_parameters
def diversity(
    predictions: Any, y: Any = None, measures: Iterable[str] = tuple(MEASURES)
) -> pd.Series:
    """Compute diversity measures of a set of members.

    `analysis.MEASURES[id].higher_is_diverse` gives the direction of each measure.

    Parameters
    ----------
    {predictions}
    {y}
    measures : list of str, default=tuple(MEASURES)
        Some of the ids in `analysis.MEASURES`. By default, all.

    Returns
    -------
    Series
        The value of each measure, by id.

    Examples
    --------
    >>> votes = [["a", "a", "b"], ["a", "b", "a"], ["b", "a", "a"]]
    >>> diversity(votes, ["a", "a", "a"], ["q-statistic", "disagreement"]).round(2).to_dict()
    {'q-statistic': -1.0, 'disagreement': 0.67}
    """
    record = Record.of(predictions, y)
    ids = [measures] if isinstance(measures, str) else list(measures)
    for id in ids:
        check_choice("Each measure", id, MEASURES)
    values = {id: MEASURES[id].function(record) for id in ids}
    return pd.Series(values, name="diversity").rename_axis("measure")
