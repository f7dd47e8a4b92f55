"""Troika against stacking and StackingC, on whole tables and as the classes grow in number."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ....catalogue import make
from ....core.run import Run
from ....core.splits import Fold
from ....data.datasets.bundled import load_dataset
from ....learners import C45, Logistic
from ....typing import Array
from ..experiment import accuracies, gain
from ..protocol import Protocol
from ..suite import MULTICLASS

protocol = Protocol(__name__, "Troika")

RIVALS = ("stackingc", "stacking-mlr", "stacking")
PAIRWISE, MOST_PAIRWISE = "troika, pairwise members", 10  # it trains a pool for every pair
STIFF = "troika, C=1"
COUNTS = (2, 3, 5, 9, 16, 26)
TRAINING_ROWS, TEST_ROWS = 40, 100  # of each letter
MENAHEM = "Menahem, Rokach & Elovici (2009)"


@protocol.on_tables(MULTICLASS)
def binarization(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Both schemes, with the default learner and with C4.5, which stands in for a rule learner."""
    methods = {
        f"{scheme} {name}": make("class-binarization", scheme=scheme, learner=learner)
        for name, learner in {"logistic": Logistic(), "C4.5": C45()}.items()
        for scheme in ("ovo", "ova")
    }
    return accuracies(X, y, methods, cv=5)


@protocol.on_tables()
def tables(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Accuracy over the five default members. The paper's stacking may be either of ours."""
    methods = {id: make(id) for id in ("troika", *RIVALS)}
    if 2 < y.nunique() <= MOST_PAIRWISE:
        methods[PAIRWISE] = make("troika", base_binarization="ovo")
    return accuracies(X, y, methods, cv=5).reindex(["troika", *RIVALS, PAIRWISE])


def some_classes(y: Array, n_classes: int, seed: int) -> Fold:
    """Training and test rows of random classes. Under one seed, more classes only add to fewer."""
    rng = Run.of(seed).generator()
    classes = rng.permutation(np.unique(y))[:n_classes]
    rows = [rng.permutation(np.flatnonzero(y == c)) for c in classes]
    return (
        np.concatenate([own[:TRAINING_ROWS] for own in rows]),
        np.concatenate([own[TRAINING_ROWS:][:TEST_ROWS] for own in rows]),
    )


@protocol.on_draws(30, "draws of letters")
def letters(seed: int) -> dict[str, float]:
    """Accuracy on 2 to 26 random letters, where nothing but the number of classes changes."""
    X, labels = load_dataset("letter")
    y, stiff = labels.to_numpy(str), Logistic(standardise=False)
    methods = {id: make(id) for id in ("troika", *RIVALS)}
    methods[STIFF] = make("troika", specialist=stiff, meta_learner=stiff, super_learner=stiff)
    found: dict[Any, float] = {}
    for count in COUNTS:
        train, test = some_classes(y, count, seed)
        rows = np.append(train, test)
        fold = tuple(np.split(np.arange(len(rows)), [len(train)]))
        scores = accuracies(X.iloc[rows], y[rows], methods, cv=[fold])
        found |= scores.add_suffix(f" at {count}").to_dict()
    return found


def _lead(results: pd.DataFrame, first: str, rival: str) -> pd.DataFrame:
    """Draws by numbers of classes, from the results of `letters`."""
    return pd.DataFrame(
        {n: results[f"{first} at {n}"] - results[f"{rival} at {n}"] for n in COUNTS}
    )


def lead_by_classes(results: pd.DataFrame, rival: str) -> pd.DataFrame:
    """Each method's mean lead over a rival at each number of letters, as `line_plot` takes it."""
    others = [name for name in ("troika", STIFF, *RIVALS) if name != rival]
    means = {name: _lead(results, name, rival).mean() for name in others}
    return pd.DataFrame(means).rename_axis("Classes")


def _mean_lead(results: pd.DataFrame) -> pd.DataFrame:
    """Troika's lead over each rival, as a mean over 3 to 26 letters."""
    means = {
        rival: _lead(results, "troika", rival).drop(columns=2).mean(axis=1) for rival in RIVALS
    }
    return pd.DataFrame(means).add_prefix("for troika against ")


def _growth(first: str, *rivals: str) -> Callable[[pd.DataFrame], pd.DataFrame]:
    """Define effects as how much a lead grows from 2 classes to 26, along its regression line."""
    centred = np.array(COUNTS) - np.mean(COUNTS)
    contrast = centred / (centred @ centred) * np.ptp(COUNTS)
    return lambda results: pd.DataFrame(
        {
            f"of growth from 2 to 26 classes, for {first} against {rival}": (
                _lead(results, first, rival) @ contrast
            )
            for rival in rivals
        }
    )


protocol.claim(
    "one-against-one",
    "class-binarization",
    "One against one, which avoids skewed targets, is more accurate than one against all.",
    binarization,
    lambda results: pd.concat(
        [gain(f"ovo {name}", f"ova {name}")(results) for name in ("logistic", "C4.5")], axis=1
    ),
    source="Fürnkranz (2002)",
)
protocol.claim(
    "troika",
    "troika",
    "With more than two classes, Troika is more accurate than StackingC and stacking.",
    tables,
    gain("troika", *RIVALS),
    source=MENAHEM,
    tables=MULTICLASS,
)
protocol.claim(
    "pairwise",
    "troika",
    "With members trained pair by pair, Troika is more accurate than StackingC and stacking.",
    tables,
    gain(PAIRWISE, *RIVALS),
    source=MENAHEM,
    tables=MULTICLASS,
)
protocol.claim(
    "letters",
    "troika",
    "With 3 to 26 letters, Troika is more accurate than StackingC and stacking.",
    letters,
    _mean_lead,
    source=MENAHEM,
)
protocol.claim(
    "growth",
    "troika",
    "Troika's lead over StackingC and stacking grows with the number of classes.",
    letters,
    _growth("troika", *RIVALS),
    source=MENAHEM,
)
protocol.claim(
    "mlr-weakens",
    ["stacking-mlr", "stackingc"],
    "Stacking with MLR falls behind StackingC as the classes grow in number.",
    letters,
    _growth("stackingc", "stacking-mlr"),
    source="Seewald (2002)",
)
