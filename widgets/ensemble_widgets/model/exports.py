"""What can be taken away from the workbench, each as the bytes of a file."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import pandas as pd
from sklearn.base import clone

import ensemble_workbench as ew
from ensemble_workbench.analysis.reject import confidence_of
from ensemble_workbench.study.files import to_csv
from ensemble_workbench.study.new_rows import answers, read_new_rows, remember_file

from .experiment import to_json
from .scene import CURRENT, Scene
from .script import script
from .spec import FILE


def fitted_model(scene: Scene) -> Any:
    """Trained on every labelled row as it is, the test part included."""
    data = scene.data
    scene.report(0.5, f"Training on all {len(data.X):,} rows")
    model = clone(scene.model).fit(data.X, data.y, groups=data.groups)
    if scene.spec.data == FILE and data.task is not None:
        remember_file(model, data.task, dict(scene.spec.reading))
    return model


def _model(scene: Scene) -> bytes:
    with TemporaryDirectory() as folder:
        ew.save(fitted_model(scene), path := Path(folder, "model.ew"))
        return path.read_bytes()


def _predictions(scene: Scene) -> bytes:
    data, said = scene.data, scene.score.predictions()[CURRENT]
    lines = {"row": data.X.index[data.working].to_flat_index(), "label": data.y[data.working]}
    proba = scene.probabilities.add_prefix("probability_").reset_index(drop=True)
    table = pd.DataFrame(lines | {"prediction": said.to_numpy()}).join(proba)
    return to_csv(_with_threshold(table, scene)).encode()


def _with_threshold(table: pd.DataFrame, scene: Scene) -> pd.DataFrame:
    sure = confidence_of(table.filter(like="probability_").to_numpy())
    return table.assign(**{f"reaches_{scene.spec.threshold:g}": sure >= scene.spec.threshold})


def for_file(scene: Scene, file: str) -> bytes:
    """The fitted model's answers for the rows of another file, in their order."""
    model = fitted_model(scene)
    table = answers(model, read_new_rows(model, Path(file).expanduser()))
    return to_csv(_with_threshold(table, scene)).encode()


class Export(NamedTuple):
    label: str
    file: str
    about: str
    make: Callable[[Scene], bytes]


EXPORTS = {
    "code": Export(
        "Python script",
        "ensemble.py",
        "Rebuilds this ensemble and its score.",
        lambda scene: script(scene).encode(),
    ),
    "model": Export(
        "Fitted model",
        "model.ew",
        "Trained on all rows, with their own labels. For ew.load and the predict command.",
        _model,
    ),
    "predictions": Export(
        "Predictions",
        "predictions.csv",
        "For each working row, from the fold that did not train on it.",
        _predictions,
    ),
    "report": Export(
        "Report",
        "report.html",
        "The Compare panel's leaderboard with its tests, as one page.",
        lambda scene: scene.comparison.to_html().encode(),
    ),
    "experiment": Export(
        "Experiment",
        "experiment.json",
        "Every setting, to open again. It names the table, but holds no rows.",
        lambda scene: to_json(scene.spec).encode(),
    ),
}
