"""Accuracy and tree size beside WEKA's, on the same folds: python -m benchmarks.weka weka.jar

It needs Java and WEKA 3.6, the last line to include MultiBoostAB.
"""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import arff
import numpy as np
from sklearn.model_selection import StratifiedKFold

import ensemble_workbench as ew

from .timing import arrays, report

TABLES = ["sonar", "ionosphere", "glass", "vehicle", "yeast", "segment"]
PEERS = {
    "reptree": "trees.REPTree",
    "c45": "trees.J48",
    "multiboost": "meta.MultiBoostAB -I 100 -C 10 -W weka.classifiers.trees.J48",
}


def write(path: Path, X: Any, y: Any, n_classes: int) -> None:
    columns: list[Any] = [(f"x{j}", "REAL") for j in range(X.shape[1])]
    columns.append(("class", [str(c) for c in range(n_classes)]))
    rows = [[*row, str(label)] for row, label in zip(X.tolist(), y, strict=True)]
    path.write_text(arff.dumps({"relation": "table", "attributes": columns, "data": rows}))


def ask_weka(jar: str, peer: str, train: Path, test: Path) -> tuple[float, float]:
    """The accuracy, and the mean number of nodes in a tree."""
    name, *options = peer.split()
    files = ["-t", str(train), "-T", str(test), "-v"]
    java = ["java", "-XX:TieredStopAtLevel=1", "-cp", jar, f"weka.classifiers.{name}"]
    text = subprocess.check_output([*java, *files, *options], text=True)
    sizes = [int(n) for n in re.findall(r"Size of the tree :\s+(\d+)", text)]
    accuracy = re.findall(r"^Correctly Classified Instances\s+\d+\s+([\d.]+)", text, re.M)[-1]
    return float(accuracy), float(np.mean(sizes))


def main(jar: str, folder: Path) -> None:
    for id, peer in PEERS.items():
        lines = {}
        for name in TABLES:
            (X, y), found = arrays(name), []
            for train, test in StratifiedKFold(5).split(X, y):
                for rows, file in ((train, "train.arff"), (test, "test.arff")):
                    write(folder / file, X[rows], y[rows], y.max() + 1)
                model = ew.make(id, random_state=0).fit(X[train], y[train])
                size = np.mean([2 * t.n_leaves_ - 1 for t in getattr(model, "members_", [model])])
                theirs = ask_weka(jar, peer, folder / "train.arff", folder / "test.arff")
                found.append([100 * model.score(X[test], y[test]), size, *theirs])
            columns = ["% ours", "nodes ours", "% WEKA", "nodes WEKA"]
            lines[name] = dict(zip(columns, np.mean(found, axis=0), strict=True))
        report(f"{id} and {peer}, 5 folds", lines)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
