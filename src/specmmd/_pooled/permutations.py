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
from specmmd._core.design import Design, in_batches
from specmmd._core.execution import jit
from specmmd._core.messages import InputError, Option, Phrase
from specmmd._core.stopping import MOST_RESAMPLES
from specmmd._core.types import Array, Floats
from specmmd._pooled.bins import Bins
from specmmd._pooled.blocks import Blocks

_CHUNK, _CHUNK_LABELS = 1024, 2**25
_TILE = 128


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
        return BinLabelings(self, self.design.draw(count, rng, observed=observed))


@dataclass(frozen=True)
class BinLabelings:
    """``members[b]`` lists the bins of each group but the last, under labeling ``b``."""

    scheme: PermutationScheme
    members: Array

    def __len__(self) -> int:
        return len(self.members)

    def squared_components(self, centred: Array) -> Floats:
        """Σ_g S_g² / n_g by labeling and feature, from features by bin, centred in each block."""
        out = np.empty((len(self), centred.shape[1]))
        bounds, weights = self.scheme.design.bounds, 1 / self.scheme.sizes
        for left in range(0, centred.shape[1], _TILE):
            # In 32-bit fixed point, sums are exact, so ties stay ties, and twice as quick.
            tile = centred[:, left : left + _TILE]
            steps = np.maximum(np.abs(tile).sum(axis=0, dtype=float), 1e-200) / 2**30
            whole = np.ascontiguousarray(np.rint(tile / steps), np.int32)
            _square_sums(whole, steps, self.members, bounds, weights, out, left)
        return out

    def diagonals(self, squares: Floats) -> Floats:
        """What the bins' own ``squares`` add to a squared component, up to a constant."""
        scheme, design = self.scheme, self.scheme.design
        shares = design.counts / design.counts.sum(axis=1, keepdims=True)
        costs = (1 - 2 * shares) / scheme.sizes
        costs -= costs[:, -1:]
        if not costs.any():
            return np.zeros((len(self), squares.shape[1]))
        groups = np.repeat(np.arange(len(scheme.sizes)), np.diff(design.bounds))
        parts = []
        for members in in_batches(self.members, len(squares)):
            weights = np.zeros((len(members), len(squares)))
            chosen = costs[design.strata[members], groups[: members.shape[1]]]
            np.put_along_axis(weights, members, chosen, axis=1)
            parts.append(weights @ squares)
        return np.concatenate(parts)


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

    def exhaustive(self) -> "Resampling":
        """Every labeling once, in a single chunk."""
        every = copy.copy(self)
        every._first = BinLabelings(self.scheme, self.scheme.design.every_labeling())
        every.n_resamples = len(every._first) - 1
        return every

    def chunks(self) -> Iterator[BinLabelings]:
        """About a thousand labelings at a time. The very first is the observed one."""
        yield self._first
        rng = np.random.default_rng([self._seed, 0])
        for done in range(len(self._first) - 1, self.n_resamples, self._chunk):
            yield self.scheme.draw(min(self._chunk, self.n_resamples - done), rng)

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


@jit()
def _square_sums(
    tile: Array,
    steps: Floats,
    members: Array,
    bounds: Array,
    weights: Floats,
    out: Floats,
    left: int,
) -> None:
    width = tile.shape[1]
    totals = tile.sum(axis=0)
    sums, rest = np.empty(width, np.int32), np.empty(width, np.int32)
    for b in range(len(members)):
        listed, squared = members[b], out[b, left : left + width]
        for j in range(width):
            squared[j], rest[j] = 0.0, totals[j]
        for group in range(len(weights) - 1):
            sums[:] = 0
            first, last = bounds[group], bounds[group + 1]
            whole = last - (last - first) % 8
            # Eight bins a pass, because loading and storing the sums is the bottleneck.
            for i in range(first, whole, 8):
                r0, r1, r2, r3 = listed[i], listed[i + 1], listed[i + 2], listed[i + 3]
                r4, r5, r6, r7 = listed[i + 4], listed[i + 5], listed[i + 6], listed[i + 7]
                for j in range(width):
                    low = tile[r0, j] + tile[r1, j] + tile[r2, j] + tile[r3, j]
                    sums[j] += low + tile[r4, j] + tile[r5, j] + tile[r6, j] + tile[r7, j]
            for i in range(whole, last):
                for j in range(width):
                    sums[j] += tile[listed[i], j]
            for j in range(width):
                squared[j] += (sums[j] * steps[j]) ** 2 * weights[group]
                rest[j] -= sums[j]
        for j in range(width):
            squared[j] += (rest[j] * steps[j]) ** 2 * weights[-1]
