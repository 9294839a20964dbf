"""The families of features, against plain versions and on the differences that they are for."""

import itertools

import numpy as np
import pytest

from specmmd import pooled_test
from specmmd._pooled import precision
from specmmd._pooled.families.anomalies import Outliers, Repeats
from specmmd._pooled.families.interactions import Interactions
from specmmd._pooled.families.leverage import _RIDGES, Leverage
from specmmd._pooled.families.pairs import ClearestPairs
from specmmd._pooled.family import Batch, RankedReference
from specmmd._pooled.nystrom import GaussianBandwidths


def fitted(rows):
    """The rows as a reference, and as a batch with a bin for each."""
    reference = RankedReference(rows, np.zeros(len(rows), int))
    bins, weights = np.arange(len(rows)), np.ones(len(rows))
    return reference, Batch(rows, reference.ranks, reference.scores, bins, weights)


def leader(result):
    return max(result.grid, key=lambda point: point.statistic).kernel


@pytest.mark.parametrize("columns", [4, 60])
def test_leverage_is_the_ridge_distance_from_the_other_rows(columns):
    reference, _ = fitted(np.random.default_rng(0).normal(size=(25, columns)))
    found = Leverage(reference)._leverages(reference.scores, reference.ranks)
    for row, (place, ridge) in itertools.product(range(25), enumerate(_RIDGES)):
        others = np.delete(reference.scores, row, axis=0)
        centred, offset = others - others.mean(axis=0), reference.scores[row] - others.mean(axis=0)
        penalty = 25 * ridge * reference.axes.eigenvalues.mean() * np.eye(columns)
        expected = 1 / 24 + offset @ np.linalg.solve(centred.T @ centred + penalty, offset)
        assert found[row, place] == pytest.approx(expected, rel=1e-5)


def test_interactions_are_the_clearest_products_of_three():
    reference, batch = fitted(np.random.default_rng(0).normal(size=(90, 11)))
    family = Interactions(reference)
    factors = family._factors(reference.scores).astype(float)
    triples = itertools.combinations_with_replacement(range(14), 3)
    products = np.array([factors[list(triple)].prod(axis=0) for triple in triples])
    order = np.argsort(-(products.sum(axis=1) ** 2) / (products**2).sum(axis=1))
    np.testing.assert_allclose(family.sums(batch)[0][:, :20], products[order[:20]].T, atol=1e-4)


def test_the_most_correlated_pair_comes_first():
    rows = np.random.default_rng(0).normal(size=(80, 600))
    rows[:, 555] -= 2 * rows[:, 7]
    pairs = ClearestPairs(fitted(rows)[0])._pairs
    assert pairs[:, 0].tolist() == [7, 555]
    assert np.unique(pairs, axis=1).shape == pairs.shape


def test_repeats_mark_heaps_and_not_smooth_counts():
    rng = np.random.default_rng(0)
    rows = np.c_[rng.normal(size=(900, 2)), rng.poisson(9, 900), rng.random(900) < 0.3]
    rows[:9, 1], rows[9:15, 1] = 0, -1
    (sums,) = Repeats(np.sort(rows.T)).sums(fitted(rows)[1])
    expected = [np.isin(rows[:, 1], values) for values in ([0, -1], -1, 0)]
    np.testing.assert_array_equal(sums.T, expected)


def test_outliers_are_counted_by_side_and_fence():
    rows = np.random.default_rng(0).random((500, 2))
    rows[0, 1], rows[1, 1], rows[2, 0] = -50, 1.8, 50
    (sums,) = Outliers(np.sort(rows.T)).sums(fitted(rows)[1])
    expected = [[0, 0, 0, 1], [0, 0, 1, 1], [1, 1, 0, 1], [2, 1, 0, 0], [2, 1, 1, 0]]
    assert np.argwhere(sums).tolist() == expected


def test_clean_data_pays_nothing_for_anomalies():
    x, y = np.random.default_rng(0).normal(size=(2, 3000, 8))
    grid = pooled_test(x, y, n_landmarks=8, n_resamples=19, rng=0).grid
    assert not {"repeated values", "outliers"} & {point.kernel for point in grid}


