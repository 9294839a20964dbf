"""Kernel Fisher discriminant analysis on the leading directions of the within-sample covariance."""

import numpy as np
from pydantic import PositiveInt

from specmmd._core import decisions
from specmmd._core.execution import jit, serial_blas
from specmmd._core.labelings import Labelings, shuffle_and_label
from specmmd._core.scales import Scales
from specmmd._core.types import Array, Floats, Kernel
from specmmd.experiments.units import Permuted, pooled_rows
from specmmd.kernels import Gaussian

TRUNCATIONS = (1, 2, 4, 8, 16, 32, 64)
# Eigenvalues below this share of the largest are mostly rounding.
_NEGLIGIBLE = 1e-10


class TruncatedKfda(Permuted):
    """The statistic of ktest (github.com/LMJL-Alea/ktest), with its Gaussian kernel.

    As there the bandwidth is the median distance, the columns are not rescaled, and a large sample
    is projected on random ``landmarks``. We draw those without their labels, and permute in place
    of the χ² limit. ktest leaves the ``truncation`` to its user; by default we rank a soft maximum
    over the powers of two up to 64. Checked against a naive version of ktest's formula.
    """

    name = "kfda"

    truncation: PositiveInt | None = None
    landmarks: PositiveInt = 400
    resamples: PositiveInt = 199

    @property
    def label(self) -> str:
        return "Truncated KFDA"

    @serial_blas()
    def pvalue(self, x: Array, y: Array, rng: np.random.Generator) -> float:
        rows, sizes = pooled_rows(x, y)
        if (rows == rows[0]).all():
            return 1.0
        rows, labelings = shuffle_and_label(rows, sizes[0], self.resamples, rng)
        kernel = Gaussian(Scales(rows, rng).median(Gaussian.metric))
        wanted = [self.truncation] if self.truncation else TRUNCATIONS
        sums = fisher_ratios(kernel, rows, self.landmarks, labelings, max(wanted))
        values = sums[np.unique(np.minimum(wanted, len(sums))) - 1]
        return decisions.fuse(decisions.Statistics(values, 1e-9 * values.mean(axis=1))).pvalue


def fisher_ratios(
    kernel: Kernel, rows: Floats, landmarks: int, labelings: Labelings, most: int
) -> Floats:
    """The statistic at each truncation up to ``most`` or the rank, under every labeling.

    A labeling's within-sample covariance is the total one less zzᵀ, where z is a multiple of the
    difference of the means. So one decomposition serves all labelings.
    """
    features = kernel(rows, rows[:landmarks])
    values, vectors = _leading(features[:landmarks])
    features = features @ (vectors / np.sqrt(values))
    features -= features.mean(axis=0)
    variances, vectors = _leading(features.T @ features / len(rows))
    n, m = labelings.sizes
    shifts = labelings.block_sums(features, slice(None)) @ vectors / np.sqrt(n * m)
    terms = np.zeros((min(most, len(variances)), len(labelings)))
    _fill_terms(variances, np.ascontiguousarray(shifts.T**2), terms)
    return len(rows) * terms.cumsum(axis=0)


def _leading(matrix: Floats) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(matrix)
    kept = np.flatnonzero(values > _NEGLIGIBLE * values[-1])[::-1]
    return values[kept], vectors[:, kept]


@jit()
def _fill_terms(variances: Floats, squares: Floats, terms: Floats) -> None:
    """⟨e, z⟩²/μ for the leading eigenpairs (μ, e) of diag(λ) − zzᵀ, from λ and each labeling's z².

    The t-th μ lies between the t-th λ and the next, and solves Σ z²/(λ − μ) = 1. Then
    ⟨e, z⟩² = 1 / Σ z²/(λ − μ)².
    """
    rank, count = squares.shape
    roots, sums = np.empty(count), np.empty(count)
    for t in range(len(terms)):
        high, low = variances[t], variances[t + 1] if t + 1 < rank else 0.0
        if high - low < 1e-7 * high:
            # A repeated λ stays an eigenvalue, with an eigenvector orthogonal to z.
            continue
        step = (high - low) / 2
        roots[:] = low + step
        # Bisection, which after so many steps is still clear of both poles.
        for _ in range(28):
            sums[:] = 0.0
            for k in range(rank):
                variance, row = variances[k], squares[k]
                for b in range(count):
                    sums[b] += row[b] / (variance - roots[b])
            step /= 2
            for b in range(count):
                roots[b] += step if sums[b] < 1 else -step
        for b in range(count):
            total, slope = 0.0, 0.0
            for k in range(rank):
                inverse = 1 / (variances[k] - roots[b])
                total += squares[k, b] * inverse
                slope += squares[k, b] * inverse**2
            # Where z has no part along a direction the equation has no root, and the term is 0.
            at_a_pole = min(high - roots[b], roots[b] - low if low else high) < 2 * step
            terms[t, b] = 0.0 if at_a_pole or not slope else total**2 / (slope * roots[b])
