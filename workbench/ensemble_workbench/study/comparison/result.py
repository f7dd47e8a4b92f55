"""What `compare` returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd

from ...core.splits import Fold
from .candidates import Candidate, Methods
from .docstrings import shared_parameters
from .fold_result import FoldResult
from .folds import CrossValidation
from .reporting import figures, leaderboard, notes
from .reporting.fairness import unequal_footing
from .running.runner import Runner
from .statistics.significance import Estimate
from .study import Design, StudiedTable, Study
from .study_result import StudyResult
from .table_scores import TableScores

MOST_IN_CHART = 12  # methods, in the chart of who beats whom


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(StudyResult):
    """The results of cross-validating several methods on one table, as `compare` returns them.

    Print it for the leaderboard and the verdict. The order and the tests use the first metric.

    Parameters
    ----------
    study : Study
        The table, the methods and their predictions.

    Attributes
    ----------
    leaderboard : DataFrame
        The methods, best first, and then the baselines.
    verdict : str
        Whether the top method is clearly better than the others, and where the methods stand on
        different pools or numbers of rows.
    scores : DataFrame
        A row for each method and fold, and a column for each metric.
    pairs : DataFrame
        The corrected resampled t-test of each pair of methods, with Holm's adjustment.
    gains : DataFrame
        The same test of each method against the best member of its pool.
    metric : str
        The name of the first metric.
    folds : list of (ndarray, ndarray)
        The positions of each fold's training and test rows.
    n_copies : int
        The number of rows that duplicate an earlier row.
    """

    @classmethod
    def of(
        cls,
        validation: CrossValidation,
        candidates: Sequence[Candidate],
        by_fold: Sequence[Sequence[FoldResult]],
    ) -> Self:
        """Gather results that were computed fold by fold.

        Parameters
        ----------
        validation : CrossValidation
            The table, its folds and the metrics.
        candidates : list of Candidate
            The methods and the baselines.
        by_fold : list of list of FoldResult
            For each fold, the result of each candidate.

        Returns
        -------
        Comparison
            The results by method.
        """
        named = {candidate.name: candidate for candidate in candidates}
        table = StudiedTable(validation, dict(zip(named, zip(*by_fold, strict=True), strict=True)))
        return cls(Study(Design(scoring=validation.metrics), named, {"": table}))

    @shared_parameters
    def extend(
        self,
        methods: Methods,
        *,
        n_jobs: int | None = 1,
        cache: str | PathLike[str] | None = None,
        progress: bool | None = None,
    ) -> "Comparison":
        """Add methods, without fitting the others again.

        Parameters
        ----------
        {more_methods}
        {running}

        Returns
        -------
        Comparison
            A new result, equal to that of comparing them all at once. This one is unchanged.
        """
        return self._of_study(self.study.extended(methods, {}, Runner(n_jobs, cache, progress)))

    def _of_study(self, study: Study) -> "Comparison":
        return Comparison(study)

    @property
    def validation(self) -> CrossValidation:
        return next(iter(self.study.tables.values())).validation

    @property
    def candidates(self) -> dict[str, Candidate]:
        return self.study.candidates

    @property
    def fold_results(self) -> dict[str, Sequence[FoldResult]]:
        return next(iter(self.study.tables.values())).results

    @property
    def folds(self) -> list[Fold]:
        return self.validation.folds

    @property
    def index(self) -> pd.Index:
        return self.validation.index

    @property
    def n_copies(self) -> int:
        return self.validation.n_copies

    @property
    def metric(self) -> str:
        return self._numbers.metric

    @cached_property
    def _numbers(self) -> TableScores:
        return TableScores(self.study.design, self.candidates, self.validation, self.fold_results)

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each method and fold, and a column for each metric."""
        return self._numbers.by_fold

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """The methods, best first, and then the baselines.

        Times are the median over folds of what the method would take alone, shared work included.
        `helped` says whether it clearly beats the best single member of its pool.
        """
        board = leaderboard.leaderboard(self._numbers, self._pools)
        settings = pd.DataFrame.from_dict(self.study.settings, "index").convert_dtypes()
        return board.join(settings.rename(columns=lambda c: f"{c}_setting" if c in board else c))

    @property
    def pairs(self) -> pd.DataFrame:
        """Each method against each one ranked below it."""
        return self._numbers.pairs

    @property
    def gains(self) -> pd.DataFrame:
        """Each method against the best single member of its pool, chosen inside the fold."""
        return self._numbers.gains

    def chance(self, first: str, second: str) -> float:
        """Give the probability that one method truly scores higher than another.

        It comes from the Bayesian correlated t-test of Corani & Benavoli (2015), and is not
        adjusted for the number of comparisons.

        Parameters
        ----------
        first, second : str
            The names of two methods or baselines.

        Returns
        -------
        float
            The posterior probability that `first` is the better.
        """
        return self.difference(first, second).chance

    @property
    def verdict(self) -> str:
        return f"{notes.winner(self._numbers)} {self._footing}".strip()

    @property
    def _footing(self) -> str:
        shares = {name: self._numbers.training_share(name) for name in self._numbers.finished}
        return unequal_footing(self._pools, shares)

    def predictions(self, repeat: int = 0) -> pd.DataFrame:
        """Give each method's out-of-fold predictions.

        Parameters
        ----------
        repeat : int, default=0
            The repeat of the cross-validation, counted from 0.

        Returns
        -------
        DataFrame
            Rows in input order, by methods. A row that was never tested has missing values.
        """
        columns = {}
        for name, results in self.fold_results.items():
            parts = [
                pd.Series(t.labels, test)
                for t, (_, test) in zip(results, self.folds, strict=True)
                if t.labels is not None
            ]
            columns[name] = (
                self._in_input_order(pd.concat(parts), repeat)
                if len(parts) == len(results)
                else None
            )
        return pd.DataFrame(columns, range(len(self.index))).set_axis(self.index)

    def probabilities(self, method: str, repeat: int = 0) -> pd.DataFrame:
        """Give one method's out-of-fold probabilities.

        Parameters
        ----------
        method : str
            Its name in the leaderboard.
        repeat : int, default=0
            The repeat of the cross-validation, counted from 0.

        Returns
        -------
        DataFrame
            Rows in input order, by classes.
        """
        results = self._numbers.results_of(method)
        if any(result.proba is None for result in results):
            raise ValueError(f"{method!r} failed, or gives no probabilities.")
        parts = [
            pd.DataFrame(t.proba, test, t.classes)
            for t, (_, test) in zip(results, self.folds, strict=True)
        ]
        return pd.DataFrame(self._in_input_order(pd.concat(parts), repeat)).set_axis(self.index)

    def _in_input_order(self, joined: Any, repeat: int) -> Any:
        """Each row's answer from the time it was tested for the `repeat`-th time, from 0."""
        wanted = (joined.groupby(level=0).cumcount() == repeat).to_numpy()
        if not wanted.any():
            raise ValueError(f"There is no repeat {repeat}. They count from 0.")
        return joined[wanted].reindex(range(len(self.index)))

    def difference(self, first: str, second: str, metric: str | None = None) -> Estimate:
        """Estimate the difference between the mean scores of two methods.

        Parameters
        ----------
        first, second : str
            The names of two methods or baselines.
        metric : str, default=None
            One of the comparison's metrics. None means the first.

        Returns
        -------
        Estimate
            The `mean` of `first` less that of `second`, its corrected standard `error`, and the
            degrees of freedom `df`.
        """
        return self._numbers.difference(first, second, metric)

    def _summary(self) -> pd.DataFrame:
        return leaderboard.as_text(self.leaderboard, list(self.scores.columns), self.alpha)

    def _notes(self) -> list[str]:
        rare = self._numbers.rare
        found = [
            notes.duplicates(self.validation),
            self._goal_note(),
            rare.measures_note(),
            rare.never_predicted_note(self._numbers.never_predicted),
            notes.no_better_than_constant(self._numbers),
        ]
        return list(filter(None, found))

    def _method_note(self) -> str:
        return notes.method(self.validation, self.alpha)

    def figure(self) -> Any:
        """Plot each method's mean score, its interval and its folds.

        Returns
        -------
        matplotlib.figure.Figure
            The chart.
        """
        return figures.intervals(
            self.leaderboard, self.scores[self.metric], self.metric, self.alpha, self._footing
        )

    def _sections(self) -> dict[str, Any]:
        found = {"Scores": self.figure()}
        if len(top := self._numbers.finished[:MOST_IN_CHART]) > 1 and len(self.folds) > 1:
            chances = pd.DataFrame(
                [[np.nan if a == b else self.chance(a, b) for b in top] for a in top], top, top
            )
            found["Who beats whom"] = figures.chances(chances)
        tests = {"Methods in pairs": self.pairs, "Against the best member": self.gains}
        return found | {title: table.reset_index() for title, table in tests.items() if len(table)}
