"""The third role: combine what the members say."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.exceptions import NotFittedError

from ...kernels.jit import Array
from ..outputs import HeldOut, Outputs
from ..run import Run
from .stage import Stage


class Combiner(Stage, ABC):
    """Turns members' outputs into class scores.

    `fit`, `predict` and `predict_proba` take `Outputs`, or predictions that were made elsewhere:
    rows by members of labels, or rows by members by classes of probabilities.
    """

    @property
    def trained(self) -> bool:
        """Whether it learns from held-out rows, and so sets its own weights."""
        return False

    @abstractmethod
    def combine(self, outputs: Outputs, weights: Array | None = None) -> Array:
        """Rows by classes. `weights` is one per member, or rows by members."""

    def needed(self) -> Array | None:
        """After `fit`, the members that it reads, if not all. An ensemble drops the others."""
        return None

    def details(self, outputs: Outputs, weights: Array | None, winner: Array) -> dict[str, Array]:
        """Further columns for `explain`, each rows by members."""
        return {}

    def _fit(self, held: HeldOut | None, run: Run) -> None:
        """A fixed rule has nothing to learn."""

    def fit(self, outputs: Any = None, y: Any = None, run: Run | None = None) -> Self:
        """Learn from a `HeldOut` record, or from predictions and the true labels `y`."""
        if isinstance(y, Run):  # a record carries its labels, so the run may come second
            y, run = None, y
        if y is not None:
            outputs = Outputs.of(outputs, y=y).held_out(y)
        elif not isinstance(outputs, Outputs | None):
            raise TypeError("fit takes the members' predictions and then the true labels, y.")
        held = outputs if isinstance(outputs, HeldOut) else None
        self._fit(held, run or Run(0))
        if held is not None:
            self.classes_, self.member_names_ = held.classes, held.names
        return self

    def read(self, outputs: Any) -> Outputs:
        """Predictions as `Outputs`, with the classes and member names that `fit` met."""
        if isinstance(outputs, Outputs):
            return outputs
        return Outputs.of(
            outputs, getattr(self, "classes_", None), getattr(self, "member_names_", None)
        )

    def predict_proba(self, outputs: Any, weights: Array | None = None) -> Array:
        """The scores, clipped at 0 and normalised; all zero becomes uniform."""
        return normalised(self.combine(self.read(outputs), weights))

    def predict(self, outputs: Any, weights: Array | None = None) -> Array:
        outputs = self.read(outputs)
        return self.decide(self.predict_proba(outputs, weights), outputs.classes)

    def decide(self, proba: Array, classes: Array) -> Array:
        return classes.take(proba.argmax(axis=1))

    def credit(self, outputs: Outputs, weights: Array | None, winner: Array) -> Array:
        """Rows by members: each one's weight in the decision for the `winner` class."""
        shares = np.broadcast_to(1.0 if weights is None else weights, outputs.shape[:2])
        return shares / shares.sum(axis=1, keepdims=True)


class Stacker(Combiner):
    """A combiner that learns from the held-out record."""

    @property
    def trained(self) -> bool:
        return True

    @abstractmethod
    def learn(self, held: HeldOut, run: Run) -> None: ...

    @abstractmethod
    def scores(self, outputs: Outputs) -> Array:
        """Rows by classes, from the outputs of the `needed` members."""

    def _fit(self, held: HeldOut | None, run: Run) -> None:
        if held is None:
            raise TypeError(
                f"{type(self).__name__} learns from held-out outputs. Pass them to fit, with "
                "their true labels."
            )
        self.check(held.sample)
        self.learn(held, run)

    def combine(self, outputs: Outputs, weights: Array | None = None) -> Array:
        if weights is not None:
            raise ValueError(f"{type(self).__name__} sets its own weights, and takes no others.")
        return self.scores(self.own(outputs))

    def own(self, outputs: Any) -> Outputs:
        """The outputs of the members that it reads, once they are known to be the right ones."""
        if not hasattr(self, "member_names_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        outputs, names, needed = self.read(outputs), self.member_names_, self.needed()
        if needed is not None:
            if outputs.names == names and len(needed) < len(names):
                outputs = outputs.select(needed)
            names = tuple(names[t] for t in needed)
        if outputs.names != names or outputs.classes.tolist() != self.classes_.tolist():
            raise ValueError(
                "These outputs have other members or classes than those it learnt from."
            )
        return outputs

    def credit(self, outputs: Outputs, weights: Array | None, winner: Array) -> Array:
        """How far the winner's probability falls when a member says nothing (a uniform output)."""
        rows = np.arange(outputs.n_rows)
        full, falls = self.predict_proba(outputs)[rows, winner], []
        for member in range(len(outputs.names)):
            proba = outputs.proba.copy()
            proba[:, member] = 1 / len(outputs.classes)
            falls.append(full - self.predict_proba(outputs.with_proba(proba))[rows, winner])
        return np.column_stack(falls)


def normalised(scores: Array) -> Array:
    scores = np.maximum(scores, 0)
    scores[~scores.any(axis=1)] = 1
    return scores / scores.sum(axis=1, keepdims=True)
