"""Choose how to combine the candidates, by cross-validation on their out-of-fold record."""

from typing import Any

import numpy as np

from ...combiners import LogOpinionPool, StackingC, WeightedAverage
from ...core.dataset import Dataset
from ...core.members import Members
from ...core.outputs import HeldOut
from ...core.roles import Combiner
from ...core.roles.combiner import normalised
from ...core.run import Run
from ...core.splits import inner_folds
from ...decisions import Goal
from ...ensemble import Ensemble
from ...selectors import CaruanaSelection
from ...typing import Array
from ...utils.warning_filter import ignoring
from ..blend.methods import search_scoring
from .ranking import FEWEST_FOR_LOG_LOSS, LOW_FLOOR, Score, steers

N_FOLDS = 5
CLEAR_LEAD = 1.0  # standard errors
GOAL_STEPS = 7  # few, since each step tunes a threshold for each member


def finalists(goal: Goal, n_rows: int, may_stack: bool) -> dict[str, Ensemble]:
    """The steadiest first. Which one member looks best is largely luck, so it does not lead."""

    def greedy(**settings: Any) -> Ensemble:
        return Ensemble(selector=CaruanaSelection(**settings), combiner=WeightedAverage())

    found = {
        "mean of the best few": greedy(n_init=5, n_steps=0),
        "log pool": Ensemble(combiner=LogOpinionPool()),
        "best member": greedy(n_steps=0),
        "greedy blend": greedy(),
    }
    if n_rows >= FEWEST_FOR_LOG_LOSS:
        found["log pool with a low floor"] = Ensemble(combiner=LogOpinionPool(floor=LOW_FLOOR))
    if may_stack:
        found["StackingC"] = Ensemble(selector=CaruanaSelection(), combiner=StackingC())
    if steers(goal):
        # Between many classes, tuning the rule for a metric is too slow to repeat at every step.
        is_quick = len(goal.classes) == 2 or goal.costs is not None or goal.positive is not None
        scorer = search_scoring(goal) if is_quick else goal.scorer()
        found["greedy blend for the goal"] = greedy(scoring=scorer, n_steps=GOAL_STEPS)
    return found


def cross_validate(
    finalists: dict[str, Ensemble], members: Members, held: HeldOut, run: Run
) -> tuple[dict[str, Array], Dataset]:
    """Each finalist's probabilities on rows that had no part in its weights, and those rows."""
    proba, tested = dict[str, Array](), held.sample
    try:
        folds = inner_folds(held.sample, N_FOLDS, run.branch("finals").seed)
    except ValueError:  # the record is of one group, or of a row or two
        return proba, tested
    for name, finalist in finalists.items():
        proba[name], tested = finalist.cross_predict(members, held, folds, run)
    return proba, tested


def frozen(fitted: Ensemble) -> tuple[dict[str, float], Combiner]:
    """The members' shares, and a combiner that holds the learnt weights as parameters.

    A rebuilt winner then needs neither a selector nor, unless it stacks, a record.
    """
    names, combiner = fitted.members_.names, fitted.combiner_

    def by_name(values: Any) -> dict[str, float]:
        return dict(zip(names, values.tolist(), strict=True))

    if isinstance(combiner, LogOpinionPool):
        exponents = combiner.of_needed_members(combiner.coef_, 0)
        pool = LogOpinionPool(weights=by_name(exponents), floor=combiner.floor)
        return by_name(normalised(exponents)), pool
    shares = by_name(normalised(np.asarray(fitted.members_.weights)))
    return shares, StackingC() if combiner.trained else WeightedAverage(weights=shares)


def choose(proba: dict[str, Array], tested: Dataset, goal: Goal) -> tuple[str, dict[str, str]]:
    """The winner by its loss. Under a goal, it then has to hold its place by the goal's metric."""
    winner, verdicts = judge({name: Score.by_loss(one, tested) for name, one in proba.items()})
    if not steers(goal):
        return winner, verdicts
    order = dict.fromkeys([winner, *proba])
    with ignoring():  # a block of rows may lack a class
        scores = {name: Score.by_goal(proba[name], tested, goal) for name in order}
        return judge(scores, f"no other blend is clearly better by {goal.name}")


def judge(
    scores: dict[str, Score], reason: str = "no other blend is clearly better"
) -> tuple[str, dict[str, str]]:
    """The winner, and a verdict on each. An earlier one yields only to a clear gain."""
    winner, *others = scores
    verdicts = {winner: f"won: {reason}"}
    for name in others:
        if (lead := scores[name].lead_over(scores[winner])) > CLEAR_LEAD:
            verdicts[name] = f"won: {lead:.1f} standard errors better than {winner}"
            verdicts[winner], winner = f"beaten by {name}", name
        else:
            verdicts[name] = f"not clearly better than {winner}"
    return winner, verdicts
