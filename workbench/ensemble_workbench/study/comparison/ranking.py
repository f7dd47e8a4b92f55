"""What `compare_tables` returns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import Any, Self

import pandas as pd

from ...core.parts import check_count, check_number
from ...data.messages import some
from .candidates import Methods
from .docstrings import shared_parameters
from .reporting import figures
from .reporting.fairness import unequal_footing
from .reporting.results_table import ResultsTable
from .result import Comparison
from .running.runner import Runner
from .sources import Tables, as_sources
from .statistics import pairwise, significance
from .study import Study
from .study_result import StudyResult
from .table_scores import TableScores

MOST_IN_PAIRS = 12  # with more methods, the report sets each against the top one only


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(StudyResult):
    """Methods ranked over many tables (Demšar 2006), as `compare_tables` returns them.

    Parameters
    ----------
    study : Study
        The tables, the methods and their predictions.
    control : str, default=None
        The default control of `results_table` and of the report. None means the first method.

    Attributes
    ----------
    results : dict
        Each table's own `Comparison`, by the table's name.
    leaderboard : DataFrame
        The methods by mean rank, with their mean scores, the number of tables that they won, their
        pool, and the share of the training rows that their members learnt from.
    verdict : str
        Whether the top method is clearly better than the others, and where the methods stand on
        different pools or numbers of rows.
    scores : DataFrame
        Tables by methods: the mean over folds of the first metric.
    ranks : DataFrame
        Tables by methods, where 1 is best.
    friedman : Series
        The `statistic` and `p` of Friedman's test that all methods rank alike.
    critical_difference : float
        Two mean ranks that are further apart than this differ, by Nemenyi's test.
    """

    control: str | None = None

    @cached_property
    def results(self) -> dict[str, Comparison]:
        return {name: Comparison(self.study.of_table(name)) for name in self.study.tables}

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self._scores(self._metrics[0])

    @cached_property
    def ranks(self) -> pd.DataFrame:
        return pairwise.ranks(self.scores)

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        first, *others = self._metrics
        columns: dict[Any, Any] = {
            "mean_rank": self.ranks.mean(),
            first: self.scores.mean(skipna=False),
            "wins": (self.scores.round(12).eq(self.scores.max(axis=1).round(12), axis=0)).sum(),
            **{metric: self._scores(metric).mean(skipna=False) for metric in others},
            **dict(self._methods.items()),
            "error": pd.Series(
                {method: self._first_error(method) for method in self.study.methods}
            ),
        }
        return pd.DataFrame(columns).sort_values("mean_rank", kind="stable").rename_axis("method")

    @cached_property
    def friedman(self) -> pd.Series:
        """The test that all methods rank alike: its `statistic` and `p`."""
        return pd.Series(significance.friedman(self.ranks.to_numpy()), ["statistic", "p"])

    @cached_property
    def critical_difference(self) -> float:
        return significance.critical_difference(self.ranks.shape[1], len(self.ranks), self.alpha)

    @property
    def verdict(self) -> str:
        return f"{self._winner} {self._footing()}".strip()

    @property
    def _winner(self) -> str:
        if self.scores.isna().all(axis=None):
            return "No method got a score on any table."
        ranks = self.leaderboard["mean_rank"]
        n_failed = self.scores.isna().sum()
        ranks = ranks[n_failed[ranks.index] < len(self.scores)]
        failures = [
            f"{name} has no score on {n} of the {len(self.scores)} tables"
            for name, n in n_failed[n_failed > 0].items()
        ]
        note = f" {some(failures, 4)}." if failures else ""
        if len(ranks) == 1:
            return f"{ranks.index[0]} has nothing to be compared with.{note}"
        behind = ranks.iloc[1:] - ranks.iloc[0]
        clear = (behind > self.critical_difference) & (self.friedman["p"] < self.alpha)
        figure = f"mean rank {ranks.iloc[0]:.2f} on {len(self.ranks)} tables"
        beaten, level = list(behind.index[clear]), list(behind.index[~clear])
        return significance.verdict(ranks.index[0], figure, beaten, level) + note

    @shared_parameters
    def wilcoxon(self, control: str | None = None, metric: str | None = None) -> pd.DataFrame:
        """Test pairs of methods by Wilcoxon's signed-rank test, with Holm's adjustment.

        The test is two-sided, on each table's mean score. Tables on which the two tie are left
        out of it, and a method that failed on a table has the largest loss there.

        Parameters
        ----------
        {control}

        Returns
        -------
        DataFrame
            For each `method` and the one that it is set `against`: its `wins`, `ties` and
            `losses`, `p`, `p_holm` over all these pairs, and whether the difference is `clear`.
        """
        return pairwise.wilcoxon(self._scores(metric), self._pairs(control), self.alpha)

    @shared_parameters
    def bayesian(
        self, control: str | None = None, metric: str | None = None, rope: float = 0.01
    ) -> pd.DataFrame:
        """Test pairs of methods by the Bayesian signed-rank test (Benavoli et al. 2017).

        Unlike a p-value, it can show that two methods are equivalent in practice.

        Parameters
        ----------
        {control}
        {rope}

        Returns
        -------
        DataFrame
            For each `method` and the one that it is set `against`, the posterior probabilities
            `p_better`, `p_equivalent` and `p_worse`.
        """
        return pairwise.bayesian(self._scores(metric), self._pairs(control), rope)

    @shared_parameters
    def results_table(
        self,
        control: str | None = None,
        metrics: str | Sequence[str] | None = None,
        *,
        rope: float = 0.01,
        digits: int = 3,
        percent: bool = False,
    ) -> ResultsTable:
        """Make the main table of a paper, for export as LaTeX, HTML or CSV.

        Parameters
        ----------
        control : str, default=None
            The method to test the others against. None means the first that was given.
        metrics : str or list of str, default=None
            The metrics to make a table for. None means all of the study's.
        {rope}
        digits : int, default=3
            The number of decimals of a score.
        percent : bool, default=False
            Whether to show scores that lie between 0 and 1 in percent, with two decimals fewer.

        Returns
        -------
        ResultsTable
            Each method's mean and standard deviation on each table, with the best in bold, marks
            against the control, wins, ties and losses, mean ranks, and the signed-rank tests.
        """
        control = control or self.control or self._methods.index[0]
        self._pairs(control)  # an unknown control is refused now, and not when the table is shown
        metrics = [metrics] if isinstance(metrics, str) else metrics or self._metrics
        pools = set(self._methods["pool"])
        shared = f"Every method uses {pools.pop()}." if len(pools) == 1 and all(pools) else ""
        notes = [self._footing(in_full=True) or shared, self._goal_note()]
        return ResultsTable(
            self.results,
            self._methods,
            [self._known(metric) for metric in dict.fromkeys(metrics)],
            control,
            check_number("rope", rope),
            check_count("digits", digits),
            percent,
            list(filter(None, notes)),
        )

    @shared_parameters
    def extend(
        self,
        methods: Methods | None = None,
        *,
        tables: Tables | None = None,
        target: Any = None,
        n_jobs: int | None = 1,
        cache: str | PathLike[str] | None = None,
        progress: bool | None = None,
    ) -> Self:
        """Add methods or tables, without fitting anything again that has been fitted.

        Parameters
        ----------
        {more_methods}
        tables : str, path-like, list or dict, default=None
            The tables to add, as for `compare_tables`.
        {target}
        {running}

        Returns
        -------
        Ranking
            A new result, equal to that of comparing them all at once. This one is unchanged.
        """
        sources = {} if tables is None else as_sources(tables, target)
        runner = Runner(n_jobs, cache, progress)
        return self._of_study(self.study.extended(methods, sources, runner))

    def _of_study(self, study: Study) -> Self:
        return replace(self, study=study)

    def figure(self) -> Any:
        """Plot the critical-difference diagram.

        Returns
        -------
        matplotlib.figure.Figure
            The chart.
        """
        differ = bool(self.friedman["p"] < self.alpha)
        return figures.critical_difference(
            self.leaderboard["mean_rank"], self.critical_difference, differ, self._footing()
        )

    @cached_property
    def _metrics(self) -> list[str]:
        """The requested metrics. If there are none and a class is rare, one is added for it."""
        return [*self.study.design.metrics, *["balanced_accuracy"] * bool(self._with_rare_class)]

    @property
    def _numbers(self) -> dict[str, TableScores]:
        return {name: result._numbers for name, result in self.results.items()}

    @cached_property
    def _with_rare_class(self) -> list[str]:
        return [name for name, table in self._numbers.items() if table.rare.measures]

    def _known(self, metric: str) -> str:
        if metric not in self._metrics:
            raise ValueError(f"{metric!r} is not among {self._metrics}. Add it with rescore.")
        return metric

    def _scores(self, metric: str | None) -> pd.DataFrame:
        metric, methods = self._known(metric or self._metrics[0]), list(self.study.methods)
        means = [
            [one.values(name, metric).mean() for name in methods] for one in self._numbers.values()
        ]
        return pd.DataFrame(means, list(self.results), methods).rename_axis(
            index="table", columns="method"
        )

    def _pairs(self, control: str | None) -> list[pairwise.Pair]:
        return pairwise.pairs_of(self.ranks.mean().sort_values(kind="stable").index, control)

    @cached_property
    def _methods(self) -> pd.DataFrame:
        """A table that describes each method's pool."""
        methods = list(self.study.methods)
        shares = [[one.training_share(name) for name in methods] for one in self._numbers.values()]
        columns = {
            "pool": [self._pools[name] for name in methods],
            "training_share": pd.DataFrame(shares).mean().to_numpy(),
        }
        return pd.DataFrame(columns, pd.Index(methods, name="method"))

    def _footing(self, in_full: bool = False) -> str:
        scored = self.scores.notna().any()
        best_first = self._methods["training_share"][scored].reindex(self.leaderboard.index)
        return unequal_footing(self._pools, dict(best_first.dropna()), in_full)

    def _first_error(self, method: str) -> str:
        errors = (
            f"{name}: {result.error}"
            for name, table in self.study.tables.items()
            for result in table.results[method]
            if result.error
        )
        return next(errors, "")

    def _summary(self) -> pd.DataFrame:
        board = self.leaderboard.reset_index()
        forms = dict.fromkeys(self._metrics, "{:.4f}")
        forms |= {"mean_rank": "{:.2f}", "wins": "{}", "training_share": "{:.0%}"}
        for column, form in forms.items():
            board[column] = board[column].map(form.format, "ignore").fillna("").astype(str)
        if set(board["training_share"]) <= {"100%", ""}:
            board["training_share"] = ""
        titles = {"mean_rank": "mean rank", "training_share": "training rows"}
        return board.loc[:, (board != "").any()].rename(columns=titles)

    def _notes(self) -> list[str]:
        notes = [
            f"Check {name}: {warning}"
            for name, table in self.study.tables.items()
            for warning in table.warnings
        ]
        if copies := [
            f"{name} ({n:,})" for name, one in self.results.items() if (n := one.n_copies)
        ]:
            notes.append(f"Duplicate rows stay on one side of every split: {some(copies)}.")
        if rare := self._with_rare_class:
            notes.append(
                f"A class is rare in {some(rare, 6)}, so the table adds balanced_accuracy, which "
                "counts every class alike."
            )
        if silent := [
            name for name, one in self._numbers.items() if any(one.never_predicted.values())
        ]:
            fix = (
                " To decide for all classes alike, pass scoring='balanced_accuracy' and "
                "decision_rule=True (--scoring balanced_accuracy --decision-rule)."
            )
            notes.append(
                f"In {some(silent, 6)}, a method never predicts one of the classes."
                + (fix if self.study.design.goal is None else "")
            )
        return [*notes, *filter(None, [self._goal_note()])]

    def _method_note(self) -> str:
        return (
            f"Friedman's test over {len(self.ranks)} tables gives p = {self.friedman['p']:.2g}. If "
            f"that is under {self.alpha:g}, methods whose mean ranks are more than "
            f"{self.critical_difference:.2f} apart differ, by Nemenyi's test. A method that failed "
            "on a table comes last there. The signed-rank tests of pairs weigh the sizes of the "
            "differences too, so with few tables they can disagree with the ranks."
        )

    def _sections(self) -> dict[str, Any]:
        tables = [
            [
                name,
                *one.validation.table.shape,
                len(one.validation.classes),
                one.target,
                one.left_out,
            ]
            for name, one in self.study.tables.items()
        ]
        about = pd.DataFrame(
            tables, None, ["table", "rows", "features", "classes", "target", "left out"]
        )
        top = self.leaderboard.index[0] if len(self.study.methods) > MOST_IN_PAIRS else None
        return {
            "Mean ranks": self.figure(),
            "Scores on each table": self.results_table(),
            "Methods in pairs": self.wilcoxon(top).join(self.bayesian(top)).reset_index(),
            "The tables": about.loc[:, (about != "").any()],
        }
