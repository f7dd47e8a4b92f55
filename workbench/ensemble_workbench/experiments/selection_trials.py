"""What the experiments on selection share: controls, a library, and scores with sizes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.criteria import criterion_of
from ..core.outputs import HeldOut
from ..core.parts import parameters
from ..core.roles import Pool, StaticSelector
from ..core.run import Run
from ..ensemble import Ensemble
from ..learners import SVM, Discriminant, Logistic, NaiveBayes, Neighbours, Tree
from ..pools import Mixed
from ..search.greedy import best_move
from ..search.order import lowest
from ..selectors.static.base import best_alone, record_of
from ..typing import Array
from .replication.experiment import leaderboard

SEARCHES = ("forward", "backward", "random")
DIVERSITIES = ("double-fault", "disagreement", "q-statistic")
CRITERIA = ("vote-error", "mean-error", *DIVERSITIES)
SIZE = "members of "  # begins the name of a measurement that counts members


@parameters
class KeepAll(StaticSelector):
    """A control: the whole pool, trained without the rows that a selector would hold out."""

    keeps_pool_weights = True

    def select(self, held: HeldOut, run: Run) -> Array:
        return np.arange(len(held.names))


def whole_pool(pool: Pool, **params: Any) -> Ensemble:
    """The pool's own vote, with its members trained on the rows that a selector leaves them.

    Without a selector, a pool would also train on the held-out third, which is half as many rows
    again.
    """
    return Ensemble(pool=pool, selector=KeepAll(), **params)


@parameters
class FixedSize(StaticSelector):
    """A control: one of `SEARCHES`, made to end with `size` members whatever its criterion."""

    search: str = "forward"
    criterion: str = "vote-error"
    size: int = 7

    def select(self, held: HeldOut, run: Run) -> Array:
        criterion, n = criterion_of(self.criterion, record_of(held)), len(held.names)
        if self.search == "random":
            teams = run.generator().random((1000, n)).argsort(axis=1) < self.size
            return np.flatnonzero(teams[lowest(criterion.scores(teams))])
        team = best_alone(held) if self.search == "forward" else np.ones(n, bool)
        while missing := self.size - int(team.sum()):
            team = best_move(criterion, team, int(np.sign(missing)), paired=missing % 2 == 0)[1]
        return np.flatnonzero(team)


def teams_of_seven(pool: Pool) -> dict[str, Ensemble]:
    """Every search under every criterion, with the size of the team fixed."""
    return {
        f"{search} 7 {criterion}": Ensemble(
            pool=pool, selector=FixedSize(search=search, criterion=criterion)
        )
        for search in SEARCHES
        for criterion in CRITERIA
    }


def by_criterion(results: pd.DataFrame, name: str = "{} {}") -> pd.DataFrame:
    """Average each criterion over the searches. `name` makes a column's name from the two."""
    columns = {one: [name.format(search, one) for search in SEARCHES] for one in CRITERIA}
    return pd.DataFrame({one: results[names].mean(axis=1) for one, names in columns.items()})


def criteria_grid(results: pd.DataFrame, name: str = "{} {}") -> pd.DataFrame:
    """The mean over the tables, as criteria by searches. `name` is as for `by_criterion`."""
    means = results.mean()
    grid = {search: [means[name.format(search, one)] for one in CRITERIA] for search in SEARCHES}
    return pd.DataFrame(grid, list(CRITERIA))


def library() -> Mixed:
    """24 models: six kinds of learner, at settings both good and bad."""
    learners: dict[str, Any] = {f"tree {d}": Tree(max_depth=d) for d in (1, 2, 3, 4, 6, 8, 12)}
    learners |= {f"neighbours {k}": Neighbours(k=k) for k in (1, 3, 5, 9, 15, 27, 61)}
    learners |= {f"logistic {C}": Logistic(C=C) for C in (0.001, 0.01, 0.1, 1, 10)}
    learners |= {f"SVM {C}": SVM(C=C) for C in (0.1, 1, 10)}
    return Mixed(learners | {"naive Bayes": NaiveBayes(), "discriminant": Discriminant()}, cv=3)


def accuracies_and_sizes(X: Any, y: Any, methods: Mapping[str, Any], **options: Any) -> pd.Series:
    """Each method's cross-validated accuracy in percent, and its mean number of members."""
    board = leaderboard(X, y, methods, **options)
    return pd.concat([100 * board["accuracy"], board["members"].add_prefix(SIZE)])


def scoreboard(results: pd.DataFrame, methods: list[str]) -> pd.DataFrame:
    """Some methods' mean accuracy and size over the tables, with the most accurate first."""
    means = results.mean()
    sizes = means[[SIZE + method for method in methods]].to_numpy()
    board = pd.DataFrame({"accuracy, %": means[methods], "members": sizes})
    return board.sort_values("accuracy, %", ascending=False, kind="stable").round(1)
