"""Rank statistics of single columns: their location, spread and shape."""

from collections.abc import Iterator

import numpy as np

from specmmd._core.types import Floats
from specmmd._pooled.blocks import Blocks
from specmmd._pooled.family import Batch, BinnedFeatures, RankedReference, Statistic, each
from specmmd._pooled.ranks import SHAPES

_CHUNK = 128


class Columns:
    """Each column's normal score, its square and some cosines of its rank."""

    def __init__(self, reference: RankedReference) -> None:
        self._ranks = reference.ranking

    def sums(self, batch: Batch) -> list[Floats]:
        return [batch.summed_shapes(self._ranks.shapes, batch.ranks)]

    def components(self, sums: list[Floats], blocks: Blocks) -> Iterator[BinnedFeatures]:
        (shapes,) = sums
        for left in range(0, shapes.shape[1], _CHUNK):
            location, *others = blocks.orthonormal(shapes[:, left : left + _CHUNK])
            yield BinnedFeatures(
                location,
                {Statistic("location of all columns"): np.ones(location.shape[1])},
                {Statistic("location of one column"): each},
            )
            yield BinnedFeatures(
                np.hstack(others),
                peaks={
                    Statistic("spread of one column"): lambda squared: _by_shape(squared)[:, 0],
                    Statistic("shape of one column"): lambda squared: _by_shape(squared).sum(1),
                },
            )
        # Distances from the centre. Among many columns they show a change of scale that MMD misses.
        spread, tails = blocks.orthonormal(shapes[:, :, 1:3].sum(axis=1, keepdims=True))
        yield BinnedFeatures(spread, {Statistic("spread of all columns"): np.ones(1)})
        yield BinnedFeatures(tails, {Statistic("tails of all columns"): np.ones(1)})


def _by_shape(squared: Floats) -> Floats:
    return squared.reshape(len(squared), SHAPES - 1, -1)
