"""The share of the level that each statistic gets."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from specmmd._core.types import Floats
from specmmd._pooled.family import Statistic

# Statistics of one kind divide its share equally. docs/pooled.md says what each is there to find.
SHARES = {
    "values": 0.23,
    "ranks": 0.23,
    "one eigenfunction": 0.04,
    "location of all columns": 0.2,
    "location of one column": 0.14,
    "spread of all columns": 0.05,
    "spread of one column": 0.03,
    "tails of all columns": 0.015,
    "shape of one column": 0.03,
    "correlation of all pairs": 0.01,
    "correlation of one pair": 0.025,
    "one category": 0.1,
    "all categories": 0.05,
}


def weigh(statistics: Sequence[Statistic]) -> Floats:
    """Weights that sum to 1."""
    counts = Counter(statistic.kind for statistic in statistics)
    weights = np.array([SHARES[one.kind] / counts[one.kind] for one in statistics])
    return np.asarray(weights / weights.sum())
