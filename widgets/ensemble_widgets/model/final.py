"""The score on the test set."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from ensemble_workbench.core.damage import damage
from ensemble_workbench.data.duplicates import count_duplicates
from ensemble_workbench.data.encoding.labels import positions

from .code import code_of
from .engine import dataset_of, fit
from .field_groups import FILE, Source
from .holdout_log import Evaluation, FinalScore, HoldoutLog
from .interval import bootstrap_interval
from .scene import Scene

TRAINING = ("reading", "groups", "time_order", "jitter", "noise", "deletion")


def score_test_set(scene: Scene) -> FinalScore:
    """Train on all the working rows, score the test set, and log that evaluation."""
    data, spec = scene.data, scene.spec
    if not len(data.test):
        raise ValueError("No test set was set aside. Choose one in the Data panel.")
    scene.progress(0.5, "Training on all the working rows")
    damage_options = {"noise": spec.noise, "deletion": spec.deletion, "random_state": spec.seed}
    kept, labels = damage(data.y[data.working], **damage_options)
    X, _, groups = data.part(data.working[kept])
    model = fit(scene.classifier, dataset_of(spec, X, labels, groups))
    X_test, truth, units = data.part(data.test)
    own, proba = model.predict_proba(X_test), np.zeros((len(truth), len(data.classes)))
    proba[:, positions(model.classes_, data.classes)] = own
    predicted = positions(np.asarray(model.labels_from(own)), data.classes)
    truth, answered = positions(truth, data.classes), ~scene.abstains_on(proba)
    if units is None and count_duplicates(data.originals):
        units = data.originals[data.test]  # duplicate rows are not independent evidence
    score_of = partial(scene.objective.score, spec.metric, truth, proba, predicted)
    if np.isnan(score := score_of()):
        raise ValueError("The test set lacks a class that this metric needs. Choose a larger one.")
    if spec.metric == "accuracy" and units is None:
        ends = binomtest(int((truth == predicted).sum()), len(truth)).proportion_ci(method="wilson")
    else:
        ends = bootstrap_interval(score_of, len(truth), units)
    low, high = map(float, ends)
    final = FinalScore(
        score,
        low,
        high,
        n_rows=len(truth),
        n_used=_n_used(scene),
        n_answered=int(answered.sum()),
        n_right=int((predicted == truth)[answered].sum()),
    )
    scene.engine.holdout_log |= HoldoutLog((Evaluation(*_table(scene), *_digests(scene), final),))
    return final


def recorded_final_score(scene: Scene) -> FinalScore | None:
    wanted = _digests(scene)
    looks = scene.engine.holdout_log.looks
    return next((one.final for one in looks[::-1] if (one.ensemble, one.setting) == wanted), None)


def n_evaluations(scene: Scene) -> int:
    return scene.engine.holdout_log.n_evaluations(*_table(scene))


def _table(scene: Scene) -> tuple[str, str, str]:
    spec, task = scene.spec, scene.data.task
    name = Path(spec.file or "").name if spec.data == FILE else spec.data
    return name, scene.engine.tables.contents(spec), "" if task is None else str(task.y.name)


def _digests(scene: Scene) -> tuple[str, str]:
    """One digest of all that determines the fitted model, and one of the test set and metric."""
    spec, default = scene.spec, Source()
    # Defaults are left out, so that a later version's new settings change no digest.
    training = {
        name: value for name in TRAINING if (value := getattr(spec, name)) != getattr(default, name)
    }
    code, columns = code_of(scene.exported_model, set()), scene.data.X.columns.tolist()
    goal = [value for value in (spec.positive, spec.costs) if value not in (None, ())]
    parts = (
        (code, columns, training, scene.menu.stamp),
        (_table(scene)[1:], spec.metric, spec.test_share, *goal),
    )
    ensemble, setting = (sha256(repr(one).encode()).hexdigest()[:16] for one in parts)
    return ensemble, setting


def _n_used(scene: Scene) -> int:
    """How many of the test rows an earlier split has cross-validated, for the same target."""
    tables, data, (_, contents, target) = scene.engine.tables, scene.data, _table(scene)
    tested = data.ids.index[data.test]
    used = np.zeros(len(tested), bool)
    for split in scene.engine.holdout_log.splits:
        if split.contents == contents:
            with suppress(ValueError):  # another table from Python may lack those columns
                then = tables.data(replace(scene.source, **split.settings))
                if then.task is None or str(then.task.y.name) == target:
                    used |= tested.isin(then.ids.index[then.working])
    return int(used.sum())
