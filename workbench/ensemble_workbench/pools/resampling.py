"""Base classes for pools whose members are trained independently of each other."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ..core.dataset import Dataset
from ..core.domains import MEMBER_RANGE, parameter
from ..core.members import Members
from ..core.parts import check_count, parameters
from ..core.roles import Pool
from ..core.run import Run, checkpoint
from ..core.training import Member, bag, check_learner, train
from ..learners.tree import Grower, Tree
from ..typing import Array
from ..utils.limits import require_memory
from .naming import describe_members, numbered_names

BATCH_CELLS = 1 << 19


@parameters
class HomogeneousPool(Pool):
    """A pool whose members are all copies of one base learner.

    Parameters
    ----------
    n_members : int
        The number of members.
    """

    n_members: int = parameter(50, range=MEMBER_RANGE)
    adjective: ClassVar[str]  # such as "bagged" in "50 bagged trees"

    def base_learner(self) -> Any:
        check_learner(learner := self.part("learner"), "learner")
        return learner

    def size(self) -> int:
        return check_count("n_members", self.n_members)

    def describe(self) -> str:
        return describe_members(self.base_learner(), self.n_members, self.adjective)

    def class_weighted(self, dataset: Dataset) -> Dataset:
        """The training set under the pool's `class_weight`, if it has that parameter."""
        return dataset

    def _member_fields(self, fitted: list[Member], dataset: Dataset) -> dict[str, Any]:
        """The constructor arguments that every subclass of `Members` needs."""
        names = numbered_names(self.base_learner(), len(fitted))
        return {
            "fitted": fitted,
            "names": names,
            "classes": dataset.classes,
            "priors": dataset.priors,
        }

    def _check_memory(self, dataset: Dataset, bytes_per_row: int = 1) -> None:
        learner, n_members = self.base_learner(), self.size()
        if isinstance(learner, Tree) and learner.max_depth is None:
            bytes_per_row += 18  # an unpruned tree has about one node for every three rows
        require_memory(
            n_members * len(dataset) * bytes_per_row,
            f"A pool of {n_members:,} members on {len(dataset):,} rows",
            "Use fewer members or rows, or set max_depth.",
        )


@parameters
class WithLearner(Pool):
    """A pool whose base learner the user can choose.

    Parameters
    ----------
    learner : classifier or None
        The base learner, which can be any classifier. None means the method's default.
    """

    learner: Any = field(default=None, kw_only=False)


@parameters
class RandomisedPool(HomogeneousPool):
    """Every member is trained on all rows. A subclass randomises `fit_member`."""

    sees_all_rows = True

    def fit_member(self, learner: Any, dataset: Dataset, run: Run) -> Member:
        return train(learner, dataset, run, reseed=True)

    def _train(self, dataset: Dataset, run: Run) -> Members:
        self._check_memory(dataset)
        learner, dataset = self.base_learner(), self.class_weighted(dataset)
        fitted = run.map(
            lambda t: self.fit_member(learner, dataset, run.branch(t)), range(self.size())
        )
        return Members(**self._member_fields(fitted, dataset))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BaggedMembers(Members):
    """Fitted members, with the sample that each was trained on."""

    counts: Array  # (members, training rows): how often each row was drawn, or its random weight
    index: Array  # the position of each training row in the table given to `fit`
    oob_score: float | None = None
    per_member: ClassVar[tuple[str, ...]] = ("weights", "counts")

    @property
    def bags(self) -> list[Array]:
        """Each member's rows, as positions in the table given to `fit`."""
        repeats = self.counts > 0 if self.counts.dtype.kind == "f" else self.counts
        return [np.repeat(self.index, line) for line in repeats]


