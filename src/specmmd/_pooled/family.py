"""What a family of features is given, and what it gives back. None of it holds a label."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from specmmd._core.axes import Axes
from specmmd._core.execution import jit
from specmmd._core.types import Array, Floats, Kernel
from specmmd._pooled.blocks import Blocks, centred_within
from specmmd._pooled.ranks import Ranks, add_shapes

# Rows × columns², in the search for correlated pairs.
_MOST_WORK, _CHUNK = 2**32, 256


class Reference:
    """Pooled rows in random order, from which features are learnt."""

    def __init__(self, values: Array, strata: Array) -> None:
        self.values = values
        self._strata = np.unique(strata, return_inverse=True)[1]

    def centred(self, features: Floats) -> Floats:
        """Features of these rows, less their stratum's mean."""
        return centred_within(self._strata, features)


class RankedReference(Reference):
    """Rows of numbers, with their ranks, their normal scores and the scores' principal axes."""

    def __init__(self, values: Floats, strata: Array) -> None:
        super().__init__(values, strata)
        self.ranking = Ranks(values)
        self.ranks = self.ranking.of(values)
        self.scores = self.ranking.normal_scores(self.ranks)
        self.axes = Axes.of(self.scores)

    @cached_property
    def closest_pairs(self) -> Array:
        """By side and pair, each column and its most correlated partner, the clearest pair first.

        With one partner each, a large module of columns cannot take every place.
        """
        scores = self.scores[: _MOST_WORK // self.scores.shape[1] ** 2]
        centred = (scores - scores.mean(axis=0)).astype(np.float32)
        centred /= np.maximum(np.linalg.norm(centred, axis=0), 1e-6)
        partners, strengths = [], []
        for left in range(0, centred.shape[1], _CHUNK):
            correlations = np.abs(centred[:, left : left + _CHUNK].T @ centred)
            np.fill_diagonal(correlations[:, left:], -1)
            partners.append(correlations.argmax(axis=1))
            strengths.append(correlations.max(axis=1))
        order = np.argsort(-np.concatenate(strengths), kind="stable")
        pairs = np.sort([order, np.concatenate(partners)[order]], axis=0)
        return pairs.take(np.sort(np.unique(pairs, axis=1, return_index=True)[1]), axis=1)


class Batch(NamedTuple):
    """Some rows, with each one's bin, which ascend from 0, and its weight there.

    The ranks and scores have no columns unless the families were fitted on a `RankedReference`.
    """

    values: Array
    ranks: Array
    scores: Floats
    bins: Array
    weights: Floats

    @property
    def bin_count(self) -> int:
        return int(self.bins[-1]) + 1

    def summed(self, features: Array) -> Floats:
        """Features by row as their weighted sums by bin."""
        sums = np.zeros((self.bin_count, features.shape[1]))
        add_rows(np.ascontiguousarray(features), self.bins, self.weights, sums)
        return sums

    def summed_shapes(self, shapes: Floats, ranks: Array) -> Floats:
        """Functions of some columns' ranks, as their weighted sums by bin, column and shape."""
        sums = np.zeros((self.bin_count, ranks.shape[1], shapes.shape[1]))
        add_shapes(shapes, np.ascontiguousarray(ranks), self.bins, self.weights, sums)
        return sums


@dataclass(frozen=True, eq=False)
class ChosenKernel:
    """A user's kernel, wrapped because it need not be hashable."""

    kernel: Kernel


class Statistic(NamedTuple):
    """What a statistic is. A regularized one has λ at the eigenvalue of the given rank.

    ``freedom`` is its effective number of features: the degrees of freedom of a sum, or the
    candidates of a soft maximum.
    """

    kind: str
    bandwidth: float | None = None
    rank: int | None = None
    regularization: float | None = None
    kernel: ChosenKernel | None = None
    freedom: float = 1


@dataclass
class BinnedFeatures:
    """Standardised features by bin, and the statistics to make of their squared components.

    ``totals`` has each statistic's weight for every feature. ``peaks`` has the function that picks
    the candidates of a soft maximum. A statistic may be spread over several `BinnedFeatures`.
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

    def components(self, sums: list[Floats], blocks: Blocks) -> Iterator[BinnedFeatures]:
        """The statistics, given those sums for all the bins."""


def each(squared: Floats) -> Floats:
    """Every feature is a candidate for the soft maximum."""
    return squared


def leading(count: int, squared: Floats) -> Floats:
    """The first features are the candidates."""
    return squared[:, :count]


@jit(fastmath={"contract"})
def add_rows(features: Array, bins: Array, weights: Floats, sums: Floats) -> None:
    """Add each row's weighted features to its bin."""
    for i in range(len(features)):
        row, target, weight = features[i], sums[bins[i]], weights[i]
        for j in range(len(row)):
            target[j] += weight * row[j]
