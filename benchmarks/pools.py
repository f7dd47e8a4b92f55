"""Pools beside scikit-learn's forest and nearest equivalent: python -m benchmarks.pools [ID ...]"""

import sys
import warnings
from typing import Any

from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    ExtraTreesClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

import ensemble_workbench as ew

from .timing import arrays, banner, timed

SIZES = (500, 20_000)


def nearest_equivalents() -> dict[str, Any]:
    """Those that share one are given the same object, which is timed once."""

    def boosted(n: int = 50, **tree: Any) -> AdaBoostClassifier:
        return AdaBoostClassifier(DecisionTreeClassifier(**tree), n_estimators=n)

    bagged, stumps = BaggingClassifier(n_estimators=50), boosted(max_depth=1)
    entropy = {"criterion": "entropy", "min_samples_leaf": 2}
    like_bagging = ["bagging", "wagging", "double-bagging", "bagging-multitree", "sbcb", "arc-x4"]
    return {
        **dict.fromkeys(like_bagging, bagged),
        **dict.fromkeys(["adaboost", "madaboost", "r-adaboost"], stumps),
        **dict.fromkeys(["reptree", "c45"], DecisionTreeClassifier(**entropy)),
        "subsample-bagging": BaggingClassifier(n_estimators=50, max_samples=0.5, bootstrap=False),
        "nice-bagging": BaggingClassifier(LinearDiscriminantAnalysis(), 50),
        "baginrand": make_pipeline(MinMaxScaler(), BaggingClassifier(KNeighborsClassifier(3), 50)),
        "multiboost": boosted(100, **entropy),
        "p-adaboost": boosted(100, **entropy),
        "local-boosting": boosted(max_depth=3),
        "a-knn": make_pipeline(MinMaxScaler(), KNeighborsClassifier(15)),
        "random-subspace": BaggingClassifier(n_estimators=50, max_features=0.5, bootstrap=False),
        "gradient-boosting": HistGradientBoostingClassifier(),
        "extra-trees": ExtraTreesClassifier(),
        "random-oracle": BaggingClassifier(GaussianNB(), 25, bootstrap=False),
    }


def main() -> None:
    banner()
    warnings.simplefilter("ignore")
    (X, y), forest = arrays("magic"), RandomForestClassifier()
    ew.make("local-boosting").fit(X, y).predict(X)  # compiles the kernels for large batches
    peers = nearest_equivalents() | {"random-forest": forest}
    wanted = "kind == 'classifier' and family in ('bagging', 'boosting', 'subspace')"
    names = sys.argv[1:] or list(ew.catalog().query(wanted).index)
    times = {
        (id(peer), n): timed(peer, X, y, min(n, len(X)))
        for peer in {peers.get(name, forest) for name in names} | {forest}
        for n in SIZES
    }
    print("For each size: fit time over the forest's; the equivalent's fit and predict over ours")
    for name in names:
        cells = []
        for n in SIZES:
            fit, predict, _ = timed(ew.make(name, random_state=0), X, y, min(n, len(X)))
            theirs = times.get((id(peers.get(name)), n))
            cells.append(f"{fit / times[id(forest), n][0]:.2f}")
            cells += (
                [f"{theirs[0] / fit:.1f}", f"{theirs[1] / predict:.1f}"] if theirs else ["", ""]
            )
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
