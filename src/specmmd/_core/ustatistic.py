"""The unbiased two-sample statistic U of a kernel, under every labeling, tile by tile.

U is the mean of the kernel over distinct pairs within one group, plus that within the other,
minus twice its mean across them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from specmmd._core import radial
from specmmd._core.decisions import Statistics
from specmmd._core.execution import map_in_order
from specmmd._core.labelings import Labelings
from specmmd._core.subset_sums import TILE_HEIGHT, TILE_WIDTH, Strip, table_offsets
from specmmd._core.types import Array, Floats, Kernel

# A generous bound on the rounding error of U, relative to the size of the terms that it averages.
ROUNDING = 256 * float(np.finfo(np.float64).eps)


@dataclass(frozen=True)
class KernelStatistics(Statistics):
    """U for each kernel, with the Frobenius norm of its matrix off the diagonal."""

    norms: Floats


def from_sums(within: Floats, outgoing: Floats, total: Floats, sizes: tuple[int, int]) -> Floats:
    """U from sums over ordered pairs: inside the smaller group, starting in it, and all."""
    n, m = sizes
    across = outgoing - within
    return (
        within / (n * (n - 1))
        + (total - within - 2 * across) / (m * (m - 1))
        - 2 * across / (n * m)
    )


def of_kernels(
    kernels: Sequence[Kernel], rows: Array, labelings: Labelings, *, fixed_point: bool = False
) -> KernelStatistics:
    """U for each kernel and labeling.

    ``fixed_point`` is for kernels within [0, 1]: it rounds them to 21 bits, after which all sums
    are exact, ties stay ties, and twice as many fit in a register.
    """
    radial.require_symmetric(kernels, rows)
    offsets = table_offsets(labelings.members)

    def sum_strip(left: int) -> tuple[Floats, Floats, Floats]:
        right = min(left + TILE_WIDTH, len(rows))
        strip = Strip(labelings.members, offsets, left, fixed_point)
        within = np.zeros((len(kernels), len(labelings)))
        row_sums, squares = np.zeros((len(kernels), right)), np.zeros(len(kernels))
        for top in range(0, right, TILE_HEIGHT):
            above = rows[top : min(top + TILE_HEIGHT, right)]
            for k, tile in enumerate(radial.matrices(kernels, above, rows[left:right])):
                squares[k] += strip.add(tile, top, within[k], row_sums[k])
        radial.require_finite(squares)
        return within, row_sums, squares

    within = np.zeros((len(kernels), len(labelings)))
    row_sums, squares = np.zeros((len(kernels), len(rows))), np.zeros(len(kernels))
    tallest_first = range(0, len(rows), TILE_WIDTH)[::-1]
    for part in map_in_order(sum_strip, tallest_first, threaded=radial.all_radial(kernels)):
        within += 2 * part[0]
        row_sums[:, : part[1].shape[1]] += part[1]
        squares += 2 * part[2]

    outgoing = labelings.member_sums(row_sums)
    values = from_sums(within, outgoing, row_sums.sum(axis=1, keepdims=True), labelings.sizes)
    smaller, norms = labelings.sizes[0], np.sqrt(squares)
    magnitude = norms / len(rows) + np.abs(within).max(axis=1) / (smaller * (smaller - 1))
    return KernelStatistics(values, ROUNDING * magnitude, norms)


def of_features(sums: Floats, squares: Floats, totals: Floats, sizes: tuple[int, int]) -> Floats:
    """U of the rank-one kernels f(a)f(b), from the smaller group's sums of f and of f².

    ``totals`` holds the same two sums over all rows.
    """
    total, total_square = totals
    return from_sums(sums**2 - squares, sums * total - squares, total**2 - total_square, sizes)
