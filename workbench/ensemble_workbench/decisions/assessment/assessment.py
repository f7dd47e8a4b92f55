"""The numbers of one model's report, as plain data."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from ...core.parts import check_share
from ...typing import Array
from ...utils.files import write_atomically
from ..confusion import class_metric, confusion_matrix, matrix_metric
from ..decision import Decision
from ..goal import ABSTAIN, COST, Goal
from .intervals import UNDEFINED, Estimate, Sampling
from .page import as_html, as_text
from .ranking import ScoredRows


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    """How one model does on test rows. `assess` returns it, and a notebook shows it as a page.

    Intervals are at 95%, and cover the chance in which rows were tested. Rows of one group, and
    duplicate rows, count as one draw. Where the model abstains, the measures of its answers are
    those of the decided rows, and so are their baselines.

    Parameters
    ----------
    scored : ScoredRows
        The test rows' classes and probabilities.
    answers : ndarray of shape (n_samples,)
        The model's answers as positions among the classes, with -1 for an abstention.
    threshold : float or None
        The probability from which the answer is the positive class, if answers follow a threshold.
    table : DataFrame or None
        The test rows, for showing the worst mistakes.
    importances : DataFrame or None
        For each column, how much shuffling it worsens the Brier score.
    reasons : DataFrame or None
        The main reasons for the worst mistakes, indexed by position.
    target : str or None
        The name of the target column.
    source : str or None
        A sentence on where the test rows come from.
    notes : list of str
        Cautions, which stand at the top of the page.
    positions : ndarray of shape (n_samples,) or None
        Where the scored rows lie among the test rows, of which those of weight 0 are not scored.

    Attributes
    ----------
    measures : DataFrame
        A row for each measure, with its `value`, its interval from `low` to `high`, and the
        `baseline`: the best that one answer for all rows achieves.
    confusion : DataFrame
        The weight of the rows by true class and answer.
    by_class : DataFrame
        Each class's rows, recall and precision, with intervals.
    curves : DataFrame
        At each threshold on the positive class's probability: the share of rows `flagged`, the
        `recall`, `false_positive_rate`, `precision`, `lift`, and the `cost` per row.
    calibration : DataFrame
        For bins of rows, the `predicted` and the `observed` share of the positive class.
    positive : label
        The class that the curves, the precision and the recall are about.
    """

    scored: ScoredRows
    answers: Array
    threshold: float | None = None
    table: pd.DataFrame | None = None
    importances: pd.DataFrame | None = None
    reasons: pd.DataFrame | None = None
    target: str | None = None
    source: str | None = None
    notes: list[str] = field(default_factory=list)
    positions: Array | None = None
    rows_name: ClassVar[str] = "test rows"  # what the summary calls them

    @classmethod
    def of(
        cls,
        goal: Goal,
        y: Array,
        proba: Array,
        weight: Array | None = None,
        decision: Decision | None = None,
        answers: Array | None = None,
        units: Array | None = None,
        **context: Any,
    ) -> Self:
        """Assess predictions that were made already.

        Parameters
        ----------
        goal : Goal
            The classes, and what counts.
        y : ndarray of shape (n_samples,)
            The true classes, as positions in `goal.classes`.
        proba : ndarray of shape (n_samples, n_classes)
            The model's probabilities, after any calibration.
        weight : ndarray of shape (n_samples,), default=None
            The weight of each row, above 0.
        decision : Decision, default=None
            The model's rule. None means the most probable class.
        answers : ndarray of shape (n_samples,), default=None
            Its answers as positions, with -1 for an abstention. None takes them from the rule.
        units : ndarray of shape (n_samples,), default=None
            Numbers from 0 that are equal for the rows of a group.
        **context : dict
            The `table` of the rows, the `importances`, the `target`'s name, and `notes`.

        Returns
        -------
        Assessment
            The report.
        """
        y, rule = y.astype(np.int64), decision or Decision()
        sampling = Sampling(np.ones(len(y)) if weight is None else weight, units)
        positive = goal.focus(np.bincount(y, sampling.weight, len(goal.classes)))
        answers = rule.answers(proba) if answers is None else answers
        threshold = rule.threshold if rule.positive == positive else None
        if len(goal.classes) == 2 and threshold is None:
            threshold = 0.5 if rule.threshold is None else 1 - rule.threshold
            differs = (proba[:, positive] > threshold) != (answers == positive)
            if (differs & (answers != ABSTAIN) & ~np.isclose(proba[:, positive], threshold)).any():
                threshold = None  # the model decides in some way of its own
        return cls(ScoredRows(goal, y, proba, positive, sampling), answers, threshold, **context)

    def at(self, threshold: float) -> Self:
        """Assess the same probabilities under another threshold. The model is not changed.

        Parameters
        ----------
        threshold : float
            The probability from which the answer is the positive class.

        Returns
        -------
        Assessment
            The report for those answers.
        """
        threshold, scored = check_share("threshold", threshold), self.scored
        answers = Decision(None, scored.positive, threshold, self.goal.costs).answers(scored.proba)
        answers[self.answers == ABSTAIN] = ABSTAIN
        return replace(self, answers=answers, threshold=threshold, reasons=None)

    @property
    def goal(self) -> Goal:
        return self.scored.goal

    @property
    def positive(self) -> Any:
        return self.goal.classes.tolist()[self.scored.positive]

    @property
    def curves(self) -> pd.DataFrame:
        return self.scored.curves

    @property
    def calibration(self) -> pd.DataFrame:
        return self.scored.calibration

    @cached_property
    def confusion(self) -> pd.DataFrame:
        labels, weight = self.goal.classes.tolist(), self.scored.sampling.weight
        n = len(labels)
        matrix = confusion_matrix(self.scored.y, self.answers % (n + 1), n + 1, weight)[:n]
        table = pd.DataFrame(
            matrix.astype(np.int64) if (weight == 1).all() else matrix,
            pd.Index(labels, name="truth"),
            pd.Index([*labels, "(abstains)"], name="answer"),
        )
        return table if self._abstains else table.iloc[:, :n]

    @cached_property
    def by_class(self) -> pd.DataFrame:
        lines = [
            (np.count_nonzero(self.scored.y == c), *self._recall(c), *self._precision(c))
            for c in range(len(self.goal.classes))
        ]
        columns = [name + end for name in ("recall", "precision") for end in ("", "_low", "_high")]
        return pd.DataFrame(lines, pd.Index(self.goal.classes, name="class"), ["rows", *columns])

    @cached_property
    def measures(self) -> pd.DataFrame:
        goal, scored, decided = self.goal, self.scored, self._decided
        # A baseline is for the same rows as its measure: all of them, or only the decided ones.
        overall, shares = self._shares(scored.sampling), self._shares(decided)
        lines: dict[str, tuple[Estimate, float]] = {}
        if goal.costs is not None and goal.abstain_cost is None:
            lines["cost"] = self._cost(), (shares @ goal.costs).min()
        elif goal.costs is not None and goal.abstain_cost is not None:
            lines["cost"] = self._cost(), min((overall @ goal.costs).min(), goal.abstain_cost)
        if self._abstains:
            lines["decision_rate"] = scored.sampling.proportion(self.answers != ABSTAIN), np.nan
        lines["recall"] = self._recall(scored.positive), np.nan
        lines["precision"] = self._precision(scored.positive), shares[scored.positive]
        lines["f1"] = self._of_matrix("f1", shares)
        lines["accuracy"] = decided.proportion(self.answers == scored.y), shares.max()
        lines["balanced_accuracy"] = self._of_matrix("balanced_accuracy", shares)
        lines["roc_auc"] = scored.areas[0], 0.5
        lines["average_precision"] = scored.areas[1], scored.prevalence
        losses = -np.log(scored.proba[np.arange(len(scored.y)), scored.y].clip(np.finfo(float).eps))
        entropy = -overall[overall > 0] @ np.log(overall[overall > 0])
        loss = scored.sampling.mean(losses)
        lines["log_loss"] = loss._replace(low=max(loss.low, 0)), float(entropy)
        if goal.name not in (*lines, COST, "neg_log_loss"):
            lines = {goal.name: self._own_metric(shares)} | lines
        return pd.DataFrame(
            [(*estimate, baseline) for estimate, baseline in lines.values()],
            pd.Index(list(lines), name="measure"),
            ["value", "low", "high", "baseline"],
        )

    def mistakes(self, n: int = 10) -> pd.DataFrame:
        """List the worst mistakes: the dearest kinds in turn, and of each the surest rows first.

        Parameters
        ----------
        n : int, default=10
            How many to list.

        Returns
        -------
        DataFrame
            Indexed by the row's position among the test rows: the `truth`, the `answer`, the
            `probability` that the model gave the true class, and the `cost`.
        """
        y, classes = self.scored.y, self.goal.classes
        rows = np.flatnonzero((self.answers != y) & (self.answers != ABSTAIN))
        truth, answer = y[rows], self.answers[rows]
        table = pd.DataFrame(
            {
                "truth": classes.take(truth),
                "answer": classes.take(answer),
                "probability": self.scored.proba[rows, truth],
                "cost": self.goal.row_costs(truth, answer),
            },
            pd.Index(rows if self.positions is None else self.positions[rows], name="position"),
        ).sort_values(["cost", "probability"], ascending=[False, True], kind="stable")
        turn = table.groupby(["truth", "answer"]).cumcount().to_numpy()
        return table.iloc[np.sort(np.argsort(turn, kind="stable")[:n])]

    def to_html(self, path: str | PathLike[str] | None = None, title: str | None = None) -> str:
        """Write the report as one page that needs no other file.

        Parameters
        ----------
        path : str or path-like, default=None
            The file to write. None only returns the text.
        title : str, default=None
            The heading. None names the target.

        Returns
        -------
        str
            The page.
        """
        page = as_html(self, title, standalone=True)
        if path is not None:
            write_atomically(path, page.encode())
        return page

    def _repr_html_(self) -> str:
        return as_html(self, None, standalone=False)

    def __repr__(self) -> str:
        return as_text(self)

    @property
    def _abstains(self) -> bool:
        return bool((self.answers == ABSTAIN).any())

    @cached_property
    def _decided(self) -> Sampling:
        return self.scored.sampling.only(self.answers != ABSTAIN)

    def _recall(self, c: int) -> Estimate:
        return self._decided.only(self.scored.y == c).proportion(self.answers == c)

    def _precision(self, c: int) -> Estimate:
        return self._decided.only(self.answers == c).proportion(self.scored.y == c)

    def _cost(self) -> Estimate:
        goal, sampling, answers = self.goal, self.scored.sampling, self.answers
        if goal.abstain_cost is None:
            sampling, answers = self._decided, answers.clip(0)
        return sampling.bounded_mean(goal.row_costs(self.scored.y, answers), *goal.cost_range)

    def _shares(self, sampling: Sampling) -> Array:
        """The share of each class."""
        weights = np.bincount(self.scored.y, sampling.weight, len(self.goal.classes))
        return weights / (weights.sum() or np.nan)

    def _of_matrix(self, name: str, shares: Array) -> tuple[Estimate, float]:
        y, answers = self.scored.y, self.answers.clip(0)
        if class_metric(name):  # the positive class against the rest
            y, answers = (y == self.scored.positive) * 1, (answers == self.scored.positive) * 1
            shares = np.array([1 - shares[self.scored.positive], shares[self.scored.positive]])
        metric = matrix_metric(name, positive=1)
        assert metric is not None
        estimate = self._decided.of_matrix(metric, y, answers, signed=name == "matthews_corrcoef")
        if np.isnan(estimate.value):  # it answers no row
            return estimate, np.nan
        one_answer = np.arange(len(shares)) == np.argsort(-shares)[:2, None]
        return estimate, float(metric(shares[:, None] * one_answer[:, None]).max())

    def _own_metric(self, shares: Array) -> tuple[Estimate, float]:
        goal, scored = self.goal, self.scored
        if goal.of_matrix() is not None:
            return self._of_matrix(goal.metric, shares)
        if self._abstains:
            return UNDEFINED, np.nan
        value = goal.score(scored.y, scored.proba, scored.sampling.weight, self.answers)
        return Estimate(value, np.nan, np.nan), np.nan