def test_single_precision_sums_are_the_exact_ones_to_rounding():
    rng = np.random.default_rng(0)
    rows, bins, weights = 1e6 + rng.normal(size=(3000, 6)), np.arange(3000) // 700, rng.random(3000)
    rows[-1] = 1e60
    kernels = GaussianBandwidths(rows[:500], 40)
    exact = kernels.sums(rows, bins, weights)
    kernels.allow_single_precision()
    quick = kernels.sums(rows, bins, weights)
    assert (quick != exact).any()
    np.testing.assert_allclose(quick, exact, rtol=1e-4)


def sentinel(x, y, rng):
    y[:15, 3] = 1e9


def sentinel_in_range(x, y, rng):
    y[:20, 3] = 0


def heaping(x, y, rng):
    y[:, 0] = np.round(2 * y[:, 0]) / 2


def outliers(x, y, rng):
    y[:20, 3] = rng.uniform(7, 30, 20) * rng.choice([-1, 1], 20)


def opposite_correlations(x, y, rng):
    sides = rng.choice([-1, 1], len(x))
    y[:, 1] = 0.8 * y[:, 1] + 0.6 * sides * y[:, 0]
    for rows in (x, y):
        rows[:, 2:] += 0.4 * sides[:, None]


@pytest.mark.parametrize(
    ("change", "kinds"),
    [
        (sentinel, {"outliers", "repeated values"}),
        (sentinel_in_range, {"repeated values"}),
        (heaping, {"repeated values"}),
        (outliers, {"outliers"}),
        (opposite_correlations, {"interaction"}),
    ],
)
def test_each_family_finds_its_kind_of_difference(change, kinds):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 900, 12))
    change(x, y, rng)
    result = pooled_test(x, y, n_landmarks=16, n_resamples=199, rng=0)
    assert result.pvalue <= 0.02
    assert leader(result) in kinds


def test_leverage_finds_a_covariance_that_changes_in_many_columns():
    rng = np.random.default_rng(0)
    x, y = (
        rng.normal(size=(80, 400)) * (1 - shared) ** 0.5 + rng.normal(size=(80, 1)) * shared**0.5
        for shared in (0.5, 0.55)
    )
    result = pooled_test(x, y, n_landmarks=16, n_resamples=199, rng=0)
    assert (result.pvalue, leader(result)) == (0.005, "leverage")


@pytest.mark.parametrize(
    "store",
    [
        lambda rows: rows.astype(np.float32),
        lambda rows: rows.astype(np.float16),
        lambda rows: rows.astype(np.float32).tolist(),
    ],
)
@pytest.mark.parametrize("kind", ["three values", "continuous", "narrow"])
def test_stored_precision_is_no_difference(store, kind):
    rng = np.random.default_rng(0)
    rows = {
        "three values": rng.choice([0.1, 0.2, 0.3], (2000, 3)),
        "continuous": rng.normal(size=(2000, 3)),
        "narrow": rng.normal(1000, 0.1, (2000, 3)),
    }[kind]
    assert pooled_test(rows, store(rows), n_landmarks=16, n_resamples=99, rng=0).pvalue > 0.9


def test_six_decimals_are_no_difference():
    rows = np.random.default_rng(0).normal(size=(30_000, 2))
    assert pooled_test(rows, rows.round(6), n_landmarks=8, n_resamples=99, rng=0).pvalue > 0.9


def test_values_that_need_double_precision_keep_it():
    copies = [0.1, float(np.float32(0.1)), 0.3]
    ordered = np.sort([copies, 1e9 + np.arange(3), 1e8 + np.array([0, 0.25, 0.5])])
    assert precision.mixed_columns(ordered).tolist() == [0]
    x, y = 1e9 + np.random.default_rng(0).normal(size=(2, 100))
    assert pooled_test(x, y + 1, n_resamples=99, rng=0).pvalue == 0.01
