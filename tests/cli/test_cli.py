from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import ensemble_workbench as ew
from ensemble_workbench.cli import main
from ensemble_workbench.cli.lab import copy_tutorials
from tests.helpers import blobs


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    """A file with an identifier, categories, and single spaces for missing numbers."""
    monkeypatch.chdir(tmp_path)
    X, y = blobs()
    X = X.round(2).astype(object)
    X.iloc[::20, 2] = " "
    table = X.assign(
        plan=np.where(y == 0, "basic", "plus"), Churn=np.array(["No", "Yes", "=1+1"])[y]
    )
    table.insert(0, "customerID", [f"{i:04}-X" for i in range(150)])
    table.to_csv("t.csv", index=False)
    return table


def run(line, code=0, console="utf-8"):
    result = CliRunner(console).invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == code, result.stderr
    return result


def test_compare_prints_the_librarys_leaderboard():
    result = run("compare t.csv --target Churn --methods bagging,StackingC --format csv")
    board = pd.read_csv(StringIO(result.stdout), index_col="method")
    task = ew.prepare(ew.read_table("t.csv"), "Churn")
    expected = ew.compare(task.X, task.y, ["bagging", "stackingc"]).leaderboard
    pd.testing.assert_series_equal(board.accuracy, expected.accuracy)
    assert "Left out, identifiers: customerID" in result.stderr
    assert "Numbers: a, b, noise" in result.stderr


def test_compare_by_default_has_the_headline_methods():
    printed = run("compare t.csv --target Churn --cv 2").stdout
    assert all(id in printed for id in ("troika", "stackingc", "cbca", "knora-e", "knora-u"))


def test_compare_writes_a_report_latex_and_a_cache(tmp_path):
    result = run(
        "compare t.csv --target Churn --methods bagging --repeats 2 --cv 2 --no-yardsticks "
        "--format latex --report r.html --cache c"
    )
    assert result.stdout.splitlines()[2].startswith("\\begin{tabular}")
    assert "Predicting Churn in t.csv" in (tmp_path / "r.html").read_text()
    assert len(list((tmp_path / "c").iterdir())) == 4


def test_compare_fails_if_no_method_got_a_score():
    assert (
        "roc_auc"
        in run("compare t.csv --target Churn --methods bagging --scoring roc_auc", 1).stderr
    )


def test_fit_then_predict_in_the_files_order(table):
    run("fit t.csv --target Churn --method knora-u --set k=3 --set n_members=5 -o m.ew")
    assert ew.load("m.ew").selector.region.k == 3
    new = table.sample(frac=1, random_state=0)
    new[["plan", "noise", "b", "a", "customerID"]].to_csv("new.csv", sep=";", index=False)
    run("predict m.ew new.csv --include customerID -o out.csv")
    out = pd.read_csv("out.csv")
    assert out.columns.tolist() == [
        "customerID",
        "prediction",
        "probability_=1+1",
        "probability_No",
        "probability_Yes",
    ]
    assert out.customerID.tolist() == new.customerID.tolist()
    assert (out.prediction == new.Churn.replace("=1+1", "'=1+1").to_numpy()).mean() > 0.95
    np.testing.assert_allclose(
        out.iloc[:, 2:], ew.load("m.ew").predict_proba(ew.read_table("new.csv"))
    )


def test_fit_by_default_searches_and_says_what_won():
    result = run("fit t.csv --target Churn --set max_candidates=2 -o m.ew")
    assert ew.load("m.ew").leaderboard_.verdict.iloc[0] in result.stderr
    assert len(run("predict m.ew t.csv").stdout.splitlines()) == 151


def test_a_headerless_file_whose_columns_have_shifted_is_refused(table):
    table = table[["Churn", "a", "b", "customerID"]]
    table.to_csv("bare.csv", index=False, header=False)
    table.iloc[:, 1:].to_csv("shifted.csv", index=False, header=False)
    table.assign(Churn="").to_csv("blank.csv", index=False, header=False)
    run("fit bare.csv --target 1 --method bagging -o m.ew")
    assert "has no header" in run("predict m.ew shifted.csv", 1).stderr
    assert run("predict m.ew blank.csv").stdout == run("predict m.ew bare.csv").stdout


