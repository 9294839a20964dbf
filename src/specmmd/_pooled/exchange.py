"""The permutation engine for designs: any number of groups, with bins exchanged within blocks.

For a feature f centred in each block, the energy of a labeling is Σ_g S_g² / n_g, where S_g is the
sum of f over group g and n_g its size. Less its terms f(a)², that is U for two groups, up to scale.
"""

import math
from collections import Counter

import numpy as np

from specmmd._core import checks
from specmmd._core.execution import jit
from specmmd._core.types import Array, Floats
from specmmd._pooled.bins import Bins

_BLOCK_ENTRIES = 2**20
_MOST_LABELS = 400_000_000
_TILE = 128


class Exchange:
    """The observed labeling of some bins, and after it random ones that the design allows."""

    def __init__(self, bins: Bins, n_resamples: int, rng: np.random.Generator) -> None:
        if n_resamples > (most := _MOST_LABELS // max(len(bins), 4000)):
            raise ValueError(
                f"n_resamples={n_resamples:,} is above the limit of {most:,} for this design, "
                f"which has {len(bins):,} parts to exchange; lower n_resamples"
            )
        _, self._starts, self._blocks = np.unique(bins.blocks, True, True)
        _, groups, counts = np.unique(bins.groups, return_inverse=True, return_counts=True)
        # The largest group comes last, since its sums follow from the others'.
        groups = np.argsort(np.argsort(counts, kind="stable"))[groups]
        self._bounds = np.r_[0, np.cumsum(np.sort(counts))]
        self._sizes = np.bincount(groups, bins.sizes())
        self._layouts = np.zeros((len(self._starts), len(counts)), int)
        np.add.at(self._layouts, (self._blocks, groups), 1)
        self._members = np.empty((n_resamples + 1, self._bounds[-2]), np.uint32)
        self._members[0] = np.argsort(groups, kind="stable")[: self._bounds[-2]]
        for run in self._runs(first=1):
            members = self._members[run]
            uniforms = rng.random((len(members), len(bins)))
            _shuffle(groups, self._starts[self._blocks], self._bounds, uniforms, members)

    def __len__(self) -> int:
        return len(self._members)

    def centred(self, sums: Floats) -> Floats:
        """Bins' sums of features, less the mean of their block."""
        means = np.add.reduceat(sums, self._starts) / self._layouts.sum(axis=1, keepdims=True)
        return sums - means[self._blocks]

    def standardised(self, sums: Floats, scale: float | None = None) -> Floats:
        """Centred, and scaled so that a feature's energy is about χ² over the labelings.

        A feature that varies by rounding alone, at its own size or at ``scale``, becomes 0.
        """
        centred = self.centred(sums)
        counts = self._layouts.sum(axis=1)
        spread = np.sqrt((counts / (counts - 1))[self._blocks] @ centred**2 / self._sizes.sum())
        varies = spread > 1e-10 * (scale or np.abs(sums).max(axis=0))
        return centred / np.where(varies, spread, np.inf)

    def energies(self, centred: Floats) -> Floats:
        """Each feature's energy, by labeling and feature."""
        out = np.empty((len(self), centred.shape[1]))
        for left in range(0, centred.shape[1], _TILE):
            # In 32-bit fixed point, sums are exact, so ties stay ties, and twice as quick.
            tile = centred[:, left : left + _TILE]
            units = np.maximum(np.abs(tile).sum(axis=0), 1e-200) / 2**30
            whole = np.ascontiguousarray(np.rint(tile / units), np.int32)
            _energies(whole, units, self._members, self._bounds, 1 / self._sizes, out, left)
        return out

    def diagonals(self, squares: Floats) -> Floats:
        """What the bins' own ``squares`` add to an energy, up to a constant, by labeling."""
        shares = self._layouts / self._layouts.sum(axis=1, keepdims=True)
        costs = (1 - 2 * shares) / self._sizes
        costs -= costs[:, -1:]
        out = np.zeros((len(self), squares.shape[1]))
        if costs.any():
            groups = np.repeat(np.arange(len(self._sizes)), np.diff(self._bounds))
            for run in self._runs():
                members = self._members[run]
                weights = np.zeros((len(members), len(squares)))
                chosen = costs[self._blocks[members], groups[: members.shape[1]]]
                np.put_along_axis(weights, members, chosen, axis=1)
                out[run] = weights @ squares
        return out

    def partitions(self) -> float:
        """How many labelings differ by more than the names of the groups, counted up to 10¹⁵."""
        log_factorials = np.vectorize(lambda count: math.lgamma(count + 1))
        logarithm = log_factorials(self._layouts.sum(axis=1)).sum()
        logarithm -= log_factorials(self._layouts).sum()
        alike = Counter(column.tobytes() for column in self._layouts.T)
        logarithm -= log_factorials(list(alike.values())).sum()
        return float(round(math.exp(min(logarithm, 34.6))))

    def too_coarse(self, subjects: str) -> str:
        """Why p ≤ 0.05 is out of reach, if it is."""
        cause = f"so few {subjects} to exchange", f"collect more {subjects}"
        return checks.too_coarse(self.partitions(), len(self) - 1, *cause)

    def _runs(self, first: int = 0) -> list[slice]:
        step = max(1, _BLOCK_ENTRIES // len(self._blocks))
        return [slice(start, start + step) for start in range(first, len(self), step)]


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
def _energies(
    tile: Array,
    units: Floats,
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
        listed, energy = members[b], out[b, left : left + width]
        for j in range(width):
            energy[j], rest[j] = 0.0, totals[j]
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
                energy[j] += (sums[j] * units[j]) ** 2 * weights[group]
                rest[j] -= sums[j]
        for j in range(width):
            energy[j] += (rest[j] * units[j]) ** 2 * weights[-1]
