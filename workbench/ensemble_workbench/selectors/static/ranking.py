"""Selectors that keep one subset of the members."""

import numpy as np

from ...core.outputs import HeldOut
from ...core.parts import parameters
from ...core.roles import StaticSelector, best
from ...core.run import Run
from ...kernels.jit import Array


@parameters
class SingleBest(StaticSelector):
    """Keep the member with the best held-out accuracy (Džeroski & Ženko 2004).

    Over a `Mixed` pool, that is choosing by cross-validation and refitting the winner. `accuracy_`
    holds every member's score.
    """

    def select(self, held: HeldOut, run: Run) -> Array:
        self.accuracy_ = held.accuracy
        return np.flatnonzero(best(self.accuracy_))[:1]
