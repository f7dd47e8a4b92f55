"""The third role: combine what the members say."""

from abc import ABC, abstractmethod
from typing import ClassVar, Self

import numpy as np

from ...kernels.jit import Array
from ..outputs import HeldOut, Outputs
from ..run import Run
from .stage import Stage


class Combiner(Stage, ABC):
    """Turns members' outputs into class scores."""

    trained: ClassVar[bool] = False  # it learns from held-out rows, and so sets its own weights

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

    def fit(self, held: HeldOut | None = None, run: Run | None = None) -> Self:
        self._fit(held, run or Run(0))
        return self

    def predict_proba(self, outputs: Outputs, weights: Array | None = None) -> Array:
        """The scores, clipped at 0 and normalised; all zero becomes uniform."""
        scores = np.maximum(self.combine(outputs, weights), 0)
        scores[~scores.any(axis=1)] = 1
        return scores / scores.sum(axis=1, keepdims=True)

    def predict(self, outputs: Outputs, weights: Array | None = None) -> Array:
        return self.decide(self.predict_proba(outputs, weights), outputs.classes)

    def decide(self, proba: Array, classes: Array) -> Array:
        return classes.take(proba.argmax(axis=1))

    def credit(self, outputs: Outputs, weights: Array | None, winner: Array) -> Array:
        """Rows by members: each one's weight in the decision for the `winner` class."""
        shares = np.broadcast_to(1.0 if weights is None else weights, outputs.shape[:2])
        return shares / shares.sum(axis=1, keepdims=True)


class Stacker(Combiner):
    """A combiner that learns from the held-out record."""

    trained = True

    @abstractmethod
    def learn(self, held: HeldOut, run: Run) -> None: ...

    @abstractmethod
    def scores(self, outputs: Outputs) -> Array: ...

    def _fit(self, held: HeldOut | None, run: Run) -> None:
        if held is None:
            raise TypeError(
                f"{type(self).__name__} learns from held-out outputs. Pass them to fit."
            )
        self.check(held.sample)
        self.learn(held, run)
        self.classes_, self.member_names_ = held.classes, held.names

    def combine(self, outputs: Outputs, weights: Array | None = None) -> Array:
        if weights is not None:
            raise ValueError(f"{type(self).__name__} sets its own weights, and takes no others.")
        if (
            outputs.names != self.member_names_
            or outputs.classes.tolist() != self.classes_.tolist()
        ):
            raise ValueError(
                "These outputs have other members or classes than those it learnt from."
            )
        return self.scores(outputs)

    def credit(self, outputs: Outputs, weights: Array | None, winner: Array) -> Array:
        """How far the winner's probability falls when a member says nothing (a uniform output)."""
        rows = np.arange(outputs.n_rows)
        full, falls = self.predict_proba(outputs)[rows, winner], []
        for member in range(len(outputs.names)):
            proba = outputs.proba.copy()
            proba[:, member] = 1 / len(outputs.classes)
            falls.append(full - self.predict_proba(outputs.with_proba(proba))[rows, winner])
        return np.column_stack(falls)
