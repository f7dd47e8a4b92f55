"""Bayes' rule on the members' labels, with and without the assumption of independence."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ....analysis import class_decision_information
from ....catalogue import make
from ....combiners import BayesNetwork
from ....core.dataset import Dataset
from ....core.outputs import HeldOut
from ....core.run import Run
from ....core.splits import inner_folds
from ....learners import CellularGP
from ....pools import Bagging, Mixed
from ... import kang
from ...fusion import accuracy, echoed, held_and_test
from ...refitting import record
from ..experiment import gain, gain_at
from ..protocol import Protocol

protocol = Protocol(__name__, "Bayesian fusion")

KANG, HUANG = "Kang (2009)", "Huang & Suen (1995)"
# The tables of the suite that have over 3,000 rows in full.
LONG = ("hypothyroid", "letter", "magic", "page-blocks", "pendigits", "satimage", "spambase")
RULES: dict[str, tuple[str, dict[str, Any]]] = {
    "majority-vote": ("majority-vote", {}),
    "ciab": ("ciab", {}),
    "parents by information": ("dependency-bayes", {}),
    "parents by closeness": ("dependency-bayes", {"structure": "closeness"}),
}
NAIVE_BAYES = 1  # its position among the usual five learners


@protocol.on_tables()
def information(X: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    """The rank correlation of a team's held-out information with CIAB's test accuracy.

    The teams are the ten triples of five learners, since both would grow with a team's size.
    """
    teams = [np.array(team) for team in combinations(range(5), 3)]

    def correlation(held: HeldOut, test: HeldOut) -> float:
        carried = pd.Series([class_decision_information(held.select(t)).information for t in teams])
        scores = pd.Series([accuracy("ciab", test.select(t), held.select(t)) for t in teams])
        if min(carried.round(9).nunique(), scores.round(9).nunique()) == 1:
            return 0.0  # all teams tie, so nothing is tracked
        return float(carried.round(9).corr(scores.round(9), method="spearman"))

    each = [correlation(*pair) for pair in held_and_test(Mixed(), X, y)]
    return {"correlation": float(np.mean(each))}


@protocol.on_tables(LONG, max_rows=20_000)
def lookup(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Five learners train on 500 rows, and the combiners are cross-validated on all the others."""
    dataset, run = Dataset.of(X, y), Run.of(0)
    rest, rows = inner_folds(dataset, round(len(y) / 500), run.seed)[0]
    outputs = record(make("majority-vote", pool=Mixed()), dataset, rows, rest, run)
    scores = []
    for held, test in inner_folds(outputs.sample, 5, run.seed):
        some = {str(n): outputs.take(held[:n]) for n in (50, 100, 250, 500, 1000, 2000)}
        scores.append(
            {
                f"{id} at {n}": accuracy(id, outputs.take(test), one)
                for n, one in {**some, "all": outputs.take(held)}.items()
                for id in ("bayes-lookup", "ciab", "majority-vote")
            }
        )
    return pd.DataFrame(scores).mean()


@protocol.on_tables()
def unseen(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """The percentage of test rows whose tuple of votes no held-out row has, for bagged trees."""

    def share(held: HeldOut, test: HeldOut, size: int) -> float:
        met = set(map(bytes, held.votes[:, :size]))
        return 100 * float(np.mean([bytes(row) not in met for row in test.votes[:, :size]]))

    return pd.DataFrame(
        {f"unseen at {size}": share(*pair, size) for size in (2, 4, 8, 16, 32)}
        for pair in held_and_test(Bagging(n_members=32), X, y)
    ).mean()


@protocol.on_tables()
def echoes(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """The usual five learners, with 0 to 4 further copies of naive Bayes."""

    def scores(held: HeldOut, test: HeldOut) -> dict[str, float]:
        pairs = {n: [echoed(one, NAIVE_BAYES, n) for one in (test, held)] for n in (0, 1, 2, 4)}
        return {
            f"{name} at {n}": accuracy(id, *pair, **params)
            for n, pair in pairs.items()
            for name, (id, params) in RULES.items()
        }

    return pd.DataFrame(scores(*pair) for pair in held_and_test(Mixed(), X, y)).mean()


@protocol.on_tables()
def network(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Ten genetically bred trees, each on its own bootstrap sample, under three combiners."""

    def scores(held: HeldOut, test: HeldOut) -> dict[str, float]:
        evolved = BayesNetwork().fit(held)
        return {id: accuracy(id, test, held) for id in ("majority-vote", "ciab")} | {
            "bayes-network-combiner": 100 * np.mean(evolved.predict(test) == test.sample.labels),
            "members kept": len(evolved.blanket_),
        }

    pool = Bagging(CellularGP(), n_members=10)
    return pd.DataFrame(scores(*pair) for pair in held_and_test(pool, X, y)).mean()


def _one_member_fewer() -> tuple[bool, str]:
    vote, bayes = kang.perfect_sizes("voting"), kang.perfect_sizes("CIAB")
    evidence = f"CIAB needs {kang.in_words(bayes)} members, and the vote {kang.in_words(vote)}."
    return [n + 1 for n in bayes] == vote, evidence


protocol.fact(
    "kang",
    "ciab",
    "In Kang's examples 2 to 4, CIAB reaches 100% with one member fewer than the vote.",
    _one_member_fewer,
    source=KANG,
)
protocol.claim(
    "information",
    "ciab",
    "CIAB's accuracy tracks the information that the members carry about the class.",
    information,
    lambda results: results["correlation"].rename("among teams of three"),
    source=KANG,
    unit="rank correlation",
    margin=0.1,
)
protocol.claim(
    "lookup",
    "bayes-lookup",
    "Given enough rows, the full lookup beats the rule that assumes independence.",
    lookup,
    gain_at("all", "bayes-lookup", "ciab", ", with all the held-out rows"),
    source=HUANG,
)
protocol.claim(
    "unseen",
    "bayes-lookup",
    "The lookup runs out of data as members are added.",
    unseen,
    lambda results: (results["unseen at 32"] - results["unseen at 4"]).rename(
        "more rows with an unseen tuple, for 32 members against 4"
    ),
    source=HUANG,
)
for aim in ("information", "closeness"):
    protocol.claim(
        f"echo-{aim}",
        "dependency-bayes",
        f"Parents chosen for {aim} cope with duplicated members better than CIAB.",
        echoes,
        gain_at("4", f"parents by {aim}", "ciab", ", with four copies"),
        source="Kang & Lee (1999)",
    )
protocol.claim(
    "network",
    "bayes-network-combiner",
    "An evolved Bayesian network improves an ensemble of genetically bred trees.",
    network,
    gain("bayes-network-combiner", "majority-vote"),
    source="De Stefano et al. (2011)",
)
