import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch

import ensemble_widgets as charts
import ensemble_workbench as ew
from ensemble_widgets.draw import kinds
from ensemble_widgets.draw.picture import _draw
from ensemble_widgets.draw.plot import Axis, Marks, Plot
from tests.helpers import blobs

X, y = blobs()
TABLE = pd.DataFrame({"$a": [1.0, -2], "low": [0, -3], "high": [2, np.nan]}, ["one", "<b>"])
MAKERS = {
    "dot_plot": lambda f: f(TABLE, "cm", "$x"),
    "interval_plot": lambda f: f(TABLE, "cm", "$x"),
    "bar_plot": lambda f: f(TABLE["$a"], "cm", "$x"),
    "line_plot": lambda f: f(TABLE, "cm", "$x"),
    "heat_map": lambda f: f(TABLE, "cm", "$x"),
    "scatter_plot": lambda f: f(X, y, "$x"),
    "region_plot": lambda f: f(ew.learners.Tree().fit(X, y), X, y, "$x"),
    "trace_plot": lambda f: f(ew.make("forward-search", n_members=5).fit(X, y).trace_, "$x"),
}


@pytest.mark.parametrize("name", MAKERS)
def test_a_chart_carries_a_picture_and_a_stable_repr(name):
    bundle = MAKERS[name](getattr(charts, name))._repr_mimebundle_()
    assert bundle["text/plain"] == "Chart('$x')"
    assert bundle["image/png"].startswith("iVBOR")


def test_so_does_the_workbench(bench):
    bundle = bench._repr_mimebundle_()
    assert bundle["text/plain"] == "Workbench(data='iris')"
    assert bundle["image/png"].startswith("iVBOR")


@pytest.mark.parametrize(
    ("values", "integer", "texts"),
    [
        ([0.62, 0.81], False, ["0.65", "0.70", "0.75", "0.80"]),
        ([1, 3], True, ["1", "2", "3"]),
        ([0, 20_000], False, ["0", "5,000", "10,000", "15,000", "20,000"]),
        ([5, 5], True, ["5"]),
    ],
)
def test_ticks_are_round(values, integer, texts):
    plot = Plot("", Axis(integer=integer), Axis(), [Marks("dots", values, values)])
    assert plot.scales()[0].texts == texts


def test_long_names_that_start_alike_stay_apart():
    names = [f"Escalated to second-line support ({why})" for why in ("billing", "technical")]
    texts = Plot("", Axis(), Axis(names=names)).scales()[1].texts
    assert [text[-8:] for text in texts] == ["billing)", "chnical)"]


def test_a_large_scatter_is_sampled_and_says_so():
    plot = charts.scatter_plot(blobs(5000)[0]).plot
    assert (len(plot.marks[0].x), plot.note) == (600, "A random 600 of the 5,000 points are drawn.")


@pytest.mark.parametrize(("alone", "angle"), [(True, 0), (False, 40)])
def test_a_picture_tilts_names_when_the_longest_does_not_fit(alone, angle):
    names = ["boosting", "forest", "network", "neighbours", "logistic", "naive Bayes"]
    axes = Figure().add_subplot()
    _draw(axes, kinds.heat(pd.DataFrame(np.eye(6), names, names), ""), beside=alone)
    assert {label.get_rotation() for label in axes.get_xticklabels()} == {angle}


def test_the_picture_of_the_diagram_has_every_box_and_line(open_bench, monkeypatch):
    bench = open_bench(data="iris", panels="stacking", combiner="stackingc").wait()
    figures, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda *a, **k: (figures.append(a[0]), save(*a, **k)))
    bench._repr_mimebundle_()
    card, axes = bench.canvas.blocks[0], figures[0].axes[0]
    titles = {node.title for stage in card.still.stages for node in stage.nodes}
    assert {"setosa", "StackingC"} < titles | {"StackingC"} <= {t.get_text() for t in axes.texts}
    assert sum(isinstance(one, PathPatch) for one in axes.patches) == card.body.count("<path")
