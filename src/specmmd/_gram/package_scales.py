"""The least and greatest distance from which the baselines' own packages spread their scales."""

import numpy as np

from specmmd._core.distances import distances
from specmmd._core.types import Floats

_MMDAGG_ROWS = 500
# MMD-FUSE's package takes every pair. Beyond this many rows that would only cost memory.
_MMDFUSE_ROWS = 4096


def mmdagg(stacked: Floats, first_size: int, metric: str) -> tuple[float, float]:
    """As its JAX file: from the first xᵢ to the first yⱼ with j ≤ i, and with absolute floors."""
    x, y = (sample[:_MMDAGG_ROWS] for sample in np.split(stacked, [first_size]))
    # The package takes as many rows of x as of y, and JAX reads the last for any beyond it.
    x = x[np.minimum(np.arange(len(y)), len(x) - 1)]
    across = distances(x, y, metric)[np.tri(len(y), dtype=bool)]
    across[across == 0] = np.median(across)
    least = across.min() if across.min() >= 0.1 else max(_lower_quantile(across, 0.05), 0.1)
    return float(least), max(float(across.max()), 0.3)


def mmdfuse(shuffled: Floats, metric: str) -> tuple[float, float]:
    """From all pairs, each row with itself among them, and with the median in place of zeros."""
    rows = shuffled[:_MMDFUSE_ROWS]
    pairs = distances(rows, rows, metric)[np.tri(len(rows), dtype=bool)]
    # Where most rows are equal the package divides by zero.
    pairs[pairs == 0] = np.median(pairs) or pairs.max() or 1
    return _lower_quantile(pairs, 0.05), _lower_quantile(pairs, 0.95)


def _lower_quantile(values: Floats, share: float) -> float:
    index = int(share * len(values))
    return float(np.partition(values, index)[index])
