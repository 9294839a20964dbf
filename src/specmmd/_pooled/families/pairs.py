"""The correlation of pairs of columns."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from specmmd._core.execution import jit
from specmmd._core.types import Array, Floats
from specmmd._pooled.blocks import Blocks
from specmmd._pooled.family import Batch, BinnedFeatures, RankedReference, Statistic, each, leading
from specmmd._pooled.ranks import add_products

MOST_COLUMNS, MOST_SCREENED = 128, 4096
_CHUNK = 256


class Pairs:
    """The product of two columns' normal scores."""

    def sums(self, batch: Batch) -> list[Floats]:
        sums = np.zeros((batch.bin_count, pair_count(batch.scores.shape[1])))
        if sums.size:
            add_products(batch.scores, batch.bins, batch.weights, sums)
        return [sums]

    def components(self, sums: list[Floats], blocks: Blocks) -> Iterator[BinnedFeatures]:
        for left in range(0, sums[0].shape[1], _CHUNK):
            features = blocks.standardised(sums[0][:, left : left + _CHUNK])
            yield BinnedFeatures(
                features,
                {Statistic("correlation of all pairs"): np.ones(features.shape[1])},
                {Statistic("correlation of one pair"): each},
            )


class ClearestPairs:
    """Where the pairs are too many, those that are most correlated in the pooled rows.

    That takes no labels, and a correlation in one group only leaves half of itself in the pool.
    """

    def __init__(self, reference: RankedReference) -> None:
        self._centre = reference.scores.mean(axis=0)
        self._pairs = reference.closest_pairs[:, :_CHUNK].copy()

    def sums(self, batch: Batch) -> list[Floats]:
        sums = np.zeros((batch.bin_count, self._pairs.shape[1]))
        _add_pairs(batch.scores, self._centre, self._pairs, batch.bins, batch.weights, sums)
        return [sums]

    def components(self, sums: list[Floats], blocks: Blocks) -> Iterator[BinnedFeatures]:
        features = blocks.standardised(sums[0])
        count = features.shape[1]
        yield BinnedFeatures(
            features,
            {Statistic("correlation of all pairs"): np.ones(count)},
            {
                Statistic("correlation of one pair", rank=k): partial(leading, k)
                for k in (16, count)
            },
        )


def pair_count(columns: int) -> int:
    return columns * (columns - 1) // 2 if columns <= MOST_COLUMNS else 0


@jit(fastmath={"contract"})
def _add_pairs(
    scores: Floats, centre: Floats, pairs: Array, bins: Array, weights: Floats, sums: Floats
) -> None:
    for i in range(len(scores)):
        row, target = scores[i], sums[bins[i]]
        for k in range(len(target)):
            first, second = pairs[0, k], pairs[1, k]
            target[k] += weights[i] * (row[first] - centre[first]) * (row[second] - centre[second])
