"""The paper's regularized statistic, from the eigenfunctions of kernels."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from specmmd._core import radial
from specmmd._core.progress import tracked
from specmmd._core.types import Array, Floats, Kernel
from specmmd._pooled.blocks import Blocks
from specmmd._pooled.family import (
    Batch,
    BinnedFeatures,
    ChosenKernel,
    Reference,
    Statistic,
    add_rows,
    leading,
)
from specmmd._pooled.nystrom import Basis, GaussianBandwidths

_MANY_ROWS = 1024
_TILE = 512
_FIELDS = {"values": "values", "ranks": "scores"}


class GaussianKernels:
    """Gaussian kernels at every scale of the rows' ``"values"``, or of their ``"ranks"``.

    With a ``bandwidth`` there is that kernel alone. If ``coarse``, the narrowest is left out.
    """

    def __init__(
        self,
        reference: Reference,
        view: str,
        n_landmarks: int,
        bandwidth: float | None = None,
        *,
        coarse: bool = False,
    ) -> None:
        self._view, self._most = view, n_landmarks // 2
        rows = getattr(reference, _FIELDS[view])
        self._kernels = GaussianBandwidths(rows, n_landmarks, bandwidth and 0.5 / bandwidth, coarse)
        basis = partial(self._kernels.basis, centre=reference.centred)
        self._bases = list(tracked("Kernels", basis, range(len(self._kernels.rates))))
        self._bandwidths = [bandwidth] if bandwidth else (0.5 / self._kernels.rates).tolist()
        # Rows that hardly vary within their strata would drown in single precision's rounding.
        if len(rows) >= _MANY_ROWS and self._bases and self._bases[0].eigenvalues.sum() > 0.01:
            self._kernels.allow_single_precision()

    def sums(self, batch: Batch) -> list[Floats]:
        rows = getattr(batch, _FIELDS[self._view])
        return list(self._kernels.sums(rows, batch.bins, batch.weights))

    def components(self, sums: list[Floats], blocks: Blocks) -> Iterator[BinnedFeatures]:
        for bandwidth, basis, own in zip(self._bandwidths, self._bases, sums, strict=True):
            name = Statistic(self._view, bandwidth)
            yield from _regularized(name, basis, own, self._most, blocks)


class ChosenKernels:
    """Any kernels, on any kind of observation."""

    def __init__(self, reference: Reference, kernels: Sequence[Kernel], n_landmarks: int) -> None:
        self._kernels, self._landmarks = kernels, reference.values[:n_landmarks]
        radial.require_kernels(kernels, reference.values)
        self._most = n_landmarks // 2
        self._bases = [Basis.of(values, reference.centred) for values in self._at(reference.values)]

    def sums(self, batch: Batch) -> list[Floats]:
        sums = np.zeros((len(self._kernels), batch.bin_count, len(self._landmarks)))
        for start in range(0, len(batch.bins), _TILE):
            tile = slice(start, start + _TILE)
            for total, values in zip(sums, self._at(batch.values[tile]), strict=True):
                add_rows(values, batch.bins[tile], batch.weights[tile], total)
        return list(sums)

    def components(self, sums: list[Floats], blocks: Blocks) -> Iterator[BinnedFeatures]:
        for place, (basis, own) in enumerate(zip(self._bases, sums, strict=True)):
            name = Statistic("values", kernel=ChosenKernel(self._kernels[place]))
            yield from _regularized(name, basis, own, self._most, blocks)

    def _at(self, rows: Array) -> Iterator[Floats]:
        for values in radial.matrices(self._kernels, rows, self._landmarks):
            radial.require_finite(values)
            yield values


def _regularized(
    name: Statistic, basis: Basis, sums: Floats, most: int, blocks: Blocks
) -> Iterator[BinnedFeatures]:
    """η̂_λ for g_λ(x) = (1 − exp(−x²/λ²))/x, with λ at the 2nd, 4th, 8th… eigenvalue."""
    if not (most := min(max(most, 1), len(basis.eigenvalues))):
        return
    ranks = [2**power for power in range(1, most.bit_length())] or [1]
    levels = basis.eigenvalues[np.array(ranks) - 1].tolist()
    eigenvalues = basis.eigenvalues[basis.eigenvalues > levels[-1] / 8]
    totals = {}
    for rank, level in zip(ranks, levels, strict=True):
        weights = -np.expm1(-((eigenvalues / level) ** 2))
        freedom = float(weights.sum() ** 2 / np.square(weights).sum())
        totals[name._replace(rank=rank, regularization=level, freedom=freedom)] = weights
    peaks = {
        name._replace(kind="one eigenfunction", rank=rank, freedom=rank): partial(leading, rank)
        for rank in ranks[3::2]
        if name.kind == "values"
    }
    features = blocks.standardised(sums @ basis.projection[:, : len(eigenvalues)])
    yield BinnedFeatures(features, totals, peaks)
