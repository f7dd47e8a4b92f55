"""The `ensemble-workbench` command. Only results go to standard output."""

import gc
import sys
import warnings
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import click

from ..utils.collector import collect_seldom, collector_paused
from ..utils.stack import with_roomy_stack

# Each command's module and summary. Only the module of the command that runs is imported.
COMMANDS = {
    "lab": ("lab", "Open the workbench in JupyterLab."),
    "describe": ("tables", "Show how a file is read."),
    "compare": ("compare", "Cross-validate methods on one table or on many."),
    "blend": ("blend", "Find the best blend of out-of-fold predictions."),
    "fit": ("fit", "Fit one method on a whole table, and save the model."),
    "assess": ("saved_model", "Report how a model does on rows that it was not fitted on."),
    "predict": ("saved_model", "Write each row's class and class probabilities."),
    "explain": ("explain", "Show which columns lead to a model's answers."),
    "methods": ("tables", "List the methods and their ids."),
}


@cache
def _say(text: str) -> None:
    if sys.stderr.isatty():
        click.echo(f"\r{text}\x1b[K", err=True)  # in place of a progress bar's line


@cache
def _command(name: str) -> click.Command:
    with collector_paused():
        if name == "compare":
            from .precompile import share_if_first_run  # before the command's slow imports

            share_if_first_run()
        command = resolve_name(f"{__name__}.{COMMANDS[name][0]}:{name}")
        gc.freeze()  # what the imports made lives to the end, so no collection need look at it
    return command


class Commands(click.Group):
    @with_roomy_stack
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        """Run as a program."""
        collect_seldom()
        try:
            return super().__call__(*arguments, **options)
        finally:
            gc.freeze()  # or Python would search all objects for garbage before it exits

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(cmd_name) if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """With no command, or with a file in its place, the command is `lab`."""
        first = args[0] if args else "-"
        if first not in (*COMMANDS, "--help", "-h", "--version") and (
            first.startswith("-") or Path(first).suffix or Path(first).exists()
        ):
            args = ["lab", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        from ..utils.compiling import COMPILING, watching_compiler  # --help needs no Numba

        saying = watching_compiler(lambda _: _say(COMPILING), any_thread=True)
        with warnings.catch_warnings(), saying:
            warnings.showwarning = lambda message, *_: click.echo(f"Warning: {message}", err=True)
            try:
                return super().invoke(ctx)
            except BrokenPipeError:
                raise
            except (ValueError, TypeError, LookupError, OSError, MemoryError) as error:
                raise click.ClickException(str(error) or type(error).__name__) from error


@click.group(
    cls=Commands,
    commands=[click.Command(name) for name in COMMANDS],  # click suggests these after a typo
    context_settings={
        "help_option_names": ["-h", "--help"],
        "max_content_width": 100,
        "show_default": True,
    },
)
@click.version_option(package_name="ensemble-workbench")
def main() -> None:
    """Build, compare and understand classifier ensembles.

    With no command, or with just a FILE, it opens the workbench in JupyterLab.
    """