def test_time_ordered_reaches_the_saved_model():
    run("fit t.csv --target Churn --time-ordered --method knora-u -o m.ew")
    assert ew.load("m.ew").selector_.region_.row_numbers_.tolist() == list(range(113, 150))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compare t.csv --target Chrun", "Did you mean 'Churn'"),
        ("compare t.csv --target a", "looks continuous"),
        ("compare t.csv --target Churn --methods troyka", "Did you mean 'troika'"),
        ("compare t.csv --target Churn --scoring fun", "No metric is called 'fun'"),
        ("compare t.csv --target Churn --encoding klingon", "unknown encoding"),
        ("fit t.csv --target Churn -o t.csv", "would overwrite the input"),
        ("fit t.csv --target Churn -o no/m.ew", "no folder"),
        ("fit t.csv --target Churn --set depth -o m.ew", "name=value"),
        ("predict t.csv t.csv", "not a model"),
        ("absent.csv", "no file"),
    ],
)
def test_mistakes_get_one_message_and_no_traceback(line, message):
    result = run(line, 1)
    assert message in result.stderr
    assert result.stdout == ""


def test_methods_lists_the_catalogue():
    assert (
        pd.read_csv(StringIO(run("methods --format csv").stdout)).id.tolist()
        == ew.catalog().index.tolist()
    )
    assert "Menahem" in run("methods").stdout


def test_tutorials_are_copied_without_touching_edits(tmp_path):
    copy_tutorials(tmp_path / "lessons")
    first = min((tmp_path / "lessons").glob("*.ipynb"))
    first.write_text("my notes")
    copy_tutorials(tmp_path / "lessons")
    assert first.read_text() == "my notes"


def test_predict_reads_as_fit_did_and_copies_cells_as_written(tmp_path):
    rows = "10%;1;да\n20%;1,5;нет\nfree;2;нет\n" * 9
    (tmp_path / "old.csv").write_bytes(f"plan;x;y\n{rows}".replace("plan", "план").encode("cp1251"))
    (tmp_path / "new.csv").write_bytes("id;план;x\n+4915.10;10%;1,000\n".encode("cp1251"))
    run("fit old.csv --target y --drop x --method bagging --encoding cp1251 --decimal , -o m.ew")
    assert run("predict m.ew new.csv --include id").stdout.split()[1].startswith("+4915.10,да,1.0")


def test_a_console_that_lacks_letters_stops_nothing(tmp_path):
    (tmp_path / "t.csv").write_text("ширина,y\n" + "1,да\n2,нет\n" * 9, "utf-8")
    run("fit t.csv --target y --method bagging -o m.ew", console="cp1252")
    for line in ("predict m.ew t.csv", "methods --format csv"):
        assert run(line, console="cp1252").stdout_bytes == run(line).stdout_bytes
    assert "Menahem" in run("methods", console="cp1252").stdout
    assert "\\u0448" in run("describe t.csv", console="cp1252").stdout


def test_corrections_are_shown_and_remembered(tmp_path):
    rows = "".join(f"{i % 2}0{i % 2},24-03-{i + 10},{i % 2}\n" for i in range(18))
    (tmp_path / "old.csv").write_text("Survey,North,Draft\nzip,day,y\n" + rows)
    (tmp_path / "new.csv").write_text("day,zip\n\n24-03-11,101\n")
    assert "--header-line" in run("describe old.csv", 1).stderr
    fitted = run(
        "fit old.csv --target y --method bagging -o m.ew --header-line 2 --type day date-ymd "
        "--type zip category"
    )
    assert "Year first: day" in fitted.stderr
    assert "day  dates, year first" in run("describe m.ew").stdout
    result = run("predict m.ew new.csv --line-numbers")
    assert result.stdout.splitlines()[1].startswith("3,1,")
    assert result.stderr == "Check: No prediction for 1 blank line: 2.\n"


def test_duplicates_are_counted_and_can_be_split_up(table):
    pd.concat([table, table]).drop(columns="customerID").to_csv("t.csv", index=False)
    line = "fit t.csv --target Churn --method bagging -o m.ew"
    assert "150 rows are duplicates of others. They stay on one side" in run(line).stderr
    assert "150 rows are duplicates of others.\n" in run(f"{line} --no-group-copies").stderr


def test_an_output_that_another_program_holds_open_is_named(monkeypatch):
    def held_open(source, target):  # as on Windows
        raise PermissionError(13, "Access is denied", str(source))

    run("fit t.csv --target Churn --method bagging -o m.ew")
    monkeypatch.setattr(Path, "replace", held_open)
    assert "out.csv cannot be written. Close it" in run("predict m.ew t.csv -o out.csv", 1).stderr
    assert sorted(path.name for path in Path().iterdir()) == ["m.ew", "t.csv"]
