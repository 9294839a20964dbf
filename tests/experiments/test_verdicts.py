from functools import partial

import numpy as np
import pytest
from scipy import stats

from specmmd.experiments._analysis.estimates import across, independent, magnitude, paired, wilson
from specmmd.experiments._analysis.claims import NEGLIGIBLE, POSITIVE, Claim

from support import binomial_range


@pytest.mark.parametrize("count", [0, 3, 250, 500])
def test_wilson_agrees_with_scipy(count):
    expected = stats.binomtest(count, 500).proportion_ci(0.99, "wilson")
    assert wilson(count / 500, 500, 0.01)[1:] == pytest.approx(tuple(expected), abs=1e-12)


def test_intervals_cover():
    rng = np.random.default_rng(0)
    covered = np.zeros(4)
    for _ in range(1000):
        draws, others = rng.random((2, 200))
        a, b, c = draws < 0.5, draws < 0.4, others < 0.4
        rates = [partial(wilson, sample.mean(), 200) for sample in (a, c)]
        estimates = [paired(a, b), independent(*rates), magnitude(paired(c, a))]
        estimates.append(across(max, estimates[:2]))
        covered += [one(0.05).low <= 0.1 <= one(0.05).high for one in estimates]
    assert covered.min() >= binomial_range(1000, 0.95)[0]


def test_pairing_narrows_the_interval():
    draws = np.random.default_rng(0).random(500)
    a, b = draws < 0.5, draws < 0.47
    assert paired(a, b)(0.05).low > 0 > paired(a, b[::-1])(0.05).low


def verdict(ours, published, family_size=1, **options):
    claim = Claim("", "", "", "", None, **{"holds_within": NEGLIGIBLE, **options})
    estimate = independent(partial(wilson, ours, 500), partial(wilson, published, 500))
    return claim.verdict(estimate, family_size)


def test_verdicts():
    assert verdict(0.52, 0.5) == "reproduced"
    assert verdict(0.56, 0.5) == "inconclusive"
    assert verdict(0.68, 0.5) == verdict(0.32, 0.5) == "not reproduced"
    assert verdict(0.68, 0.5, family_size=100) == "inconclusive"
    assert verdict(0.9, 0.5, comparable=False) == "not comparable"
    assert verdict(0.6, 0.5, holds_within=POSITIVE) == "reproduced"
    assert verdict(1, 1, holds_within=POSITIVE) == "inconclusive"
    assert verdict(0.4, 0.5, holds_within=POSITIVE) == "not reproduced"


@pytest.mark.parametrize(
    ("largest", "expected"),
    [(0.06, "reproduced"), (0.067, "inconclusive"), (0.08, "not reproduced")],
)
def test_a_level_is_never_passed_with_its_interval_above_it(largest, expected):
    claim = Claim("", "", "", "", None, holds_within=(-1, 0.1), refuted_outside=(-1, 0.05))
    cells = [partial(wilson, rate, 2000) for rate in [largest] + [0.05] * 39]
    assert claim.verdict(across(max, cells), 3) == expected
