from itertools import chain

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

import ensemble_workbench as ew
from ensemble_workbench.kernels.trees import records
from ensemble_workbench.kernels.trees.forest import from_scikit_learn, join
from ensemble_workbench.kernels.trees.grow import grow
from ensemble_workbench.kernels.trees.ordering import Node
from ensemble_workbench.kernels.trees.ranks import rank_columns
from ensemble_workbench.kernels.trees.splitting import GINI
from ensemble_workbench.learners import Tree


@st.composite
def problems(draw):
    """Sizes and kinds of column that reach the histogram, both sorts, and the sparse shortcut."""
    rng = np.random.default_rng(draw(st.integers(0, 2**31)))
    n = draw(st.sampled_from([2, 5, 20, 70, 400]))
    kinds = {
        "continuous": lambda: rng.normal(size=n),
        "binary": lambda: rng.random(n) < 0.8,
        "few": lambda: rng.integers(4, size=n),
        "many": lambda: rng.integers(40, size=n),
        "sparse": lambda: rng.exponential(size=n) * (rng.random(n) < 0.3),
        "sparse few": lambda: rng.integers(3, size=n) * (rng.random(n) < 0.5),
        "constant": lambda: np.ones(n),
    }
    names = draw(st.lists(st.sampled_from(list(kinds)), min_size=1, max_size=3))
    X = np.column_stack([kinds[name]() for name in names]).astype(float)
    X[rng.random(X.shape) < draw(st.sampled_from([0, 0.2]))] = np.nan
    y = rng.integers(draw(st.integers(2, 5)), size=n)
    y[:2] = 0, 1
    weight = rng.exponential(size=n) if draw(st.booleans()) else rng.poisson(1, n).astype(float)
    weight[:2] += 1
    return X, np.unique(y, return_inverse=True)[1], weight


def impurity(y, weight):
    totals = np.bincount(y, weight)
    return totals.sum() - (totals**2).sum() / totals.sum()


def splits(X):
    for column in X.T:
        is_missing = np.isnan(column)
        for value in np.unique(column[~is_missing]):
            for left in (column <= value, (column <= value) | is_missing):
                if left.any() and not left.all():
                    yield left


@given(problems())
def test_every_split_is_the_best_there_is(problem):
    X, y, weight = problem
    tree = Tree(random_state=0).fit(X, y, weight).tree_
    pending = [(0, np.flatnonzero(weight))]
    while pending:
        node, rows = pending.pop()
        after = lambda left, r=rows: sum(impurity(y[r][s], weight[r][s]) for s in (left, ~left))  # noqa: E731
        if tree.left[node] == node:
            assert len(set(y[rows])) == 1 or not list(splits(X[rows]))
            continue
        values = X[rows, tree.feature[node]]
        right = (values > tree.threshold[node]) | (np.isnan(values) & tree.missing_right[node])
        assert after(right) == pytest.approx(min(map(after, splits(X[rows]))), abs=1e-8)
        pending += [(tree.left[node], rows[~right]), (tree.left[node] + 1, rows[right])]


@pytest.mark.parametrize("name", ["magic", "satimage", "spambase", "letter"])
def test_shallow_trees_are_scikit_learns(name):
    X, y = ew.load_dataset(name)
    weight = np.random.default_rng(0).exponential(size=len(X))
    ours = Tree(max_depth=3).fit(X, y, weight).predict_proba(X)
    theirs = DecisionTreeClassifier(max_depth=3).fit(X, y, weight).predict_proba(X)
    np.testing.assert_allclose(ours, theirs, atol=1e-9)


@given(problems())
def test_whole_weights_act_as_repeats(problem):
    X, y, weight = problem
    counts = np.ceil(weight).astype(int)
    copied = Tree(max_depth=1, random_state=0).fit(
        X[:, :1].repeat(counts, axis=0), y.repeat(counts)
    )
    weighted = Tree(max_depth=1, random_state=0).fit(X[:, :1], y, counts)
    assert weighted.tree_.threshold[0] == copied.tree_.threshold[0]


@given(
    problems(), st.integers(1, 3), st.sampled_from([0.0, 2.5]), st.sampled_from([1, 1000, 70_000])
)
def test_vector_instructions_grow_the_same_tree_as_sorting(problem, n_columns, min_leaf, factor):
    # Only whole weights are handled in vectors, and scaling by a power of two rounds nothing.
    X, y, weight = problem
    ranked, y, counts = rank_columns(X), y.astype(np.int32), np.round(weight[None]) * factor
    [whole], [scaled] = (
        grow(ranked, y, counts * s, 5, n_columns, len(y), min_leaf * s, np.array([0]), GINI)
        for s in (1.0, 2.0**-30)
    )
    for ours, expected in zip(whole, scaled, strict=True):
        np.testing.assert_array_equal(ours, expected)


