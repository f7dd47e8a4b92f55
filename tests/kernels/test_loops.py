import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import LinearSVC

from ensemble_workbench.kernels.combining.tally import tally, team_votes
from ensemble_workbench.kernels.jit import read_only
from ensemble_workbench.kernels.learners.hinge import fit_hinge
from ensemble_workbench.kernels.selection.regions import crosses_border, leading_hits, local_sums

seeds = st.integers(0, 2**31)


@given(seeds, st.booleans())
def test_tally_sums_pure_and_mixed_leaves(seed, per_row):
    rng = np.random.default_rng(seed)
    shares, weights = rng.dirichlet(np.ones(3), 4), rng.random((9 if per_row else 1, 6))
    leaves = rng.integers(7, size=(9, 6), dtype=np.int32)
    expected = (np.vstack([np.eye(3), shares])[leaves] * weights[:, :, None]).sum(axis=1)
    np.testing.assert_allclose(tally(leaves, shares, weights), expected)


@given(seeds, st.integers(1, 70))
def test_hit_loops_follow_their_definitions(seed, n_members):
    rng = np.random.default_rng(seed)
    hits, near, weight = (
        rng.random((30, n_members)) < 0.8,
        rng.integers(30, size=(12, 7)),
        rng.random(30),
    )
    np.testing.assert_allclose(
        local_sums(hits, near, weight[near]), (hits * weight[:, None])[near].sum(axis=1)
    )
    np.testing.assert_array_equal(leading_hits(hits, near), hits[near].cumprod(axis=1).sum(axis=1))
    y = (rng.random(30) < 0.2).astype(np.int32)
    expected = [[len(set(y[row][own])) > 1 for own in hits[row].T] for row in near]
    np.testing.assert_array_equal(crosses_border(hits, y, near), expected)


@given(seeds)
def test_teams_vote_as_each_would_alone(seed):
    rng = np.random.default_rng(seed)
    votes = read_only(rng.integers(4, size=(9, 6), dtype=np.int32))
    in_team = rng.integers(2, size=(6, 5), dtype=np.int32)
    counts = np.einsum("ntc,tk->nkc", np.eye(4)[votes], in_team)
    ordered = np.sort(counts)
    expected = counts.argmax(axis=2), ordered[:, :, -1], ordered[:, :, -2]
    np.testing.assert_array_equal(team_votes(votes, in_team, 4), expected)


def test_hinge_solver_comes_close_to_liblinears_objective():
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(2000, 64)) / np.sqrt(64)).astype(np.float32)
    sign = np.sign(X[:, 0] + 0.1 * rng.normal(size=2000)).astype(float)
    objective = lambda w: w @ w / 2 + np.maximum(0, 1 - sign * (X @ w)).sum()  # noqa: E731
    best = (
        LinearSVC(loss="hinge", fit_intercept=False, max_iter=10**5, random_state=0)
        .fit(X, sign)
        .coef_[0]
    )
    assert objective(fit_hinge(X, np.arange(2000), sign, np.ones(2000), 0)) < 1.01 * objective(best)
