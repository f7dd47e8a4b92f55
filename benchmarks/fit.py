"""Tree pools against scikit-learn and its intelex: python -m benchmarks.fit [CORES]"""

import sys
from importlib.util import find_spec
from typing import Any

from sklearn import ensemble
from threadpoolctl import threadpool_limits

import ensemble_workbench as ew

from .timing import TABLES, arrays, banner, report, seconds


def entrants(cores: int) -> dict[str, dict[str, Any]]:
    same = {"random_state": 0, "n_jobs": cores}
    found = {
        "bagging": {"sklearn": ensemble.BaggingClassifier(n_estimators=50, **same)},
        "random-forest": {"sklearn": ensemble.RandomForestClassifier(100, **same)},
        "adaboost": {"sklearn": ensemble.AdaBoostClassifier(n_estimators=50, random_state=0)},
    }
    if find_spec("sklearnex"):
        from sklearnex.ensemble import RandomForestClassifier

        # It has no bagging class; a forest that draws every feature is the same algorithm.
        found["bagging"]["intelex"] = RandomForestClassifier(50, max_features=None, **same)
        found["random-forest"]["intelex"] = RandomForestClassifier(100, **same)
    return {id: {"ours": ew.make(id, **same)} | peers for id, peers in found.items()}


def measure(models: dict[str, Any], X: Any, y: Any) -> dict[str, dict[str, float]]:
    """Fit two thirds of the rows, and predict the rest."""
    cut, figures = len(X) * 2 // 3, {}
    for step, arguments in {
        "fit": (X[:cut], y[:cut]), "predict": (X[cut:],), "predict one row": (X[-1:],),
    }.items():  # fmt: skip
        method = step.split()[0]
        times = {who: seconds(getattr(one, method), *arguments) for who, one in models.items()}
        ours = times.pop("ours")
        figures[step] = {"ms": 1000 * ours} | {f"x {who}": t / ours for who, t in times.items()}
    figures["accuracy"] = {who: 100 * one.score(X[cut:], y[cut:]) for who, one in models.items()}
    return figures


def main(cores: int) -> None:
    banner(*["scikit-learn-intelex"] * bool(find_spec("sklearnex")))
    for id, models in entrants(cores).items():
        results = {name: measure(models, *arrays(name)) for name in TABLES}
        for step in results[TABLES[0]]:
            report(f"{id} on {cores} core(s): {step}", {n: r[step] for n, r in results.items()})


if __name__ == "__main__":
    n_cores = int(sys.argv[1]) if len(sys.argv) > 1 else 1
    with threadpool_limits(n_cores):
        main(n_cores)
