"""The paper's regularized statistic, from the eigenfunctions of kernels."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from specmmd._core.progress import tracked
from specmmd._core.types import Floats
from specmmd._pooled.blocks import Blocks
from specmmd._pooled.family import Batch, Components, Reference, Statistic
from specmmd._pooled.nystrom import Basis, GaussianBandwidths


class GaussianKernels:
    """Gaussian kernels at every scale of the rows' ``"values"``, or of their ``"ranks"``."""

    def __init__(self, reference: Reference, view: str, n_landmarks: int) -> None:
        self._view, self._most = view, n_landmarks // 2
        rows = reference.values if view == "values" else reference.scores
        self._kernels = GaussianBandwidths(rows, n_landmarks)
        basis = partial(self._kernels.basis, centre=reference.centred)
        self._bases = list(tracked("Kernels", basis, range(len(self._kernels.rates))))

    def sums(self, batch: Batch) -> list[Floats]:
        rows = batch.values if self._view == "values" else batch.scores
        values = self._kernels.sums(rows, batch.bins, batch.weights)
        return list(map(Basis.features, self._bases, values))

    def components(self, sums: list[Floats], blocks: Blocks) -> Iterator[Components]:
        """η̂_λ for g_λ(x) = (1 − exp(−x²/λ²))/x, with λ at the 2nd, 4th, 8th… eigenvalue."""
        for basis, own in zip(self._bases, sums, strict=True):
            if not (most := min(max(self._most, 1), len(basis.eigenvalues))):
                continue
            ranks = [2**power for power in range(1, most.bit_length())] or [1]
            levels = basis.eigenvalues[np.array(ranks) - 1].tolist()
            eigenvalues = basis.eigenvalues[basis.eigenvalues > levels[-1] / 8]
            totals = {
                Statistic(self._view, basis.bandwidth, rank, level): -np.expm1(
                    -((eigenvalues / level) ** 2)
                )
                for rank, level in zip(ranks, levels, strict=True)
            }
            peaks = {
                Statistic("one eigenfunction", basis.bandwidth, rank): partial(_leading, rank)
                for rank in ranks[3::2]
                if self._view == "values"
            }
            yield Components(blocks.standardised(own[:, : len(eigenvalues)]), totals, peaks)


def _leading(count: int, squared: Floats) -> Floats:
    return squared[:, :count]
