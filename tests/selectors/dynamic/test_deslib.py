"""The same answers as DESlib on the same fitted pool, apart from exact ties."""

from functools import cache

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import ensemble_workbench as ew
from ensemble_workbench.selectors.dynamic.soares import diversity
from tests.peers import DESLIB, deslib, deslib_model

SOFT_INPUT = ["knop", "meta-des"]  # among trees' profiles there are exact ties
TEAMS = ["des-knn", "des-clustering", "des-mi"]  # DESlib's sort leaves ties in no stated order
PLAIN = [id for id in DESLIB if id not in [*TEAMS, "des-rrc"]]


@cache
def job(kind, table="waveform"):
    """A fitted pool, held-out rows and labels, and queries."""
    X, y = ew.load_dataset(table, n_rows=900)
    X, y = X.to_numpy(), y.factorize()[0]
    X = StandardScaler().fit(X[300:600]).transform(X)
    learner = DecisionTreeClassifier(max_depth=4) if kind == "trees" else GaussianNB()
    pool = BaggingClassifier(learner, 15, max_features=5, random_state=0).fit(X[:300], y[:300])
    return pool, X[300:600], y[300:600], X[600:]


def both(id, kind="trees", ours=None, theirs=None, table="waveform"):
    pool, X, y, queries = job(kind, table)
    model = ew.make(id, pool=ew.pools.Prefit(pool), **DESLIB[id][1] | (ours or {})).fit(X, y)
    return model, deslib_model(id, pool, **theirs or {}).fit(X, y), queries


def assert_same(model, peer, queries, rows=True):
    """Where the top class is not tied: the two libraries may round a tie differently."""
    first, second = np.sort(model.predict_proba(queries))[:, :-3:-1].T
    clear = (first - second > 1e-9) & rows
    assert clear.mean() > 0.3
    np.testing.assert_array_equal(model.predict(queries)[clear], peer.predict(queries)[clear])


def their_competence(peer, queries):
    distance, near = peer.get_competence_region(queries)
    if peer.needs_proba:
        return peer.estimate_competence_from_proba(
            neighbors=near, probabilities=peer._predict_proba_base(queries)
        )
    return peer.estimate_competence(near, distance, peer._predict_base(queries))


@pytest.mark.parametrize("table", ["waveform", "twonorm"])
@pytest.mark.parametrize(
    ("id", "kind"),
    [(id, "bayes") for id in PLAIN] + [(id, "trees") for id in PLAIN if id not in SOFT_INPUT],
)
def test_competences_and_answers(id, kind, table):
    model, peer, queries = both(id, kind, table=table)
    expected = their_competence(peer, queries)
    found = model.selector_.competence(model.outputs(queries))
    np.testing.assert_allclose(found, expected, atol=1e-9)
    assert (model.predict(queries) != job(kind, table)[0].predict(queries)).any()
    if id in ("mla", "a-posteriori"):  # rounding picks DESlib's member among those that are tied
        tied = found > found.max(axis=1, keepdims=True) - 1e-11
        votes = model.outputs(queries).votes
        for answers in (model.predict(queries), peer.predict(queries)):
            assert (tied & (votes == answers[:, None])).any(axis=1).all()
    else:
        assert_same(model, peer, queries)


@pytest.mark.parametrize(
    ("id", "ours", "theirs"),
    [
        ("knora-e", {"k": 3}, {"k": 3}),
        ("knora-e", {"voting": "soft"}, {"voting": "soft"}),
        ("knora-u", {"voting": "soft"}, {"voting": "soft"}),
        ("knora-u", {"frienemy": True}, {"DFP": True}),
        ("ola", {"frienemy": True}, {"DFP": True}),
        ("ola", {"tie": "vote"}, {"selection_method": "all"}),
        ("knora-e", {"balanced": True, "k": 6}, {"knne": True, "k": 6}),
        ("knora-u", {"balanced": True}, {"knne": True}),
        ("des-p", {"weighted": True, "voting": "hard"}, {"mode": "hybrid"}),
        ("des-p", {"weighted": True, "voting": "soft"}, {"mode": "hybrid", "voting": "soft"}),
        ("des-p", {"weighted": True, "voting": "hard", "threshold": 0}, {"mode": "weighting"}),
        ("des-exponential", {"k": 9}, {"k": 9}),
        ("meta-des", {"n_profiles": 3, "threshold": 0.6}, {"Kp": 3, "selection_threshold": 0.6}),
        ("meta-des", *[{"meta_classifier": LogisticRegression(tol=1e-9, max_iter=999)}] * 2),
    ],
    ids=str,
)
@pytest.mark.filterwarnings('ignore:"n_neighbors" is not a multiple')
def test_options(id, ours, theirs):
    assert_same(*both(id, "bayes", ours, theirs))


