import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from specmmd._core import decisions
from specmmd._core.decisions import Statistics

import naive

grids = st.builds(
    lambda seed, size: np.random.default_rng(seed).exponential(size=(size, 41)),
    st.integers(0, 2**32),
    st.integers(2, 6),
)


def exact(values):
    return Statistics(values, np.zeros(len(values)))


@given(grids)
def test_rules_match_their_definitions(values):
    assert decisions.fuse(exact(values)).pvalue == naive.fuse_pvalue(values)
    smallest = min(np.mean(row >= row[0]) for row in values)
    bonferroni = decisions.bonferroni(exact(values))
    assert bonferroni.pvalue == pytest.approx(min(1, len(values) * smallest))
    assert bonferroni.values[0] == pytest.approx(-np.log(smallest))
    weights = 1 / np.arange(1, len(values) + 1)
    assert decisions.aggregate(exact(values), weights).pvalue == naive.mmdagg_pvalue(
        values, weights
    )


@given(grids, st.sampled_from([decisions.fuse, decisions.bonferroni]))
def test_level_holds_exactly_when_each_labeling_takes_its_turn(values, rule):
    pvalues = np.array([rule(exact(np.roll(values.round(), b, 1))).pvalue for b in range(41)])
    assert all(np.mean(pvalues <= level) <= level + 1e-12 for level in pvalues)


def test_rounding_noise_is_not_standardised_into_a_signal():
    noise = np.r_[1e-16, np.zeros(99)]
    grid = Statistics(np.array([noise, np.arange(100.0)]), np.array([1e-15, 1e-15]))
    assert decisions.fuse(grid).pvalue == 1


def test_bonferroni_reaches_the_level_exactly():
    values = np.tile(-np.arange(1800.0), (90, 1))
    assert decisions.bonferroni(exact(values)).pvalue == 0.05
