"""What keeps the panels quick on a large table: work that is reused, and views that fill in."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import ensemble_workbench as ew
from ensemble_widgets.model import engine, inspection
from ensemble_widgets.panels import by_column, compare
from ensemble_workbench.core.roles import Pool
from ensemble_workbench.persistence.new_rows import predict_file
from tests.helpers import blobs
from tests.widgets.conftest import text_of
from tests.widgets.test_panels import seen

X, y = blobs(300, spread=2)


def states_of(bench, title, **change):
    """Each state in which the view with this title is shown after the change."""
    states, show = [], bench.wait().canvas.show

    def record(blocks):
        show(blocks)
        states.extend(one for one in bench.canvas.blocks if one.title == title)

    bench.canvas.show = record
    bench.update(**change)
    bench.wait()
    del bench.canvas.show
    return list({id(one): one for one in states}.values())


def forbid_training(monkeypatch):
    monkeypatch.setattr(Pool, "_split_and_train", None)
    monkeypatch.setattr(ew.pools.Bagging, "_train", None)
    monkeypatch.setattr(ew.pools.Mixed, "_train", None)


@pytest.mark.parametrize("goal", [{}, {"costs": {(1, 0): 3}}], ids=str)
def test_any_fold_is_inspected_on_the_model_that_was_scored(open_bench, monkeypatch, goal):
    bench = open_bench(X, y, combiner="stackingc", panel="export", **goal).wait()
    with monkeypatch.context() as patch:
        patch.setattr(ew.Ensemble, "fit_dataset", None)
        bench.update(panel="stacking", fold=3)
        fold = seen(bench.wait())
    afresh = clone(fold.model).fit(X.iloc[fold.trained], np.asarray(y)[fold.trained])
    np.testing.assert_allclose(fold.proba, afresh.predict_proba(fold.X))


def test_the_leaderboard_fills_in_and_gives_its_verdict_last(open_bench, monkeypatch):
    monkeypatch.setattr(compare, "REDRAW_SECONDS", -1)
    bench = open_bench(X, y, n_members=3, methods=["logistic", "ola"], panel="data")
    bodies = [card.body for card in states_of(bench, "Leaderboard", panel="compare")]
    assert [body.count("<tr>") - 1 for body in bodies] == [1, 2, 3]
    assert ["Still to come" in body for body in bodies] == [True, True, False]
    assert ["ew-verdict" in body for body in bodies] == [False, False, True]


def test_a_leaderboard_larger_than_the_caches_trains_only_once(open_bench, monkeypatch):
    monkeypatch.setattr(engine, "SCORE_BYTES", 30)
    methods = ["logistic", "knn", "naive-bayes", "stump", "stackingc"]
    bench = open_bench(X, y, n_members=3, methods=methods)
    before = text_of(bench)
    bench.update(costs={(1, 0): 3})
    bench.wait()
    forbid_training(monkeypatch)
    bench.update(costs={(1, 0): 5})
    assert bench.result.leaderboard.neg_cost[methods].notna().all()
    bench.update(costs={}, metric="accuracy")
    assert text_of(bench) == before


def test_importances_of_a_large_fold_come_from_a_sample_and_say_so(open_bench, monkeypatch):
    monkeypatch.setattr(by_column, "FIRST_SHUFFLED", 10)
    for module in (by_column, inspection):
        monkeypatch.setattr(module, "MAX_SHUFFLED", 40)
    bench = open_bench(X, y, n_members=3)
    waiting, first, last = states_of(bench, by_column.IMPORTANCES, panel="reject")
    assert "Waiting" in waiting.body
    assert "A random 10 of those" in first.note
    assert "48 held-out rows. A random 40 of those" in last.note


@pytest.mark.parametrize("pool", ["bagging", "knn"])
def test_reasons_fill_in_and_equal_the_librarys(open_bench, pool):
    X[:12].to_csv("new.csv", index=False)
    bench = open_bench(X, y, pool=pool, n_members=3, panel="predict", new_file="new.csv")
    cards = states_of(bench, "The predictions", reasons=1)
    bench.export("model", "m.ew")
    reasons = predict_file(ew.load("m.ew"), "new.csv", reasons=1).answers["reason_1"]
    assert len(cards) == 4
    assert all(reason in cards[-1].body.unescape() for reason in reasons)
    assert reasons.iloc[-1] not in cards[1].body.unescape()


def test_a_new_threshold_or_cost_does_not_train_the_exported_model_again(open_bench, monkeypatch):
    X.to_csv("new.csv", index=False)
    settings = {"panel": "predict", "new_file": "new.csv", "costs": {(1, 0): 3}}
    bench = open_bench(X, y, n_members=3, **settings).wait()
    with monkeypatch.context() as patch:
        forbid_training(patch)
        bench.update(costs={(1, 0): 9}, cutoff=0.2)
        bench.export("new-predictions", "p.csv")
    expected = bench.model.fit(X, y).predict(X)
    np.testing.assert_array_equal(pd.read_csv("p.csv").prediction, expected)
