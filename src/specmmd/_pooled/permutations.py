"""Labelings of bins that the design allows, and what they make of features.

For a feature f centred in each block, a labeling's squared component is Σ_g S_g² / n_g, where S_g
is the sum of f over group g and n_g its size. Less its terms f(a)², that is the U-statistic for two
groups, up to scale.
"""

import copy
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from specmmd._core import checks
from specmmd._core.design import Design
from specmmd._core.messages import InputError, Option, Phrase
from specmmd._core.stopping import MOST_RESAMPLES
from specmmd._core.types import Array, Floats
from specmmd._pooled.bins import Bins
from specmmd._pooled.blocks import Blocks
from specmmd._pooled.group_sums import add_listed_rows, squared_sums

_CHUNK, _CHUNK_LABELS = 1024, 2**25
_MOST_ENUMERATED = 4096


class PermutationScheme:
    """The design in which the bins are the subjects and their blocks are the strata.

    ``sizes`` has each group's number of original subjects.
    """

    def __init__(self, bins: Bins) -> None:
        sizes = bins.sizes()
        self.blocks = Blocks(bins.blocks, float(sizes.sum()))
        _, groups, counts = np.unique(bins.groups, return_inverse=True, return_counts=True)
        # The largest group comes last, since its sums follow from the others'.
        groups = np.argsort(np.argsort(counts, kind="stable"))[groups]
        self.design = Design(bins.bin_of_row, groups, self.blocks.of_bin)
        self.sizes = np.bincount(groups, sizes)

    def draw(
        self, count: int, rng: np.random.Generator, *, observed: bool = False
    ) -> "BinLabelings":
        return self.labelings(self.design.draw(count, rng, observed=observed))

    def labelings(self, members: Array) -> "BinLabelings":
        return BinLabelings(self, members)

    def labeling_count(self) -> float:
        return self.design.labeling_count()

    @property
    def enumerable(self) -> bool:
        """Whether there are so few labelings that a test takes them all."""
        return 1 < self.labeling_count() <= _MOST_ENUMERATED


@dataclass(frozen=True)
class BinLabelings:
    """``members[b]`` lists the bins of each group but the last, under labeling ``b``."""

    scheme: PermutationScheme
    members: Array

    def __len__(self) -> int:
        return len(self.members)

    def squared_components(self, centred: Array) -> Floats:
        """Σ_g S_g² / n_g by labeling and feature, from features by bin, centred in each block."""
        return squared_sums(centred, self.members, self.scheme.design.bounds, 1 / self.scheme.sizes)

    def diagonals(self, squares: Floats) -> Floats:
        """What the bins' own ``squares`` add to a squared component, up to a constant."""
        scheme, design = self.scheme, self.scheme.design
        shares = design.counts / design.counts.sum(axis=1, keepdims=True)
        costs = (1 - 2 * shares) / scheme.sizes
        costs -= costs[:, -1:]
        out = np.zeros((len(self), squares.shape[1]))
        if costs.any():
            add_listed_rows(squares, self.members, design.bounds, costs[design.strata], out)
        return out


class Resampling:
    """The observed labeling and ``n_resamples`` random ones, which are never all held at once.

    Every pass over them sees the same labelings.
    """

    def __init__(
        self, scheme: PermutationScheme, n_resamples: int, rng: np.random.Generator
    ) -> None:
        if n_resamples > MOST_RESAMPLES:
            given = Option("n_resamples", n_resamples)
            raise InputError(
                Phrase("{} is above the limit of {:,}", given, MOST_RESAMPLES),
                Phrase("lower {}", checks.RESAMPLES),
            )
        self.scheme, self.n_resamples = scheme, n_resamples
        self._chunk = int(np.clip(_CHUNK_LABELS // len(scheme.design.groups), 128, _CHUNK))
        self._seed = int(rng.integers(2**63))
        self._first = scheme.draw(min(n_resamples, self._chunk - 1), rng, observed=True)

    @property
    def chunk_count(self) -> int:
        return 1 + -(-(self.n_resamples + 1 - len(self._first)) // self._chunk)

    def endless(self) -> "Resampling":
        """These labelings, and after them as many as anyone will draw."""
        longer = copy.copy(self)
        longer.n_resamples = sys.maxsize
        return longer

    def under(self, scheme: PermutationScheme) -> "Resampling":
        """The same labelings, as another scheme for the same bins evaluates them."""
        other = copy.copy(self)
        other.scheme, other._first = scheme, scheme.labelings(self._first.members)
        return other

    def exhaustive(self) -> "Resampling":
        """Every labeling once, in a single chunk."""
        every = copy.copy(self)
        every._first = self.scheme.labelings(self.scheme.design.every_labeling())
        every.n_resamples = len(every._first) - 1
        return every

    def chunks(self) -> Iterator[BinLabelings]:
        """Up to a thousand labelings at a time. The very first is the observed one."""
        yield self._first
        rng = np.random.default_rng([self._seed, 0])
        done = len(self._first) - 1
        while count := min(self._chunk, self.n_resamples - done, 8 * (done + 1)):
            yield self.scheme.draw(count, rng)
            done += count

    def scaled(
        self,
        statistics: Callable[[BinLabelings], Floats],
        learn_scale: Callable[[Floats], Callable[[Floats], Floats]],
    ) -> Iterable[Floats]:
        """Each chunk's ``statistics``, on a scale that is learnt from their null distribution.

        The scale must not favour the observed labeling over those that it is ranked among. So it
        is learnt from all of them alike if they fit in one chunk, and else from a pilot chunk
        that is not counted.
        """
        if len(self._first) > self.n_resamples:
            values = statistics(self._first)
            yield learn_scale(values)(values)
            return
        pilot = self.scheme.draw(self._chunk, np.random.default_rng([self._seed, 1]))
        yield from map(learn_scale(statistics(pilot)), map(statistics, self.chunks()))
