"""Why ensembles work: the jury theorem, ambiguity, and bias and variance."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from ....analysis import ambiguity_decomposition, condorcet, oracle, zero_one_ambiguity
from ....catalogue import make
from ....combiners import CIAB, MajorityVote
from ....learners import C45, CellularGP, Tree
from ....pools import Mixed, RandomRestarts
from ... import kang
from ...unseen import unseen_outputs, vote_accuracy
from ...variance import bias_variance_holdout
from ..experiment import accuracies, gain
from ..protocol import Protocol
from ..suite import LARGE, TWO_CLASSES

protocol = Protocol(__name__, "Why ensembles work")

JURY_SIZES = range(1, 16, 2)
SHALLOW, DEEP = (1, 2, 3), (5, 8, 12)
PARTS = ("bias", "variance", "error")


@protocol.on_tables()
def restarts(X: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    """The vote of networks from different starts, and of independent jurors as accurate as they."""
    outputs = unseen_outputs("random-restarts", X, y, n_folds=5)
    found = {}
    for size in JURY_SIZES:
        found[f"{size} networks"] = 100 * vote_accuracy(outputs, size)
        found[f"{size} independent jurors"] = 100 * condorcet(outputs.accuracy.mean(), size)
    return found | {"one network": 100 * outputs.accuracy.mean()}


@protocol.on_tables()
def mixed(X: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    """Five different learners: their vote, their best member, and both decompositions."""
    pool = Mixed()
    members = pool.named()
    chosen = "the best member by cross-validation"
    methods = {"the vote": "heterogeneous-pool", chosen: make("single-best", pool=pool)}
    scores = accuracies(X, y, methods | members)
    outputs = unseen_outputs("heterogeneous-pool", X, y, n_folds=5)
    squared, counted = ambiguity_decomposition(outputs), zero_one_ambiguity(outputs)
    return {
        **scores[list(methods)],
        "the best member in hindsight": scores[list(members)].max(),
        "squared error saved": 100 * (1 - squared["error"] / squared["member_error"]),
        "good": 100 * counted["good"],
        "bad": 100 * counted["bad"],
    }


@protocol.on_tables()
def bias_and_variance(X: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    """Kohavi and Wolpert's decomposition for trees of each depth, and for their ensembles."""
    learners = {f"depth {depth}": Tree(max_depth=depth) for depth in SHALLOW + DEEP} | {
        "tree": Tree(),
        "bagged trees": make("bagging", n_members=25),
        "boosted stumps": make("adaboost"),
        "C4.5": C45(),
        "boosted C4.5": make("adaboost", learner=C45(), n_members=25),
    }
    found: dict[str, float] = {}
    for name, learner in learners.items():
        parts = bias_variance_holdout(learner, X, y, n_repeats=15, corrected=True)
        found |= {f"{part} of {name}": 100 * parts[part] for part in PARTS}
    return found


