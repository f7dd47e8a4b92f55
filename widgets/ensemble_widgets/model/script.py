"""Python that rebuilds an ensemble and its score. Every value goes in by `repr`, as data."""

import sys
from inspect import signature as parameters_of
from typing import Any

import ensemble_workbench as ew
from ensemble_workbench.core.parts import Part, signature
from ensemble_workbench.study.plain import stored_classes

from .scene import Scene
from .spec import FILE, OWN_DATA

WIDTH = 88


def script(scene: Scene) -> str:
    spec, imports = scene.spec, set[str]()
    model = _code(scene.model, imports)
    grouped = scene.data.groups is not None
    rows = ["X", "y", *["groups=groups"] * grouped]
    lines = [*_loading(scene, grouped), ""]
    if spec.test_share:
        aside = ["y", repr(spec.test_share), *rows[2:]]
        lines += [
            "# The rows in `test` stay untouched until a model has been chosen.",
            _call("working, test = ew.set_aside", aside),
            "",
        ]
        rows = [f"{name}.iloc[working]" for name in rows]
    usual = {"scoring": "accuracy", "repeats": 1, "noise": 0, "deletion": 0}
    chosen = dict(zip(usual, (spec.metric, spec.repeats, spec.noise, spec.deletion), strict=True))
    options = [f"{name}={value!r}" for name, value in chosen.items() if value != usual[name]]
    options += ["yardsticks=False", f"random_state={spec.seed}"]
    lines += [
        f"model = {model}",
        _call("result = ew.compare", [*rows[:2], "{'model': model}", *rows[2:], *options]),
        "print(result)",
    ]
    if spec.data == OWN_DATA and scene.data.task is None:
        imports.add("import pandas as pd")
    return "\n".join([*sorted(imports), "import ensemble_workbench as ew", "", *lines]) + "\n"


def _loading(scene: Scene, grouped: bool) -> list[str]:
    spec, task = scene.spec, scene.data.task
    names = "X, y, groups" if grouped else "X, y"
    if task is not None:
        reading = [repr(spec.file), *(f"{name}={value!r}" for name, value in spec.reading)]
        chosen = {"groups": spec.groups, "drop": list(spec.drop), "keep": list(spec.keep)}
        options = [f"{name}={value!r}" for name, value in chosen.items() if value]
        return [
            _call("table = ew.read_table", reading)
            if spec.data == FILE
            else "# `table` is the DataFrame that you gave to the workbench.",
            _call("task = ew.prepare", ["table", repr(str(task.y.name)), *options]),
            f"{names} = {', '.join(f'task.{name}' for name in names.split(', '))}",
        ]
    if spec.data == OWN_DATA:
        made = ["pd.DataFrame(X)", "pd.Series(y)", *["pd.Series(groups)"] * grouped]
        lines = [f"# {names} are what you gave to the workbench.", f"{names} = {', '.join(made)}"]
    else:
        options = ["return_groups=True"] * grouped + [f"jitter={spec.jitter!r}"] * bool(spec.jitter)
        lines = [_call(f"{names} = ew.load_dataset", [repr(spec.data), *options])]
    if spec.drop:
        lines.append(f"X = X[{scene.data.X.columns.tolist()!r}]")
    return lines


def _code(value: Any, imports: set[str]) -> str:
    if isinstance(value, list | tuple):
        items = [_code(item, imports) for item in value]
        if isinstance(value, list):
            return _call("", items, "[]")
        return f"({items[0]},)" if len(items) == 1 else _call("", items)
    if isinstance(value, dict):
        return _call("", [f"{key!r}: {_code(item, imports)}" for key, item in value.items()], "{}")
    if isinstance(value, type) or (callable(value) and hasattr(value, "__qualname__")):
        return _name(value, imports)
    if not hasattr(value, "get_params"):
        return "float('nan')" if isinstance(value, float) and value != value else repr(value)
    defaults = {name: one.default for name, one in parameters_of(type(value)).parameters.items()}
    arguments = []
    for name, own in value.get_params(deep=False).items():
        usual = [defaults.get(name)]
        if isinstance(value, Part) and name in value.defaults and name not in ("pool", "combiner"):
            usual.append(value.defaults[name]())
        if all(signature(own) != signature(one) for one in usual):
            arguments.append(f"{name}={_code(own, imports)}")
    order = {"pool": 0, "selector": 1, "combiner": 2}
    arguments.sort(key=lambda text: order.get(text.partition("=")[0], 3))
    return _call(_name(type(value), imports), arguments)


def _name(value: Any, imports: set[str]) -> str:
    for path in (path for path, cls in stored_classes().items() if cls is value):
        family, _, name = path.rpartition(".")
        if getattr(getattr(ew, family, ew), name, None) is value:
            return f"ew.{path}"
    name, parts = value.__name__, value.__module__.split(".")
    for module in (".".join(parts[:n]) for n in range(1, len(parts) + 1)):
        if module != "__main__" and getattr(sys.modules.get(module), name, None) is value:
            imports.add(f"from {module} import {name}")
            return str(name)
    imports.add(f"# Define {name} here, as you did for the workbench.")
    return str(name)


def _call(name: str, arguments: list[str], brackets: str = "()") -> str:
    line = f"{name}{brackets[0]}{', '.join(arguments)}{brackets[1]}"
    if len(line) <= WIDTH - 20 and "\n" not in line:
        return line
    inside = "".join(f"\n{argument}," for argument in arguments).replace("\n", "\n    ")
    return f"{name}{brackets[0]}{inside}\n{brackets[1]}"
