"""The boosting loop. A variant overrides only the steps in which it differs from AdaBoost."""

import warnings
from dataclasses import dataclass, field, replace
from math import exp, log
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ...core.dataset import Dataset
from ...core.members import Members
from ...core.parts import parameters
from ...core.roles import TIE_TOLERANCE
from ...core.run import Run, checkpoint
from ...core.training import Member, bag, train
from ...kernels.learners.reweighting import has_two_classes, masked_sum, multiply_masked
from ...learners.tree import Grower, Tree
from ...typing import Array
from ..resampling import HomogeneousPool, WithLearner

MIN_ERROR = 1e-10


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BoostedMembers(Members):
    errors: Array  # each member's weighted error in its round
    row_weights: Array  # (members, training rows): the sample weights of each round
    per_member: ClassVar[tuple[str, ...]] = ("weights", "errors", "row_weights")


class BoostingRound(NamedTuple):
    """One fitted member, and how it did on the training set."""

    member: Member
    weights: Array  # the sample weights, which add up to 1
    votes: Array
    wrong: Array
    error: float
    estimator_weight: float = 1.0  # the member's weight in the final vote, often called alpha


@dataclass(eq=False)
class BoostingState:
    """What the loop carries from round to round. A variant that needs more extends it."""

    dataset: Dataset
    run: Run
    rounds: list[BoostingRound] = field(default_factory=list)
    best_rejected: BoostingRound | None = None  # the rejected candidate with the lowest error
    stage: int = 0  # counts a variant's restarts, or its changes of learner
    grower: Grower | None = None  # set if the members are plain trees

    def __post_init__(self) -> None:
        self.initial_weights = self.weights = self.dataset.weight / self.dataset.weight.sum()
        self.n_classes = max(2, int(np.count_nonzero(self.dataset.class_weights)))
        self.row_weights = np.empty((0, len(self.dataset)))  # `boost` allocates a row per round

    def add(self, one: BoostingRound) -> None:
        stored = self.row_weights[len(self.rounds)]
        stored[:] = one.weights
        self.rounds.append(BoostingRound(one.member, stored, *one[2:]))