@pytest.mark.parametrize(("width", "n_classes"), [(5, 2), (5, 9), (200, 2), (200, 3), (5, 300)])
@pytest.mark.parametrize(("blank", "missing"), [(0, 0), (0, 0.1), (0.9, 0.01)])
def test_few_valued_and_sparse_tables_grow_the_same_tree_as_sorting(
    width, n_classes, blank, missing
):
    rng = np.random.default_rng(0)
    X = rng.binomial(rng.integers(1, 60, width), rng.random(width) ** 3, (900, width))
    X = np.where(rng.random(X.shape) < blank, 0.0, X)
    X[:, ::2][rng.random(X[:, ::2].shape) < missing] = np.nan
    y, counts = rng.integers(n_classes, size=900, dtype=np.int32), rng.poisson(1, (3, 900))
    whole, scaled = (
        grow(rank_columns(X), y, counts * s, n_classes, 3, 900, 0.0, np.arange(3), GINI)
        for s in (1.0, 2.0**-30)
    )
    for ours, expected in zip(chain(*whole), chain(*scaled), strict=True):
        np.testing.assert_array_equal(ours, expected)


def test_positions_start_again_before_they_overflow():
    node = Node(*(np.full(4, 7, np.uint32) for _ in range(7)))._replace(weight=np.empty(4))
    listed, weight = np.empty(5, np.uint64), np.array([1.0, 0, 2, 0])
    assert records.list_rows(np.zeros(4, np.int32), weight, listed) == (2, True)
    assert records.unpack(listed, 0, 2, weight, node, records.MAX_POSITION - 1) == 3
    assert node.position.tolist() == [1, 0, 2, 0]


def test_missing_values_unseen_in_training_go_to_the_heavier_side():
    X = np.array([[0.0], [1], [2], [9]])
    assert Tree().fit(X, list("aaab")).predict([[np.nan]]).tolist() == ["a"]
    assert Tree().fit(X, list("aaab"), [1, 1, 1, 5]).predict([[np.nan]]).tolist() == ["b"]


def test_values_that_float32_cannot_tell_apart_are_split():
    X = np.array([[1.0], [np.nextafter(1, 2)], [2.0**53], [2.0**53 + 2]])
    assert Tree().fit(X, [0, 1, 0, 1]).score(X, [0, 1, 0, 1]) == 1


def test_no_leaf_is_lighter_than_min_leaf(vehicle):
    X, y, *_ = vehicle
    model = Tree(min_leaf=25, random_state=0).fit(X, y)
    leaves = model.tree_.leaves(np.ascontiguousarray(X, float))[:, 0]
    sizes = np.unique(leaves, return_counts=True)[1]
    assert 25 <= sizes.min() < 50


def test_ties_between_columns_are_broken_at_random(iris):
    X, y = iris
    twins = np.repeat(X.to_numpy()[:, [2]], 3, axis=1)
    first = [
        Tree(max_depth=1, random_state=seed).fit(twins, y).tree_.feature[0] for seed in range(150)
    ]
    assert np.bincount(first).min() > 30


@given(problems(), st.sampled_from([DecisionTreeClassifier, ExtraTreeClassifier]))
def test_flat_copies_of_scikit_learn_trees_answer_alike(problem, kind):
    X, y, weight = problem
    trees = [kind(max_depth=depth, random_state=0).fit(X, y, weight) for depth in (1, 3, None)]
    n_classes = len(trees[0].classes_)
    forest = join(
        [
            from_scikit_learn(t.tree_, np.arange(X.shape[1]), np.arange(n_classes), n_classes)
            for t in trees
        ]
    )
    # Values on and beside each threshold, where rounding to float32 decides the side.
    edges = trees[-1].tree_.threshold
    edges = edges[np.isfinite(edges)][:, None] * (1 + np.linspace(-2e-7, 2e-7, 9))
    queries = np.vstack([X, np.tile(edges.reshape(-1, 1), X.shape[1]), np.full(X.shape[1], np.nan)])
    leaves = forest.leaves(queries)
    expected = np.stack([tree.predict_proba(queries) for tree in trees], axis=1)
    np.testing.assert_allclose(forest.proba(leaves), expected, atol=1e-12)
    np.testing.assert_array_equal(forest.votes(leaves), expected.argmax(axis=2))


@pytest.mark.parametrize("n_rows", [1, 2, 1500, 65_535, 65_536])
def test_ranks_follow_the_values_with_ties_in_row_order(n_rows):
    rng = np.random.default_rng(n_rows)
    X = np.column_stack([rng.normal(size=n_rows), rng.integers(9, size=(n_rows, 2))])
    X = np.column_stack([X, np.full(n_rows, np.nan)])
    X[rng.random(n_rows) < 0.1, 2] = np.nan
    ranked = rank_columns(X)
    for c, column in enumerate(X.T):
        rank = pd.Series(column).rank(method="dense", ascending=False).fillna(0).to_numpy(int)
        assert np.array_equal(ranked.rank[c], rank)
        assert np.array_equal(ranked.order[c], rank.argsort(kind="stable"))
        assert np.array_equal(ranked.sorted_rank[c], np.sort(rank))
        assert np.array_equal(ranked.sorted_position[c], ranked.order[c].argsort())
        assert np.array_equal(ranked.values[ranked.offset[c] + rank], column, equal_nan=True)
        assert ranked.n_lowest[c] == (rank == rank.max()).sum()


def test_many_rows_reach_the_leaves_that_scikit_learn_finds():
    X, y = ew.load_dataset("magic")
    X = X.to_numpy().copy()
    X[5000:9000:7, 0] = np.nan  # in some spans of rows, and not in others
    peer = RandomForestClassifier(19, random_state=0).fit(X[::9], y[::9])
    ours = ew.make("sum-rule", pool=ew.pools.Prefit(peer)).fit(X, y)
    assert ours.predict_proba(X) == pytest.approx(peer.predict_proba(X))
