"""K nearest oracles (KNORA), among the features and among output profiles."""

import pandas as pd
from sklearn.model_selection import StratifiedShuffleSplit

from ....catalogue import make
from ....data.datasets.bundled import load_dataset
from ....learners import SVM, Neighbours
from ....pools import Bagging, RandomSubspace
from ...selection_trials import whole_pool
from ..experiment import accuracies, gain
from ..protocol import Protocol
from ..reshaping import curves
from ..suite import TWO_CLASSES

protocol = Protocol(__name__, "Nearest oracles")

KNORAS = ("knora-e", "knora-e-w", "knora-u", "knora-u-w")
ONE_MEMBER = ("ola", "lca", "a-priori", "a-posteriori")
SIZES = (1, 2, 3, 5, 7, 10, 15, 20, 30)  # of the region
NOISE = (0, 10, 20, 30)  # in percent of the training rows
KO, BATISTA = "Ko, Sabourin & Britto (2008)", "Batista et al. (2011)"


@protocol.on_draws(40, "splits")
def digits(seed: int) -> pd.Series:
    """The authors' pool: 100 nearest-neighbour classifiers, each on a quarter of the features.

    The bundled digits stand in for theirs. Each draw has its own split and its own pool, so the
    intervals are about this one table. The claims are judged at the default of 7 neighbours.
    """
    pool = RandomSubspace(Neighbours(k=1), n_members=100, n_features=16)
    models = {id: make(id, pool=pool) for id in (*KNORAS, *ONE_MEMBER, "ga-selection")}
    models |= {
        f"{id} at {k}": make(id, pool=pool, selector__region__k=k)
        for id in ("knora-e", "knora-u")
        for k in SIZES
    }
    split = StratifiedShuffleSplit(1, test_size=1 / 3, random_state=seed)
    models["the vote"] = whole_pool(pool)
    X, y = load_dataset("digits")
    return accuracies(X, y, models, cv=split, random_state=seed)


@protocol.on_tables()
def noise(X: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    """Fifty bagged trees, with more and more wrong labels. It illustrates, and has no claim."""
    models = {id: make(id, pool=Bagging()) for id in ("knora-e", "knora-u")}
    models["the vote"] = whole_pool(Bagging())
    return {
        f"{name} at {share}": accuracy
        for share in NOISE
        for name, accuracy in accuracies(X, y, models, cv=3, noise=share / 100).items()
    }


@protocol.on_tables(TWO_CLASSES, max_rows=600)
def svms(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """The authors' 100 SVMs on random subspaces. Tables of two classes stand in for signatures."""
    pool = RandomSubspace(SVM(), n_members=100)
    ids = ("op-eliminate", "op-union", "knop", "knora-e", "knora-u")
    models = {id: make(id, pool=pool) for id in ids}
    return accuracies(X, y, models | {"the vote": whole_pool(pool)}, repeats=2)


def by_size(results: pd.DataFrame) -> pd.DataFrame:
    """The mean accuracy on the digits at each size of the region, as `line_plot` takes it."""
    means = curves(results, "Neighbours, k", numeric=True)
    return means.assign(**{"the vote": results["the vote"].mean()})


def by_noise(results: pd.DataFrame) -> pd.DataFrame:
    """The mean accuracy at each share of wrong labels, as `line_plot` takes it."""
    return curves(results, "Wrong labels, %", numeric=True)


protocol.claim(
    "over-one",
    ["knora-e", *ONE_MEMBER],
    "On digits, KNORA-E beats the rules that trust one member.",
    digits,
    gain("knora-e", *ONE_MEMBER),
    source=KO,
)
protocol.claim(
    "over-union",
    ["knora-e", "knora-u"],
    "On digits, KNORA-E beats KNORA-U.",
    digits,
    gain("knora-e", "knora-u"),
    source=KO,
)
protocol.claim(
    "over-genetic",
    ["knora-e", "ga-selection"],
    "On digits, KNORA-E beats genetic selection.",
    digits,
    gain("knora-e", "ga-selection"),
    source=KO,
)
for id, name in {"knora-e-w": "KNORA-E", "knora-u-w": "KNORA-U"}.items():
    protocol.claim(
        id,
        id,
        f"On digits, {name} with distance weights does not overtake plain KNORA-E.",
        digits,
        gain("knora-e", id),
        expect="no worse",
        margin=0.5,
        source=KO,
    )
for id, name in {"ola": "OLA", "a-priori": "a priori selection"}.items():
    protocol.claim(
        f"genetic-over-{id}",
        ["ga-selection", id],
        f"On digits, genetic selection beats {name}.",
        digits,
        gain("ga-selection", id),
        source=KO,
    )
for id in ("op-eliminate", "op-union"):
    protocol.claim(
        id,
        id,
        f"With SVMs, {id.upper()} beats both KNORA rules and the vote.",
        svms,
        gain(id, "knora-e", "knora-u", "the vote"),
        source=BATISTA,
    )
protocol.claim(
    "op-order",
    ["op-eliminate", "op-union"],
    "With SVMs, OP-ELIMINATE beats OP-UNION.",
    svms,
    gain("op-eliminate", "op-union"),
    source=BATISTA,
)
