"""The experiment file behind a JupyterLab tab, and the command that opens it."""

import json
import os
import shutil
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner
from jupyterlab.labapp import flags

from ensemble_widgets import document
from ensemble_widgets.model.choices import choose_table
from ensemble_workbench.cli import main
from ensemble_workbench.cli.lab import FLAGS
from ensemble_workbench.persistence.experiments import experiment_for
from tests.helpers import blobs
from tests.widgets.conftest import click, text_of

FILE = Path("t.ensemble")


@pytest.fixture(autouse=True)
def _table():
    X, y = blobs(spread=1.5)
    X.assign(kind=y).to_csv("t.csv", index=False)


@pytest.fixture
def start(monkeypatch):
    """Opens the experiment, as a new kernel would."""
    experiment_for(Path("t.csv").resolve(), Path.cwd())
    monkeypatch.setattr(document, "display", lambda *_, **__: None)

    def stop():
        if document._open is not None:
            document._open.close()
        document._open = None

    def start(name=FILE.name):
        stop()
        document.show(name)
        return document._open.wait()

    yield start
    stop()


def test_the_work_the_pins_and_the_looks_come_back(start):
    bench = start()
    bench.update(n_members=5, methods=[], panel="compare")
    for selector in ("ola", "knora-u"):
        bench.update(selector=selector)
        bench.pin()
        bench.wait().form["Score it on the test set"].click()
        bench.wait()
    bench.undo()
    spec, text = bench.spec, text_of(bench)
    assert "scored 2 ensembles" in text
    os.utime("t.csv")
    again = start()
    assert (again.spec, text_of(again)) == (spec, text)


def test_editing_or_renaming_the_table_does_not_restart_the_count(start):
    bench = start()
    bench.update(n_members=3, methods=[], panel="compare")
    bench.final_score()
    shutil.copy("t.csv", "u.csv")
    Path("t.csv").write_text("\n".join(Path("t.csv").read_text().splitlines()[:-1]))
    bench.refresh()
    assert "scored 1 ensemble." in text_of(bench)
    assert "took no part in training" not in text_of(bench)
    bench.update(file="u.csv", n_members=4)
    assert "scored 1 ensemble." in text_of(bench)


def test_an_earlier_split_is_remembered(start):
    start().update(n_members=3)
    bench = start()
    bench.update(test_share=0.5)
    assert bench.final_score().n_used == 45


def test_showing_it_again_gives_the_running_one(start):
    bench = start()
    bench.update(n_members=3)
    document.show(FILE.name)
    assert document._open is bench


def test_a_version_changed_elsewhere_is_loaded_or_kept(start):
    bench = start()
    theirs = FILE.read_text().replace('"seed": 0', '"seed": 7')
    FILE.write_text(theirs)
    bench.update(n_members=3)
    assert Path("t-2.ensemble").read_text() == theirs
    assert "kept as t-2.ensemble" in text_of(bench)
    FILE.write_text(theirs)
    document.show(FILE.name)
    assert document._open.spec.seed == 7


