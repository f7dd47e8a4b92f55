"""Class-wise expert bagging (Wang & Lin 2007)."""

from typing import Any

import numpy as np

from ...core.parts import check_number, parameters
from ...core.run import Run
from ...core.sample import Sample
from ...core.training import Member, train
from ...data.rows import Rows
from ...kernels.jit import Array
from ...learners import SVM, Binarized
from ...learners.wrapper import Wrapper
from .bootstrap import Bagging


@parameters
class Triple(Wrapper):
    """For two classes: `experts_` that each favour one, and a `mediator_` for their disputes."""

    ratio: float = 5

    def _fit(self, sample: Sample) -> None:
        run = Run.of(self.random_state)
        self.experts_ = [
            self._train(
                sample.reweighted(sample.weight * np.where(sample.y == c, self.ratio, 1)), run
            )
            for c in (0, 1)
        ]
        first, second = (expert.votes_of(sample.rows) for expert in self.experts_)
        disputed = np.flatnonzero(first != second)
        self.mediator_ = self._train(sample.take(disputed) if len(disputed) else sample, run)

    def proba_of(self, rows: Rows) -> Array:
        votes, other = (expert.votes_of(rows) for expert in self.experts_)
        if len(disputed := np.flatnonzero(votes != other)):
            votes[disputed] = self.mediator_.votes_of(rows.take(disputed))
        return np.eye(2)[votes]


@parameters
class CeBag(Bagging):
    """Each bag trains an expert for either class, and a mediator on the rows where they differ.

    With more classes, a member holds such a triple for each pair of them.

    Parameters
    ----------
    learner : any classifier; None for an RBF SVM.
    ratio : how many times more an expert's own class weighs.
    """

    n_members: int = 15
    ratio: float = 5
    defaults = {"learner": SVM}
    made = "expert triples of"

    def member(self, learner: Any, sample: Sample, counts: Array, run: Run) -> Member:
        triple = Triple(learner, ratio=check_number("ratio", self.ratio, positive=True))
        whole = triple if len(sample.classes) == 2 else Binarized(triple)
        drawn = sample.reweighted(counts * 1.0).used()
        return train(whole, drawn, run, reseed=True)
