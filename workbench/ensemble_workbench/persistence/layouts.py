"""The schema of saved models, read from `format.toml`: which classes and attributes are stored."""

import tomllib
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import resources
from typing import Any

from ..catalogue.entries import load


@dataclass(frozen=True)
class Layout:
    """What a file holds of one class, and under which names."""

    name: str
    cls: Any
    fields: tuple[str, ...]
    fitted: tuple[str, ...]
    renamed: dict[str, str]

    @cached_property
    def attributes(self) -> dict[str, str]:
        """From each name in a file to the attribute that holds its value."""
        return {name: self.renamed.get(name, name) for name in self.fields + self.fitted}

    @cached_property
    def stored_names(self) -> dict[str, str]:
        return {attribute: name for name, attribute in self.attributes.items()}

    def to_stored(self, values: dict[str, Any]) -> dict[str, Any]:
        return {self.stored_names.get(key, key): value for key, value in values.items()}

    def from_stored(self, state: dict[str, Any]) -> dict[str, Any]:
        return {self.attributes.get(key, key): value for key, value in state.items()}

    def state(self, instance: Any) -> dict[str, Any]:
        """What the schema lists, by its names in a file."""
        names = [*self.fields, *(n for n in self.fitted if self.attributes[n] in vars(instance))]
        return {name: getattr(instance, self.attributes[name]) for name in names}

    def extra(self, instance: Any) -> dict[str, Any]:
        """The attributes that a user or scikit-learn has added to an estimator."""
        if not _is_estimator_class(self.cls):
            return {}  # all else that a dataclass holds is a cached property
        return {key: value for key, value in vars(instance).items() if key not in self.stored_names}

    def build(self, state: dict[str, Any]) -> Any:
        if not _is_estimator_class(self.cls):
            return self.cls(**self.from_stored(state))
        estimator = self.cls()
        vars(estimator).update(self.from_stored(state))
        return estimator


@cache
def layout_named(name: str) -> Layout:
    """The layout of the class that has this name in a file. It imports only that class."""
    cls = load((table := _tables()[name])["class"])
    return _layout(name, cls, table, _tables()["any"] if _is_estimator_class(cls) else {})


def layouts() -> dict[str, Layout]:
    """Every layout, keyed by the name that its class has in a file."""
    return {name: layout_named(name) for name in _tables() if name != "any"}


def layout_of(cls: type) -> Layout | None:
    """The layout of the class, or else of its nearest base class in this library."""
    known = _by_class()
    return next((known[base] for base in cls.__mro__ if base in known), None)


@cache
def foreign_layout() -> Layout:
    """The layout of an estimator that has no base class in this library."""
    return _layout("any", object, _tables()["any"], {})


@cache
def _by_class() -> dict[type, Layout]:
    return {layout.cls: layout for layout in layouts().values()}


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads(resources.files(__package__).joinpath("format.toml").read_text("utf-8"))


def _layout(name: str, cls: type, table: dict[str, Any], shared: dict[str, Any]) -> Layout:
    fitted = (*table.get("fitted", ()), *shared.get("fitted", ()))
    renamed = shared.get("renamed", {}) | table.get("renamed", {})
    return Layout(name, cls, tuple(table.get("fields", ())), fitted, renamed)


def _is_estimator_class(cls: type) -> bool:
    return hasattr(cls, "get_params")
