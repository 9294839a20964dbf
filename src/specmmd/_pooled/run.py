"""The three stages in a row, on rows and a design that have been checked."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from specmmd._core import checks
from specmmd._core.execution import serial_blas, threads_only_if
from specmmd._core.types import Array, Floats
from specmmd._pooled.bins import Bins, deal
from specmmd._pooled.calibration import Calibration, calibrate
from specmmd._pooled.design import Design
from specmmd._pooled.families.categories import category_components
from specmmd._pooled.families.pairs import pair_count
from specmmd._pooled.features import Features, fit
from specmmd._pooled.permutations import PermutationScheme, Resampling
from specmmd._pooled.ranks import SHAPES
from specmmd._pooled.stacked import Rows

_BINS = 1024
_MOST_LANDMARKS = 2048
_MOST_SUMS = 2**28


class Run(NamedTuple):
    """A finished test, and what it takes to calibrate more statistics on the same labelings.

    ``column_sums`` is by bin, column and shape.
    """

    bins: Bins
    resampling: Resampling
    column_sums: Floats
    calibration: Calibration
    n_landmarks: int


def default_landmarks(design: Design) -> int:
    """128, and from 1,000 rows on their fifth root, up to 512 at a million.

    The largest group counts for no more than the others together, since they limit what is seen.
    """
    # By subjects, since a group's number of rows would change as clusters are exchanged.
    largest = np.bincount(design.groups).max() / len(design.groups)
    rows = len(design.subjects) * min(1, 2 * (1 - largest))
    return 8 * round(16 * float(np.clip(rows / 1000, 1, 1024)) ** 0.2)


def choose_bins(design: Design, columns: int, n_landmarks: int, rng: np.random.Generator) -> Bins:
    """Fewer bins cost little power, so they give way to speed and to memory."""
    width = SHAPES * columns + pair_count(columns) + 8 * n_landmarks
    aim = min(_BINS, max(8 * n_landmarks, 256), max(_MOST_SUMS // 16 // width, 128))
    bins = deal(design, aim, rng)
    if len(bins) * width > _MOST_SUMS:
        raise ValueError(
            f"{len(bins):,} parts to exchange with {width:,} features each are above the limit of "
            f"{_MOST_SUMS:,} values; use fewer columns, groups or strata"
        )
    return bins


@serial_blas()
def run(
    rows: Rows,
    design: Design,
    n_resamples: int,
    n_landmarks: int | None,
    rng: np.random.Generator,
    *,
    categories: Callable[[Bins], Floats] | None = None,
    fit: Callable[[Rows, Array, int, np.random.Generator], Features] = fit,
    smallest_p: float | None = None,
) -> Run:
    """``categories`` gives the sums, by bin, of further indicators that are to be tested.

    With ``smallest_p`` the test goes on past ``n_resamples`` while its p-value stays small.
    `Run.resampling` still has ``n_resamples`` labelings.
    """
    count = default_landmarks(design) if n_landmarks is None else n_landmarks
    if checks.whole_number("n_landmarks", count, 2) > _MOST_LANDMARKS:
        raise ValueError(f"n_landmarks={count:,} is above the limit of {_MOST_LANDMARKS:,}")
    bins = choose_bins(design, rows.columns, count, rng)
    resampling = Resampling(PermutationScheme(bins), n_resamples, rng)
    with threads_only_if(len(bins.rows) * (count + rows.columns) + len(bins) * n_resamples > 2e5):
        features = fit(rows, design.row_strata, count, rng)
        sums = features.sums(rows, bins)
        components = features.components(sums, resampling.scheme.blocks)
        column_sums = sums["columns"][0] if "columns" in sums else np.empty((len(bins), 0, SHAPES))
        del sums
        if categories:
            components += category_components(categories(bins), resampling.scheme.blocks)
        calibration = calibrate(components, features.weigh, resampling, smallest_p)
    return Run(bins, resampling, column_sums, calibration, count)
