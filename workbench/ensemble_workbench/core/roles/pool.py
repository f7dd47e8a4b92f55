"""The pool's role: train the members."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import Any, ClassVar, TypeVar

import numpy as np

from ...data.encoding.rows import Rows
from ..dataset import Dataset
from ..domains import FOLD_RANGE, parameter
from ..members import Members
from ..out_of_fold import out_of_fold_record
from ..outputs import HeldOut, Outputs
from ..parts import Part, check_number, parameters
from ..run import Run
from ..splits import inner_folds, of_kept_rows, with_time_order
from ..training import Member

T = TypeVar("T")


@parameters
class Pool(Part):
    """Base class for methods that generate an ensemble's members.

    A subclass writes `generate`. A pool holds only parameters: fitting returns the members and
    stores nothing.

    The pool also makes the inner split on which selectors and combiners learn. A refit would give a
    random or adaptive pool different members, so it holds out the last fold of `cv` and keeps the
    members that were trained on the other rows.

    Parameters
    ----------
    cv : int or cross-validation splitter
        When a selector or combiner needs held-out rows, the last fold of this split is set aside.

    Attributes
    ----------
    names : tuple of str
        The members' names. Like every attribute listed here, it belongs to the fitted ensemble's
        `members_`, since a pool stores nothing itself.
    """

    cv: Any = parameter(3, range=FOLD_RANGE)
    out_of_fold: ClassVar[bool] = False  # True when the members are a fixed list of learners
    sees_all_rows: ClassVar[bool] = False  # every member trains on every row
    # How its paper combines the members: by a "hard" vote, by a "soft" one (their mean
    # probabilities), or by a combiner class of its own.
    usual_voting: ClassVar[str | type[Any]] = "hard"
    weighs_members: ClassVar[bool] = False  # it gives its members weights, as AdaBoost does

    def generate(self, dataset: Dataset, run: Run) -> Iterable[Any]:
        """Train the members.

        Parameters
        ----------
        dataset : Dataset
            The training set. `take(positions)` gives some of its rows, and `reweighted(weights)`
            the same rows under other sample weights.
        run : Run
            The seed. `run.branch(t)` is an independent one for member `t`.

        Yields
        ------
        member or tuple of (member, float)
            Each result of `train`, alone or with its weight in the vote.
        """
        raise NotImplementedError(f"{type(self).__name__} must define generate(dataset, run).")

    def _train(self, dataset: Dataset, run: Run) -> Members:
        """The built-in pools override this, to record more than the members and their weights."""
        items = list(self.generate(dataset, run))
        pairs = [item if isinstance(item, tuple) else (item, 1.0) for item in items]
        if not pairs or not all(isinstance(member, Member) for member, _ in pairs):
            raise TypeError(
                f"{type(self).__name__}.generate must yield at least one member, each made by "
                "ensemble_workbench.base.train(learner, dataset, run)."
            )
        weights = np.array([check_number("A member's weight", weight) for _, weight in pairs])
        return Members(
            fitted=[member for member, _ in pairs],
            names=tuple(f"member {t + 1}" for t in range(len(pairs))),
            classes=dataset.classes,
            priors=dataset.priors,
            weights=weights if any(isinstance(item, tuple) for item in items) else None,
        )

    def size(self) -> int:
        """The maximum number of members, for estimates of memory."""
        return getattr(self, "n_members", 1)

    def describe(self) -> str:
        """A few words for a leaderboard."""
        return type(self).__name__

    def learner_names(self) -> Collection[str]:
        """The names by which fit parameters reach its learners."""
        return ("learner",)

    def prepare(self, dataset: Dataset) -> Dataset:
        """The training set, marked as being in time order if `cv` says so."""
        return with_time_order(dataset, self.cv)

    def fit(self, dataset: Dataset, run: Run) -> Members:
        """Train the members on the whole training set.

        Parameters
        ----------
        dataset : Dataset
            The training set.
        run : Run
            The seed and the number of threads.

        Returns
        -------
        Members
            The fitted members.
        """
        return self._once("members", self._train, dataset, run)

    def held_out(self, dataset: Dataset, run: Run) -> HeldOut:
        return self._record(dataset, run)[0]

    def fit_held_out(self, dataset: Dataset, run: Run) -> tuple[Members, HeldOut]:
        """The members to predict with, and their outputs on held-out rows."""
        held, members = self._record(dataset, run)
        return self.fit(dataset, run) if members is None else members, held

    def fit_seen(self, dataset: Dataset, run: Run) -> tuple[Members, HeldOut]:
        """Members trained on all rows, and their outputs on those same rows."""
        members = self.fit(dataset, run)
        held = HeldOut.labelled(members.outputs(dataset.rows), dataset)
        return members, replace(held, seen=True)

    def fit_fold(self, train: Dataset, test: Rows, run: Run) -> tuple[Members, Outputs]:
        """Members trained on one fold's training set, and their outputs on its test rows."""
        members = self._train(train, run)
        return members, members.outputs(test)

    def _record(self, dataset: Dataset, run: Run) -> tuple[HeldOut, Members | None]:
        return self._once("held out", self._split_and_train, dataset, run)

    def _once(self, what: str, work: Callable[[Dataset, Run], T], dataset: Dataset, run: Run) -> T:
        """Cache the work for other methods with the same training set, pool and seed."""
        self.check_choices()
        return dataset.memo.get(
            lambda: (what, self.identity(), run.seed), lambda: work(dataset, run)
        )

    def _split_and_train(self, dataset: Dataset, run: Run) -> tuple[HeldOut, Members | None]:
        folds = inner_folds(dataset, of_kept_rows(self.cv, dataset), run.branch("split").seed)
        folds = folds if self.out_of_fold else folds[-1:]
        trained, outputs = zip(
            *(self.fit_fold(dataset.take(a), dataset.rows.take(b), run) for a, b in folds),
            strict=True,
        )
        held = out_of_fold_record(dataset, folds, outputs)
        return held, None if self.out_of_fold else trained[0]
