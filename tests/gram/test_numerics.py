from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from specmmd import Gaussian, Laplace
from specmmd._core.distances import METRICS, distances
from specmmd._core.exponential import decay
from specmmd._core.labelings import Labelings, shuffle_and_label
from specmmd._core.scales import Scales
from specmmd._gram import orthants, spectrum, ustatistic
from specmmd._gram.factors import factorise
from specmmd.regularizers import showalter

import naive
from support import binomial_range

seeds = st.integers(0, 2**32)


def labelled(seed, n, m, dimension, count=3):
    rng = np.random.default_rng(seed)
    return shuffle_and_label(rng.random((n + m, dimension)), n, count, rng)


@given(seeds, st.integers(1, 11), st.sampled_from(METRICS))
def test_distances(seed, dimension, metric):
    a, b = np.split(np.random.default_rng(seed).normal(size=(30, dimension)), [11])
    np.testing.assert_allclose(distances(a, b, metric), cdist(a, b, metric), rtol=1e-14)


def test_exponential_is_accurate_to_rounding_and_underflows_to_zero():
    arguments = np.r_[0, np.geomspace(1e-20, 699, 50_000)]
    np.testing.assert_allclose(decay(arguments, 1.0), np.exp(-arguments), rtol=1e-15)
    assert not decay(np.array([701, 1e5, 1e300, np.inf]), 1.0).any()


@pytest.mark.parametrize("coarse", [False, True])
@pytest.mark.parametrize(
    ("n", "m", "dimension"),
    [(2, 2, 1), (17, 13, 3), (48, 48, 2), (60, 37, 5), (300, 200, 1), (3, 1100, 2), (600, 481, 4)],
)
def test_u_under_every_labeling_across_tile_edges(n, m, dimension, coarse):
    rows, labelings = labelled(n, n, m, dimension)
    kernels = [Gaussian(0.001), Gaussian(1.0), Laplace(0.5)]
    matrices = [
        k(rows, rows) for k in (naive.gaussian(0.001), naive.gaussian(1), naive.laplace(0.5))
    ]
    expected = [[naive.u_statistic(k, row == 1) for row in labelings.members] for k in matrices]
    found = ustatistic.of_kernels(kernels, rows, labelings, coarse=coarse)
    allowed = 5e-7 if coarse else found.tolerance[:, None]
    assert (np.abs(found.values - expected) <= allowed).all()
    assert found.tolerance.max() < 1e-12


@pytest.mark.parametrize("error", [4e-15, 1e-7])
@pytest.mark.parametrize(("dimension", "variance"), [(1, 0.003), (1, 50), (2, 0.5), (2, 50)])
def test_factors_reproduce_the_kernel(dimension, variance, error):
    rows = np.random.default_rng(0).random((1000, dimension))
    features = factorise(rows, variance, error).features(slice(0, 300))
    expected = naive.gaussian(variance)(rows[:300], rows[:300])
    assert np.abs(features @ features.T - expected).max() < 4 * error


@pytest.mark.parametrize(("n", "m"), [(40, 40), (25, 60), (1200, 900)])
def test_spectral_statistic_under_every_labeling(n, m):
    rows, labelings = labelled(1, n, m, 3, count=2)
    z = np.random.default_rng(2).random((15, 3))
    (components,) = spectrum.decompose([Gaussian(0.3)], rows, z, labelings)
    matrix = naive.regularized_matrix(
        rows, z, naive.gaussian(0.3), naive.REGULARIZERS["showalter"], 1e-4
    )
    expected = [naive.u_statistic(matrix, row == 1) for row in labelings.members]
    found = components.regularized(showalter, np.array([1e-4])).values[0]
    np.testing.assert_allclose(found, expected, rtol=1e-7)


@given(
    seeds,
    st.integers(2, 14),
    st.integers(2, 14),
    st.sampled_from([2, 2, 3, 6, 40, 70]),
    st.booleans(),
)
def test_orthants_under_every_labeling(seed, n, m, dimension, tied):
    rows, labelings = labelled(seed, n, m, dimension)
    if tied:
        rows = rows.round()
        rows[:, : dimension - 2] = rows[:, :1]
    expected = [naive.fasano_franceschini(rows[b == 1], rows[b == 0]) for b in labelings.members]
    np.testing.assert_allclose(orthants.kolmogorov_smirnov(rows, labelings).values[0], expected)


def test_orthant_counts_beyond_a_byte():
    x = np.zeros((300, 3))
    rows, labelings = shuffle_and_label(np.vstack([x, x + 1]), 300, 1, np.random.default_rng(0))
    # Around the first sample's rows the gap is 1; around the second's, one orthant holds all.
    assert orthants.kolmogorov_smirnov(rows, labelings).values[0, 0] == 0.5


def test_labelings_are_uniform_and_extend_each_other():
    observed = Labelings.observed(np.arange(6) < 4)
    drawn = observed.resampled(15_000, np.random.default_rng(0)).members
    counts = Counter(map(bytes, drawn[1:]))
    low, high = binomial_range(15_000, 1 / 15)
    assert len(counts) == 15
    assert all(low <= count <= high for count in counts.values())
    np.testing.assert_array_equal(drawn[0], [0, 0, 0, 0, 1, 1])
    fewer = observed.resampled(60, np.random.default_rng(0)).members
    np.testing.assert_array_equal(fewer, drawn[:61])


@given(seeds, st.integers(20, 300), st.sampled_from([0, 0.05, 0.5, 0.95, 1]))
def test_scales_leave_out_ties(seed, size, share):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(size, 2)).round(1)
    expected = naive.distance_quantile(rows, "euclidean", share) ** 2
    assert Scales(rows, rng).quantile("sqeuclidean", share) == pytest.approx(expected)


def test_scale_of_rows_that_the_subsample_misses():
    rows = np.zeros((40_000, 1))
    rows[7] = 3e-9
    assert Scales(rows, np.random.default_rng(0)).median("cityblock") == 3e-9


@pytest.mark.parametrize("decimals", [1, 8])
def test_the_sweep_in_the_plane_equals_the_general_scan(decimals):
    rows, labelings = labelled(0, 150, 230, 2, count=200)
    rows = rows.round(decimals)
    swept, scanned = (
        orthants.kolmogorov_smirnov(one, labelings).values for one in (rows, rows[:, [0, 1, 1]])
    )
    np.testing.assert_array_equal(swept, scanned)
