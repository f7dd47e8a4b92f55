"""Estimators that split on categories themselves, and the form in which each takes them.

They keep the user's columns, under the user's names and in the same positions.
"""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier

from ...data.encoding.columns import MANY_CATEGORIES, Column
from ...data.encoding.rows import Rows
from .adapter import Adapter, Cast
from .positions import picked

# For each library, the parameter that declares categorical columns.
CATEGORY_PARAMETERS = {
    "lightgbm": "categorical_feature",
    "catboost": "cat_features",
    "sklearn": "categorical_features",
}
# For each library, the characters that a column's name cannot hold.
BANNED_CHARACTERS = {"lightgbm": r'[\[\]{}:,"]', "xgboost": r"[\[\]<]"}
MAX_LEVELS = 255  # scikit-learn's limit for a categorical column.


@dataclass(frozen=True)
class Arrangement:
    """The form in which a booster gets the table, and the parameters that declare that form."""

    adapter: Adapter
    settings: dict[str, Any]
    fit_params: dict[str, Any]
    changes: list[str]


def family(estimator: Any) -> str | None:
    """The boosting library that the estimator's class comes from, or descends from."""
    libraries = (kind.__module__.partition(".")[0] for kind in type(estimator).__mro__)
    return next((one for one in libraries if one in ("lightgbm", "xgboost", "catboost")), None)


def splits_on_categories(estimator: Any, rows: Rows) -> bool:
    if (library := family(estimator)) is not None:
        linear = getattr(estimator, "booster", None) == "gblinear"
        exact = getattr(estimator, "tree_method", None) == "exact"
        return library != "xgboost" or not (linear or exact)
    categorical = getattr(estimator, "categorical_features", None)
    if categorical is None or not type(estimator).__module__.startswith("sklearn."):
        return False
    # Trees and forests take categories only with two classes, so strings are not converted to them.
    by_dtype = isinstance(categorical, str) and not isinstance(
        estimator, HistGradientBoostingClassifier
    )
    return not by_dtype or any(column.levels is not None for column in rows.schema.columns)


def arrange(booster: Any, adapter: Adapter, rows: Rows, fit_params: dict[str, Any]) -> Arrangement:
    """Recast only the columns that the booster would refuse. `fit_params` go to its `fit`."""
    library, schema = family(booster) or "sklearn", rows.schema
    given = booster.get_params(deep=False) | fit_params
    parameter = CATEGORY_PARAMETERS.get(library, "")
    declared = picked(given.get(parameter), schema.names, len(schema.columns))
    text_columns = [
        at
        for key in ("text_features", "embedding_features")
        for at in picked(given.get(key), schema.names, len(schema.columns)) or ()
    ]
    max_levels = getattr(booster, "max_bins", MAX_LEVELS) if library == "sklearn" else None
    casts, changed = _casts(library, rows, set(declared or ()), max_levels)
    casts |= dict.fromkeys(text_columns, "keep")
    changed = {at: how for at, how in changed.items() if at not in text_columns}

    settings: dict[str, Any] = {}
    params: dict[str, Any] = {}
    categories = [at for at, cast in casts.items() if cast == "text" or _is_unordered(cast)]
    if library == "xgboost" and any(isinstance(cast, Column) for cast in casts.values()):
        settings["enable_categorical"] = True
    names = _allowed_names(library, schema.names)
    # If the user lists the categorical columns, the booster no longer infers them from dtypes.
    added = {at for at in categories if at in changed or library == "catboost"}
    added -= set(declared or ())
    if (added and (declared is not None or library == "catboost")) or (declared and names):
        categorical = sorted({*added, *(declared or ())})
        (params if parameter in fit_params else settings)[parameter] = categorical
        changed |= dict.fromkeys(added, "as categories")
    if library == "lightgbm" and declared and parameter not in fit_params and added:
        # LightGBM drops the constructor's list as soon as a column has the category dtype.
        table = pd.DataFrame(rows.table)
        casts |= {at: _category(table.iloc[:, at], None) for at in declared if at not in casts}

    changes = _describe(changed, schema.names)
    if names is not None:
        changes.append("underscores for the characters that it refuses in column names")
    if casts or changes or schema.names is not None:
        adapter = replace(adapter, form="columns", casts=casts, names=names)
    return Arrangement(adapter, settings, params, changes)


