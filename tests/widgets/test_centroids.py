"""CBCA's centroids, in a notebook's map and in the workbench."""

import numpy as np

import ensemble_workbench as ew
from ensemble_widgets import region_plot
from ensemble_widgets.draw.colours import PALETTE
from ensemble_widgets.draw.plane import Plane


def test_a_map_of_regions_draws_each_centroid_where_it_lies():
    X, y = ew.load_dataset("half-ring")
    model, plane = ew.make("cbca", n_clusters=5, random_state=0).fit(X, y), Plane.through(X)
    rings = plane.decided(plane.plot("", X, y, model.classes_), model, model.classes_).marks[-1]
    assert rings.label == "a centroid"
    np.testing.assert_allclose(np.column_stack([rings.x, rings.y]), model.centroids_)


def test_centroids_in_two_features_are_drawn_on_those_two(open_bench):
    settings = {"n_features": 2, "centroid_features": "selected", "n_clusters": 3}
    bench = open_bench(data="iris", panels="stacking", combiner=("cbca", settings)).wait()
    (plot,) = (one for one in bench.canvas.blocks if "centroids" in one.title)
    assert all("petal" in axis.label for axis in (plot.x, plot.y))


def test_any_classifier_can_declare_points_for_the_map():
    class Marked(ew.learners.NearestMean):
        def landmarks(self):
            return {"a mean": X.groupby(y).mean(), "off this plane": X[X.columns[:1]]}

    X, y = ew.load_dataset("half-ring")
    dots, rings = region_plot(Marked().fit(X, y), X, y).plot.marks[1:]
    assert (rings.label, dots.colours) == ("a mean", PALETTE[:2])
    np.testing.assert_allclose(np.column_stack([rings.x, rings.y]), X.groupby(y).mean())
