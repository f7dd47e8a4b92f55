"""The reject option: reject curves under strain, and thresholds that keep a floor."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.frozen import FrozenEstimator

from ....analysis.reject import reject_curve
from ....catalogue import make
from ....core.dataset import Dataset
from ....core.run import Run
from ....data.datasets.bundled import load_dataset
from ... import noisy_rejection
from ...noisy_rejection import STUDY
from ...refitting import with_test_third
from ..experiment import accuracies, gain
from ..protocol import Protocol
from ..reshaping import columns_like

protocol = Protocol(__name__, "The reject option")

# The study does not describe its bagging, so there are two: WEKA's default, and ours.
MODELS = {
    "one REPTree": make("reptree"),
    "bagged REPTrees": make("bagging", learner=make("reptree"), n_members=10, voting="soft"),
    "bagged full trees": make("bagging"),
}
N_SPLITS = 10
DECISION_RATE = 0.7


@protocol.on_tables()
def damaged(X: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    """The study's damage: 70% of the training rows are deleted, and 30% of the rest mislabelled.

    Of 30 draws, half find each curve's peak, and half measure the rise to it and the fall after it.
    """
    peaks = noisy_rejection.peaks(noisy_rejection.counts(X, y, MODELS, n_draws=30))
    return {f"{what}, {name}": peaks[what][name] for what in peaks for name in MODELS}


@protocol.on_tables()
def undamaged(X: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    """Bagged trees with no threshold, and with one of 0.8."""
    counts = noisy_rejection.counts(X, y, ["bagging"], noise=0, deletion=0, n_draws=N_SPLITS)
    curves = noisy_rejection.curves(counts)
    return {
        "no threshold": curves["accuracy", "bagging"][0],
        "a threshold of 0.8": curves["accuracy", "bagging"][0.8],
        "rows decided": curves["decision_rate", "bagging"][0.8],
    }


@protocol.on_tables()
def floors(X: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    """By how much new rows exceed a floor that the plain threshold met on held-out rows.

    A floor that is met with no threshold would prove nothing, so that on the accuracy asks for half
    of the table's usual error.
    """
    usual = accuracies(X, y, ["bagging"]).iloc[0] / 100
    targets = {"accuracy": (1 + usual) / 2, "decision_rate": DECISION_RATE}
    dataset = Dataset.of(X, y)
    excess: dict[str, list[float]] = {name: [] for name in targets}
    for seed in range(N_SPLITS):
        old, new = (part.rows.index for part in with_test_third(dataset, Run.of(seed)))
        for name, floor in targets.items():
            model = make("reject-target", confidence=None, random_state=seed)
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*(cannot be met|never predicts)")
                model.set_params(**{f"min_{name}": floor}).fit(X.iloc[old], y.iloc[old])
            met = _delivered(model, X.iloc[new], y.iloc[new])[name] if model.met_ else np.nan
            excess[name].append(met - 100 * floor)
    return {name: pd.Series(values).mean() for name, values in excess.items()}


@protocol.on_draws(40)
def promises(seed: int) -> dict[str, float]:
    """A floor of 90% on the telescope table, with and without a confidence level.

    The model and the threshold get 2,000 rows each, and 5,000 others test them. It illustrates,
    and has no claim.
    """
    X, y = load_dataset("magic")
    rows = np.random.default_rng(seed).permutation(len(y))[:9000]
    training, held, new = ((X.iloc[part], y.iloc[part]) for part in np.split(rows, [2000, 4000]))
    frozen = FrozenEstimator(make("bagging", random_state=seed).fit(*training))
    found: dict[str, float] = {}
    for name, level in {"plain threshold": None, "95% confidence": 0.95}.items():
        model = make("reject-target", estimator=frozen, min_accuracy=0.9, confidence=level)
        delivered = _delivered(model.fit(*held), *new)
        found |= {f"{what}, {name}": value for what, value in delivered.items()}
    return found


def _delivered(model: Any, X: pd.DataFrame, y: pd.Series) -> pd.Series:
    curve = reject_curve(model.predict_proba(X), y, model.classes_, thresholds=[model.threshold_])
    return 100 * curve[["accuracy", "decision_rate"]].iloc[0]


def measure(results: pd.DataFrame, what: str) -> pd.DataFrame:
    """One measurement of every model, as `dot_plot` takes it."""
    return columns_like(results, what + ", {}").T


def _column(name: str, label: str) -> Callable[[pd.DataFrame], pd.Series]:
    return lambda results: results[name].rename(label)


def _later_peak(name: str) -> Callable[[pd.DataFrame], pd.DataFrame]:
    return lambda results: gain(name, "one REPTree")(measure(results, "peak").T)


for key, name in zip(("tree", "reptrees", "full-trees"), MODELS, strict=True):
    ids = ["reject-curve", "reptree" if key == "tree" else "bagging"]
    protocol.claim(
        f"rise-{key}",
        ids,
        f"With few and noisy rows, the accuracy of {name} rises with the threshold at first.",
        damaged,
        _column(f"rise, {name}", f"gained by {name} up to the peak"),
        source=STUDY,
    )
    protocol.claim(
        f"fall-{key}",
        ids,
        f"Beyond a peak, the accuracy of {name} falls again.",
        damaged,
        _column(f"fall, {name}", f"lost by {name} after the peak"),
        source=STUDY,
    )
    if key != "tree":
        protocol.claim(
            f"peak-{key}",
            "reject-curve",
            f"The peak of {name} lies at a higher threshold than that of one REPTree.",
            damaged,
            _later_peak(name),
            unit="in threshold",
            margin=0.05,
            source=STUDY,
        )
protocol.claim(
    "trade-off",
    "reject-option",
    "Deciding fewer rows raises the accuracy on those that are decided.",
    undamaged,
    gain("a threshold of 0.8", "no threshold"),
    source="Chow (1970)",
)
for name in ("accuracy", "decision rate"):
    protocol.claim(
        f"floor-{name.replace(' ', '-')}",
        "reject-target",
        f"A floor on the {name} carries over to new rows, on average.",
        floors,
        _column(name.replace(" ", "_"), f"of {name} above the floor"),
        expect="no worse",
        source=STUDY,
    )
