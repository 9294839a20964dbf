import dcor
import numpy as np
import pytest
from scipy import stats

import specmmd

import naive

X, Y = np.split(np.random.default_rng(0).normal(size=(110, 3)), [70])
Y = Y + 0.3
ROWS = np.vstack([X, Y])


def test_energy_agrees_with_dcor():
    expected = dcor.energy_distance(X, Y, estimation_stat="u_statistic")
    assert specmmd.energy_test(X, Y).statistic == pytest.approx(expected, rel=1e-10)


def test_mmd_agrees_with_dcor_in_the_kernels_feature_space():
    bandwidth = naive.distance_quantile(ROWS, "cityblock", 0.5)
    features = np.linalg.cholesky(naive.laplace(bandwidth)(ROWS, ROWS))
    with pytest.warns(UserWarning, match="exponent"):
        twice = dcor.energy_distance(
            features[:70], features[70:], exponent=2, estimation_stat="u_statistic"
        )
    assert specmmd.mmd_test(X, Y, kernel="laplace").statistic == pytest.approx(twice / 2, rel=1e-9)


def test_mmdfuse_statistic():
    assert specmmd.mmdfuse_test(X, Y).statistic == pytest.approx(naive.mmdfuse_statistic(X, Y))


def test_mmdagg_collection():
    expected = []
    for metric, kernel in [
        ("euclidean", lambda s: naive.gaussian(s**2 / 2)),
        ("cityblock", naive.laplace),
    ]:
        low, high = naive.distance_quantile(ROWS, metric, [0.05, 1])
        for scale in np.geomspace(low / 2, 2 * high, 10):
            expected.append(naive.u_statistic(kernel(scale)(ROWS, ROWS), np.arange(110) < 70))
    result = specmmd.mmdagg_test(X, Y)
    np.testing.assert_allclose([point.statistic for point in result.grid], expected, atol=1e-7)
    assert len(result.null_distribution) == 999


@pytest.mark.parametrize("decimals", [0, 8])
def test_ks_agrees_with_scipy_on_a_line(decimals):
    x, y = X[:, 0].round(decimals), Y[:, 0].round(decimals)
    expected = stats.ks_2samp(x, y, method="asymp").statistic
    assert specmmd.ks_test(x, y).statistic == pytest.approx(expected)


def test_ks_in_several_dimensions():
    assert specmmd.ks_test(X, Y).statistic == pytest.approx(naive.fasano_franceschini(X, Y))
