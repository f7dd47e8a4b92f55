"""Methods that use a measure of diversity to select, cluster or make members."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from ....analysis import (
    class_decision_information,
    compound_diversity,
    disagreement,
    q_statistic,
    tree_distance,
)
from ....catalogue import make
from ....combiners import CIAB
from ....core.dataset import Dataset
from ....core.outputs import HeldOut
from ....core.run import Run
from ....core.splits import inner_folds
from ....core.training import train
from ....learners import C45
from ... import kang
from ..experiment import accuracies, gain
from ..protocol import Protocol

protocol = Protocol(__name__, "Diversity at work")

EXAMPLES = ("EX-2", "EX-3")  # two of the four in Kang (2009)


@cache
def kang_example(name: str) -> pd.DataFrame:
    """Three measures, and the accuracy of CIAB, for the first members of one of Kang's examples."""

    def measures(first: HeldOut) -> dict[str, float]:
        return {
            "U": class_decision_information(first)["information"],
            "Q": q_statistic(first),
            "compound diversity": compound_diversity(first),
            "accuracy of CIAB": np.mean(CIAB().fit(first).predict(first) == first.sample.labels),
        }

    by_size = {size: measures(kang.record(name, size)) for size in kang.SIZES}
    return pd.DataFrame(by_size).T.rename_axis("Members").round(3)


def reveals_size(measure: str, expected: bool) -> tuple[bool, str]:
    """Whether a measure first peaks at the same sizes as CIAB's accuracy. Q peaks when lowest."""

    def peaks(column: str) -> str:
        sign = -1 if column == "Q" else 1
        return kang.in_words((sign * kang_example(name)[column]).idxmax() for name in EXAMPLES)

    own, right = peaks(measure), peaks("accuracy of CIAB")
    evidence = f"In two examples of five rows it peaks at {own} members, and CIAB at {right}."
    return (own == right) == expected, evidence


def tree_pairs(X: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
    """For each pair of 30 bagged trees, their distance and their disagreement on unseen rows."""
    dataset = Dataset.of(X, y)
    rows, test = inner_folds(dataset, 2, 0)[0]
    model: Any = train(make("bagging", n_members=30, max_depth=5), dataset.take(rows), Run.of(0))
    outputs = model.members_.outputs(dataset.rows.take(test))
    differ = disagreement(outputs, dataset.labels[test], matrix=True)
    pairs = np.triu_indices(len(differ), 1)
    distance = tree_distance(model.members_).to_numpy()[pairs]
    return pd.DataFrame({"Tree distance": distance, "Disagreement": differ.to_numpy()[pairs]})


@protocol.on_tables()
def structure(X: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    """Whether trees that are built differently also predict differently."""
    return {"between distance and disagreement": tree_pairs(X, y).corr().to_numpy()[0, 1]}


@protocol.on_tables()
def clustering(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Giacinto and Roli's selection from one pool, under each distance between clusters."""
    distances = "gdb", "compound-diversity"
    methods = {one: make("giacinto-roli", between=one) for one in distances}
    return accuracies(X, y, methods, repeats=3)


def at_equal_size(
    X: pd.DataFrame, y: pd.Series, id: str, rival: Callable[[int], Any]
) -> list[float]:
    """Cross-validate a method, and a rival that gets as many members as it kept in each fold."""
    dataset, found = Dataset.of(X, y), []
    for fold, (rows, test) in enumerate(inner_folds(dataset, 5, 0)):
        training, tested, run = dataset.take(rows), dataset.take(test), Run.of(fold)
        model: Any = train(make(id), training, run)
        other = train(rival(len(model.members_)), training, run)
        scores = [100 * np.mean(one.votes_of(tested.rows) == tested.y) for one in (model, other)]
        found.append([*scores, len(model.members_)])
    return np.mean(found, axis=0).tolist()


@protocol.on_tables()
def selecting(X: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    """SBCB and ASDM, each against itself without the test of diversity, at equal size."""
    sbcb = at_equal_size(X, y, "sbcb", lambda size: make("bagging", n_members=size))
    asdm = at_equal_size(X, y, "asdm", lambda size: make("asdm", min_diversity=0, max_size=size))
    names = "sbcb", "bagging", "size of sbcb", "asdm", "asdm without the test", "size of asdm"
    return dict(zip(names, sbcb + asdm, strict=True))


@protocol.on_tables()
def artificial(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """DECORATE's up to 15 C4.5 trees, against one such tree and 15 bagged ones."""
    methods = {
        "decorate": make("decorate", learner=C45()),
        "c45": "c45",
        "bagged c45": make("bagging", learner=C45(), n_members=15),
    }
    return accuracies(X, y, methods)


protocol.claim(
    "sbcb",
    ["sbcb", "entropy-measure"],
    "Selecting bagged trees by the entropy measure beats plain bagging.",
    selecting,
    gain("sbcb", "bagging"),
    source="Zeng et al. (2010)",
)
protocol.claim(
    "asdm",
    "melville-mooney",
    "Admitting only members that differ from the vote helps ASDM.",
    selecting,
    gain("asdm", "asdm without the test"),
    source="Shi & Lv (2008)",
)
for key, text, rival_name in [
    ("decorate", "DECORATE beats the tree that it starts from.", "c45"),
    ("decorate bagging", "DECORATE beats bagging.", "bagged c45"),
]:
    effect = gain("decorate", rival_name)
    protocol.claim(key, "decorate", text, artificial, effect, source="Melville & Mooney (2003)")
protocol.claim(
    "structure",
    "tree-distance",
    "Trees that differ more in structure disagree more, so clusters by structure mean something.",
    structure,
    lambda results: results,
    source="after Shin & Sohn (2005)",
    margin=0.1,
    unit="of correlation",
)
protocol.claim(
    "gdb",
    "gdb",
    "GDB serves as well as compound diversity for clustering a pool.",
    clustering,
    gain("gdb", "compound-diversity"),
    source="Roli & Giacinto (2002)",
    expect="no worse",
)
protocol.fact(
    "U",
    "class-decision-information",
    "U follows CIAB's accuracy as members are added, in Kang's examples.",
    partial(reveals_size, "U", True),
    source="Kang (2009)",
)
for id, measure in ("q-statistic", "Q"), ("compound-diversity", "compound diversity"):
    text = f"{measure.capitalize()} does not reveal the right team size in Kang's examples."
    protocol.fact(id, id, text, partial(reveals_size, measure, False), source="Kang (2009)")