@protocol.on_tables()
def evolved(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Nine runs of cellular genetic programming, under a Bayesian network and under a vote.

    The network learns from a third of the training rows, which the trees must do without. The
    claim is that it improves a given ensemble, so the vote is that of the very same trees.
    """
    pool = RandomRestarts(CellularGP(), n_members=9)
    methods = {
        "the Bayesian network": make("bayes-network-combiner", pool=pool),
        "the vote of nine runs": make("n-best", pool=pool, n=1.0),
        "the best run": make("single-best", pool=pool),
    }
    return accuracies(X, y, methods, cv=3)


def unreachable_oracle() -> tuple[bool, str]:
    """Kang's first example: five classes, and five members that each always name one of them."""
    held = kang.record("EX-1")
    rules = MajorityVote(), CIAB().fit(held)
    vote, bayes = (np.mean(rule.predict(held) == held.sample.labels) for rule in rules)
    ceiling = oracle(held)
    return max(vote, bayes) < ceiling, (
        f"In Kang's first example the oracle has {ceiling:.0%}, the vote {vote:.0%} and Bayes' "
        f"rule {bayes:.0%}."
    )


def average_beats_members() -> tuple[bool, str]:
    saved = mixed.stored()["squared error saved"]
    return saved.min() >= 0, (
        f"It is a theorem. On {len(saved)} tables the average of five different learners errs "
        f"{saved.min():.0f}% to {saved.max():.0f}% less than its mean member."
    )


def change(
    name: str, before: list[str], after: list[str], *parts: str
) -> Callable[[pd.DataFrame], pd.DataFrame]:
    """The change in some parts of the error, from one group of learners' mean to another's."""

    def effect(results: pd.DataFrame) -> pd.DataFrame:
        def mean(part: str, learners: list[str]) -> pd.Series:
            return results[[f"{part} of {learner}" for learner in learners]].mean(axis=1)

        changes = {
            f"of {part} from {name}": mean(part, after) - mean(part, before) for part in parts
        }
        return pd.DataFrame(changes)

    return effect


protocol.claim(
    "restarts",
    "random-restarts",
    "A vote of restarted networks errs less than one network.",
    restarts,
    gain("15 networks", "one network"),
    source="Hansen & Salamon (1990)",
)
protocol.claim(
    "jury",
    "condorcet",
    "Real pools level off above the error of an independent jury.",
    restarts,
    gain("15 networks", "15 independent jurors"),
    source="Hansen & Salamon (1990)",
    expect="below",
    tables=TWO_CLASSES,
)
protocol.fact(
    "oracle",
    "oracle",
    "A high oracle accuracy need not be reachable.",
    unreachable_oracle,
    source="Kang (2009)",
)
protocol.fact(
    "average",
    "ambiguity-decomposition",
    "In squared error, an average is never worse than its mean member.",
    average_beats_members,
    source="Krogh & Vedelsby (1995)",
)
protocol.claim(
    "best member",
    "heterogeneous-pool",
    "A vote of different learners beats its best member.",
    mixed,
    gain("the vote", "the best member by cross-validation", "the best member in hindsight"),
    source="Danesh et al. (2007)",
)

DEEPENING = "deepening", [f"depth {n}" for n in SHALLOW], [f"depth {n}" for n in DEEP]
BAGGING = "bagging trees", ["tree"], ["bagged trees"]
STUMPS = "boosting stumps", ["depth 1"], ["boosted stumps"]
TREES = "boosting C4.5", ["C4.5"], ["boosted C4.5"]
for key, text, effect, expect in [
    ("depth bias", "A more complex model has less bias.", change(*DEEPENING, "bias"), "below"),
    (
        "depth variance",
        "A more complex model has more variance.",
        change(*DEEPENING, "variance"),
        "above",
    ),
    ("bagging variance", "Bagging lowers variance.", change(*BAGGING, "variance"), "below"),
    ("stumps bias", "Boosting stumps lowers bias.", change(*STUMPS, "bias"), "below"),
    (
        "stumps variance",
        "Boosting stumps lowers variance too.",
        change(*STUMPS, "variance"),
        "below",
    ),
    (
        "boosted trees",
        "Boosting pruned trees lowers both bias and variance.",
        change(*TREES, "bias", "variance"),
        "below",
    ),
]:
    source = "Kohavi & Wolpert (1996)" if key.startswith("depth") else "Bauer & Kohavi (1999)"
    protocol.claim(
        key, "bias-variance-holdout", text, bias_and_variance, effect, source=source, expect=expect
    )

protocol.claim(
    "several runs",
    "cellular-gp",
    "A vote of several runs of a search beats the best of those runs.",
    evolved,
    gain("the vote of nine runs", "the best run"),
    source="after Dietterich (2000)",
)
protocol.claim(
    "network",
    "cellular-gp",
    "A Bayesian network combines evolved trees better than a vote does.",
    evolved,
    gain("the Bayesian network", "the vote of nine runs"),
    source="De Stefano et al. (2011)",
    tables=LARGE,  # the network needs rows to learn its structure from
)


def jury_curves() -> pd.DataFrame:
    """The mean error on the tables of two classes, by the size of the jury."""
    errors = 100 - restarts.stored().loc[list(TWO_CLASSES)].mean()
    kinds = "networks", "independent jurors"
    curves = {kind: {size: errors[f"{size} {kind}"] for size in JURY_SIZES} for kind in kinds}
    return pd.DataFrame(curves).rename_axis("Size of the jury")


def dissent() -> pd.DataFrame:
    """Good and bad ambiguity on the tables of two classes, as `dot_plot` takes them."""
    return mixed.stored().loc[list(TWO_CLASSES), ["good", "bad"]].T


def depth_curves() -> pd.DataFrame:
    """The mean bias, variance and error, by the depth of the tree."""
    means = bias_and_variance.stored().mean()
    curves = {part: {n: means[f"{part} of depth {n}"] for n in SHALLOW + DEEP} for part in PARTS}
    return pd.DataFrame(curves).rename_axis("Depth of the tree")
