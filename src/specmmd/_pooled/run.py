"""The three stages in a row, on rows and a design that have been checked."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from specmmd._core import checks
from specmmd._core.execution import serial_blas, threads_only_if
from specmmd._core.types import Array, Floats
from specmmd._pooled.bins import Bins, deal
from specmmd._pooled.calibration import Calibration, calibrate
from specmmd._pooled.design import Design
from specmmd._pooled.families.categories import category_components
from specmmd._pooled.families.pairs import pair_count
from specmmd._pooled.family import Components
from specmmd._pooled.features import Features, fit
from specmmd._pooled.permutations import PermutationScheme, Resampling
from specmmd._pooled.ranks import SHAPES
from specmmd._pooled.stacked import Rows, Subset

_BINS, _FEWEST_BINS = 1024, 128
_MOST_LANDMARKS = 2048
_MOST_SUMS = 2**28
# Landmarks × columns. The reference rows are held several times over, eight for each landmark.
_MOST_LANDMARK_ENTRIES = 2**21

Fit = Callable[[Rows, Array, int, np.random.Generator], Features]


@dataclass(frozen=True)
class Binned:
    """What it takes to calibrate more statistics on a test's labelings.

    ``column_sums`` is by bin, column and shape.
    """

    bins: Bins
    resampling: Resampling
    column_sums: Floats
    n_landmarks: int

    @property
    def worth_threads(self) -> bool:
        width = self.n_landmarks + self.column_sums.shape[1]
        return _worth_threads(self.bins, width, self.resampling)


@dataclass(frozen=True)
class Run(Binned):
    """A finished test."""

    calibration: Calibration


def default_landmarks(design: Design, columns: int) -> int:
    """128, and from 1,000 rows on their fifth root, up to 512 at a million.

    The largest group counts for no more than the others together, since they limit what is seen.
    """
    # By subjects, since a group's number of rows would change as clusters are exchanged.
    largest = np.bincount(design.groups).max() / len(design.groups)
    rows = len(design.subjects) * min(1, 2 * (1 - largest))
    affordable = max(128, _MOST_LANDMARK_ENTRIES // columns)
    return min(8 * round(16 * float(np.clip(rows / 1000, 1, 1024)) ** 0.2), affordable)


def feature_count(columns: int, n_landmarks: int) -> int:
    """About how many features are summed for each bin."""
    return SHAPES * columns + pair_count(columns) + 8 * n_landmarks


def choose_bins(design: Design, columns: int, n_landmarks: int, rng: np.random.Generator) -> Bins:
    """Fewer bins cost little power, so they give way to speed and to memory."""
    width = feature_count(columns, n_landmarks)
    aim = min(_BINS, max(8 * n_landmarks, 256), max(_MOST_SUMS // 16 // width, _FEWEST_BINS))
    bins = deal(design, aim, rng)
    if aim == _FEWEST_BINS and len(bins) > 2 * aim:
        # Groups of unequal size get several times the aim, which so wide a table cannot afford.
        bins = deal(design, aim // 2, rng)
    if len(bins) * width > _MOST_SUMS:
        raise ValueError(
            f"{len(bins):,} parts to exchange with {width:,} features each are above the limit of "
            f"{_MOST_SUMS:,} values; use fewer columns, groups or strata"
        )
    return bins


def prepare(
    rows: Rows,
    design: Design,
    n_resamples: int,
    n_landmarks: int | None,
    rng: np.random.Generator,
    categories: Callable[[Bins], Floats] | None = None,
    fit: Fit = fit,
    kept: Array | None = None,
) -> tuple[Binned, list[Components], Features]:
    """The first two stages.

    ``categories`` gives the sums, by bin, of further indicators that are to be tested. If only
    some rows are ``kept``, the others take no part. Every cluster has to keep one.
    """
    if kept is not None:
        rows, design = Subset(rows, kept), replace(design, subjects=design.subjects[kept])
    count = default_landmarks(design, rows.columns) if n_landmarks is None else n_landmarks
    if checks.whole_number("n_landmarks", count, 2) > _MOST_LANDMARKS:
        raise ValueError(f"n_landmarks={count:,} is above the limit of {_MOST_LANDMARKS:,}")
    bins = choose_bins(design, rows.columns, count, rng)
    resampling = Resampling(PermutationScheme(bins), n_resamples, rng)
    with threads_only_if(_worth_threads(bins, count + rows.columns, resampling)):
        features = fit(rows, design.row_strata, count, rng)
        sums = features.sums(rows, bins)
        (column_sums,) = sums.get("columns", [np.empty((len(bins), 0, SHAPES))])
        components = features.components(sums, resampling.scheme.blocks)
    if kept is not None:
        bins = replace(bins, rows=kept[bins.rows])
    if categories:
        components += category_components(categories(bins), resampling.scheme.blocks)
    return Binned(bins, resampling, column_sums, count), components, features


@serial_blas()
def run(
    rows: Rows,
    design: Design,
    n_resamples: int,
    n_landmarks: int | None,
    rng: np.random.Generator,
    *,
    categories: Callable[[Bins], Floats] | None = None,
    fit: Fit = fit,
    kept: Array | None = None,
    smallest_p: float | None = None,
) -> Run:
    """With ``smallest_p`` the test goes on past ``n_resamples`` while its p-value stays small.

    `Run.resampling` still has ``n_resamples`` labelings.
    """
    binned, components, features = prepare(
        rows, design, n_resamples, n_landmarks, rng, categories, fit, kept
    )
    with threads_only_if(binned.worth_threads):
        calibration = calibrate(components, features.weigh, binned.resampling, smallest_p)
    return Run(**vars(binned), calibration=calibration)


def _worth_threads(bins: Bins, width: int, resampling: Resampling) -> bool:
    return len(bins.rows) * width + len(bins) * resampling.n_resamples > 2e5