@parameters
class BaseBagging(HomogeneousPool):
    """Every member is trained on its own sample of the rows.

    A subclass overrides `draw` to change the sample, or `fit_member` to change what is trained.

    Parameters
    ----------
    oob_score : bool
        Whether to measure the out-of-bag accuracy, in which each training row is classified by the
        members that were not trained on it.

    Attributes
    ----------
    bags : list of ndarray
        The rows of each member's sample, as positions in the table given to `fit`.
    counts : ndarray of shape (n_members, n_rows)
        How often each training row occurs in each member's sample.
    oob_score : float or None
        The out-of-bag accuracy, if it was asked for.
    """

    oob_score: bool = False
    adjective = "bagged"

    def draw(self, dataset: Dataset, generator: np.random.Generator) -> Array:
        """How often each row occurs in one member's sample."""
        return dataset.draw(generator)

    def sampler(self, dataset: Dataset) -> Callable[[np.random.Generator], Array]:
        """`draw` for this training set. Override it to prepare something for all the draws."""
        return partial(self.draw, dataset)

    def fit_member(self, learner: Any, dataset: Dataset, counts: Array, run: Run) -> Member:
        return train(learner, bag(dataset, counts, learner), run, reseed=True)

    def fit_bags(self, dataset: Dataset, run: Run) -> BaggedMembers:
        generator, learner, draw = run.generator(), self.base_learner(), self.sampler(dataset)
        counts: list[Array] = []
        # Small trees are grown in batches, so that threads seldom have to wait for the GIL.
        batched = Grower.suits(learner, dataset) and type(self).fit_member is BaseBagging.fit_member
        grower = Grower(learner, dataset) if batched else None
        size = max(
            1, min(BATCH_CELLS // (1 + dataset.rows.tree_matrix.size), self.size() // 8) * batched
        )

        def draws() -> Iterator[range]:
            for start in range(0, self.size(), size):
                batch = range(start, min(start + size, self.size()))
                counts.extend(draw(generator) for _ in batch)
                yield batch

        def fit(batch: range) -> Sequence[Member]:
            bags, runs = [counts[t] for t in batch], [run.branch(t) for t in batch]
            if grower is None:
                return [self.fit_member(learner, dataset, bags[0], runs[0])]
            checkpoint()
            return grower.fit(np.array(bags, np.float64), runs)

        # Large samples are drawn while the first members train. Small ones are faster in one go.
        batches = draws() if len(dataset) > 2000 else list(draws())
        fields = self._member_fields(
            [one for some in run.map(fit, batches) for one in some], dataset
        )
        return BaggedMembers(**fields, counts=np.array(counts), index=dataset.rows.index)

    def _train(self, dataset: Dataset, run: Run) -> BaggedMembers:
        if self.oob_score and (dataset.groups is not None or dataset.gap is not None):
            raise ValueError(
                "Bootstrap samples ignore groups and time order, so oob_score would be too "
                "optimistic. Use compare."
            )
        self._check_memory(dataset)
        members = self.fit_bags(weighted := self.class_weighted(dataset), run)
        if not self.oob_score:
            return members
        scored = (
            self._encoded_by_bag(members, weighted, run) if dataset.rows.uses_labels else members
        )
        return replace(members, oob_score=_out_of_bag_accuracy(scored, dataset))

    def _encoded_by_bag(self, members: BaggedMembers, dataset: Dataset, run: Run) -> BaggedMembers:
        """The members refitted, each with encoders that have seen no out-of-bag label."""

        def refit(t: int, branch: Run) -> Member:
            own = dataset.encoded_on(np.flatnonzero(members.counts[t]))
            return self.fit_member(self.base_learner(), own, members.counts[t], branch)

        fitted = run.map(lambda t: refit(t, run.branch(t)), range(len(members)))
        fields = self._member_fields(fitted, dataset)
        return BaggedMembers(**fields, counts=members.counts, index=members.index)


def _out_of_bag_accuracy(members: BaggedMembers, dataset: Dataset) -> float:
    in_bag = members.counts.T > 0
    if (duplicates := dataset.duplicates) is not None:  # a row is in the bag if its duplicate is
        in_bag = pd.DataFrame(in_bag).groupby(duplicates).transform("any").to_numpy()
    totals = members.outputs(dataset.rows).tally(~in_bag)
    scored = totals.any(axis=1)
    if not scored.any():
        return float("nan")
    return float(
        np.average((totals.argmax(axis=1) == dataset.y)[scored], weights=dataset.weight[scored])
    )
