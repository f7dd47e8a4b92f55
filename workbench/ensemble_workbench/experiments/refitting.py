"""What the experiments share: fit a method on some rows, and predict others."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..catalogue import make
from ..core.damage import damage
from ..core.dataset import Dataset
from ..core.outputs import HeldOut
from ..core.run import Run
from ..core.splits import inner_folds
from ..core.threads import one_blas_thread
from ..core.training import check_learner, train
from ..data.encoding.rows import Rows
from ..ensemble import Ensemble
from ..typing import Array


def as_learner(learner: Any) -> Any:
    """A catalogue id stands for that method."""
    learner = make(learner) if isinstance(learner, str) else learner
    check_learner(learner, "learner")
    return learner


@one_blas_thread()
def votes(learner: Any, dataset: Dataset, rows: Rows, run: Run) -> Array:
    return train(learner, dataset, run, reseed=True).votes_of(rows)


def record(method: Any, dataset: Dataset, rows: Array, test: Array, run: Run) -> HeldOut:
    """Train on some rows of the dataset, and return the members' outputs on others."""
    model = train(as_learner(method), dataset.take(rows), run, reseed=True)
    if not isinstance(model, Ensemble):
        raise TypeError(f"method must be an Ensemble or the id of one, not {method!r}.")
    tested = dataset.take(test)
    return HeldOut.labelled(model.members_.outputs(tested.rows), tested)


def thirds_in_turn(method: Any, dataset: Dataset, run: Run) -> Iterator[tuple[HeldOut, HeldOut]]:
    """Train on each third of the rows in turn, and yield the outputs on the other two."""
    thirds = [test for _, test in inner_folds(dataset, 3, run.seed)]
    for turn in range(3):
        rows, first, second = thirds[turn:] + thirds[:turn]
        both = record(method, dataset, rows, np.r_[first, second], run.branch(turn))
        yield both.take(np.arange(len(first))), both.take(np.arange(len(first), both.n_rows))


def with_test_third(dataset: Dataset, run: Run) -> tuple[Dataset, Dataset]:
    """The rows to draw training sets from, and a third to test on."""
    source, test = inner_folds(dataset, 3, run.branch("test").seed)[0]
    return dataset.take(source), dataset.take(test)


def damaged(dataset: Dataset, noise: float, deletion: float, run: Run) -> Dataset:
    kept, labels = damage(dataset.y, noise=noise, deletion=deletion, random_state=run.seed)
    return replace(dataset.take(kept), y=labels)
