"""Get weights, groups, seeds and fit parameters to the right place inside a user's estimator."""

from typing import Any

import numpy as np
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from ..data.schema import take
from ..kernels.jit import Array
from .sample import Sample
from .splits import make_folds

SEARCHES = (GridSearchCV, RandomizedSearchCV)


def settings(estimator: Any) -> dict[str, Any]:
    return dict(estimator.get_params(deep=True))


def nested(estimator: Any) -> list[Any]:
    return [estimator, *settings(estimator).values()]


def named(estimator: Any, param: str) -> dict[str, Any]:
    """Every setting of this name, at any depth, by its `set_params` key."""
    return {k: v for k, v in settings(estimator).items() if k.rpartition("__")[2] == param}


def last_step(estimator: Any) -> Any:
    return estimator[-1] if isinstance(estimator, Pipeline) else estimator


def weight_params(estimator: Any) -> list[str]:
    """The `fit` keywords that carry row weights; none if the classifier itself takes none."""
    if isinstance(estimator, SEARCHES):
        return weight_params(estimator.estimator)
    if isinstance(estimator, Pipeline):
        steps = _steps(estimator)
        if not weight_params(steps[-1][1]):
            return []
        return [f"{name}__{key}" for name, step in steps for key in weight_params(step)]
    return ["sample_weight"] if has_fit_parameter(estimator, "sample_weight") else []


def group_params(estimator: Any) -> list[str]:
    if isinstance(estimator, Pipeline):
        return [f"{name}__{key}" for name, step in _steps(estimator) for key in group_params(step)]
    if isinstance(estimator, SEARCHES):
        routing = getattr(estimator.cv, "get_metadata_routing", None)
        return list(routing().consumes("split", ["groups"])) if routing else []
    return ["groups"] if has_fit_parameter(estimator, "groups") else []


def fit_params(estimator: Any, sample: Sample, name: str) -> dict[str, Any]:
    """Keywords for one member's `fit`. Those with a value per row are cut to the sample's rows."""
    params: dict[str, Any] = {}
    if sample.is_weighted:
        params |= dict.fromkeys(weight_params(estimator), sample.weight)
    if sample.groups is not None:
        params |= dict.fromkeys(group_params(estimator), sample.groups)
    for key, value in sample.member_params.get(name, {}).items():
        if isinstance(value, list) and all(map(np.isscalar, value)):
            per_row = np.array(value)
        else:
            per_row = value.to_numpy() if hasattr(value, "to_numpy") else value
        is_per_row = getattr(per_row, "shape", ())[:1] == (len(sample.rows.source),)
        params[key] = take(per_row, sample.rows.index) if is_per_row else value
    return params


def split_params(estimator: Any, sample: Sample, seed: int) -> dict[str, Any]:
    """Folds that keep to groups and time, for a member that would otherwise deal its own."""
    if sample.groups is None and sample.gap is None:
        return {}
    found = named(estimator, "cv")
    owners = [key.removesuffix("cv") for key in found]
    return {
        key: make_folds(cv or 5, sample.y, sample.groups, sample.gap, seed)
        for (key, cv), owner in zip(found.items(), owners, strict=True)
        # One inside another's folds sees other rows, which these positions would not fit.
        if isinstance(cv, int | None) and sum(owner.startswith(other) for other in owners) == 1
    }


def label_params(estimator: Any, classes: Array, present: Array) -> dict[str, Any]:
    """The settings that are keyed by label, without the classes that this sample lacks."""
    absent = set(np.delete(classes, present).tolist())
    return {
        key: {label: weight for label, weight in value.items() if label not in absent}
        for key, value in named(estimator, "class_weight").items()
        if isinstance(value, dict)
    }


def _steps(pipeline: Any) -> list[tuple[str, Any]]:
    return [(name, step) for name, step in pipeline.steps if hasattr(step, "fit")]
