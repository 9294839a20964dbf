"""The first two stages: fit features on pooled rows, and sum them over bins."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from specmmd._core.progress import tracked
from specmmd._core.types import Array, Floats
from specmmd._pooled.bins import Bins
from specmmd._pooled.blocks import Blocks
from specmmd._pooled.families.columns import Columns
from specmmd._pooled.families.kernels import GaussianKernels
from specmmd._pooled.families.pairs import Pairs
from specmmd._pooled.family import Batch, Components, Family, Reference
from specmmd._pooled.ranks import Ranks
from specmmd._pooled.stacked import Rows

_ROWS_PER_LANDMARK = 8

# By the name of a family, its arrays. The first axis of each is the bins.
Sums = dict[str, list[Floats]]


@dataclass(frozen=True)
class Features:
    """Fitted families by name. They may be summed over any rows and bins, any number of times."""

    families: dict[str, Family]
    ranks: Ranks

    def sums(self, rows: Rows, bins: Bins) -> Sums:
        """One pass over the rows."""
        names: list[str] = []

        def of_run(values: Floats, owners: Array, weights: Floats) -> list[Floats]:
            ranks = self.ranks.of(values)
            batch = Batch(values, ranks, self.ranks.normal_scores(ranks), owners, weights)
            found = [
                (name, part) for name, one in self.families.items() for part in one.sums(batch)
            ]
            names[:] = [name for name, _ in found]
            return [part for _, part in found]

        totals = sum_over_bins(rows, bins, of_run)
        sums: Sums = {name: [] for name in self.families}
        for name, total in zip(names, totals, strict=True):
            sums[name].append(total)
        return sums

    def components(self, sums: Sums, blocks: Blocks) -> list[Components]:
        """What is to be calibrated."""

        def of_family(name: str) -> list[Components]:
            return list(self.families[name].components(sums[name], blocks))

        return [part for parts in tracked("Features", of_family, list(sums)) for part in parts]


def fit(rows: Rows, strata: Array, n_landmarks: int, rng: np.random.Generator) -> Features:
    """Learn the features from rows drawn at random. ``strata`` has each row's stratum."""
    chosen = _draw_reference(strata, max(256, _ROWS_PER_LANDMARK * n_landmarks), rng)
    reference = Reference(rows.take(chosen), strata[chosen])
    families: dict[str, Family] = {
        "values": GaussianKernels(reference, "values", n_landmarks),
        "ranks": GaussianKernels(reference, "ranks", n_landmarks),
        "columns": Columns(reference),
        "pairs": Pairs(),
    }
    return Features(families, reference.ranks)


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


def _draw_reference(strata: Array, count: int, rng: np.random.Generator) -> Array:
    """Rows in random order, drawn in twos from a stratum so that even pairs can be centred."""
    order = rng.permutation(len(strata))
    if count >= len(order):
        return order
    order = order[np.argsort(strata[order], kind="stable")]
    twos = 2 * rng.choice(len(order) // 2, count // 2, replace=False)
    return rng.permutation(order[np.r_[twos, twos + 1]])
