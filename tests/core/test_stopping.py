"""The rules for stopping early."""

from itertools import count

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from specmmd._core.stopping import anytime_valid, fixed_count

import naive
from support import binomial_range


def stream(share, seed, chunk):
    rng = np.random.default_rng(seed)
    return (rng.random(chunk) < share for _ in count())


@given(st.floats(0.004, 0.3), st.integers(0, 99), st.sampled_from([9, 99, 999]))
def test_a_final_p_value_is_the_naive_one(share, seed, n_resamples):
    expected = naive.sequential_pvalue(next(stream(share, seed, 20_000)), n_resamples)
    found = anytime_valid(stream(share, seed, 100), n_resamples, 1e-7)
    assert (found.pvalue, found.final) == (pytest.approx(expected), True)


@given(st.floats(0.001, 0.1), st.integers(0, 99), st.floats(1e-3, 1))
def test_stopping_early_gives_an_upper_bound_whatever_the_chunks(share, seed, target):
    final = anytime_valid(stream(share, seed, 1000), 99, 1e-7).pvalue
    early, again = (anytime_valid(stream(share, seed, size), 99, target) for size in (33, 4000))
    assert early.pvalue == again.pvalue >= final
    assert early.pvalue == final if early.final else early.pvalue <= target


def test_it_is_uniform_under_the_null():
    shares = np.random.default_rng(0).random(8000)
    pvalues = np.array(
        [anytime_valid(stream(q, seed, 500), 19, 5e-4).pvalue for seed, q in enumerate(shares)]
    )
    for level in (0.05, 0.01, 0.001):
        least, most = binomial_range(len(shares), level)
        assert least <= np.sum(pvalues <= level) <= most


def test_a_clear_difference_needs_about_two_draws_over_the_target():
    drawn = count(1)
    chunks = (np.zeros(100, bool) for _ in drawn)
    found = anytime_valid(chunks, 999, 1e-4)
    assert (found.pvalue, found.final) == (1e-4, False)
    assert 100 * next(drawn) < 2.2 / 1e-4


def test_a_first_look_one_exceedance_short_of_final_keeps_its_p_value():
    exceeds = np.arange(999) < 15
    assert anytime_valid([exceeds], 999, 1.0) == (pytest.approx(0.016), 999, False)


def test_a_fixed_count_includes_the_observed_labeling():
    assert fixed_count(np.array_split(np.arange(99) % 10 == 0, 4)) == (0.11, 99, True)
