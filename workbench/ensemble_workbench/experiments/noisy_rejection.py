"""Reject curves of models that learnt from few rows with many wrong labels."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..analysis.reject import reject_curve
from ..core.dataset import Dataset
from ..core.parts import check_count
from ..core.run import Run
from ..core.threads import one_blas_thread
from ..core.training import train
from ..study.comparison.candidates import as_models
from .refitting import damaged, with_test_third

STUDY = "an unsigned study of damaged training rows"
FEWEST_DECIDED = 30  # an accuracy on fewer decisions is not shown


@one_blas_thread()
def counts(
    X: Any,
    y: Any,
    methods: Mapping[str, Any] | list[str],
    *,
    noise: float = 0.3,
    deletion: float = 0.7,
    n_draws: int = 10,
    random_state: Any = 0,
) -> pd.DataFrame:
    """How many rows of a clean third are `decided`, and how many of them are `right`.

    Each draw splits the rows and damages the training part afresh. There is a row for each
    method, draw and threshold from 0 to 1, in steps of 0.01.
    """
    models, dataset, parts = as_models(methods), Dataset.of(X, y), {}
    for draw in range(check_count("n_draws", n_draws)):
        run = Run.of(random_state).branch(draw)
        source, test = with_test_third(dataset, run)
        rows = damaged(source, noise, deletion, run)
        for name, model in models.items():
            proba = train(model, rows, run, reseed=True).proba_of(test.rows)
            curve = reject_curve(proba, test.labels, dataset.classes, thresholds=101)
            right = (curve["decided"] * curve["accuracy"]).fillna(0).round().astype(int)
            parts[name, draw] = curve[["decided"]].assign(right=right)
    return pd.concat(parts, names=["method", "draw"]).sort_index()


def curves(counted: pd.DataFrame) -> pd.DataFrame:
    """By threshold, each method's `accuracy` and `decision_rate` in percent, over all draws."""
    total = counted.groupby(["threshold", "method"]).sum()
    decided, right = (total[name].unstack() for name in ("decided", "right"))
    shares = {
        "accuracy": right / decided.where(decided >= FEWEST_DECIDED),
        "decision_rate": decided / decided.iloc[0],
    }
    return 100 * pd.concat(shares, axis=1)


def peaks(counted: pd.DataFrame) -> pd.DataFrame:
    """Each method's most accurate threshold, the `rise` up to it, and the `fall` beyond it.

    A curve always falls after its own highest point. So the even draws choose the `peak`, and the
    odd ones measure the rise from threshold 0, and the fall to the end of their curve.
    """
    is_even = counted.index.get_level_values("draw") % 2 == 0
    if is_even.all():
        raise ValueError("It takes two draws or more: some to find a peak, and some to measure it.")
    choosing, measuring = (curves(counted[half])["accuracy"] for half in (is_even, ~is_even))
    peak = pd.DataFrame(choosing.where(measuring.notna())).idxmax()
    top = measuring.reindex(peak).to_numpy().diagonal()
    return pd.DataFrame(
        {"peak": peak, "rise": top - measuring.iloc[0], "fall": top - measuring.ffill().iloc[-1]}
    )
