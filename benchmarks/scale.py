"""Time and peak memory at 10,000 and 100,000 rows: python -m benchmarks.scale

Each job runs in a process of its own, on 100 members, 10 classes and 20 columns. Linux only.
"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

from sklearn.datasets import make_classification

import ensemble_workbench as ew

from .timing import banner, report

TOGETHER = ["bagging", "sum-rule", "single-best", "ola", "knora-e", "knora-u", "stackingc"]
# An unpruned tree grows deeper with more rows, and an exact neighbour search compares every query
# with every held-out row. Stumps and trees of a fixed depth are linear by nature.
JOBS: dict[str, tuple[list[str], dict[str, Any]]] = {
    "adaboost": (["adaboost"], {}),
    **{
        f"{id}, depth 6": ([id], {"max_depth": 6})
        for id in ("bagging", "random-forest", "stackingc", "stacking", "troika")
    },
    **{id: ([id], {}) for id in ("bagging", "random-forest", "knora-e")},
    "compare": (TOGETHER, {}),
}


def job(name: str, n_rows: int) -> tuple[float, float]:
    """Seconds and peak gigabytes of `compare` in 5 folds, or of one method's fit and predict."""
    X, y = make_classification(n_rows, 20, n_informative=12, n_classes=10, random_state=0)
    (ids, params), takes_pool = JOBS[name], ew.catalog()["takes_pool"]
    pools = {id: ew.pools.Bagging() if takes_pool[id] else None for id in ids}
    models = {
        id: ew.make(id, pool=pools[id], n_members=100, random_state=0, **params) for id in ids
    }
    for model in models.values():
        model.fit(X[:200], y[:200]).predict(X[:9])  # load the kernels
    ew.learners.Tree(max_depth=1).fit(X[:, :1], y)  # and the grower for long tables
    start = time.perf_counter()
    if len(ids) == 1:
        models[ids[0]].fit(X, y).predict(X)
    elif any(ew.compare(X, y, models, progress=False).leaderboard["error"]):
        raise RuntimeError("A method failed.")
    return time.perf_counter() - start, resource.getrusage(
        resource.RUSAGE_SELF
    ).ru_maxrss * 1024 / 1e9


def main() -> None:
    banner()
    lines = {}
    for name in JOBS:
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
            (small, _), (large, peak) = fresh.map(job, [name] * 2, [10_000, 100_000])
        lines[name] = {
            "s at 10,000": small,
            "s at 100,000": large,
            "x growth": large / small,
            "peak GB": peak,
        }
    report("Ten times the rows", lines)


if __name__ == "__main__":
    main()
