"""Our objects as plain lists and dicts, under names that do not depend on where the code lives."""

from collections.abc import Collection
from copy import copy
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

import numpy as np
from scipy import stats
from sklearn.base import BaseEstimator
from sklearn.utils import Bunch

from .. import combiners, learners, pools, selectors
from ..core.adapter import Adapter
from ..core.classifier import Constant
from ..core.front import ForestLeaves, Front, LeafShares
from ..core.guest import Guest
from ..core.members import Members
from ..data.columns import Column
from ..data.scale import Scale
from ..data.schema import Schema
from ..ensemble import Ensemble
from ..kernels.forest import Forest
from ..kernels.neighbours import Index
from . import auto


@cache
def stored_classes() -> dict[str, type]:
    """The only classes of ours that a file can name. These names are part of the file format.

    Each family lists its public classes in `__all__`, and those of its fitted state in `STATE`.
    """
    families = learners, pools, selectors, combiners, auto
    public = {
        f"{module.__name__.rpartition('.')[2]}.{name}": getattr(module, name)
        for module in families
        for name in module.__all__
        if isinstance(getattr(module, name), type)
    }
    state = [Ensemble, Constant, Guest, Members, Schema, Column, Scale, Forest, Index]
    state += [Adapter, Front, ForestLeaves, LeafShares]
    state += [cls for module in families for cls in module.STATE]
    return public | {cls.__name__: cls for cls in state}


def to_plain(model: Any) -> list[Any]:
    """A list of records, the model last. Records refer to earlier ones, so none is stored twice."""
    names = {cls: name for name, cls in stored_classes().items()}
    records: list[Any] = []
    seen: dict[int, int] = {}

    def pack(value: Any) -> Any:
        if type(value) in (list, tuple):
            return {type(value).__name__: [pack(item) for item in value]}
        if type(value) in (
            dict,
            Bunch,
        ):  # skops takes few kinds of key, and confuses True and False
            pairs = [[pack(key), pack(item)] for key, item in value.items()]
            return {type(value).__name__.lower(): pairs}
        if _is_distribution(value):  # of a randomised search; it refers to itself
            return {"distribution": [value.dist.name, pack(value.args), pack(value.kwds)]}
        if _is_column_of_objects(value):  # of a search's results
            return {"masked": [pack(value.data.tolist()), np.ma.getmaskarray(value)]}
        if type(value) not in names and not _is_estimator(value) and not _is_open(value):
            return value
        if id(value) not in seen:
            if type(value) in names:
                state = {key: pack(item) for key, item in _state(value).items()}
                records.append({"class": names[type(value)], "state": state})
            else:
                records.append(foreign(value))
            seen[id(value)] = len(records) - 1
        return {"record": seen[id(value)]}

    def foreign(estimator: Any) -> dict[str, Any]:
        """It goes to skops as it is, less the attributes that we must store ourselves."""
        state = vars(estimator) if _is_open(estimator) else {}
        ours = {key: item for key, item in state.items() if _needs_packing(item, names)}
        if ours:
            estimator = copy(estimator)
            vars(estimator).update(dict.fromkeys(ours))
        return {"estimator": estimator, "attributes": pack(ours)}

    pack(model)
    return records


def from_plain(records: list[Any]) -> Any:
    built: list[Any] = []

    def unpack(value: Any) -> Any:
        if type(value) is not dict:
            return value
        ((kind, content),) = value.items()
        if kind == "record":
            return built[content]
        if kind in ("dict", "bunch"):
            items = {unpack(key): unpack(item) for key, item in content}
            return items if kind == "dict" else Bunch(**items)
        if kind == "distribution":
            return _distribution(*map(unpack, content))
        if kind == "masked":
            return np.ma.array(np.fromiter(unpack(content[0]), object), mask=content[1])
        return {"list": list, "tuple": tuple}[kind](map(unpack, content))

    for record in records:
        if "estimator" in record:
            if attributes := unpack(record.get("attributes")):
                vars(record["estimator"]).update(attributes)
            if by_label := unpack(record.get("class_weights")):  # format 1
                record["estimator"].set_params(**by_label)
            built.append(record["estimator"])
        else:
            state = {key: unpack(item) for key, item in record["state"].items()}
            built.append(_build(stored_classes()[record["class"]], state))
    return built[-1]


def _needs_packing(value: Any, ours: Collection[type]) -> bool:
    """Whether it holds an object of ours, or something that skops would lose."""
    if type(value) in ours or _is_distribution(value):
        return True
    if type(value) in (dict, Bunch):
        if any(isinstance(key, bool | np.bool_ | tuple) for key in value):
            return True
        value = list(value.values())
    elif _is_open(value):
        value = list(vars(value).values())
    elif _is_column_of_objects(value):
        value = value.data.tolist()
    return type(value) in (list, tuple) and any(_needs_packing(item, ours) for item in value)


def _is_open(value: Any) -> bool:
    """Whether it is a scikit-learn object whose attributes are all of its state."""
    holders = "_CalibratedClassifier", "_PassthroughScorer"
    return isinstance(value, BaseEstimator) or type(value).__name__ in holders


def _is_column_of_objects(value: Any) -> bool:
    return isinstance(value, np.ma.MaskedArray) and value.dtype == object and value.ndim == 1


def _is_distribution(value: Any) -> bool:
    if not isinstance(value, stats.distributions.rv_frozen):
        return False
    return type(getattr(stats, value.dist.name, None)) is type(value.dist)


def _distribution(name: str, args: Any, keywords: Any) -> Any:
    family = getattr(stats, name)
    if not isinstance(family, stats.rv_continuous | stats.rv_discrete):
        raise ValueError(f"{name!r} is no distribution")
    return family(*args, **keywords)


def _is_estimator(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def _state(value: Any) -> dict[str, Any]:
    if isinstance(value, Forest):
        return value._asdict()
    if _is_estimator(value):
        return dict(vars(value))
    assert is_dataclass(value)
    return {field.name: getattr(value, field.name) for field in fields(value)}


def _build(cls: Any, state: dict[str, Any]) -> Any:
    if cls is Guest and "adapter" not in state:  # format 1
        moved = {key: state.pop(key) for key in ("schema", "scale", "form", "columns")}
        state["adapter"] = Adapter(**moved)
    if not hasattr(cls, "get_params"):
        return cls(**state)
    part = cls()  # so a parameter added since the file was written takes its default
    vars(part).update(state)
    return part
