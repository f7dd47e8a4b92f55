"""Check predictions that were made elsewhere, and arrange them as rows by members."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from ..data.encoding.labels import as_labels, number_labels, positions
from ..typing import Array


class Stacked(NamedTuple):
    """The predictions of several models in one array."""

    values: Array  # rows by members, and by classes if they are probabilities
    names: list[str] | None  # the keys of a dict
    classes: Array | None  # the columns of tables of probabilities


class Parsed(NamedTuple):
    """Checked predictions, with the names of their members and classes."""

    values: Array  # rows by members of class positions, or by classes too of probabilities
    classes: Array
    names: tuple[str, ...]


def parse(predictions: Any, classes: Any, names: Sequence[str] | None, y: Any = None) -> Parsed:
    """Check labels or probabilities, which are told apart by their number of axes.

    Without `classes`, the true labels `y` help to name them: probabilities run over the sorted
    labels, as scikit-learn's do.
    """
    if is_per_model(predictions):
        predictions, classes, names = _from_models(predictions, classes, names)
    known = None if y is None else number_labels(as_labels(y))[0]
    if np.ndim(predictions) == 3:
        if classes is None and known is not None and len(known) == np.shape(predictions)[2]:
            classes = known
        return parse_proba(predictions, classes, names)
    if names is not None and hasattr(predictions, "columns"):
        by_name = predictions.rename(columns=str)
        if set(names) <= set(by_name.columns):
            predictions = by_name[list(names)]
        elif tuple(names) != member_names(None, len(names)):
            raise ValueError(f"These predictions need a column for each of {list(names)}.")
    if (pair := known if classes is None else classes) is not None and _are_scores(
        predictions, pair
    ):
        names = getattr(predictions, "columns", None) if names is None else names
        proba = np.empty((*np.shape(predictions), 2))
        proba[..., 1] = predictions
        np.subtract(1, proba[..., 1], out=proba[..., 0])
        return Parsed(proba, np.asarray(pair), member_names(names, proba.shape[1]))
    if classes is None and known is not None:
        predicted = parse_labels(predictions, None, None).classes.tolist()
        if not set(predicted) & set(known.tolist()):
            raise ValueError(
                f"The members answer in {predicted[:5]}, but y holds {known.tolist()[:5]}. "
                "Give both the same labels."
            )
        classes = number_labels(as_labels([*predicted, *known.tolist()]))[0]
    return parse_labels(predictions, classes, names)


def _are_scores(predictions: Any, classes: Any) -> bool:
    """Return whether these are rows by members of probabilities of the second of two classes."""
    if len(classes) != 2 or (values := np.asarray(predictions)).dtype.kind != "f":
        return False
    if values.ndim != 2 or not values.size or not 0 <= values.min() <= values.max() <= 1:
        return False
    return any((positions(part, np.asarray(classes)) < 0).any() for part in (values[:1], values))


def parse_labels(labels: Any, classes: Any, names: Sequence[str] | None) -> Parsed:
    """Check rows by members of predicted labels."""
    if is_per_model(labels) and not _is_one_row(labels):
        labels, classes, names = _from_models(labels, classes, names)
    if names is None and hasattr(labels, "columns"):
        names = list(labels.columns)
    labels = np.asarray(labels)
    if labels.ndim != 2 or not labels.size:
        raise ValueError(f"labels must be rows by members, but has shape {labels.shape}.")
    if labels.dtype.kind == "f" and (labels % 1 > 0).any():
        raise ValueError(
            "These are fractions, and not labels. Give each model's probabilities with a "
            "column for every class, as predict_proba does."
        )
    classes = np.asarray(
        number_labels(as_labels(labels.ravel()))[0] if classes is None else classes
    )
    return Parsed(class_positions(labels, classes), classes, member_names(names, labels.shape[1]))


def parse_proba(proba: Any, classes: Any, names: Sequence[str] | None) -> Parsed:
    """Check rows by members by classes of probabilities."""
    if is_per_model(proba) and not _is_one_row(proba):
        proba, classes, names = _from_models(proba, classes, names)
    proba = np.array(proba, np.float64)
    if proba.ndim != 3 or not proba.size or not np.isfinite(proba).all():
        raise ValueError("proba must be rows by members by classes of finite numbers.")
    if proba.min() < 0:
        raise ValueError(f"proba holds {proba.min():g}, but no probability is negative.")
    classes = np.arange(proba.shape[2]) if classes is None else np.asarray(classes)
    if len(classes) != proba.shape[2]:
        raise ValueError(f"proba has {proba.shape[2]} classes, but {len(classes)} are named.")
    return Parsed(proba, classes, member_names(names, proba.shape[1]))


def is_per_model(predictions: Any) -> bool:
    """Return whether there is one entry for each model: a dict, or a list of arrays.

    Nested plain lists have one entry for each row, as they do for NumPy.
    """
    if isinstance(predictions, Mapping):
        return True
    return isinstance(predictions, list | tuple) and any(
        getattr(one, "ndim", 0) for one in predictions
    )


def stacked(predictions: Any, names: Sequence[str] | None = None) -> Stacked:
    """Put the models' labels or probabilities side by side, a dict's in the order of `names`."""
    keys = None
    if isinstance(predictions, Mapping):
        by_name = {str(key): one for key, one in predictions.items()}
        keys = list(by_name if names is None else names)
        if absent := [name for name in keys if name not in by_name]:
            raise ValueError(f"These predictions lack {absent}, and have {list(by_name)}.")
        predictions = [by_name[name] for name in keys]
    indexes = [one.index for one in predictions if isinstance(one, pd.Series | pd.DataFrame)]
    if any(_reordered(index, indexes[0]) for index in indexes):
        raise ValueError("The models' predictions have their rows in different orders. Sort them.")
    predictions, classes = _in_one_class_order(predictions)
    arrays = [np.asarray(one) for one in predictions]
    shapes = [array.shape for array in arrays]
    if len(set(shapes)) != 1 or len(shapes[0]) not in (1, 2):
        raise ValueError(
            "Every model must give labels for the same rows, or rows by classes of probabilities, "
            f"but the shapes are {shapes}."
        )
    if len({types.infer_dtype(array) == "string" for array in arrays}) > 1:
        raise ValueError("Some models answer in text and others in numbers. Give all the same.")
    if shapes[0][1:] == (1,):  # a column of labels, as CatBoost gives
        return Stacked(np.hstack(arrays), keys, None)
    return Stacked(np.stack(arrays, axis=1), keys, classes)


def _reordered(index: pd.Index, first: pd.Index) -> bool:
    return not index.equals(first) and len(index) == len(first) and bool(index.isin(first).all())


def _in_one_class_order(predictions: Sequence[Any]) -> tuple[Sequence[Any], Array | None]:
    """Sort the named columns of tables of probabilities, as an array's classes are sorted."""
    named = [
        isinstance(one, pd.DataFrame)
        and one.shape[1] > 1
        and not isinstance(one.columns, pd.RangeIndex)
        for one in predictions
    ]
    found = {
        frozenset(one.columns) for one, is_named in zip(predictions, named, strict=True) if is_named
    }
    if not found:
        return predictions, None
    if len(found) > 1:
        raise ValueError("The models' tables of probabilities must have the same classes.")
    classes = sorted(found.pop())
    ordered = [
        one[classes] if is_named else one for one, is_named in zip(predictions, named, strict=True)
    ]
    return ordered, np.array(classes)


