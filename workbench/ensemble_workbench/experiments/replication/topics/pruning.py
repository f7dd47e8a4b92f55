"""Pruning a boosted ensemble, choosing members while they are made, and a team for each label."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score

from ....catalogue import make
from ....data.datasets.bundled import load_dataset
from ....ensemble import Ensemble
from ....learners import C45, NaiveBayes, Tree
from ....pools import AdaBoost, Prefit, RandomSubspace
from ....selectors import HSM
from ...selection_trials import accuracies_and_sizes, whole_pool
from ..experiment import gain
from ..protocol import Protocol

protocol = Protocol(__name__, "Pruning, and choosing while building")
GENETIC = "Altınçay (2004)"  # noqa: RUF001


@protocol.on_tables()
def kappa(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """50 rounds of AdaBoost cut to a quarter, by kappa or by stopping early, on the same rows.

    The deep trees are the authors' C4.5, boosted by resampling.
    """
    methods = {}
    for kind, learner in {"deep": C45(), "shallow": Tree(max_depth=3)}.items():
        whole, short = (AdaBoost(learner, n_members=n, resample=kind == "deep") for n in (50, 12))
        methods[f"all {kind}"] = Ensemble(pool=whole)
        methods[f"pruned {kind}"] = make("kappa-pruning", pool=whole)
        methods[f"first 12 {kind}"] = Ensemble(pool=short)
    return accuracies_and_sizes(X, y, methods, cv=3)


@protocol.on_tables()
def subspaces(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Naive Bayes on 50 random halves of the features. All three train on the same two thirds."""
    all_features = RandomSubspace(NaiveBayes(), n_members=1, n_features=1.0)
    methods = {
        "asdm": make("asdm", max_trials=50),
        "best subspace": make("single-best", pool=RandomSubspace(NaiveBayes(), n_members=50)),
        "all features": whole_pool(all_features),
    }
    return accuracies_and_sizes(X, y, methods)


@protocol.on_tables()
def resamples(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Seven members each. The search holds a third of the rows out, and so does "adaboost"."""
    boosted = AdaBoost(Tree(), n_members=7, resample=True)
    methods = {
        "ga-boosting": make("ga-boosting"),
        "evolved trees": make("ga-boosting", learners=[Tree()]),
        "adaboost": whole_pool(boosted),
        "adaboost on all rows": Ensemble(pool=boosted),
    }
    return accuracies_and_sizes(X, y, methods)


@protocol.on_draws(40, "generated tables")
def labels(seed: int) -> dict[str, float]:
    """Macro F, in %, of ten trees. Training, choosing and testing each get 300 rows."""
    tables = load_dataset("multilabel", n_rows=900, random_state=seed)
    X, Y = (np.split(np.asarray(table), 3) for table in tables)
    forest = RandomForestClassifier(10, min_samples_leaf=5, random_state=seed)
    trees = forest.fit(X[0], Y[0]).estimators_
    model = HSM(pool=Prefit(trees)).fit(X[1], Y[1])
    scores = np.array([[label[:, 1] for label in tree.predict_proba(X[2])] for tree in trees])
    predictions = {
        "the whole pool": scores.mean(axis=0).T >= 0.5,
        "the shared subset": scores[model.trace_.subsets[0]].mean(axis=0).T >= 0.5,
        "hsm": model.predict(X[2]),
    }
    return {name: 100 * f1_score(Y[2], one, average="macro") for name, one in predictions.items()}


for depth in ("deep", "shallow"):
    protocol.claim(
        f"kappa-{depth}",
        "kappa-pruning",
        f"Boosted {depth} trees can be cut to a quarter with little loss.",
        kappa,
        gain(f"pruned {depth}", f"all {depth}"),
        source="Margineantu & Dietterich (1997)",
        expect="no worse",
        margin=2,
    )
protocol.claim(
    "asdm",
    "asdm",
    "ASDM beats the best single classifier on a feature subset.",
    subspaces,
    gain("asdm", "best subspace"),
    source="Shi & Lv (2008)",
)
protocol.claim(
    "resamples",
    "ga-boosting",
    "Evolved resamples beat AdaBoost's, when the members train on equally many rows.",
    resamples,
    gain("evolved trees", "adaboost"),
    source=GENETIC,
)
protocol.claim(
    "learners",
    "ga-boosting",
    "Evolving the type of learner beats evolving the resamples alone.",
    resamples,
    gain("ga-boosting", "evolved trees"),
    source=GENETIC,
)
for key, rival in {"hsm-shared": "the shared subset", "hsm-pool": "the whole pool"}.items():
    protocol.claim(
        key,
        "hsm",
        f"A subset for each label beats {rival} in macro F.",
        labels,
        gain("hsm", rival),
        source="Pillai et al. (2011)",
    )
