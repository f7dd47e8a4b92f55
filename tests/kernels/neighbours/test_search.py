import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from ensemble_workbench.kernels.neighbours.brute_force import BruteForceSearch
from ensemble_workbench.kernels.neighbours.kd_tree import KDSearch
from ensemble_workbench.kernels.neighbours.nearest import DistinctPoints
from ensemble_workbench.kernels.neighbours.search import build_index
from ensemble_workbench.kernels.neighbours.shortlist import Shortlist

seeds = st.integers(0, 2**31)


def by_definition(points, queries, k, metric="euclidean"):
    distance = cdist(queries, points, metric.replace("manhattan", "cityblock"))
    order = np.argsort(distance, axis=1, kind="stable")[:, :k]
    return order, np.take_along_axis(distance, order, axis=1)


def search(how, points, queries, k):
    """One search by name, whichever the index would choose."""
    index, distinct = build_index(points), DistinctPoints.of(points)
    if how == "manhattan":
        return index.nearest(queries, k, how), by_definition(points, queries, k, how)
    index._searches[2] = (
        BruteForceSearch.of(distinct) if how == "scan" else KDSearch.of(distinct, 2)
    )
    vars(index)["_shortlist"] = None
    if how == "shortlist" and len(distinct.starts) > 1 and np.ptp(points) > 1e-50:
        vars(index)["_shortlist"] = Shortlist.of(index._searches[2])
    return index.nearest(queries, k), by_definition(points, queries, k)


DRAWS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "grid": lambda rng, shape: rng.integers(3, size=shape) * 1.0,
    "sparse": lambda rng, shape: (rng.random(shape) < 0.1) * 1.0,
    "equal": lambda rng, shape: np.ones(shape),
}


@pytest.mark.parametrize("how", ["scan", "boxes", "shortlist", "manhattan"])
class TestNeighbours:
    @given(
        seeds,
        st.sampled_from([1, 3, 33, 1100, 2500]),
        st.sampled_from([1, 2, 5, 12, 40]),
        st.sampled_from([1, 2, 7, 40]),
        st.sampled_from(list(DRAWS)),
    )
    def test_they_are_exact_with_ties_by_row(self, how, seed, n_points, n_columns, k, kind):
        rng = np.random.default_rng(seed)
        points, queries = (DRAWS[kind](rng, (n, n_columns)) for n in (n_points, 70))
        found, expected = search(how, points, queries, k)
        np.testing.assert_array_equal(found[0], expected[0])
        np.testing.assert_allclose(found[1], expected[1])

    def test_over_more_branches_than_one_block_holds(self, how):
        rng = np.random.default_rng(0)
        found, expected = search(how, rng.normal(size=(40_000, 2)), rng.normal(size=(20, 2)), 5)
        np.testing.assert_array_equal(found[0], expected[0])

    @pytest.mark.parametrize(
        ("offset", "outlier", "unit"), [(1e9, 0, 1), (0, 1e12, 1), (0, 0, 1e-30), (0, 0, 1e40)]
    )
    def test_they_stay_exact_where_float32_is_not(self, how, offset, outlier, unit):
        rng = np.random.default_rng(0)
        points, queries = (unit * rng.normal(size=(n, 4)) + offset for n in (500, 50))
        points[0] += outlier
        found, expected = search(how, points, queries, 5)
        np.testing.assert_array_equal(found[0], expected[0])

    @pytest.mark.parametrize("far", [1e140, 1e308, np.inf, np.nan])
    def test_a_query_far_outside_still_gets_distinct_neighbours(self, how, far):
        (found, _), _ = search(how, np.eye(3) * 1e-200, np.full((1, 3), far), 3)
        assert found.tolist() == [[0, 1, 2]]


@pytest.mark.parametrize(("n_columns", "kind"), [(3, KDSearch), (30, BruteForceSearch)])
def test_the_index_takes_the_cheaper_search_and_pickles_without_it(n_columns, kind):
    index = build_index(np.random.default_rng(0).normal(size=(3000, n_columns)))
    assert isinstance(index._euclidean(), kind)
    assert list(vars(pickle.loads(pickle.dumps(index)))) == ["points"]


def unsettled(points, queries, k):
    shortlist = Shortlist.of(KDSearch.of(DistinctPoints.of(points), 2))
    return shortlist.search(queries, *build_index(points)._empty_result(len(queries), k)).unsettled


def test_a_shortlist_settles_ordinary_queries_and_leaves_those_off_its_grid():
    points, queries = np.random.default_rng(0).normal(size=(2, 1500, 5))
    queries[:3, 0] = 100, np.inf, np.nan
    assert np.flatnonzero(unsettled(points, queries, 7)).tolist() == [0, 1, 2]
    assert build_index(points)._shortlist is not None


def test_there_is_no_shortlist_if_an_outlier_makes_the_grid_too_coarse():
    points = np.random.default_rng(0).normal(size=(1500, 5))
    points[0] = 1e7
    assert build_index(points)._shortlist is None


def test_there_is_no_shortlist_where_a_k_d_tree_skips_most_of_its_work():
    assert build_index(np.random.default_rng(0).normal(size=(70_000, 2)))._shortlist is None


def test_queries_that_a_shortlist_leaves_get_their_neighbours_too():
    points, queries = np.random.default_rng(0).normal(size=(2, 1500, 5))
    queries[::7] *= 100
    found = build_index(points).nearest(queries, 7)[0]
    np.testing.assert_array_equal(found, by_definition(points, queries, 7)[0])


@pytest.mark.parametrize("k", [1, 3])
def test_a_few_points_are_searched_as_defined(k):
    points = np.array([[2.0, 0], [0, 2], [2, 0]])
    queries = DRAWS["grid"](np.random.default_rng(0), (30, 2))
    found, distances = build_index(points).nearest(queries, k)
    expected = by_definition(points, queries, k)
    np.testing.assert_array_equal(found, expected[0])
    np.testing.assert_allclose(distances, expected[1])


def test_queries_of_another_width_are_refused():
    with pytest.raises(ValueError, match="Cannot search"):
        build_index(np.eye(3)).nearest(np.eye(2), 1)


def test_neighbours_are_scikit_learns():
    points, queries = np.random.default_rng(0).normal(size=(2, 3000, 20))
    expected = (
        NearestNeighbors(n_neighbors=7).fit(points).kneighbors(queries, return_distance=False)
    )
    np.testing.assert_array_equal(build_index(points).nearest(queries, 7)[0], expected)
