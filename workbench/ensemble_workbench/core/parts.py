"""What estimators and their parts have in common: parameters, defaults, and identity."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache
from numbers import Integral, Real
from types import FunctionType
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform

import joblib
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator

from .docstrings import completed_docstring
from .domains import domains_of
from .external.cloning import with_cloneable_parameters

T = TypeVar("T")

_parameter_names: dict[type, tuple[str, ...]] = {}


@dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(field,))
def parameters(part: type[T]) -> type[T]:
    """Make a class's annotated fields its scikit-learn parameters.

    It writes the constructor. It also adds to the docstring each parameter's default, and the
    parameters and attributes that the base classes describe.

    Parameters
    ----------
    part : type
        An estimator, pool, selector or combiner.

    Returns
    -------
    type
        The same class.
    """
    documented = vars(part).get("__doc__")
    dataclass(eq=False, repr=False, kw_only=True)(part)
    if documented:
        part.__doc__ = completed_docstring(part)
    return part


class Part(BaseEstimator):
    """Anything with scikit-learn parameters. `defaults` makes the parts that are left as None."""

    defaults: ClassVar[dict[str, Callable[[], Any]]] = {}

    def part(self, name: str) -> Any:
        value = getattr(self, name)
        return self.defaults[name]() if value is None and name in self.defaults else value

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        # scikit-learn inspects the constructor on every call, which is a fifth of a tiny fit.
        if (names := _parameter_names.get(type(self))) is None:
            names = _parameter_names[type(self)] = tuple(super().get_params(deep=False))
        return super().get_params() if deep else {name: getattr(self, name) for name in names}

    def check_choices(self) -> None:
        """Refuse a parameter that is not among the choices that its field declares."""
        kind: Any = type(self)
        for name, choices in _choices(kind):
            check_choice(name, getattr(self, name), choices)

    def __copy__(self) -> Self:
        """A fast shallow copy. The default one takes as long as fitting a stump."""
        twin = object.__new__(type(self))
        twin.__dict__.update(vars(self))
        return twin

    def __sklearn_clone__(self) -> Self:
        return BaseEstimator.__sklearn_clone__(with_cloneable_parameters(self))

    def identity(self) -> Any:
        params = self.get_params(deep=False) | {name: self.part(name) for name in self.defaults}
        return type(self), signature(params)


@cache
def _choices(cls: type) -> list[tuple[str, tuple[Any, ...]]]:
    """The allowed values by parameter, for booleans too, as the text "no" would count as True."""
    flags = [one.name for one in fields(cls) if one.type is bool] if is_dataclass(cls) else []
    declared = [(name, one.choices) for name, one in domains_of(cls).items() if one.choices]
    return [(name, (False, True)) for name in flags] + declared


def signature(value: Any) -> Any:
    """A key that two parts share exactly when they would train the same members."""
    if isinstance(value, FrozenEstimator):
        return ByIdentity(value.estimator)
    if isinstance(value, type | FunctionType | str | Real | None):
        return type(value), value
    if isinstance(value, Part):
        return value.identity()
    if hasattr(value, "get_params"):
        return type(value), signature(value.get_params(deep=False))
    if isinstance(value, dict):
        return tuple((key, signature(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return tuple(map(signature, value))
    return str(joblib.hash(value))


class ByIdentity:
    """Equal by identity. Unlike a bare id, it keeps the object alive."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByIdentity) and other.value is self.value

    def __hash__(self) -> int:
        return id(self.value)


# The checks run for each member, and an abstract type is slow to test, so the usual ones go first.
def check_count(name: str, value: Any, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, (int, Integral)) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def check_number(name: str, value: Any, positive: bool = False) -> float:
    if (
        not isinstance(value, (int, float, Real))
        or not 0 <= float(value) < float("inf")
        or (positive and not value)
    ):
        raise ValueError(
            f"{name} must be a number {'over' if positive else 'from'} 0, not {value!r}."
        )
    return float(value)


def check_share(name: str, value: Any, positive: bool = False) -> float:
    if check_number(name, value, positive) > 1:
        raise ValueError(f"{name} must be a share of at most 1, not {value!r}.")
    return float(value)


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    if not isinstance(value, (str, Hashable)) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
