"""What the notebooks fit to their measurements, on made-up ones whose answer is known."""

from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from specmmd.experiments import Curve
from specmmd.experiments._runner.notebooks import execute
from specmmd.theory import Circle, least_size

from support import binomial_range

ROOT = Path(__file__).parents[2]
SIZES = np.linspace(3, 12, 6)


def names_in(notebook):
    path, name = ROOT / "notebooks" / f"{notebook}.ipynb", notebook.replace("_", "-")
    return execute(path, name=name, folder=ROOT / "results" / "reference")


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


def test_rise_and_bend_tell_powers_of_the_logarithm_apart():
    rise, bend = map(names_in("exponential_rates").get, ["rise", "bend"])
    assert rise(exact(7 + 0 * SIZES)).value == pytest.approx(0, abs=1e-9)
    assert rise(exact(SIZES)).value == pytest.approx(9 / 7.5)
    assert bend(exact(SIZES)).value == pytest.approx(0, abs=1e-9)
    assert bend(exact(SIZES**2)).value == pytest.approx(4.5**2 / (12**2 - 3**2))


def test_the_adaptive_fit_takes_out_the_iterated_logarithm():
    sizes = 10**SIZES
    curve = Curve(np.arange(6), -0.8 * np.log10(sizes / np.log(np.log(sizes))), SIZES[None])
    assert names_in("adaptive_rates")["discounted_exponent"](curve).value == pytest.approx(-0.8)


def test_the_price_is_the_adaptive_size_over_the_best_fixed_one():
    names = names_in("adaptation")
    roots = np.sqrt(names["products"] / np.array([[40], [20], [300], [50]]))
    powers = stats.norm.cdf(roots * (1.645 + stats.norm.ppf(0.8)) - 1.645)
    assert names["crossing"](powers)[1] == pytest.approx(20)
    assert names["price"](powers) == pytest.approx(2.5)
    assert np.isnan(names["crossing"](np.array([0, 0, 0.5, 1, 1, 1, 1, 1])))
