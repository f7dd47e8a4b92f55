"""What a choice from a menu changes. The settings of whatever it replaces wait in `remembered`,
and come back when that is chosen again."""

from pathlib import Path
from typing import Any

from .field_groups import COLUMN_ROLES, FILE, OF_ONE_TABLE, OF_ONE_TARGET
from .spec import Spec
from .step import Step


def choose_method(spec: Spec, slot: str, id: str | None) -> dict[str, Any]:
    """For the pool, the selector or the combiner. None is the default."""
    remembered = dict(spec.remembered)
    if old := getattr(spec, slot):
        remembered[f"method {old.id}"] = dict(old.settings)
    return {slot: id and (id, remembered.get(f"method {id}", {})), "remembered": remembered}


def choose_learner(
    spec: Spec, step: Step, path: str, old: str | None, new: str | None
) -> tuple[Step, dict[str, Any]]:
    """The step with another learner at `path`, and what is then remembered."""
    own = {key: value for key, value in step.settings if key.startswith(f"{path}__")}
    remembered = spec.remembered | {f"learner {step.id} {path} {old}": own}
    step = step.changed(path, new)
    back = remembered.get(f"learner {step.id} {path} {new}", {})
    return Step.of((step.id, dict(step.settings) | back)), remembered


def choose_table(spec: Spec, data: str, file: str | None = None) -> dict[str, Any]:
    file = file or spec.file
    own = {name: getattr(spec, name) for name in OF_ONE_TABLE}
    own |= {"metric": spec.metric} if spec.needs_classes else {}
    remembered = spec.remembered | {_key(spec.data, spec.file): own}
    settings = remembered.get(_key(data, file), {})
    if spec.data == data == FILE and spec.file:
        if not Path(spec.file).expanduser().exists():  # it was renamed or moved
            settings = own
        elif not settings:
            settings = _for_the_next_file(spec)
    return {"data": data, "file": file, "remembered": remembered} | settings


def _for_the_next_file(spec: Spec) -> dict[str, Any]:
    """The columns' roles and types and the goal carry over. The layout may differ."""
    reading = [pair for pair in spec.reading if pair[0] in ("types", "missing")]
    kept = (*COLUMN_ROLES, *OF_ONE_TARGET, "metric", "precomputed")
    return {name: getattr(spec, name) for name in kept} | {"reading": reading}


def without_goal(spec: Spec) -> dict[str, Any]:
    """The changes that clear all that refers to the target's classes."""
    names = (*OF_ONE_TARGET, *["metric"] * spec.needs_classes)
    return {name: getattr(Spec(), name) for name in names}


def _key(data: str, file: str | None) -> str:
    return f"file {file}" if data == FILE else f"table {data}"