def test_a_failure_to_save_is_shown(start, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    bench = start()
    monkeypatch.setattr(document, "write_atomically", full)
    bench.update(n_members=3)
    assert "Not saved: No space left" in text_of(bench)


def test_a_file_that_is_no_experiment_is_left_as_it_is(start):
    FILE.write_text("{}")
    with pytest.raises(ValueError, match="not an experiment"):
        start()
    assert FILE.read_text() == "{}"


def test_it_follows_its_file_to_another_folder(start, tmp_path):
    bench = start()
    Path("old").mkdir()
    FILE.rename("old/b.ensemble")
    document.move("old/b.ensemble")
    bench.update(n_members=3)
    assert "150 rows" in text_of(bench)
    assert not (tmp_path / FILE).exists()
    assert start("b.ensemble").spec.n_members == 3


def test_a_copy_in_another_folder_finds_its_table(start, monkeypatch):
    start().update(n_members=3)
    Path("sub").mkdir()
    shutil.copy(FILE, "sub")
    monkeypatch.chdir("sub")
    assert "150 rows" in text_of(start())


def test_an_experiment_finds_its_table_from_another_folder(start, open_bench, monkeypatch):
    start().update(n_members=3)
    Path("sub").mkdir()
    monkeypatch.chdir("sub")
    assert open_bench(experiment=".." / FILE).wait().spec.file == "../t.csv"


def test_a_button_carries_it_into_a_notebook(start):
    Path("t.ipynb").write_text("mine")
    bench = start()
    bench.update(n_members=3, selector="ola")
    click(bench.status, "notebook")
    bench.wait()
    names = {}
    for cell in nbformat.read("t-2.ipynb", 4).cells:
        exec(cell.source * (cell.cell_type == "code"), names)
    assert names["bench"].spec == bench.spec
    assert names["result"].scores.iloc[:, 0].mean() == bench.score
    names["bench"].close()
    assert Path("t.ipynb").read_text() == "mine"


class TestCommand:
    @pytest.fixture
    def run(self, monkeypatch):
        """Gives JupyterLab's arguments."""

        def started(*arguments):
            given.extend(arguments[-1][3:])
            raise SystemExit(0)

        def run(line):
            given.clear()
            result = CliRunner().invoke(main, line.split())
            assert result.exit_code == 0, result.output
            return [word for word in given if word != "--allow-root"]

        given = []
        monkeypatch.setattr("ensemble_workbench.cli.precompile.start", lambda job: None)
        monkeypatch.setattr("os.execv", started)
        monkeypatch.setattr("subprocess.call", started)
        return run

    @pytest.mark.parametrize(
        "line",
        [
            "t.csv --no-browser --port 8890",
            "--no-browser t.csv --port 8890",
            "--no-browser --port 8890 t.csv",
            "lab --no-browser --port 8890 t.csv",
        ],
    )
    def test_file_may_stand_anywhere(self, run, line):
        url, *options = run(line)[1:]
        assert url == "--LabApp.default_url=/lab/tree/t.ensemble"
        assert options == ["--no-browser", "--port", "8890"]
        assert json.loads(FILE.read_text())["spec"]["file"] == "t.csv"

    @pytest.mark.parametrize("option", ["--notebook-dir ", "--ServerApp.root_dir="])
    def test_a_file_outside_the_served_folder(self, run, option, open_bench):
        Path("root").mkdir()
        assert run(f"{option}root t.csv")[0] == f"--ServerApp.root_dir={Path.cwd() / 'root'}"
        assert open_bench(experiment="root" / FILE).spec.file == (Path.cwd() / "t.csv").as_posix()
        assert Path("root/ensemble-tutorials").is_dir()

    def test_the_experiment_is_found_by_its_table(self, run):
        run("t.csv")
        FILE.rename("mine.ensemble")
        assert run("t.csv")[1].endswith("/mine.ensemble")
        shutil.copy("t.csv", "mine.tsv")
        assert run("mine.tsv")[1].endswith("/mine-2.ensemble")
        assert run("mine.ensemble")[1].endswith("/mine.ensemble")
        assert run("")[1].endswith("/Workbench.ensemble")

    def test_and_in_any_letter_case_where_the_system_allows_it(self, run, monkeypatch):
        run("t.csv")
        monkeypatch.setattr(Path, "is_file", lambda path: path.name.lower() == "t.csv")
        assert run("T.CSV")[1].endswith("/t.ensemble")

    def test_and_after_a_glance_at_another_table(self, run, start):
        shutil.copy("t.csv", "u.csv")
        bench = start()
        for table in (["wine"], ["file", "u.csv"]):
            bench.update(n_members=3, **choose_table(bench.spec, *table))
            assert run("t.csv")[1].endswith("/t.ensemble")

    def test_every_flag_of_jupyterlab_is_known(self):
        names = [name for key in flags for name in ([key] if isinstance(key, str) else key)]
        assert set(names) <= {flag.lstrip("-") for flag in FLAGS.split()}
