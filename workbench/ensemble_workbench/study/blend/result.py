"""What `blend` returns."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...core.docstrings import completed_docstring
from ...core.roles import best
from ..comparison.baselines import Baseline
from ..comparison.candidates import Candidate
from ..comparison.reporting import figures
from ..comparison.result import Comparison
from .methods import BEST_MODEL, PLAIN_MEAN
from .model import Blender

MAX_PRINTED_CORRELATIONS = 8  # with more models, the text names only each one's nearest


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Blend(Comparison):
    """The cross-validated blends of some models' predictions, and the refitted winner.

    Print it for the leaderboard, the verdict and the weights. It also has everything that the
    result of `compare` has, such as `scores`, `pairs`, `probabilities` and the exports.

    Parameters
    ----------
    model : Blender
        The winner, fitted on all rows.
    winner : str
        Its name in the leaderboard. It may be a baseline.
    models : DataFrame
        For each model: the `kind` of its predictions, its score on all rows, and its `weight`.
    correlation : DataFrame
        The Pearson correlation of each two models' probabilities, pooled over the classes.
    notes : list of str
        How the input was understood, and what the weights mean.

    Attributes
    ----------
    weights : Series
        Each model's weight in the winner. If the winner has no single weight for each model, these
        are the coefficients of the linear blend that comes nearest to it.
    """

    model: Blender
    winner: str
    models: pd.DataFrame
    correlation: pd.DataFrame
    notes: list[str]

    @cached_property
    def candidates(self) -> dict[str, Candidate]:
        """The blends, with the two baselines marked as such."""
        return {
            name: Baseline(name, one.model)
            if name in (BEST_MODEL, PLAIN_MEAN)
            else replace(one, best_member=BEST_MODEL)
            for name, one in self.study.candidates.items()
        }

    @property
    def weights(self) -> pd.Series:
        return self.models["weight"]

    def submission(self, predictions: Any, **reading: Any) -> pd.DataFrame:
        """Blend the predictions for new rows with the winner, and put their ids in front.

        Parameters
        ----------
        predictions : DataFrame, array, dict, list, path or list of paths
            The same models' predictions for the new rows.
        **reading : dict
            Options of `read_table`, for files.

        Returns
        -------
        DataFrame
            The id, the `prediction`, and a `probability_` column for each class, with that of the
            positive class last. Without ids, the first column is `row`, counted from 0.
        """
        return self.model.submission(predictions, **reading)

    @property
    def verdict(self) -> str:
        score = self._numbers.values(self.winner).mean()
        parts = [f"The winner is {self.winner}, with {self.metric} {score:.4f}."]
        if self.winner in (BEST_MODEL, PLAIN_MEAN):
            parts.append("No other blend scored higher.")
        for baseline in (BEST_MODEL, PLAIN_MEAN):
            if baseline != self.winner and not np.isnan(self._numbers.values(baseline)).any():
                parts.append(self._against(baseline))
        return " ".join(parts)

    def _against(self, baseline: str) -> str:
        # The winner was picked from all the methods, so the test is adjusted for them all.
        rivals = dict.fromkeys([*self._numbers.finished, self.winner])
        test = self._numbers.tests([(name, baseline) for name in rivals]).loc[self.winner].iloc[0]
        clear = "a clear gain" if test["clear"] else "which could be luck"
        return f"It is {test['difference']:.4f} better than the {baseline}, {clear}."

    @cached_property
    def _models_table(self) -> pd.DataFrame:
        """The models, heaviest first, each with the one that it is most correlated with."""
        others = self.correlation.mask(np.eye(len(self.models), dtype=bool))
        nearest = others.fillna(-2).idxmax(axis=1).where(others.notna().any(axis=1), "")
        table = self.models.assign(nearest=nearest, correlation=others.max(axis=1))
        return table.sort_values(["weight", self.metric], ascending=False).reset_index()

    def _summary(self) -> pd.DataFrame:
        table = super()._summary().drop(columns=["pool", "predict s"], errors="ignore")
        return table.rename(columns={"members": "models"})

    def _notes(self) -> list[str]:
        return [" ".join(self.notes), *super()._notes()]

    def _method_note(self) -> str:
        return (
            f"{len(self.index):,} rows in {len(self.folds)} folds. Each blend, and the choice of "
            "the best single model, is learnt on the other folds. Intervals and tests use the "
            f"corrected resampled t, and Holm's adjustment at level {self.alpha:g}. Helped says "
            "whether a blend clearly beats the best single model. The winner's score is a little "
            "optimistic, because it is the highest of several."
        )

    def _sections(self) -> dict[str, Any]:
        own = {"Models": self._models_table, "Correlation": figures.correlations(self.correlation)}
        scores, *tests = super()._sections().items()
        return dict([scores, *own.items(), *tests])

    def __repr__(self) -> str:
        tables = [
            self._models_table.to_string(index=False, float_format="{:.4f}".format, na_rep="")
        ]
        if len(self.models) <= MAX_PRINTED_CORRELATIONS:
            matrix = self.correlation.rename_axis(None).to_string(float_format="{:.3f}".format)
            tables.append(f"Correlation\n{matrix}")
        return "\n\n".join([super().__repr__(), *tables])

    def _repr_html_(self) -> str:
        models = self._models_table.to_html(index=False, float_format="{:.4f}".format, na_rep="")
        return f'{super()._repr_html_()}<div class="tex2jax_ignore mathjax_ignore">{models}</div>'


Blend.__doc__ = completed_docstring(Blend)


def winner_of(comparison: Comparison) -> str:
    """Return the name with the best mean score. A tie goes to the first, so to a baseline."""
    board = comparison.leaderboard.reindex(list(comparison.candidates))
    scores = board[comparison.metric]
    if scores.isna().all():
        raise ValueError(f"No blend could be scored. {board['error'].iloc[0]}")
    return str(scores.index[int(best(scores.fillna(-np.inf).to_numpy()).argmax())])
