"""Our objects as plain lists and dicts, under names that do not depend on where the code lives."""

from copy import copy
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from scipy import stats
from sklearn.base import BaseEstimator
from sklearn.utils import Bunch

from . import migrations
from .layouts import foreign_layout, layout_named, layout_of, layouts


def stored_classes() -> dict[str, type]:
    """The only classes of ours that a file can name, by their names there."""
    return {name: layout.cls for name, layout in layouts().items()}


def to_plain(model: Any) -> list[Any]:
    """A list of records, the model last. Records refer to earlier ones, so none is stored twice."""
    records: list[Any] = []
    seen: dict[int, int] = {}

    def pack(value: Any) -> Any:
        if type(value) in (list, tuple):
            return {type(value).__name__: [pack(item) for item in value]}
        if type(value) in (dict, Bunch):  # skops takes few kinds of key, and confuses booleans
            pairs = [[pack(key), pack(item)] for key, item in value.items()]
            return {type(value).__name__.lower(): pairs}
        if _is_distribution(value):  # of a randomised search; it refers to itself
            return {"distribution": [value.dist.name, pack(value.args), pack(value.kwds)]}
        if _is_column_of_objects(value):  # of a search's results
            return {"masked": [pack(value.data.tolist()), np.ma.getmaskarray(value)]}
        layout = layout_of(type(value))
        if not (
            layout or _is_estimator(value) or (_state_is_dict(value) and _needs_packing(value))
        ):
            return value
        if id(value) not in seen:
            if layout and layout.cls is type(value):
                state = {name: pack(item) for name, item in layout.state(value).items()}
                record = {"class": layout.name, "state": state}
                if extra := layout.extra(value):
                    record["extra"] = pack(extra)
            else:
                record = foreign(value)
            records.append(record)
            seen[id(value)] = len(records) - 1
        return {"record": seen[id(value)]}

    def foreign(estimator: Any) -> dict[str, Any]:
        """Pass another library's object to skops, without the attributes that we store."""
        state = vars(estimator) if _state_is_dict(estimator) else {}
        state = (layout_of(type(estimator)) or foreign_layout()).to_stored(state)
        ours = {key: item for key, item in state.items() if _needs_packing(item)}
        if state and (ours or state.keys() != vars(estimator).keys()):
            estimator = copy(estimator)
            _replace_attributes(estimator, state | dict.fromkeys(ours))
        return {"estimator": estimator, "attributes": pack(ours)}

    pack(model)
    return records


def from_plain(records: list[Any], format: int) -> Any:
    """The model, from the records of a file of this format."""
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

    if format == 1:
        migrations.upgrade_embedded(records)
    for record in records:
        if "estimator" in record:
            instance = record["estimator"]
            if _state_is_dict(instance):
                state = vars(instance) | (unpack(record.get("attributes")) or {})
                layout = layout_of(type(instance)) or foreign_layout()
                _replace_attributes(instance, layout.from_stored(state))
            if format == 1:
                migrations.upgrade_estimator(instance, unpack(record["class_weights"]))
        else:
            state = {name: unpack(item) for name, item in record["state"].items()}
            if format == 1:
                state = migrations.upgrade_state(record["class"], state)
            instance = layout_named(record["class"]).build(state)
            if "extra" in record:
                vars(instance).update(unpack(record["extra"]))
        built.append(instance)
    if format == 1:
        migrations.upgrade_file_options(built[-1])
    return built[-1]


def _replace_attributes(instance: Any, values: dict[str, Any]) -> None:
    vars(instance).clear()
    vars(instance).update(values)


def _needs_packing(value: Any) -> bool:
    """Whether it holds an object of ours, or something that skops would lose."""
    if layout_of(type(value)) or _is_distribution(value):
        return True
    if type(value) in (dict, Bunch):
        if any(isinstance(key, bool | np.bool_ | tuple) for key in value):
            return True
        value = list(value.values())
    elif _state_is_dict(value):
        value = list(vars(value).values())
    elif _is_column_of_objects(value):
        value = value.data.tolist()
    return type(value) in (list, tuple) and any(map(_needs_packing, value))


def _state_is_dict(value: Any) -> bool:
    """Whether the object's `__dict__` holds all of its state."""
    if isinstance(value, BaseEstimator):
        return True
    if isinstance(value, type | FunctionType | ModuleType) or not hasattr(value, "__dict__"):
        return False
    hooks = "__reduce__", "__reduce_ex__", "__getstate__"
    return all(getattr(type(value), hook) is getattr(object, hook) for hook in hooks)


def _is_column_of_objects(value: Any) -> bool:
    return isinstance(value, np.ma.MaskedArray) and value.dtype == object and value.ndim == 1


def _is_distribution(value: Any) -> bool:
    if not isinstance(value, stats.distributions.rv_frozen):
        return False
    return type(getattr(stats, value.dist.name, None)) is type(value.dist)


def _distribution(name: str, args: Any, keywords: Any) -> Any:
    family = getattr(stats, name)
    if not isinstance(family, stats.rv_continuous | stats.rv_discrete):
        raise ValueError(f"{name!r} is not a distribution")
    return family(*args, **keywords)


def _is_estimator(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)
