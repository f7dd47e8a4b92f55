"""Controls as plain data. A panel lists them, and a `Form` keeps the widgets to match."""

import re
from ast import literal_eval
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from markupsafe import Markup

from ensemble_workbench.catalogue.settings import settings_of

from ..draw.tables import paragraphs
from ..model.menu import Menu
from ..model.spec import Spec, Step

ONLY_FROM_PYTHON = ("regressor", "grid")  # they cannot be typed as a number, a word or a list
LABELS = {
    "n_members": "Members",
    "k": "Neighbours",
    "cv": "Inner folds",
    "oob_score": "Out-of-bag score",
    "sd": "Spread",
}
Kind = Literal["html", "check", "choice", "slider", "text", "path", "button"]
Send = Callable[[Spec, Any], Any]  # from the latest specification and the new value, a message


@dataclass(frozen=True, eq=False)
class Field:
    kind: Kind
    label: str
    value: Any = None
    send: Send | None = None
    options: tuple[Any, ...] = ()  # (label, value) pairs, paths, or a slider's from, to and step
    help: str = ""
    key: str = ""  # tells apart fields with one label
    hint: str = ""  # in an empty text box, or a slider's number format
    inner: bool = False  # it belongs to the learner above it


def setting(spec: Spec, name: str, kind: Kind, label: str, options: Any = (), **more: Any) -> Field:
    """The control of one field of the specification."""
    if kind == "text":
        return Field(
            kind, label, written(getattr(spec, name)), lambda _, v: {name: read(v)}, **more
        )
    return Field(kind, label, getattr(spec, name), lambda _, v: {name: v}, tuple(options), **more)


def action(label: str, message: Any, help: str = "", key: str = "") -> Field:
    return Field("button", label, send=lambda *_: message, help=help, key=key)


def html(content: Markup, key: str) -> Field:
    return Field("html", "", content, key=key)


def heading(text: str, about: str = "", key: str = "") -> Field:
    below = paragraphs([about] * bool(about), "quiet")
    return html(Markup("<h4>{}</h4>{}").format(text, below), key or text)


def written(value: Any) -> str:
    if value is None:
        return ""
    return (
        value
        if isinstance(value, str) and value.isprintable() and read(value) == value
        else repr(value)
    )


def read(text: str) -> Any:
    """What was typed: nothing for None, a Python literal, or else the text itself."""
    try:
        return literal_eval(text.strip()) if text.strip() else None
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return text.strip()


def choices(menu: Menu, *roles: str) -> tuple[tuple[str, str], ...]:
    return tuple((menu.title(id), id) for id in menu.ids(*roles))


def step_fields(
    part: Any, menu: Menu, key: str, get: Callable[[Spec], Step], put: Callable[[Spec, Step], Any]
) -> Iterator[Field]:
    """A control for each setting of a part. `get` finds its step, and `put` stores a new one."""
    settings = [one for one in settings_of(part) if one.name not in ONLY_FROM_PYTHON]
    holders = tuple(f"{one.path}__" for one in settings if one.holds_learner)
    for one in sorted(settings, key=lambda one: (one.path == "cv", one.path != "n_members")):

        def send(spec: Spec, value: Any, path: str = one.path) -> Any:
            return put(spec, menu.spelt_out(get(spec)).changed(path, value))

        label = LABELS.get(one.name) or re.sub("^n_", "number of ", one.name).replace("_", " ")
        label = label if len(label) == 1 else label.capitalize()
        same: dict[str, Any] = {"help": one.help, "key": f"{key} {one.path}"}
        same["inner"] = one.path.startswith(holders)
        if one.holds_learner:
            step = None if one.value is None else menu.step_for(one.value)
            options = (("The usual one", None), *choices(menu, "learner"))
            yield Field("choice", label, step and step.id, send, options, **same)
        elif isinstance(one.value, bool):
            yield Field("check", label, one.value, send, **same)
        elif one.choices:
            options = tuple((choice or "not set", choice) for choice in one.choices)
            yield Field("choice", label, one.value, send, options, **same)
        elif one.range and isinstance(one.value, int | float):
            yield Field("slider", label, one.value, send, one.range, **same)
        else:
            typed = lambda spec, text, send=send: send(spec, read(text))  # noqa: E731
            yield Field("text", label, written(one.value), typed, hint="not set", **same)


def slot_fields(slot: str, part: Any, step: Step, menu: Menu) -> Iterator[Field]:
    """The settings of the pool, the selector or the combiner. `step` is the usual one."""

    def put(spec: Spec, new: Step) -> dict[str, Any]:
        if getattr(spec, slot) is None and hasattr(part, "learners"):
            # The usual pool may have its own list, which its step does not carry.
            return {slot: new, "learners": spec.learners or menu.learners_of(part)}
        return {slot: new}

    return step_fields(part, menu, slot, lambda spec: getattr(spec, slot) or step, put)


def replaced(items: tuple[Any, ...], at: int, *new: Any) -> tuple[Any, ...]:
    return (*items[:at], *new, *items[at + 1 :])
