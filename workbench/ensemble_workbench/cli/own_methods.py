"""Methods on the command line: catalogue ids, and a user's own, written as FILE.py:NAME."""

import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from ..catalogue.make import configured
from ..study.comparison.candidates import as_model, as_shared_pool
from ..utils.hints import did_you_mean


def listed(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def methods_of(text: str) -> dict[str, Any]:
    """By name. Each item is an id or FILE.py:NAME, and may start with its own name and `=`."""
    methods: dict[str, Any] = {}
    for item in dict.fromkeys(listed(text)):
        name, _, reference = item.rpartition("=")
        method = _resolved(reference)
        name = name or (method if isinstance(method, str) else reference.rpartition(":")[2])
        if methods.setdefault(name, method) != method:
            raise ValueError(f"Two methods are called {name!r}. Name one, as in NAME={reference}.")
    return methods


def pool_of(reference: str | None, params: dict[str, Any]) -> Any:
    """What --pool names, with the parameters of --pool-set."""
    if reference is None:
        if params:
            raise ValueError("--pool-set needs a --pool, such as --pool bagging.")
        return None
    pool = _resolved(reference)
    if not params:
        return pool
    model = as_model(pool if isinstance(pool, str) else as_shared_pool(pool), None, reference)
    return configured(model, params, reference)


def own_files(references: list[str]) -> list[Path]:
    """The Python files that these methods come from."""
    places = (one.rpartition("=")[2].rpartition(":")[0] for one in references)
    return [Path(place).expanduser() for place in dict.fromkeys(places) if place.endswith(".py")]


def imported(place: str) -> ModuleType:
    """A module by its name or its file. Worker processes find it on the same path."""
    file = Path(place).expanduser().resolve() if place.endswith(".py") else None
    if file and not file.is_file():
        raise FileNotFoundError(f"There is no file {place!r}.")
    if (folder := str(file.parent if file else Path.cwd())) not in sys.path:
        sys.path.append(folder)
    try:
        module = import_module(file.stem if file else place)
    except Exception as error:  # the user's code can fail in any way
        raise ValueError(f"Importing {place} failed. {type(error).__name__}: {error}") from error
    if file and Path(getattr(module, "__file__", None) or "").resolve() != file:
        raise ValueError(f"Python has another module called {file.stem!r}. Rename {place}.")
    return module


def _resolved(reference: str) -> Any:
    if reference.endswith(".py"):
        raise ValueError(f"Say which class or object to take, as in {reference}:MySelector.")
    place, colon, name = reference.rpartition(":")
    if not colon:
        return reference.lower()
    if not hasattr(module := imported(place), name):
        raise ValueError(f"{place} has no {name!r}. {did_you_mean(name, dir(module))}".strip())
    value = getattr(module, name)
    return value() if isinstance(value, type) else value
