"""What a choice from a menu changes. The settings of whatever it replaces wait in `remembered`,
and come back when that is chosen again."""

from typing import Any

from .spec import COLUMN_ROLES, FILE, OF_ONE_TABLE, Spec, Step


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
    """A new file takes over the roles of the last one's columns, as next month's file would."""
    file = file or spec.file
    own = {name: getattr(spec, name) for name in OF_ONE_TABLE}
    remembered = spec.remembered | {_key(spec.data, spec.file): own}
    settings = remembered.get(_key(data, file))
    if settings is None:
        settings = {name: own[name] for name in COLUMN_ROLES if spec.data == data == FILE}
    return {"data": data, "file": file, "remembered": remembered} | settings


def _key(data: str, file: str | None) -> str:
    return f"file {file}" if data == FILE else f"table {data}"
