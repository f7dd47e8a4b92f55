"""What the experiments share: fit a method on some rows, and see what it says on others."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..catalogue import make
from ..core.damage import damage
from ..core.outputs import HeldOut
from ..core.run import Run
from ..core.sample import Sample
from ..core.splits import inner_folds
from ..core.threads import one_blas_thread
from ..core.training import check_learner, train
from ..data.rows import Rows
from ..ensemble import Ensemble
from ..kernels.jit import Array


def as_learner(learner: Any) -> Any:
    """A catalogue id stands for that method."""
    learner = make(learner) if isinstance(learner, str) else learner
    check_learner(learner, "learner")
    return learner


@one_blas_thread()
def votes(learner: Any, sample: Sample, rows: Rows, run: Run) -> Array:
    return train(learner, sample, run, reseed=True).votes_of(rows)


def record(method: Any, sample: Sample, rows: Array, test: Array, run: Run) -> HeldOut:
    """Train on some rows of the sample, and keep what the members say about others."""
    model = train(as_learner(method), sample.take(rows), run, reseed=True)
    if not isinstance(model, Ensemble):
        raise TypeError(f"method must be an Ensemble or the id of one, not {method!r}.")
    asked = sample.take(test)
    return HeldOut.join([model.members_.outputs(asked.rows)], np.arange(len(test)), asked)


def with_test_third(sample: Sample, run: Run) -> tuple[Sample, Sample]:
    """The rows to draw training sets from, and a third to test on."""
    source, test = inner_folds(sample, 3, run.branch("test").seed)[0]
    return sample.take(source), sample.take(test)


def damaged(sample: Sample, noise: float, deletion: float, run: Run) -> Sample:
    kept, labels = damage(sample.y, noise=noise, deletion=deletion, random_state=run.seed)
    return replace(sample.take(kept), y=labels)
