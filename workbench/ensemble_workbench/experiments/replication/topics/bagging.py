"""Bagging: how many members it needs, which learners it helps, and how to perturb the rows."""

import numpy as np
import pandas as pd

from ....analysis import disagreement
from ....catalogue import make
from ....learners import C45, REPTree, stock_learners
from ...unseen import unseen_outputs, vote_accuracy
from ...variance import instability
from ..experiment import accuracies, gain
from ..protocol import Protocol
from ..reshaping import columns_like

protocol = Protocol(__name__, "Bagging")

SIZES = (1, 3, 5, 9, 15, 20, 33, 50, 100)
LEARNERS = stock_learners() | {"c45": C45(), "reptree": REPTree()}
PERTURBATIONS = {
    **{
        f"subsamples of {n}%": make("subsample-bagging", rate=n / 100) for n in (90, 70, 50, 30, 10)
    },
    **{f"wagging with sd {sd}": make("wagging", sd=sd) for sd in (0.2, 0.5, 1, 2)},
    "bagging": make("bagging"),
}


@protocol.on_tables()
def sizes(X: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    """The vote of 100 bagged trees, and the mean vote of their disjoint groups of each size."""
    outputs = unseen_outputs(make("bagging", n_members=max(SIZES)), X, y, n_folds=5)
    return {f"{size} trees": 100 * vote_accuracy(outputs, size) for size in SIZES}


@protocol.on_tables()
def learners(X: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    """Eleven learners: each alone, each bagged 15 times, and each one's instability."""
    bagged = {
        f"bagged {name}": make("bagging", learner=learner, n_members=15)
        for name, learner in LEARNERS.items()
    }
    unstable = {
        f"instability of {name}": 100 * instability(learner, X, y, n_repeats=5)
        for name, learner in LEARNERS.items()
    }
    return {**accuracies(X, y, LEARNERS | bagged), **unstable}


@protocol.on_tables()
def perturbations(X: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    """Fifty trees under each perturbation of the rows, all on the same folds."""
    found = {}
    for name, method in PERTURBATIONS.items():
        outputs = unseen_outputs(method, X, y, n_folds=5)
        found[name] = 100 * vote_accuracy(outputs)
        found[f"a member of {name}"] = 100 * outputs.accuracy.mean()
        found[f"disagreement of {name}"] = 100 * disagreement(outputs)
    return found


def gains(results: pd.DataFrame) -> pd.DataFrame:
    """Each learner's gain from bagging, with a row for each table."""
    return columns_like(results, "bagged {}") - results[list(LEARNERS)]


def instabilities(results: pd.DataFrame) -> pd.DataFrame:
    return columns_like(results, "instability of {}")


protocol.claim(
    "size",
    "bagging",
    "Bagging needs more than 20 trees for its best results.",
    sizes,
    gain("100 trees", "20 trees"),
    source="Machova & Barcak (2006)",
)
for name, ids, text in [
    ("c45", ["bagging", "c45"], "Bagging helps an unstable learner, such as C4.5."),
    ("perceptron", ["bagging"], "Bagging helps networks."),
]:
    protocol.claim(name, ids, text, learners, gain(f"bagged {name}", name), source="Breiman (1996)")
for name, text, source in [
    ("knn", "Bagging hardly changes nearest neighbours.", "Breiman (1996)"),
    ("svm", "Bagging hardly changes an SVM.", "Buciu et al. (2006)"),
]:
    effect = gain(f"bagged {name}", name)
    protocol.claim(name, "bagging", text, learners, effect, source=source, expect="same")
protocol.claim(
    "instability",
    "instability",
    "A learner's instability predicts its gain from bagging.",
    learners,
    lambda results: (
        gains(results).corrwith(instabilities(results), axis=1).rename("among 11 learners")
    ),
    source="Skurichina et al. (2002)",
    margin=0.1,
    unit="of correlation",
)
protocol.claim(
    "wagging",
    "wagging",
    "Random weights serve as well as resampling.",
    perturbations,
    gain("wagging with sd 2", "bagging"),
    source="Bauer & Kohavi (1999)",
    expect="no worse",
)


def growth() -> pd.Series:
    """The mean accuracy, by the number of trees."""
    return pd.Series(sizes.stored().mean().to_numpy(), pd.Index(SIZES, name="Trees"))


def gain_and_instability() -> tuple[pd.DataFrame, np.ndarray]:
    """Each learner's mean instability and gain, and whether it is a tree."""
    results = learners.stored()
    means = {"Instability, %": instabilities(results), "Gain from bagging, points": gains(results)}
    table = pd.DataFrame({name: values.mean() for name, values in means.items()})
    is_tree = table.index.isin(["stump", "tree", "c45", "reptree"])
    return table, np.where(is_tree, "trees", "other learners")


def trade_off() -> tuple[pd.DataFrame, list[str]]:
    """The mean disagreement and accuracy under each perturbation, and the method behind it."""
    means = perturbations.stored().mean()
    points = [(means[f"disagreement of {name}"], means[name]) for name in PERTURBATIONS]
    table = pd.DataFrame(points, columns=["Disagreement, %", "Accuracy, %"])
    return table, [name.split()[0] for name in PERTURBATIONS]
