"""Test error of `auto` against scikit-learn's forest, gradient boosting and stacking.

    python -m benchmarks.auto [report | design | TABLE...]

The real tables are sorted by rows and dealt alternately into two halves. `auto` was designed on
the first, so only the second says how it does on a new table.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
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
