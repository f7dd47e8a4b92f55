"""Compile kernels in a second process, so that the first finds them in the cache on disk."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

from joblib import cpu_count

from ..kernels.columns.hashing import row_hashes
from ..kernels.jit import is_on_disk
from ..utils.compiling import watching_compiler

# On POSIX it forks and its parent ends at once, since JupyterLab would never collect a child.
PROGRAM = """
import os, sys
if os.name == "posix":
    if os.fork():
        os._exit(0)
    os.nice(10)
from ensemble_workbench.utils.collector import collect_seldom
collect_seldom()
from ensemble_workbench.cli.compile_jobs import run
run(*sys.argv[1:])
"""


@cache
def start(job: str) -> subprocess.Popen[bytes] | None:
    """Start a compile job at low priority, once. It ends when it is done, or with this process."""
    command = [sys.executable, "-P", "-c", PROGRAM, job, str(os.getpid())]
    priority, nothing = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0), subprocess.DEVNULL
    with suppress(OSError):  # each kernel is then compiled when it is needed
        child = subprocess.Popen(
            command,
            stdin=nothing,
            stdout=nothing,
            stderr=nothing,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # idle ones would spin as it starts
            creationflags=priority,
        )
        if os.name == "posix":
            child.wait()
        return child  # the cache keeps it, since Python warns if a running one is dropped
    return None


@contextmanager
def sharing_the_work() -> Iterator[None]:
    """If this block has to compile, and there is a second core, compile on that too."""
    with watching_compiler(lambda _: _share(), any_thread=True):
        yield


def share_if_first_run() -> None:
    """After installing, do not wait for the first kernel: both processes can import at once."""
    if not is_on_disk(row_hashes):  # nearly every run needs it
        _share()


def _share() -> None:
    if cpu_count() > 1:
        start("compare")