@parameters
class BaseBoosting(HomogeneousPool):
    """Boosting by sample weights.

    Each round fits a member under the sample weights, measures its weighted error, gives it an
    estimator weight, and updates the sample weights. With no step overridden, this is SAMME (Zhu et
    al. 2009), or AdaBoost.M1 if `m1` is set.

    Parameters
    ----------
    n_members : int
        The maximum number of boosting rounds.

    Attributes
    ----------
    weights : ndarray of shape (n_members,)
        The estimator weight of each member in the vote.
    errors : ndarray of shape (n_members,)
        The weighted training error of each member in its round.
    row_weights : ndarray of shape (n_members, n_rows)
        The sample weights under which each member was trained.
    """

    adjective = "boosted"
    m1: ClassVar[bool] = False
    weighs_members = True

    def is_m1(self) -> bool:
        return self.m1

    def initial_state(self, dataset: Dataset, run: Run) -> BoostingState:
        return BoostingState(dataset, run)

    def fit_member(self, state: Any, weighted: Dataset, run: Run) -> Member:
        return train(self.base_learner(), weighted, run, reseed=True)

    def error_limit(self, n_classes: int) -> float:
        """The weighted error at which a member is no better than chance."""
        return 0.5 if self.is_m1() else 1 - 1 / n_classes

    def accepts(self, state: Any, candidate: BoostingRound) -> bool:
        return candidate.error < self.error_limit(state.n_classes) - TIE_TOLERANCE

    def retry(self, state: Any) -> bool:
        """After a rejected candidate, change the state and return True, or return False to stop."""
        return False

    def estimator_weight(self, error: float, n_classes: int) -> float:
        return log((1 - error) / error) + (0 if self.is_m1() else log(n_classes - 1))

    def update_weights(self, state: Any, last: BoostingRound) -> Array | None:
        """The next sample weights, not yet normalised. None stops the loop."""
        return (
            multiply_masked(last.weights, last.wrong, exp(last.estimator_weight))
            if last.error
            else None
        )

    def n_sequential(self) -> int:
        """The number of rounds in which each member depends on the one before."""
        return self.size()

    def make_members(self, state: Any, fields: dict[str, Any]) -> BoostedMembers:
        return BoostedMembers(**fields)

    def fit_round(self, state: BoostingState, weights: Array, run: Run) -> BoostingRound:
        member: Member
        dataset, scaled = state.dataset, weights * len(weights)
        if state.grower and has_two_classes(dataset.y, scaled):
            checkpoint()
            [member] = state.grower.fit(scaled[None], [run])
        else:
            member = self.fit_member(state, dataset.reweighted(scaled), run)
        votes = member.training_votes(dataset)
        error = masked_sum(weights, wrong := votes != dataset.y)
        estimator_weight = self.estimator_weight(
            min(max(error, MIN_ERROR), 1 - MIN_ERROR), state.n_classes
        )
        return BoostingRound(member, weights, votes, wrong, error, estimator_weight)

    def boost(self, state: BoostingState) -> None:
        n_tried, n_rounds = 0, self.n_sequential()
        state.row_weights = np.empty((self.size(), len(state.dataset)))
        while len(state.rounds) < n_rounds:
            candidate = self.fit_round(state, state.weights, state.run.branch(n_tried))
            n_tried += 1
            if self.accepts(state, candidate):
                state.add(candidate)
                if (weights := self.update_weights(state, candidate)) is None:
                    break
                state.weights = weights / weights.sum()
            else:
                if state.best_rejected is None or candidate.error < state.best_rejected.error:
                    state.best_rejected = candidate
                if not self.retry(state):
                    break

    def _train(self, dataset: Dataset, run: Run) -> BoostedMembers:
        self._check_memory(dataset, 24)
        self.boost(state := self.initial_state(self.class_weighted(dataset), run))
        if state.best_rejected and not state.rounds:
            warnings.warn(
                f"The first member's error, {state.best_rejected.error:.3f}, is not under "
                f"{self.error_limit(state.n_classes):.3f}, so it stays the only one. Use a "
                "stronger learner.",
                stacklevel=2,
            )
            state.add(state.best_rejected._replace(estimator_weight=1.0))
        fitted, _, _, _, errors, estimator_weights = zip(*state.rounds, strict=True)
        arrays = {"weights": np.array(estimator_weights), "errors": np.array(errors)}
        arrays["row_weights"] = state.row_weights[: len(fitted)]
        return self.make_members(state, self._member_fields(list(fitted), dataset) | arrays)


@parameters
class BaseWeightBoosting(WithLearner, BaseBoosting):
    """Boosting of a base learner that the user can choose.

    Parameters
    ----------
    learner : classifier or None
        The base learner, which can be any classifier. None means a tree of depth `max_depth`.
    max_depth : int or None
        The depth of the default tree. None means the depth that is usual for the method.
    resample : bool
        Whether each member is trained on a sample drawn by weight, rather than on the weighted
        rows.
    """

    max_depth: int | None = None
    resample: bool = False

    def default_tree(self, n_classes: int) -> Any:
        # A stump predicts at most two classes, so with more it seldom meets M1's limit of 1/2.
        return Tree(max_depth=4 if n_classes > 2 and self.is_m1() else 1)

    def base_learner(self, n_classes: int | None = None) -> Any:
        if self.learner is not None:
            if self.max_depth is not None:
                raise ValueError("max_depth is for the default tree. Set it on your own learner.")
            return super().base_learner()
        tree = self.default_tree(n_classes or 3)
        return tree if self.max_depth is None else replace(tree, max_depth=self.max_depth)

    def resample_size(self, n_rows: int) -> int:
        return n_rows

    def boost(self, state: BoostingState) -> None:
        # The checks that `train` makes for each member take a quarter of a stump's time.
        learner = self.base_learner(state.n_classes)
        plain = type(self).fit_member is BaseWeightBoosting.fit_member and not self.resample
        if plain and Grower.suits(learner, state.dataset):
            state.grower = Grower(learner, state.dataset)
        super().boost(state)

    def fit_member(self, state: BoostingState, weighted: Dataset, run: Run) -> Member:
        learner = self.base_learner(state.n_classes)
        if self.resample:
            counts = weighted.draw(run.generator(), self.resample_size(len(weighted)))
            weighted = bag(state.dataset, counts, learner)
        return train(learner, weighted, run, reseed=True)
