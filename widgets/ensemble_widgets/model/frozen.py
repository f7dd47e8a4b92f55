"""The immutable forms of the settings' values, which JSON can hold and a cache can hash."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np


class FrozenDict(dict[str, Any]):
    """A dict that nobody changes, so it can be part of a key."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


def pairs(given: Any) -> tuple[tuple[str, Any], ...]:
    return tuple(sorted((str(key), frozen(value)) for key, value in dict(given).items()))


def frozen(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(map(frozen, value))
    if isinstance(value, Mapping):
        return FrozenDict(pairs(value))
    if isinstance(value, str | bool | None):
        return value
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    raise TypeError(f"A setting must be a number, text, or a list of those, not {value!r}.")


def frozen_label(value: Any) -> Any:
    """A class as JSON can hold it. The library finds a date by its text."""
    value = value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value
    return value if isinstance(value, str | int | float | None) else str(value)


def frozen_costs(given: Any) -> tuple[tuple[Any, Any, float], ...]:
    try:
        if not isinstance(given, Mapping):
            given = {(truth, predicted): amount for truth, predicted, amount in given}
        return tuple(
            (frozen_label(a), frozen_label(b), frozen(amount)) for (a, b), amount in given.items()
        )
    except (TypeError, ValueError):
        raise TypeError("costs must be a dict such as {(truth, prediction): 5}.") from None
