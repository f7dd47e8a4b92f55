"""Generated files that are committed must match their sources."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ensemble_workbench.catalogue import entries
from scripts import stamp_extension, write_reference, write_sidebar

ROOT = Path(__file__).parents[1]


def test_the_built_extension_is_fresh():
    assert stamp_extension.STAMP.read_text().strip() == stamp_extension.sources_hash()


def test_the_references_are_fresh():
    for name, text in write_reference.pages().items():
        assert (write_reference.DOCS / name).read_text("utf-8") == text
    assert write_sidebar.TARGET.read_text("utf-8") == write_sidebar.sidebar()


@pytest.mark.slow
@pytest.mark.parametrize("id", entries())
def test_the_sidebars_example_runs(id):
    *steps, last = write_sidebar.example(entries()[id]).split("\n")
    exec("\n".join(steps), names := {})
    answer = eval(last, names)
    assert answer > 0.6 if last.startswith("model.score") and id != "hsm" else answer is not None


def test_binder_pins_every_dependency_within_its_range():
    lines = (ROOT / "binder/requirements.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if "==" in line)
    for wanted in map(
        Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    ):
        assert pins[canonicalize_name(wanted.name)] in wanted.specifier
    assert lines[-1] == "./"
