from typing import Any

import numpy as np

from ...core.parts import parameters
from ...core.run import Run
from ...core.sample import Sample
from ...core.training import Member, bag
from ...kernels.jit import Array
from ...learners import Discriminant
from ...learners.views import Projection, Viewed
from .bootstrap import Bagging


@parameters
class DoubleBagging(Bagging):
    """Bagging with extra features: discriminant scores from the rows that each bag leaves out.

    From Hothorn & Lausen (2003). Each member's `view.weights` holds its discriminant directions.
    """

    made = "double-bagged"

    def member(self, learner: Any, sample: Sample, counts: Array, run: Run) -> Member:
        if self.oob_score:
            raise ValueError(
                "The rows left out of a bag train its discriminant, so none is unseen."
            )
        left_out = np.flatnonzero(counts == 0)
        if len(np.unique(sample.y[left_out])) < 2:
            return super().member(learner, sample, counts, run)
        analysis = Discriminant().fit_sample(sample.take(left_out))
        view = Projection(analysis.scale_, analysis.directions_, append=True)
        return Viewed.of(learner, view, bag(sample, counts, learner).without_idle(), run)
