"""What happens to ensembles when training rows are few, or their labels are wrong."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ..analysis import q_statistic
from ..core.damage import stratified
from ..core.dataset import Dataset
from ..core.parts import check_count
from ..core.run import Run
from ..core.threads import one_blas_thread
from ..core.training import train
from ..ensemble import Ensemble
from ..learners import NearestMean
from ..pools import AdaBoost, Bagging
from ..study.comparison.candidates import as_models
from .refitting import as_learner, damaged, votes, with_test_third


@one_blas_thread()
def noise_study(
    X: Any,
    y: Any,
    methods: Iterable[str] | Mapping[str, Any] = ("bagging", "adaboost"),
    *,
    noise: Any = (0, 0.1, 0.2, 0.3, 0.4),
    deletion: Any = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
    n_repeats: int = 3,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> pd.DataFrame:
    """Measure how methods cope with wrong labels and with few training rows.

    Every method is refitted on damaged training rows, and scored on a clean third of the table.

    Parameters
    ----------
    X : array-like or DataFrame of shape (n_samples, n_features)
        The rows.
    y : array-like of shape (n_samples,)
        The class labels.
    methods : list of str, or dict, default=("bagging", "adaboost")
        Catalogue ids, or a dict from names to ids or classifiers.
    noise : array-like, default=(0, 0.1, 0.2, 0.3, 0.4)
        The shares of the training rows that get a wrong label.
    deletion : array-like, default=(0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
        The shares of the training rows that are deleted.
    n_repeats : int, default=3
        The number of random splits.
    n_jobs : int or None, default=None
        The number of threads. It never changes the result.
    random_state : int, RandomState instance or None, default=0
        The seed of every random choice.

    Returns
    -------
    DataFrame
        The number of training `rows` and the `accuracy`, for each `repeat`, `noise`, `deletion` and
        `method`.

    References
    ----------
    Dietterich (2000).
    """
    models, dataset, run = as_models(methods), Dataset.of(X, y), Run.of(random_state, n_jobs)

    def trial(level: tuple[int, float, float]) -> list[dict[str, Any]]:
        repeat, flipped, deleted = level
        branch = run.branch(repeat)
        source, test = with_test_third(dataset, branch)
        rows = damaged(source, flipped, deleted, branch)
        facts = {"repeat": repeat, "noise": flipped, "deletion": deleted}
        return [
            facts
            | {
                "method": name,
                "rows": len(rows),
                "accuracy": (votes(model, rows, test.rows, branch) == test.y).mean(),
            }
            for name, model in models.items()
        ]

    repeats = range(check_count("n_repeats", n_repeats))
    levels = list(product(repeats, np.atleast_1d(noise).tolist(), np.atleast_1d(deletion).tolist()))
    return pd.DataFrame([result for results in run.map(trial, levels) for result in results])


@one_blas_thread()
def sample_size_study(
    X: Any,
    y: Any,
    learner: Any = None,
    *,
    sizes: Iterable[int] | None = None,
    n_members: int = 50,
    n_repeats: int = 10,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> pd.DataFrame:
    """Compare a single model, bagging and boosting on training sets of growing size.

    All are tested on one fixed third of the rows.

    Parameters
    ----------
    X : array-like or DataFrame of shape (n_samples, n_features)
        The rows.
    y : array-like of shape (n_samples,)
        The class labels.
    learner : classifier or str, default=None
        The base learner, or a catalogue id. None means the nearest mean.
    sizes : list of int, default=None
        The sizes of the training sets. None means six sizes, from the number of columns up to all
        the rows that are not tested.
    n_members : int, default=50
        The size of the two ensembles.
    n_repeats : int, default=10
        The number of training sets of each size.
    n_jobs : int or None, default=None
        The number of threads. It never changes the result.
    random_state : int, RandomState instance or None, default=0
        The seed of every random choice.

    Returns
    -------
    DataFrame
        The `error` and the members' mean Q statistic, `q`, for each `size`, `repeat` and `method`.

    References
    ----------
    Skurichina et al. (2002).
    """
    learner = NearestMean() if learner is None else as_learner(learner)
    run = Run.of(random_state, n_jobs)
    source, test = with_test_third(Dataset.of(X, y), run)
    if sizes is None:
        least = min(max(source.rows.matrix.shape[1], 2 * len(source.classes)), len(source))
        sizes = np.unique(np.geomspace(least, len(source), 6).round().astype(int)).tolist()
    sizes = [check_count("Each size", size, 2) for size in sizes]
    if max(sizes) > len(source):
        raise ValueError(f"Only {len(source):,} rows are left for training, not {max(sizes):,}.")
    models = {
        "single": learner,
        "bagging": Ensemble(pool=Bagging(learner, n_members=n_members)),
        "boosting": Ensemble(pool=AdaBoost(learner, n_members=n_members)),
    }

    def trial(level: tuple[int, int]) -> list[dict[str, Any]]:
        size, repeat = level
        branch = run.branch(repeat)
        rows, results = source.take(stratified(source.y, size, branch)), []
        for name, model in models.items():
            fitted, q = train(model, rows, branch, reseed=True), np.nan
            if name != "single" and isinstance(fitted, Ensemble):
                q = q_statistic(fitted.members_.outputs(test.rows), test.labels)
            error = (fitted.votes_of(test.rows) != test.y).mean()
            results.append({"size": size, "repeat": repeat, "method": name, "error": error, "q": q})
        return results

    levels = list(product(sizes, range(check_count("n_repeats", n_repeats))))
    return pd.DataFrame([result for results in run.map(trial, levels) for result in results])