def fitted_casts(estimator: Any, columns: list[int]) -> dict[int, Cast]:
    """Casts to the categories that a booster was fitted with, if it cannot match them itself.

    `columns` gives the position in the table of each of the booster's features.
    """
    if family(estimator) == "catboost":
        kept = [*estimator.get_text_feature_indices(), *estimator.get_embedding_feature_indices()]
        casts: dict[int, Cast] = {columns[at]: "keep" for at in kept}
        return casts | {columns[at]: "text" for at in estimator.get_cat_feature_indices()}
    booster = estimator.get_booster() if family(estimator) == "xgboost" else None
    if booster is None or "c" not in (booster.feature_types or ()):
        return {}
    if not hasattr(booster, "get_categories"):  # Before 3.1, XGBoost keeps only the codes.
        return {}
    known = booster.get_categories(export_to_arrow=True).to_arrow()
    return {
        columns[at]: Column("category", levels=tuple(levels.to_pylist()))
        for at, (_, levels) in enumerate(known or ())
        if levels is not None
    }


def _casts(
    library: str, rows: Rows, declared: set[int], max_levels: int | None
) -> tuple[dict[int, Cast], dict[int, str]]:
    """A cast for each column that is not numbers, and what that changes for the user."""
    casts: dict[int, Cast] = {}
    changed: dict[int, str] = {}
    table, schema = pd.DataFrame(rows.table), rows.schema
    blank = set(np.flatnonzero(np.isnan(rows.values).all(axis=0))) if library == "sklearn" else ()
    for at, (column, dtype) in enumerate(zip(schema.columns, table.dtypes.tolist(), strict=True)):
        is_category = column.kind in ("category", "text")
        if column.kind == "text" and at not in declared:
            casts[at], changed[at] = "score", "as a class score of its words"
        elif library == "catboost" and (at in declared or (is_category and column.categories)):
            casts[at] = "text"
            if table.iloc[:, at].hasnans or dtype.kind == "f":
                changed[at] = "as categories"
        elif library != "catboost" and _takes_levels(
            library, column, table.iloc[:, at], max_levels
        ):
            casts[at] = column
        elif at in blank or (is_category and not column.categories and at not in declared):
            casts[at], changed[at] = "blank", "as a constant"
        elif is_category:
            cast = _category(table.iloc[:, at], max_levels)
            casts[at] = cast if cast.levels else "blank"
            changed[at] = "as categories" if cast.levels else "as a constant"
        elif dtype.kind not in "biuf" or (library == "catboost" and dtype == "boolean"):
            changed[at] = "as numbers"
    return casts, changed


def _takes_levels(library: str, column: Column, values: pd.Series, max_levels: int | None) -> bool:
    if not column.levels or not isinstance(values.dtype, pd.CategoricalDtype):
        return False
    if library == "xgboost":
        return {type(level) for level in column.levels} in ({str}, {int})
    return max_levels is None or values.nunique() <= max_levels


def _category(values: pd.Series, max_levels: int | None) -> Column:
    """The levels of `astype("category")`. Among many values, those seen once are left out."""
    counts = values.dropna().astype(str).str.strip().value_counts()
    if len(counts) > MANY_CATEGORIES:
        counts = counts[counts > 1]
    return Column("category", levels=tuple(sorted(counts.index[:max_levels])), normalised=True)


def _is_unordered(cast: Cast) -> bool:
    return isinstance(cast, Column) and cast.kind == "category"


def _allowed_names(library: str, names: tuple[Any, ...] | None) -> tuple[str, ...] | None:
    """Column names that the library accepts, or None if it accepts the user's."""
    if names is None or library not in BANNED_CHARACTERS:
        return None
    allowed = [re.sub(BANNED_CHARACTERS[library], "_", str(name)) for name in names]
    # LightGBM also replaces spaces by underscores, and then refuses names that have become equal.
    stored = [name.replace(" ", "_") for name in allowed] if library == "lightgbm" else allowed
    if len(set(stored)) < len(stored):
        return tuple(f"{name}_{at}" for at, name in enumerate(allowed))
    return None if allowed == [str(name) for name in names] else tuple(allowed)


def _describe(changed: dict[int, str], names: tuple[Any, ...] | None) -> list[str]:
    by_change: dict[str, list[str]] = {}
    for at, how in sorted(changed.items()):
        by_change.setdefault(how, []).append(repr(at if names is None else names[at]))
    return [f"{', '.join(columns)} {how}" for how, columns in by_change.items()]
