"""The model's report, on out-of-fold predictions."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ensemble_workbench.decisions.assessment import Assessment

from .metrics import METRICS


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Report(Assessment):
    """The goal's metric takes the interval of the score, so that no measure has two."""

    score_metric: str
    score_interval: tuple[float, float]
    rows_name = "out-of-fold rows"

    @cached_property
    def measures(self) -> pd.DataFrame:
        measures, (low, high) = super().measures, self.score_interval
        if METRICS[self.score_metric].is_loss:
            low, high = 0 - high, 0 - low  # a minus sign alone would make -0.0
        measures.loc[self.score_metric.removeprefix("neg_"), ["low", "high"]] = low, high
        return measures

    @property
    def about_intervals(self) -> str:
        return (
            f"The interval of the {METRICS[self.score_metric].in_text} is that of its mean over "
            "the folds, so it also covers the chance in which rows were trained on."
        )

    def at(self, threshold: float) -> Self:
        """The folds have not been scored at this threshold, so the metric has no interval."""
        return replace(super().at(threshold), score_interval=(np.nan, np.nan))
