"""The pooled test from end to end, on rows and a design that have been checked."""

from typing import NamedTuple

import numpy as np

from specmmd._core import checks
from specmmd._core.decisions import Decision, Statistics
from specmmd._core.execution import serial_blas, threads_only_if
from specmmd._core.types import Floats
from specmmd._pooled import portfolio, scores
from specmmd._pooled.bins import Bins, deal
from specmmd._pooled.design import Design
from specmmd._pooled.exchange import Exchange
from specmmd._pooled.features import Features, pair_count
from specmmd._pooled.ranks import SHAPES
from specmmd._pooled.stacked import Rows

_BINS = 1024
_MOST_LANDMARKS = 2048
_MOST_SUMS = 2**28


class Run(NamedTuple):
    bins: Bins
    exchange: Exchange
    column_sums: Floats
    portfolio: portfolio.Portfolio
    decision: Decision
    n_landmarks: int

    @property
    def grid(self) -> Statistics:
        values = self.portfolio.scores
        return Statistics(values, np.full(len(values), scores.TOLERANCE))


def default_landmarks(design: Design) -> int:
    """128, and from 1,000 rows on their fifth root, up to 512 at a million.

    The largest group counts for no more than the others together, since they limit what is seen.
    """
    # By subjects, since a group's number of rows would change as clusters are exchanged.
    largest = np.bincount(design.groups).max() / len(design.groups)
    rows = len(design.subjects) * min(1, 2 * (1 - largest))
    return 8 * round(16 * float(np.clip(rows / 1000, 1, 1024)) ** 0.2)


@serial_blas()
def run(
    rows: Rows, design: Design, n_resamples: int, n_landmarks: int | None, rng: np.random.Generator
) -> Run:
    count = default_landmarks(design) if n_landmarks is None else n_landmarks
    if checks.whole_number("n_landmarks", count, 2) > _MOST_LANDMARKS:
        raise ValueError(f"n_landmarks={count:,} is above the limit of {_MOST_LANDMARKS:,}")
    width = SHAPES * rows.columns + pair_count(rows.columns) + 8 * count
    # Fewer bins cost little power, so they give way to speed and to memory.
    aim = min(_BINS, max(8 * count, 256), max(_MOST_SUMS // 16 // width, 128))
    bins = deal(design, aim, rng)
    if len(bins) * width > _MOST_SUMS:
        raise ValueError(
            f"{len(bins):,} parts to exchange with {width:,} features each are above the limit of "
            f"{_MOST_SUMS:,} values; use fewer columns, groups or strata"
        )
    exchange = Exchange(bins, n_resamples, rng)
    with threads_only_if(len(bins.rows) * (count + rows.columns) + len(bins) * n_resamples > 2e5):
        features = Features(rows, design, count, rng)
        sums = features.of_bins(bins)
        found = portfolio.evaluate(features, sums, exchange, count)
    decision = scores.combine(found.scores, found.weights)
    return Run(bins, exchange, sums.columns, found, decision, count)
