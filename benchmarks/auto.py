"""Test error of `auto` against scikit-learn's forest, gradient boosting and stacking.

    python -m benchmarks.auto [report | design | TABLE...]

The real tables are sorted by rows and dealt alternately into two halves. `auto` was designed on
the first, so only the second says how it does on a new table.
"""

import sys
import time
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    StackingClassifier,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import ensemble_workbench as ew
from benchmarks.timing import banner
from ensemble_workbench.core.splits import make_folds

HALVES = {
    "design": [
        "iris", "wine", "glass", "bupa", "saheart", "vehicle", "vowel", "yeast", "digits",
        "hypothyroid", "page-blocks", "pendigits", "letter",
    ],
    "report": [
        "hepatitis", "sonar", "ecoli", "ionosphere", "wisconsin", "tic-tac-toe", "german", "car",
        "segment", "spambase", "satimage", "magic",
    ],
}  # fmt: skip
N_FOLDS, MOST_TRAINED = 3, 2_000


def splits(name: str) -> Iterator[tuple[Any, ...]]:
    """Training rows, labels and groups, then test rows and labels.

    A table of over 4,000 rows is split once: 2,000 random rows train, and all the others test.
    """
    X, y, groups = ew.load_dataset(name, return_groups=True)
    if len(X) > 2 * MOST_TRAINED:
        folds = [np.split(np.random.default_rng(0).permutation(len(X)), [MOST_TRAINED])]
    else:
        folds = make_folds(N_FOLDS, y.factorize()[0], groups)
    for train, test in folds:
        own = None if groups is None else groups.iloc[train]
        yield X.iloc[train], y.iloc[train], own, X.iloc[test], y.iloc[test]


def peers() -> dict[str, Any]:
    """At their defaults, with one-hot categories."""
    five = [
        RandomForestClassifier(random_state=0),
        LogisticRegression(max_iter=1000),
        SVC(),
        KNeighborsClassifier(),
        GaussianNB(),
    ]
    stack = StackingClassifier([(type(one).__name__, one) for one in five])
    steps = {
        "forest": [RandomForestClassifier(random_state=0)],
        "boosting": [HistGradientBoostingClassifier(random_state=0)],
        "stack": [SimpleImputer(), StandardScaler(), stack],
    }
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    text = make_column_selector(dtype_exclude="number")
    encode = make_column_transformer((one_hot, text), remainder="passthrough")
    return {name: make_pipeline(encode, *rest) for name, rest in steps.items()}


def measure(name: str) -> dict[str, float]:
    """How many test rows each model gets wrong, and the processor seconds of one fit of `auto`."""
    wrong, seconds, n_tested = Counter[str](), [], 0
    for X, y, groups, new, truth in splits(name):
        start = time.process_time()
        auto = ew.make("auto", random_state=0).fit(X, y, groups=groups)
        seconds.append(time.process_time() - start)
        if auto.cut_short_:
            print(f"The clock cut a fit on {name} short.", file=sys.stderr)
        with warnings.catch_warnings(action="ignore"):  # the peers', about rare classes
            models = {"auto": auto} | {peer: one.fit(X, y) for peer, one in peers().items()}
        wrong.update({key: int((one.predict(new) != truth).sum()) for key, one in models.items()})
        n_tested += len(truth)
    return {"tested": n_tested, **wrong, "seconds": float(np.mean(seconds))}


def summarise(lines: dict[str, dict[str, float]]) -> None:
    table = pd.DataFrame.from_dict(lines, "index")
    wrong = table[["auto", *peers()]]
    errors = 100 * wrong.div(table.tested, axis=0)
    print(f"\nTest error, %\n{errors.join(table.seconds).round(2).to_string()}\n")
    for peer in peers():
        ratio = (wrong.auto + 0.5) / (wrong[peer] + 0.5)  # the half keeps a perfect score finite
        print(
            f"Errors against {peer}: geometric mean {np.exp(np.log(ratio).mean()):.3f}, median "
            f"{ratio.median():.3f}; fewer on {(ratio < 1).sum()} and more on {(ratio > 1).sum()}"
        )


if __name__ == "__main__":
    banner()
    names = [name for word in sys.argv[1:] or ["report"] for name in HALVES.get(word, [word])]
    summarise({name: measure(name) for name in names})
