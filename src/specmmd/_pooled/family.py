"""What a family of features is given, and what it gives back. None of it holds a label."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from specmmd._core.types import Array, Floats, Kernel
from specmmd._pooled.blocks import Blocks, centred_within
from specmmd._pooled.ranks import Ranks


class Reference:
    """Pooled rows in random order, from which features are learnt, with their normal scores."""

    def __init__(self, values: Floats, strata: Array) -> None:
        self.values, self.ranks = values, Ranks(values)
        self.scores = self.ranks.normal_scores(self.ranks.of(values))
        self._strata = np.unique(strata, return_inverse=True)[1]

    def centred(self, features: Floats) -> Floats:
        """Features of these rows, less their stratum's mean."""
        return centred_within(self._strata, features)


class Batch(NamedTuple):
    """Some rows, with each one's bin, which ascend from 0, and its weight there."""

    values: Floats
    ranks: Array
    scores: Floats
    bins: Array
    weights: Floats

    @property
    def bin_count(self) -> int:
        return int(self.bins[-1]) + 1


class Statistic(NamedTuple):
    """What a statistic is. A regularized one has λ at the eigenvalue of the given rank."""

    kind: str
    bandwidth: float | None = None
    rank: int | None = None
    regularization: float | None = None
    kernel: Kernel | None = None


@dataclass
class Components:
    """Standardised features by bin, and the statistics to make of their squared components.

    ``totals`` has each statistic's weight for every feature. ``peaks`` has the function that picks
    the candidates of a soft maximum. A statistic may be spread over several `Components`.
    """

    features: Array
    totals: Mapping[Statistic, Floats] = field(default_factory=dict)
    peaks: Mapping[Statistic, Callable[[Floats], Floats]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.features = self.features.astype(np.float32)


class Family(Protocol):
    """Features of a row that were learnt from the `Reference`."""

    def sums(self, batch: Batch) -> list[Floats]:
        """The features' weighted sums, in arrays whose first axis is the batch's bins."""

    def components(self, sums: list[Floats], blocks: Blocks) -> Iterator[Components]:
        """The statistics, given those sums for all the bins."""


def each(squared: Floats) -> Floats:
    """Every feature is a candidate for the soft maximum."""
    return squared
