"""Cluster and select (Sajedi & Masoumi 2014), on the suite and on the authors' own tables."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from ....catalogue import make
from ....combiners import SumRule
from ....data.datasets.bundled import load_dataset
from ....ensemble import Ensemble
from ....learners import stock_learners
from ....pools import AdaBoost, ArcX4, Subsampling
from ...cluster_select import LEARNERS, TABLES
from ...selection_trials import accuracies_and_sizes
from ..experiment import accuracies, gain
from ..protocol import Protocol
from ..reshaping import mean_over

protocol = Protocol(__name__, "Cluster and select")
SOURCE = "Sajedi & Masoumi (2014)"
PICKERS = ("accurate", "center", "random")
BEST: dict[str, float] = {"n_clusters": 11, "rate": 0.5, "n_members": 151}
SWEEPS: dict[str, tuple[float, ...]] = {
    "n_clusters": (1, 3, 5, 11, 21, 31, 51),
    "rate": (0.1, 0.2, 0.5, 0.7, 0.8, 0.9, 1.0),
    "n_members": (31, 51, 151),
}
Effects = Callable[[pd.DataFrame], pd.DataFrame]


def ten_methods(learner: str) -> dict[str, Ensemble]:
    """The columns of the authors' tables, for "trees" or "networks"."""
    base = stock_learners()[LEARNERS[learner]]
    pools = {
        "bagging": Subsampling(base, n_members=151, rate=0.3),
        "arc-x4": ArcX4(base, n_members=151, rate=0.3),
    }
    return {
        "adaboost": Ensemble(pool=AdaBoost(base, n_members=151, resample=True)),
        **{name: Ensemble(pool=pool) for name, pool in pools.items()},
        "giacinto-roli": make("giacinto-roli", pool=pools["bagging"]),
        **{
            f"{name}+{picker}": make(f"cluster-select-{picker}", pool=pool)
            for name, pool in pools.items()
            for picker in PICKERS
        },
    }


def controls(learner: str) -> dict[str, Ensemble]:
    """Controls that their tables lack: the fuzzy precursor, and eleven unselected members."""
    base = stock_learners()[LEARNERS[learner]]
    pool, eleven = (Subsampling(base, n_members=n, rate=0.3) for n in (151, 11))
    return {
        "bagging+fuzzy": make("fuzzy-cluster-select", pool=pool),
        "any eleven": Ensemble(pool=eleven, combiner=SumRule()),
    }


@protocol.on_units(TABLES, "tables")
def their_tables(table: str) -> pd.Series:
    """The authors' methods on one of their tables, whole. No claim is judged on these."""
    X, y = load_dataset(table)
    return pd.concat(
        accuracies(X, y, ten_methods(learner), cv=4, repeats=repeats).add_suffix(f", {learner}")
        for learner, repeats in {"trees": 3, "networks": 1}.items()
    )


