"""Each row's main reasons, as text to put beside its prediction."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ..core.parts import check_count
from ..data.encoding.labels import positions
from ..data.unfamiliar import unchecked
from ..typing import Array
from .mixing import probabilities
from .shapley import contributions
from .tables import model_table

MAX_CHARACTERS = 40  # of a value; a longer text is cut
NEGLIGIBLE = 1e-9


def main_reasons(model: Any, rows: Any, n_reasons: int = 3, **options: Any) -> pd.DataFrame:
    """Name the columns that push each row most strongly towards its predicted class.

    Parameters
    ----------
    model : classifier
        Any fitted classifier.
    rows : DataFrame or array-like of shape (n_rows, n_columns)
        The rows to explain.
    n_reasons : int, default=3
        The number of reasons for each row.
    **options : dict
        Passed to `contributions`. `label` replaces the predicted class, which for a row on which
        the model abstains is the most probable one.

    Returns
    -------
    DataFrame of shape (n_rows, n_reasons)
        The columns "reason_1", "reason_2" and so on, strongest first. A cell holds the column, its
        value and its contribution, such as "duration = 812 (+0.21)". It is empty where fewer
        columns favour the class. `attrs` is that of `contributions`.
    """
    check_count("n_reasons", n_reasons)
    table = model_table(model, rows)
    if options.get("label") is None:
        with unchecked():  # `contributions` warns of unfamiliar rows
            answers = model.predict(table)
            options["label"] = labels_to_explain(
                model, answers, lambda: probabilities(model, table)
            )
    found = contributions(model, table, **options)
    values, cells = found.to_numpy()[:, :-1], pd.DataFrame(table)
    strongest = np.argsort(-values.round(12), axis=1, kind="stable")[:, :n_reasons]
    texts = np.full((len(values), n_reasons), "", object)
    for column in np.unique(strongest):
        row, rank = np.nonzero((strongest == column) & (values[:, [column]] > NEGLIGIBLE))
        name, own = found.columns[column], cells.iloc[row, column].to_numpy(object)
        texts[row, rank] = [
            f"{name} {stated(cell)} ({_rounded(value, 2, sign=True)})"
            for cell, value in zip(own, values[row, column].tolist(), strict=True)
        ]
    result = pd.DataFrame(texts, found.index, [f"reason_{i + 1}" for i in range(n_reasons)])
    result.attrs = found.attrs
    return result


def labels_to_explain(model: Any, answers: Any, proba: Callable[[], Array]) -> Array:
    """The model's answers, and where it abstains, the most probable class."""
    classes = np.asarray(model.classes_)
    found = positions(np.ravel(np.ma.getdata(answers)), classes)
    if (abstains := (found < 0) | np.ravel(np.ma.getmaskarray(answers))).any():
        found = np.where(abstains, proba().argmax(axis=1), found)
    return classes[found]


def _rounded(value: Any, n_digits: int, sign: bool = False) -> str:
    return np.format_float_positional(value, n_digits, fractional=False, trim="-", sign=sign)


def stated(cell: Any) -> str:
    """What follows a column's name: a number has at least four digits, and keeps its cents."""
    if pd.isna(cell) or cell == "":
        return "is missing"
    if isinstance(cell, float | np.floating):
        return f"= {_rounded(cell, max(4, len(f'{abs(cell):.0f}') + 2))}"
    text = " ".join(str(cell).split())
    if isinstance(cell, pd.Timestamp):
        text = text.removesuffix(" 00:00:00")
    return f"= {text if len(text) <= MAX_CHARACTERS else text[: MAX_CHARACTERS - 3] + '...'}"
