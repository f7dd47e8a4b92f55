from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

import ensemble_workbench as ew
from ensemble_workbench.core.dataset import Dataset
from ensemble_workbench.learners import Logistic
from ensemble_workbench.study.auto import DropoutNetwork, Enriched, crosses, dropout_network, terms
from ensemble_workbench.study.auto.candidates import built_in_candidates
from tests.helpers import blobs, coded_and_worded


def routes(n, seed=0):
    """The class depends on the pair of airport and day, and on neither alone."""
    rng = np.random.default_rng(seed)
    airport, day = rng.integers(12, size=(2, n))
    X = pd.DataFrame({"noise": rng.normal(size=n), "airport": [f"a{i}" for i in airport]})
    return X.assign(day=day), (airport + day) % 2


def test_a_cross_lets_a_linear_model_learn_a_pair_of_columns():
    (X, y), (new, truth) = routes(1_000), routes(300, seed=1)
    model = Enriched(Logistic(), view="matrix").fit(X, y)
    assert {cut.column for cut in model.encoders_[0][0].cuts} == {1, 2}
    assert model.score(new, truth) > 0.95 > 0.6 > Logistic().fit(X, y).score(new, truth)


def test_cells_and_their_scores_by_hand():
    values = np.array([[np.nan, 0, 1, 1.5, 1.7, 2, 9]]).T
    assert crosses.Cut(0, np.array([1.0, 2.0])).cells(values).tolist() == [0, 1, 2, 3, 3, 4, 5]
    keys, targets = np.array([7, 7, 5], np.uint64), np.array([[1.0], [1.0], [0.0]])
    encoder = crosses.CellEncoder.learn(keys, targets, np.array([1.0, 1.0, 2.0]))
    expected = [[-1 / 5, 0.5**0.5], [1 / 5, 0.5**0.5], [0, 0]]
    np.testing.assert_allclose(encoder.transform(np.array([5, 7, 6], np.uint64)), expected, 1e-6)


def test_the_evidence_for_a_cross_sums_over_pairs_from_different_folds():
    rng = np.random.default_rng(0)
    y, cells, fold = (rng.integers(n, size=40) for n in (2, 4, 3))
    residuals = crosses._Residuals(Dataset.of(np.eye(40), y), np.full((40, 2), 0.5), fold)
    products = [
        (y[a] - 0.5) * (y[b] - 0.5) / ((cells == cells[a]).sum() + 5)
        for a, b in combinations(range(40), 2)
        if cells[a] == cells[b] and fold[a] != fold[b]
    ]
    assert residuals.evidence(cells) == pytest.approx(
        sum(products) / np.linalg.norm(products), 1e-3
    )


