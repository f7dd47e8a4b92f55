"""Choose how to select and combine, by cross-validation on the candidates' record."""

from dataclasses import dataclass

import numpy as np
from sklearn.base import clone

from ...combiners import Stacking, WeightedAverage
from ...core.outputs import HeldOut
from ...core.roles import Combiner, StaticSelector
from ...core.run import Run
from ...core.sample import Sample
from ...core.splits import in_row_order, inner_folds
from ...kernels.jit import Array
from ...selectors import CaruanaSelection

N_FOLDS = 5
CLEAR = 1.0  # standard errors


@dataclass(frozen=True, eq=False)
class Finalist:
    selector: StaticSelector
    stacker: Combiner | None = None  # None averages by the selector's weights

    def fit(self, held: HeldOut, run: Run) -> tuple[Array, Array, Combiner]:
        """The members in use, their shares of the selection, and the fitted combiner."""
        selector = clone(self.selector).fit(held, run.branch("selector"))
        kept, shares = held.select(selector.selected_), selector.weights_
        average = WeightedAverage(weights=dict(zip(kept.names, shares.tolist(), strict=True)))
        combiner = average if self.stacker is None else clone(self.stacker)
        return selector.selected_, shares, combiner.fit(kept, run.branch("combiner"))


def finalists(may_stack: bool) -> dict[str, Finalist]:
    """From the simplest up."""
    found = {
        "best member": Finalist(CaruanaSelection(n_steps=0)),
        "greedy blend": Finalist(CaruanaSelection()),
    }
    return found | ({"stacking": Finalist(CaruanaSelection(), Stacking())} if may_stack else {})


@dataclass(frozen=True, eq=False)
class Score:
    """Of each tested row."""

    sample: Sample
    wrong: Array
    loss: Array  # the squared error of the probabilities

    @classmethod
    def of(cls, proba: Array, sample: Sample) -> "Score":
        truth = sample.y[:, None] == np.arange(proba.shape[1])
        return cls(sample, proba.argmax(axis=1) != sample.y, ((proba - truth) ** 2).sum(axis=1))

    def figures(self) -> dict[str, float]:
        error, loss = np.average([self.wrong, self.loss], axis=1, weights=self.sample.weight)
        return {"accuracy": float(1 - error), "squared error": float(loss)}

    def lead_over(self, other: "Score") -> float:
        """How much lower its loss is, in standard errors. A group counts as one observation."""
        gain, weight, groups = other.loss - self.loss, self.sample.weight, self.sample.groups
        mean = np.average(gain, weights=weight)
        spread = (gain - mean) * weight / weight.sum()
        spread = spread if groups is None else np.bincount(groups, spread)
        return float(mean / (np.linalg.norm(spread) + 1e-9))


def cross_validate(finalist: Finalist, held: HeldOut, run: Run) -> Score:
    folds, said = inner_folds(held.sample, N_FOLDS, run.branch("finals").seed), []
    for train, test in folds:
        used, _, combiner = finalist.fit(held.take(train), run)
        said.append(combiner.predict_proba(held.take(test).select(used)))
    tested, order = in_row_order(folds)
    return Score.of(np.concatenate(said)[order], held.sample.take(tested))


def judge(scores: dict[str, Score]) -> tuple[str, dict[str, str]]:
    """The winner, and a verdict on each. A simpler one yields only to a clear gain."""
    winner, *others = scores
    verdicts = {winner: "won: nothing less simple is clearly better"}
    for name in others:
        if (lead := scores[name].lead_over(scores[winner])) > CLEAR:
            verdicts[name] = f"won: {lead:.1f} standard errors better than {winner}"
            verdicts[winner], winner = f"clearly worse than {name}", name
        else:
            verdicts[name] = f"not clearly better than {winner}"
    return winner, verdicts
