"""Charts for notebooks. Each is live, and carries a picture that shows where no kernel runs."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ensemble_workbench.search.trace import Trace

from .draw import kinds
from .draw.chart import Chart
from .draw.plane import Plane


def dot_plot(table: pd.DataFrame | pd.Series, label: str, title: str = "") -> Chart:
    """Each row's values as small dots, and their mean as a large one."""
    return Chart(kinds.dots(table, label, title))


def interval_plot(
    table: pd.DataFrame, label: str, title: str = "", mark: float | None = 0
) -> Chart:
    """Each row's value, low end and high end: its first three columns. `mark` draws a line."""
    return Chart(kinds.intervals(table, label, title, mark))


def bar_plot(values: pd.Series, label: str, title: str = "") -> Chart:
    """A bar for each value."""
    return Chart(kinds.bars(values, label, title))


def line_plot(table: pd.DataFrame | pd.Series, label: str, title: str = "") -> Chart:
    """A line for each column, against the index, whose name labels that axis."""
    return Chart(replace(kinds.lines(table, label, title), wide=True))


def scatter_plot(table: pd.DataFrame, groups: Any = None, title: str = "") -> Chart:
    """The second column against the first, with a colour for each of the `groups`."""
    return Chart(kinds.scatter(table, groups, title))


def heat_map(table: pd.DataFrame, label: str, title: str = "") -> Chart:
    """A shade for each cell: blue for high values, and orange for those under 0."""
    return Chart(replace(kinds.heat(table, label, title), wide=True))


def trace_plot(trace: Trace, title: str = "") -> Chart:
    """The path of a search, from a model's `trace_`."""
    return Chart(kinds.path(trace, title))


def region_plot(model: Any, X: pd.DataFrame, y: Any, title: str = "", columns: Any = None) -> Chart:
    """A fitted model's decisions over two `columns`, or over a projection, with the rows."""
    plane, classes = Plane.through(X, columns), np.union1d(y, model.classes_)
    return Chart(plane.decided(plane.plot(title, X, y, classes), model, classes))