@pytest.mark.parametrize("k", [None, 5])
def test_the_hardness_gate_on_rows_that_the_members_dispute(k):
    model, peer, queries = both(
        "knora-e", ours={"hardness": 0.3, "hardness_k": k}, theirs={"with_IH": True, "safe_k": k}
    )
    assert_same(model, peer, queries, np.ptp(model.outputs(queries).votes, axis=1) > 0)


def assert_a_top_team(chosen, scores, their_team):
    """Both teams hold the same scores, so they differ only in members that are tied."""
    for ours, own, theirs in zip(chosen > 0, scores, their_team, strict=True):
        np.testing.assert_allclose(np.sort(own[ours]), np.sort(own[theirs]), atol=1e-9)


def test_des_mi():
    model, peer, queries = both("des-mi", "bayes", {"k": 30}, {"k": 30})
    outputs, expected = model.outputs(queries), their_competence(peer, queries)
    found = model.selector_.competence(outputs)
    expected *= (found.max(axis=1) / expected.max(axis=1))[:, None]  # its tiny weights stay tiny
    np.testing.assert_allclose(found, expected, atol=1e-9)
    assert_a_top_team(model.selector_.weigh(outputs), expected, peer.select(expected))
    assert_same(model, peer, queries, np.diff(np.sort(expected))[:, -6] > 1e-9)


def test_des_knn():
    model, peer, queries = both("des-knn", "bayes", {"k": 60}, {"k": 60})
    queries = queries[:60]
    selector, outputs = model.selector_, model.outputs(queries)
    accuracy, spread = their_competence(peer, queries)
    hits = selector.hits_[selector.region_.around(outputs)[0]]
    np.testing.assert_allclose(selector.competence(outputs), accuracy)
    np.testing.assert_allclose(diversity(hits, np.ones((60, 60)), "double-fault"), spread)
    untied = np.diff(np.sort(accuracy))[:, -7] > 0
    assert untied.sum() > 15
    team = peer.select(accuracy, spread)
    assert_a_top_team(selector.weigh(outputs)[untied], spread[untied], team[untied])


def test_des_clustering():
    same = {"n_clusters": 3, "random_state": 0, "tol": 0}
    model, peer, queries = both(
        "des-clustering", "bayes", {"clusterer": KMeans(**same)}, {"clustering": KMeans(**same)}
    )
    selector, accuracy = model.selector_, peer.performance_cluster_
    cluster = selector.cluster(model.outputs(queries))
    np.testing.assert_array_equal(cluster, peer.clustering_.predict(queries))
    np.testing.assert_allclose(selector.competence_, accuracy)
    untied = np.diff(np.sort(accuracy))[:, -7] > 0
    assert_a_top_team(
        selector.teams_[untied], peer.diversity_cluster_[untied], peer.indices_[untied]
    )
    assert_same(model, peer, queries, untied[cluster])


@pytest.mark.parametrize("table", ["waveform", "twonorm"])
def test_des_rrc_once_deslib_integrates_finely(table):
    model, peer, queries = both("des-rrc", "bayes", table=table)
    integrate = deslib("util.prob_functions.ccprmod")
    coarse, fine = peer.C_src_, integrate(peer.dsel_scores_[:, 0], peer.DSEL_target_, 1000)
    np.testing.assert_allclose(model.selector_.source_[:, 0], fine, atol=0.002)
    np.testing.assert_allclose(model.selector_.source_, coarse, atol=0.02)
    peer.C_src_ = model.selector_.source_
    assert_same(model, peer, queries)
