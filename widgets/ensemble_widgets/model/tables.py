"""From a source to its rows."""

from copy import deepcopy
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from cachetools import LRUCache

import ensemble_workbench as ew
from ensemble_workbench.core.sample import check_length
from ensemble_workbench.data.labels import as_labels, number_labels
from ensemble_workbench.data.schema import as_table
from ensemble_workbench.data.task import Task, find_column
from ensemble_workbench.kernels.jit import Array

from .spec import FILE, OWN_DATA, Source

BUNDLED = [name for name in ew.list_datasets().index if name != "multilabel"]


@dataclass(frozen=True, eq=False)
class Data:
    X: pd.DataFrame
    y: Array
    groups: Array | None
    classes: Array
    working: Array  # positions of the rows that are cross-validated
    test: Array
    about: str
    task: Task | None

    def part(self, rows: Array) -> tuple[pd.DataFrame, Array, Array | None]:
        return self.X.iloc[rows], self.y[rows], None if self.groups is None else self.groups[rows]


class Tables:
    """The user's own table, the last file that was read, and the bundled sets."""

    def __init__(self, X: Any = None, y: Any = None, groups: Any = None) -> None:
        self.own = None if X is None else pd.DataFrame(as_table(X)).infer_objects()
        self.y, self.groups = deepcopy((y, groups))  # None where they are columns of the table
        if self.own is not None:
            self.own = self.own.copy(deep=False)  # later edits of theirs must not reach the caches
            if y is not None:
                check_length("y", as_labels(y), len(self.own))
        self._files: LRUCache[Any, pd.DataFrame] = LRUCache(1)
        self._data: LRUCache[Any, Data] = LRUCache(2)

    def version(self, source: Source) -> Any:
        """It changes when the file does."""
        if source.data != FILE:
            return None
        if not source.file:
            raise ValueError("Choose a file: CSV, Excel, ARFF or Parquet.")
        if not (path := Path(source.file).expanduser()).is_file():
            raise FileNotFoundError(f"There is no file {source.file!r} in {Path.cwd()}.")
        return path.resolve(), path.stat().st_mtime_ns, path.stat().st_size

    def whole(self, source: Source) -> pd.DataFrame | None:
        """The table with its target still in it, if it came so."""
        if source.data != FILE:
            return self.own if source.data == OWN_DATA and self.y is None else None
        if (key := (self.version(source), source.reading)) not in self._files:
            self._files[key] = ew.read_table(key[0][0], **dict(source.reading))
        return self._files[key]

    def target(self, source: Source) -> Any:
        table = self.whole(source)
        assert table is not None
        return table.columns[-1] if source.target is None else find_column(table, source.target)

    def data(self, source: Source) -> Data:
        if (key := (self.version(source), source)) not in self._data:
            self._data[key] = self._load(source)
        return self._data[key]

    def _load(self, source: Source) -> Data:
        task, about = None, ""
        y: Any
        groups: Any
        if (table := self.whole(source)) is not None:
            chosen = {"drop": source.drop, "keep": source.keep}
            task = ew.prepare(table, self.target(source), groups=source.groups, **chosen)
            X, y, groups = task.X, task.y, task.groups
        else:
            X, y, groups, about = self._labelled(source)
            X = X.drop(columns=[find_column(X, name) for name in source.drop])
            as_table(X)
        y, groups = as_labels(y), None if groups is None else np.asarray(groups)
        working, test = np.arange(len(y)), np.arange(0)
        if source.test_share:  # not by the seed, or a new one would test on rows already tuned on
            working, test = ew.set_aside(y, source.test_share, groups=groups)
        return Data(X, y, groups, number_labels(y)[0], working, test, about, task)

    def _labelled(self, source: Source) -> tuple[Any, ...]:
        if source.data == OWN_DATA:
            return self.own, self.y, self.groups, ""
        facts = ew.list_datasets().loc[source.data]
        loaded = ew.load_dataset(source.data, return_groups=True, jitter=source.jitter)
        return *loaded, f"{facts['about']}. Source: {facts['credit']}."


def starting_point(X: Any, y: Any, groups: Any) -> tuple[Tables, dict[str, Any]]:
    """From the arguments of `Workbench`: its tables, and the settings that name one of them."""
    if X is None:
        return Tables(), {}
    in_table = isinstance(y, str | int | None)
    names = {"target": y, "groups": groups} if in_table else {}
    if in_table and not isinstance(groups, str | int | None):
        raise TypeError("When the target is a column, groups must name a column too.")
    if isinstance(X, str | PathLike):
        if not in_table:
            raise TypeError("With a file, the second argument names the target column.")
        return Tables(), {"file": X} | names
    return Tables(X) if in_table else Tables(X, y, groups), {"data": OWN_DATA} | names
