"""The pooled test's features: learnt from rows drawn without their labels, and summed over bins."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from specmmd._core.progress import tracked
from specmmd._core.types import Array, Floats
from specmmd._pooled.bins import Bins
from specmmd._pooled.design import Design
from specmmd._pooled.nystrom import Basis, Ladder
from specmmd._pooled.ranks import SHAPES, Ranks, add_products
from specmmd._pooled.stacked import Rows

VIEWS = ("values", "ranks")
MOST_PAIRED_COLUMNS = 128
_ROWS_PER_LANDMARK = 8


class Sums(NamedTuple):
    """By bin: each column's shapes, each pair of columns' product, each kernel's eigenfunctions."""

    columns: Floats
    pairs: Floats
    kernels: list[Floats]


class Features:
    """Functions of each column's ranks, and Gaussian kernels on the rows' values and ranks."""

    def __init__(
        self, rows: Rows, design: Design, n_landmarks: int, rng: np.random.Generator
    ) -> None:
        strata = design.row_strata
        chosen = _draw_reference(strata, max(256, _ROWS_PER_LANDMARK * n_landmarks), rng)
        reference = rows.take(chosen)
        self._rows, self.ranks = rows, Ranks(reference)
        views = reference, self.ranks.normal_scores(self.ranks.of(reference))
        self._ladders = list(tracked("Scales", partial(Ladder, n_landmarks=n_landmarks), views))
        self.rungs = [
            (view, rung)
            for view, ladder in enumerate(self._ladders)
            for rung in range(len(ladder.rates))
        ]
        centre = partial(centred_within, np.unique(strata[chosen], return_inverse=True)[1])
        self.bases: list[Basis] = list(
            tracked("Kernels", lambda at: self._ladders[at[0]].basis(at[1], centre), self.rungs)
        )

    def of_bins(self, bins: Bins) -> Sums:
        """One pass over the rows."""

        def flat(*run: Array) -> list[Floats]:
            columns, pairs, kernels = self.of_rows(*run)
            return [columns, pairs, *kernels]

        columns, pairs, *kernels = sum_over_bins(self._rows, bins, flat)
        return Sums(columns, pairs, kernels)

    def of_rows(self, rows: Floats, bins: Array, weights: Floats) -> Sums:
        """The sums over some rows, whose bins ascend from 0."""
        count, width = bins[-1] + 1, rows.shape[1]
        ranks = self.ranks.of(rows)
        scores = self.ranks.normal_scores(ranks)
        columns, pairs = np.zeros((count, width, SHAPES)), np.zeros((count, pair_count(width)))
        self.ranks.add_shapes(ranks, bins, weights, columns)
        if pairs.size:
            add_products(scores, bins, weights, pairs)
        views = zip(self._ladders, (rows, scores), strict=True)
        values = (rung for ladder, view in views for rung in ladder.sums(view, bins, weights))
        return Sums(columns, pairs, list(map(Basis.features, self.bases, values)))


def pair_count(columns: int) -> int:
    return columns * (columns - 1) // 2 if columns <= MOST_PAIRED_COLUMNS else 0


def sum_over_bins(
    rows: Rows, bins: Bins, sums_of: Callable[[Floats, Array, Floats], list[Floats]]
) -> list[Floats]:
    """Stream the rows through ``sums_of(rows, bins, weights)``, in runs of a fixed order."""
    by_rows = np.arange(0, len(bins.rows), np.clip(2**19 // rows.columns, 64, 4096))
    by_bins = np.searchsorted(bins.bin_of_row, np.arange(0, len(bins), 256))
    edges = np.unique(np.r_[by_rows, by_bins, len(bins.rows)])
    runs = [slice(*ends) for ends in pairwise(edges)]

    def sum_run(run: slice) -> tuple[int, list[Floats]]:
        owners = bins.bin_of_row[run]
        return owners[0], sums_of(rows.take(bins.rows[run]), owners - owners[0], bins.weights[run])

    totals: list[Floats] = []
    for first, parts in tracked("Rows", sum_run, runs):
        totals = totals or [np.zeros((len(bins), *part.shape[1:])) for part in parts]
        for total, part in zip(totals, parts, strict=True):
            total[first : first + len(part)] += part
    return totals


def centred_within(strata: Array, values: Floats) -> Floats:
    """The values less their stratum's mean. Strata are numbered from 0, with no gaps."""
    if not strata.any():
        return values - values.mean(axis=0)
    counts = np.bincount(strata)
    totals = np.add.reduceat(values[np.argsort(strata, kind="stable")], np.cumsum(counts) - counts)
    return values - (totals / counts[:, None])[strata]


def _draw_reference(strata: Array, count: int, rng: np.random.Generator) -> Array:
    """Rows in random order, drawn in twos from a stratum so that even pairs can be centred."""
    order = rng.permutation(len(strata))
    if count >= len(order):
        return order
    order = order[np.argsort(strata[order], kind="stable")]
    twos = 2 * rng.choice(len(order) // 2, count // 2, replace=False)
    return rng.permutation(order[np.r_[twos, twos + 1]])
