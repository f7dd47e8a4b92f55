"""How bagging and boosting depend on the number of training rows."""

import numpy as np
import pandas as pd

from ....catalogue import make
from ....learners import REPTree
from ...noisy_rejection import STUDY
from ...scarcity import noise_study, sample_size_study
from ..experiment import gain
from ..protocol import Protocol
from ..relabel import two_groups
from ..reshaping import columns_like, curves

protocol = Protocol(__name__, "When rows are few")

SKURICHINA = "Skurichina et al. (2002)"
SIZES = ("few", "some", "many")


@protocol.on_tables()
def sizes(X: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    """The gain over one nearest-mean classifier, and Q, for pools of 25 on two classes.

    "Many" is three fifths of the rows. "Few" is as many rows as columns, but at least 10 and at
    most a quarter of "many". "Some" is their geometric mean.
    """
    many = len(X) * 3 // 5
    counts = np.geomspace(min(max(X.shape[1], 10), many // 4), many, 3).round().astype(int)
    found = sample_size_study(X, two_groups(y), sizes=counts.tolist(), n_members=25)
    means, results = found.groupby(["size", "method"]).mean(), {}
    for size, count in zip(SIZES, counts, strict=True):
        error, q = means.loc[count, "error"], means.loc[count, "q"]
        for method in ("bagging", "boosting"):
            results[f"gain of {method} at {size}"] = 100 * (error["single"] - error[method])
            results[f"Q of {method} at {size}"] = q[method]
    return results


@protocol.on_tables()
def few_and_noisy(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """One REPTree and ten bagged ones, with 70% of the rows deleted and 30% of the rest wrong."""
    methods = {"one tree": REPTree(), "bagging": make("bagging", learner=REPTree(), n_members=10)}
    found = noise_study(X, y, methods, noise=0.3, deletion=0.7, n_repeats=20)
    return 100 * found.groupby("method")["accuracy"].mean()


def by_size(results: pd.DataFrame, measure: str) -> pd.DataFrame:
    """The mean "gain" or "Q" in the results of `sizes`, as sizes by methods."""
    return curves(columns_like(results, measure + " of {}"), "Training rows")


def _shift(results: pd.DataFrame, measure: str, method: str) -> pd.Series:
    change = results[f"{measure} of {method} at many"] - results[f"{measure} of {method} at few"]
    return change.rename(f"of {method}'s {measure}, from few rows to many")


protocol.claim(
    "bagging-gain",
    "sample-size-study",
    "Bagging helps most when rows are few.",
    sizes,
    lambda results: _shift(results, "gain", "bagging"),
    source=SKURICHINA,
    expect="below",
)
protocol.claim(
    "boosting-gain",
    "sample-size-study",
    "Boosting helps more when rows are many.",
    sizes,
    lambda results: _shift(results, "gain", "boosting"),
    source=SKURICHINA,
)
protocol.claim(
    "bagging-q",
    "sample-size-study",
    "Bagged members grow alike with more rows.",
    sizes,
    lambda results: _shift(results, "Q", "bagging"),
    source=SKURICHINA,
    unit="units",
)
protocol.claim(
    "boosting-q",
    "sample-size-study",
    "Boosted members grow more diverse with more rows.",
    sizes,
    lambda results: _shift(results, "Q", "boosting"),
    source=SKURICHINA,
    expect="below",
    unit="units",
)
protocol.claim(
    "reptree",
    ["reptree", "noise-study"],
    "On few, noisy rows, bagging is only slightly ahead of one REPTree.",
    few_and_noisy,
    gain("bagging", "one tree"),
    source=STUDY,
    expect="same",
    margin=3,
)
