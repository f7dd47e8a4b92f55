"""Dynamic selection of the members that beat guessing, and a learnt competence."""

import pandas as pd

from ....catalogue import make
from ....pools import Bagging, Mixed
from ...selection_trials import whole_pool
from ..experiment import accuracies, gain
from ..protocol import Protocol
from ..reshaping import columns_like

protocol = Protocol(__name__, "Competence by potential functions")

POTENTIALS = ("kurzynski", "des-exponential", "des-minimum-difference", "des-kl", "des-rrc")
SHOWN = ("des-p", *POTENTIALS, "meta-des")
RIVALS = ("ola", "mcb", "mla", "knora-e", "single-best")
POOLS = {"trees": Bagging(), "mixed": Mixed()}
SOURCE = "Kurzynski et al. (2010)"


@protocol.on_tables()
def potentials(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Fifty bagged trees, and five different learners. The claim is about an average.

    Full trees give probabilities of 0 and 1, so alone they would not try the formula.
    """
    models = {"bagging on all rows": make("bagging")}
    for name, pool in POOLS.items():
        models |= {f"{id}, {name}": make(id, pool=pool) for id in (*SHOWN, *RIVALS)}
        models[f"the vote, {name}"] = whole_pool(pool)
    return accuracies(X, y, models)


def on_pool(results: pd.DataFrame, pool: str) -> pd.DataFrame:
    """The results of one pool, with a column for each method."""
    return columns_like(results, "{}, " + pool)


def on_average(results: pd.DataFrame) -> pd.DataFrame:
    """The mean of the two pools' results."""
    return (on_pool(results, "trees") + on_pool(results, "mixed")) / 2


def against_the_vote(results: pd.DataFrame, pool: str) -> pd.DataFrame:
    """Each rule's gain over the vote of one pool, as `dot_plot` takes it."""
    own, shown = on_pool(results, pool), list(SHOWN)
    if pool == "trees":
        shown.append(name := "bagging on all rows")
        own[name] = results[name]
    return own[shown].sub(own["the vote"], axis=0).T


protocol.claim(
    "over-local",
    ["kurzynski", "mcb", "mla"],
    "Potential functions beat OLA, MCB, MLA, KNORA-E and the best member.",
    potentials,
    lambda results: gain("kurzynski", *RIVALS)(on_average(results)),
    source=SOURCE,
)
protocol.claim(
    "over-vote",
    "kurzynski",
    "Potential functions beat the majority vote.",
    potentials,
    lambda results: gain("kurzynski", "the vote")(on_average(results)),
    source=SOURCE,
)
