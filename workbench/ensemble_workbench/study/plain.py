"""Our objects as plain lists and dicts, under names that do not depend on where the code lives."""

from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

from .. import combiners, learners, pools, selectors
from ..core.adapter import Adapter
from ..core.classifier import Constant
from ..core.front import ForestLeaves, Front, LeafShares
from ..core.guest import Guest
from ..core.members import Members
from ..core.nesting import named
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
        if type(value) is dict:  # skops takes few kinds of key, and confuses True with False
            return {"dict": [[pack(key), pack(item)] for key, item in value.items()]}
        if type(value) not in names and not _is_estimator(value):
            return value
        if id(value) not in seen:
            if type(value) in names:
                state = {key: pack(item) for key, item in _state(value).items()}
                records.append({"class": names[type(value)], "state": state})
            else:
                by_label = {
                    k: v for k, v in named(value, "class_weight").items() if isinstance(v, dict)
                }
                records.append({"estimator": value, "class_weights": pack(by_label)})
            seen[id(value)] = len(records) - 1
        return {"record": seen[id(value)]}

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
        if kind == "dict":
            return {unpack(key): unpack(item) for key, item in content}
        return {"list": list, "tuple": tuple}[kind](map(unpack, content))

    for record in records:
        if "estimator" in record:
            if by_label := unpack(record["class_weights"]):
                record["estimator"].set_params(**by_label)
            built.append(record["estimator"])
        else:
            state = {key: unpack(item) for key, item in record["state"].items()}
            built.append(_build(stored_classes()[record["class"]], state))
    return built[-1]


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
    if "tree_" in state and not part.tree_.is_sound(len(part.schema_.origin), len(part.classes_)):
        raise ValueError("a tree points outside itself")
    return part
