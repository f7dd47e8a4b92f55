import numpy as np
import pytest
from scipy import special, stats

from ensemble_workbench.data.encoding.rows import Rows
from ensemble_workbench.data.encoding.scale import Scale
from ensemble_workbench.kernels.columns.moments import BLOCK, log_densities, moments
from ensemble_workbench.kernels.combining.shares import as_rows, softmax


def test_moments_are_numpys_over_the_values_that_are_present():
    rng = np.random.default_rng(0)
    X, weight = rng.normal(50, 3, (200, 4)), rng.exponential(size=200)
    X[rng.random(X.shape) < 0.2] = np.nan
    group = rng.integers(2, size=200).astype(np.int32)
    total, mean, variance = moments(as_rows(X), weight, group, 3)
    for g, c in np.ndindex(2, 4):
        own = (group == g) & ~np.isnan(X[:, c])
        assert total[g, c] == pytest.approx(weight[own].sum())
        assert mean[g, c] == pytest.approx(np.average(X[own, c], weights=weight[own]))
        assert variance[g, c] == pytest.approx(np.cov(X[own, c], aweights=weight[own], ddof=0))
    assert not np.any([total[2], mean[2], variance[2]])


def test_log_densities_are_scipys_over_the_values_that_are_present():
    rng = np.random.default_rng(0)
    X, (mean, spread) = rng.normal(size=(2 * BLOCK + 3, 4)), rng.uniform(0.5, 2, (2, 3, 4))
    X[rng.random(X.shape) < 0.2] = np.nan
    each = stats.norm.logpdf(X[:, None], mean, spread) + np.log(2 * np.pi) / 2
    found = log_densities(as_rows(X), as_rows(mean), as_rows(spread**2))
    np.testing.assert_allclose(found, np.nansum(each, axis=2), atol=1e-12)


def test_a_long_constant_column_has_no_spread():
    scale = Scale.learn(Rows.of(np.full((2_000_000, 1), 0.1)), np.ones(2_000_000))
    assert scale.apply(np.array([[0.1], [7.0]])).tolist() == [[0], [0]]


def test_softmax_is_scipys():
    logs = np.array([[1e4, 1e4 - 1, -np.inf], [-1e4, -1e4, -1e4], [0.5, -2, 3]])
    assert softmax(logs) == pytest.approx(special.softmax(logs, axis=1))
