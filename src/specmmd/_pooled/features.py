"""The first two stages: fit features on pooled rows, and sum them over bins."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from specmmd._core.execution import map_in_order, threads_only_if
from specmmd._core.progress import tracked
from specmmd._core.radial import all_radial
from specmmd._core.rows import Rows
from specmmd._core.types import Array, Floats, Kernel
from specmmd._pooled import precision, weights
from specmmd._pooled.bins import Bins
from specmmd._pooled.blocks import Blocks
from specmmd._pooled.families import density, pairs, surprise
from specmmd._pooled.families.anomalies import Outliers, Repeats
from specmmd._pooled.families.columns import Columns
from specmmd._pooled.families.interactions import Interactions
from specmmd._pooled.families.kernels import ChosenKernels, GaussianKernels
from specmmd._pooled.families.leverage import Leverage
from specmmd._pooled.families.pairs import ClearestPairs, Pairs
from specmmd._pooled.family import (
    Batch,
    BinnedFeatures,
    Family,
    RankedReference,
    Reference,
    Statistic,
)
from specmmd._pooled.ranks import Ranks
from specmmd.kernels import Gaussian

_ROWS_PER_LANDMARK = 8
_FEWEST_FOR_OUT_OF_PLACE = 64
BATCH_ENTRIES = 400_000
_SORTED_ENTRIES, _MOST_SORTED = 2**20, 2**17

# By the name of a family, its arrays. The first axis of each is the bins.
Sums = dict[str, list[Floats]]


@dataclass(frozen=True)
class Features:
    """Fitted families by name. They may be summed over any rows and bins, any number of times."""

    families: dict[str, Family]
    ranking: Ranks | None = None
    single_precision: Array | None = None
    # That of the rows; users' own kernels have none that we know.
    dimension: float = math.inf
    threaded: bool = True

    def sums(self, rows: Rows, bins: Bins) -> Sums:
        """Each family's features summed over the bins, in one pass over the rows."""
        names: list[str] = []

        def of_batch(values: Array, bin_of_row: Array, row_weights: Floats) -> list[Floats]:
            batch = self.batch(values, bin_of_row, row_weights)
            parts = {name: family.sums(batch) for name, family in self.families.items()}
            names[:] = [name for name, own in parts.items() for _ in own]
            return [part for own in parts.values() for part in own]

        with threads_only_if(self.threaded):
            totals = sum_over_bins(rows, bins, of_batch)
        sums: Sums = {name: [] for name in self.families}
        for name, total in zip(names, totals, strict=True):
            sums[name].append(total)
        return sums

    def components(self, sums: Sums, blocks: Blocks) -> list[BinnedFeatures]:
        """The standardised features. This empties ``sums``, so that both are not held in full."""

        def of_family(name: str) -> list[BinnedFeatures]:
            return list(self.families[name].components(sums.pop(name), blocks))

        found = [part for parts in tracked("Features", of_family, list(sums)) for part in parts]
        constant = np.zeros((len(blocks.of_bin), 1))
        return found or [BinnedFeatures(constant, {Statistic("values"): np.ones(1)})]

    def weigh(self, statistics: Sequence[Statistic]) -> Floats:
        """Each statistic's share of the level."""
        return weights.weigh(statistics, self.dimension)

    def batch(self, values: Array, bin_of_row: Array, row_weights: Floats) -> Batch:
        if self.single_precision is not None:
            values = precision.rounded(values, self.single_precision)
        if self.ranking is None:
            nothing = np.empty((len(values), 0))
            return Batch(values, nothing, nothing, bin_of_row, row_weights)
        ranks = self.ranking.of(values)
        return Batch(values, ranks, self.ranking.normal_scores(ranks), bin_of_row, row_weights)


