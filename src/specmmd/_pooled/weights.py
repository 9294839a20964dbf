"""The share of the level that each statistic gets.

Weights decide power alone. They depend on the pooled rows and never on the labels, so any choice
keeps the test exact. docs/pooled.md says what each kind of statistic is there to find.
"""

import math
from collections.abc import Sequence

import numpy as np

from specmmd._core.types import Floats
from specmmd._pooled.family import Statistic

# For each kind, its share among many columns, and among one or two. With few columns the kernels
# resolve every kind of difference, and the other statistics mostly repeat them.
SHARES = {
    "values": (0.17, 0.6),
    "ranks": (0.22, 0.09),
    "one eigenfunction": (0.02, 0.04),
    "location of all columns": (0.24, 0.15),
    "location of one column": (0.11, 0.015),
    "spread of all columns": (0.06, 0.08),
    "spread of one column": (0.03, 0.01),
    "tails of all columns": (0.015, 0.005),
    "shape of one column": (0.025, 0.01),
    "correlation of all pairs": (0.01, 0.01),
    "correlation of one pair": (0.02, 0.01),
    "leverage": (0.06, 0.02),
    "interaction": (0.02, 0.01),
    "local density": (0.15, 0.05),
    "surprise of one column": (0.08, 0.05),
    "surprise of all columns": (0.03, 0.01),
    "residual of one column": (0.1, 0.02),
    "one category": (0.1, 0.1),
    "all categories": (0.05, 0.05),
    "repeated values": (0.15, 0.15),
    "outliers": (0.15, 0.15),
}
_ANOMALIES = ("repeated values", "outliers")


def weigh(statistics: Sequence[Statistic], columns: float) -> Floats:
    """Weights that sum to 1. Each column beyond two halves the part of those for few columns."""
    few = min(1.0, 2.0 ** (2 - columns))
    return (1 - few) * _weights(statistics, None) + few * _weights(statistics, min(columns, 2))


def _weights(statistics: Sequence[Statistic], columns: float | None) -> Floats:
    weights = np.zeros(len(statistics))
    for kind in {one.kind for one in statistics}:
        places = [place for place, one in enumerate(statistics) if one.kind == kind]
        own = [statistics[place] for place in places]
        share = SHARES[kind][columns is not None]
        if kind in _ANOMALIES:
            # A few anomalies are suspicious, whereas many are just what the data is like.
            share *= np.clip(5 / own[0].freedom, 0.2, 1)
        parts = np.ones(len(own)) if own[0].bandwidth is None else _by_scale(own, columns)
        weights[places] = share * parts / parts.sum()
    return weights / weights.sum()


def _by_scale(statistics: Sequence[Statistic], columns: float | None) -> Floats:
    """Relative weights of Gaussian kernels' statistics. Every one keeps a little."""
    bandwidths = np.array([one.bandwidth for one in statistics])
    halvings = np.log(bandwidths.max() / bandwidths) / math.log(4)
    if columns is None:
        # Among many columns, a narrow kernel sees little but its own landmarks.
        return np.asarray(_cauchy_weight(halvings, 0, 1) + 0.03)
    # Among few, the narrow kernels are many and much alike. Equal weights would spend most of
    # the level on them, so the weight goes to about eight features along each axis.
    octaves = np.log2([one.freedom for one in statistics]) / columns
    return np.asarray(_cauchy_weight(halvings, 2.7, 0.8) * _cauchy_weight(octaves, 3, 0.6) + 0.01)


def _cauchy_weight(values: Floats, centre: float, width: float) -> Floats:
    return 1 / (1 + ((values - centre) / width) ** 2)
