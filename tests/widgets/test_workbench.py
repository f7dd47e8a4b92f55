"""The workbench as Python sees it: its state, its work, and its widgets."""

import gc
import re
import threading
import warnings
import weakref

import numba
import pandas as pd
import pytest
from ipywidgets.widgets import widget as registry
from sklearn.naive_bayes import GaussianNB

import ensemble_workbench as ew
from ensemble_widgets import Step
from ensemble_widgets.panels import PANELS
from ensemble_widgets.worker import Worker
from ensemble_workbench.core.run import checkpoint
from ensemble_workbench.learners.tree import Grower
from ensemble_workbench.utils.compiling import COMPILING
from tests.helpers import blobs
from tests.widgets.conftest import choose, click, text_of


@pytest.fixture
def trees(monkeypatch):
    """The thread of each batch of trees grown, and a gate that holds them up when it is cleared."""
    threads, gate, entered, fit = [], threading.Event(), threading.Event(), Grower.fit
    gate.set()

    def watched(*arguments):
        threads.append(threading.current_thread())
        entered.set()
        assert gate.wait(60)
        return fit(*arguments)

    monkeypatch.setattr(Grower, "fit", watched)
    return threads, gate, entered


def test_it_shows_what_compare_computes_on_the_working_rows(bench, iris):
    working, _ = ew.set_aside(iris[1])
    models = {id: ew.make(id, pool=ew.pools.Bagging(n_members=5)) for id in ("bagging", "knora-u")}
    expected = ew.compare(*(part.iloc[working] for part in iris), models).leaderboard.accuracy
    assert bench.result.leaderboard.accuracy.to_dict() == expected[list(models)].to_dict()
    assert bench.score == pytest.approx(expected["bagging"])
    assert f"{expected['bagging']:.1%}" in bench.chain.links["score"]["score"].value
    assert f"{100 * expected['knora-u']:.1f}" in text_of(bench)


def test_a_leaderboard_of_many_pools_leaves_the_current_one_trained(bench, monkeypatch):
    bench.update(panel="compare", methods=["random-forest", "adaboost", "logistic", "arc-x4"])
    bench.wait()
    monkeypatch.setattr(Grower, "fit", None)
    bench.update(panel="pool", combiner="sum-rule", methods=[])
    assert bench.score > 0.9


def test_the_mouse_and_python_share_one_state_with_undo(bench):
    start = bench.spec
    choose(bench.chain.links["selector"]["Selector"], "KNORA-Eliminate")
    bench.update(panel="selectors")
    bench.wait().form["Neighbours"].value = 3
    assert bench.spec.selector == Step("knora-e", (("region__k", 3),))
    assert bench.model.selector.region.k == 3
    bench.toolbar.undo.click()
    assert bench.wait().form["Neighbours"].value == 7
    bench.undo()
    assert bench.spec == start.changed(panel="selectors")
    assert bench.toolbar.undo.disabled
    bench.redo()
    assert bench.wait().chain.links["selector"]["Selector"].label == "KNORA-Eliminate"
    bench.spec = start
    assert bench.wait().chain.links["selector"]["Selector"].label == "None"


def test_the_search_box_puts_a_method_in_its_place(bench):
    choose(bench.toolbar.search, "Troika")
    assert (bench.spec.combiner, bench.toolbar.search.value) == (Step("troika"), None)


def test_a_new_selector_or_combiner_reuses_the_members(bench, trees):
    for change in ({"selector": "ola"}, {"k": 3}, {"selector": None, "combiner": "stackingc"}):
        for panel in PANELS:
            bench.update(**change, panel=panel)
            bench.wait()
    assert trees[0] == []


def test_a_new_pool_is_trained_off_the_main_thread(bench, trees):
    choose(bench.chain.links["pool"]["Pool"], "Random forest")
    assert "5 forest trees" in text_of(bench)
    assert trees[0]
    assert threading.main_thread() not in trees[0]


def test_the_status_line_says_when_it_waits_for_the_compiler(bench):
    said = []
    bench.wait().status.text.observe(lambda change: said.append(change.new), "value")
    bench._queue(lambda scene: numba.njit(lambda: 1)())
    bench.wait()
    assert any(COMPILING in text for text in said)
    assert COMPILING not in said[-1]


def test_cancel_stops_at_the_next_member_and_the_run_can_be_resumed(bench, trees):
    grown, gate, entered = trees
    gate.clear()
    bench.update(n_members=50)
    assert entered.wait(60)
    assert bench.status.progress.layout.display is None
    bench.status.button.click()
    assert "fold 1 of 5”: waiting for the member" in bench.status.text.value
    gate.set()
    assert "Cancelled." in bench.wait().status.text.value
    assert [block.title for block in bench.canvas.blocks] == ["Cancelled"]
    assert "%" not in bench.chain.links["score"]["score"].value.partition("<b>")[2]
    assert len(grown) == 1
    bench.status.button.click()
    assert "50 bagged trees" in text_of(bench)