def fit(rows: Rows, strata: Array, n_landmarks: int, rng: np.random.Generator) -> Features:
    """Learn the default features from rows drawn at random. ``strata`` has each row's stratum."""
    chosen = _draw_reference(strata, n_landmarks, rng)
    # Rare values need a larger sample than the other features can afford.
    least = np.clip(16 * _SORTED_ENTRIES // rows.columns, 512, 2048)
    count = min(len(strata), np.clip(_SORTED_ENTRIES // rows.columns, least, _MOST_SORTED))
    sample = rows.take(rng.choice(len(strata), count, replace=False))
    ordered = sample.T.copy()
    # Neighbours and residuals gain from more rows than the kernels need.
    sample = sample[: np.clip(_SORTED_ENTRIES // 4 // rows.columns, 1024, density.MOST_ROWS)].copy()
    ordered.sort(axis=1)
    single = precision.mixed_columns(ordered)
    precision.rounded(ordered.T, single)
    reference = RankedReference(precision.rounded(rows.take(chosen), single), strata[chosen])
    makers: dict[str, Callable[[], Family | None]] = {
        "columns": partial(Columns, reference),
        "repeats": partial(Repeats, ordered),
        "outliers": partial(Outliers, ordered),
    }
    if rows.columns <= pairs.MOST_SCREENED:
        makers["pairs"] = (
            Pairs if rows.columns <= pairs.MOST_COLUMNS else partial(ClearestPairs, reference)
        )
    # In a line or a plane, the kernels see all that these would.
    dimension = max(len(reference.axes.eigenvalues), 1)
    if dimension > 2:
        makers["leverage"] = partial(Leverage, reference)
        makers["interactions"] = partial(Interactions, reference)
    if len(sample) >= _FEWEST_FOR_OUT_OF_PLACE and rows.columns > 1:
        sample = precision.rounded(sample, single)
        scores = reference.ranking.normal_scores(reference.ranking.of(sample))
        if dimension > 2:
            makers["density"] = partial(density.Density, scores, reference.axes, len(strata))
        if rows.columns <= pairs.MOST_SCREENED:
            makers["surprise"] = partial(surprise.predicted, sample, scores, reference)
    made = map_in_order(lambda make: make(), list(makers.values()))
    families = {name: one for name, one in zip(makers, made, strict=True) if one}
    families["values"] = GaussianKernels(reference, "values", n_landmarks)
    # Among many columns the narrowest kernel on ranks adds nothing to the local density.
    coarse = "density" in families and dimension > 4
    families["ranks"] = GaussianKernels(reference, "ranks", n_landmarks, coarse=coarse)
    return Features(families, reference.ranking, single, dimension)


def fit_kernels(
    choose: Callable[[Array], Sequence[Kernel]],
    rows: Rows,
    strata: Array,
    n_landmarks: int,
    rng: np.random.Generator,
) -> Features:
    """`fit`, for the kernels alone that ``choose`` returns when it is shown some pooled rows."""
    chosen = _draw_reference(strata, n_landmarks, rng)
    reference = Reference(rows.take(chosen), strata[chosen])
    kernels = choose(reference.values)
    if len(kernels) == 1 and type(kernels[0]) is Gaussian:
        gaussian = GaussianKernels(reference, "values", n_landmarks, kernels[0].bandwidth)
        return Features({"values": gaussian})
    family = ChosenKernels(reference, kernels, n_landmarks)
    return Features({"values": family}, threaded=all_radial(kernels))


def sum_over_bins(
    rows: Rows, bins: Bins, sums_of: Callable[[Floats, Array, Floats], list[Floats]]
) -> list[Floats]:
    """Stream the rows through ``sums_of(rows, bins, weights)``, in batches of a fixed order."""
    by_rows = np.arange(0, len(bins.rows), np.clip(BATCH_ENTRIES // rows.columns, 64, 4096))
    by_bins = np.searchsorted(bins.bin_of_row, np.arange(0, len(bins), 256))
    edges = np.unique(np.r_[by_rows, by_bins, len(bins.rows)])
    batches = [slice(*ends) for ends in pairwise(edges)]

    def sum_batch(batch: slice) -> tuple[int, list[Floats]]:
        values, first = rows.take(bins.rows[batch]), bins.bin_of_row[batch.start]
        return first, sums_of(values, bins.bin_of_row[batch] - first, bins.weights[batch])

    totals: list[Floats] = []
    for first, parts in tracked("Rows", sum_batch, batches):
        # Not np.zeros, whose pages would be mapped twice: once to be read, once to be written.
        totals = totals or [np.full((len(bins), *one.shape[1:]), 0, one.dtype) for one in parts]
        for total, part in zip(totals, parts, strict=True):
            total[first : first + len(part)] += part
    return totals


def _draw_reference(strata: Array, n_landmarks: int, rng: np.random.Generator) -> Array:
    """Rows in random order, drawn in twos from a stratum so that even pairs can be centred."""
    count = max(256, _ROWS_PER_LANDMARK * n_landmarks)
    if count >= len(strata) or not strata.any():
        return rng.choice(len(strata), min(count, len(strata)), replace=False)
    order = rng.permutation(len(strata))
    order = order[np.argsort(strata[order], kind="stable")]
    twos = 2 * rng.choice(len(order) // 2, count // 2, replace=False)
    return rng.permutation(order[np.r_[twos, twos + 1]])
