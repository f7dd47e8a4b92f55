"""What was tried and how it fared, as plain lines that can be saved."""

from typing import Any, TypeAlias

from ...core.outputs import HeldOut
from .finals import Score
from .trials import Trials

COLUMNS = ["tried", "kind", "accuracy", "squared error", "share", "verdict"]
Line: TypeAlias = dict[str, Any]


def ensemble_lines(scores: dict[str, Score], verdicts: dict[str, str], winner: str) -> list[Line]:
    return [
        {"tried": name, "kind": "ensemble", "verdict": verdicts[name]}
        | (scores[name].figures() if scores else {})
        for name in sorted(verdicts, key=lambda name: name != winner)
    ]


def member_lines(held: HeldOut, trials: Trials, shares: dict[str, float]) -> list[Line]:
    def verdict(name: str) -> str:
        if name not in shares:
            return "not needed"
        return "in use" if name in trials.refitted else "in use, but not refitted on all rows"

    tried: list[Line] = [
        {"tried": name, "kind": "learner", "share": shares.get(name, 0.0), "verdict": verdict(name)}
        | Score.of(held.proba[:, t], held.sample).figures()
        for t, name in enumerate(held.names)
    ]
    untried = [
        {"tried": name, "kind": "learner", "verdict": why} for name, why in trials.untried.items()
    ]
    return [*sorted(tried, key=lambda line: line["squared error"]), *untried]