def test_a_stale_result_is_never_shown():
    worker, shown, started, release = Worker(), [], threading.Event(), threading.Event()

    def slow(show):
        checkpoint()
        started.set()
        release.wait(60)
        show(shown.append, "old")

    worker.start(slow, shown.append)
    assert started.wait(60)
    worker.start(lambda show: show(shown.append, "new"), shown.append)
    release.set()
    worker.wait()
    worker.close()
    assert shown == ["new"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"selector": "ola", "combiner": "troika"}, "anew for each row"),
        ({"selector": "ola", "combiner": "cbca"}, "Take away the selector"),
        ({"pool": ("bagging", {"max_depth": "deep"})}, "must be a whole number"),
        ({"file": "nowhere.csv"}, "There is no file"),
    ],
)
def test_an_error_shows_in_plain_words_and_the_state_is_kept(bench, change, message):
    score = bench.score
    bench.update(**change)
    spec = bench.spec
    with pytest.raises((ValueError, OSError), match=message):
        bench.wait()
    assert message in bench.status.text.value
    assert "%" not in bench.chain.links["score"]["score"].value.partition("<b>")[2]
    assert bench.spec == spec
    bench.undo()
    assert bench.wait().score == score


def test_a_bad_value_in_a_box_is_named_and_taken_back(bench):
    bench.update(panel="data")
    bench.wait().form["Seed"].value = "-1"
    with pytest.raises(ValueError, match="seed must be"):
        bench.wait()
    assert bench.form["Seed"].value == "0"


@pytest.mark.parametrize(
    "settings",
    [
        {"data": "nope"},
        {"k": 0},
        {"methods": ["nope"]},
        {"selector": "bagging"},
        {"pool": ("bagging", {"depth": 2})},
        {"panel": "nope"},
    ],
    ids=str,
)
def test_settings_that_do_not_exist_are_refused(bench, settings):
    before = bench.spec
    with pytest.raises(ValueError, match=r"must be|has no setting"):
        bench.update(**settings)
    assert bench.spec == before


def test_the_test_part_is_untouched_until_it_is_asked_for(open_bench):
    X, y = blobs(spread=1.5)
    _, test = ew.set_aside(y)
    spoilt = X.copy()
    spoilt.iloc[test] = 1e6
    benches = [open_bench(table, y, n_members=5, methods=["ola"]) for table in (X, spoilt)]
    for panel in PANELS:
        for one in benches:
            one.update(panel=panel)
        assert text_of(benches[0]) == text_of(benches[1])
    bench = benches[0]
    bench.update(panel="compare")
    bench.wait().form["Score it on the test set"].click()
    expected = bench.model.fit(X.drop(test), pd.Series(y).drop(test)).score(X.iloc[test], y[test])
    assert f"<b>{expected:.1%}</b> on 30 rows" in text_of(bench)
    bench.update(selector="ola")
    assert "on 30 rows" not in text_of(bench)
    assert bench.final_score().low < bench.final_score().score
    assert "has now scored 2 ensembles" in text_of(bench)


@pytest.mark.parametrize("metric", ["balanced_accuracy", "f1_macro"])
def test_the_final_score_is_scikit_learns(open_bench, metric):
    from sklearn.metrics import get_scorer

    X, y = ew.load_dataset("glass")
    bench, (working, test) = open_bench(X, y, metric=metric, n_members=5), ew.set_aside(y, X=X)
    model = bench.model.fit(X.iloc[working], y[working])
    assert bench.final_score().score == pytest.approx(
        get_scorer(metric)(model, X.iloc[test], y[test])
    )


def test_pins_and_families(bench):
    bench.update(combiner="sum-rule")
    bench.wait().form["Pin it to the leaderboard"].click()
    bench.update(combiner=None, methods=[])
    assert "5 bagged trees + Sum rule" in text_of(bench)
    click(bench.form["methods"], "borda-count")  # the first to name it is its family's box
    votes = set(ew.catalog().query("family == 'voting'").index)
    assert set(bench.spec.methods) == votes
    click(bench.wait().form["methods"], "borda-count")
    click(bench.wait().form["pinned"], "unpin")
    assert (bench.spec.methods, bench.spec.pinned) == ((), ())


