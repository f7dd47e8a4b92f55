"""Classification by cluster analysis, with all of the labels and with few."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier

from ....catalogue import make
from ....core.damage import stratified
from ....core.rare_classes import NeverPredictedWarning
from ....core.run import Run
from ....data.unfamiliar import unchecked
from ....learners import C45
from ....pools import Mixed
from ....study.comparison.folds import CrossValidation
from ....typing import Array
from ..experiment import accuracies, gain
from ..protocol import Protocol
from ..reshaping import curves

protocol = Protocol(__name__, "Classification by cluster analysis")

MEMBERS = tuple(Mixed().named())
STACKERS = ("stacking with C4.5", "stacking")
BENCHMARKS = ("majority-vote", *STACKERS, "adaboost", "random-forest")
K_MEANS, GUESSERS = "k-means alone", "CBCA over guessers"
SUPERVISED, SEMI = ("cbca", "majority-vote", "stackingc"), "semi-supervised-cbca"
PERCENTS = (5, 10, 30, 100)
MIN_PER_CLASS = 2  # on average; one row of each class leaves a stacker nothing to learn from
FIRST, SECOND = "Jurek et al. (2011)", "Jurek et al. (2014)"


@protocol.on_tables()
def rivals(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Accuracy of CBCA, the rivals that its two abstracts name, and CBCA without useful members.

    AdaBoost and the forest get only ten trees, so that they do not win by their size. A member that
    always names one class leaves k-means on the features alone, tuned just as CBCA is.
    """
    guessers = [DummyClassifier(strategy="uniform", random_state=seed) for seed in range(5)]
    methods = {id: make(id) for id in ("cbca", "majority-vote", "stacking")} | {
        "stacking with C4.5": make("stacking", meta_learner=C45()),
        "adaboost": make("adaboost", learner=C45(), n_members=10),
        "random-forest": make("random-forest", n_members=10),
        K_MEANS: make("cbca", pool=[DummyClassifier()]),
        GUESSERS: make("cbca", pool=guessers),
    }
    return accuracies(X, y, methods | Mixed().named(), cv=5)


def labelled_rows(y: Array, train: Array, percent: float, run: Run) -> Array:
    """The training rows that keep their labels. In one run, a smaller share is part of a larger."""
    size = max(round(len(train) * percent / 100), MIN_PER_CLASS * len(np.unique(y)))
    return train[stratified(y[train], size, run)]


@protocol.on_tables()
def few_labels(X: pd.DataFrame, labels: pd.Series) -> dict[str, float]:
    """Accuracy as labels are hidden. Only semi-supervised CBCA sees the rows that lost theirs."""
    y = pd.factorize(labels, sort=True)[0]
    folds = CrossValidation(X, y).folds
    found: dict[Any, float] = {}
    for percent in PERCENTS:
        known = [labelled_rows(y, train, percent, Run.of(n)) for n, (train, _) in enumerate(folds)]
        smaller = [(rows, test) for rows, (_, test) in zip(known, folds, strict=True)]
        scores = accuracies(X, y, SUPERVISED, cv=smaller)
        scores[SEMI] = scores["cbca"]  # with every label, the two are the same
        if percent < 100:
            splits = zip(known, folds, strict=True)
            scores[SEMI] = np.mean([_semi_supervised(X, y, rows, *fold) for rows, fold in splits])
        found |= scores.add_suffix(f" at {percent}%").to_dict()
    return found


def _semi_supervised(X: pd.DataFrame, y: Array, known: Array, train: Array, test: Array) -> float:
    hidden = np.where(np.isin(train, known), y[train], -1)
    with unchecked(), warnings.catch_warnings(action="ignore", category=NeverPredictedWarning):
        model = make(SEMI, random_state=0).fit(X.iloc[train], hidden)
        return 100 * float(model.score(X.iloc[test], y[test]))


def by_share(results: pd.DataFrame) -> pd.DataFrame:
    """The mean accuracies of `few_labels` at each share of labels, as `line_plot` takes them."""
    return curves(results, "Training rows that have a label, %", numeric=True)


def _against(results: pd.DataFrame, name: str, theirs: pd.Series) -> pd.Series:
    return (results["cbca"] - theirs).rename(f"for cbca against {name}")


def _smaller_loss(results: pd.DataFrame) -> pd.Series:
    few, every = (results[f"cbca at {n}%"] - results[f"majority-vote at {n}%"] for n in (10, 100))
    return (few - every).rename("less lost by cbca than by the vote, with a tenth of the labels")


protocol.claim(
    "average-member",
    "cbca",
    "CBCA beats its average member.",
    rivals,
    lambda results: _against(results, "its average member", results[[*MEMBERS]].mean(axis=1)),
    source=FIRST,
)
for key, text, names, source in (
    ("members", "CBCA beats each of its members.", MEMBERS, FIRST),
    ("vote", "CBCA beats the majority vote.", ("majority-vote",), FIRST),
    ("stacking", "CBCA beats stacking with C4.5 and with logistic regression.", STACKERS, SECOND),
    ("k-means", "CBCA beats classification by clustering alone.", (K_MEANS,), FIRST),
    ("accurate-members", "CBCA depends on accurate members.", (GUESSERS,), SECOND),
):
    protocol.claim(key, "cbca", text, rivals, gain("cbca", *names), source=source)
protocol.claim(
    "twelve-of-22",
    "cbca",
    "On most tables (12 of 22), CBCA beats the vote, two stackers, AdaBoost and a random forest.",
    rivals,
    lambda results: _against(
        results, "each table's best of them", results[[*BENCHMARKS]].max(axis=1)
    ),
    source=SECOND,
)
protocol.claim(
    "robust",
    "cbca",
    "CBCA loses less than the vote when the training set is small.",
    few_labels,
    _smaller_loss,
    source=SECOND,
)
protocol.claim(
    "few-labels",
    "cbca",
    "With a small training set, CBCA beats the vote.",
    few_labels,
    gain("cbca at 10%", "majority-vote at 10%"),
    source=SECOND,
)
protocol.claim(
    "unlabelled",
    SEMI,
    "Unlabelled rows make CBCA more accurate.",
    few_labels,
    gain(f"{SEMI} at 10%", "cbca at 10%"),
    source=SECOND,
)
