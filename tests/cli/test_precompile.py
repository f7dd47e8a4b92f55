"""The second process that compiles kernels ahead of the first."""

import os
import subprocess
import sys

import numba
import pytest

from ensemble_workbench.cli import compile_jobs, precompile
from ensemble_workbench.kernels.combining.vote_kmeans import lloyd
from ensemble_workbench.kernels.learners.hinge import fit_hinge
from ensemble_workbench.kernels.trees.grow import grow


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")
def test_the_jobs_reach_the_slow_kernels():
    compile_jobs.JOBS["workbench"]()
    assert all(kernel.signatures for kernel in (grow, lloyd, fit_hinge))


@pytest.mark.parametrize(("cores", "expected"), [(1, set()), (2, {"compare"})])
def test_work_is_shared_only_when_compiling_with_a_core_to_spare(monkeypatch, cores, expected):
    started = set()
    monkeypatch.setattr(precompile, "start", started.add)
    monkeypatch.setattr(precompile, "cpu_count", lambda: cores)
    with precompile.sharing_the_work():
        assert not started
        numba.njit(lambda: 1)()
    assert started == expected


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")
def test_the_second_process_starts_at_once_only_on_the_first_run(tmp_path):
    program = (
        "import numpy as np; from ensemble_workbench.cli import precompile as p;"
        "p.start, p.cpu_count = print, lambda: 2; p.share_if_first_run();"
        "p.row_hashes(np.eye(2)); print('cached'); p.share_if_first_run()"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    said = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert said.split() == ["compare", "cached"]


def test_it_compiles_nothing_more_once_its_parent_has_gone(tmp_path):
    program = (
        "import os, psutil; from ensemble_workbench.cli.compile_jobs import run;"
        "psutil.Process.is_running = lambda self: False; run('compare', os.getppid())"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
    assert not list(tmp_path.rglob("*.nbc"))
