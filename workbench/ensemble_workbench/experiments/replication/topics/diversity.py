"""Measures of diversity: how alike they are, and whether they choose good teams.

Every team has seven members, since most measures depend on the size.
"""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ....analysis import MEASURES, coincident_failure
from ....catalogue import make
from ....ensemble import Ensemble
from ....learners import C45, SVM, Logistic, Neighbours, Network, REPTree, Tree, stock_learners
from ....pools import Mixed
from ...teams import chosen_error, team_study
from ..experiment import gain
from ..protocol import Protocol
from ..reshaping import leads
from ..suite import MULTICLASS, TWO_CLASSES

protocol = Protocol(__name__, "Diversity")

TEAM_SIZE, N_TEAMS, N_REPEATS = 7, 200, 4
CLASSIC = tuple(MEASURES)[:10]  # those of Kuncheva and Whitaker
MIXTURES = ("vote-error", "mean-error"), ("difficulty", "double-fault")
BLIND, ACCURACY = "a blind choice", "vote-error + mean-error"
STRONG = 0.7  # the least rank correlation that counts as strong


def ranked_teams(method: Any, X: pd.DataFrame, y: pd.Series) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Random teams from twelve pools, and their ranks within their pool on each criterion."""
    studies = [
        team_study(method, X, y, size=TEAM_SIZE, n_teams=N_TEAMS, random_state=seed)
        for seed in range(N_REPEATS)
    ]
    teams = pd.concat(studies).drop(columns="members")
    teams.index = pd.Index(np.arange(len(teams)) // N_TEAMS, name="turn")
    return teams, teams.round(12).groupby("turn").rank()


def choices(teams: pd.DataFrame, ranks: pd.DataFrame) -> dict[str, float]:
    """The test accuracy of the team that each criterion chooses. A mixture adds up two ranks."""
    criteria = {name: ranks[name] for name in ("vote-error", "mean-error", *MEASURES)}
    criteria |= {f"{a} + {b}": ranks[a] + ranks[b] for a, b in MIXTURES}
    errors = {name: chosen_error(teams, values) for name, values in criteria.items()}
    errors[BLIND] = teams["test-error"].mean()
    return {name: 100 * (1 - error) for name, error in errors.items()}


def simulated_teams(accuracy: float = 0.7, n_rows: int = 300) -> pd.DataFrame:
    """Teams of equally accurate members, which copy a shared draw from never to always."""
    generator, found = np.random.default_rng(0), []
    for copying in np.linspace(0, 1, N_TEAMS):
        shared = generator.random((n_rows, 1))
        own, copies = generator.random((2, n_rows, TEAM_SIZE))
        right = np.where(copies < copying, shared, own) < accuracy
        vote = right.sum(axis=1) > TEAM_SIZE / 2
        diversity = coincident_failure(right.astype(int), np.ones(n_rows, int))
        found.append((diversity, 100 * (vote.mean() - right.mean())))
    return pd.DataFrame(found, columns=["Coincident failure diversity", "Gain, points"])


@protocol.on_tables()
def trees(X: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    """Teams of bagged trees, and simulated teams of the same accuracy on as many rows."""
    teams, ranks = ranked_teams("bagging", X, y)
    alike = ranks.corr().to_dict()
    simulated = simulated_teams(1 - teams["mean-error"].mean(), len(X) // 3).round(9)
    return {
        **choices(teams, ranks),
        "real teams": alike["coincident-failure"]["improvement"],
        "simulated teams": simulated.corr("spearman").to_numpy()[0, 1],
        **{f"{a} with {b}": alike[a][b] for a, b in combinations(MEASURES, 2)},
    }


@protocol.on_tables()
def learners(X: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    """Teams from 15 different classifiers, the kind of pool that Ruta and Gabrys searched."""
    more = [C45(), REPTree(), Tree(max_depth=3), Logistic(), Neighbours(k=15), SVM(C=10)]
    pool = Mixed([*stock_learners().values(), *more])
    return choices(*ranked_teams(Ensemble(pool=pool), X, y))


@protocol.on_tables()
def networks(X: pd.DataFrame, y: pd.Series) -> dict[str, float]:
    """Teams from 15 networks, each on most of the features. Löfström et al. used networks."""
    method = make("random-subspace", learner=Network(), n_features=0.8, n_members=15)
    return choices(*ranked_teams(method, X, y))


def above_strong(label: str, pairs: list[tuple[str, str]], results: pd.DataFrame) -> pd.Series:
    mean = results[[f"{a} with {b}" for a, b in pairs]].mean(axis=1, skipna=False)
    return (mean - STRONG).rename(f"above {STRONG}, {label}")


def same_ranking() -> tuple[bool, str]:
    alike = trees.stored()["disagreement with kw-variance"]
    return alike.min() > 0.999, (
        f"This is an identity: for T members, one is (T - 1) / 2T times the other. Their rank "
        f"correlation is {alike.min():.3f} on each of {alike.count()} tables."
    )


KUNCHEVA = "Kuncheva & Whitaker (2003)"
protocol.claim(
    "correlated",
    "correlation",
    "The ten classic measures are strongly correlated.",
    trees,
    lambda results: above_strong("for their mean pair", list(combinations(CLASSIC, 2)), results),
    source=KUNCHEVA,
    unit="of rank correlation",
)
protocol.claim(
    "kappa",
    "interrater-kappa",
    "Interrater agreement moves closely with Q and the correlation.",
    trees,
    lambda results: pd.concat(
        [
            above_strong(f"with {other}", [(other, "interrater-kappa")], results)
            for other in ("q-statistic", "correlation")
        ],
        axis=1,
    ),
    source=KUNCHEVA,
    unit="of rank correlation",
)
protocol.fact(
    "kw",
    "kw-variance",
    "At one team size, Kohavi-Wolpert variance ranks teams as disagreement does.",
    same_ranking,
    source=KUNCHEVA,
)
protocol.claim(
    "simulation",
    "coincident-failure",
    "Diversity goes with the vote's gain more weakly on real data than in simulation.",
    trees,
    gain("real teams", "simulated teams"),
    source=KUNCHEVA,
    expect="below",
    margin=0.1,
    unit="of rank correlation",
    tables=TWO_CLASSES,  # the simulated vote needs a majority, which holds only for two classes
)
protocol.claim(
    "generalized",
    "generalized-diversity",
    "Generalised diversity can serve to choose a team.",
    trees,
    gain("generalized-diversity", BLIND),
    source="Partridge & Krzanowski (1997)",
)
protocol.claim(
    "information",
    "mutual-information",
    "With many classes, mutual information chooses as well as Q.",
    trees,
    gain("mutual-information", "q-statistic"),
    source="Kang (2005)",
    expect="no worse",
    tables=MULTICLASS,
)
for id, name in ("disagreement", "Disagreement"), ("product-moment", "The product-moment measure"):
    protocol.claim(
        id,
        id,
        f"{name} chooses worse teams than the vote's error does.",
        learners,
        gain(id, "vote-error"),
        source="Ruta & Gabrys (2005)",
        expect="below",
    )
protocol.claim(
    "double-fault",
    "double-fault",
    "Double fault is a weak criterion: it chooses worse teams than accuracy does.",
    networks,
    gain("double-fault", ACCURACY),
    source="Löfström et al. (2008)",
    expect="below",
)
protocol.claim(
    "difficulty",
    "difficulty",
    "Difficulty chooses worse teams than accuracy does, even together with double fault.",
    networks,
    lambda results: pd.concat(
        [gain(one, ACCURACY)(results) for one in ("difficulty", "difficulty + double-fault")],
        axis=1,
    ),
    source="Löfström et al. (2008)",
    expect="below",
)


def mean_correlations() -> pd.DataFrame:
    """The measures' mean rank correlations, from the nearest to disagreement to the farthest."""
    means, table = trees.stored().mean(), pd.DataFrame(1.0, list(MEASURES), list(MEASURES))
    for a, b in combinations(MEASURES, 2):
        table.loc[a, b] = table.loc[b, a] = means[f"{a} with {b}"]
    order = table["disagreement"].round(6).sort_values(ascending=False, kind="stable").index
    numbers = range(1, len(order) + 1)
    names = [f"{name} {number}" for name, number in zip(order, numbers, strict=True)]
    return pd.DataFrame(table.loc[order, order].to_numpy(), names, numbers)


def gains_over_blind(experiment: str) -> pd.DataFrame:
    """Each criterion's gain over a blind choice on each table, with the best criterion first."""
    return leads(protocol.topic.stored(experiment), BLIND, ["vote-error", "mean-error", *MEASURES])


def real_and_simulated(X: pd.DataFrame, y: pd.Series) -> tuple[pd.DataFrame, pd.Index]:
    """The diversity and the gain of teams of bagged trees and of simulated ones; and which."""
    teams = team_study("bagging", X, y, size=TEAM_SIZE, n_teams=N_TEAMS).loc[0]
    simulated = simulated_teams(1 - teams["mean-error"].mean(), len(X) // 3)
    real = np.column_stack([-teams["coincident-failure"], -100 * teams["improvement"]])
    both = pd.concat(
        {
            "simulated teams": simulated,
            "bagged trees": pd.DataFrame(real, columns=simulated.columns),
        }
    )
    return both, both.index.get_level_values(0)
