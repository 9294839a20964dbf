"""Which pairs of columns depend on each other differently in the groups.

Each group's own marginals are removed first, so that a shift or a stretch is not taken for it.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from specmmd._core.progress import tracked
from specmmd._core.rows import Matrix
from specmmd._core.types import Array, Floats
from specmmd._explain import evidence
from specmmd._explain.stratification import Stratification
from specmmd._pooled import BinLabelings, PooledRun, add_products, normal_quantiles, sum_over_bins
from specmmd._tables import CategoryColumn, Column

MOST_COLUMNS = 200
_FIELDS = ["first", "second", "pvalue", "evidence"]


def rank_pairs(
    columns: Sequence[Column], stratification: Stratification, run: PooledRun
) -> pd.DataFrame:
    """Every pair, the most different first, with p-values adjusted over the pairs."""
    if not 2 <= len(columns) <= MOST_COLUMNS:
        return pd.DataFrame(columns=_FIELDS)
    each = min(MOST_COLUMNS // len(columns), 3)
    parts = list(tracked("Pairs", lambda column: _features(column, stratification, each), columns))
    sources = np.repeat(np.arange(len(columns)), [part.shape[1] for part in parts])
    later, earlier = (sources[side] for side in np.tril_indices(len(sources), -1))

    features = np.hstack(parts)
    del parts
    gaps = np.isnan(features).any()

    def products(rows: Floats, bins: Array, weights: Floats) -> list[Floats]:
        sums = np.zeros((1 + gaps, bins[-1] + 1, len(later)))
        for factors, total in zip([np.nan_to_num(rows), 1.0 - np.isnan(rows)], sums, strict=False):
            add_products(factors, bins, weights, total)
        return list(sums)

    sums, *present = sum_over_bins(Matrix(features), run.bins, products)
    # A row that lacks either value counts as the mean product, so that it favours no group.
    for counts in present:
        sums -= counts * (sums.sum(axis=0) / np.maximum(counts.sum(axis=0), 1e-300))
    pairs = earlier * len(columns) + later
    order = np.flatnonzero(later != earlier)
    order = order[np.argsort(pairs[order], kind="stable")]
    pairs, starts = np.unique(pairs[order], return_index=True)
    standardised = run.resampling.scheme.blocks.standardised(sums[:, order], scale=1e3)

    def z_scores(labelings: BinLabelings) -> Floats:
        squared = np.maximum.reduceat(labelings.squared_components(standardised), starts, axis=1)
        return evidence.z_score(squared, run.bins.groups.max())

    observed, pvalues = evidence.adjusted_pvalues(z_scores, run.resampling)
    names = [[columns[index].name for index in side] for side in np.divmod(pairs, len(columns))]
    values = [*names, pvalues, observed]
    table = pd.DataFrame(dict(zip(_FIELDS, values, strict=True)))
    return table.sort_values("evidence", ascending=False, kind="stable", ignore_index=True)


def _features(column: Column, stratification: Stratification, most: int) -> Array:
    """A column's features by row: its normal score and the square, or indicators of its commonest
    categories; then its missingness.

    They are standardised in each cell, and NaN where they are missing or do not vary there.
    """
    cells, missing = stratification.cells, np.isnan(column.values)
    if isinstance(column, CategoryColumn):
        indicators = column.indicators(min(most, max(len(column.categories) - 1, 1)))
        features = list(map(stratification.aligned, indicators))
    else:
        scores = normal_quantiles(cells.shares_below(stratification.aligned(column.values)))
        # With few values, the square is a near copy of the score whose sign follows the marginal.
        some = column.values[:: 1 + len(scores) // 20_000]
        features = [scores, scores**2][: most if len(pd.unique(some)) > 20 else 1]
    if missing.sum() >= 10 and most > 1:
        features = [*features[: most - 1], stratification.aligned(missing * 1.0)]
    standardised = np.empty((len(missing), len(features)), np.float32)
    for index, centred in enumerate(map(cells.centred, features)):
        spread = np.sqrt(cells.means(centred**2))[cells.labels]
        standardised[:, index] = centred / np.where(spread > 1e-9, spread, np.nan)
    return standardised
