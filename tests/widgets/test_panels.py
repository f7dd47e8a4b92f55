"""What each panel shows, against the library's own answers."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import ensemble_workbench as ew
from ensemble_widgets.draw.plane import Plane
from ensemble_widgets.draw.plot import Plot
from ensemble_widgets.model.assembly import SLOTS
from ensemble_widgets.model.menu import Menu
from ensemble_widgets.model.step import Step
from ensemble_widgets.panels import PANELS
from ensemble_workbench.catalogue import entry
from ensemble_workbench.catalogue.settings import settings_of
from tests.helpers import blobs, messy
from tests.widgets.conftest import choose, click, text_of

MENU = Menu()
CLASSIFIERS = list(MENU.catalogue)
PANEL_OF = {"pool": "pool", "selector": "selectors", "combiner": "stacking"}


def plot(bench, title):
    (found,) = [b for b in bench.wait().canvas.blocks if isinstance(b, Plot) and title in b.title]
    return found


def seen(bench):
    return bench._ask(lambda scene: scene.inspection)


@pytest.mark.slow
@pytest.mark.parametrize("id", CLASSIFIERS)
def test_every_method_is_reachable_and_shows_in_its_panel(id, open_bench):
    (slot,) = [slot for slot, roles in SLOTS.items() if MENU.role(id) in roles]
    own = {one.name for one in settings_of(MENU.part(Step(id)))}
    quick = {name: value for name, value in entry(id).quick.items() if name in own}
    design = {slot: (id, quick), "n_members": 7, "panel": PANEL_OF[slot]}
    bench = open_bench(*blobs(90, spread=1), **design).wait()
    assert bench.chain.links[slot][slot.capitalize()].value == id
    assert bench.score > 0.45
    assert bench.canvas.blocks


@pytest.mark.parametrize("id", CLASSIFIERS)
def test_every_setting_has_help(id):
    assert [one.path for one in settings_of(MENU.part(Step(id))) if not one.help] == []


@pytest.mark.parametrize("panel", PANELS)
def test_each_panel_works_alone_on_a_mixed_table(panel, open_bench):
    bench = open_bench(*messy(), panels=panel, selector="knora-u", n_members=5, methods=[]).wait()
    assert bench.canvas.blocks
    assert bench.toolbar.tabs.value.count("<button") == 1


def test_hostile_names_stay_text_in_every_panel(open_bench):
    X, y = blobs()
    X.columns = ["<img src=x>", "$a$'); import os #", "</td><script>"]
    table = X.assign(**{"<u>": np.array(["<i>", "'\"", "<svg onload=1>"])[y]})
    bench = open_bench(
        table, n_members=5, methods=[], cell=(0, 0), own={"<em>": ew.learners.Tree()}
    )
    for design in (
        {"combiner": "troika"},
        {"combiner": "cbca"},
        {"combiner": None, "selector": "ola"},
    ):
        for panel in PANELS:
            bench.update(panel=panel, **design)
            assert not any(
                tag in text_of(bench) for tag in ("<img", "<script", "<svg on", "<u>", "<em>")
            )


class TestData:
    @pytest.fixture
    def file(self):
        X, y = blobs()
        X.assign(kind=y, id=range(150), person=np.arange(150) // 5, last=X.a).to_csv(
            "t.csv", index=False
        )
        return "t.csv"

    def test_a_bad_target_is_named_and_can_be_changed(self, open_bench, file):
        bench = open_bench()
        choose(bench.chain.links["data"]["Data"], "A file of yours…")
        with pytest.raises(ValueError, match="Choose a file"):
            bench.wait()
        bench.form["File"]._received({"list": True}, [])
        assert [one.value for one in bench.form["File"].options] == [file]
        bench.form["File"].value = file
        with pytest.raises(ValueError, match="continuous"):
            bench.wait()
        choose(bench.form["Target"], "kind")
        choose(bench.wait().form["Groups"], "person")
        assert "left out: identifiers" in text_of(bench)
        assert "30 groups stay whole" in text_of(bench)

    def test_a_misspelt_target_or_another_reading_leaves_a_way_out(self, open_bench, file):
        bench = open_bench(file, "knid", drop=["noise"], n_members=3)
        with pytest.raises(ValueError, match="Did you mean 'kind'"):
            bench.wait()
        choose(bench.form["Target"], "kind")
        choose(bench.wait().form["Separator"], "Comma")
        assert (bench.wait().spec.target, bench.spec.drop) == ("kind", ("noise",))

    def test_columns_are_ticked_in_and_out(self, open_bench, file):
        bench = open_bench(file, "Kind", n_members=5).wait()
        click(bench.canvas, '"id"')
        click(bench.wait().canvas, '"noise"')
        assert list(seen(bench).X) == ["a", "b", "id", "person", "last"]
        click(bench.wait().canvas, '"noise"')
        assert bench.spec.drop == ()

    def test_a_file_that_has_changed_is_read_again(self, open_bench, file):
        bench = open_bench(file, "kind", n_members=5).wait()
        pd.read_csv(file)[:60].to_csv(file, index=False)
        bench.refresh()
        assert "60 rows" in text_of(bench)

    def test_an_ambiguous_file_is_settled_from_the_panel(self, open_bench, tmp_path):
        days = [f"{1 + i % 12:02}/{1 + i % 5:02}/2024" for i in range(60)]
        pd.DataFrame({"day": days, "y": np.arange(60) % 2}).to_csv(tmp_path / "d.csv", index=False)
        bench = open_bench(tmp_path / "d.csv", n_members=3)
        with pytest.raises(ValueError, match="dayfirst"):
            bench.wait()
        choose(bench.form["Day first"], "Yes")
        assert "dates" in text_of(bench)

    def test_damage_reaches_only_the_rows_that_train(self, open_bench):
        bench = open_bench(data="blobs", noise=0.3, deletion=0.5, n_members=5)
        first, y = seen(bench), ew.load_dataset("blobs")[1]
        assert len(first.dataset) == 144
        assert np.mean(first.dataset.labels != y[first.dataset.rows.table.index]) == pytest.approx(
            0.3, 0.02
        )
        assert (first.truth == y[first.X.index]).all()


def test_the_pool_panel_draws_each_members_own_accuracy(bench):
    bench.update(panel="pool", n_members=20)
    first = seen(bench)
    own = [100 * member.score(first.X, first.truth) for member in first.members]
    np.testing.assert_allclose(plot(bench, "Each member").marks[0].y, own)
    staged = [100 * np.mean(said == first.truth) for said in first.model.staged_predict(first.X)]
    np.testing.assert_allclose(plot(bench, "pool grows").marks[0].y, staged)
    assert len(plot(bench, "Kappa").marks[0].x) == 190


def test_a_small_diversity_map_shows_its_numbers(bench):
    bench.update(panel="pool")
    (numbers,), hits = plot(bench, "each pair differs").marks, seen(bench).hits
    differ = [np.mean(hits[:, i] != hits[:, j]) for i, j in zip(numbers.y, numbers.x, strict=True)]
    assert len(differ) == 5 * 4
    np.testing.assert_allclose(np.array(numbers.texts, float), differ, atol=0.005)


def test_a_booster_that_stops_early_says_so(open_bench):
    X, y = blobs(spread=0.1)
    bench = open_bench(X, y, pool=("adaboost", {"learner": "tree"}), n_members=9, panel="pool")
    assert "ended with 1 of the 9 members" in text_of(bench)


def test_a_mix_of_learners_is_edited_in_the_pool_panel(open_bench):
    bench = open_bench(data="iris", combiner="sum-rule").wait()
    bench.form["remove 4"].click()
    choose(bench.wait().form["Add a learner"], "C4.5-style tree")
    bench.wait().form["learner 2 k"].value = 9
    tree, _, neighbours, _, last = bench.model.pool.learners
    assert (neighbours.k, type(tree), type(last)) == (9, ew.learners.Tree, ew.learners.C45)


def test_editing_a_pool_changes_only_what_was_edited(open_bench):
    bench = open_bench(data="iris", selector="best-per-type").wait()
    before = bench.model.pool.learners
    bench.form["Inner folds"].value = 2
    after = bench.model.pool.learners
    assert [one.get_params() for one in after] == [one.get_params() for one in before.values()]
    bench.update(pool=("bagging", {"max_depth": 3, "n_members": 3}))
    choose(bench.wait().form["Learner"], "Nearest neighbours")
    assert repr(bench.model.pool) == "Bagging(learner=Neighbours(), n_members=3)"


def test_layers_are_added_configured_and_removed(bench):
    bench.update(panel="stacking", combiner="troika")
    choose(bench.wait().form["Add a layer"], "StackingC")
    choose(bench.wait().form["Add beside"], "Sum rule")
    click(bench.wait().canvas, "layer 0 0")
    bench.wait().form["Nonnegative"].value = True
    click(bench.wait().canvas, '"combiner"')
    choose(bench.wait().form["Specialist"], "Naive Bayes")
    lower, top = bench.model.combiner.layers
    assert repr(lower.combiners) == "[StackingC(nonnegative=True), SumRule()]"
    assert isinstance(top.combiners[0].specialist, ew.learners.NaiveBayes)
    assert "Layer 1, StackingC: Weights" in text_of(bench)
    choose(bench.form["Edit"], "Layer 1: StackingC")
    bench.wait().form["Remove"].click()
    bench.wait().form["Remove"].click()
    assert isinstance(bench.model.combiner, ew.combiners.Troika)


def test_a_click_on_a_point_shows_its_neighbours(open_bench):
    bench = open_bench(
        data="blobs", pool="bagging", n_members=9, selector="knora-e", panel="selectors"
    )
    plot(bench, "Click a row").marks[0].on_click(11)
    dots, ring, _, near = plot(bench, "Click a row").marks
    assert bench.spec.row == 11
    assert (ring.x[0], ring.y[0]) == (dots.x[11], dots.y[11])
    region = seen(bench).model.selector_.region_
    held = seen(bench).dataset.rows.table.iloc[region.row_numbers_]
    nearest = (((held - [ring.x[0], ring.y[0]]) / held.std()) ** 2).sum(axis=1).nsmallest(7).index
    np.testing.assert_allclose(near.x, held.x1[nearest])
    assert text_of(bench).count("✓") + text_of(bench).count("✗") == 9 * 7


def test_the_map_marks_the_members_that_a_static_selector_kept(bench):
    bench.update(panel="selectors", selector=("n-best", {"n": 3}), n_members=12)
    dropped, kept = plot(bench, "map of the members").marks
    assert (len(dropped.x), len(kept.x)) == (9, 3)


def test_a_cell_of_the_confusion_matrix_lists_its_rows(bench, iris):
    click(bench.canvas, '"cell": [1, 2]')
    said = bench.result.predictions()["bagging"]
    rows = said.index[(iris[1][said.index] == "versicolor") & (said == "virginica")]
    (card,) = [block for block in bench.wait().canvas.blocks if "predicted as" in block.title]
    assert card.title == f"{len(rows)} rows: versicolor predicted as virginica"
    assert len(rows)
    assert all(f">{row}</button></th>" in card.body for row in rows)


def test_a_class_that_is_never_answered_is_named(open_bench):
    assert "It never predicts virginica." in text_of(
        open_bench(data="iris", pool="stump", methods=[])
    )


def test_dragging_the_threshold(bench, iris):
    bench.update(panel="reject", abstain=True)
    plot(bench, "Drag a dot").marks[-1].on_drag(0.903)
    sure = bench.result.probabilities("bagging").max(axis=1) >= 0.9
    assert f"At 0.9 it answers {sure.mean():.1%}" in text_of(bench)
    assert bench.form["Abstain under"].value == 0.9


class TestPlane:
    def test_the_grid_lies_on_the_plane_and_other_columns_are_typical(self):
        X, _ = messy()
        X = X.assign(more=X["size"] * 3 + X.visits.astype(float))
        for columns in (None, ["size", "more"]):
            plane = Plane.through(X, columns)
            places = plane.place(grid := plane.grid())
            np.testing.assert_allclose(
                places.mean(axis=0), np.mean([plane.x.limits, plane.y.limits], 1)
            )
            assert places[0, 1] > places[-1, 1]
            assert set(grid.colour) == {X.colour.mode()[0]}
            assert ("projection" in plane.note) == (columns is None)

    def test_the_background_has_the_colour_of_the_prediction(self, open_bench):
        bench = open_bench(data="blobs", pool="discriminant", panel="regions")
        shown = plot(bench, "Linear discriminant")
        (left, right), (bottom, top) = shown.x.limits, shown.y.limits
        corners = pd.DataFrame({"x1": [left, left, right], "x2": [top, bottom, bottom]})
        model = clone(bench.model).fit(*ew.load_dataset("blobs"))
        expected = [dict(shown.key)[label] for label in model.predict(corners)]
        pixels = shown.image[[0, -1, -1], [0, 0, -1], :3]
        assert [f"#{pixel.tobytes().hex().upper()}" for pixel in pixels] == expected
