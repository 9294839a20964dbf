"""A permutation p-value that is valid wherever the permuting stops, and for whatever reason.

An *exceedance* is a random labeling that reaches the observed statistic. If 16 come within the
first B draws, the p-value is the usual one. Otherwise a test is judged by its *depth*: the number
of the draw that brings the 16th, or eight times that of the first if this is more. The p-value is
the exact chance of such a depth under the null. A test that is cut short has shown a lower bound on
its depth, and so an upper bound on that p-value.

With the 16th alone, this is the anytime-valid form of Besag and Clifford's rule (Fischer, Barry and
Ramdas, 2024). Counting the first as well makes a clear difference eight times quicker to show, and
other p-values at most 6% larger.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from specmmd._core.types import Array
from specmmd._pooled.calibration import ENOUGH

_FIRST_COUNTS_FOR = 8


class Bound(NamedTuple):
    """A p-value. Unless it is ``final``, more permutations may lower it."""

    pvalue: float
    final: bool


def permute_until(exceedances: Iterable[Array], n_resamples: int, target: float) -> Bound:
    """Take ``n_resamples`` draws, and go on until the p-value is final or as small as ``target``.

    ``exceedances`` comes in chunks, and must not run out. Tests that are cut short by one target
    have the same p-value, however their draws were chunked.
    """
    drawn, times = 0, np.empty(0, int)
    for chunk in exceedances:
        times, drawn = np.r_[times, drawn + 1 + np.flatnonzero(chunk)], drawn + len(chunk)
        if drawn < n_resamples:
            continue
        if (early := int(np.sum(times <= n_resamples))) >= ENOUGH:
            return Bound((1 + early) / (n_resamples + 1), True)
        most = max(_depth_for(target, n_resamples), _depth(times[:early], n_resamples))
        depth, final = _depth(times, drawn), len(times) >= ENOUGH
        if final or depth >= most:
            return Bound(chance(min(depth, most), n_resamples), final and depth <= most)
    raise AssertionError("the permutations ran out")


def chance(depth: int, n_resamples: int) -> float:
    """That a null test gets past its first ``n_resamples`` draws, and reaches this depth.

    Under the null the share of labelings that exceed is uniform, so the counts are beta-binomial.
    """
    clear = -(-depth // _FIRST_COUNTS_FOR) - 1

    def enough_within(draws: int) -> float:
        """Given that none came in the first ``clear``."""
        return math.prod(max(draws - clear - k, 0) / max(draws + 1 - k, 1) for k in range(ENOUGH))

    by_the_first = (enough_within(depth - 1) - enough_within(n_resamples)) / (clear + 1)
    return min(1.0, ENOUGH / depth + by_the_first)


@lru_cache
def _depth_for(target: float, n_resamples: int) -> int:
    depths = range(n_resamples + 1, 2**60)
    return depths[bisect_left(depths, True, key=lambda one: chance(one, n_resamples) <= target)]


def _depth(times: Array, drawn: int) -> int:
    """The least that it can be, which is if every further draw exceeded."""
    soonest = np.r_[times, drawn + 1 + np.arange(ENOUGH)]
    return int(max(soonest[ENOUGH - 1], _FIRST_COUNTS_FOR * soonest[0]))
