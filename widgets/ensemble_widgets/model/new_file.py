"""The model that is trained on all rows, and its predictions for another file."""

from typing import Any

import pandas as pd

from ensemble_workbench.data.unfamiliar import unchecked
from ensemble_workbench.persistence.new_rows import NewRows, Predictions, answers, remember_file

from .engine import fit
from .field_groups import FILE
from .scene import Scene
from .tables import beside, file_version, with_lines


def fitted_model(scene: Scene) -> Any:
    """The exported model, fitted on every labelled row, including the test set."""
    data, engine, model = scene.data, scene.engine, scene.exported_model

    def train() -> Any:
        scene.progress(0.5, f"Training on all {len(data.X):,} rows")
        fitted = fit(model, engine.all_rows(scene.source, scene.model))
        if scene.spec.data == FILE and data.task is not None:
            remember_file(fitted, data.task)
        return fitted

    return engine.latest("fitted model", engine.key(scene.source, model), train)


def predict_new_file(scene: Scene, reasons: int = 0) -> Predictions:
    model, new = _read(scene)
    copied = new.find_columns(scene.spec.include)

    def predict() -> pd.DataFrame:
        doing = f"Predicting {len(new.features):,} rows"
        scene.progress(0.8, doing + ", and finding the reasons" * bool(reasons))
        with unchecked():
            return answers(model, new.features, reasons)

    found = predict() if reasons else scene.engine.latest("answers", new, predict)
    return new.beside(found, copied)


def first_reasons(scene: Scene, n_rows: int) -> pd.DataFrame:
    """The reasons for the first rows. Those of a whole file may take minutes."""
    (model, new), n_reasons = _read(scene), scene.spec.reasons
    parts: list[pd.DataFrame] = scene.engine.latest("reasons", (new, n_reasons), list)
    if (done := sum(map(len, parts))) < n_rows:
        with unchecked():
            found = answers(model, new.features.iloc[done:n_rows], n_reasons)
        parts.append(found.filter(regex=r"^reason_\d+$"))
    return pd.concat(parts, ignore_index=True)


def as_lines(predictions: Predictions) -> pd.DataFrame:
    return beside(with_lines(predictions.ids, predictions.lines), predictions.answers)


def _read(scene: Scene) -> tuple[Any, NewRows]:
    """The fitted model, and the new file as it was read for that model."""
    spec = scene.spec
    if not spec.new_file:
        raise ValueError("Choose a file to predict.")
    version = file_version(spec.new_file)
    model = fitted_model(scene)

    def read() -> NewRows:
        scene.progress(0.7, f"Reading {spec.new_file}")
        return NewRows.read(model, version[0], **dict(spec.new_reading))

    return model, scene.engine.latest("new rows", (model, version, spec.new_reading), read)
