from typing import Any

import numpy as np

from ...core.domains import NEIGHBOUR_RANGE, parameter
from ...core.parts import parameters
from ...core.run import Run
from ...core.sample import Sample
from ...core.training import Member
from ...kernels.jit import Array
from ...learners import MinkovdmNeighbours
from ..resampling import Resampling


@parameters
class BagInRand(Resampling):
    """Bagged nearest neighbours, each with its own random Minkovdm distance (Zhou & Yu 2005).

    Parameters
    ----------
    n_members : how many samples and distances to draw.
    k : how many neighbours vote in a member.
    orders : the values that each member draws its `p` and its `q` from.
    bootstrap : False gives every member all the rows, so only the distances differ.
    """

    k: int = parameter(3, range=NEIGHBOUR_RANGE)
    orders: tuple[float, ...] = (1, 2, 3)
    bootstrap: bool = True

    def base(self) -> MinkovdmNeighbours:
        return MinkovdmNeighbours(k=self.k)

    def draw(self, sample: Sample, generator: np.random.Generator) -> Array:
        return sample.draw(generator) if self.bootstrap else np.ones(len(sample), np.uint8)

    def member(self, learner: Any, sample: Sample, counts: Array, run: Run) -> Member:
        if np.ndim(self.orders) != 1 or not len(self.orders):
            raise ValueError(f"orders must list some numbers, not {self.orders!r}.")
        p, q = run.branch("orders").generator().choice(self.orders, 2).tolist()
        learner = MinkovdmNeighbours(k=self.k, p=p, q=q)
        if self.bootstrap:
            return super().member(learner, sample, counts, run)
        return learner.fit_sample(sample)
