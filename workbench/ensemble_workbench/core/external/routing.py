"""Route weights, groups, seeds and fit parameters to the right place inside a user's estimator."""

from copy import copy
from typing import Any

import numpy as np
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.multiclass import OneVsOneClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from ...data.encoding.schema import take
from ...typing import Array
from ..dataset import Dataset
from ..splits import make_folds
from . import eval_sets
from .nesting import is_sampler, named, parts, settings, steps
from .positions import points_at_columns

SEARCHES = (GridSearchCV, RandomizedSearchCV)
DRAWING_ROWS = (BaggingClassifier, OneVsOneClassifier)
BY_LABEL = ("class_weight", "class_weights", "sampling_strategy")


def weight_params(estimator: Any) -> list[str]:
    """The `fit` keywords that carry row weights; none if they cannot reach the classifier."""
    if isinstance(estimator, SEARCHES):
        return weight_params(estimator.estimator)
    if isinstance(estimator, Pipeline):
        inside = steps(estimator)
        # After a sampler, the rows are no longer those that the weights belong to.
        if not weight_params(inside[-1][1]) or any(is_sampler(step) for _, step in inside):
            return []
        return [f"{name}__{key}" for name, step in inside for key in weight_params(step)]
    if not has_fit_parameter(estimator, "sample_weight"):
        return []
    # A wrapper takes weights even if it cannot pass them on to the pipeline inside it.
    inner = getattr(estimator, "estimator", None)
    resamples = isinstance(inner, Pipeline) and any(map(is_sampler, parts(inner)))
    return [] if resamples else ["sample_weight"]


def group_params(estimator: Any) -> list[str]:
    if isinstance(estimator, Pipeline):
        return [f"{name}__{key}" for name, step in steps(estimator) for key in group_params(step)]
    if isinstance(estimator, SEARCHES):
        routing = getattr(estimator.cv, "get_metadata_routing", None)
        return list(routing().consumes("split", ["groups"])) if routing else []
    return ["groups"] if has_fit_parameter(estimator, "groups") else []


def fit_params(estimator: Any, dataset: Dataset, name: str) -> dict[str, Any]:
    """Keywords for one member's `fit`. Those with a value per row are cut to the dataset's rows."""
    params: dict[str, Any] = {}
    if dataset.is_weighted:
        params |= dict.fromkeys(weight_params(estimator), dataset.weight)
    if dataset.groups is not None:
        params |= dict.fromkeys(group_params(estimator), dataset.groups)
    for key, value in dataset.member_params.get(name, {}).items():
        # These are never per-row values, even if their length equals the number of rows.
        is_validation = key.rpartition("__")[2] in eval_sets.KEYWORDS
        if is_validation or points_at_columns(estimator, key, value):
            params[key] = value
            continue
        if isinstance(value, list) and all(map(np.isscalar, value)):
            per_row = np.array(value)
        else:
            per_row = value.to_numpy() if hasattr(value, "to_numpy") else value
        is_per_row = getattr(per_row, "shape", ())[:1] == (len(dataset.rows.source),)
        params[key] = take(per_row, dataset.rows.index) if is_per_row else value
    return params


def own_callbacks(params: dict[str, Any]) -> dict[str, Any]:
    """Copies of the callbacks, which hold state that members on threads must not share."""
    return {
        key: [copy(callback) for callback in value]
        for key, value in params.items()
        if key.rpartition("__")[2] == "callbacks" and isinstance(value, list)
    }


def split_params(estimator: Any, dataset: Dataset, seed: int) -> dict[str, Any]:
    """Folds that respect groups, duplicates and time, for a member that cross-validates."""
    found = {
        key: cv
        for key, cv in named(estimator, "cv").items()
        if isinstance(cv, int | None) and _sees_same_rows(estimator, key)
    }
    # `found` is tested first, to avoid a needless search for duplicates.
    if not found or not dataset.has_related_rows:
        return {}
    return {
        key: make_folds(cv or 5, dataset.y, dataset.groups, dataset.gap, seed, dataset.duplicates)
        for key, cv in found.items()
    }


def _sees_same_rows(estimator: Any, key: str) -> bool:
    """Whether the owner of a setting gets the member's rows, which positions in folds refer to."""
    *path, _ = key.split("__")
    for name in path:
        if "cv" in estimator.get_params(deep=False) or isinstance(estimator, DRAWING_ROWS):
            return False
        if isinstance(estimator, Pipeline):
            before = estimator.steps[: list(estimator.named_steps).index(name)]
            if any(is_sampler(step) for _, step in before):
                return False
        estimator = settings(estimator)[name]
    return True


def label_params(estimator: Any, classes: Array, present: Array, codes: bool) -> dict[str, Any]:
    """The parameters that name labels, without absent classes, and as codes if `codes`."""
    absent = set(np.delete(classes, present).tolist())
    code = {label: i for i, label in enumerate(classes[present].tolist())} if codes else {}
    params: dict[str, Any] = {}
    for key, value in settings(estimator).items():
        setting = key.rpartition("__")[2]
        if setting in BY_LABEL and isinstance(value, dict):
            params[key] = {code.get(k, k): v for k, v in value.items() if k not in absent}
        elif setting == "sampling_strategy" and isinstance(value, list):
            params[key] = [code.get(label, label) for label in value if label not in absent]
        elif setting == "pos_label" and value in code:
            params[key] = code[value]
    return params
