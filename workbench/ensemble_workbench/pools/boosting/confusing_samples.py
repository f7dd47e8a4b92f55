"""Boosting without confusing samples (Vezhnevets & Barinova 2007)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.dataset import Dataset
from ...core.members import Members
from ...core.parts import check_count, parameters
from ...core.run import Run
from ...core.splits import inner_folds
from ...core.training import train
from ...data.encoding.rows import Rows
from ...learners import Logistic
from ...typing import Array
from ...utils.warning_filter import ignoring
from .adaboost import DeeperAdaBoost
from .loop import BoostedMembers, BoostingState

MIN_ROWS = 12  # with fewer rows, a third is too small to estimate probabilities on


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ConfusingRemovalMembers(BoostedMembers):
    removed: Array  # positions in the table given to `fit`


@parameters
class ConfusingRemoval(DeeperAdaBoost):
    """AdaBoost after the removal of confusing samples.

    The rows are split into three parts, for boosting, calibration and prediction. A row is
    confusing if its mean calibrated probability favours a class other than its own.

    Parameters
    ----------
    n_repeats : int
        The number of three-way splits over which the probabilities are averaged.

    Attributes
    ----------
    removed : ndarray
        The confusing rows, as positions in the table given to `fit`.

    References
    ----------
    Vezhnevets & Barinova (2007).
    """

    n_repeats: int = 5

    def initial_state(self, dataset: Dataset, run: Run) -> BoostingState:
        posteriors = np.zeros((len(dataset), len(dataset.classes)))
        n_units = len(np.unique(dataset.units)) * (1 if dataset.groups is None else 3)
        n_repeats = check_count("n_repeats", self.n_repeats) if n_units >= MIN_ROWS else 0
        for repeat in range(n_repeats):
            split = run.branch(("split", repeat))
            for rows, test in inner_folds(dataset, 3, split.seed):
                posteriors[test] += self._posteriors(
                    dataset.take(rows), dataset.rows.take(test), split
                )
        confusing = posteriors.any(axis=1) & (posteriors.argmax(axis=1) != dataset.y)
        spared = np.bincount(dataset.y, ~confusing) == 0  # never remove a whole class
        return BoostingState(
            dataset.reweighted(dataset.weight * (~confusing | spared[dataset.y])), run
        )

    def _posteriors(self, dataset: Dataset, queries: Rows, run: Run) -> Array:
        """Boost on half of the rows, calibrate on the other half, and predict the queries."""
        rows, test = inner_folds(dataset, 2, run.seed)[-1]
        shared = DeeperAdaBoost().get_params().keys() - {"class_weight"}  # it is already applied
        plain = DeeperAdaBoost(**{name: getattr(self, name) for name in shared})
        with ignoring("The first member's error"):
            members = plain.fit(dataset.take(rows), run)
        held = dataset.take(test)
        sigmoid = train(Logistic(), held.with_features(_scores(members, held.rows)), run)
        return sigmoid.proba_of(Rows.of_matrix(_scores(members, queries)))

    def make_members(self, state: BoostingState, fields: dict[str, Any]) -> ConfusingRemovalMembers:
        return ConfusingRemovalMembers(
            **fields, removed=state.dataset.rows.index[state.initial_weights == 0]
        )


def _scores(members: Members, rows: Rows) -> Array:
    return members.outputs(rows).tally(members.weights)
