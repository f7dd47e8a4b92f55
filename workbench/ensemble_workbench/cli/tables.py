"""The commands that describe a file and list the methods."""

from pathlib import Path
from typing import Any

import click

from ..catalogue import catalog
from ..data.read import read_file
from ..data.remembered import describe as description_of
from ..persistence.saving import load
from ..utils.files import to_csv
from .options import (
    FILE,
    emit,
    reading,
    show,
    trusting,
)


@click.command()
@click.argument("file", type=FILE)
@trusting
@reading
def describe(file: Path, trust: tuple[str, ...], **options: Any) -> None:
    """Show how FILE is read; for a saved model (.ew), how its training file was."""
    if file.suffix.lower() == ".ew":
        show(description_of(load(file, trusted=trust)))
    else:
        show(read_file(file, **options).description)


@click.command()
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv"]),
    default="table",
    help="How to print them.",
)
def methods(form: str) -> None:
    """List the methods and their ids."""
    table = catalog().reset_index()
    if form == "csv":
        emit(to_csv(table))
        return
    shown = table[["id", "family", "name", "reference"]]
    widths = [shown[column].str.len().max() for column in shown]
    for line in [shown.columns, *shown.to_numpy()]:
        show("  ".join(map(str.ljust, line, widths)).rstrip())
