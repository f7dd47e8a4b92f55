"""Folds that run side by side on threads, as those of the compare command do."""

import threading
import time
import warnings
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

import ensemble_workbench as ew
from ensemble_workbench.core.run import checkpoint
from ensemble_workbench.learners import NaiveBayes
from ensemble_workbench.study.comparison.compare import DEFAULT_METHODS
from ensemble_workbench.study.comparison.running import threads
from ensemble_workbench.study.comparison.running.runner import Runner
from ensemble_workbench.study.comparison.sources import Source
from ensemble_workbench.study.comparison.study import Study
from ensemble_workbench.utils.limits import TooLargeError
from ensemble_workbench.utils.memo import timed
from ensemble_workbench.utils.warning_filter import ignoring
from tests.helpers import messy
from tests.study.own_parts import NearTheBest


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda _: 2)
    monkeypatch.setattr(threads, "free_memory", lambda: 8e9)


def results(methods, **options):
    study = Study.run({"": Source(*messy(90))}, methods, Runner(**options), cv=3)
    return study.tables[""].results


def n_threads(models=(), shape=(5_000, 20), n_classes=2, n_folds=5):
    table = SimpleNamespace(table=SimpleNamespace(shape=shape), classes=range(n_classes))
    return threads.fold_threads([table] * n_folds, models)


def test_threads_change_no_answer():
    alone, together = (results(DEFAULT_METHODS, threads=on) for on in (False, True))
    assert list(alone) == list(together)
    for name, folds in alone.items():
        for one, other in zip(folds, together[name], strict=True):
            assert (one.scores, one.error) == (other.scores, "")
            np.testing.assert_array_equal(one.proba, other.proba)


def test_no_core_is_left_idle_at_the_end():
    assert [n_threads(n_folds=n) for n in (1, 2, 5, 10)] == [1, 2, 3, 2]


def test_large_folds_take_turns(monkeypatch):
    assert n_threads(shape=(100_000, 20)) == n_threads(shape=(2_000, 20), n_classes=150) == 1
    monkeypatch.setattr(threads, "free_memory", lambda: 500e6)
    assert n_threads() == 1


@pytest.mark.parametrize(
    "model",
    [
        GaussianNB(),
        ew.make("ola", pool={"theirs": GaussianNB()}),
        ew.Ensemble(selector=NearTheBest()),
        ew.make("single-best", scoring=lambda model, X, y: 0),
        ew.make("bagging", n_jobs=2),
        ew.make("auto"),
    ],
)
def test_others_code_and_methods_that_use_cores_or_the_clock_get_no_threads(model):
    assert n_threads([ew.make("ola")]) == 3
    assert n_threads([ew.make("ola"), model]) == 1


def test_a_fit_that_found_no_memory_is_tried_again_alone(monkeypatch):
    fit, refusals = NaiveBayes._fit, [TooLargeError("No memory is free.")]

    def fit_unless_crowded(self, dataset):
        if threading.current_thread() is not threading.main_thread():
            raise refusals[0]
        fit(self, dataset)
        time.sleep(0.05)  # so that another thread takes a fold

    monkeypatch.setattr(NaiveBayes, "_fit", fit_unless_crowded)
    assert [one.error for one in results({"Bayes": NaiveBayes()}, threads=True)["Bayes"]] == [
        ""
    ] * 3
    assert refusals[0].__traceback__


@pytest.mark.parametrize("error", [KeyboardInterrupt, OSError])
def test_an_interrupt_or_an_error_stops_the_other_threads(error):
    both_began, ended = threading.Barrier(2), []

    def work(item):
        both_began.wait(30)
        if item:
            raise error
        for _ in range(3_000):
            checkpoint()
            time.sleep(0.01)
        ended.append(item)

    with pytest.raises(error):
        threads.on_threads(work, [0, 1], 2)
    assert not ended


def test_a_thread_is_not_charged_for_its_waits():
    def wait(seconds):
        with timed() as timing:
            time.sleep(seconds)
        return timing.seconds

    assert max(threads.on_threads(wait, [0.2, 0.2], 2)) < 0.1 < wait(0.2)


def test_filters_that_overlap_leave_each_other_alone():
    before, first, second = list(warnings.filters), ignoring("one"), ignoring("two")
    first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
    warnings.warn("two", stacklevel=1)
    with pytest.raises(UserWarning):
        warnings.warn("one", stacklevel=1)
    second.__exit__(None, None, None)
    assert warnings.filters == before
