"""Dynamic selection of members that work well together."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from ....catalogue import make
from ....combiners import MajorityVote, MaxRule, ProductRule, SumRule
from ....learners import Network, Tree
from ....pools import AdaBoost, Bagging, RandomSubspace, Subsampling
from ...selection_trials import whole_pool
from ..experiment import accuracies, gain
from ..protocol import Protocol
from ..reshaping import mean_over

protocol = Protocol(__name__, "Dynamic selection of teams")

RULES = {
    "the plain vote": MajorityVote(),
    "the max rule": MaxRule(),
    "the sum rule": SumRule(),
    "the product rule": ProductRule(),
}
FUSION = ("the weighted vote", *RULES)
TEAMS = ("des-knn", "des-clustering", "des-mi", "shin-sohn", "lcw-qp", "gdes-ad")
GDES_RIVALS = ("single-best", "ola", "knora-u")
GDES_POOLS = {"bagging": Bagging(), "subspaces": RandomSubspace(n_members=50)}
FEW, MANY = (10, 25), (50, 75, 100)  # trees
CEVIKALP, SANTOS = "Cevikalp & Polikar (2008)", "Dos Santos et al. (2008)"
SHIN, XIAO = "Shin & Sohn (2005)", "Xiao & He (2009)"


@protocol.on_tables()
def teams(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """The same 50 bagged trees for every method. It illustrates, and has no claim."""
    models = {id: make(id, pool=Bagging()) for id in (*TEAMS, "ambiguity-guided", "ola")}
    return accuracies(X, y, models | {"the vote": whole_pool(Bagging())}, cv=3)


@protocol.on_tables()
def networks(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """The same ten boosted networks for every rule. The weighted vote has AdaBoost's weights."""
    pool = AdaBoost(Network(), n_members=10, resample=True)
    models = {id: make(id, pool=pool) for id in ("lcw-qp", "ola")}
    models["the weighted vote"] = whole_pool(pool)
    for name, rule in RULES.items():
        models[name] = whole_pool(pool, combiner=rule, pool_weights=False)
    return accuracies(X, y, models, repeats=2)


@protocol.on_tables()
def subspaces(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """The same 100 trees on random subspaces, and genetic searches of the same length."""
    pool = RandomSubspace(n_members=100)
    models = {id: make(id, pool=pool) for id in ("ambiguity-guided", "ga-selection", "ola")}
    return accuracies(X, y, models, repeats=2)


@protocol.on_tables()
def tree_clusters(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """The authors' five sizes of the pool. All trees, the rivals' too, train on the same rows."""
    tree, models = Tree(max_depth=5), dict[str, Any]()
    one_tree = whole_pool(Subsampling(make("c45"), n_members=1, rate=1.0))
    for n in (*FEW, *MANY):
        pool = Bagging(tree, n_members=n)
        models |= {f"{id}, {n}": make(id, pool=pool) for id in ("shin-sohn", "ola")}
        models[f"bagging, {n}"] = whole_pool(pool)
        models[f"boosting, {n}"] = whole_pool(AdaBoost(tree, n_members=n))
        models[f"one C4.5 tree, {n}"] = one_tree
    return accuracies(X, y, models)


@protocol.on_tables()
def gmdh(X: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    """Clean labels, and a fifth of them wrong, as the mean over the authors' two kinds of pool."""
    ids = ("gdes-ad", *GDES_RIVALS)
    found: dict[str, float] = {}
    models = {f"{id}, {name}": make(id, pool=GDES_POOLS[name]) for name in GDES_POOLS for id in ids}
    for labels, share in {"clean": 0, "noisy": 0.2}.items():
        scores = accuracies(X, y, models, noise=share)
        for id in ids:
            found[f"{id}, {labels}"] = scores[[f"{id}, {name}" for name in GDES_POOLS]].mean()
    return found


def means_by(results: pd.DataFrame, settings: Iterable[Any], axis: str) -> pd.DataFrame:
    """Each method's mean over the tables, with a row for each setting."""
    means = {setting: mean_over(results, [setting]).mean() for setting in settings}
    return pd.DataFrame(means).T.rename_axis(axis)


def gdes_gain(results: pd.DataFrame, labels: str = "noisy") -> pd.DataFrame:
    """The gain of GDES-AD over each rival, with "clean" or "noisy" labels."""
    return gain("gdes-ad", *GDES_RIVALS)(mean_over(results, [labels]))


def gdes_gain_from_noise(results: pd.DataFrame) -> pd.DataFrame:
    """How much that gain grows when the labels are made noisy."""
    change = gdes_gain(results) - gdes_gain(results, "clean")
    return change.add_suffix(", noisy minus clean")


protocol.claim(
    "lcw-over-ola",
    "lcw-qp",
    "With boosted networks, local weights beat OLA.",
    networks,
    gain("lcw-qp", "ola"),
    source=CEVIKALP,
)
protocol.claim(
    "lcw-over-fusion",
    "lcw-qp",
    "With boosted networks, local weights beat the votes and fixed rules.",
    networks,
    gain("lcw-qp", *FUSION),
    source=CEVIKALP,
)
protocol.claim(
    "ola-over-fusion",
    "ola",
    "With boosted networks, OLA beats the votes and fixed rules.",
    networks,
    gain("ola", *FUSION),
    source=CEVIKALP,
)
protocol.claim(
    "ambiguity-over-ola",
    "ambiguity-guided",
    "The ensemble that agrees most beats OLA.",
    subspaces,
    gain("ambiguity-guided", "ola"),
    source=SANTOS,
)
protocol.claim(
    "static-over-ambiguity",
    "ambiguity-guided",
    "Static selection beats the ensemble that agrees most.",
    subspaces,
    gain("ga-selection", "ambiguity-guided"),
    source=SANTOS,
)
protocol.claim(
    "many-trees",
    "shin-sohn",
    "With 50 to 100 trees, two clusters of them beat OLA, boosting, bagging and one tree.",
    tree_clusters,
    lambda results: gain("shin-sohn", "ola", "boosting", "bagging", "one C4.5 tree")(
        mean_over(results, MANY)
    ),
    source=SHIN,
)
protocol.claim(
    "few-trees",
    "shin-sohn",
    "With 10 or 25 trees, bagging beats two clusters, OLA, boosting and one tree.",
    tree_clusters,
    lambda results: gain("bagging", "shin-sohn", "ola", "boosting", "one C4.5 tree")(
        mean_over(results, FEW)
    ),
    source=SHIN,
)
protocol.claim(
    "gdes-noisy",
    "gdes-ad",
    "With noisy labels, GDES-AD beats the best member, OLA and KNORA-U.",
    gmdh,
    gdes_gain,
    source=XIAO,
)
protocol.claim(
    "gdes-clean",
    "gdes-ad",
    "GDES-AD stands better against those three with noisy labels than with clean ones.",
    gmdh,
    gdes_gain_from_noise,
    source=XIAO,
)
