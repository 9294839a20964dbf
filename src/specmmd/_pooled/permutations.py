"""Labelings of bins that the design allows, and what they make of features.

For a feature f centred in each block, a labeling's squared component is Σ_g S_g² / n_g, where S_g
is the sum of f over group g and n_g its size. Less its terms f(a)², that is the U-statistic for two
groups, up to scale.
"""

import copy
import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, combinations, product

import numpy as np

from specmmd._core import checks
from specmmd._core.execution import jit
from specmmd._core.types import Array, Floats
from specmmd._pooled.bins import Bins
from specmmd._pooled.blocks import Blocks

MOST_RESAMPLES = 10**7
_CHUNK, _CHUNK_LABELS = 1024, 2**25
_BLOCK_ENTRIES = 2**18
_TILE = 128


class PermutationScheme:
    """Any number of groups, whose bins are exchanged within blocks."""

    def __init__(self, bins: Bins) -> None:
        sizes = bins.sizes()
        self.blocks = Blocks(bins.blocks, float(sizes.sum()))
        _, groups, counts = np.unique(bins.groups, return_inverse=True, return_counts=True)
        # The largest group comes last, since its sums follow from the others'.
        self.groups = np.argsort(np.argsort(counts, kind="stable"))[groups]
        self.bounds = np.r_[0, np.cumsum(np.sort(counts))]
        self.sizes = np.bincount(self.groups, sizes)
        self.layouts = np.zeros((len(self.blocks.starts), len(counts)), int)
        np.add.at(self.layouts, (self.blocks.of_bin, self.groups), 1)

    def draw(
        self, count: int, rng: np.random.Generator, *, observed: bool = False
    ) -> "BinLabelings":
        """``count`` random labelings, after the observed one if that is asked for."""
        members = np.empty((observed + count, self.bounds[-2]), np.uint32)
        members[:observed] = np.argsort(self.groups, kind="stable")[: self.bounds[-2]]
        starts = self.blocks.starts[self.blocks.of_bin]
        for run in _runs(members[observed:], len(starts)):
            _shuffle(self.groups, starts, self.bounds, rng.random((len(run), len(starts))), run)
        return BinLabelings(self, members)

    def every(self) -> "BinLabelings":
        """Of two groups, one labeling for each of the `partitions`. The observed one is first."""
        own = tuple(np.flatnonzero(self.groups == 0).tolist())
        blocks = zip(self.blocks.starts.tolist(), self.layouts.tolist(), strict=True)
        choices = [combinations(range(start, start + n + m), n) for start, (n, m) in blocks]
        found = (tuple(chain(*parts)) for parts in product(*choices))
        if np.array_equal(*self.layouts.T):
            found = (members for members in found if (0 in members) == (0 in own))
        return BinLabelings(self, np.array([own, *(x for x in found if x != own)], np.uint32))

    def partitions(self) -> float:
        """How many labelings differ by more than the names of the groups, counted up to 10¹⁵."""
        sizes = np.r_[self.layouts.sum(axis=1), self.layouts.ravel()]
        values, places = np.unique(sizes, return_inverse=True)
        log_factorials = np.array([math.lgamma(value + 1) for value in values])[places]
        blocks = len(self.layouts)
        logarithm = log_factorials[:blocks].sum() - log_factorials[blocks:].sum()
        alike = Counter(column.tobytes() for column in self.layouts.T)
        logarithm -= sum(math.lgamma(count + 1) for count in alike.values())
        return float(round(math.exp(min(logarithm, 34.6))))


