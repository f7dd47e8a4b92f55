"""The workbench's exports, each as the bytes of a file."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd

import ensemble_workbench as ew
from ensemble_workbench.utils.files import to_csv

from .experiment import SUFFIX, Experiment
from .new_file import as_lines, fitted_model, predict_new_file
from .scene import Scene
from .script import script
from .tables import beside


def _model(scene: Scene) -> bytes:
    model = fitted_model(scene)
    scene.progress(0.9, "Writing the model")
    with TemporaryDirectory() as folder:
        ew.save(model, path := Path(folder, "model.ew"))
        return path.read_bytes()


def _predictions(scene: Scene) -> bytes:
    data, record = scene.data, scene.out_of_fold
    predictions = pd.Series(data.classes[record.predicted], dtype=object)
    columns = {
        "repeat": record.repeat + 1,
        "label": data.y[record.row],
        "prediction": predictions.mask(scene.abstains_on(record.proba)),
    }
    proba = pd.DataFrame(record.proba, columns=data.classes).add_prefix("probability_")
    lines = pd.DataFrame(columns).iloc[:, int(record.n_repeats == 1) :].join(proba)
    table = beside(data.ids.iloc[record.row].reset_index(drop=True), lines)
    return to_csv(table.iloc[np.lexsort([record.repeat, record.row])]).encode()


def _assessment(scene: Scene) -> bytes:
    data, record, inspection = scene.data, scene.out_of_fold, scene.default_inspection
    scene.progress(0.5, "Measuring the importance of the columns")
    names = data.ids.iloc[record.row, 0]
    notes = [
        f"The model is {scene.title()}. It was tested by cross-validation, so each row was "
        "predicted by a model that had not trained on it."
    ]
    if record.n_repeats > 1:
        notes.append(f"Each row is counted once in each of {record.n_repeats} repeats.")
    if scene.spec.cutoff is not None:
        notes.append(
            "The threshold was set by hand on these rows, which may make it look too good."
        )
    elif len(set(scene.thresholds)) > 1:
        notes.append("Each fold learnt its own threshold. Their mean is shown.")
    if scene.spec.abstain:
        notes.append("The exported model also abstains when unsure. Here every row is answered.")
    importances = f"The columns' importance is that of one fold. {inspection.importances_note()}"
    report = replace(
        scene.assessment,
        table=data.X.iloc[record.row].set_axis(pd.Index(names)),
        importances=inspection.importances(),
        source=f"{scene.assessment.about_intervals} {importances}",
        target=None if data.task is None else str(data.task.y.name),
        notes=notes,
    )
    return report.to_html().encode()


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
        "Trained on all rows, the test set too, with their own labels.",
        _model,
    ),
    "predictions": Export(
        "Predictions",
        "predictions.csv",
        "For each working row, from the fold that did not train on it.",
        _predictions,
    ),
    "new-predictions": Export(
        "Predictions for the new file",
        "new-predictions.csv",
        "From the fitted model, for the file chosen in the Predict panel.",
        lambda scene: to_csv(as_lines(predict_new_file(scene, scene.spec.reasons))).encode(),
    ),
    "assessment": Export(
        "Model report",
        "model-report.html",
        "The Decision panel's measures, curves and worst mistakes, as one page.",
        _assessment,
    ),
    "report": Export(
        "Comparison report",
        "report.html",
        "The Compare panel's leaderboard with its tests, as one page.",
        lambda scene: scene.comparison.to_html().encode(),
    ),
    "experiment": Export(
        "Experiment",
        f"experiment{SUFFIX}",
        "Every setting and pin, to open again. It names the table, but holds no rows.",
        lambda scene: Experiment(scene.spec, scene.engine.holdout_log).to_bytes(),
    ),
}
