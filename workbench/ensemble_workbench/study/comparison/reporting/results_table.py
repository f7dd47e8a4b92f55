"""The main table of a paper: tables by methods, with the tests against a control."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ....core.scoring import limits_of
from ....utils.files import to_csv
from ..docstrings import shared_parameters
from ..result import Comparison
from ..statistics import pairwise
from ..statistics.significance import holm
from .markup import Target, paragraph, template, written
from .results_layout import PREAMBLE, Block, Cell, as_latex, as_text


@dataclass(frozen=True, eq=False, repr=False)
class ResultsTable:
    """Tables by methods for each metric, as `Ranking.results_table` returns it.

    It prints as text, and shows as HTML in a notebook.

    Parameters
    ----------
    results : dict
        Each table's `Comparison`.
    methods : DataFrame
        A row for each method, with its `pool` and `training_share`.
    metrics : list of str
        The metrics to show.
    control : str
        The method that the others are tested against.
    rope : float
        The region of practical equivalence.
    digits : int
        The number of decimals of a score.
    percent : bool
        Whether scores that lie between 0 and 1 are shown in percent.
    notes : list of str
        What the reader must know of the study, such as a difference between the methods' pools.

    Attributes
    ----------
    cells : DataFrame
        A row for each metric, table and method: the `mean` and `std` over the folds, and how it
        stands `against_control` by the corrected resampled t-test.
    summary : DataFrame
        A row for each metric and method: its mean rank, its wins, ties and losses against the
        control, and Wilcoxon's and the Bayesian signed-rank test.
    """

    results: Mapping[str, Comparison]
    methods: pd.DataFrame
    metrics: Sequence[str]
    control: str
    rope: float
    digits: int
    percent: bool
    notes: Sequence[str]

    @cached_property
    def cells(self) -> pd.DataFrame:
        parts = {
            (metric, table): self._cells_of(result, metric)
            for metric in self.metrics
            for table, result in self.results.items()
        }
        return pd.concat(parts, names=["metric", "table", "method"])

    @cached_property
    def summary(self) -> pd.DataFrame:
        parts = {metric: self._summary_of(metric) for metric in self.metrics}
        return pd.concat(parts, names=["metric", "method"])

    @shared_parameters
    def to_latex(self, path: Target = None, standalone: bool = False) -> str:
        """Export a LaTeX `table` for each metric. They need the booktabs and graphicx packages.

        Parameters
        ----------
        {path}
        standalone : bool, default=False
            Whether to write a whole document, which compiles as it is.

        Returns
        -------
        str
            The LaTeX source.
        """
        notes = self._notes("in bold")
        text = "\n".join(as_latex(block, self._headings, notes) for block in self._blocks)
        return written(f"{PREAMBLE}{text}\\end{{document}}\n" if standalone else text, path)

    @shared_parameters
    def to_html(self, path: Target = None, title: str = "Results") -> str:
        """Export the tables as one page that needs no network and runs no script.

        Parameters
        ----------
        {path}
        title : str, default="Results"
            The heading of the page.

        Returns
        -------
        str
            The HTML source.
        """
        document = template("results_table.html").module.document
        return written(str(document(title, *self._html_parts)), path)

    @shared_parameters
    def to_csv(self, path: Target = None) -> str:
        """Export the unrounded figures, with a row for each metric, table and method.

        Each row has the columns of `cells`, the method's pool, and the columns of `summary`.

        Parameters
        ----------
        {path}

        Returns
        -------
        str
            The text of the file.
        """
        rows = self.cells.reset_index().join(self.methods["pool"], on="method")
        return written(to_csv(rows.join(self.summary, on=["metric", "method"])), path)

    def __repr__(self) -> str:
        tables = [as_text(block, self._headings) for block in self._blocks]
        return "\n\n".join([*tables, paragraph(" ".join(self._notes("marked *")))])

    def _repr_html_(self) -> str:
        return str(template("results_table.html").module.tables(*self._html_parts))

    @property
    def _html_parts(self) -> tuple[Any, ...]:
        return self._blocks, self._headings, [" ".join(self._notes("in bold"))]

    @property
    def _first(self) -> Comparison:
        return next(iter(self.results.values()))

    @property
    def _pairs(self) -> list[pairwise.Pair]:
        return pairwise.pairs_of(self.methods.index, self.control)

    @property
    def _headings(self) -> list[str]:
        return [f"{one} (control)" if one == self.control else one for one in self.methods.index]

    def _cells_of(self, result: Comparison, metric: str) -> pd.DataFrame:
        names, numbers = list(self.methods.index), result._numbers
        folds = pd.DataFrame({name: numbers.values(name, metric) for name in names})
        cells = pd.DataFrame({"mean": folds.mean(skipna=False), "std": folds.std(skipna=False)})
        differences = {a: result.difference(a, b, metric) for a, b in self._pairs}
        p = holm(np.array([one.p for one in differences.values()]))
        signs = ["better" if one.mean > 0 else "worse" for one in differences.values()]
        marks = pd.Series(np.where(p < result.alpha, signs, ""), list(differences))
        return cells.assign(
            against_control=marks.reindex(names, fill_value=""),
            t_test_p_holm=pd.Series(p, list(differences)),
            training_rows=[numbers.training_rows(name) for name in names],
        )

    def _grid(self, metric: str, column: str) -> pd.DataFrame:
        """One column of `cells`, as tables by methods."""
        values = self.cells.xs(metric)[column].to_numpy().reshape(len(self.results), -1)
        return pd.DataFrame(values, list(self.results), self.methods.index)

    def _summary_of(self, metric: str) -> pd.DataFrame:
        scores, marks = self._grid(metric, "mean"), self._grid(metric, "against_control")
        wilcoxon = pairwise.wilcoxon(scores, self._pairs, self._first.alpha).droplevel("against")
        others = marks.drop(columns=self.control)
        # No test can be run against a failure, which must not pass for a tie.
        lead = scores.notna().astype(int).sub(scores[self.control].notna().astype(int), axis=0)
        others = others.mask(lead > 0, "better").mask(lead < 0, "worse")
        counts = wilcoxon[["wins", "ties", "losses"]].assign(
            significant_wins=(others == "better").sum(),
            significant_losses=(others == "worse").sum(),
        )
        means = {
            "mean_score": scores.mean(skipna=False),
            "mean_rank": pairwise.ranks(scores).mean(),
        }
        return (
            pd.DataFrame(means)
            .join(counts.astype("Int64"))
            .assign(wilcoxon_p_holm=wilcoxon["p_holm"])
            .join(pairwise.bayesian(scores, self._pairs, self.rope).droplevel("against"))
        )

    @cached_property
    def _blocks(self) -> list[Block]:
        return list(map(self._block, self.metrics))

    def _block(self, metric: str) -> Block:
        scorer = self._first.validation.metrics.get(metric, metric)
        in_percent = self.percent and limits_of(scorer) == (0, 1)
        scale, digits = (100, max(self.digits - 2, 0)) if in_percent else (1, self.digits)
        means, deviations = (scale * self._grid(metric, column) for column in ("mean", "std"))
        marks, tables = self._grid(metric, "against_control"), {}
        for table in self.results:
            row = _with_best(means.loc[table], digits, max)
            tables[table] = [
                cell._replace(
                    deviation=f"{std:.{digits}f}" * (std == std), against_control=str(mark)
                )
                for cell, std, mark in zip(
                    row, deviations.loc[table], marks.loc[table], strict=True
                )
            ]
        summary = self.summary.xs(metric)
        rows = {
            "Mean": _with_best(scale * summary["mean_score"], digits, max),
            "Mean rank": _with_best(summary["mean_rank"], 2, min),
        }
        for method, one in summary.iterrows():
            for title, text in _tests_as_text(one, len(tables), method == self.control).items():
                rows.setdefault(title, []).append(Cell(text))
        return Block(f"{metric} (%)" if in_percent else metric, tables, rows)

    def _notes(self, best: str) -> list[str]:
        n_folds = sorted({len(result.folds) for result in self.results.values()})
        folds = f"{n_folds[0]}" if len(n_folds) == 1 else f"{n_folds[0]} to {n_folds[-1]}"
        in_points = f" ({100 * self.rope:g} in percent)" * self.percent
        return [
            f"Mean ± standard deviation over {folds} folds; higher is better, and the best is "
            f"{best}.",
            f"↑ and ↓: significantly better and worse than the control, {self.control}, by the "
            f"corrected resampled t-test at level {self._first.alpha:g}, with Holm's adjustment "
            "within each row.",
            "Wins, ties, losses and both signed-rank tests set each method against the control. "
            f"The Bayesian test counts a difference of up to {self.rope:g}{in_points} as "
            "equivalent.",
            *["A method with no score on a data set loses there."]
            * int(self.cells["mean"].hasnans),
            *self.notes,
        ]


def _with_best(values: Any, digits: int, best: Any) -> list[Cell]:
    """All that print like the best count as the best."""
    top = f"{best(values.dropna(), default=np.inf):z.{digits}f}"
    texts = [f"{value:z.{digits}f}" if value == value else "n/a" for value in values]
    return [Cell(text, is_best=text == top) for text in texts]


def _tests_as_text(tests: pd.Series, n_tables: int, is_control: bool) -> dict[str, str]:
    one = tests.astype("Float64").fillna(0)
    better, worse, p = one["significant_wins"], one["significant_losses"], one["wilcoxon_p_holm"]
    texts = {
        "Wins/ties/losses": "{:.0f}/{:.0f}/{:.0f}".format(*one[["wins", "ties", "losses"]]),
        "Significant wins/ties/losses": f"{better:.0f}/{n_tables - better - worse:.0f}/{worse:.0f}",
        "Wilcoxon p (Holm)": f"{p:.3f}" if p >= 0.001 else "<0.001",
        "P(better/equivalent/worse)": "{:.2f}/{:.2f}/{:.2f}".format(
            *one[["p_better", "p_equivalent", "p_worse"]]
        ),
    }
    return dict.fromkeys(texts, "") if is_control else texts
