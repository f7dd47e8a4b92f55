"""Pick columns of an experiment's results, and lay them out for charts."""

from collections.abc import Iterable, Sequence

import pandas as pd

from ..verdicts import hodges_lehmann
from .claim import ALPHA


def columns_like(results: pd.DataFrame, pattern: str) -> pd.DataFrame:
    """The columns whose names fit a pattern, each named by what stands in place of its `{}`.

    >>> columns_like(pd.DataFrame({"sum at 1": [70], "min at 1": [60], "sum at 2": [9]}), "{} at 1")
       sum  min
    0   70   60
    """
    before, _, after = pattern.partition("{}")
    names = {
        column: column.removeprefix(before).removesuffix(after)
        for column in results.columns
        if column.startswith(before) and column.endswith(after)
    }
    return results[list(names)].rename(columns=names)


def mean_over(results: pd.DataFrame, settings: Iterable[object]) -> pd.DataFrame:
    """From columns named "method, setting", each method's mean over some of the settings.

    >>> mean_over(pd.DataFrame({"ola, 10": [70], "ola, 25": [80], "ola, 50": [9]}), [10, 25])
        ola
    0  75.0
    """
    each = pd.concat(columns_like(results, f"{{}}, {setting}") for setting in settings)
    return each.groupby(level=0, sort=False).mean()


def leads(results: pd.DataFrame, baseline: str, methods: Sequence[str] = ()) -> pd.DataFrame:
    """Each method's lead over the baseline on each table, best first, as `dot_plot` takes them.

    >>> leads(pd.DataFrame({"vote": [70, 80], "min": [60, 81], "sum": [71, 82]}), "vote")
          0  1
    sum   1  2
    min -10  1
    """
    table = results[list(methods) or results.columns.drop(baseline)].sub(results[baseline], axis=0)
    means = table.mean().round(6)  # methods that tie keep their order
    return table[means.sort_values(ascending=False, kind="stable").index].T


def typical_leads(results: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """Each method's typical lead over a baseline with its interval, as `interval_plot` takes it."""
    gains = leads(results, baseline).T
    found = {name: hodges_lehmann(gains[name].dropna().to_numpy(), ALPHA) for name in gains}
    table = pd.DataFrame(found, ["lead", "low", "high"]).T
    return table.sort_values("lead", ascending=False, kind="stable")


def curves(results: pd.DataFrame, axis: str, *, numeric: bool = False) -> pd.DataFrame:
    """The means of the columns named "method at level", as `line_plot` takes them.

    The levels are text, which a chart spaces evenly. With `numeric`, they are whole numbers or
    percentages, which it draws to scale.

    >>> curves(pd.DataFrame({"sum at 1": [70, 80], "sum at 2": [60, 70]}), "noise")
            sum
    noise
    1      75.0
    2      65.0
    """
    table: dict[str, dict[str | int, float]] = {}
    for column, mean in results.mean().items():
        method, at, level = str(column).rpartition(" at ")
        if at:
            table.setdefault(method, {})[int(level.removesuffix("%")) if numeric else level] = mean
    return pd.DataFrame(table).rename_axis(axis)
