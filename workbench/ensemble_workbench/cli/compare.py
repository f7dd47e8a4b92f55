"""The command that cross-validates methods on one table or on many."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any

import click
import joblib
from click.core import ParameterSource
from sklearn.model_selection import TimeSeriesSplit

from ..data.datasets.bundled import load_dataset
from ..data.read import read_table
from ..data.task import prepare
from ..study.comparison.candidates import as_models
from ..study.comparison.compare import DEFAULT_METHODS
from ..study.comparison.ranking import Ranking
from ..study.comparison.reporting.markup import paragraph
from ..study.comparison.result import Comparison
from ..study.comparison.running.runner import Runner
from ..study.comparison.sources import Source, about_table, find
from ..study.comparison.storing.loading import result_of
from ..study.comparison.storing.storage import is_study, read_study
from ..study.comparison.study import Study
from ..utils.files import write_atomically
from . import precompile
from .options import (
    NEW_FILE,
    check_output,
    emit,
    formatting,
    reading,
    repeating,
    settings,
    show,
    splitting,
    stating_goal,
)
from .own_methods import imported, listed, methods_of, own_files, pool_of

OUTPUTS = ("results.study", "results.tex", "results.csv", "results.html", "chart.pdf")
STUDY_OPTIONS = ("methods", "scoring", "positive", "costs", "cache", "jobs", "scheduler", "trust")
COLUMN_OPTIONS = ("groups", "drop", "keep")
# What a stored study has settled for all its methods and tables.
DESIGN_OPTIONS = (
    "pool", "pool_set", "cv", "repeats", "decision_rule", "yardsticks", "time_ordered",
    "group_copies", "seed",
)  # fmt: skip


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option(
    "--target",
    metavar="COLUMN",
    help="The class column: its name, or its number from 1. For several files or a folder, the "
    "default is each one's last column.",
)
@splitting
@click.option(
    "--jobs",
    type=int,
    metavar="N",
    help="Cores to use, with a process on each; -1 for all. By default, a small table's folds "
    "share the cores within one process.",
)
@click.option(
    "--methods",
    default=",".join(DEFAULT_METHODS),
    help="Separated by commas: ids from the methods command, or FILE.py:NAME for a classifier, "
    "pool, selector or combiner of your own. Put LABEL= before one to name it.",
)
@click.option(
    "--pool",
    metavar="ID|FILE.py:NAME",
    help="One pool for every method that takes one, such as bagging.",
)
@click.option(
    "--pool-set",
    multiple=True,
    metavar="NAME=VALUE",
    help="A parameter of that pool, such as n_members=10. Repeatable.",
)
@click.option("--cv", default=5, type=click.IntRange(2), metavar="N", help="The number of folds.")
@repeating
@stating_goal
@click.option(
    "--decision-rule/--no-decision-rule",
    default=None,
    help="Whether each method learns a threshold for the goal. By default it does so given --cost, "
    "or --positive with a metric such as f1.",
)
@click.option(
    "--yardsticks/--no-yardsticks",
    default=True,
    help="Add the baselines: the most frequent class, and a pool's best member, vote and oracle.",
)
@click.option(
    "--cache",
    type=click.Path(file_okay=False),
    help="A folder from which an interrupted run resumes.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run the folds on this Dask cluster.")
@click.option(
    "--trust",
    multiple=True,
    metavar="FILE.py|PACKAGE",
    help="Where a stored study's own classes come from, to fit them again. Repeatable.",
)
@click.option(
    "--control",
    metavar="METHOD",
    help="For many tables, the method to test the others against. The default is the first.",
)
@click.option("--percent", is_flag=True, help="For many tables, show the scores in percent.")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder to write the study to, with its results as LaTeX, HTML, CSV and a chart.",
)
@click.option("--report", type=NEW_FILE, help="Also write an HTML report with charts.")
@formatting
@reading
@precompile.sharing_the_work()
def compare(
    files: tuple[str, ...], output: Path | None, report: Path | None, form: str,
    control: str | None, percent: bool, **options: Any,
) -> None:  # fmt: skip
    """Cross-validate methods on FILES, and print the results.

    FILES are tables, folders of tables, or names of bundled data sets. One may be a stored study,
    which is then rescored by --scoring, and extended by --methods and by the other FILES.

    --scoring takes several metrics, separated by commas. The first ranks the methods.
    """
    stored = [Path(one) for one in files if is_study(Path(one))]
    if len(stored) > 1:
        raise click.UsageError("Give one stored study at most.")
    tables = find(one for one in files if Path(one) not in stored)
    paths = [one for one in tables.values() if isinstance(one, Path)]
    check_output(report, *paths, *stored)
    _check_folder(output, files, paths)
    if not stored and len(files) == 1 and Path(files[0]) in paths and options["target"] is None:
        raise click.UsageError("Missing option '--target'.")

    given = {name: options.pop(name) for name in (*DESIGN_OPTIONS, *STUDY_OPTIONS)}
    study = _opened(stored[0], given["trust"]) if stored else None
    methods = methods_of(given["methods"]) if not study or _is_given("methods") else None
    names = [
        *(study.methods if study else ()),
        *(as_models(methods) if methods is not None else ()),
    ]
    n_tables = len(tables) + (len(study.tables) if study else 0)
    if n_tables > 1 and len(set(names)) < 2:
        raise ValueError("Ranking methods over several tables takes at least two methods.")
    if control is not None and control not in names:
        raise ValueError(f"The control {control!r} is not among the methods {names}.")
    sources = _read(tables, options, given["group_copies"], in_full=n_tables == 1)
    with _runner(given) as runner:
        if study:
            study = _continued(study, methods, sources, given, runner)
        else:
            study = _started(methods, sources, given, runner)

    result = result_of(study)
    table = None
    if isinstance(result, Ranking):
        result = replace(result, control=control)
        table = result.results_table(percent=percent)
    title = _title(study, paths)
    if output:
        _write(output, result, table, title)
    if report:
        result.to_html(report, title)
    if form == "table":
        show(f"{table}\n\n{result}" if table else result)
    else:
        emit((table or result).to_csv() if form == "csv" else (table or result).to_latex())
        click.echo("\n".join(map(paragraph, [*result._notes(), result.verdict])), err=True)
    if not any(_has_scores(study, name) for name in study.methods):
        raise click.ClickException(result.leaderboard["error"].iloc[0] or result.verdict)


def _is_given(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) is not ParameterSource.DEFAULT


def _check_folder(output: Path | None, files: tuple[str, ...], paths: list[Path]) -> None:
    """Find out before the work that the results could not be written, or would do harm."""
    if output is None:
        return
    check_output(output)
    if output.is_dir():
        if any(Path(one).is_dir() and output.samefile(one) for one in files):
            raise ValueError(
                "The results would be read as tables next time. Choose another folder."
            )
        for name in OUTPUTS:
            check_output(output / name, *paths)


def _read(
    tables: dict[str, Any], options: dict[str, Any], group_copies: bool, in_full: bool
) -> dict[str, Source]:
    """Read the files, and say what was understood. `options` are the reading and column options."""
    target, columns = options.pop("target"), {name: options.pop(name) for name in COLUMN_OPTIONS}
    sources = {}
    for name, place in tables.items():
        if isinstance(place, str):
            sources[name] = Source(*load_dataset(place, return_groups=True))
            continue
        with about_table("" if in_full else name):
            table = read_table(place, **options)
            task = prepare(table, table.columns[-1] if target is None else target, **columns)
        source = sources[name] = Source.of_task(task)
        brief = (
            f"{name}: {len(task.X):,} rows, {task.X.shape[1]:,} columns, target {task.y.name!r} "
            f"with {task.y.nunique()} classes."
            + f" Left out: {source.left_out}."
            * bool(source.left_out)
        )
        click.echo(f"{task.summary(group_copies)}\n" if in_full else brief, err=True)
    return sources


def _goal(given: dict[str, Any], n_tables: int) -> dict[str, Any]:
    scoring = given["scoring"] and listed(given["scoring"].lower())
    if scoring and n_tables == 1:
        scoring = [*scoring, "accuracy"]
    scoring = scoring and list(dict.fromkeys(scoring))
    return {"scoring": scoring, "positive": given["positive"], "costs": given["costs"]}


def _started(
    methods: Any, sources: dict[str, Source], given: dict[str, Any], runner: Runner
) -> Study:
    return Study.run(
        sources,
        methods,
        runner,
        pool=pool_of(given["pool"], settings(given["pool_set"])),
        cv=TimeSeriesSplit(given["cv"]) if given["time_ordered"] else given["cv"],
        random_state=given["seed"],
        **{
            name: given[name] for name in ("repeats", "group_copies", "decision_rule", "yardsticks")
        },
        **_goal(given, len(sources)),
    )


def _opened(path: Path, trust: tuple[str, ...]) -> Study:
    if settled := next(filter(_is_given, DESIGN_OPTIONS), None):
        raise click.UsageError(
            f"The stored study has settled --{settled.replace('_', '-')}. Leave it out, or start "
            "a new study from the tables."
        )
    study = read_study(path, [imported(one).__name__ for one in trust])
    return replace(study, tables={name or path.stem: one for name, one in study.tables.items()})


def _continued(
    study: Study, methods: Any, sources: dict[str, Source], given: dict[str, Any], runner: Runner
) -> Study:
    goal = _goal(given, len(study.tables) + len(sources))
    if any(one is not None for one in goal.values()):
        study = study.rescored(**goal, runner=runner)
    return study.extended(methods, sources, runner) if methods or sources else study


@contextmanager
def _runner(given: dict[str, Any]) -> Iterator[Runner]:
    jobs = given["jobs"]
    if given["scheduler"] is None:
        # A stored study's own scorers come with --trust, and may not be thread-safe.
        threads = jobs is None and not given["trust"]
        yield Runner(1 if jobs is None else jobs, given["cache"], threads=threads)
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise ValueError("--scheduler needs Dask. Run: pip install distributed") from error
    own = [*listed(given["methods"]), given["pool"] or "", *(f"{one}:" for one in given["trust"])]
    connect: Any = Client
    with connect(given["scheduler"]) as client, joblib.parallel_config(backend="dask"):
        for file in own_files(own):
            client.upload_file(str(file))
        yield Runner(-1 if jobs is None else jobs, given["cache"])


def _title(study: Study, paths: list[Path]) -> str:
    (name, table), *others = study.tables.items()
    if others:
        return f"{len(study.methods)} methods on {len(study.tables)} tables"
    return f"Predicting {table.target or 'the class'} in {paths[0].name if paths else name}"


def _write(folder: Path, result: Comparison | Ranking, table: Any, title: str) -> None:
    folder.mkdir(exist_ok=True)
    study, tex, csv, html, chart = (folder / name for name in OUTPUTS)
    result.save(study)  # first, since all the rest can be made from it
    (table or result).to_latex(tex)
    (table or result).to_csv(csv)
    result.to_html(html, title)
    result.figure().savefig(buffer := BytesIO(), format="pdf", metadata={"CreationDate": None})
    write_atomically(chart, buffer.getvalue())
    click.echo(f"Wrote {', '.join(OUTPUTS)} to {folder}.\n", err=True)


def _has_scores(study: Study, method: str) -> bool:
    metric = next(iter(study.design.metrics))
    return any(
        all(metric in result.scores for result in table.results[method])
        for table in study.tables.values()
    )
