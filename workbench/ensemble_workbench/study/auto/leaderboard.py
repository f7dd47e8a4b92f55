"""What was tried and how it scored, as plain lines that can be saved."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from ...core.dataset import Dataset
from ...core.outputs import HeldOut
from ...decisions import Goal, rare_class
from ...typing import Array
from .race import Race
from .ranking import goal_score, log_loss, squared_errors, steers

Line: TypeAlias = dict[str, Any]
FIRST, LAST = ["tried", "kind", "accuracy", "squared error"], ["share", "verdict"]


def as_table(lines: list[Line]) -> pd.DataFrame:
    others = [key for line in lines for key in line if key not in FIRST + LAST]
    return pd.DataFrame(lines, columns=[*FIRST, *dict.fromkeys(others), *LAST]).set_index("tried")


def blend_lines(
    proba: dict[str, Array], tested: Dataset, verdicts: dict[str, str], winner: str, goal: Goal
) -> list[Line]:
    return [
        {"tried": name, "kind": "ensemble", "verdict": verdicts[name]}
        | _figures(proba[name], tested, goal)
        for name in sorted(verdicts, key=lambda name: name != winner)
    ]


def candidate_lines(held: HeldOut, race: Race, shares: dict[str, float]) -> list[Line]:
    """Those in the record, the best first; then those dropped on the way; then the untried."""

    def line(name: str) -> Line:
        found: Line = {"tried": name, "kind": "learner"}
        found["verdict"] = race.verdicts.get(name, "not needed")
        if name not in race.trials:
            return found
        if name in shares:
            is_refitted = race.final[name].n_rows == len(race.dataset)
            found["verdict"] = "in use" if is_refitted else "in use, but not refitted on all rows"
        trial = race.trials[name][-1]
        if name in held.names:
            found |= _figures(held.proba[:, held.names.index(name)], held.sample, race.goal)
        else:
            found |= _figures(trial.proba, race.tested, race.goal)
        return found | {"rows": trial.n_rows, "share": shares.get(name, 0.0)}

    def place(line: Line) -> tuple[bool, int, float]:
        return line["tried"] not in held.names, -line.get("rows", 0), line.get("log loss", 0)

    return sorted(map(line, race.candidates), key=place)


def _figures(proba: Array, tested: Dataset, goal: Goal) -> dict[str, float]:
    per_row = [proba.argmax(axis=1) == tested.y, squared_errors(proba, tested.y)]
    accuracy, squared = np.average(per_row, axis=1, weights=tested.weight).tolist()
    figures = {"accuracy": accuracy, "squared error": squared, "log loss": log_loss(proba, tested)}
    if not steers(goal) and rare_class(tested.class_weights) is not None:
        y, weight, focus = tested.y, tested.weight, goal.focus(tested.class_weights)
        figures["balanced accuracy"] = goal.score(y, proba, weight, metric="balanced_accuracy")
        if tested.class_weights[focus]:
            precision = average_precision_score(y == focus, proba[:, focus], sample_weight=weight)
            figures["average precision"] = float(precision)
    if steers(goal):
        name, score = goal.name, goal_score(goal, proba, tested)
        if name.startswith("neg_"):  # a cost or a loss is shown as such, like those beside it
            name, score = name.removeprefix("neg_").replace("_", " "), 0 - score
        figures.setdefault(name, score)
    return figures
