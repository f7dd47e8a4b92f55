"""The command that shows which columns lead to a saved model's answers."""

from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd

from ..core.scoring import find_class
from ..data.messages import counted
from ..decisions.reasons import explained, in_blocks
from ..inspection.reasons import stated
from ..inspection.shapley import contributions, positive_label
from ..persistence.new_rows import NewRows
from ..persistence.saving import load
from ..utils.files import to_csv, write_atomically
from .options import (
    NEW_FILE,
    applying,
    check_output,
    including,
    logging_progress,
    reading,
    show,
    show_notes,
    trusting,
    using_cores,
)

MAX_SAMPLED_ROWS = 200  # for the overview alone
N_COLUMNS_SHOWN = 20
BAR_WIDTH = 30


@click.command()
@applying
@click.option(
    "--label",
    metavar="CLASS",
    help="The class to explain. By default the positive one, or else each row's most probable.",
)
@click.option(
    "--line",
    "lines",
    multiple=True,
    type=click.IntRange(1),
    metavar="LINE",
    help="Explain the row on this line of FILE, in place of the overview. Repeatable.",
)
@click.option("-o", "--output", type=NEW_FILE, help="Write each row's values to this CSV file.")
@including
@using_cores
@trusting
@reading
def explain(
    model_file: Path, file: Path, label: str | None, lines: tuple[int, ...], output: Path | None,
    include: tuple[str, ...], jobs: int, trust: tuple[str, ...], **options: Any,
) -> None:  # fmt: skip
    """Show which columns of FILE lead to MODEL's answers, by their Shapley values."""
    check_output(output, model_file, file)
    model = load(model_file, trusted=trust)
    new = NewRows.read(model, file, **options)
    show_notes(new.notes)
    copied = new.file.written(new.find_columns(include))
    rows = _chosen_rows(new, lines, every_row=output is not None)
    table = new.features.iloc[rows]
    chosen = {"label": _label(model, label), "n_jobs": jobs}
    with logging_progress():
        values = in_blocks(
            model, len(rows), lambda at: explained(contributions, model, table.iloc[at], **chosen)
        )
    explains = values.attrs["label"]
    subject = f"the {values.attrs['scale']} of " + (
        "the row's most probable class" if explains is None else repr(explains)
    )
    if lines:
        for at, line in enumerate(new.file.lines[rows]):
            show(_one_row(f"Line {line}: {subject}", values.iloc[at], table.iloc[[at]]))
    else:
        show(f"How far each column moves {subject}, on average over {len(rows):,} rows:\n")
        show(_overview(values.iloc[:, :-1].abs().mean()))
    show(f"The values are {values.attrs['method']}, against {values.attrs['background']}.")
    if output is not None:
        result = pd.concat([copied.iloc[rows], values], axis=1)
        result.insert(0, "line", new.file.lines[rows], allow_duplicates=True)
        write_atomically(output, to_csv(result).encode())
        click.echo(f"Wrote the values of {counted(len(rows), 'row')} to {output}.", err=True)


def _chosen_rows(new: NewRows, lines: tuple[int, ...], every_row: bool) -> Any:
    known = pd.Index(new.file.lines)
    if not lines:
        order = np.random.default_rng(0).permutation(len(known))
        return np.sort(order if every_row else order[:MAX_SAMPLED_ROWS])
    if absent := set(lines) - set(known):
        raise ValueError(
            f"No row starts on line {min(absent)}. The rows are on lines {known[0]} to {known[-1]}."
        )
    return known.get_indexer(pd.Index(lines).unique())


def _label(model: Any, typed: str | None) -> Any:
    if typed is None:
        return positive_label(model)  # the trees inside a decision rule do not know it
    classes = np.asarray(model.classes_)
    return classes[find_class(typed, classes, "The label")]


def _overview(sizes: pd.Series) -> str:
    ranked = sizes.sort_values(ascending=False, kind="stable")
    shown, largest = ranked.head(N_COLUMNS_SHOWN), ranked.iloc[0] or 1
    width = max(len(str(name)) for name in shown.index)
    lines = [
        f"{name!s:{width}}  {size:.3f}  {'#' * round(BAR_WIDTH * size / largest)}".rstrip()
        for name, size in shown.items()
    ]
    more = [f"and {len(ranked) - len(shown):,} more columns"] * (len(ranked) > len(shown))
    return "\n".join([*lines, *more, ""])


def _one_row(title: str, values: pd.Series, row: pd.DataFrame) -> str:
    ranked = values.iloc[:-1].sort_values(key=np.abs, ascending=False, kind="stable")
    cells = row.astype(object).iloc[0]
    terms = [("base", values.iloc[-1])] + [
        (f"{name} {stated(cells.get(name, ''))}", value)
        for name, value in ranked.head(N_COLUMNS_SHOWN).items()
    ]
    if len(ranked) > N_COLUMNS_SHOWN:
        terms.append(("the other columns", ranked.iloc[N_COLUMNS_SHOWN:].sum()))
    lines = [f"  {value:+.3f}  {text}" for text, value in terms]
    return "\n".join([f"{title} is {values.sum():.3f}", *lines, ""])
