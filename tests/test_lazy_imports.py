"""Packages import their public names on first use, and the command imports only what it runs."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from click.testing import CliRunner

import ensemble_workbench as ew
from ensemble_workbench.cli import COMMANDS, main

ROOT = Path(ew.__file__).parent
LAZY = [
    ".".join(file.parent.relative_to(ROOT.parent).parts)
    for file in sorted(ROOT.rglob("__init__.py"))
    if "lazy_imports(" in file.read_text("utf-8")
]


@pytest.mark.parametrize("name", LAZY)
def test_every_public_name_is_listed_and_found(name):
    package = import_module(name)
    assert set(package.__all__) <= set(dir(package))
    assert all(hasattr(package, one) for one in package.__all__)
    for absent in ("Absent", "absent", "__wrapped__", "no.such"):
        assert not hasattr(package, absent)


def test_importing_and_asking_for_help_load_no_numerical_library():
    code = """if True:
        import sys, ensemble_workbench as ew
        from ensemble_workbench.cli import main
        main(["--help"], standalone_mode=False)
        assert "Bagging" in dir(ew.pools) and ew.pools.boosting and ew.utils
        print({"numpy", "numba", "pandas", "sklearn"} & set(sys.modules))
    """
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.splitlines()[-1] == "set()"


@pytest.mark.parametrize("command", COMMANDS)
def test_each_listed_command_has_its_own_help(command):
    assert f"\n  {command} " in CliRunner().invoke(main, ["--help"]).output
    assert f" {command} [OPTIONS]" in CliRunner().invoke(main, [command, "--help"]).output
