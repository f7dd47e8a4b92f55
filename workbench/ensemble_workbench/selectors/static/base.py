"""What the static selectors that search have in common."""

from abc import abstractmethod

import numpy as np

from ...analysis.record import Record
from ...core.outputs import HeldOut
from ...core.roles import StaticSelector
from ...core.run import Run
from ...kernels.jit import Array
from ...search.order import lowest
from ...search.trace import Trace


class Search(StaticSelector):
    """A selector that tries subsets. `trace_` holds its path, and it keeps the chosen step's."""

    trace_: Trace

    @abstractmethod
    def search(self, held: HeldOut, run: Run) -> Trace: ...

    def select(self, held: HeldOut, run: Run) -> Array:
        self.trace_ = self.search(held, run)
        return self.trace_.members


def record_of(held: HeldOut) -> Record:
    return Record.of(held).weighted(held.sample.weight)


def best_alone(held: HeldOut) -> Array:
    """The subset that holds just the most accurate member."""
    return np.arange(len(held.names)) == lowest(-held.accuracy)
