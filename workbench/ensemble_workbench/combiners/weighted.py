"""Votes and averages with one weight for each member."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ..core.outputs import HeldOut, Outputs
from ..core.parts import check_choice, parameters
from ..core.roles import Combiner
from ..core.run import Run
from ..core.sample import Sample
from ..kernels.jit import Array
from .linear import Additive, member_index

LEAST_ERROR = 1e-6


class Weighted(Additive):
    """Learns one weight for each member, `coef_`, which `weights_` shows by name."""

    soft: ClassVar[bool] = False  # it weighs probabilities, not votes

    @abstractmethod
    def weigh(self, held: HeldOut, run: Run) -> Array: ...

    def learn(self, held: HeldOut, run: Run) -> None:
        self.coef_ = self.weigh(held, run)

    def _in_use(self) -> Array:
        needed = self.needed()
        return self.coef_ if needed is None else self.coef_[needed]

    def scores(self, outputs: Outputs) -> Array:
        return (outputs.blend if self.soft else outputs.tally)(self._in_use())

    def member_terms(self, outputs: Outputs) -> Array:
        return (outputs.proba if self.soft else outputs.one_hot()) * self._in_use()[:, None]

    def credit(self, outputs: Outputs, weights: Array | None, winner: Array) -> Array:
        return np.broadcast_to(self._in_use(), outputs.shape[:2])

    @property
    def weights_(self) -> pd.Series:
        return pd.Series(self.coef_, member_index(self.member_names_), name="weight")


@parameters
class WeightedVote(Weighted):
    """score(c) = sum_t w_t [h_t = c] (Kuncheva 2004). Learnt weights add up to 1.

    Parameters
    ----------
    weights : "accuracy" on the held-out rows; its "log-odds", log(a / (1 - a)) + log(C - 1); a list
        with a number for each member, or a dict by name; or None for those of the selector or pool.
    """

    weights: Any = "accuracy"

    @property
    def trained(self) -> bool:
        return isinstance(self.weights, str)

    def check(self, sample: Sample) -> None:
        if self.trained:
            check_choice("weights", self.weights, ("accuracy", "log-odds"))

    def _fit(self, held: HeldOut | None, run: Run) -> None:
        if self.trained:
            super()._fit(held, run)

    def weigh(self, held: HeldOut, run: Run) -> Array:
        accuracy = held.accuracy.clip(LEAST_ERROR, 1 - LEAST_ERROR)
        if self.weights == "accuracy":
            return as_shares(accuracy)
        return as_shares(np.log(accuracy / (1 - accuracy) * max(len(held.classes) - 1, 1)))

    def combine(self, outputs: Outputs, weights: Array | None = None) -> Array:
        if self.trained:
            return super().combine(outputs, weights)
        return outputs.tally(_given(self.weights, outputs, weights, strict=False))

    def credit(self, outputs: Outputs, weights: Array | None, winner: Array) -> Array:
        if self.trained:
            return super().credit(outputs, weights, winner)
        given = _given(self.weights, outputs, weights, strict=False)
        return Combiner.credit(self, outputs, given, winner)

    def details(self, outputs: Outputs, weights: Array | None, winner: Array) -> dict[str, Array]:
        return super().details(outputs, weights, winner) if self.trained else {}


@parameters
class WeightedAverage(Combiner):
    """score(c) = sum_t w_t p_t(c), with weights that add up to 1 (Zheng & Padmanabhan 2007).

    Parameters
    ----------
    weights : a list with a number for each member, or a dict by name. None takes those of the
        selector or pool, and without any gives the unweighted average, UWA.
    """

    weights: Any = None

    def combine(self, outputs: Outputs, weights: Array | None = None) -> Array:
        return outputs.blend(_given(self.weights, outputs, weights, strict=True))

    def credit(self, outputs: Outputs, weights: Array | None, winner: Array) -> Array:
        return super().credit(outputs, _given(self.weights, outputs, weights, strict=True), winner)


def as_shares(weights: Array) -> Array:
    """Along the last axis: negative weights become 0, and all zero becomes equal."""
    weights = np.maximum(weights, 0.0)
    weights = weights + ~weights.any(axis=-1, keepdims=True)
    return weights / weights.sum(axis=-1, keepdims=True)


def per_member(name: str, values: Any, names: tuple[str, ...]) -> Array:
    """A user's numbers, from a list in the members' order or a dict by their names."""
    if isinstance(values, Mapping | pd.Series) and all(one in values for one in names):
        values = [values[one] for one in names]
    try:
        numbers = np.array(values, np.float64)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.shape != (len(names),) or not np.isfinite(numbers).all():
        shown = ", ".join(names[:6]) + ", ..." * (len(names) > 6)
        raise ValueError(
            f"{name} must hold a finite number for each of the {len(names)} members ({shown}), "
            f"not {values!r}."
        )
    return numbers


def _given(own: Any, outputs: Outputs, passed: Array | None, strict: bool) -> Array:
    """The user's weights replace a pool's, and multiply those that a selector sets row by row."""
    if own is None:
        return as_shares(np.ones(len(outputs.names)) if passed is None else np.asarray(passed))
    weights = per_member("weights", own, outputs.names)
    if strict and (weights.min() < 0 or not weights.any()):
        raise ValueError(f"weights must not be negative, nor all zero, but are {own!r}.")
    if passed is None or np.ndim(passed) == 1:
        return as_shares(weights)
    both = passed * as_shares(weights)
    return as_shares(np.where(both.any(axis=1, keepdims=True), both, passed))
