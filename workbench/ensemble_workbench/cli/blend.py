"""The command that blends predictions made elsewhere."""

from pathlib import Path
from typing import Any

import click
import pandas as pd
from sklearn.model_selection import TimeSeriesSplit

from ..data.messages import counted
from ..persistence.saving import save
from ..study.blend.blend import blend as blend_predictions
from ..study.blend.columns import KINDS
from ..study.blend.sources import files_of
from ..utils.files import FORMULA, to_csv, write_atomically
from .options import (
    FILE,
    NEW_FILE,
    check_output,
    emit,
    formatting,
    reading,
    repeating,
    seeding,
    show,
    stating_goal,
    using_cores,
)
from .own_methods import listed


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--target", metavar="COLUMN", help="The column of the true labels.")
@click.option("--id", metavar="COLUMN", help="The column by which the files are joined.")
@click.option(
    "--labels", type=FILE, help="A file with the true labels, such as the training file or y.npy."
)
@click.option(
    "--predict",
    "new",
    multiple=True,
    metavar="NEW",
    help="The same models' predictions for new rows: a file, a folder or a pattern. Repeatable.",
)
@click.option("-o", "--output", type=NEW_FILE, help="Where to write the blend of the new rows.")
@click.option(
    "--probability-as",
    metavar="NAME",
    help="Write only the id and, under this name, the positive class's probability.",
)
@click.option(
    "--prediction-as",
    metavar="NAME",
    help="Write only the id and, under this name, the predicted class.",
)
@stating_goal
@click.option(
    "--methods", help="Methods' ids, separated by commas, or all. By default the quick ones."
)
@click.option(
    "--cv", type=click.IntRange(2), metavar="N", help="The number of folds. By default 5."
)
@click.option("--folds", metavar="COLUMN", help="The fold in which each row was predicted.")
@click.option("--groups", metavar="COLUMN", help="Rows that share its value are never split up.")
@click.option(
    "--time-ordered", is_flag=True, help="Rows are oldest first; never train on later ones."
)
@repeating
@click.option("--drop", multiple=True, metavar="NAME", help="Leave this column out. Repeatable.")
@click.option(
    "--kind",
    multiple=True,
    type=(str, click.Choice(KINDS)),
    metavar="MODEL KIND",
    help=f"What a model, or all, gives: {', '.join(KINDS)}. Repeatable.",
)
@click.option("--save", "model_file", type=NEW_FILE, help="Also save the winner.")
@click.option("--report", type=NEW_FILE, help="Also write an HTML report with charts.")
@formatting
@seeding
@using_cores
@reading
def blend(
    files: tuple[str, ...], target: str | None, new: tuple[str, ...], output: Path | None,
    probability_as: str | None, prediction_as: str | None,
    scoring: str | None, methods: str | None, cv: int | None,
    time_ordered: bool, kind: tuple[tuple[str, str], ...], model_file: Path | None,
    report: Path | None, form: str, seed: int, jobs: int, **options: Any,
) -> None:  # fmt: skip
    """Find the best blend of out-of-fold predictions, and apply it to new rows.

    FILE is a table with a column for each model, or a folder or several files with one model each.
    """
    labels = options["labels"]
    if target is None and labels is None:
        raise click.UsageError("Name the column of the true labels with --target.")
    if bool(new) != (output is not None):
        raise click.UsageError("--predict and --output go together.")
    inputs = [*files_of(files, for_new_rows=False), *files_of(new, for_new_rows=True)]
    if output is not None and not any(Path(one) == output for one in (*files, *new)):
        # An earlier run may have left its submission in one of the folders.
        inputs = [file for file in inputs if file.stem != "submission"]
    for path in (output, model_file, report):
        check_output(path, *inputs, *filter(None, [labels]))
    names = ("positive", "costs", "id", "labels", "drop", "folds", "groups", "repeats")
    passed_on = {name: options.pop(name) for name in names}
    result = blend_predictions(
        list(files),
        labels if target is None else target,
        methods and listed(methods.lower()),
        scoring=scoring and listed(scoring.lower()),
        cv=TimeSeriesSplit(cv or 5) if time_ordered else cv,
        kind=dict(kind),
        reading=options,
        n_jobs=jobs,
        random_state=seed,
        **passed_on,
    )
    if form == "table":
        show(result)
    else:
        emit(result.to_csv() if form == "csv" else result.to_latex())
        click.echo(result.verdict, err=True)
    if report:
        result.to_html(report, title="Blending predictions")
    if model_file:
        save(result.model, model_file)
    if output:
        # The options that number lines are about the training files.
        options = {name: value for name, value in options.items() if "line" not in name}
        table = _narrowed(result.submission(list(new), **options), prediction_as, probability_as)
        write_atomically(output, to_csv(table).encode())
        click.echo(f"Wrote {len(table):,} predictions to {output}.", err=True)
        if n_escaped := sum(bool(FORMULA.match(str(one))) for one in table.iloc[:, 0]):
            click.echo(
                f"Warning: an apostrophe stands before {counted(n_escaped, 'id')} that a "
                "spreadsheet would run as a formula. Remove it before you submit the file.",
                err=True,
            )


def _narrowed(table: pd.DataFrame, prediction: str | None, probability: str | None) -> pd.DataFrame:
    """Keep the id and the columns that were given a name, if any was."""
    if probability and table.shape[1] > 4:
        raise ValueError("--probability-as needs two classes. Leave it out for a column for each.")
    named = {at: name for at, name in ((1, prediction), (-1, probability)) if name}
    if not named:
        return table
    return table.iloc[:, [0, *named]].set_axis([table.columns[0], *named.values()], axis=1)
