"""Dynamic classifier selection: the locally best member answers alone."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ....catalogue import make
from ....combiners import MajorityVote, MaxRule, ProductRule, SumRule
from ....core.clustering import k_means
from ....core.dataset import Dataset
from ....core.parts import parameters
from ....core.roles import Pool
from ....core.run import Run
from ....core.training import Member, train
from ....data.datasets.bundled import load_dataset
from ....ensemble import Ensemble
from ....learners import SVM, Logistic
from ....pools import Bagging, Mixed, Prefit, Subsampling
from ...selection_trials import whole_pool
from ..experiment import accuracies, gain
from ..protocol import Protocol

protocol = Protocol(__name__, "Dynamic selection of one member")

RULES = {
    "the vote": MajorityVote(),
    "the sum rule": SumRule(),
    "the product rule": ProductRule(),
    "the max rule": MaxRule(),
}
ONE_MEMBER = ("ola", "lca", "mla", "a-priori", "a-posteriori", "modified-rank", "mcb")
SIZES = (3, 7, 15, 31)  # of the region


@parameters
class ClusterPool(Pool):
    """Local experts: each member trains on one k-means cluster of the rows."""

    learner: Any = None
    n_members: int = 5

    def generate(self, dataset: Dataset, run: Run) -> Iterator[Member]:
        clusters, _ = k_means(dataset.scale.apply(dataset.rows.matrix), self.n_members, run)
        for c in np.unique(clusters):
            yield train(self.learner, dataset.take(np.flatnonzero(clusters == c)), run.branch(c))


@protocol.on_draws(40)
def xor_experts(seed: int) -> dict[str, float]:
    """One straight line for each half of the XOR problem: the ideal case."""
    X, y = load_dataset("xor", n_rows=600, random_state=seed)
    left = (X["x1"] < 0)[:200]
    pool = Prefit([Logistic().fit(X[:200][half], y[:200][half]) for half in (left, ~left)])
    models = {"ola": make("ola", pool=pool)}
    models |= {name: Ensemble(pool=pool, combiner=rule) for name, rule in RULES.items()}
    return {
        name: 100 * model.fit(X[200:400], y[200:400]).score(X[400:], y[400:])
        for name, model in models.items()
    }


@protocol.on_tables()
def cluster_experts(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Local experts on real tables: five logistic regressions, each trained on one cluster."""
    pool = ClusterPool(learner=Logistic())
    models = {"ola": make("ola", pool=pool), "one logistic regression": Logistic()}
    models |= {name: whole_pool(pool, combiner=rule) for name, rule in RULES.items()}
    return accuracies(X, y, models)


@protocol.on_tables()
def mixed(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Five different learners, as Woods et al. had."""
    models = {id: make(id, pool=Mixed()) for id in (*ONE_MEMBER, "single-best")}
    return accuracies(X, y, models | {"the vote": whole_pool(Mixed())}, repeats=2)


@protocol.on_tables()
def trees(X: pd.DataFrame, y: pd.Series) -> pd.Series:
    """Fifty bagged trees, with OLA and MLA at four sizes of the region."""
    models = {id: make(id, pool=Bagging()) for id in (*ONE_MEMBER, "single-best")}
    models |= {f"{id} {k}": make(id, pool=Bagging(), k=k) for id in ("ola", "mla") for k in SIZES}
    return accuracies(X, y, models | {"the vote": whole_pool(Bagging())}, repeats=2)


@protocol.on_draws(40)
def spam(seed: int) -> pd.Series:
    """A thousand random messages. Each vote has five SVMs, and sees every row once on average."""
    X, y = load_dataset("spambase")
    rows = np.random.default_rng(seed).permutation(len(y))[:1000]
    models = {
        "saeedian-beigy": make("saeedian-beigy"),
        "a vote of cluster experts": Ensemble(pool=ClusterPool(learner=SVM())),
        "a vote on random fifths": Ensemble(pool=Subsampling(SVM(), n_members=5, rate=0.2)),
        "one SVM": SVM(),
    }
    return accuracies(X.iloc[rows], y.iloc[rows], models, cv=3, random_state=seed)


def narrower_range(results: pd.DataFrame) -> pd.Series:
    """How much further OLA's accuracy ranges than MLA's, over the sizes of the region."""
    ola, mla = (results[[f"{id} {k}" for k in SIZES]] for id in ("ola", "mla"))
    ranges = [one.max(axis=1) - one.min(axis=1) for one in (ola, mla)]
    return (ranges[0] - ranges[1]).rename("by which ola ranges further than mla")


protocol.claim(
    "xor-experts",
    "ola",
    "On XOR, local accuracy beats fixed fusion when the members are local experts.",
    xor_experts,
    gain("ola", *RULES),
    source="Cevikalp & Polikar (2008)",
)
protocol.claim(
    "cluster-experts",
    "ola",
    "On real tables, local accuracy beats fixed fusion when the members are local experts.",
    cluster_experts,
    gain("ola", *RULES),
    source="Cevikalp & Polikar (2008)",
)
protocol.claim(
    "lca",
    "lca",
    "Local class accuracy beats overall local accuracy.",
    mixed,
    gain("lca", "ola"),
    source="Woods et al. (1997)",
)
protocol.claim(
    "mla-k",
    "mla",
    "Distance weights make the choice of k matter less.",
    trees,
    narrower_range,
    source="Smits (2002)",
)
protocol.claim(
    "spam-experts",
    "saeedian-beigy",
    "On spam, one expert for each cluster beats a majority vote.",
    spam,
    gain("saeedian-beigy", "a vote of cluster experts", "a vote on random fifths"),
    source="Saeedian & Beigy (2009)",
)
