"""Selectors that let the locally most accurate member answer."""

import numpy as np

from ...core.outputs import Outputs
from ...core.parts import check_choice, parameters
from ...core.roles import best
from ...kernels.jit import Array
from ...kernels.tally import count_hits
from .region import LocalSelector


@parameters
class OLA(LocalSelector):
    """Overall local accuracy: the member with most hits in the region answers (Woods et al. 1997).

    Parameters
    ----------
    region : a `Region`; None for the 7 nearest rows.
    tie : among equally competent members, the "first" answers, or they all "vote".
    """

    tie: str = "first"

    def competence(self, outputs: Outputs) -> Array:
        near = self.neighbours(outputs)
        total = self.weight_[near].sum(axis=1, keepdims=True)
        return count_hits(self.hits_, near, self.weight_) / total

    def choose(self, competence: Array) -> Array:
        check_choice("tie", self.tie, ("first", "vote"))
        top = best(competence)
        if self.tie == "vote":
            return top
        return np.arange(top.shape[1]) == top.argmax(axis=1, keepdims=True)
