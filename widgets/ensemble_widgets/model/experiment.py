"""An experiment as versioned JSON: the settings, and the use made of the test set. It holds no
rows and no code."""

import json
from dataclasses import dataclass, is_dataclass, replace
from math import ceil
from os import PathLike
from os.path import normpath
from pathlib import Path
from typing import Any

from .field_groups import vars_of
from .holdout_log import HoldoutLog
from .spec import Spec
from .step import Step

FORMAT = 2
MARK = "ensemble_workbench_experiment"
SUFFIX = ".ensemble"
MAX_BYTES = 5_000_000


@dataclass(frozen=True)
class Experiment:
    spec: Spec
    holdout_log: HoldoutLog
    folder: str | None = None  # where it was saved, so that a copy elsewhere finds its table

    def to_bytes(self) -> bytes:
        def plain(value: Any) -> Any:
            if isinstance(value, Step):
                return [value.id, dict(value.settings)]
            assert is_dataclass(value)
            return vars_of(value, value)

        record = {
            MARK: FORMAT,
            "spec": self.spec,
            "test_part": self.holdout_log,
            "folder": self.folder,
        }
        return json.dumps(record, default=plain, indent=1).encode() + b"\n"


def read_bytes(path: str | PathLike[str]) -> bytes:
    with Path(path).expanduser().open("rb") as file:
        return file.read(MAX_BYTES + 1)


def read_experiment(path: str | PathLike[str]) -> Experiment:
    data, name = read_bytes(path), repr(str(path))
    try:
        record: Any = json.loads(data) if len(data) <= MAX_BYTES else None
        version, settings = record[MARK], record["spec"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ValueError(f"{name} is not an experiment that the workbench saved.") from None
    if version not in range(1, FORMAT + 1):
        raise ValueError(
            f"{name} has format {version!r}, and this version reads formats up to {FORMAT}. "
            "Upgrade ensemble-workbench."
        )
    try:
        if version == 1:
            spec = Spec().changed(**_from_format_1(settings))
        else:
            folders = [Path(path).expanduser().parent, Path(), Path(record.get("folder") or "")]
            spec = _beside(Spec().changed(**settings), folders)
        return Experiment(spec, HoldoutLog.of(**record.get("test_part", {})))
    except (ValueError, TypeError) as error:
        raise ValueError(f"{name} is damaged: {error}") from error


def _beside(spec: Spec, folders: list[Path]) -> Spec:
    """With each of its files in the first of these folders that has it."""
    found: dict[str, Any] = {}
    for name in ("file", "new_file"):
        if file := getattr(spec, name):
            places = (Path(normpath(folder / file)) for folder in folders)
            found[name] = next((path.as_posix() for path in places if path.exists()), file)
    return replace(spec, **found)


def _from_format_1(settings: dict[str, Any]) -> dict[str, Any]:
    """It had no switch for abstaining, and wrote "over 0.84" as 0.840000000001."""
    threshold = dict(settings).get("threshold", 0.7)
    if 0 < threshold - round(threshold, 11) < 2e-12:
        threshold = min(ceil(100 * threshold) / 100, 1)
    return settings | {"threshold": threshold, "abstain": threshold != 0.7}
