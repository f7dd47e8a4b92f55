"""The command that fits one method on a table and saves it."""

import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import fill
from typing import Any

import click
import numpy as np
import pandas as pd
from sklearn.base import clone

from ..catalogue import make
from ..combiners.reject.option import Rejector
from ..core.dataset import Dataset
from ..core.rare_classes import rare_class, warn_if_never_predicted
from ..core.threads import one_blas_thread
from ..data.encoding.labels import as_labels, number_labels, positions
from ..data.task import Task
from ..decisions import Assessment, DecisionRule, Goal, GoalClassifier, assess
from ..decisions.assessment.page import number, percent
from ..persistence.new_rows import remember_file, row_names
from ..persistence.saving import save
from ..study.comparison.set_aside import set_aside
from ..typing import Array
from .options import (
    NEW_FILE,
    check_output,
    learning,
    read_task_and_file,
    reading,
    settings,
    stating_goal,
)

TEST_SHARE = 0.2


@click.command()
@learning
@click.option("--method", default="auto", metavar="ID", help="One from the methods command.")
@click.option(
    "--set",
    "pairs",
    multiple=True,
    metavar="NAME=VALUE",
    help="A parameter of the method. Repeatable.",
)
@stating_goal
@click.option(
    "--abstain-cost",
    type=click.FloatRange(0),
    metavar="AMOUNT",
    help="The cost of giving no answer. The model abstains where any answer would cost more.",
)
@click.option("-o", "--output", required=True, type=NEW_FILE, help="Where to save the model.")
@click.option(
    "--report",
    type=NEW_FILE,
    help="Also write an HTML report, from a second fit that holds out a fifth of the rows.",
)
@reading
def fit(
    file: Path, method: str, pairs: tuple[str, ...], output: Path, report: Path | None,
    abstain_cost: float | None, time_ordered: bool, group_copies: bool, seed: int, jobs: int,
    **options: Any,
) -> None:  # fmt: skip
    """Fit one method on all of FILE, and save the model.

    With --cost or --scoring, the saved model gives the answers that serve that goal.
    """
    check_output(output, file)
    check_output(report, file)
    if report and report.resolve() == output.resolve():
        raise ValueError("The report would overwrite the model. Give them different names.")
    model = make(method, **{"random_state": seed, "n_jobs": jobs} | settings(pairs))
    stated = {name: options.pop(name) for name in ("scoring", "positive", "costs")}
    task, read = read_task_and_file(file, options, group_copies)
    classes, y = number_labels(as_labels(task.y))
    goal = Goal.of(classes, **stated, abstain_cost=abstain_cost)
    model = with_goal(model, goal, seed) if goal.is_stated else model
    training = Training(task, time_ordered, group_copies, seed)

    remember_file(training.fit(model), task)
    save(model, output)
    if (tried := getattr(getattr(model, "estimator_", model), "leaderboard_", None)) is not None:
        counts = {"rows": "{:,.0f}".format}
        table = tried.to_string(formatters=counts, float_format="{:.3f}".format, na_rep="")
        click.echo(f"{table}\n", err=True)
    if isinstance(model, GoalClassifier) and model.goal_.moves_decisions:
        click.echo(f"{fill(describe_rule(model), 100)}\n", err=True)
    click.echo(f"Saved {method} to {output}.", err=True)

    is_ruled = goal.moves_decisions or getattr(model, "threshold_", None) is not None
    if report:
        assessment = training.assess(model, row_names(read, task.id_column))
        assessment.to_html(report, title=f"Predicting {task.y.name} in {file.name}")
        click.echo(f"\n{assessment}\n\nWrote the report to {report}.", err=True)
        if not is_ruled:
            warn_if_never_predicted(classes, assessment.scored.y, assessment.answers)
    elif not (is_ruled or hasattr(model, "leaderboard_") or isinstance(model, Rejector)):
        training.check_rare_classes(model, classes, y)


def with_goal(model: Any, goal: Goal, seed: int) -> Any:
    """The model with the goal as its own parameters, or else inside a decision rule."""
    stated = {name: value for name, value in goal.params.items() if value is not None}
    if goal.abstain_cost is not None:
        stated["abstain_cost"] = goal.abstain_cost
    if isinstance(model, Rejector):
        if goal.abstain_cost is not None:
            raise ValueError("This method abstains by its own rule. Drop --abstain-cost.")
        return model.set_params(estimator=with_goal(model.estimator, goal, seed))
    if isinstance(model, GoalClassifier) and set(stated) <= set(model.get_params(deep=False)):
        return model.set_params(**stated)
    # A positive class alone changes no answer, and is only kept for the report.
    calibration = None if set(stated) == {"positive"} else "sigmoid"
    return DecisionRule(model, **stated, calibration=calibration, random_state=seed)


def describe_rule(model: GoalClassifier) -> str:
    goal, decision = model.goal_, model.decision_
    text = f"The goal is {goal.describe()}."
    if decision is not None and decision.threshold is not None:
        label = goal.classes.tolist()[decision.positive]
        text += f" The answer is {label!r} from a probability of {percent(decision.threshold)}."
    if scores := getattr(model, "held_out_scores_", None):
        name, sign = (goal.name, 1) if goal.costs is None else ("the cost per row", -1)
        text += (
            f" On held-out rows, {name} is {number(sign * scores['decision rule'])}, against "
            f"{number(sign * scores['most probable class'])} for the most probable class."
        )
    return text


@dataclass(frozen=True)
class Training:
    """A table, and what every split of it has to respect."""

    task: Task
    time_ordered: bool
    group_copies: bool
    seed: int

    def fit(self, model: Any, rows: Array | slice = slice(None)) -> Any:
        X, y, groups = self._part(rows)
        dataset = Dataset.of(X, y, groups=groups, group_copies=self.group_copies)
        with one_blas_thread():
            return model.fit_dataset(replace(dataset, gap=0) if self.time_ordered else dataset)

    def assess(self, model: Any, row_names: pd.Index) -> Assessment:
        twin, test = self._fit_without_test_rows(model)
        X, y, groups = self._part(test)
        report = assess(
            twin, X.set_axis(row_names[X.index]), y, groups=groups, random_state=self.seed
        )
        note = (
            f"The test rows are {'the last ' * self.time_ordered}{len(test):,} rows, held out from "
            "a second fit of the same method. The saved model is fitted on all the rows."
        )
        return replace(report, source=note)

    def check_rare_classes(self, model: Any, classes: Array, y: Array) -> None:
        """On held-out rows, since a forest names every class among its own training rows."""
        if rare_class(np.bincount(y)) is not None:
            twin, test = self._fit_without_test_rows(model)
            answers = positions(twin.labels_from(twin.predict_proba(self._part(test)[0])), classes)
            warn_if_never_predicted(classes, y[test], answers)

    def _fit_without_test_rows(self, model: Any) -> tuple[Any, Array]:
        task = self.task
        working, test = set_aside(
            task.y,
            TEST_SHARE,
            X=task.X if self.group_copies else None,
            groups=task.groups,
            time_ordered=self.time_ordered,
            random_state=self.seed,
        )
        with warnings.catch_warnings(action="ignore"):  # the first fit has given them
            return self.fit(clone(model), working), test

    def _part(self, rows: Array | slice) -> tuple[Any, Any, Any]:
        X, y, groups = self.task.X, self.task.y, self.task.groups
        return X.iloc[rows], y.iloc[rows], None if groups is None else groups.iloc[rows]
