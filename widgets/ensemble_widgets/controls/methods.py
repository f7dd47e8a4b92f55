"""The fields that choose a method, and those of its settings."""

from collections.abc import Callable, Iterator
from typing import Any

from ensemble_workbench.catalogue.settings import Setting, settings_of
from ensemble_workbench.decisions import GoalClassifier

from ..model.choices import choose_learner
from ..model.menu import Menu
from ..model.spec import Spec
from ..model.step import Step
from .fields import Field, Send, read, written
from .picker import Option
from .wording import in_screen_words, label_of

# The first two cannot be typed as a number, a word or a list. The status line shows the progress.
ONLY_FROM_PYTHON = ("regressor", "grid", "progress")
Get = Callable[[Spec], Step]  # finds a part's step
Put = Callable[[Spec, Step], dict[str, Any]]  # the changes that store a new one


def choices(menu: Menu, *roles: str) -> tuple[Option, ...]:
    return tuple(
        Option(id, menu.title(id), menu.family(id), menu.about(id)) for id in menu.ids(*roles)
    )


def add_menu(label: str, options: tuple[Option, ...], send: Send, key: str = "") -> Field:
    return Field("pick", label, None, send, options, key=key, hint="Choose…")


def step_fields(part: Any, step: Step, menu: Menu, key: str, get: Get, put: Put) -> Iterator[Field]:
    """A control for each setting of the part that `step` makes."""
    settings = [one for one in settings_of(part) if one.name not in ONLY_FROM_PYTHON]
    if isinstance(part, GoalClassifier):  # the goal is stated once, for all methods
        settings = [one for one in settings if one.path not in ("scoring", "positive", "costs")]
    holders = {one.path for one in settings if one.holds_learner}
    # The kind of control goes by the default, so that no entry turns it into one with no way back.
    learners = tuple(pair for pair in menu.with_full_paths(step).settings if pair[0] in holders)
    defaults = {one.path: one for one in settings_of(menu.part(Step(step.id, learners)))}
    for one in sorted(settings, key=lambda one: (one.path == "cv", one.path != "n_members")):

        def send(spec: Spec, value: Any, path: str = one.path) -> Any:
            return put(spec, menu.with_full_paths(get(spec)).changed(path, value))

        same: dict[str, Any] = {
            "help": in_screen_words(one.help.replace("`", "")),
            "key": f"{key} {one.path}",
        }
        same["inner"] = one.path.startswith(tuple(f"{path}__" for path in holders))
        if one.holds_learner:
            yield _learner_field(one, menu, get, put, same)
        else:
            yield _value_field(one, defaults.get(one.path, one), send, same)


def _learner_field(one: Setting, menu: Menu, get: Get, put: Put, same: dict[str, Any]) -> Field:
    step = None if one.value is None else menu.step_for(one.value)

    def send(spec: Spec, id: str | None) -> dict[str, Any]:
        whole = menu.with_full_paths(get(spec))
        old: Any = dict(whole.settings).get(one.path) or (step and step.id)
        new, remembered = choose_learner(spec, whole, one.path, old, id)
        return put(spec, new) | {"remembered": remembered}

    unnamed = "Chosen by the method" if one.value is None else type(one.value).__name__
    options = choices(menu, "learner")
    return Field("pick", label_of(one.name), step and step.id, send, options, hint=unnamed, **same)


def _value_field(one: Setting, default: Setting, send: Send, same: dict[str, Any]) -> Field:
    label, value = label_of(one.name), one.value
    if isinstance(default.value, bool) and isinstance(value, bool):
        return Field("check", label, value, send, **same)
    if default.choices:
        named = dict.fromkeys([*default.choices, value])
        options = tuple(("not set" if choice is None else str(choice), choice) for choice in named)
        return Field("choice", label, value, send, options, **same)
    if default.range and type(default.value) in (int, float) and type(value) in (int, float):
        low, high, step = default.range  # widened, so that the default stays within reach
        return Field("slider", label, value, send, (low, max(high, default.value), step), **same)
    typed = lambda spec, text: send(spec, read(text))  # noqa: E731
    return Field("text", label, written(value), typed, hint="not set", **same)


def slot_fields(slot: str, part: Any, step: Step, menu: Menu) -> Iterator[Field]:
    """The settings of the pool, the selector or the combiner. `step` may be the default one."""

    def put(spec: Spec, new: Step) -> dict[str, Any]:
        if getattr(spec, slot) is None and hasattr(part, "learners"):
            # The default pool may have its own list, which its step does not carry.
            return {slot: new, "learners": spec.learners or menu.learners_of(part)}
        return {slot: new}

    return step_fields(part, step, menu, slot, lambda spec: getattr(spec, slot) or step, put)


def replaced(items: tuple[Any, ...], at: int, *new: Any) -> tuple[Any, ...]:
    return (*items[:at], *new, *items[at + 1 :])
