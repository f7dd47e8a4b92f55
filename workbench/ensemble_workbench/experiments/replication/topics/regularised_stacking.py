"""Stacking many members, with a penalty on the weights."""

import pandas as pd

from ....catalogue import make
from ....learners import Discriminant, NaiveBayes, Neighbours, Tree
from ....pools import Mixed
from ..experiment import gain, leaderboard
from ..protocol import Protocol

protocol = Protocol(__name__, "Stacking many members")

HINGE = ("regularized-ws", "regularized-cws", "regularized-lsg")
SQUARED, GROUP = "CWS, squared loss", "CWS, group penalty"
REID, SEN, ZHANG = "Reid & Grudic (2009)", "Şen & Erdoğan (2011)", "Zhang & Zhou (2011)"
N_MEMBERS = 20


def library() -> Mixed:
    """Twenty members, most of which have a near twin."""
    return Mixed(
        {f"depth {depth}": Tree(max_depth=depth) for depth in range(1, 10)}
        | {f"k = {k}": Neighbours(k=k) for k in range(1, 18, 2)}
        | {"naive Bayes": NaiveBayes(), "linear": Discriminant()}
    )


@protocol.on_tables()
def twenty_members(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Accuracy of each combiner over the same members, and how many the sparse ones drop.

    LP-AdaBoost has as many boosted trees of its own. It learns from the training rows, on which one
    of these members is always right.
    """
    pool = library()
    plain = "stacking-mlr", "stackingc", "sum-rule", "product-rule"
    ids = *plain, "ridge-stackingc", "lasso-stackingc", *HINGE, "lp1"
    methods = {id: make(id, pool=pool) for id in ids} | {
        SQUARED: make("regularized-cws", pool=pool, loss="squared"),
        GROUP: make("regularized-cws", pool=pool, penalty="group"),
        "lp-adaboost": make("lp-adaboost", n_members=N_MEMBERS),
    }
    board = leaderboard(X, y, methods)
    dropped = N_MEMBERS - board["members"][["lp1", GROUP]]
    return pd.concat([100 * board["accuracy"], dropped.add_prefix("dropped by ")])


def scores(results: pd.DataFrame) -> pd.DataFrame:
    """The accuracies alone, of the results of `twenty_members`."""
    return results.loc[:, ~results.columns.str.startswith("dropped")]


for key, name in (("ridge", "Ridge regression"), ("lasso", "The lasso")):
    protocol.claim(
        key,
        f"{key}-stackingc",
        f"{name} improves StackingC when the members are many.",
        twenty_members,
        gain(f"{key}-stackingc", "stackingc"),
        source=REID,
    )
for id in HINGE:
    key = id.removeprefix("regularized-")
    protocol.claim(
        key,
        id,
        f"With many members, the regularised {key.upper()} beats plain MLR.",
        twenty_members,
        gain(id, "stacking-mlr"),
        source=SEN,
    )
protocol.claim(
    "hinge",
    "regularized-cws",
    "The hinge loss beats least squares.",
    twenty_members,
    gain("regularized-cws", SQUARED),
    source=SEN,
)
protocol.claim(
    "group",
    "regularized-cws",
    "The group penalty loses no accuracy.",
    twenty_members,
    gain(GROUP, "regularized-cws"),
    source=SEN,
    expect="no worse",
)
protocol.claim(
    "group-size",
    "regularized-cws",
    "The group penalty drops members.",
    twenty_members,
    lambda results: results[f"dropped by {GROUP}"].rename("of 20 dropped by the group penalty"),
    source=SEN,
    margin=2,
    unit="members",
)
protocol.claim(
    "lp1",
    ["lp1", "lp-adaboost"],
    "LP1 beats the sum rule, the product rule and LP-AdaBoost.",
    twenty_members,
    gain("lp1", "sum-rule", "product-rule", "lp-adaboost"),
    source=ZHANG,
)
protocol.claim(
    "lp1-size",
    "lp1",
    "LP1 drops members.",
    twenty_members,
    lambda results: results["dropped by lp1"].rename("of 20 dropped by LP1"),
    source=ZHANG,
    margin=2,
    unit="members",
)
