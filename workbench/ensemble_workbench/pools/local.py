from abc import ABC, abstractmethod

from ..core.members import Members
from ..data.rows import Rows
from ..kernels.jit import Array


class LocallyWeighted(Members, ABC):
    """Members whose pool gives them a weight of their own for each row."""

    @abstractmethod
    def weights_at(self, rows: Rows) -> Array:
        """Rows by members."""