def test_your_own_methods_join_the_menus(bench):
    bench.add_method("mine", GaussianNB())
    bench.add_method("my rule", ew.selectors.OLA(tie="vote"))
    choose(bench.wait().chain.links["selector"]["Selector"], "my rule")
    bench.update(pool=("bagging", {"learner": "mine", "var_smoothing": 0.1}), methods=["mine"])
    assert bench.model.pool.learner.var_smoothing == 0.1
    assert bench.model.selector.tie == "vote"
    assert bench.wait().result.leaderboard.accuracy["mine"] > 0.9
    with pytest.raises(ValueError, match="no built-in method"):
        bench.add_method("bagging", GaussianNB())


def test_long_use_leaks_neither_widgets_nor_pools(open_bench):
    at_first = len(registry._instances)
    bench, counts, pools = open_bench(data="iris", methods=["ola"]), [], []
    for turn in range(5):
        for panel in PANELS:
            design = {"selector": "knora-e" if len(panel) % 2 else None, "n_members": 3 + turn}
            bench.update(pool="bagging", panel=panel, **design)
            bench.wait()
        pools.append(weakref.ref(bench._ask(lambda scene: scene.inspection.members)))
        counts.append(len(registry._instances))
    gc.collect()
    assert len(set(counts)) == 1
    assert [pool() is None for pool in pools[:2]] == [True, True]
    bench.close()
    assert len(registry._instances) == at_first


def test_the_test_part_stays_put_and_a_new_split_is_owned_up_to(bench):
    test_rows = lambda: bench._ask(lambda scene: scene.data.test.tolist())  # noqa: E731
    before = test_rows()
    bench.update(seed=5, metric="f1_macro")
    assert (test_rows(), bench.final_score().n_used) == (before, 0)
    bench.update(metric="accuracy", test_share=0.5)
    assert bench.final_score().n_used > 0
    assert "before the split was changed" in text_of(bench)
    assert "has now scored" not in text_of(bench)


def test_a_final_score_is_not_shown_for_other_labels_or_another_method_of_that_name(open_bench):
    X, y = blobs(spread=2)
    bench = open_bench(X, y, n_members=3, methods=[])
    bench.final_score()
    bench.export("experiment", "e.ensemble")
    for labels, shown in ((y, True), (y[::-1], False)):
        assert ("took no part" in text_of(open_bench(X, labels, experiment="e.ensemble"))) == shown
    for _ in range(2):
        bench.add_method("mine", GaussianNB())
        bench.update(pool="mine")
        assert "took no part" not in text_of(bench)
        bench.final_score()


def test_clicks_during_a_long_job_are_not_lost(bench, trees, monkeypatch):
    _, gate, entered = trees
    files = {}
    monkeypatch.setattr(bench._browser, "download", files.__setitem__)
    bench.update(panel="export")
    bench.wait()
    gate.clear()
    bench.form["Fitted model"].click()
    assert entered.wait(60)
    bench.form["Python script"].click()
    pool = bench.chain.links["pool"]["Pool"]
    for label in ("Random forest", "Bagging", "Wagging"):
        choose(pool, label)
    gate.set()
    assert bench.wait().spec.pool.id == "wagging"
    assert list(files) == ["model.ew", "ensemble.py"]
    assert b"Bagging(" in files["ensemble.py"]


def test_later_edits_of_the_users_arrays_change_nothing(open_bench):
    X, y = blobs()
    bench = open_bench(X, y, n_members=3).wait()
    X.iloc[:, :], y[:] = 0, 0
    bench.update(n_members=4)
    assert bench.score > 0.9


class Wary(ew.base.Combiner):
    def _fit(self, held, run):
        warnings.warn("<b>Few</b> rows.", stacklevel=1)

    def combine(self, outputs, weights=None):
        return outputs.tally(weights)


def test_warnings_stay_on_the_screen_for_as_long_as_their_cause(open_bench):
    X, y = pd.DataFrame({"a": [0] * 80}), [0, 1] * 40
    bench = open_bench(
        X, y, pool=("adaboost", {"n_members": 3}), own={"wary": Wary()}, groups=range(80)
    )
    shown = lambda: re.findall("ew-warning'>([^<]*)", bench.wait().warnings.value)  # noqa: E731
    (weak,) = shown()
    assert "first member" in weak
    bench.update(combiner="wary")  # the members are not trained again
    assert shown() == [weak, "&lt;b&gt;Few&lt;/b&gt; rows."]
    bench.update(combiner="sum-rule")
    assert shown() == [weak]
    bench.update(pool="tree")
    assert shown() == []
    bench.undo()
    assert shown() == [weak]
    with pytest.raises(UserWarning):  # other threads keep their own filters
        warnings.warn("Mine.", stacklevel=1)
