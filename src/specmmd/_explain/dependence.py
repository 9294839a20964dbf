"""Which pairs of columns depend on each other differently in the groups.

Each group's own marginals are removed first, so that a shift or a stretch is not taken for it.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from specmmd._core.pooling.features import sum_over_bins
from specmmd._core.pooling.ranks import add_products, normal_quantiles
from specmmd._core.pooling.run import Run
from specmmd._core.pooling.stacked import Matrix
from specmmd._core.progress import tracked
from specmmd._core.types import Array, Floats
from specmmd._explain import evidence
from specmmd._tables.columns import Column
from specmmd._tables.study import Study

MOST_COLUMNS = 200
_FIELDS = ["first", "second", "pvalue", "evidence"]


def rank_pairs(columns: Sequence[Column], study: Study, run: Run) -> pd.DataFrame:
    """Every pair, the most different first, with p-values adjusted over the pairs."""
    if not 2 <= len(columns) <= MOST_COLUMNS:
        return pd.DataFrame(columns=_FIELDS)
    cells, each = study.cells, min(MOST_COLUMNS // len(columns), 3)
    parts = list(tracked("Pairs", lambda column: _features(column, cells, each), columns))
    owners = np.repeat(np.arange(len(columns)), [part.shape[1] for part in parts])
    later, earlier = (owners[side] for side in np.tril_indices(len(owners), -1))

    def products(rows: Floats, bins: Array, weights: Floats) -> list[Floats]:
        sums = np.zeros((bins[-1] + 1, len(later)))
        add_products(rows, bins, weights, sums)
        return [sums]

    (sums,) = sum_over_bins(Matrix(np.hstack(parts)), run.bins, products)
    pairs = earlier * len(columns) + later
    order = np.flatnonzero(later != earlier)
    order = order[np.argsort(pairs[order], kind="stable")]
    pairs, starts = np.unique(pairs[order], return_index=True)
    energies = run.exchange.energies(run.exchange.standardised(sums[:, order]))
    strengths = evidence.tamed(evidence.strength(energies, len(study.sizes) - 1))
    strengths = np.maximum.reduceat(strengths, starts, axis=1)
    names = [[columns[index].name for index in side] for side in np.divmod(pairs, len(columns))]
    values = [*names, evidence.adjusted_pvalues(strengths), strengths[0]]
    table = pd.DataFrame(dict(zip(_FIELDS, values, strict=True)))
    return table.sort_values("evidence", ascending=False, kind="stable", ignore_index=True)


def _features(column: Column, cells: Array, most: int) -> Array:
    """Indicators of the commonest categories, or the normal score and its square.

    They are standardised in each cell, and 0 where the value is missing.
    """
    if column.kind == "category":
        features = column.indicators(min(most, max(len(column.categories) - 1, 1)))
    else:
        present = ~np.isnan(column.values)
        ranks = pd.Series(column.values).groupby(cells).rank().to_numpy()
        scores = normal_quantiles((ranks - 0.5) / np.maximum(np.bincount(cells, present), 1)[cells])
        # With few values, the square is a near copy of the score whose sign follows the marginal.
        features = [scores, scores**2][: most if len(pd.unique(column.values)) > 20 else 1]
    standardised = np.zeros((len(cells), len(features)), np.float32)
    for index, feature in enumerate(features):
        centred = feature - evidence.mean_within(cells, feature)
        spread = np.sqrt(evidence.mean_within(cells, centred**2))
        standardised[:, index] = np.nan_to_num(centred / np.where(spread > 1e-9, spread, np.inf))
    return standardised
