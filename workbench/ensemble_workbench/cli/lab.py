"""Open JupyterLab on the workbench."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import quote

import click

from ..persistence.experiments import experiment_for
from . import precompile

TUTORIALS = "ensemble-tutorials"
# JupyterLab's options that take no value, so that the word after one of them is FILE.
FLAGS = """
-y --allow-root --autoreload --collaborative --core-mode --custom-css --debug --dev-mode
--expose-app-in-browser --extensions-in-dev-mode --generate-config --no-browser --no-script
--script --show-config --show-config-json --skip-dev-build --splice-source --watch
"""


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[FILE] [JUPYTER OPTIONS]")
@click.option(
    "--notebook-dir",
    "--ServerApp.root_dir",
    "root",
    default=".",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="The folder that JupyterLab shows.",
)
def lab(arguments: tuple[str, ...], root: Path) -> None:
    """Open the workbench in JupyterLab, on FILE if one is given: a table, or an experiment.

    Your work is saved beside the table as an .ensemble file, and is opened again the next time.
    The tutorials are copied to ensemble-tutorials; a copy that is there already is left alone.
    Other options go to JupyterLab, such as --no-browser or --port=8890.
    """
    file, options = split_arguments(arguments)
    experiment = experiment_for(root if file is None else _find(file, root), root)
    copy_tutorials(root / TUTORIALS)
    precompile.start("workbench")
    # Jupyter appends ?token= to this address, so it can have no query of its own.
    url = "/lab/tree/" + quote(experiment.relative_to(root).as_posix())
    ours = [f"--ServerApp.root_dir={root}", f"--LabApp.default_url={url}"]
    command = [sys.executable, "-m", "jupyterlab", *ours, *options]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")  # containers often have no other user
    if os.name == "posix":
        os.execv(sys.executable, command)  # so that signals go straight to the server
    # Ctrl-C reaches the server too. An interrupted `call` would kill it and orphan its kernels.
    signal.signal(signal.SIGINT, lambda *_: None)
    raise SystemExit(subprocess.call(command))


def split_arguments(arguments: Sequence[str]) -> tuple[str | None, list[str]]:
    """FILE, wherever it stands, and Jupyter's options with their values."""
    files: list[str] = []
    options: list[str] = []
    wants_value = False
    for word in arguments:
        (options if wants_value or word.startswith("-") else files).append(word)
        wants_value = word.startswith("-") and "=" not in word and word not in FLAGS.split()
    if len(files) > 1:
        raise ValueError(f"The workbench opens one file, but was given {', '.join(files)}.")
    return files[0] if files else None, options


def _find(name: str, root: Path) -> Path:
    for path in (Path(name).expanduser(), root / name):
        if path.is_file():
            return _as_listed(path.parent.resolve() / path.name)
    raise FileNotFoundError(f"There is no file {str(Path(name).resolve())!r}.")


def _as_listed(file: Path) -> Path:
    """Windows and macOS find a file in any letter case, but its experiment has only one."""
    alike = [one for one in file.parent.iterdir() if one.name.casefold() == file.name.casefold()]
    return alike[0] if len(alike) == 1 else file


def copy_tutorials(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for file in distribution("ensemble-workbench").files or ():
        if (
            file.suffix == ".ipynb"
            and file.parent.name == "notebooks"
            and not (folder / file.name).exists()
        ):
            shutil.copyfile(str(file.locate()), folder / file.name)
