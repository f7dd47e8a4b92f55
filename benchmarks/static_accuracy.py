"""What static selection gains, and how many members it keeps.

python -m benchmarks.static_accuracy                 every method at its defaults
python -m benchmarks.static_accuracy trees|networks  cluster-and-select, as its authors ran it
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold

import ensemble_workbench as ew

from .timing import banner

TABLES = ["sonar", "ionosphere", "bupa", "saheart", "glass", "vehicle", "yeast", "segment"]
# The bundled tables among the 14 of Sajedi & Masoumi (2014).
THEIR_TABLES = ["iris", "wine", "yeast", "saheart", "wisconsin", "bupa", "glass", "ionosphere"]


Fits = Iterator[tuple[str, Any]]


def tabulate(fit_all: Callable[[Any, Any, int], Fits], tables: list[str], n_repeats: int) -> None:
    """Mean test accuracy and size over stratified 4-fold cross-validation."""
    lines = []
    for name in tables:
        X, y = ew.load_dataset(name)
        folds = RepeatedStratifiedKFold(n_splits=4, n_repeats=n_repeats, random_state=0).split(X, y)
        for seed, (train, test) in enumerate(folds):
            for id, model in fit_all(X.iloc[train], y.iloc[train], seed):
                lines.append(
                    (id, name, 100 * model.score(X.iloc[test], y.iloc[test]), len(model.members_))
                )
    runs = pd.DataFrame(lines, columns=["method", "table", "accuracy", "members"])
    table = runs.pivot_table("accuracy", "method", "table", sort=False)
    means = runs.groupby("method", sort=False)[["accuracy", "members"]].mean()
    print(table.join(means).round(1).to_string())


def defaults(X: Any, y: Any, seed: int) -> Fits:
    ids = ew.catalog().query("family == 'static' and kind == 'classifier'").index
    for id in ["bagging", *ids]:
        if not id.startswith("cluster-select-"):
            yield id, ew.make(id, random_state=seed).fit(X, y)
    yield "all 50, on two thirds", ew.make("n-best", n=1.0, random_state=seed).fit(X, y)


def cluster_and_select(learner: Any, X: Any, y: Any, seed: int) -> Fits:
    for name, kind in {"bagged": ew.pools.Subsampling, "arced": ew.pools.ArcX4}.items():
        whole = ew.Ensemble(pool=kind(learner, n_members=151, rate=0.3), random_state=seed)
        yield f"{name}, all", whole.fit(X, y)
        for picker in ("accurate", "center", "random"):
            pool = ew.pools.Prefit(whole)
            model = ew.make("cluster-select", pool=pool, picker=picker, random_state=seed)
            yield f"{name}, {picker}", model.fit(X, y)


if __name__ == "__main__":
    banner()
    warnings.simplefilter("ignore")  # some classes have fewer rows than there are folds
    if sys.argv[1:] == ["trees"]:
        tabulate(partial(cluster_and_select, ew.learners.Tree()), THEIR_TABLES, 2)
    elif sys.argv[1:] == ["networks"]:
        tabulate(partial(cluster_and_select, ew.learners.Network()), THEIR_TABLES, 1)
    else:
        tabulate(defaults, TABLES, 2)
