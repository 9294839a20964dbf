"""The correlation of pairs of columns."""

from collections.abc import Iterator

import numpy as np

from specmmd._core.types import Floats
from specmmd._pooled.blocks import Blocks
from specmmd._pooled.family import Batch, Components, Statistic, each
from specmmd._pooled.ranks import add_products

_MOST_COLUMNS = 128
_CHUNK = 256


class Pairs:
    """The product of two columns' normal scores."""

    def sums(self, batch: Batch) -> list[Floats]:
        sums = np.zeros((batch.bin_count, pair_count(batch.scores.shape[1])))
        if sums.size:
            add_products(batch.scores, batch.bins, batch.weights, sums)
        return [sums]

    def components(self, sums: list[Floats], blocks: Blocks) -> Iterator[Components]:
        for left in range(0, sums[0].shape[1], _CHUNK):
            features = blocks.standardised(sums[0][:, left : left + _CHUNK])
            yield Components(
                features,
                {Statistic("correlation of all pairs"): np.ones(features.shape[1])},
                {Statistic("correlation of one pair"): each},
            )


def pair_count(columns: int) -> int:
    return columns * (columns - 1) // 2 if columns <= _MOST_COLUMNS else 0
