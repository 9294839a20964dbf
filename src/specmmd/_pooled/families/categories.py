"""Indicators of a table's categories, which may be far more than the kernels can take."""

from collections.abc import Iterator

import numpy as np

from specmmd._core.types import Floats
from specmmd._pooled.blocks import Blocks
from specmmd._pooled.family import BinnedFeatures, Statistic, each

_CHUNK = 256


def category_components(sums: Floats, blocks: Blocks) -> Iterator[BinnedFeatures]:
    """``sums`` is by bin and indicator. The indicators must have been chosen without the labels."""
    for left in range(0, sums.shape[1], _CHUNK):
        features = blocks.standardised(sums[:, left : left + _CHUNK])
        yield BinnedFeatures(
            features,
            {Statistic("all categories"): np.ones(features.shape[1])},
            {Statistic("one category"): each},
        )
