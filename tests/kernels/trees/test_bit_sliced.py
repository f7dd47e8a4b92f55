import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier

import ensemble_workbench as ew
from ensemble_workbench.kernels.trees.bit_sliced import ROWS, Program
from ensemble_workbench.kernels.trees.forest import Forest, join

VALUES = np.r_[-np.inf, np.arange(-40, 40) / 8, np.inf]


def random_tree(rng, n_splits, n_columns, n_classes, impure):
    left = [0]
    for _ in range(n_splits):
        left[rng.choice(np.flatnonzero(left == np.arange(len(left))))] = len(left)
        left += [len(left), len(left) + 1]
    n, is_leaf = len(left), left == np.arange(len(left))
    return Forest(
        rng.integers(n_columns, size=n, dtype=np.uint32),
        np.where(is_leaf, np.inf, rng.choice(VALUES, n)),
        ~is_leaf & (rng.random(n) < 0.5),
        np.array(left, np.uint32),
        rng.integers(n_classes + impure, size=n, dtype=np.int32),
        np.ones((impure, n_classes)),
    )


@given(
    st.integers(0, 2**31),
    st.sampled_from([1, 33, ROWS, ROWS + 5]),
    st.sampled_from([1, 3, 35]),
    st.sampled_from([0, 1, 60]),
    st.sampled_from([2, 3, 40]),
    st.booleans(),
)
def test_rows_reach_the_leaves_that_they_walk_to(seed, n_rows, n_trees, most, n_classes, missing):
    rng = np.random.default_rng(seed)
    sizes, impure = rng.integers(most + 1, size=n_trees), rng.choice([0, 0, 1, 70], n_trees)
    forest = join(
        [random_tree(rng, n, 4, n_classes, m) for n, m in zip(sizes, impure, strict=True)]
    )
    matrix = rng.choice(np.r_[VALUES, [np.nan] * 9 * missing], (n_rows, 5))
    np.testing.assert_array_equal(Program.of(forest).run(matrix), forest.leaves(matrix))


def test_a_pool_slices_a_batch_and_walks_one_row_with_scikit_learns_answers():
    X = np.random.default_rng(0).normal(size=(8000, 4))
    y = X[:, 0] * X[:, 1] > 0
    theirs = RandomForestClassifier(20, min_samples_leaf=3, random_state=0).fit(X[:300], y[:300])
    ours = ew.make("sum-rule", pool=ew.pools.Prefit(theirs)).fit(X[:300], y[:300])
    for rows, is_sliced in ((X[:1], False), (X, True)):
        np.testing.assert_allclose(ours.predict_proba(rows), theirs.predict_proba(rows))
        assert ("_program" in vars(ours.members_.forest)) == is_sliced


def test_a_stored_tree_whose_splits_share_children_is_refused():
    tree = random_tree(np.random.default_rng(0), 3, 1, 2, 0)
    with pytest.raises(ValueError, match="share a child"):
        Program.of(tree._replace(left=np.array([1, 3, 3, 5, 5, 5, 6], np.uint32)))
