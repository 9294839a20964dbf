"""What the notebooks fit to their measurements, on made-up ones whose answer is known."""

import numpy as np
import pytest

from specmmd.experiments import Curve, Rate
from specmmd.theory import Circle, least_size

from support import binomial_range

SIZES = np.linspace(3, 12, 6)


def exact(squared_products):
    """The curve on which (νΔ)² takes these values."""
    return Curve(np.arange(6), np.log10(squared_products) / 2 - SIZES, SIZES[None])


def test_the_interval_of_an_exponent_covers_it():
    rng, misses = np.random.default_rng(0), 0
    for _ in range(400):
        curve = Curve(np.arange(6), -0.8 * SIZES, rng.normal(SIZES, 0.3, (8, 6)))
        _, low, high = curve.exponent()()
        misses += not low < -0.8 < high
    low, high = binomial_range(400, 0.05)
    assert low <= misses <= high


def test_growth_is_the_power_of_the_size_in_the_ratio():
    curve = exact(SIZES)
    assert curve.growth_over(curve._replace(sizes=0.75 * curve.sizes)).value == pytest.approx(0.25)
    with pytest.raises(LookupError, match="same alternatives"):
        curve.growth_over(curve._replace(frequencies=1 + curve.frequencies))


def test_a_curves_lower_bound_is_at_its_own_separations():
    circle, curve = Circle.polynomial(2, 64), Curve([3, 9], np.array([-3.0, -5]), np.zeros((4, 2)))
    expected = [least_size(circle, 1, separation) for separation in (1e-3, 1e-5)]
    assert 10 ** curve.lower_bound(circle, 1).sizes[0] == pytest.approx(expected)


def test_the_interval_of_a_rates_exponent_covers_it():
    rng, misses = np.random.default_rng(0), 0
    for _ in range(400):
        _, low, high = Rate(SIZES, rng.normal(-0.8 * SIZES, 0.1, (8, 6))).exponent()()
        misses += not low < -0.8 < high
    low, high = binomial_range(400, 0.05)
    assert low <= misses <= high


def test_a_rates_lower_bound_is_at_its_own_sizes():
    circle, rate = Circle.polynomial(2, 64), Rate(np.array([4.0, 7]), np.array([[-2.0, -4]]))
    bound = rate.lower_bound(circle, 1)
    sizes = [least_size(circle, 1, 10**separation) for separation in bound.separations[0]]
    assert sizes == pytest.approx([1e4, 1e7], rel=0.03)
    assert rate.over(bound).separations == pytest.approx(rate.separations - bound.separations)
    with pytest.raises(LookupError, match="same sizes"):
        rate.over(rate._replace(sizes=rate.sizes + 1))
