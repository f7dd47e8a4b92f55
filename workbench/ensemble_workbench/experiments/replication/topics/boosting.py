"""AdaBoost, its margins, its weakness for wrong labels, and three repairs."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ....analysis import margin
from ....catalogue import make
from ....core.dataset import Dataset
from ....core.splits import inner_folds
from ....learners import C45, Tree
from ...scarcity import noise_study
from ..experiment import accuracies, gain, gain_at
from ..protocol import Protocol
from ..relabel import two_groups
from ..reshaping import curves

protocol = Protocol(__name__, "Boosting and noise")

SCHAPIRE, ZHANG = "Schapire et al. (1998)", "Zhang & Zhang (2008)"
VEZHNEVETS = "Vezhnevets & Barinova (2007)"
NOISE = (0, 10, 20)  # percent of the training labels


@protocol.on_tables()
def stumps(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """One stump, 50 boosted stumps, and the share of rows that such stumps find confusing.

    The classes are merged into two, since one stump cannot predict more.
    """
    y = two_groups(y)
    found = accuracies(X, y, {"one stump": Tree(max_depth=1), "boosted stumps": "adaboost"})
    removed = make("confusing-sample-removal", random_state=0).fit(X, y).members_.removed
    found["removed"] = 100 * len(removed) / len(y)
    return found


def _later_changes(id: str, X: pd.DataFrame, y: pd.Series, rows: Any, test: Any) -> pd.Series:
    """What the later members change. It is missing if boosting never fits all the rows."""
    model = make(id, learner=C45(), n_members=100, random_state=0).fit(X.iloc[rows], y.iloc[rows])
    test = test[y.iloc[test].isin(model.classes_)]
    seen, unseen = (
        margin(model.outputs(X.iloc[part]), y.iloc[part], model.members_.weights, staged=True)
        for part in (rows, test)
    )
    stages = {"margin": np.quantile(seen, 0.05, axis=0), "error": 100 * (unseen <= 0).mean(axis=0)}
    # A member without mistakes ends AdaBoost, so the last stage has nothing after it.
    starts = np.flatnonzero((seen[:, :-1] > 0).all(axis=0)) if id == "adaboost" else np.array([4])
    return pd.Series(
        {
            f"{id} {name}": values[-1] - values[starts[0]] if len(starts) else np.nan
            for name, values in stages.items()
        }
    )


@protocol.on_tables()
def margins(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """The change in the 5th percentile of the training margins, and in the test error.

    Both pools grow to 100 C4.5 trees, the source's learner. Boosting is followed from its first
    round without a training error, and bagging from its fifth tree.
    """
    folds = inner_folds(Dataset.of(X, y), 3, 0)
    return pd.concat(
        pd.DataFrame([_later_changes(id, X, y, *fold) for fold in folds]).mean()
        for id in ("adaboost", "bagging")
    )


@protocol.on_tables()
def wrong_labels(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Dietterich's comparison of boosted and bagged C4.5 trees, with 50 in each pool."""
    methods = {id: make(id, learner=C45()) for id in ("adaboost", "bagging")} | {"one tree": C45()}
    found = noise_study(X, y, methods, noise=np.divide(NOISE, 100), deletion=0, n_repeats=4)
    means = 100 * found.groupby(["method", "noise"])["accuracy"].mean()
    return means.set_axis([f"{name} at {noise:.0%}" for name, noise in means.index])


@protocol.on_tables()
def repairs(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Three variants for wrong labels, on two classes, each with 50 trees of depth 3.

    Local boosting resamples the rows, so its rival is the AdaBoost that does the same.
    """
    ids = ("adaboost", "bagging", "madaboost", "local-boosting")
    methods = {id: make(id, max_depth=3) for id in ids} | {
        "resampled adaboost": make("adaboost", max_depth=3, resample=True),
        "removal": make("confusing-sample-removal", max_depth=3, n_repeats=3),
    }
    return pd.concat(
        accuracies(X, two_groups(y), methods, noise=noise).add_suffix(f" at {noise:.0%}")
        for noise in (0, 0.2)
    )


def by_noise(results: pd.DataFrame) -> pd.DataFrame:
    """The mean accuracies of `wrong_labels` or `repairs`, as levels of noise by methods."""
    return curves(results, "Wrong training labels, %", numeric=True).sort_index(axis=1)


def _lead(first: str, rival: str, noise: int) -> Callable[[pd.DataFrame], pd.Series]:
    return gain_at(f"{noise}%", first, rival, f" at {noise}% noise" if noise else "")


def _extra_loss(first: str, rival: str) -> Callable[[pd.DataFrame], pd.Series]:
    label = f"lost to 20% noise by {first}, beyond {rival}"
    return lambda r: (_lead(first, rival, 0)(r) - _lead(first, rival, 20)(r)).rename(label)


protocol.claim(
    "weak",
    "adaboost",
    "AdaBoost improves a weak learner.",
    stumps,
    gain("boosted stumps", "one stump"),
    source="Freund & Schapire (1999)",
)
protocol.claim(
    "boosted-margins",
    "margin",
    "Boosting enlarges small margins after the training error is 0.",
    margins,
    lambda r: r["adaboost margin"].rename("in the 5th percentile of boosting's margins"),
    source=SCHAPIRE,
    unit="units",
)
protocol.claim(
    "bagged-margins",
    "margin",
    "Bagging enlarges small margins too.",
    margins,
    lambda r: r["bagging margin"].rename("in the 5th percentile of bagging's margins"),
    source=SCHAPIRE,
    unit="units",
)
protocol.claim(
    "later-rounds",
    "margin",
    "Boosting's test error goes on falling after the training error is 0.",
    margins,
    lambda r: r["adaboost error"].rename("of test error in the later rounds"),
    source=SCHAPIRE,
    expect="below",
)
protocol.claim(
    "noise",
    ["noise-study", "adaboost", "bagging"],
    "AdaBoost loses more to label noise than bagging does.",
    wrong_labels,
    _extra_loss("adaboost", "bagging"),
    source="Dietterich (2000)",
)
protocol.claim(
    "madaboost",
    "madaboost",
    "MadaBoost beats AdaBoost when labels are noisy.",
    repairs,
    _lead("madaboost", "adaboost", 20),
    source="Domingo & Watanabe (2000)",
)
protocol.claim(
    "local-clean",
    "local-boosting",
    "Local boosting beats AdaBoost on clean labels.",
    repairs,
    _lead("local-boosting", "resampled adaboost", 0),
    source=ZHANG,
)
protocol.claim(
    "local-noise",
    "local-boosting",
    "Local boosting loses less to label noise than AdaBoost.",
    repairs,
    _extra_loss("local-boosting", "resampled adaboost"),
    source=ZHANG,
    expect="below",
)
protocol.claim(
    "removal-clean",
    "confusing-sample-removal",
    "Removing confusing rows lowers AdaBoost's error on real tables.",
    repairs,
    _lead("removal", "adaboost", 0),
    source=VEZHNEVETS,
)
protocol.claim(
    "removal-noise",
    "confusing-sample-removal",
    "Removing confusing rows helps when noise makes the classes overlap.",
    repairs,
    _lead("removal", "adaboost", 20),
    source=VEZHNEVETS,
)
protocol.claim(
    "removed-share",
    "confusing-sample-removal",
    "The share of rows removed estimates the error rate.",
    stumps,
    lambda r: (r["removed"] + r["boosted stumps"] - 100).rename("for that share minus the error"),
    source=VEZHNEVETS,
    expect="same",
    margin=3,
)
