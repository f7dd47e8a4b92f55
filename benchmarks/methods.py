"""Fit and predict times of catalogue methods, as multiples of scikit-learn's 100-tree forest.

python -m benchmarks.methods ROWS FAMILY_OR_ID [...] [--table NAME]
"""

import argparse
import time
import warnings
from collections.abc import Callable
from typing import Any

from sklearn.ensemble import RandomForestClassifier

import ensemble_workbench as ew
from benchmarks.timing import arrays, banner
from ensemble_workbench.data.limits import TooLargeError


def processor_seconds(work: Callable[..., Any], *arguments: Any) -> float:
    """The best of up to three runs. Other programs at work disturb this less than the clock."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 0.6:
        start = time.process_time()
        work(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def timed(model: Any, X: Any, y: Any, n_rows: int) -> tuple[float, float, float]:
    """Seconds to fit and to predict, and the accuracy. The first four fifths of the rows train."""
    cut = n_rows * 4 // 5
    model.fit(X[:150], y[:150]).predict(X[:2])  # compiles
    fit = processor_seconds(model.fit, X[:cut], y[:cut])
    predict = processor_seconds(model.predict, X[cut:n_rows])
    return fit, predict, model.score(X[cut:n_rows], y[cut:n_rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--table", default="pendigits")
    options = parser.parse_args()
    X, y = arrays(options.table)
    n_rows = min(options.rows, len(X))
    methods = ew.catalog().query("kind == 'classifier'")
    ids = methods.index[methods.family.isin(options.names) | methods.index.isin(options.names)]
    banner()
    warnings.simplefilter("ignore")
    fit, predict, accuracy = timed(RandomForestClassifier(random_state=0), X, y, n_rows)
    print(f"{options.table}, {n_rows:,} rows")
    print(f"The forest fits in {fit:.3f} s, predicts in {predict:.3f} s and scores {accuracy:.3f}")
    print(f"{'':30}{'fit':>8}{'predict':>9}{'accuracy':>10}")
    for id in ids:
        try:
            ours = timed(ew.make(id, random_state=0), X, y, n_rows)
            print(f"{id:30}{ours[0] / fit:8.2f}{ours[1] / predict:9.2f}{ours[2]:10.3f}", flush=True)
        except TooLargeError:
            print(f"{id:30} refuses this size")


if __name__ == "__main__":
    main()
