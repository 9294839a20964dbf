"""Values that stand out in a column: heaps of one repeated value, and outliers.

They take few rows, so smooth features miss them. A feature exists only where the pooled rows show
such values, so clean data pays nothing for these families.
"""

from collections.abc import Iterator

import numpy as np

from specmmd._core.execution import jit
from specmmd._core.types import Array, Floats
from specmmd._pooled.blocks import Blocks
from specmmd._pooled.family import Batch, BinnedFeatures, Statistic, each

# Fewer rows than this could not be significant, even if all were in one of two equal groups.
_FEWEST = 5
# A rarer value than this is a heap only if few are like it, or else values that are merely stored
# with fewer digits would be heaps.
_RAREST_HEAP = 0.001
_MOST_SINGLE_HEAPS = 4
_CHUNK = 2048
# Fences stand this many times the distance from the 75% to the 95% point beyond the latter. For
# a normal column that is at 3.6 and 6 standard deviations.
_FENCES = np.array([2.0, 4.5])
# Ordinary tails reach past the near fence, so it counts only if this share of the rows does.
_LEAST_SHARES = np.array([[0.0025], [0.0]])


class Repeats:
    """Whether a value is far commoner than the next ones: a sentinel, or a rounded number.

    Each column has an indicator of all its heaps, and one for each heap if they are few.
    ``ordered`` has each column's sorted values in a large sample of the pooled rows.
    """

    def __init__(self, ordered: Floats) -> None:
        keys = _keys(ordered)
        repeated = (keys[:, _FEWEST - 1 :] == keys[:, : 1 - _FEWEST]).any(axis=1)
        found = {column: _heaps(keys[column]) for column in np.flatnonzero(repeated).tolist()}
        found = {column: heaps for column, heaps in found.items() if len(heaps)}
        counts = np.array(list(map(len, found.values())), int)
        self._columns, self._starts = np.array(list(found), int), np.r_[0, np.cumsum(counts)]
        self._heaps = np.concatenate([np.empty(0, np.float32), *found.values()])
        singles = counts * ((counts > 1) & (counts <= _MOST_SINGLE_HEAPS))
        self._places = np.r_[0, np.cumsum(1 + singles)]

    def sums(self, batch: Batch) -> list[Floats]:
        sums = np.zeros((batch.bin_count, self._places[-1]))
        if sums.size:
            keys = _keys(batch.values.take(self._columns, axis=1))
            layout = self._heaps, self._starts, self._places
            _count_heaps(keys, *layout, batch.bins, batch.weights, sums)
        return [sums]

    def components(self, sums: list[Floats], blocks: Blocks) -> Iterator[BinnedFeatures]:
        return _any_of("repeated values", sums[0], blocks)


class Outliers:
    """Whether a value lies beyond a fence: below, above or on either side, and in any column."""

    def __init__(self, ordered: Floats) -> None:
        shares = np.array([0.05, 0.25, 0.75, 0.95])
        lowest, low, high, highest = ordered.T[np.rint(shares * (len(ordered.T) - 1)).astype(int)]
        # A short tail's own length would put its fence among the ordinary values.
        least = (high - low) / 2
        self._below = lowest - np.outer(_FENCES, np.maximum(low - lowest, least))
        self._above = highest + np.outer(_FENCES, np.maximum(highest - high, least))

    def sums(self, batch: Batch) -> list[Array]:
        sums = np.zeros((batch.bin_count, 2, *self._below.shape), np.float32)
        values = np.ascontiguousarray(batch.values)
        _count_beyond(values, self._below, self._above, batch.bins, batch.weights, sums)
        return [sums]

    def components(self, sums: list[Floats], blocks: Blocks) -> Iterator[BinnedFeatures]:
        below, above = sums[0][:, 0], sums[0][:, 1]
        under, over = sums[0].sum(axis=0)
        least = np.maximum(_LEAST_SHARES * blocks.subjects, 1e-9)
        both = (under > 0) & (over > 0) & (under + over >= least)
        parts = [below[:, under >= least], above[:, over >= least], below[:, both] + above[:, both]]
        if np.count_nonzero(under[-1] + over[-1]) > 1:
            parts.append(sums[0][:, :, -1].sum(axis=(1, 2))[:, None])
        counts = np.hstack(parts)
        return _any_of("outliers", counts[:, np.count_nonzero(counts, axis=0) >= _FEWEST], blocks)


def _any_of(kind: str, counts: Floats, blocks: Blocks) -> Iterator[BinnedFeatures]:
    statistic = Statistic(kind, freedom=counts.shape[1])
    for left in range(0, counts.shape[1], _CHUNK):
        features = blocks.standardised(counts[:, left : left + _CHUNK].astype(float))
        yield BinnedFeatures(features, peaks={statistic: each})


def _keys(values: Floats) -> Array:
    """In single precision, so that a value stored either way is one value."""
    with np.errstate(over="ignore"):
        return values.astype(np.float32)


def _heaps(keys: Array) -> Array:
    values, counts = np.unique(keys, return_counts=True)
    padded = np.r_[0, counts, 0]
    neighbours = np.maximum(padded[:-2], padded[2:])
    stands_out = counts >= np.maximum(_FEWEST, 1.5 * neighbours + 3 * np.sqrt(neighbours))
    stands_out &= counts >= min(_RAREST_HEAP * len(keys), 4 * np.sort(counts)[-8:][0])
    # The share of a value that is one of two, or most of the column, shows in its location.
    return np.asarray(values[stands_out & (len(values) > 2) & (counts < len(keys) / 2)])


@jit()
def _count_beyond(
    values: Floats, below: Floats, above: Floats, bins: Array, weights: Floats, sums: Array
) -> None:
    for i in range(len(values)):
        for j in range(values.shape[1]):
            value = values[i, j]
            if value < below[0, j] or value > above[0, j]:
                for fence in range(len(below)):
                    sums[bins[i], 0, fence, j] += weights[i] * (value < below[fence, j])
                    sums[bins[i], 1, fence, j] += weights[i] * (value > above[fence, j])


@jit()
def _count_heaps(
    keys: Array,
    heaps: Array,
    starts: Array,
    places: Array,
    bins: Array,
    weights: Floats,
    sums: Floats,
) -> None:
    """Column j's heaps begin at ``starts[j]``, and its features at ``places[j]``."""
    for j in range(keys.shape[1]):
        own = heaps[starts[j] : starts[j + 1]]
        for i in range(len(keys)):
            heap = np.searchsorted(own, keys[i, j])
            if heap < len(own) and own[heap] == keys[i, j]:
                sums[bins[i], places[j]] += weights[i]
                if places[j + 1] - places[j] > 1:
                    sums[bins[i], places[j] + 1 + heap] += weights[i]
