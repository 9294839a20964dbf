"""What is fitted to measurements, on made-up ones whose answer is known."""

import math

import numpy as np
import pytest
from scipy import stats

from specmmd.experiments._analysis.estimates import mean
from specmmd.experiments.studies.adaptation import RUNGS, doubling_grid
from specmmd.experiments._analysis.curves import Curve
from specmmd.experiments.theorems.fits import bootstrap
from specmmd.experiments.theorems.ladders import Ladder, crossing

from support import binomial_range

SIZES = np.linspace(3, 12, 6)


def exact(squared_products):
    """The curve on which (νΔ)² takes these values."""
    return Curve(np.arange(6), np.log10(squared_products) / 2 - SIZES, SIZES[None])


def test_the_bootstrap_of_a_mean_is_students_interval():
    values = np.random.default_rng(0).normal(size=12)
    found = bootstrap(values, lambda means: means)(0.05)
    assert found == pytest.approx(mean(values)(0.05), abs=0.04)
    assert math.isnan(bootstrap(values[:1], lambda means: means)(0.05).low)


def test_the_interval_of_an_exponent_covers_it():
    rng, misses = np.random.default_rng(0), 0
    for _ in range(400):
        curve = Curve(np.arange(6), -0.8 * SIZES, rng.normal(SIZES, 0.3, (8, 6)))
        _, low, high = curve.exponent()(0.05)
        misses += not low < -0.8 < high
    low, high = binomial_range(400, 0.05)
    assert low <= misses <= high


def test_rise_and_bend_tell_powers_of_the_logarithm_apart():
    assert exact(7 + 0 * SIZES).rise()(0.05).value == pytest.approx(0, abs=1e-9)
    assert exact(SIZES).rise()(0.05).value == pytest.approx(9 / 7.5)
    assert exact(SIZES).bend()(0.05).value == pytest.approx(0, abs=1e-9)
    assert exact(SIZES**2).bend()(0.05).value == pytest.approx(4.5**2 / (12**2 - 3**2))


def test_growth_is_the_power_of_the_size_in_the_ratio():
    curve = exact(SIZES)
    assert curve.growth_over(curve._replace(sizes=0.75 * curve.sizes))(0.05).value == pytest.approx(
        0.25
    )


def powers_reaching(size):
    return stats.norm.cdf(np.sqrt(np.array(RUNGS) / size) * (1.645 + stats.norm.ppf(0.8)) - 1.645)


def test_the_price_is_the_adaptive_size_over_the_best_fixed_one():
    ladder = Ladder(0.01, np.array([list(map(powers_reaching, [40, 20, 300, 50]))]))
    assert ladder.best_size == pytest.approx(2000)
    assert ladder.price()(0.05).value == pytest.approx(2.5)
    assert np.isnan(crossing(np.array([0, 0, 0.5, 1, 1, 1, 1, 1])))


def test_the_grid_halves_from_1_down_to_the_reciprocal_of_the_size():
    assert doubling_grid(10).tolist() == [1, 1 / 2, 1 / 4, 1 / 8]
