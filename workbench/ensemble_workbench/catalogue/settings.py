"""What can be set on a part, for menus and references: read from its fields and its docstring."""

import re
from dataclasses import dataclass
from functools import cache
from inspect import cleandoc, signature
from typing import Any

from ..analysis import CRITERIA
from ..core.classifier import Classifier
from ..core.parts import Part

ELSEWHERE = ("random_state", "n_jobs", "pool", "learners", "layers")  # not a part's own settings
RANGES: dict[str, tuple[float, float, float]] = {  # what is worth trying: from, to, in steps of
    "n_members": (1, 200, 1),
    "k": (1, 30, 1),
    "cv": (2, 10, 1),
    "n_folds": (2, 10, 1),
    "n_clusters": (1, 30, 1),
    "r": (0, 8, 1),
    "rate": (0.05, 1, 0.05),
    "sd": (0, 5, 0.1),
    "power": (0.5, 8, 0.5),
    "confidence": (0.01, 0.5, 0.01),
    "min_diversity": (0, 0.5, 0.01),
    "mutation_rate": (0, 1, 0.05),
    "similarity": (0, 1, 0.05),
    "margin": (0, 1, 0.01),
}


@dataclass(frozen=True)
class Setting:
    path: str  # as `set_params` takes it
    value: Any
    help: str
    choices: tuple[str | None, ...] = ()
    range: tuple[float, float, float] | None = None
    holds_learner: bool = False

    @property
    def name(self) -> str:
        return self.path.rpartition("__")[2]


def settings_of(part: Any, prefix: str = "") -> list[Setting]:
    """Its own parameters, each followed by those of the part that it holds."""
    kind: Any = type(part)
    found, described = [], _described(kind)
    values = part.get_params(deep=False)
    for name in [name for name in signature(type(part)).parameters if name in values]:
        value = values[name]
        if name in ELSEWHERE:
            continue
        if isinstance(part, Part) and name in part.defaults:
            value = part.part(name)
        path, (help, hint) = prefix + name, described.get(name, ("", ""))
        if hasattr(value, "get_params"):
            if isinstance(value, Classifier) or hasattr(value, "predict_proba"):
                found.append(Setting(path, value, help, holds_learner=True))
            found += settings_of(value, f"{path}__")
        elif name == "learner":
            found.append(Setting(path, value, help, holds_learner=True))
        elif named := _choices(help, hint, value):
            choices = dict.fromkeys([*[None] * hint.endswith("None"), *named, value])
            found.append(Setting(path, value, help, tuple(choices)))
        else:
            plain = hint in ("int", "float") or (name in ("k", "cv") and isinstance(value, int))
            found.append(Setting(path, value, help, range=RANGES.get(name) if plain else None))
    return found


def _choices(help: str, hint: str, value: Any) -> list[str]:
    """The words that the help quotes, or the subset criteria that it refers to."""
    if not isinstance(value, str) and hint != "str | None":
        return []
    quoted = list(CRITERIA) if "CRITERIA" in help else re.findall(r'"([\w-]+)"', help)
    return quoted if hint in ("str", "str | None") or len(quoted) > 1 else []


@cache
def _described(cls: type) -> dict[str, tuple[str, str]]:
    """Each parameter's help and annotation. A subclass's words replace those of its base."""
    helps: dict[str, str] = {}
    hints: dict[str, Any] = {}
    for base in reversed(cls.__mro__):
        hints |= vars(base).get("__annotations__", {})
        section = cleandoc(vars(base).get("__doc__") or "").partition("----------\n")[2]
        for names, text in re.findall(r"^(\w[\w, ]*) : (.*(?:\n    .*)*)", section, re.M):
            helps |= dict.fromkeys(names.split(", "), " ".join(text.split()))
    written = {name: getattr(hint, "__name__", str(hint)) for name, hint in hints.items()}
    return {name: (helps.get(name, ""), written.get(name, "")) for name in helps | written}