@dataclass(frozen=True)
class BinLabelings:
    """``members[b]`` lists the bins of each group but the last, under labeling ``b``."""

    scheme: PermutationScheme
    members: Array

    def __len__(self) -> int:
        return len(self.members)

    def squared_components(self, centred: Array) -> Floats:
        """By labeling and feature, for features that are by bin and centred in each block."""
        out = np.empty((len(self), centred.shape[1]))
        bounds, weights = self.scheme.bounds, 1 / self.scheme.sizes
        for left in range(0, centred.shape[1], _TILE):
            # In 32-bit fixed point, sums are exact, so ties stay ties, and twice as quick.
            tile = centred[:, left : left + _TILE]
            steps = np.maximum(np.abs(tile).sum(axis=0, dtype=float), 1e-200) / 2**30
            whole = np.ascontiguousarray(np.rint(tile / steps), np.int32)
            _square_sums(whole, steps, self.members, bounds, weights, out, left)
        return out

    def diagonals(self, squares: Floats) -> Floats:
        """What the bins' own ``squares`` add to a squared component, up to a constant."""
        scheme = self.scheme
        shares = scheme.layouts / scheme.layouts.sum(axis=1, keepdims=True)
        costs = (1 - 2 * shares) / scheme.sizes
        costs -= costs[:, -1:]
        if not costs.any():
            return np.zeros((len(self), squares.shape[1]))
        groups = np.repeat(np.arange(len(scheme.sizes)), np.diff(scheme.bounds))
        parts = []
        for members in _runs(self.members, len(squares)):
            weights = np.zeros((len(members), len(squares)))
            chosen = costs[scheme.blocks.of_bin[members], groups[: members.shape[1]]]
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
            raise ValueError(
                f"n_resamples={n_resamples:,} is above the limit of {MOST_RESAMPLES:,}; "
                "lower n_resamples"
            )
        self.scheme, self.n_resamples = scheme, n_resamples
        self._chunk = int(np.clip(_CHUNK_LABELS // len(scheme.groups), 128, _CHUNK))
        self._seed = int(rng.integers(2**63))
        self._first = scheme.draw(min(n_resamples, self._chunk - 1), rng, observed=True)

    @property
    def chunk_count(self) -> int:
        return 1 + -(-(self.n_resamples + 1 - len(self._first)) // self._chunk)

    def reaching(self, smallest_p: float | None) -> "Resampling":
        """These labelings, and after them as many as it takes for the p-value to get that small."""
        longer = copy.copy(self)
        if smallest_p is not None:
            longer.n_resamples = max(self.n_resamples, math.ceil(round(1 / smallest_p, 6)) - 1)
        return longer

    def unending(self) -> "Resampling":
        """These labelings, and more than anyone will draw."""
        return self.reaching(2.0**-60)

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
    ) -> Iterator[Floats]:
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

    def too_coarse(self, subjects: str) -> str:
        """Why p ≤ 0.05 is out of reach, if it is."""
        cause = f"so few {subjects} to exchange", f"collect more {subjects}"
        return checks.too_coarse(self.scheme.partitions(), self.n_resamples, *cause)


def check_smallest_p(smallest_p: float | None) -> float | None:
    least = 1 / MOST_RESAMPLES
    if smallest_p is not None and not least <= checks.positive("smallest_p", smallest_p) < 1:
        raise ValueError(f"smallest_p must be at least {least:g} and below 1, not {smallest_p!r}")
    return smallest_p


def _runs(members: Array, bins: int) -> list[Array]:
    step = max(1, _BLOCK_ENTRIES // bins)
    return [members[start : start + step] for start in range(0, len(members), step)]


@jit()
def _shuffle(groups: Array, starts: Array, bounds: Array, uniforms: Floats, members: Array) -> None:
    """Fisher and Yates's shuffle in each block; then list the members of each group in turn."""
    labels = groups.copy()
    listed = np.empty(len(groups), members.dtype)
    for b in range(len(members)):
        for i in range(len(labels)):
            other = starts[i] + int(uniforms[b, i] * (i - starts[i] + 1))
            labels[i] = labels[other]
            labels[other] = groups[i]
        free = bounds.copy()
        for i in range(len(labels)):
            listed[free[labels[i]]] = i
            free[labels[i]] += 1
        members[b] = listed[: members.shape[1]]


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
