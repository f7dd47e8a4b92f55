"""Stacking: which learner should combine the members?"""

from typing import Any

import pandas as pd
from sklearn.linear_model import RidgeClassifier

from ....catalogue import make
from ....core.dataset import Dataset
from ....core.run import Run
from ....learners import C45, NaiveBayes, Neighbours
from ....pools import Mixed
from ..experiment import accuracies, gain
from ..protocol import Protocol
from ..suite import MULTICLASS

protocol = Protocol(__name__, "Stacking")

STACKERS = ("stacking", "stacking-mlr", "stackingc", "smlre", "smm5", "mdt")
TING, DZEROSKI = "Ting & Witten (1999)", "Džeroski & Ženko (2004)"


def classic_pool() -> Mixed:
    """The three kinds of member that the classic papers on stacking used."""
    return Mixed([C45(), NaiveBayes(), Neighbours()])


def _on(pool: Mixed, *ids: str) -> dict[str, Any]:
    return {id: make(id, pool=pool) for id in ids}


@protocol.on_tables()
def classic_members(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Accuracy of the papers' level-1 learners and baselines, over the papers' members."""
    pool = classic_pool()
    on_top = {
        "C4.5 on top": C45(),
        "1 neighbour on top": Neighbours(k=1, standardise=False),
        "naive Bayes on top": NaiveBayes(),
    }
    methods = _on(pool, *STACKERS, "majority-vote", "single-best")
    methods |= {name: make("stacking", pool=pool, meta_learner=one) for name, one in on_top.items()}
    # A ridge classifier with next to no penalty is MLR.
    methods["MLR on labels"] = make(
        "stacking", pool=pool, meta_learner=RidgeClassifier(1e-3), meta_features="label"
    )
    return accuracies(X, y, methods, cv=10)


@protocol.on_tables()
def default_members(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Accuracy over the five default members. Seewald had six of different kinds."""
    others = "decision-templates", "grading", "majority-vote", "sum-rule", "single-best"
    return accuracies(X, y, _on(Mixed(), *STACKERS, *others), cv=10)


@protocol.on_tables()
def tree_sizes(X: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    """The leaves of a meta decision tree and of a pruned C4.5 tree, grown on the same outputs."""
    held = classic_pool().held_out(Dataset.of(X, y), Run(0))
    meta = make("mdt").combiner.fit(held)
    ordinary = make("stacking", meta_learner=C45()).combiner.fit(held)
    return {"mdt": (len(meta.nodes_) + 1) // 2, "C4.5 on top": ordinary.model_.n_leaves_}


protocol.claim(
    "mlr",
    ["stacking", "stacking-mlr"],
    "MLR is the best of four level-1 learners.",
    classic_members,
    gain("stacking-mlr", "C4.5 on top", "1 neighbour on top", "naive Bayes on top"),
    source=TING,
)
protocol.claim(
    "probabilities",
    "stacking",
    "At level 1, probabilities serve better than labels.",
    classic_members,
    gain("stacking-mlr", "MLR on labels"),
    source=TING,
)
protocol.claim(
    "stackingc",
    ["stackingc", "stacking-mlr"],
    "With more than two classes, StackingC beats stacking with MLR.",
    default_members,
    gain("stackingc", "stacking-mlr"),
    source="Seewald (2002)",
    tables=MULTICLASS,
)
protocol.untestable(
    "two-classes",
    "stackingc",
    "With two classes, StackingC is level with stacking with MLR.",
    "They are then the same model, as one probability fixes the other, so no trial could fail.",
    source="Seewald (2002)",
)
protocol.claim(
    "mdt",
    "mdt",
    "Meta decision trees beat ordinary trees at level 1.",
    classic_members,
    gain("mdt", "C4.5 on top"),
    source="Ženko et al. (2001)",
)
protocol.claim(
    "mdt-size",
    "mdt",
    "Meta decision trees are smaller than ordinary trees at level 1.",
    tree_sizes,
    gain("mdt", "C4.5 on top"),
    source="Todorovski & Džeroski (2000)",
    expect="below",
    unit="leaves",
)
protocol.claim(
    "mlr-mdt",
    ["stacking-mlr", "mdt"],
    "Stacking with MLR beats meta decision trees.",
    classic_members,
    gain("stacking-mlr", "mdt"),
    source="Ženko et al. (2001)",
)
protocol.claim(
    "best-member",
    ["single-best", "stacking-mlr", "mdt"],
    "Picking the best member is as good as stacking with MLR or meta decision trees.",
    classic_members,
    gain("single-best", "stacking-mlr", "mdt"),
    source=DZEROSKI,
    expect="no worse",
)
protocol.claim(
    "smm5",
    "smm5",
    "Model trees beat the vote, the best member and the earlier stackers.",
    classic_members,
    gain("smm5", "majority-vote", "single-best", "mdt", "stacking-mlr", "stackingc"),
    source=DZEROSKI,
)
protocol.claim(
    "smlre",
    ["smlre", "smm5"],
    "Of the two extensions of MLR, model trees do better than extended features.",
    classic_members,
    gain("smm5", "smlre"),
    source=DZEROSKI,
)
