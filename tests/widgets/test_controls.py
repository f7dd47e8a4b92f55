"""No entry takes away the control that mends it, and no choice loses earlier ones."""

import re
from dataclasses import replace
from pathlib import Path

import ipywidgets as w
import pandas as pd
import pytest

import ensemble_workbench as ew
from ensemble_widgets.controls.methods import step_fields
from ensemble_widgets.controls.upload import Upload
from ensemble_widgets.controls.wording import in_screen_words
from ensemble_widgets.model.field_groups import Design
from ensemble_widgets.model.menu import Menu
from ensemble_widgets.model.step import Step
from ensemble_widgets.panels import PANELS
from tests.helpers import blobs
from tests.widgets.conftest import choose, click, settled, text_of

WRONG = ("ansi", "True", "-1", "[1]")
PYTHON = r"\w=|--\w|\bew\.|\bNone\b|[a-z]_[a-z]|Error"
MENU = Menu()
CLASSIFIERS = list(MENU.catalogue)


@pytest.fixture
def table():
    X, y = blobs()
    table = X.assign(kind=y, last=X.a > 0)
    table.to_csv("t.csv", index=False)
    return table


def menu(bench, name):
    return settled(bench).chain.links[name.lower()][name]


def test_a_slider_can_go_back_to_a_default_beyond_its_usual_range(open_bench):
    bench = open_bench(data="iris", panels="selectors", selector=("gdes-ad", {"k": 5})).wait()
    assert bench.form["selector region__k"].max == 50


@pytest.mark.parametrize("panel", PANELS)
def test_a_wrong_entry_leaves_its_box_and_is_named_in_the_screens_words(open_bench, table, panel):
    design = {"pool": ("bagging", {"n_members": 3}), "selector": "knora-e", "part": "pool"}
    bench = open_bench("t.csv", "kind", new_file="t.csv", methods=[], panel=panel, **design).wait()
    for field, box in list(bench.form._shown.values()):
        for text in WRONG if isinstance(box, w.Text) else ():
            bench.form[field.key or field.label].value = text
            said = re.sub("<[^>]*>", "", settled(bench).status.text.value)
            assert not re.search(PYTHON, said), (field.label, text)
            bench.form[field.key or field.label].value = field.value
            bench.refresh()
            settled(bench).wait()


@pytest.mark.parametrize("id", CLASSIFIERS)
def test_no_entry_changes_the_kind_of_a_methods_control(id):
    def kinds(step):
        found = step_fields(MENU.part(step), step, MENU, "", None, None)
        return {field.key.strip(): field.kind for field in found}

    usual = kinds(Step(id))
    boxes = [path for path, kind in usual.items() if kind == "text"]
    for value in ("sqrt", True, 5):
        assert kinds(Step.of((id, dict.fromkeys(boxes, value)))) == usual


def test_a_wrong_reading_resets_nothing(open_bench, table):
    bench = open_bench("t.csv", "kind", drop=["noise"], n_members=3).wait()
    score = bench.score
    choose(bench.form["Header"], "No")
    assert settled(bench).form["Target"].label == "kind (not in this table)"
    choose(bench.form["Header"], "Detect")
    assert (bench.wait().spec.target, bench.spec.drop, bench.score) == ("kind", ("noise",), score)


def test_another_file_takes_over_the_roles_and_each_table_keeps_its_own(open_bench, table):
    table.drop(columns="noise").to_csv("u.csv", index=False)
    bench = open_bench("t.csv", "kind", drop=["noise"], reading={"decimal": "."}, n_members=3)
    first = bench.wait().spec
    bench.form["File"].value = "u.csv"
    settled(bench).form["Forget the absent columns"].click()
    assert (bench.wait().spec.target, bench.spec.drop, bench.spec.reading) == ("kind", (), ())
    choose(menu(bench, "Data"), "iris")
    choose(menu(bench, "Data"), "u.csv")
    bench.wait().form["File"].value = "t.csv"
    assert bench.spec.changed(remembered={}) == first


