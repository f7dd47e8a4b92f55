"""The experiments and claims of one family of methods."""

import pkgutil
from collections.abc import Callable, Iterable
from importlib import import_module

import pandas as pd

from ...core.parts import check_choice
from ..finding import Finding, Findings
from . import topics
from .claim import Claim
from .experiment import Experiment, Unit


class Topic:
    """The published claims about one family of methods, and the experiments that test them.

    Get one from `load_topic`. Its methods show the stored results, and repeat parts of them.

    Parameters
    ----------
    module : str
        The name of the module that declares it.
    title : str
        Its heading on the page of findings.

    Attributes
    ----------
    name : str
        What `load_topic` calls it.
    experiments : dict
        The experiments, by name.
    claims : dict
        The claims that rest on an experiment's intervals, by key.
    findings : dict
        For each claim's key, a function that judges it. This includes the worked examples.
    """

    def __init__(self, module: str, title: str) -> None:
        self.name, self.title = module.rpartition(".")[2], title
        self.experiments: dict[str, Experiment] = {}
        self.claims: dict[str, Claim] = {}
        self.findings: dict[str, Callable[[], Finding]] = {}

    @property
    def keys(self) -> list[str]:
        """The keys of all its claims."""
        return list(self.findings)

    def verdicts(self, *keys: str) -> Findings:
        """Judge claims by the stored results.

        Parameters
        ----------
        *keys : str
            The claims. With none, all of them.

        Returns
        -------
        list of Finding
            A notebook shows each as a card, with the effect and its interval.
        """
        for key in keys:
            check_choice("A claim's key", key, self.keys)
        chosen = keys or self.keys
        caption = "Stored results of the full run." if self.claims.keys() & chosen else ""
        return Findings([self.findings[key]() for key in chosen], caption)

    def summary(self, *keys: str) -> Findings:
        """List verdicts without their evidence.

        Parameters
        ----------
        *keys : str
            The claims. With none, all of them.

        Returns
        -------
        list of Finding
            A notebook shows each as one line.
        """
        return Findings(self.verdicts(*keys), brief=True)

    def effects(self, *keys: str) -> pd.DataFrame:
        """Give the stored effects behind some claims, as `dot_plot` takes them.

        Parameters
        ----------
        *keys : str
            The claims.

        Returns
        -------
        DataFrame
            A row for each comparison, and a column for each table or draw.
        """
        rows = pd.concat([self._claim(key).stored_effects() for key in keys], axis=1).T
        return rows[~rows.index.duplicated()].rename(lambda label: label.removeprefix("for "))

    def stored(self, experiment: str) -> pd.DataFrame:
        """Read what an experiment measured in the full run.

        Parameters
        ----------
        experiment : str
            Its name.

        Returns
        -------
        DataFrame
            A row for each table or draw, and a column for each measurement.
        """
        check_choice("experiment", experiment, list(self.experiments))
        return self.experiments[experiment].stored().rename_axis(None)

    def rerun(self, key: str, units: Iterable[Unit]) -> pd.DataFrame:
        """Run a claim's experiment now on a few tables or draws, beside its stored results.

        Parameters
        ----------
        key : str
            The claim.
        units : list of str or list of int
            The names of bundled tables or, for a simulation, seeds.

        Returns
        -------
        DataFrame
            A row for each, with the "live" and the "stored" effect against each rival. A table
            outside the full run has no stored one.
        """
        claim = self._claim(key)
        live, stored = claim.effects(claim.experiment.run(units)), claim.stored_effects()
        both = {"live": live, "stored": stored.reindex(live.index)}
        table = pd.concat(both, axis=1).swaplevel(axis=1)[list(live)]
        is_fine = claim.unit != "points" and stored.abs().mean().max() < 1  # as a correlation is
        return table.rename_axis(None).round(3 if is_fine else 1) + 0.0  # no negative zeros

    def _claim(self, key: str) -> Claim:
        check_choice("A claim's key", key, list(self.claims))
        return self.claims[key]

    def __repr__(self) -> str:
        return f"Topic({self.name!r}, with the claims {', '.join(self.keys)})"


def list_topics() -> list[str]:
    """List the families of methods whose published claims have been tried.

    Returns
    -------
    list of str
        The names that `load_topic` takes.
    """
    return [module.name for module in pkgutil.iter_modules(topics.__path__)]


def load_topic(name: str) -> Topic:
    """Load the published claims about one family of methods, with their stored results.

    Parameters
    ----------
    name : str
        One of the names that `list_topics` gives.

    Returns
    -------
    Topic
        Its `verdicts` judges the claims, and its `rerun` repeats part of an experiment.
    """
    check_choice("name", name, list_topics())
    return import_module(f"{topics.__name__}.{name}").protocol.topic