def _is_one_row(predictions: Any) -> bool:
    """`[row]` is the usual way to build the outputs for a single query by hand."""
    return not isinstance(predictions, Mapping) and len(predictions) == 1


def _from_models(
    predictions: Any, classes: Any, names: Sequence[str] | None
) -> tuple[Array, Any, Sequence[str] | None]:
    unnamed = names is None or tuple(names) == member_names(None, len(names))
    values, keys, columns = stacked(predictions, None if unnamed else names)
    if columns is not None and classes is not None:
        if set(columns.tolist()) != set(np.asarray(classes).tolist()):
            raise ValueError(
                f"The columns are {columns.tolist()}, but the classes {list(classes)}."
            )
        values = values[:, :, positions(classes, columns)]
    return values, columns if classes is None else classes, keys if names is None else names


def class_positions(labels: Array, classes: Array) -> Array:
    """Return each label's position in `classes`, and refuse a label that is not there."""
    codes = positions(labels, classes)
    if (codes < 0).any():
        raise ValueError(
            f"The label {labels[codes < 0].tolist()[0]!r} is not among {classes.tolist()}."
        )
    return codes


def member_names(names: Sequence[str] | None, n_members: int) -> tuple[str, ...]:
    """Return the names as text, or "member 1", "member 2" and so on if there are none."""
    if names is None:
        return tuple(f"member {t + 1}" for t in range(n_members))
    if len(names) != n_members:
        raise ValueError(f"There are {n_members} members, but {len(names)} names.")
    return tuple(map(str, names))