def test_a_renamed_table_keeps_all_its_settings(open_bench, table):
    reading = {"skip_lines": [4, 5], "missing": ["L"]}
    bench = open_bench("t.csv", "kind", reading=reading, include=["a"], n_members=3)
    before = bench.wait().spec
    Path("t.csv").rename("u.csv")
    bench.refresh()
    settled(bench).form["File"].value = "u.csv"
    assert replace(bench.spec, file="t.csv", remembered={}) == before
    table.to_csv("v.csv", index=False)
    bench.wait().form["File"].value = "v.csv"
    assert bench.spec.reading == (("missing", ("L",)),)


def test_a_target_for_an_unrelated_file_clears_the_roles_that_it_lacks(open_bench, table):
    table[["a", "last"]].to_csv("u.csv", index=False)
    bench = open_bench("t.csv", "kind", drop=["noise"], time_order="b", n_members=3).wait()
    bench.form["File"].value = "u.csv"
    assert "kind, b, noise" in settled(bench).form["absent"].value
    choose(bench.form["Target"], "last")
    assert (bench.wait().spec.drop, bench.spec.time_order) == ((), False)


def test_a_method_chosen_again_has_its_settings(open_bench):
    bench = open_bench(data="iris", pool=("bagging", {"n_members": 4, "max_depth": 2})).wait()
    before = bench.model.identity()
    choose(bench.form["Learner"], "Nearest neighbours")
    choose(bench.wait().form["Learner"], "Tree")
    choose(menu(bench, "Pool"), "AdaBoost")
    for _ in range(2):
        choose(bench.toolbar.search, "Bagging")
        assert bench.model.identity() == before


def test_undo_brings_back_the_file_to_predict(open_bench, table):
    bench = open_bench("t.csv", "kind", new_file="t.csv", n_members=3)
    choose(menu(bench, "Data"), "iris")
    bench.undo()
    assert bench.spec.new_file == "t.csv"


def test_a_list_of_learners_outlasts_a_change_of_pool(open_bench):
    bench = open_bench(data="iris", combiner="sum-rule", n_members=3).wait()
    bench.form["remove 0"].click()
    choose(menu(bench, "Pool"), "Bagging")
    choose(menu(bench, "Pool"), MENU.title("heterogeneous-pool"))
    assert "4 mixed learners" in text_of(bench)


def test_the_search_for_the_best_ensemble_pins_a_stack_first(open_bench):
    bench = open_bench(data="iris", layers=["sum-rule"], panel="data").wait()
    stack = bench.spec.only(Design)
    bench.form["Find the best ensemble"].click()
    assert (bench.spec.pool.id, bench.spec.layers) == ("auto", ())
    assert list(dict(bench.spec.pinned).values()) == [stack]


def test_the_menus_name_their_defaults(open_bench):
    bench = open_bench(data="iris", n_members=3)
    labels = lambda: [menu(bench, name).label for name in ("Pool", "Combiner")]  # noqa: E731
    assert labels() == ["Default: Bagging", "Default: Majority vote"]
    bench.update(selector="knora-u")
    assert labels() == ["Default: Random forest", "Default: Majority vote"]
    bench.update(selector=None, layers=["sum-rule"])
    assert labels()[1] == "Default: StackingC"


def test_a_sheet_is_chosen_from_a_list(open_bench, table):
    with pd.ExcelWriter("t.xlsx") as book:
        table[:60].to_excel(book, sheet_name="March", index=False)
        table.to_excel(book, sheet_name="2024", index=False)
    bench = settled(open_bench("t.xlsx", "kind", n_members=3))
    assert "Set “Sheet”" in bench.status.text.value
    assert [label for label, _ in bench.form["Sheet"].options] == ["Choose…", "March", "2024"]
    choose(bench.form["Sheet"], "2024")
    assert "150 rows" in text_of(bench)


