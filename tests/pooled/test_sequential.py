"""The p-value that a screen may stop at any time."""

from itertools import count

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from specmmd._pooled.bins import deal
from specmmd._pooled.design import Design
from specmmd._pooled.permutations import PermutationScheme
from specmmd._pooled.sequential import permute_until

import naive
from support import binomial_range


def stream(share, seed, chunk):
    rng = np.random.default_rng(seed)
    return (rng.random(chunk) < share for _ in count())


@given(st.floats(0.004, 0.3), st.integers(0, 99), st.sampled_from([9, 99, 999]))
def test_a_final_p_value_is_the_naive_one(share, seed, n_resamples):
    expected = naive.sequential_pvalue(next(stream(share, seed, 20_000)), n_resamples)
    found = permute_until(stream(share, seed, 100), n_resamples, 1e-7)
    assert found == (pytest.approx(expected), True)


@given(st.floats(0.001, 0.1), st.integers(0, 99), st.floats(1e-3, 1))
def test_stopping_early_gives_an_upper_bound_whatever_the_chunks(share, seed, target):
    final = permute_until(stream(share, seed, 1000), 99, 1e-7).pvalue
    early, again = (permute_until(stream(share, seed, size), 99, target) for size in (33, 4000))
    assert early.pvalue == again.pvalue >= final
    assert early.pvalue == final if early.final else early.pvalue <= target


def test_it_is_uniform_under_the_null():
    shares = np.random.default_rng(0).random(8000)
    pvalues = np.array(
        [permute_until(stream(q, seed, 500), 19, 5e-4).pvalue for seed, q in enumerate(shares)]
    )
    for level in (0.05, 0.01, 0.001):
        least, most = binomial_range(len(shares), level)
        assert least <= np.sum(pvalues <= level) <= most


def test_a_clear_difference_needs_about_two_draws_over_the_target():
    drawn = count(1)
    chunks = (np.zeros(100, bool) for _ in drawn)
    assert permute_until(chunks, 999, 1e-4) == (pytest.approx(1e-4, rel=1e-3), False)
    assert 100 * next(drawn) < 2.2 / 1e-4


@pytest.mark.parametrize(
    ("sizes", "strata"),
    [([3, 3], None), ([2, 5], None), ([4, 4], [0, 1, 2, 3] * 2), ([3, 4], [0, 0, 1, 0, 1, 1, 1])],
)
def test_every_labeling_is_one_that_random_draws_reach(sizes, strata):
    rng = np.random.default_rng(0)
    scheme = PermutationScheme(deal(Design.of(sizes, strata), 100, rng))

    def partitions(labelings):
        bins = frozenset(range(sum(sizes)))
        return [frozenset([frozenset(x), bins - set(x)]) for x in labelings.members.tolist()]

    every, drawn = partitions(scheme.every()), partitions(scheme.draw(999, rng, observed=True))
    assert (every[0], set(every), len(every)) == (drawn[0], set(drawn), scheme.partitions())