@protocol.on_tables()
def pickers(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """The authors' methods and our controls. Networks are costly, so they get only two pools."""
    methods = {
        f"{name}, {learner}": method
        for learner in LEARNERS
        for name, method in (ten_methods(learner) | controls(learner)).items()
        if learner == "trees" or not name.startswith(("arc-x4", "giacinto-roli"))
    }
    return accuracies_and_sizes(X, y, methods, cv=4)


@protocol.on_tables()
def shared_errors(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Trees of equally many rows: 45% of the two thirds that `giacinto-roli` trains on is 30%."""
    pool = Subsampling(stock_learners()["tree"], n_members=151, rate=0.45)
    methods = {
        "bagging+accurate": ten_methods("trees")["bagging+accurate"],
        "giacinto-roli": make("giacinto-roli", pool=pool),
    }
    return accuracies(X, y, methods, cv=4)


@protocol.on_tables()
def sweeps(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Trees and the most accurate picker, with one setting moved from the authors' best."""
    methods = {}
    for parameter, values in SWEEPS.items():
        for value in values:
            settings: dict[str, Any] = BEST | {parameter: value}
            pool = Subsampling(stock_learners()["tree"])
            methods[f"{parameter}={value}"] = make("cluster-select", pool=pool, **settings)
    return accuracies(X, y, methods, cv=4)


def curve(results: pd.DataFrame, parameter: str) -> pd.Series:
    """The mean accuracy over the tables at each value of a swept parameter."""
    means = {value: results[f"{parameter}={value}"].mean() for value in SWEEPS[parameter]}
    return pd.Series(means, name="Mean accuracy, %")


def gain_with(learner: str, *methods: str) -> Effects:
    """`gain`, with "trees", with "networks", or in the mean of "both"."""
    learners = LEARNERS if learner == "both" else [learner]
    return lambda results: gain(*methods)(mean_over(results, learners))


def trees_gain_more(results: pd.DataFrame) -> pd.Series:
    trees, networks = (gain_with(one, "bagging+accurate", "bagging")(results) for one in LEARNERS)
    return (trees - networks).iloc[:, 0].rename("more gain over bagging with trees")


def bagged_pools(results: pd.DataFrame) -> pd.Series:
    trees = mean_over(results, ["trees"])
    bagged, arced = (trees[[f"{pool}+{one}" for one in PICKERS]] for pool in ("bagging", "arc-x4"))
    return (bagged.mean(axis=1) - arced.mean(axis=1)).rename("over the three pickers, with trees")


for kind in LEARNERS:
    for rival, called in {"bagging": "bagging", "adaboost": "AdaBoost"}.items():
        protocol.claim(
            f"{kind}-{rival}",
            ("cluster-select", "cluster-select-accurate"),
            f"With {kind}, cluster and select beats {called}.",
            pickers,
            gain_with(kind, "bagging+accurate", rival),
            source=SOURCE,
        )
protocol.claim(
    "learners",
    "stock-learners",
    "Trees gain more from cluster and select than networks do.",
    pickers,
    trees_gain_more,
    source=SOURCE,
)
protocol.claim(
    "accurate",
    "cluster-select-accurate",
    "The most accurate member is the best pick.",
    pickers,
    gain_with("both", *(f"bagging+{picker}" for picker in PICKERS)),
    source=SOURCE,
)
protocol.claim(
    "random",
    ("cluster-select-center", "cluster-select-random"),
    "A random pick is level with the one nearest the centre.",
    pickers,
    gain_with("both", "bagging+random", "bagging+center"),
    source=SOURCE,
    expect="same",
)
protocol.claim(
    "fuzzy",
    "fuzzy-cluster-select",
    "Picking the most accurate improves on the fuzzy scheme.",
    pickers,
    gain_with("both", "bagging+accurate", "bagging+fuzzy"),
    source=SOURCE,
)
protocol.claim(
    "any-eleven",
    "cluster-select",
    "The chosen members beat eleven that nobody chose.",
    pickers,
    gain_with("both", "bagging+accurate", "any eleven"),
    source=f"Our control for {SOURCE}",
)
protocol.claim(
    "pools",
    "cluster-select",
    "Bagged pools are better to select from than boosted ones.",
    pickers,
    bagged_pools,
    source=SOURCE,
)
protocol.claim(
    "shared-errors",
    "giacinto-roli",
    "With trees, cluster and select beats clustering by shared errors.",
    shared_errors,
    gain("bagging+accurate", "giacinto-roli"),
    source=SOURCE,
)
for key, swept, others, text in [
    ("few-clusters", "n_clusters", (1, 3, 5), "Accuracy climbs up to 11 clusters."),
    ("many-clusters", "n_clusters", (21, 31, 51), "Accuracy falls beyond 11 clusters."),
    ("low-rates", "rate", (0.1, 0.2), "Accuracy climbs up to a sampling rate of 0.5."),
    ("high-rates", "rate", (0.7, 0.8, 0.9, 1.0), "Accuracy falls beyond a sampling rate of 0.5."),
    ("pool-size", "n_members", (31, 51), "A pool of 151 is better than a small one."),
]:
    protocol.claim(
        key,
        ("cluster-select", "subsample-bagging") if swept == "rate" else "cluster-select",
        text,
        sweeps,
        gain(*(f"{swept}={value}" for value in (BEST[swept], *others))),
        source=SOURCE,
    )
