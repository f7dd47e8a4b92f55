"""Containers, hubs and read-only installations."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import ensemble_workbench as ew
from ensemble_workbench.utils import memory
from ensemble_workbench.utils.limits import TooLargeError, require_memory

MB = 10**6


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Writes a machine's control groups. It has 8,000 MB free."""
    monkeypatch.delenv("MEM_LIMIT", raising=False)
    monkeypatch.setattr(memory, "MEMBERSHIPS", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=8000 * MB))

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return write


def version_2(folder, limit, used, cached=0):
    stat = f"anon 1\ninactive_file {cached}"
    files = {"memory.max": limit, "memory.current": used, "memory.stat": stat}
    return {f"{folder}/{name}": text for name, text in files.items()}


VERSION_1 = {
    "cgroup": "5:cpu,cpuacct:/docker/1f\n4:memory:/docker/1f\n0::/",
    "memory/memory.limit_in_bytes": 900 * MB,
    "memory/memory.usage_in_bytes": 500 * MB,
    "memory/memory.stat": f"inactive_file 0\ntotal_inactive_file {200 * MB}",
}


@pytest.mark.parametrize(
    ("files", "free"),
    [
        ({}, 8000),
        ({"cgroup": "0::/"} | version_2(".", "max", MB), 8000),
        ({"cgroup": "0::/"} | version_2(".", 2000 * MB, 1500 * MB, 300 * MB), 800),
        ({"cgroup": "0::/"} | version_2(".", 2000 * MB, 2001 * MB), 0),
        (
            {"cgroup": "0::/job/step"}
            | version_2("job", 1000 * MB, 700 * MB)
            | version_2("job/step", 2000 * MB, 100 * MB),
            300,
        ),
        (VERSION_1, 600),
    ],
    ids=["not Linux", "no limit", "version 2", "over it", "a parent's limit", "version 1"],
)
def test_a_containers_limit_counts(machine, files, free):
    machine(files)
    assert memory.free_memory() == free * MB
    with pytest.raises(TooLargeError, match=f"{free / 1000:.1f} GB is free"):
        require_memory((free + 60) * MB, "It", "")


@pytest.mark.skipif(not psutil.POSIX, reason="users are told apart by number")
def test_a_hubs_quota_covers_all_of_the_users_processes(machine, monkeypatch):
    def process(uids, rss):
        used = SimpleNamespace(rss=rss * MB, shared=50 * MB) if rss else None
        return SimpleNamespace(info={"uids": uids, "memory_info": used})

    own = psutil.Process().uids()
    running = [process(own, 350), process(own, 1250), process(own, None), process((-1,) * 3, 999)]
    monkeypatch.setattr(psutil, "process_iter", lambda _: running)
    for quota, free in [(2000 * MB, 500), ("", 8000), ("0", 8000), ("2g", 8000)]:
        monkeypatch.setenv("MEM_LIMIT", str(quota))
        assert memory.free_memory() == free * MB


@pytest.mark.slow
@pytest.mark.skipif(psutil.WINDOWS, reason="no variable moves the user's cache folder")
def test_it_works_where_no_cache_folder_is_writable(tmp_path):
    # A file in each folder's place stops even a user who may write anywhere.
    package, blocked = tmp_path / "ensemble_workbench", tmp_path / "home"
    shutil.copytree(Path(ew.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    for file in package.glob("kernels/**/__init__.py"):
        file.with_name("__pycache__").touch()
    blocked.touch()
    folders = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocked))
    code = """if True:
        import ensemble_workbench as ew
        said = ew.Outputs.from_labels([["cat", "dog", "dog"]])
        print(ew.combiners.MajorityVote().predict(said)[0])
    """
    environment = os.environ | folders | {"PYTHONPATH": str(tmp_path)}
    ran = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=True
    )
    assert ran.stdout.split() == ["dog"]
    assert ran.stderr.count("Set NUMBA_CACHE_DIR") == 1
