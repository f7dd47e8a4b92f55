"""Ensembles for rare classes, and decisions that follow from costs."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from ....catalogue import make
from ..experiment import leaderboard
from ..protocol import Protocol
from ..reshaping import columns_like

protocol = Protocol(__name__, "Rare classes and costs")

MIN_ROWS, MAX_SHARE = 20, 0.25
# The tables of the suite that have a class within those limits.
TABLES = (
    "adult", "anneal", "audiology", "auto-origin", "automobile", "bank", "contraceptive",
    "dermatology", "digits", "ecoli", "flags", "flare", "glass", "hepatitis", "horse-colic",
    "hypothyroid", "letter", "libras", "maternal-health", "new-thyroid", "page-blocks",
    "pendigits", "penguins", "satimage", "segment", "shuttle", "skillcraft", "soybean", "spectf",
    "splice", "wine-quality", "yeast",
)  # fmt: skip
COSTS = {("rare", "other"): 10.0}
PARENTS = {
    "balanced-forest": "random forest",
    "easy-ensemble": "AdaBoost on stumps",
    "rusboost": "AdaBoost on trees",
    "smote-bagging": "bagging",
}
SOURCES = {
    "balanced-forest": "Chen, Liaw & Breiman (2004)",
    "easy-ensemble": "Liu, Wu & Zhou (2009)",
    "rusboost": "Seiffert et al. (2010)",
    "smote-bagging": "Wang & Yao (2009)",
}


def rare_class(y: pd.Series) -> str | None:
    """The smallest class of at least `MIN_ROWS` rows, if its share is at most `MAX_SHARE`."""
    counts = y.value_counts().sort_index()
    counts = counts[counts.between(MIN_ROWS, MAX_SHARE * len(y))]
    return str(counts.idxmin()) if len(counts) else None


def methods() -> dict[str, Any]:
    """Each rebalancing ensemble, after the plain one with the same number and kind of trees."""
    return {
        "random forest": make("random-forest", n_members=100),
        "balanced-forest": make("balanced-forest", n_members=100),
        "AdaBoost on stumps": make("adaboost", n_members=200, max_depth=1),
        "easy-ensemble": make("easy-ensemble", n_subsets=4, n_rounds=50),
        "AdaBoost on trees": make("adaboost", n_members=50, max_depth=4),
        "rusboost": make("rusboost", n_members=50, max_depth=4),
        "bagging": make("bagging", n_members=20),
        "smote-bagging": make("smote-bagging", n_members=20),
    }


@protocol.on_tables(TABLES)
def rebalancing(X: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    """Find one rare class of each table, in 5 folds, when a miss costs ten false alarms.

    Each method is scored alone and inside a decision rule. Costs are per 100 rows.
    """
    if (rare := rare_class(y)) is None:
        raise ValueError(f"No class has at least {MIN_ROWS} rows and at most {MAX_SHARE:.0%}.")
    y = y.eq(rare).map({True: "rare", False: "other"})

    def scores(metrics: list[str], ruled: bool) -> pd.DataFrame:
        goal: dict[str, Any] = {"positive": "rare", "costs": COSTS, "decision_rule": ruled}
        return 100 * leaderboard(X, y, methods(), scoring=metrics, **goal)[metrics]

    alone, ruled = scores(["neg_cost", "recall", "roc_auc"], False), scores(["neg_cost"], True)
    found = {
        "recall": alone["recall"],
        "AUC": alone["roc_auc"],
        "cost alone": -alone["neg_cost"],
        "cost with rule": -ruled["neg_cost"],
    }
    return {f"{what}: {name}": one[name] for what, one in found.items() for name in one.index}


def means(results: pd.DataFrame) -> pd.DataFrame:
    """Each method's recall, AUC and costs, averaged over the tables."""
    mean = results.mean()
    mean.index = mean.index.str.split(": ", expand=True)
    return mean.unstack(0, sort=False)


def saved_under_a_rule(results: pd.DataFrame) -> pd.DataFrame:
    """What each rebalancing ensemble saves on each table, when its parent has a rule too."""
    cost = columns_like(results, "cost with rule: {}")
    return pd.DataFrame({id: cost[parent] - cost[id] for id, parent in PARENTS.items()})


def gain_in(what: str, id: str) -> Callable[[pd.DataFrame], pd.Series]:
    label = f"of {what} for {id} against {PARENTS[id]}"
    return lambda found: (found[f"{what}: {id}"] - found[f"{what}: {PARENTS[id]}"]).rename(label)


for id, parent in PARENTS.items():
    text = f"{id} finds more of a rare class than {parent}."
    protocol.claim(id, id, text, rebalancing, gain_in("recall", id), source=SOURCES[id])

# A lower threshold alone would raise the recall. These two papers also claim a better ranking.
for id in ("easy-ensemble", "rusboost"):
    text = f"{id} has a higher ROC AUC than {PARENTS[id]}."
    protocol.claim(f"{id}-auc", id, text, rebalancing, gain_in("AUC", id), source=SOURCES[id])

protocol.claim(
    "threshold",
    "decision-rule",
    "The Bayes threshold on calibrated probabilities costs less than the most probable class.",
    rebalancing,
    lambda found: (
        found["cost alone: random forest"] - found["cost with rule: random forest"]
    ).rename("saved per 100 rows by a forest"),
    source="Elkan (2001)",
    unit="in cost",
    margin=1,
)
