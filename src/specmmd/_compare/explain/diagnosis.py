"""In what way a column differs. These tests are approximate, since the groups are not alike."""

import numpy as np

from specmmd._compare.explain import evidence
from specmmd._compare.explain.layout import Layout
from specmmd._compare.tables.columns import Column
from specmmd._core.types import Floats
from specmmd._pooled.ranks import normal_quantiles
from specmmd._pooled.run import Run


def diagnose(column: Column, layout: Layout, run: Run) -> list[str]:
    """The clearest way first."""
    missing = np.isnan(column.values)
    aspects = {"missingness": [missing * 1.0]} if missing.any() else {}
    if column.kind == "category":
        aspects["category shares"] = column.indicators(12)
    else:
        aspects["location"] = [normal_quantiles(layout.everything.shares_below(column.values))]
        aspects["spread"] = [_deviations(column.values, layout)]
    tests = {way: _test(features, layout, run) for way, features in aspects.items()}
    ranked = sorted(tests, key=lambda way: -tests[way][1])
    levels = [evidence.LEVEL] + [evidence.STRICT_LEVEL] * len(ranked)
    ways = [way for way, level in zip(ranked, levels, strict=False) if tests[way][0] <= level]
    return ways or ["category shares" if column.kind == "category" else "shape"]


def _deviations(values: Floats, layout: Layout) -> Floats:
    """Scaled to at most 1, and corrected for a small cell's median being close to its own rows."""
    deviations, cells = layout.deviations(values), layout.cells
    if not (deviations > 0).any():
        return np.zeros(len(values))
    upper = np.quantile(deviations[deviations > 0], 0.95)
    counts = cells.totals(deviations)[cells.labels]
    correction = np.sqrt(counts / np.where(counts > 1.5, counts - 1, np.nan))
    return np.minimum(np.minimum(deviations, upper) / upper * correction, 1)


def _test(features: list[Floats], layout: Layout, run: Run) -> tuple[float, float]:
    """The p-value and the strength. Missing values count as their stratum's mean."""
    bins, blocks = run.bins, run.resampling.scheme.blocks
    centred = (np.nan_to_num(layout.strata.centred(feature)) for feature in features)
    sums = [np.bincount(bins.bin_of_row, one[bins.rows] * bins.weights) for one in centred]
    standardised = blocks.standardised(np.column_stack(sums), scale=1e3)
    chunks = run.resampling.chunks()
    totals = np.concatenate([one.squared_components(standardised).sum(axis=1) for one in chunks])
    strength = evidence.strength(totals[0], len(features) * bins.groups.max())
    return float(np.mean(totals >= totals[0] - 1e-5)), float(strength)
