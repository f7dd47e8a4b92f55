"""Options that several commands share."""

import json
import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from time import monotonic
from typing import Any

import click

from ..data.description import TYPES
from ..data.read import TableFile, read_file
from ..data.task import Task, prepare
from ..utils.progress import reporting

Decorator = Callable[[Any], Any]
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
LOG_SECONDS = 20  # between two lines of progress
using_cores = click.option("--jobs", default=1, metavar="N", help="Cores to use; -1 for all.")
seeding = click.option(
    "--seed",
    default=0,
    type=click.IntRange(0, 2**32 - 1),
    metavar="N",
    help="The seed of every random choice.",
)
repeating = click.option(
    "--repeats",
    default=1,
    type=click.IntRange(1),
    metavar="N",
    help="How often to cross-validate, on new folds. More repeats detect smaller differences.",
)
formatting = click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "latex"]),
    default="table",
    help="How to print the results.",
)


def together(*options: Decorator) -> Decorator:
    """Several options as one decorator."""

    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


reading = together(
    click.option(
        "--header/--no-header", default=None, help="Whether the first line names the columns."
    ),
    click.option(
        "--header-line",
        type=click.IntRange(1),
        metavar="LINE",
        help="The line that names the columns.",
    ),
    click.option(
        "--skip-line",
        "skip_lines",
        multiple=True,
        type=click.IntRange(1),
        metavar="LINE",
        help="A line that is not a row. Repeatable.",
    ),
    click.option(
        "--keep-line",
        "keep_lines",
        multiple=True,
        type=click.IntRange(1),
        metavar="LINE",
        help="A line that is a row, whatever it looks like. Repeatable.",
    ),
    click.option("--separator", help="The character between cells, or tab, or space."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--dayfirst/--monthfirst", default=None, help="How to read 01/02/2024."),
    click.option(
        "--earliest-year",
        type=int,
        metavar="YEAR",
        help="With 1930, the year 55 is 1955 and 25 is 2025.",
    ),
    click.option("--encoding", help="For text that is not UTF-8, UTF-16 or Windows-1252."),
    click.option(
        "--missing",
        multiple=True,
        callback=lambda _, __, texts: texts or None,
        metavar="TEXT",
        help="Text that means a missing value, in place of ?, NA and the like. Repeatable.",
    ),
    click.option(
        "--type",
        "types",
        multiple=True,
        type=(str, click.Choice(list(TYPES))),
        metavar="COLUMN TYPE",
        help=f"What a column holds: {', '.join(TYPES)}. Repeatable.",
    ),
    click.option("--sheet", help="The sheet of a workbook."),
)
splitting = together(
    click.option(
        "--groups",
        metavar="COLUMN",
        help="Rows that share a value in this column stay in one fold.",
    ),
    click.option(
        "--drop", multiple=True, metavar="COLUMN", help="Leave this column out. Repeatable."
    ),
    click.option(
        "--keep",
        multiple=True,
        metavar="COLUMN",
        help="Use this column even if it looks like an identifier. Repeatable.",
    ),
    click.option(
        "--time-ordered", is_flag=True, help="Rows are oldest first; never train on later ones."
    ),
    click.option(
        "--group-copies/--no-group-copies",
        default=True,
        help="Keep duplicate rows on one side of every split.",
    ),
    seeding,
)
learning = together(
    click.argument("file", type=FILE),
    click.option(
        "--target",
        required=True,
        metavar="COLUMN",
        help="The class column: its name, or its number from 1.",
    ),
    splitting,
    using_cores,
)
applying = together(
    click.argument("model_file", metavar="MODEL", type=FILE), click.argument("file", type=FILE)
)
including = click.option(
    "--include",
    multiple=True,
    metavar="COLUMN",
    help="Copy this column, such as an id. Repeatable.",
)
trusting = click.option(
    "--trust",
    multiple=True,
    metavar="PACKAGE",
    help="Let the model load classes from this package, such as xgboost. Repeatable.",
)


def _as_costs(
    context: click.Context, option: click.Parameter, given: tuple[tuple[str, str, float], ...]
) -> dict[tuple[str, str], float] | None:
    costs = {(truth, answer): amount for truth, answer, amount in given}
    if len(costs) < len(given):
        raise click.BadParameter("The cost of one TRUTH and ANSWER is given twice.")
    return costs or None


stating_goal = together(
    click.option(
        "--scoring",
        metavar="METRIC",
        help="A scikit-learn metric, such as f1, balanced_accuracy or roc_auc.",
    ),
    click.option(
        "--positive", metavar="CLASS", help="The class that f1, recall and the like are about."
    ),
    click.option(
        "--cost",
        "costs",
        multiple=True,
        type=(str, str, float),
        callback=_as_costs,
        metavar="TRUTH ANSWER AMOUNT",
        help="The cost of giving ANSWER for a row of class TRUTH. Other mistakes cost 1. "
        "Repeatable.",
    ),
)


def read_task(file: Path, options: dict[str, Any], group_copies: bool) -> Task:
    """Read the file, and print what was understood, given the reading and column `options`."""
    return read_task_and_file(file, options, group_copies)[0]


def read_task_and_file(
    file: Path, options: dict[str, Any], group_copies: bool
) -> tuple[Task, TableFile]:
    columns = {name: options.pop(name) for name in ("target", "groups", "drop", "keep")}
    read = read_file(file, **options)
    task = prepare(read.table, **columns)
    click.echo(f"{task.summary(group_copies)}\n", err=True)
    return task, read


def show_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(f"Check: {note}", err=True)


def logging_progress() -> AbstractContextManager[None]:
    """A terminal gets a progress bar. A log or a pipe gets a line now and then in its place."""
    last = monotonic()

    def log(share: float, step: str) -> None:
        nonlocal last
        if monotonic() - last >= LOG_SECONDS:
            click.echo(f"{share:.0%} done: {step}.", err=True)
            last = monotonic()

    return nullcontext() if sys.stderr.isatty() else reporting(log)


def show(text: object) -> None:
    """Print for a person. A console that lacks a character gets its escape, such as \\u017a."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    click.echo(str(text).encode(encoding, "backslashreplace").decode(encoding))


def emit(text: str) -> None:
    """Print a file's content: in UTF-8 whatever the console's encoding, so that nothing is lost."""
    click.echo(text.encode(), nl=False)


def settings(pairs: tuple[str, ...]) -> dict[str, Any]:
    """Parse `name=value` pairs, where a value is a number, true, false, null or a word."""
    found = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise ValueError(f"Write a setting as name=value, not {pair!r}.")
        try:
            found[name] = json.loads(
                {"None": "null", "True": "true", "False": "false"}.get(value, value)
            )
        except json.JSONDecodeError:
            found[name] = value
    return found


def check_output(output: Path | None, *inputs: Path) -> None:
    """Refuse, before any work is done, an output that cannot or must not be written."""
    if output is None:
        return
    if not output.resolve().parent.is_dir():
        raise FileNotFoundError(f"There is no folder {str(output.parent)!r} to write in.")
    if output.exists() and any(output.samefile(path) for path in inputs):
        raise ValueError(
            f"The output would overwrite the input {output.name}. Choose another name."
        )
