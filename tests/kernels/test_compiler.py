"""Steps are compiled through a private part of Numba, so these tests watch what that relies on."""

import os
import subprocess
import sys

import numba
import pytest
from numba.core.codegen import JITCodeLibrary

from ensemble_workbench.kernels.jit import step

PROGRAM = """
from numba.extending import register_jitable

from ensemble_workbench.kernels.compiler import InliningCompiler
from ensemble_workbench.kernels.jit import kernel

not_inlined = register_jitable(_nrt=False, pipeline_class=InliningCompiler)

@not_inlined
def at_least_ten(n):
    return max(n, 10)

@not_inlined
def doubled(n):
    return 2 * at_least_ten(n)

@kernel
def total(n):
    return doubled(n) + at_least_ten(n)

print(total(3), sum(total.stats.cache_hits.values()))
"""


@pytest.mark.slow
def test_a_step_that_is_not_inlined_runs_when_compiled_and_when_loaded_from_the_cache(tmp_path):
    (program := tmp_path / "program.py").write_text(PROGRAM)
    environment = os.environ | {"NUMBA_OPT": "0", "NUMBA_CACHE_DIR": str(tmp_path)}
    runs = [subprocess.check_output([sys.executable, program], env=environment) for _ in range(2)]
    assert [output.split() for output in runs] == [[b"30", b"0"], [b"30", b"1"]]


def test_a_step_is_inlined_and_gets_no_machine_code_of_its_own(monkeypatch):
    emitted, finalize = [], JITCodeLibrary.finalize

    def watch(library):
        finalize(library)
        functions = library.get_defined_functions()
        emitted.extend(one.name for one in functions if one.linkage.name != "available_externally")

    @step
    def tripled(n):
        return 3 * n

    monkeypatch.setattr(JITCodeLibrary, "finalize", watch)
    assert numba.njit(lambda n: tripled(n) + 1)(2) == 7
    assert emitted
    assert not [name for name in emitted if "tripled" in name]
