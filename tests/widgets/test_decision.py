"""The goal, the live report and the reasons, against the library and against hand counts."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import ensemble_workbench as ew
from ensemble_widgets.model.engine import CURRENT
from ensemble_widgets.model.metrics import METRICS
from ensemble_workbench.study.comparison.folds import CrossValidation
from tests.helpers import blobs
from tests.widgets.conftest import choose, click, settled, text_of
from tests.widgets.test_panels import plot, seen

COSTS = {("yes", "no"): 6}


@pytest.fixture
def table():
    generator = np.random.default_rng(0)
    is_yes = generator.random(600) < 0.12
    table = pd.DataFrame(generator.normal(size=(600, 3)), columns=["a", "b", "noise"]).round(4)
    table[["a", "b"]] += is_yes[:, None] * [1.5, 0.8]
    table["y"] = np.where(is_yes, "yes", "no")
    table.to_csv("t.csv", index=False)
    return table


@pytest.fixture
def bench(open_bench, table):
    return open_bench("t.csv", n_members=9, panel="reject", methods=["logistic"]).wait()


def out_of_fold(bench):
    bench.export("predictions", "p.csv")
    return pd.read_csv("p.csv")


def matrix_on_screen(bench):
    return np.array(re.findall(r"cell[^>]*>(\d+)<", text_of(bench)), int).reshape(2, 2)


def cost_of(truth, says_yes):
    return np.mean(np.where(truth == "yes", 6 * ~says_yes, says_yes))


def test_without_a_goal_a_rare_class_is_pointed_out(bench):
    lines = out_of_fold(bench)
    recall = metrics.recall_score(lines.label, lines.prediction, pos_label="yes")
    assert f"finds {recall:.1%} of the “yes” rows" in bench.warnings.value
    bench.update(panel="compare")
    assert "Recall, %" in text_of(bench)
    click(bench.warnings, "reject")
    choose(bench.wait().form["Metric"], "F1")
    assert (bench.spec.positive, bench.wait().warnings.value) == ("yes", "")


def test_costs_steer_the_score_the_leaderboard_and_every_export(bench, table):
    before = cost_of(out_of_fold(bench).label, out_of_fold(bench).prediction == "yes")
    bench.form["yes predicted as no"].value = "6"
    lines = out_of_fold(bench)
    says_yes = lines.prediction == "yes"
    assert says_yes.equals(lines.probability_yes >= 1 / 7)
    assert -bench.score == pytest.approx(cost := cost_of(lines.label, says_yes))
    assert cost < before
    assert f"<b>{cost:.3f}</b> per row" in text_of(bench)
    assert (
        matrix_on_screen(bench) == metrics.confusion_matrix(lines.label, lines.prediction)
    ).all()
    assert f"{metrics.roc_auc_score(lines.label, lines.probability_yes):.3f}" in text_of(bench)

    X, y = table.drop(columns="y"), table.y
    working, test = ew.set_aside(y, X=X)
    rival = {
        "logistic": ew.Ensemble(
            pool={"one": ew.learners.Logistic()}, combiner=ew.combiners.SumRule()
        )
    }
    expected = ew.compare(X.iloc[working], y.iloc[working], rival, costs=COSTS).leaderboard
    assert bench.result.leaderboard.neg_cost["logistic"] == pytest.approx(
        expected.neg_cost["logistic"]
    )
    model = bench.model.fit(X.iloc[working], y.iloc[working])
    final = bench.final_score()
    assert -final.score == pytest.approx(cost_of(y[test], model.predict(X.iloc[test]) == "yes"))
    assert final.low < final.score < final.high

    bench.export("model", "m.ew")
    assert ew.load("m.ew").threshold_ == pytest.approx(1 / 7)
    bench.export("assessment", "r.html")
    assert f"{cost:.3f} per row" in Path("r.html").read_text("utf-8")


def test_the_report_follows_a_drag_and_nothing_is_trained_again(bench, monkeypatch):
    bench.update(costs=COSTS)
    lines, curve = out_of_fold(bench), plot(bench, "Drag the threshold").marks[0]
    np.testing.assert_allclose(
        curve.y, [cost_of(lines.label, lines.probability_yes >= t - 1e-15) for t in curve.x]
    )
    monkeypatch.setattr(ew.learners.tree.Grower, "fit", None)
    expected = metrics.confusion_matrix(lines.label == "yes", lines.probability_yes >= 0.4)
    chart = next(one for one in bench.canvas.children if hasattr(one, "plot"))
    chart._moved(len(chart.plot.marks) - 1, None, {"point": {"x": 0.401}})
    assert bench.spec.cutoff is None
    assert (matrix_on_screen(bench) == expected).all()
    chart.plot.marks[-1].on_drag(0.401)
    assert (matrix_on_screen(bench) == expected).all()
    assert -bench.score == pytest.approx(cost_of(lines.label, lines.probability_yes >= 0.4))
    assert bench.model.threshold == 0.4
    bench.wait().form["yes predicted as no"].value = "3"
    assert "is <b>0.25</b>" in text_of(bench)


def test_the_curve_of_the_goals_metric(bench):
    bench.update(metric="f1", positive="yes")
    lines, curve = out_of_fold(bench), plot(bench, "Drag the threshold").marks[0]
    for threshold, value in zip(curve.x[::40], curve.y[::40], strict=True):
        says_yes = lines.probability_yes >= threshold - 1e-15
        assert value == pytest.approx(100 * metrics.f1_score(lines.label == "yes", says_yes))


def test_a_click_on_a_mistake_shows_its_columns_and_its_members(bench):
    bench.update(costs=COSTS)
    click(bench.wait().canvas, '"fold"')
    bars, fold = plot(bench, "each column contributes"), seen(bench)
    expected = ew.contributions(fold.model, fold.X.iloc[[bench.spec.row]], "yes").iloc[0]
    drawn = {
        bars.y.names[int(at)].split(" = ")[0]: length
        for marks in bars.marks
        for at, length in zip(marks.y[1::3], marks.x[1::3], strict=True)
    }
    assert drawn == pytest.approx(expected.drop("base").to_dict())
    assert "is under the threshold of 14.3%: <b>wrong</b>" in text_of(bench)
    assert "Each member on this row" in text_of(bench)
    assert plot(bench, "columns that matter").y.names[0] == "a"


def test_predictions_come_with_their_reasons(bench):
    bench.update(costs=COSTS, panel="predict", new_file="t.csv", reasons=2, threshold=0.6)
    bench.export("new-predictions", "new.csv")
    lines = pd.read_csv("new.csv")
    assert list(lines)[-2:] == ["reason_1", "reason_2"]
    assert all(reason in text_of(bench) for reason in lines.reason_1[:20].dropna())
    answered = lines.dropna(subset="prediction")
    assert 0 < len(answered) < len(lines)
    assert (answered.prediction == "yes").equals(answered.probability_yes >= 1 / 7)


def test_the_goal_belongs_to_its_table_and_target(bench):
    bench.update(costs=COSTS, cutoff=0.3)
    stated = bench.spec
    choose(bench.chain.links["data"]["Data"], "iris")
    assert (bench.wait().spec.metric, bench.spec.costs, bench.spec.cutoff) == ("accuracy", (), None)
    choose(bench.chain.links["data"]["Data"], "t.csv")
    assert bench.wait().spec.changed(remembered={}, panel="reject") == stated
    bench.update(positive="maybe", panel="reject")
    assert "is not among" in settled(bench).status.text.value
    bench.form["Clear the goal"].click()
    assert bench.wait().spec.metric == "accuracy"


def test_costs_among_many_classes(open_bench):
    bench = open_bench(data="iris", n_members=5, panel="reject").wait()
    choose(bench.form["Add a cost"], "virginica predicted as versicolor")
    bench.wait().form["virginica predicted as versicolor"].value = "20"
    assert bench.wait().model.costs == {("virginica", "versicolor"): 20}
    bench.update(costs={("setosa", "versicolor"): 20})
    assert "those of “setosa”" in text_of(bench)
    bench.form["setosa predicted as versicolor"].value = ""
    assert (bench.wait().spec.costs, bench.spec.metric) == ((), "accuracy")


def test_auto_is_given_the_goal_and_a_drag_repeats_no_search(open_bench, table, monkeypatch):
    quick = ew.catalogue.entry("auto").quick
    bench = open_bench("t.csv", pool=("auto", quick), costs=COSTS, panel="reject").wait()
    assert bench.model.costs == COSTS
    lines = out_of_fold(bench)
    assert (lines.prediction == "yes").equals(lines.probability_yes >= 1 / 7)
    monkeypatch.setattr(type(bench.model), "_fit", None)
    bench.update(cutoff=0.5, panel="stacking")
    assert "What was tried" in text_of(bench)


def test_the_learning_curve_is_the_boosters_own(open_bench, table):
    bench = open_bench("t.csv", pool="gradient-boosting", panel="pool")
    fold, lines = seen(bench), [m for m in plot(bench, "Learning curve").marks if m.is_line]
    stages = fold.members[0].staged_predict_proba(fold.X)
    np.testing.assert_allclose(lines[1].y, [metrics.log_loss(fold.truth, p) for p in stages])
    assert lines[0].y[-1] < lines[0].y[0]


def test_the_data_panel_says_how_each_column_is_used(open_bench, table):
    words = np.random.default_rng(0).choice(
        ["very", "good", "bad", "slow", "fine", "cheap", "it", "was"], (600, 9)
    )
    day = pd.date_range("2020-01-01", periods=600)
    table.assign(day=day, review=[*map(" ".join, words)]).to_csv("t.csv", index=False)
    text = text_of(open_bench("t.csv", "y", n_members=3))
    assert all(phrase in text for phrase in ("free text", "its words", "weekday"))


@pytest.mark.parametrize("metric", METRICS)
def test_the_goals_metric_has_one_interval(bench, metric):
    bench.update(costs=COSTS, metric=metric, positive="yes")
    shown, ends = METRICS[metric], bench._ask(lambda scene: scene.score_interval)
    assert f"95%: {shown.interval(*ends)}" in text_of(bench)
    measures = bench._ask(lambda scene: scene.assessment.measures)
    in_report = measures.loc[metric.removeprefix("neg_"), ["low", "high"]].to_numpy()
    np.testing.assert_allclose(in_report, sorted(np.abs(ends)))


def test_the_report_names_its_rows_and_has_the_scores_interval(bench):
    bench.update(costs=COSTS)
    interval = re.search("95%: ([^<]*)", text_of(bench))[1]
    assert (
        re.findall(r"Cost per row</span>.*?>([\d.]+ to [\d.]+)<", text_of(bench)) == [interval] * 2
    )
    bench.export("assessment", "r.html")
    page = Path("r.html").read_text("utf-8")
    assert "of 480 out-of-fold rows" in page
    assert "test rows" not in page
    assert page.count(interval) == 2


@pytest.mark.parametrize(
    "design", [{}, {"selector": "knora-u"}, {"combiner": "stackingc"}], ids=str
)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_later_goal_trains_nothing_and_decides_as_the_library_does(
    open_bench, monkeypatch, design, n_classes
):
    X, y = blobs(240, spread=2)
    y = np.minimum(y, n_classes - 1)
    goals = [
        {"metric": "neg_cost", "costs": {(1, 0): 3}},
        {"metric": "f1", "positive": 1},
        {"metric": "f1_macro", "positive": 0},
        {"metric": "balanced_accuracy", "positive": 0},
    ]
    bench = open_bench(X, y, test_share=0, n_members=5, costs={(0, 1): 2}, methods=[], **design)
    found = []
    bench.wait()
    with monkeypatch.context() as patch:
        patch.setattr(CrossValidation, "run_fold", None)
        for goal in goals:
            bench.update(**{"costs": {}, "positive": None} | goal)
            found.append((bench.model, bench.result))
    for model, result in found:
        expected = ew.compare(X, y, {CURRENT: model}, yardsticks=False, random_state=0)
        assert result.predictions()[CURRENT].equals(expected.predictions()[CURRENT])
        np.testing.assert_allclose(result.probabilities(CURRENT), expected.probabilities(CURRENT))
