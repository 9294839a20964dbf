"""The string kernel against a naive count of words, and the strings that it is used on."""

import math
from collections import Counter

import numpy as np
import pytest

from specmmd.theory.strings import draw_strings, word_kernel

from support import binomial_range


def naive_cosine(first, second):
    a, b = (Counter(text[i : i + 3] for i in range(len(text) - 2)) for text in (first, second))
    return sum(a[word] * b[word] for word in a) / math.hypot(*a.values()) / math.hypot(*b.values())


def test_the_kernel_is_the_cosine_of_word_counts():
    strings = [*draw_strings(4, 0.3, np.random.default_rng(0)), "ACG", "TTTTA"]
    expected = [[naive_cosine(a, b) for b in strings[2:]] for a in strings]
    np.testing.assert_allclose(word_kernel(strings, strings[2:]), expected, atol=1e-12)


@pytest.mark.parametrize("string", ["AC", "ACGU"])
def test_other_strings_are_refused(string):
    with pytest.raises(ValueError, match="3 letters or more, all from ACGT"):
        word_kernel([string], ["ACG"])


@pytest.mark.parametrize("repeat", [0, 0.2])
def test_neighbours_agree_by_copying_or_by_chance(repeat):
    strings = draw_strings(4000, repeat, np.random.default_rng(0))
    # Two letters agree with the chance 4/13 under Dirichlet(3, 3, 3, 3) frequencies.
    low, high = binomial_range(4000, repeat + (1 - repeat) * 4 / 13)
    assert low <= sum(string[30] == string[31] for string in strings) <= high
