"""What the combiners that add up one term per member have in common."""

from abc import abstractmethod
from typing import Any

import numpy as np
import pandas as pd

from ..core.outputs import Outputs
from ..core.roles import Stacker
from ..core.roles.combiner import of_winner
from ..kernels.jit import Array


class Additive(Stacker):
    """A class's response is an intercept plus one term for each member."""

    @abstractmethod
    def member_terms(self, outputs: Outputs) -> Array:
        """Rows by members by classes."""

    def intercepts(self) -> Array:
        return getattr(self, "intercept_", np.zeros(len(self.classes_)))

    def terms(self, outputs: Any) -> pd.DataFrame:
        """What each member, and the intercept, adds to each class's response, row by row."""
        outputs = self.own(outputs)
        n_rows, _, n_classes = outputs.shape
        constant = np.broadcast_to(self.intercepts(), (n_rows, 1, n_classes))
        return pd.DataFrame(
            np.concatenate([self.member_terms(outputs), constant], axis=1).reshape(-1, n_classes),
            pd.MultiIndex.from_product(
                [range(n_rows), [*outputs.names, "intercept"]], names=["row", "member"]
            ),
            class_index(self.classes_),
        )

    def credit(self, outputs: Outputs, weights: Array | None, winner: Array) -> Array:
        return of_winner(self.member_terms(outputs), winner)

    def details(self, outputs: Outputs, weights: Array | None, winner: Array) -> dict[str, Array]:
        terms = of_winner(self.member_terms(outputs), winner)
        intercept = np.broadcast_to(self.intercepts()[winner, None], terms.shape)
        response = terms.sum(axis=1, keepdims=True) + intercept
        return {"term": terms, "intercept": intercept, "response": response}


def class_index(classes: Array) -> pd.Index:
    return pd.Index(classes, name="class")


def member_index(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names, name="member")
