"""Which experiment file belongs to a table. The start command and JupyterLab both ask here."""

import json
import os
from itertools import count
from pathlib import Path

SUFFIX = ".ensemble"


def experiment_for(place: Path, root: Path) -> Path:
    """The newest experiment on a table, made if there is none. JupyterLab shows the folder `root`.

    For a folder, it is that folder's experiment on the bundled data.
    """
    if place.is_dir():
        path = place / f"Workbench{SUFFIX}"
        return path if path.exists() else _create(path, {})
    inside = place.is_relative_to(root)
    shown = inside and not any(part.startswith(".") for part in place.relative_to(root).parts)
    if place.suffix == SUFFIX:
        if not shown:
            raise ValueError(
                f"JupyterLab would not show {place.name} from {root}. Add --notebook-dir with the "
                "experiment's own folder."
            )
        return place
    beside = shown and os.access(place.parent, os.W_OK)
    folder, table = (place.parent, place.name) if beside else (root, place.as_posix())
    ranks = {path: _closeness(path, table) for path in folder.glob(f"*{SUFFIX}")}
    if any(ranks.values()):
        return max(ranks, key=lambda path: (ranks[path], path.stat().st_mtime_ns))
    stem = place.stem.lstrip(".")
    paths = (folder / f"{stem}{f'-{n}' * (n > 1)}{SUFFIX}" for n in count(1))
    free = next(path for path in paths if not path.exists())
    return _create(free, {"file": table, "panel": "data"})


def _closeness(experiment: Path, table: str) -> int:
    """2 if this is its latest file, 1 if it was an earlier one, and else 0."""
    try:
        spec = json.loads(experiment.read_bytes())["spec"]
        return 2 if spec["file"] == table else int(f"file {table}" in spec["remembered"])
    except (OSError, ValueError, LookupError, TypeError):
        return 0  # a damaged experiment is left alone


def _create(path: Path, spec: dict[str, str]) -> Path:
    path.write_text(json.dumps({"ensemble_workbench_experiment": 2, "spec": spec}), "utf-8")
    return path
