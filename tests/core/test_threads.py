"""Our limit on BLAS beside the user's own, from several threads."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import joblib
import pytest
from joblib.parallel import ThreadingBackend
from threadpoolctl import threadpool_info, threadpool_limits

from ensemble_workbench.core import threads
from ensemble_workbench.core.run import Run
from ensemble_workbench.core.threads import one_blas_thread, thread_count


def limits():
    return {one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas"}


@pytest.fixture
def worker():
    """Runs a function on a thread that stays alive, as the workbench's does. BLAS starts at 3."""
    if {one.get("threading_layer") for one in threadpool_info()} - {None} != {"pthreads"}:
        pytest.skip("This BLAS has no process-wide limit.")
    before = max(limits())
    with ThreadPoolExecutor(1) as thread:  # its ownership of the limit ends with it
        thread.submit(threadpool_limits, 3, "blas")
    with ThreadPoolExecutor(1) as thread:
        yield lambda function, *arguments: thread.submit(function, *arguments).result()
    with ThreadPoolExecutor(1) as thread:
        thread.submit(threadpool_limits, before, "blas")


def test_both_limits_work_after_another_thread_has_used_ours(worker):
    assert worker(one_blas_thread()(limits)) == {1}
    with one_blas_thread():
        assert limits() == {1}
    with threadpool_limits(2):
        assert limits() == {2}
    assert limits() == {3}


def test_the_users_limit_works_while_another_thread_uses_ours(worker):
    work = ExitStack()
    worker(work.enter_context, one_blas_thread())
    with threadpool_limits(2):
        assert limits() == {2}
    worker(work.close)
    assert limits() == {3}


def test_the_last_thread_to_leave_lifts_the_limit(worker):
    work = ExitStack()
    worker(work.enter_context, one_blas_thread())
    with one_blas_thread():
        worker(work.close)
        assert limits() == {1}
    assert limits() == {3}


def test_a_limit_that_the_user_holds_stays_theirs(worker):
    work = ExitStack()
    with threadpool_limits(2):
        with one_blas_thread():
            assert limits() == {1}
        worker(work.enter_context, one_blas_thread())
        assert limits() == {2}
    worker(work.close)
    assert limits() == {3}


def test_a_limit_for_each_thread_is_set_and_lifted_on_each(monkeypatch):
    class MKL(threading.local):
        internal_api, num_threads = "mkl", 4

        def set_num_threads(self, n):
            self.num_threads = n

    mkl, real, both = MKL(), threads._libraries, threading.Barrier(2, timeout=30)
    fake = SimpleNamespace(lib_controllers=[mkl])
    monkeypatch.setattr(threads, "_libraries", lambda api: fake if api == "blas" else real(api))
    assert Run(0, 2).map(lambda _: both.wait() * 0 + mkl.num_threads, range(2)) == [1, 1]
    assert mkl.num_threads == 4


def test_n_jobs_counts_this_machines_threads_under_any_backend():
    class Cluster(ThreadingBackend):
        def effective_n_jobs(self, n_jobs):
            return 64

    cores, both = joblib.cpu_count(), threading.Barrier(2, timeout=30)
    with joblib.parallel_config(backend=Cluster()):
        assert [thread_count(n) for n in (None, 1, 2, -1, -10_000)] == [1, 1, 2, cores, 1]
        used = Run(0, 2).map(lambda _: both.wait() * 0 + threading.get_ident(), range(40))
        assert len(set(used)) == 2
        assert set(Run(0).map(lambda _: threading.get_ident(), range(40))) == {
            threading.get_ident()
        }
