"""In what way a column differs. These tests are approximate, since the groups are not alike."""

from typing import NamedTuple

import numpy as np

from specmmd._compare.explain import evidence
from specmmd._compare.explain.layout import Layout
from specmmd._compare.explain.shares import ShareTests
from specmmd._compare.tables import indicators, traits
from specmmd._compare.tables.columns import Column
from specmmd._core.types import Floats
from specmmd._pooled.ranks import normal_quantiles
from specmmd._pooled.run import Run

MISSINGNESS, CATEGORIES = "missingness", "category shares"
LOCATION, SPREAD, SHAPE = "location", "spread", "shape"
VALUE, ROUNDING = "repeated value", "rounding"

# The evidence that the best of a few candidates needs, and that the best of all ranges does.
_CLEAR, _CLEAR_RANGE = 3.3, 4.0
_MOST_NAMED = 3


class Diagnosis(NamedTuple):
    """``at`` holds the categories or the value, the step of the rounding, or a range's ends."""

    way: str
    evidence: float
    at: tuple[float, ...] = ()


def diagnose(column: Column, layout: Layout, run: Run) -> list[Diagnosis]:
    """The clearest first. The column is known to differ."""
    missing, shares = np.isnan(column.values), ShareTests(run, layout)
    if column.trait == traits.COMMON_VALUES:
        distinct = np.unique(column.values[~missing])
        strengths = shares.of_values(np.where(missing, np.inf, column.values), distinct)
        return [Diagnosis(VALUE, strengths.max(), (distinct[strengths.argmax()],))]
    aspects, named, values = {}, list[Diagnosis](), column.values
    if missing.any() and column.trait in ("", traits.MISSINGNESS):
        aspects[MISSINGNESS] = [missing * 1.0]
    if column.kind == "category":
        aspects[CATEGORIES] = column.indicators(12)
        fallback = _categories(column, shares)
    else:
        named = _special_values(column, shares)
        # A sentinel would pass for a shift or a spread of the other values.
        taken = [one.at[0] for one in named if one.way == VALUE]
        values = np.where(np.isin(values, taken), np.nan, values)
        aspects[LOCATION] = [normal_quantiles(layout.everything.shares_below(values))]
        aspects[SPREAD] = [_deviations(values, layout)]
        fallback = Diagnosis(SHAPE, *shares.best_range(values))
    tests = {way: _test(features, layout, run) for way, features in aspects.items()}
    ranked = sorted(tests, key=lambda way: -tests[way][1])
    levels = [evidence.LEVEL] * (not named) + [evidence.STRICT_LEVEL] * len(ranked)
    found = [
        Diagnosis(way, tests[way][1], fallback.at * (way == CATEGORIES))
        for way, level in zip(ranked, levels, strict=False)
        if tests[way][0] <= level
    ]
    others = [one.evidence for one in found + named if one.way != MISSINGNESS]
    if column.kind == "category":
        found += [fallback] * bool(not others and fallback.evidence > _CLEAR_RANGE)
    elif fallback.evidence > max([_CLEAR_RANGE, *(1 + one for one in others)]):
        # A shift or a stretch also empties a range, at the edge of bounded values above all.
        remaining = shares.best_range(_standardised(values, layout))[0]
        unexplained = not found or remaining > max(_CLEAR_RANGE, 0.6 * fallback.evidence)
        found += [fallback] * bool(unexplained and all(one.way != ROUNDING for one in named))
    found = sorted(named + found, key=lambda one: -one.evidence)
    if not found:
        # A length or a pattern can differ merely by being missing, which is said elsewhere.
        return [fallback] * bool(not column.trait or not missing.any() or fallback.evidence > 2)
    return found + _zeros(column, values, shares, found)


def _categories(column: Column, shares: ShareTests) -> Diagnosis:
    """The category with the most evidence, and the clearest of those that some group lacks."""
    strengths, absent = shares.of_categories(column)
    order = np.argsort(-strengths.round(6), kind="stable")
    lacking = order[absent[order] & (strengths[order] > _CLEAR)][:_MOST_NAMED]
    chosen = [*lacking.tolist(), int(order[0])]
    return Diagnosis(CATEGORIES, strengths.max(), tuple(dict.fromkeys(chosen)))


def _special_values(column: Column, shares: ShareTests) -> list[Diagnosis]:
    values, found = column.values, []
    spikes = indicators.spikes(values)
    strengths = shares.of_values(values, spikes)
    if column.kind == "number" and not column.trait:
        nonzero = np.where(values == 0, np.nan, values)
        candidates = []
        for step in indicators.rounding_steps(values[:: 1 + len(values) // 8192]):
            multiples = np.where(np.isnan(nonzero), np.nan, indicators.is_multiple(values, step))
            strength = shares.of_values(multiples, np.ones(1))[0]
            candidates.append(Diagnosis(ROUNDING, strength, (step,)))
        # Of equally clear steps the coarsest comes first. One sentinel is no rounding.
        best = max(candidates, key=lambda one: round(one.evidence, 1), default=None)
        if best and best.evidence > max(_CLEAR, 1.1 * strengths.max(initial=0)):
            found.append(best)
            strengths[indicators.is_multiple(spikes, best.at[0])] = 0
    for index in np.argsort(-strengths)[:_MOST_NAMED]:
        if strengths[index] > _CLEAR:
            found.append(Diagnosis(VALUE, strengths[index], (spikes[index],)))
    return found


def _zeros(
    column: Column, values: Floats, shares: ShareTests, found: list[Diagnosis]
) -> list[Diagnosis]:
    """Zeros are worth naming in counts too, where they are no spike."""
    if column.kind != "number" or not (values == 0).any() or (values < 0).any():
        return []
    strength = shares.of_values(values, np.zeros(1))[0]
    leading = max(one.evidence for one in found if one.way != MISSINGNESS or len(found) == 1)
    return [Diagnosis(VALUE, strength, (0.0,))] * bool(strength > max(_CLEAR, 0.9 * leading))


def _standardised(values: Floats, layout: Layout) -> Floats:
    """Less the median of their cell, and over its median deviation."""
    cells, values = layout.cells, np.where(np.abs(values) < 1e150, values, np.nan)
    centred = values - cells.medians(values)[cells.labels]
    scales = cells.medians(np.abs(centred))
    return centred / (scales[cells.labels] if (scales > 1e-150).all() else 1)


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
    # The first thousand labelings are enough for the levels of a diagnosis.
    totals = next(run.resampling.chunks()).squared_components(standardised).sum(axis=1)
    strength = evidence.strength(totals[0], len(features) * bins.groups.max())
    return float(np.mean(totals >= totals[0] - 1e-5)), float(strength)
