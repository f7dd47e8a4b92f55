"""A published claim, and how an experiment's results settle it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..finding import Finding
from ..verdicts import Effect, hodges_lehmann
from .experiment import DECIMALS, Experiment, Unit

FALSE_DISCOVERY_RATE = 0.05
# Benjamini and Hochberg's condition holds at this level while four claims in five are decided,
# which a test checks. A fixed level keeps each verdict apart from the other claims' results.
ALPHA = 0.04


@dataclass(frozen=True)
class Claim:
    """A claim about the sign or the size of effects that an experiment measures."""

    ids: tuple[str, ...]
    text: str
    source: str
    experiment: Experiment
    effect: Callable[[pd.DataFrame], pd.DataFrame | pd.Series]
    expect: str
    margin: float | None
    unit: str
    units: tuple[Unit, ...]

    def effects(self, results: pd.DataFrame) -> pd.DataFrame:
        """Compute the effects, with a row for each row of results and a column for each rival."""
        return pd.DataFrame(self.effect(results)).round(2 * DECIMALS)

    def stored_effects(self) -> pd.DataFrame:
        return self.effects(self.experiment.stored().loc[list(self.units)])

    def finding(self) -> Finding:
        effects = self.stored_effects()
        alpha = ALPHA / effects.shape[1]  # Bonferroni's, since one rival can refute the claim
        return Finding.judged(
            [self._summary(str(label), effects[label].dropna(), alpha) for label in effects],
            self.expect,
            self.margin,
            ids=self.ids,
            claim=self.text,
            unit=self.unit,
            level=1 - alpha,
            source=self.source,
        )

    def _summary(self, label: str, values: pd.Series, alpha: float) -> Effect:
        counts = f"positive on {(values > 0).sum()} and negative on {(values < 0).sum()}"
        basis = f"{counts} of {len(values)} {self.experiment.noun}"
        found = np.array(hodges_lehmann(values.to_numpy(float), alpha))
        # Half of the last stored digit is what rounding leaves of two effects that cancel.
        found[np.abs(found).round(2 * DECIMALS) < 10.0**-DECIMALS] = 0
        estimate, low, high = found.tolist()
        return Effect(label, estimate, low, high, basis)
