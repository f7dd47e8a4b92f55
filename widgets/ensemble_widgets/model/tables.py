"""From a source to its rows."""

from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import file_digest, sha256
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from cachetools import LRUCache

import ensemble_workbench as ew
from ensemble_workbench.core.dataset import check_length
from ensemble_workbench.data.description import Description
from ensemble_workbench.data.duplicates import find_copies
from ensemble_workbench.data.encoding.labels import as_labels, number_labels, positions
from ensemble_workbench.data.encoding.schema import Schema, as_table
from ensemble_workbench.data.messages import counted
from ensemble_workbench.data.read import TableFile, read_file
from ensemble_workbench.data.task import Task, find_column
from ensemble_workbench.pools import Precomputed
from ensemble_workbench.study.blend.columns import find_pool
from ensemble_workbench.study.blend.inputs import FOLD_NAMES
from ensemble_workbench.typing import Array
from ensemble_workbench.utils.hints import did_you_mean

from .field_groups import FILE, OWN_DATA, Source

BUNDLED = ew.list_datasets().drop("multilabel")


@dataclass(frozen=True, eq=False)
class Data:
    """The labelled rows, in the table's own order. The arrays of positions are in time order, if
    there is one."""

    X: pd.DataFrame
    y: Array
    groups: Array | None
    ids: pd.DataFrame  # how the user knows each row: its `line` or `row`, and any id column
    classes: Array
    order: Array  # all rows
    working: Array  # the rows that are cross-validated
    test: Array
    about: str
    task: Task | None
    precomputed: bool

    def part(self, rows: Array) -> tuple[pd.DataFrame, Array, Array | None]:
        return self.X.iloc[rows], self.y[rows], None if self.groups is None else self.groups[rows]

    @cached_property
    def originals(self) -> Array:
        """For each row, the position of the row that it is a copy of, or else its own."""
        if self.precomputed:  # rows with equal predictions are not duplicates
            return np.arange(len(self.y))
        return find_copies(self.X, self.y)

    @cached_property
    def pool(self) -> Precomputed | None:
        """The models whose predictions the columns are, if they are such."""
        if not self.precomputed:
            return None
        X, y, _ = self.part(self.working)
        return find_pool(X, y)

    @cached_property
    def schema(self) -> Schema:
        """How a model that trains on the working rows uses each column."""
        return Schema.learn(self.X.iloc[self.working])

    @cached_property
    def class_counts(self) -> Array:
        """Among the working rows."""
        return np.bincount(positions(self.y[self.working], self.classes), None, len(self.classes))

    def name_of(self, row: int) -> str:
        """Such as "Line 24 (customer 0042)"."""
        place, *key = (f"{name} {cells.iloc[row]}" for name, cells in self.ids.items())
        return place[0].upper() + place[1:] + "".join(f" ({text})" for text in key)


def target_of(source: Source, table: pd.DataFrame) -> Any:
    described = Description.of_table(table)
    declared = described.target if described and described.target in table else None
    return source.target or declared or table.columns[-1]


def known_column(table: pd.DataFrame, name: str) -> str | None:
    try:
        return str(find_column(table, name))
    except ValueError:
        return None


def absent_columns(source: Source, table: pd.DataFrame) -> list[str]:
    """The columns that have a role in the settings, but that the table lacks."""
    named = (source.target, source.groups, source.time_order, *source.drop, *source.keep)
    return [name for name in named if isinstance(name, str) and not known_column(table, name)]


def file_version(file: str) -> tuple[Path, int, int]:
    """A key that changes whenever the file does."""
    if not (path := Path(file).expanduser()).is_file():
        raise FileNotFoundError(f"There is no file {file!r} in {Path.cwd()}.")
    return path.resolve(), path.stat().st_mtime_ns, path.stat().st_size


