"""The first role: make members."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any, ClassVar, TypeVar

import numpy as np

from ..domains import FOLD_RANGE, parameter
from ..members import Members
from ..outputs import HeldOut
from ..parts import Part, parameters
from ..run import Run
from ..sample import Sample
from ..splits import in_row_order, inner_folds, with_time_order

T = TypeVar("T")


@parameters
class Pool(Part, ABC):
    """Makes members, and owns the inner split that gives their held-out record.

    A pool is only a description: fitting returns the members and stores nothing. Member 7 of a
    random or adaptive pool is another model after a refit, so such a pool holds out the last fold
    of `cv` and keeps the members trained on the rest.

    Parameters
    ----------
    cv : when held-out rows are needed, the last fold of this split is set aside.
    """

    cv: Any = parameter(3, range=FOLD_RANGE)
    out_of_fold: ClassVar[bool] = False  # True when the members are a fixed list of learners
    sees_all_rows: ClassVar[bool] = False  # every member trains on every row
    # How its paper combines the members: by a "hard" vote, by a "soft" one (their mean
    # probabilities), or by a combiner class of its own.
    usual_voting: ClassVar[str | type[Any]] = "hard"

    @abstractmethod
    def _train(self, sample: Sample, run: Run) -> Members: ...

    @abstractmethod
    def size(self) -> int:
        """The most members that it will make."""

    @abstractmethod
    def describe(self) -> str:
        """A few words for a leaderboard."""

    def learner_names(self) -> Collection[str]:
        """The names by which fit parameters reach its learners."""
        return ("learner",)

    def prepare(self, sample: Sample) -> Sample:
        """The sample as this pool's members and every split below them have to see it."""
        return with_time_order(sample, self.cv)

    def fit(self, sample: Sample, run: Run) -> Members:
        """Members trained on all of the sample."""
        return self._once("members", self._train, sample, run)

    def held_out(self, sample: Sample, run: Run) -> HeldOut:
        return self._record(sample, run)[0]

    def fit_held_out(self, sample: Sample, run: Run) -> tuple[Members, HeldOut]:
        """The members to predict with, and the record that stands for them."""
        held, members = self._record(sample, run)
        return self.fit(sample, run) if members is None else members, held

    def fit_seen(self, sample: Sample, run: Run) -> tuple[Members, HeldOut]:
        """Members trained on all rows, and what they say about those same rows."""
        members = self.fit(sample, run)
        said = HeldOut.join([members.outputs(sample.rows)], np.arange(len(sample)), sample)
        return members, replace(said, seen=True)

    def _record(self, sample: Sample, run: Run) -> tuple[HeldOut, Members | None]:
        return self._once("held out", self._split_and_train, sample, run)

    def _once(self, what: str, work: Callable[[Sample, Run], T], sample: Sample, run: Run) -> T:
        """Methods that share a sample share this work too, if their pools and seeds are equal."""
        self.check_choices()
        return sample.memo.get(lambda: (what, self.identity(), run.seed), lambda: work(sample, run))

    def _split_and_train(self, sample: Sample, run: Run) -> tuple[HeldOut, Members | None]:
        folds = inner_folds(sample, self.cv, run.branch("split").seed)
        folds = folds if self.out_of_fold else folds[-1:]
        trained = [self._train(sample.take(train), run) for train, _ in folds]
        parts = [
            members.outputs(sample.rows.take(test))
            for members, (_, test) in zip(trained, folds, strict=True)
        ]
        tested, order = in_row_order(folds)
        held = HeldOut.join(parts, order, sample.take(tested).used())
        return held, None if self.out_of_fold else trained[0]