def test_an_upload_comes_in_pieces_and_overwrites_nothing():
    Path("a.csv.gz").write_bytes(b"old")
    upload = Upload()
    assert upload.add("../a.csv.gz", 0, 4, b"ne") is None
    assert upload.add("../a.csv.gz", 2, 4, b"w!") == "a-2.csv.gz"
    assert upload.add("a.csv.gz", 0, 3, b"old") == "a.csv.gz"
    files = {path.name: path.read_bytes() for path in Path().iterdir()}
    assert files == {"a.csv.gz": b"old", "a-2.csv.gz": b"new!"}


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("n_members must be 1 or more, not None.", "“Members” must be 1 or more, not empty."),
        ("KnoraE can't use 'n_members'.", "KNORA-Eliminate can't use 'n_members'."),
        ("There is no file in /n_folds/None.csv.", "There is no file in /n_folds/None.csv."),
    ],
)
def test_pythons_names_become_the_screens_but_the_users_stay(said, shown):
    assert in_screen_words(ValueError(said)) == shown


def test_parts_that_do_not_go_together_keep_their_settings_in_reach(open_bench):
    bench = open_bench(data="iris", pool="bagging", selector="knora-e", combiner="troika")
    for panel, control in {"pool": "Members", "selectors": "Neighbours"}.items():
        bench.update(panel=panel)
        assert settled(bench).form[control].value > 0
        assert "KNORA-Eliminate weights the members" in bench.status.text.value


def test_a_pinned_ensemble_can_be_opened_again(bench):
    bench.update(selector=("ola", {"k": 3}))
    bench.pin("mine")
    bench.update(selector=None, combiner="sum-rule")
    bench._act(["restore", "mine"])
    assert bench.model.selector.identity() == ew.make("ola", k=3).selector.identity()
    assert bench.spec.combiner is None


def test_a_columns_type_is_shown_corrected_and_kept_in_the_exports(open_bench, table):
    table.assign(code=[1, 2, 10] * 50).to_csv("t.csv", index=False, sep=";", decimal=",")
    bench = open_bench("t.csv", "kind", n_members=3)
    assert "text with semicolons" in text_of(bench)
    assert "numbers, decimal comma" in text_of(bench)
    click(bench.canvas, '{"column": "code"}')
    choose(bench.wait().form["code"], "Dates")
    assert settled(bench).error is not None
    choose(bench.form["code"], "Categories")
    bench.export("model", "model.ew")
    assert ew.describe(ew.load("model.ew")).by_name["code"].kind == "category"
    bench.export("experiment", "e.ensemble")
    assert open_bench(experiment="e.ensemble").spec == bench.spec
    bench.export("code", "e.py")
    assert "types={'code': 'category'}" in Path("e.py").read_text()


def test_a_question_about_one_column_brings_up_its_menu(open_bench, table):
    table.assign(day=[f"24-03-{1 + n % 28:02}" for n in range(150)]).to_csv("t.csv", index=False)
    bench = settled(open_bench("t.csv", "kind", n_members=3))
    assert "“Column types”" in bench.status.text.value
    choose(bench.form["day"], "Dates, year first")
    assert bench._ask(lambda scene: scene.data.X.day.dt.year.unique().tolist()) == [2024]


def test_the_default_target_is_the_one_that_the_file_declares(open_bench, table):
    head = "kind\ta\tb\nd\tc\tc\nclass\t\t\n"
    Path("t.tab").write_text(
        head + table[["kind", "a", "b"]].to_csv(sep="\t", header=False, index=False)
    )
    assert open_bench("t.tab", n_members=3).wait().form["Target"].value == "kind"


@pytest.mark.parametrize(("typed", "value"), [("3", 3), ("0.5", 0.5), ("log2", "log2"), ("", None)])
def test_max_features_takes_a_number_or_a_word(open_bench, typed, value):
    bench = open_bench(data="iris", pool="random-forest", n_members=3).wait()
    bench.form["Max features"].value = typed
    assert bench.wait().model.pool.max_features == value
    assert bench.form["Max features"].value == typed