@pytest.mark.parametrize("related", ["none", "groups", "duplicates"])
def test_no_training_row_is_scored_by_its_own_label_or_a_relatives(related, monkeypatch):
    monkeypatch.setattr(crosses, "LEAST_EVIDENCE", -9)  # so that noise gives crosses too
    X, y = coded_and_worded(300, informative=False)
    groups = None
    if related != "none":
        X, y = pd.concat([X, X], ignore_index=True), np.r_[y, y]
    if related == "groups":
        X, groups = X.assign(visit=np.arange(600) // 300), np.arange(600) % 300
    seen = []
    monkeypatch.setattr(Enriched, "_train", lambda _, dataset, run: seen.append(dataset))
    Enriched(Logistic()).fit_dataset(Dataset.of(X, y, groups=groups))
    varying = [column for column in seen[0].rows.matrix.T if np.ptp(column)]
    assert len(varying) > 20
    assert max(np.corrcoef(column, y)[0, 1] for column in varying) < 0.3


def test_character_grams_keep_to_their_own_text():
    texts = pd.Series(["Abcd", None, "abcd", "abcdefgh", "aaaaaaaa"])
    found = terms.character_grams(texts, length=7)
    # " abcd " has three runs of 4 and one of 6, and two of them begin " abcdefg " too.
    assert found.sum(axis=1).tolist() == [4, 0, 4, 10, 6]
    assert (found @ found.T).toarray()[0].tolist() == [4, 0, 4, 2, 0]


def test_the_hashes_that_saved_models_hold_stay_as_they_are():
    hashed = 0
    for character in " é1 ":
        hashed = (hashed + ord(character)) * 2654435761 % 2**32
        hashed ^= hashed >> 15
    assert terms.character_grams(pd.Series(["É1"]), 9).indices.tolist() == [hashed >> 14]
    keys = crosses.keys_of(list(np.array([[3], [5]], np.uint64)))
    assert keys.tolist() == [(3 * 0x9E3779B97F4A7C15 + 5) % 2**64]


def test_a_stem_is_recognised_in_words_that_were_never_seen():
    rng, y = np.random.default_rng(0), np.arange(400) % 2
    endings = ["".join(rng.choice(list("abcdefgh"), 6)) for _ in y]
    texts = [f"{('poor', 'good')[c]}{end} item {end}x" for c, end in zip(y, endings, strict=True)]
    X = pd.DataFrame({"review": texts})
    plain, enriched = (
        one.fit(X[:200], y[:200]).score(X[200:], y[200:])
        for one in (Logistic(), Enriched(Logistic()))
    )
    assert plain < 0.65 < 0.95 < enriched


def test_the_candidates_for_long_tables_can_be_saved(tmp_path):
    (X, y), (new, truth) = coded_and_worded(), coded_and_worded(seed=1)
    found = built_in_candidates(Dataset.of(*blobs(5_100)), 120)
    names = set(found) - set(built_in_candidates(Dataset.of(*blobs(1_900)), 120))
    learners = {name: found[name].learner(240) for name in sorted(names) if "enriched" in name}
    assert len(learners) == 3
    everyone = ew.make("sum-rule", pool=learners, random_state=0).fit(X, y, 1 + np.arange(240) % 3)
    outputs = everyone.outputs(new)
    assert outputs.held_out(truth).accuracy.min() > 0.9
    ew.save(everyone, tmp_path / "model.ew")
    np.testing.assert_array_equal(ew.load(tmp_path / "model.ew").outputs(new).proba, outputs.proba)


def test_only_a_long_table_with_enough_budget_is_enriched():
    def booster(table, budget=120):
        return built_in_candidates(Dataset.of(*table), budget).get("enriched boosting")

    assert booster(routes(1_900)) is booster(blobs(2_100)) is None
    assert booster(routes(2_100)).refusal is None
    assert booster(routes(2_100), budget=0.1).refusal == "too many rows for the budget"


def test_the_networks_gradient_is_that_of_its_loss():
    rng = np.random.default_rng(0)
    X, y, weight = rng.normal(size=(9, 2)), np.arange(9) % 3, rng.random(9)
    layers = [rng.normal(size=shape) for shape in [2, (2, 4), 4, (4, 5), 5, (5, 3), 3]]
    found = dropout_network.gradients(layers, X, np.eye(3)[y], weight, [np.ones(4), np.ones(5)])

    def loss(at, step):
        moved = [*layers[:at], layers[at] + step, *layers[at + 1 :]]
        return log_loss(y, dropout_network._proba(moved, X), sample_weight=weight, normalize=False)

    for at, gradient in enumerate(found):
        step = 1e-6 * rng.normal(size=gradient.shape)
        assert (loss(at, step) - loss(at, -step)) / 2 == pytest.approx(
            (gradient * step).sum(), 1e-4
        )


def test_the_network_learns_a_circle_and_stops_before_it_learns_noise():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2_000, 10))
    circle, noise = np.hypot(*X.T[:2]) < 1.2, rng.random(2_000) < 0.5
    network = DropoutNetwork(hidden=(32, 32), n_epochs=60, random_state=0)
    assert network.fit(X[:1_000], circle[:1_000]).score(X[1_000:], circle[1_000:]) > 0.93
    network.fit(X[:1_000], noise[:1_000])
    assert log_loss(noise[1_000:], network.predict_proba(X[1_000:])) < 0.705


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_network_that_diverges_says_so():
    X, y = blobs(100)
    with pytest.raises(ValueError, match="diverged"):
        DropoutNetwork(hidden=4).fit(X * 1e45, y)


def test_a_wrapper_without_a_learner_says_so():
    with pytest.raises(TypeError, match="learner must be a scikit-learn classifier"):
        Enriched().fit(*routes(50))
