"""How a module of `topics` declares its experiments and claims."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pandas as pd

from ...core.parts import check_choice
from ..claims import known_ids
from ..finding import Finding
from ..verdicts import EXPECTATIONS, NO, UNTESTED, YES
from .claim import Claim
from .experiment import Experiment, Measurements, Unit
from .suite import MAX_ROWS, SUITE, load_table
from .topic import Topic

Ids = str | Sequence[str]
Declare = Callable[[Callable[..., Measurements]], Experiment]
MARGIN = 1.0  # in points of accuracy


class Protocol:
    """Declares the experiments and claims of a `topic`, in a module of `topics`."""

    def __init__(self, module: str, title: str) -> None:
        self.topic = Topic(module, title)

    def on_tables(self, tables: Iterable[str] = SUITE, max_rows: int = MAX_ROWS) -> Declare:
        """Declare a function of `X` and `y` as an experiment on the suite."""
        return lambda function: self._experiment(
            function.__name__, lambda name: function(*load_table(name, max_rows)), tables, "tables"
        )

    def on_draws(self, n_draws: int, noun: str = "draws") -> Declare:
        """Declare a function of a seed as an experiment on independent random draws."""
        return self.on_units(range(n_draws), noun)

    def on_units(self, units: Iterable[Unit], noun: str) -> Declare:
        """Declare a function of a seed or of a table's name as an experiment on these units."""
        return lambda function: self._experiment(function.__name__, function, units, noun)

    def claim(
        self,
        key: str,
        ids: Ids,
        text: str,
        experiment: Experiment,
        effect: Callable[[pd.DataFrame], pd.DataFrame | pd.Series],
        *,
        source: str,
        expect: str = "above",
        margin: float | None = None,
        unit: str = "points",
        tables: Iterable[Unit] | None = None,
    ) -> None:
        """Declare a claim about `effect(results)`, whose columns are named for what they compare.

        An effect in points has a margin of `MARGIN` unless another is stated. `tables` narrows the
        claim to some of the experiment's, such as those of many classes.
        """
        check_choice("expect", expect, EXPECTATIONS)
        margin = MARGIN if margin is None and unit == "points" else margin
        units = experiment.units if tables is None else tuple(tables)
        claim = Claim(known_ids(ids), text, source, experiment, effect, expect, margin, unit, units)
        self._add(key, claim.finding)
        self.topic.claims[key] = claim

    def fact(
        self, key: str, ids: Ids, text: str, test: Callable[[], tuple[Any, str]], *, source: str
    ) -> None:
        """Declare a claim in which chance plays no part. `test` says if it holds, and why."""

        def finding() -> Finding:
            holds, evidence = test()
            return Finding(known_ids(ids), text, YES if holds else NO, evidence, source=source)

        self._add(key, finding)

    def untestable(self, key: str, ids: Ids, text: str, reason: str, *, source: str) -> None:
        """Declare a claim that cannot be tested here."""
        self._add(key, lambda: Finding(known_ids(ids), text, UNTESTED, reason, source=source))

    def _experiment(
        self, name: str, measure: Callable[[Any], Measurements], units: Iterable[Unit], noun: str
    ) -> Experiment:
        experiment = Experiment(self.topic.name, name, measure, tuple(units), noun)
        self.topic.experiments[name] = experiment
        return experiment

    def _add(self, key: str, finding: Callable[[], Finding]) -> None:
        if key in self.topic.keys:
            raise ValueError(f"Two claims have the key {key!r}.")
        self.topic.findings[key] = finding
