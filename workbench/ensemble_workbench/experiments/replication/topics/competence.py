"""Dynamic selection of the members that beat guessing, and a learnt competence."""

import pandas as pd

from ....catalogue import make
from ....pools import Bagging, Mixed
from ...selection_trials import whole_pool
from ..experiment import accuracies, gain
from ..protocol import Protocol
from ..reshaping import leads, mean_over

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


def against_the_vote(results: pd.DataFrame, pool: str) -> pd.DataFrame:
    """Each rule's gain over the vote of one pool, as `dot_plot` takes it."""
    own = mean_over(results, [pool])[[*SHOWN, "the vote"]]
    if pool == "trees":
        own = own.join(results["bagging on all rows"])
    return leads(own, "the vote")


protocol.claim(
    "over-local",
    ["kurzynski", "mcb", "mla"],
    "Potential functions beat OLA, MCB, MLA, KNORA-E and the best member.",
    potentials,
    lambda results: gain("kurzynski", *RIVALS)(mean_over(results, POOLS)),
    source=SOURCE,
)
protocol.claim(
    "over-vote",
    "kurzynski",
    "Potential functions beat the majority vote.",
    potentials,
    lambda results: gain("kurzynski", "the vote")(mean_over(results, POOLS)),
    source=SOURCE,
)
