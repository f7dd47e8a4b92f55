"""`auto` on two threads against one, by the clock: python -m benchmarks.auto_threads [TABLE...]

It needs two idle cores. The models must be the same.
"""

import sys
import time

import numpy as np

import ensemble_workbench as ew

from .timing import banner, report

TABLES = ["ionosphere", "german", "car", "segment", "spambase", "magic"]


def measure(name: str) -> dict[str, float]:
    X, y, groups = ew.load_dataset(name, return_groups=True)
    seconds, answers = [], []
    for n_jobs in (2, 1):  # in this order, what is done only once counts against the threads
        model, start = ew.make("auto", n_jobs=n_jobs, random_state=0), time.perf_counter()
        model.fit(X, y, groups=groups)
        seconds.append(time.perf_counter() - start)
        answers.append(model.predict_proba(X[:500]))
    np.testing.assert_array_equal(*answers)
    two, one = seconds
    return {"rows": len(X), "one, s": one, "two, s": two, "x speed": one / two}


if __name__ == "__main__":
    banner()
    ew.make("auto").fit(*ew.load_dataset("hypothyroid"))  # compiles
    report("auto", {name: measure(name) for name in sys.argv[1:] or TABLES})
