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
    """Plot each row's values as small dots, and their mean as a large one.

    Parameters
    ----------
    table : DataFrame or Series
        The values. The index names the rows of the plot.
    label : str
        The label of the value axis.
    title : str, default=""
        The heading.

    Returns
    -------
    Chart
        A widget. Its `figure` is the bqplot figure.
    """
    return Chart(kinds.dots(table, label, title))


def interval_plot(
    table: pd.DataFrame, label: str, title: str = "", mark: float | None = 0
) -> Chart:
    """Plot an estimate and its interval for each row.

    Parameters
    ----------
    table : DataFrame
        Its first three columns are the estimate, the lower bound and the upper bound.
    label : str
        The label of the value axis.
    title : str, default=""
        The heading.
    mark : float or None, default=0
        Where to draw a dashed reference line. None draws no line.

    Returns
    -------
    Chart
        A widget. Its `figure` is the bqplot figure.
    """
    return Chart(kinds.intervals(table, label, title, mark))


def bar_plot(values: pd.Series, label: str, title: str = "") -> Chart:
    """Plot a horizontal bar for each value.

    Parameters
    ----------
    values : Series
        The lengths of the bars. The index names them.
    label : str
        The label of the value axis.
    title : str, default=""
        The heading.

    Returns
    -------
    Chart
        A widget. Its `figure` is the bqplot figure.
    """
    return Chart(kinds.bars(values, label, title))


def line_plot(table: pd.DataFrame | pd.Series, label: str, title: str = "") -> Chart:
    """Plot each column as a line against the index.

    Parameters
    ----------
    table : DataFrame or Series
        The values. The name of the index labels the horizontal axis.
    label : str
        The label of the vertical axis.
    title : str, default=""
        The heading.

    Returns
    -------
    Chart
        A widget. Its `figure` is the bqplot figure.
    """
    return Chart(replace(kinds.lines(table, label, title), wide=True))


def scatter_plot(table: pd.DataFrame, groups: Any = None, title: str = "") -> Chart:
    """Plot the second column against the first.

    Parameters
    ----------
    table : DataFrame
        The points. Of a long table a random sample is drawn, and the chart says so.
    groups : array-like of shape (n_rows,), optional
        Points with the same value get the same colour.
    title : str, default=""
        The heading.

    Returns
    -------
    Chart
        A widget. Its `figure` is the bqplot figure.
    """
    return Chart(kinds.scatter(table, groups, title))


def heat_map(table: pd.DataFrame, label: str, title: str = "") -> Chart:
    """Shade each cell of a table: blue for high values, and orange for negative ones.

    Parameters
    ----------
    table : DataFrame
        The values. Up to 10 by 10, they are also printed in the cells.
    label : str
        The label of the colour scale.
    title : str, default=""
        The heading.

    Returns
    -------
    Chart
        A widget. Its `figure` is the bqplot figure.
    """
    return Chart(replace(kinds.heat(table, label, title), wide=True))


def trace_plot(trace: Trace, title: str = "") -> Chart:
    """Plot the score at each step of a search, and the best score so far.

    Parameters
    ----------
    trace : Trace
        The `trace_` of a fitted model.
    title : str, default=""
        The heading.

    Returns
    -------
    Chart
        A widget. Its `figure` is the bqplot figure.
    """
    return Chart(kinds.path(trace, title))


def region_plot(model: Any, X: pd.DataFrame, y: Any, title: str = "", columns: Any = None) -> Chart:
    """Plot a fitted classifier's decision regions, with the rows on top.

    Parameters
    ----------
    model : classifier
        A fitted classifier that has `predict_proba`. If it has `landmarks`, as CBCA has for its
        centroids, those are drawn too.
    X : DataFrame
        The rows to draw.
    y : array-like of shape (n_rows,)
        Their labels.
    title : str, default=""
        The heading.
    columns : list of two column names, optional
        The axes. By default they are the first two principal components of the numeric columns.
        Other columns are held at their median or most frequent value.

    Returns
    -------
    Chart
        A widget. Its `figure` is the bqplot figure.
    """
    plane, classes = Plane.through(X, columns), np.union1d(y, model.classes_)
    return Chart(plane.decided(plane.plot(title, X, y, classes), model, classes))
