"""Python that rebuilds the ensemble on screen, and its score."""

from ensemble_workbench.data.task import find_column

from .code import call, code_of
from .field_groups import FILE, N_FOLDS, OWN_DATA
from .scene import Scene


def script(scene: Scene) -> str:
    spec, data, imports = scene.spec, scene.data, set[str]()
    grouped = data.groups is not None
    rows = ["X", "y", *["groups=groups"] * grouped]
    lines = [*_loading(scene, grouped), *_sorting(scene, grouped), ""]
    if spec.drop and data.task is None:
        lines.insert(-1, f"X = X[{data.X.columns.tolist()!r}]")
    if spec.test_share:
        aside = [
            "y",
            repr(spec.test_share),
            *["X=X"] * (not spec.precomputed),
            *rows[2:],
            *["time_ordered=True"] * bool(spec.time_order),
        ]
        lines += [
            "# The rows in `test` stay untouched until a model has been chosen.",
            call("working, test = ew.set_aside", aside),
            "",
        ]
        rows = [f"{name}.iloc[working]" for name in rows]
    default = {"repeats": 1, "noise": 0, "deletion": 0}
    chosen = dict(zip(default, (spec.n_repeats, spec.noise, spec.deletion), strict=True))
    options = [f"{name}={value!r}" for name, value in scene.objective.params.items()]
    options += [f"{name}={value!r}" for name, value in chosen.items() if value != default[name]]
    if spec.time_order:
        imports.add("from sklearn.model_selection import TimeSeriesSplit")
        options.append(f"cv=TimeSeriesSplit({N_FOLDS})")
    options += ["group_copies=False"] * spec.precomputed
    options += ["yardsticks=False", f"random_state={spec.seed}"]
    name = "ensemble" if spec.abstain else "model"
    lines += [
        f"{name} = {code_of(scene.classifier, imports)}",
        call("result = ew.compare", [*rows[:2], f"{{{name!r}: {name}}}", *rows[2:], *options]),
        "print(result)",
    ]
    if spec.abstain:
        lines += [
            "",
            "# It gives no answer where its top probability is under the threshold.",
            f"model = ew.combiners.RejectOption(ensemble, threshold={spec.threshold!r})",
        ]
    if spec.data == OWN_DATA and data.task is None:
        imports.add("import pandas as pd")
    return "\n".join([*sorted(imports), "import ensemble_workbench as ew", "", *lines]) + "\n"


def _sorting(scene: Scene, grouped: bool) -> list[str]:
    if not isinstance(name := scene.spec.time_order, str):
        return []
    if (table := scene.engine.tables.with_target(scene.source)) is None:
        times = f"X[{name!r}]"
    else:
        times = f"table.loc[X.index, {find_column(table, name)!r}]"
    names = ["X", "y", *["groups"] * grouped]
    return [
        f"oldest_first = {times}.argsort(kind='stable')",
        f"{', '.join(names)} = {', '.join(f'{one}.iloc[oldest_first]' for one in names)}",
    ]


def _loading(scene: Scene, grouped: bool) -> list[str]:
    spec, task = scene.spec, scene.data.task
    names = "X, y, groups" if grouped else "X, y"
    if task is not None:
        reading = [repr(spec.file), *(f"{name}={value!r}" for name, value in spec.reading)]
        groups = None if task.groups is None else str(task.groups.name)
        chosen = {"groups": groups, "drop": list(spec.drop), "keep": list(spec.keep)}
        options = [f"{name}={value!r}" for name, value in chosen.items() if value]
        return [
            call("table = ew.read_table", reading)
            if spec.data == FILE
            else "# `table` is the DataFrame that you gave to the workbench.",
            call("task = ew.prepare", ["table", repr(str(task.y.name)), *options]),
            f"{names} = {', '.join(f'task.{name}' for name in names.split(', '))}",
        ]
    if spec.data == OWN_DATA:
        made = ["pd.DataFrame(X)", "pd.Series(y)", *["pd.Series(groups)"] * grouped]
        lines = [f"# {names} are what you gave to the workbench.", f"{names} = {', '.join(made)}"]
    else:
        options = ["return_groups=True"] * grouped + [f"jitter={spec.jitter!r}"] * bool(spec.jitter)
        lines = [call(f"{names} = ew.load_dataset", [repr(spec.data), *options])]
    return lines
