"""A specification as versioned JSON. It holds no rows and no code."""

import json
from dataclasses import is_dataclass
from typing import Any

from .spec import Spec, Step, vars_of

FORMAT = 1
MARK = "ensemble_workbench_experiment"
MOST_BYTES = 5_000_000


def to_json(spec: Spec) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, Step):
            return [value.id, dict(value.settings)]
        assert is_dataclass(value)
        return vars_of(value, value)

    return json.dumps({MARK: FORMAT, "spec": spec}, default=plain, indent=1) + "\n"


def from_json(data: bytes, name: str) -> Spec:
    try:
        record = json.loads(data) if len(data) <= MOST_BYTES else None
        version, settings = record[MARK], record["spec"]  # type: ignore[index]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ValueError(f"{name} is not an experiment that the workbench saved.") from None
    if version != FORMAT:
        raise ValueError(
            f"{name} has format {version!r}, and this version reads format {FORMAT}. Upgrade "
            "ensemble-workbench."
        )
    try:
        return Spec().changed(**settings)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{name} is damaged: {error}") from error
