"""An experiment measures some numbers on each table, or on each random draw, and stores them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ...core.threads import one_blas_thread
from ...study.comparison.compare import compare
from ...utils.files import write_atomically

RECORDS = Path(__file__).with_name("records")
DECIMALS = 3

Unit = str | int  # a table's name, or a draw's seed
Measurements = Mapping[str, float] | pd.Series


@dataclass(frozen=True)
class Experiment:
    """A measurement, and the independent units on which the full run repeats it."""

    topic: str
    name: str
    measure: Callable[[Any], Measurements]
    units: tuple[Unit, ...]
    noun: str  # what the units are, in the plural

    def run(self, units: Iterable[Unit]) -> pd.DataFrame:
        """Measure now, with a row for each unit."""
        with one_blas_thread():
            rows = {unit: pd.Series(self.measure(unit), dtype=float) for unit in units}
        return pd.DataFrame(list(rows.values()), pd.Index(rows, name="unit")).round(DECIMALS)

    def path(self, folder: Path = RECORDS) -> Path:
        return folder / self.topic / f"{self.name}.csv"

    def stored(self, folder: Path = RECORDS) -> pd.DataFrame:
        """Read the rows that have been stored so far."""
        path = self.path(folder)
        return pd.read_csv(path, index_col="unit") if path.exists() else pd.DataFrame()

    def missing(self, folder: Path = RECORDS) -> list[Unit]:
        done = self.stored(folder).index
        return [unit for unit in self.units if unit not in done]

    def store(self, rows: pd.DataFrame, folder: Path = RECORDS) -> None:
        """Add rows to the stored ones. An interruption leaves the file whole."""
        table = pd.concat([self.stored(folder), rows])
        table = table.loc[[unit for unit in self.units if unit in table.index]]
        self.path(folder).parent.mkdir(parents=True, exist_ok=True)
        text = table.to_csv(index_label="unit", lineterminator="\n")
        write_atomically(self.path(folder), text.encode())


def leaderboard(X: Any, y: Any, methods: Any, **options: Any) -> pd.DataFrame:
    """Cross-validate methods on the same folds, and list them in the given order.

    The options are those of `compare`. A method that fails is an error here, since leaving its
    table out would flatter it.
    """
    result = compare(X, y, methods, yardsticks=False, progress=False, **options)
    board = result.leaderboard.loc[list(methods)]
    if failed := board["error"][board["error"] != ""].to_dict():
        raise RuntimeError(f"Some methods failed: {failed}")
    return board


def accuracies(
    X: Any, y: Any, methods: Any, scoring: str = "accuracy", **options: Any
) -> pd.Series:
    """Each method's mean score on the `leaderboard`, in percent."""
    return 100 * leaderboard(X, y, methods, scoring=scoring, **options)[scoring]


def gain(first: str, *rivals: str) -> Callable[[pd.DataFrame], pd.DataFrame]:
    """Define effects as one column of an experiment's results minus each of some others."""
    return lambda results: pd.DataFrame(
        {f"for {first} against {rival}": results[first] - results[rival] for rival in rivals}
    )


def gain_at(level: str, first: str, rival: str, words: str) -> Callable[[pd.DataFrame], pd.Series]:
    """`gain` between two columns named "method at level". `words` end the effect's label."""

    def effect(results: pd.DataFrame) -> pd.Series:
        lead = results[f"{first} at {level}"] - results[f"{rival} at {level}"]
        return lead.rename(f"for {first} against {rival}{words}")

    return effect