class Tables:
    """The user's own table, the last file that was read, and the bundled sets."""

    def __init__(self, X: Any = None, y: Any = None, groups: Any = None) -> None:
        self.own = None if X is None else pd.DataFrame(as_table(X)).infer_objects()
        self.y, self.groups = deepcopy((y, groups))  # None where they are columns of the table
        if self.own is not None:
            self.own = self.own.copy(deep=False)  # later edits of theirs must not reach the caches
            if y is not None:
                check_length("y", as_labels(y), len(self.own))
        self._files: LRUCache[Any, TableFile] = LRUCache(1)
        self._digests: LRUCache[Any, str] = LRUCache(8)
        self._data: LRUCache[Any, Data] = LRUCache(2)

    def version(self, source: Source) -> Any:
        if source.data != FILE:
            return None
        if not source.file:
            raise ValueError("Choose a file: CSV, Excel, ARFF or Parquet.")
        return file_version(source.file)

    def contents(self, source: Source) -> str:
        """A digest of the table that depends on neither its name nor its date."""
        if (version := self.version(source)) is None:
            return self._own_digest if source.data == OWN_DATA else source.data
        if version not in self._digests:
            with version[0].open("rb") as file:
                self._digests[version] = file_digest(file, "sha256").hexdigest()[:16]
        return self._digests[version]

    @cached_property
    def _own_digest(self) -> str:
        assert self.own is not None
        given: list[Any] = [
            self.own,
            *(np.asarray(one) for one in (self.y, self.groups) if one is not None),
        ]
        rows = [pd.util.hash_pandas_object(pd.DataFrame(one)).to_numpy() for one in given]
        return sha256(np.concatenate(rows).tobytes()).hexdigest()[:16]

    def file(self, source: Source) -> TableFile:
        if (key := (self.version(source), source.reading)) not in self._files:
            self._files[key] = read_file(key[0][0], **dict(source.reading))
        return self._files[key]

    def with_target(self, source: Source) -> pd.DataFrame | None:
        """The table with its target still in it, if it came so."""
        if source.data == FILE:
            return self.file(source).table
        return self.own if source.data == OWN_DATA and self.y is None else None

    def data(self, source: Source) -> Data:
        split = replace(source, seed=0, repeats=1, noise=0, deletion=0)  # these only affect folds
        if (key := (self.version(source), split)) not in self._data:
            self._data[key] = self._load(source)
        return self._data[key]

    def _load(self, source: Source) -> Data:
        task, about = None, ""
        y: Any
        groups: Any
        if (table := self.with_target(source)) is not None:
            for name in absent_columns(source, table)[:1]:
                hint = did_you_mean(name, map(str, table.columns))
                raise ValueError(f"The table has no column {name!r}. {hint}".strip())
            target = target_of(source, table)
            chosen = {"drop": source.drop, "keep": source.keep}
            groups = source.groups
            if source.precomputed and groups is None:  # the models' own folds stay whole
                groups = next(
                    filter(None, (known_column(table, name) for name in FOLD_NAMES)), None
                )
            # A user's index may repeat, so the rows that are kept are found by position.
            task = ew.prepare(table.set_axis(range(len(table))), target, groups=groups, **chosen)
            X, y, groups, kept = task.X, task.y, task.groups, task.X.index.to_numpy()
        else:
            table, y, groups, about = self._labelled(source)
            X = table.drop(columns=[find_column(table, name) for name in source.drop])
            as_table(X)
            kept = np.arange(len(X))
        key = task and (task.id_column or (None if task.groups is None else task.groups.name))
        ids = self._ids(source, table, key).iloc[kept]
        y, groups = as_labels(y), None if groups is None else np.asarray(groups)
        order = np.arange(len(y))
        if isinstance(source.time_order, str):
            order = _by_time(table[find_column(table, source.time_order)].iloc[kept], ids)
        working, test = order, order[:0]
        if source.test_share:  # not by the seed, or a new one would test on rows already tuned on
            parts = ew.set_aside(
                y[order],
                source.test_share,
                X=None if source.precomputed else X.iloc[order],
                groups=None if groups is None else groups[order],
                time_ordered=bool(source.time_order),
            )
            working, test = (order[part] for part in parts)
        classes, precomputed = number_labels(y)[0], source.precomputed
        return Data(X, y, groups, ids, classes, order, working, test, about, task, precomputed)

    def _ids(self, source: Source, table: pd.DataFrame, id_column: Any) -> pd.DataFrame:
        names = [] if id_column is None else [id_column]
        if source.data == FILE:
            return with_lines(self.file(source).written(names), self.file(source).lines)
        ids = table[names].reset_index(drop=True)
        ids.insert(0, _free_name("row", ids), table.index.to_flat_index())
        return ids

    def _labelled(self, source: Source) -> tuple[Any, ...]:
        if source.data == OWN_DATA:
            return self.own, self.y, self.groups, ""
        facts = BUNDLED.loc[source.data]
        loaded = ew.load_dataset(source.data, return_groups=True, jitter=source.jitter)
        return *loaded, f"{facts['about']}. Source: {facts['credit']}."


def with_lines(table: pd.DataFrame, lines: Array) -> pd.DataFrame:
    """With each row's line number as the first column."""
    table = table.reindex(range(len(lines)))
    table.insert(0, _free_name("line", table), lines)
    return table


def beside(ids: pd.DataFrame, record: pd.DataFrame) -> pd.DataFrame:
    """Side by side. A column of `ids` whose name is taken gets another."""
    taken = {name: f"{name} (from the table)" for name in ids if name in record}
    return ids.rename(columns=taken).join(record)


def _free_name(name: str, table: pd.DataFrame) -> str:
    return f"{name} number" if name in table else name


def _by_time(times: pd.Series, ids: pd.DataFrame) -> Array:
    if times.dtype.kind not in "Miuf":
        raise ValueError(f"{times.name!r} holds neither dates nor numbers, so it gives no order.")
    if (blank := times.isna().to_numpy()).any():
        raise ValueError(
            f"{times.name!r} is blank in {counted(blank.sum(), 'row')}, such as {ids.columns[0]} "
            f"{ids.iloc[:, 0].to_numpy()[blank][0]}, so the rows cannot be put in its order."
        )
    return times.argsort(kind="stable").to_numpy()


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
