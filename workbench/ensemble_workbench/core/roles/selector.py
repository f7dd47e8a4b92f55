"""The second role: choose among members."""

from abc import ABC, abstractmethod
from typing import Self

from ...kernels.jit import Array
from ..outputs import HeldOut
from ..run import Run
from .combiner import Combiner
from .stage import Stage


class Selector(Stage, ABC):
    """Chooses among members by their held-out record."""

    @abstractmethod
    def _fit(self, held: HeldOut, run: Run) -> None: ...

    def fit(self, held: HeldOut, run: Run | None = None) -> Self:
        self._fit(held, run or Run(0))
        return self

    def usual_combiner(self) -> Combiner | None:
        """The combiner that its paper prescribes, if not the majority vote."""
        return None


class StaticSelector(Selector):
    """Keeps one subset, `selected_`, for all rows."""

    selected_: Array
    weights_: Array | None = None  # one for each selected member; they replace the pool's

    @abstractmethod
    def select(self, held: HeldOut, run: Run) -> Array: ...

    def _fit(self, held: HeldOut, run: Run) -> None:
        self.selected_ = self.select(held, run)
