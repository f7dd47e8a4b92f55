"""What static selection gains, and how many members it keeps.

python -m benchmarks.static_accuracy                 every method at its defaults
python -m benchmarks.static_accuracy trees|networks  cluster-and-select, as its authors ran it
"""

import sys
import warnings
from typing import Any

import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold

import ensemble_workbench as ew

from .timing import banner

TABLES = ["sonar", "ionosphere", "bupa", "saheart", "glass", "vehicle", "yeast", "segment"]
# The bundled tables among the 14 of Sajedi & Masoumi (2014).
THEIR_TABLES = ["iris", "wine", "yeast", "saheart", "wisconsin", "bupa", "glass", "ionosphere"]


def tabulate(models: dict[str, Any], tables: list[str], n_repeats: int) -> None:
    """Mean test accuracy and size over stratified 4-fold cross-validation."""
    lines = []
    for name in tables:
        X, y = ew.load_dataset(name)
        folds = RepeatedStratifiedKFold(n_splits=4, n_repeats=n_repeats, random_state=0).split(X, y)
        for seed, (train, test) in enumerate(folds):
            for id, model in models.items():
                model.set_params(random_state=seed).fit(X.iloc[train], y.iloc[train])
                lines.append(
                    (id, name, 100 * model.score(X.iloc[test], y.iloc[test]), len(model.members_))
                )
    runs = pd.DataFrame(lines, columns=["method", "table", "accuracy", "members"])
    table = runs.pivot_table("accuracy", "method", "table", sort=False)
    means = runs.groupby("method", sort=False)[["accuracy", "members"]].mean()
    print(table.join(means).round(1).to_string())


def defaults() -> None:
    ids = ew.catalog().query("family == 'static' and kind == 'classifier'").index
    models = {id: ew.make(id) for id in ["bagging", *ids] if not id.startswith("cluster-select-")}
    models["all 50, on two thirds"] = ew.make("n-best", n=1.0)
    tabulate(models, TABLES, 2)


def cluster_and_select(learner: Any, n_repeats: int) -> None:
    models = {}
    for name, kind in {"bagged": ew.pools.Subsampling, "arced": ew.pools.ArcX4}.items():
        pool = kind(learner, n_members=151, rate=0.3)
        models[f"{name}, all"] = ew.Ensemble(pool=pool)
        for picker in ("accurate", "center", "random"):
            models[f"{name}, {picker}"] = ew.make("cluster-select", pool=pool, picker=picker)
    tabulate(models, THEIR_TABLES, n_repeats)


if __name__ == "__main__":
    banner()
    warnings.simplefilter("ignore")  # some classes have fewer rows than there are folds
    if sys.argv[1:] == ["trees"]:
        cluster_and_select(ew.learners.Tree(), 2)
    elif sys.argv[1:] == ["networks"]:
        cluster_and_select(ew.learners.Network(), 1)
    else:
        defaults()
