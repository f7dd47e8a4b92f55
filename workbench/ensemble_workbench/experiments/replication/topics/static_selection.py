"""Searching a pool for a subset: what to search for, and how."""

from typing import Any

import pandas as pd

from ....catalogue import make
from ....ensemble import Ensemble
from ....learners import Network
from ....pools import Bagging
from ...selection_trials import (
    CRITERIA,
    DIVERSITIES,
    SEARCHES,
    FixedSize,
    accuracies_and_sizes,
    by_criterion,
    teams_of_seven,
    whole_pool,
)
from ..experiment import gain
from ..protocol import Protocol

protocol = Protocol(__name__, "Static selection")
RUTA = "Ruta & Gabrys (2005)"


@protocol.on_tables()
def searches(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Selectors over the same 50 bagged trees, which choose by the same held-out third.

    "all 50" is that pool. Plain bagging holds nothing out, so it has half as many rows again.
    """
    methods: dict[str, Any] = {
        f"{search} {criterion}": make(f"{search}-search", criterion=criterion)
        for search in SEARCHES
        for criterion in CRITERIA
    }
    methods |= {id: id for id in ("single-best", "n-best", "ga-selection", "frfs", "bagging")}
    methods["best team of 5"] = Ensemble(selector=FixedSize(size=5))
    methods["all 50"] = whole_pool(Bagging())
    methods["one tree"] = whole_pool(Bagging(n_members=1))
    return accuracies_and_sizes(X, y, methods | teams_of_seven(Bagging()), repeats=2)


@protocol.on_tables()
def objectives(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """The genetic search on several objectives, over 45 networks as in Löfström et al."""
    pool, diversities = Bagging(Network(), n_members=45), ["double-fault", "difficulty"]
    choices = {
        "both errors": ["vote-error", "mean-error"],
        "two diversities": diversities,
        "those and vote-error": [*diversities, "vote-error"],
        "those and mean-error": [*diversities, "mean-error"],
    }
    methods = {
        name: make("multi-criteria-ga", pool=pool, objectives=chosen, generations=25)
        for name, chosen in choices.items()
    }
    return accuracies_and_sizes(X, y, methods)


protocol.claim(
    "criterion",
    "selection-criteria",
    "The vote's error is the best criterion for a subset search.",
    searches,
    lambda results: gain(*CRITERIA)(by_criterion(results)),
    source=RUTA,
)
protocol.claim(
    "random",
    "random-search",
    "Random search is at its best with the vote's error.",
    searches,
    gain(*(f"random {criterion}" for criterion in CRITERIA)),
    source=RUTA,
)
protocol.claim(
    "diversity",
    "selection-criteria",
    "Diversity measures alone are poor guides to a team of seven bagged trees.",
    searches,
    lambda results: gain("vote-error", *DIVERSITIES)(by_criterion(results, "{} 7 {}")),
    source=RUTA,
)
protocol.claim(
    "forward",
    "forward-search",
    "Greedy search gives a small ensemble that is no worse than the best member.",
    searches,
    gain("forward vote-error", "single-best"),
    source=RUTA,
    expect="no worse",
)
protocol.claim(
    "backward",
    "backward-search",
    "Backward search is as accurate as forward search.",
    searches,
    gain("backward vote-error", "forward vote-error"),
    source=RUTA,
    expect="same",
)
protocol.claim(
    "team",
    "n-best",
    "The most accurate members are not the best team.",
    searches,
    gain("best team of 5", "n-best"),
    source="Roli & Giacinto (2002)",
)
protocol.claim(
    "objectives",
    "multi-criteria-ga",
    "Two accuracy criteria choose better than two diversity criteria, alone or with one of them.",
    objectives,
    gain("both errors", "two diversities", "those and vote-error", "those and mean-error"),
    source="Löfström et al. (2008)",
)
protocol.claim(
    "frfs-pool",
    "frfs",
    "A far smaller fuzzy-rough subset is nearly as accurate as the pool.",
    searches,
    gain("frfs", "all 50"),
    source="Diao & Shen (2011)",
    expect="no worse",
    margin=2,
)
protocol.claim(
    "frfs-members",
    "frfs",
    "The fuzzy-rough subset beats the individual members.",
    searches,
    gain("frfs", "one tree", "single-best"),
    source="Diao & Shen (2011)",
)
