"""Bagging, and the variants that only draw their rows another way."""

from typing import Any

import numpy as np

from ...core.domains import parameter
from ...core.parts import check_number, check_share, parameters
from ...core.run import Run
from ...core.sample import Sample
from ...core.training import Member, train
from ...kernels.jit import Array
from ...learners import Tree
from ...learners.tree import full_tree
from ..resampling import Resampling, WithLearner


@parameters
class Bagging(WithLearner, Resampling):
    """Each member trains on its own bootstrap sample (Breiman 1996).

    Parameters
    ----------
    learner : any classifier; None for an unpruned tree.
    n_members : how many samples to draw.
    """

    defaults = {"learner": Tree}


@parameters
class Reweighting(Bagging):
    """The draw multiplies the rows' own weights."""

    defaults = {"learner": full_tree}

    def member(self, learner: Any, sample: Sample, counts: Array, run: Run) -> Member:
        weight = sample.weight * counts
        return train(
            learner, sample.reweighted(weight / weight[weight > 0].mean()), run, reseed=True
        )


@parameters
class Subsampling(Reweighting):
    """Each member trains on a share of the rows, drawn without replacement.

    Parameters
    ----------
    rate : the share of the rows in a bag, which holds at least two.
    """

    rate: float = parameter(0.5, range=(0.05, 1, 0.05))
    made = "subsampled"

    def draw(self, sample: Sample, generator: np.random.Generator) -> Array:
        size = max(2, round(check_share("rate", self.rate, positive=True) * len(sample)))
        return (generator.permutation(len(sample)) < size).astype(np.uint8)


@parameters
class Wagging(Reweighting):
    """Each member trains on all the rows, under random weights (Bauer & Kohavi 1999).

    After fitting, `members_.counts` holds those weights.

    Parameters
    ----------
    noise : "gaussian" for max(0, 1 + e), or "exponential" as in Webb (2000).
    sd : the standard deviation of the Gaussian e.
    """

    noise: str = parameter("gaussian", choices=("gaussian", "exponential"))
    sd: float = parameter(2.0, range=(0, 5, 0.1))
    made = "wagged"

    def draw(self, sample: Sample, generator: np.random.Generator) -> Array:
        if self.noise == "exponential":
            return generator.exponential(size=len(sample)).astype(np.float32)
        weights = np.zeros(len(sample))
        while not weights.any():
            weights = generator.normal(1, check_number("sd", self.sd), len(sample)).clip(0)
        return weights.astype(np.float32)
