"""A comparison's plots."""

import math
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from specmmd._core.types import Array, Floats
from specmmd._explain import LEVEL, Findings
from specmmd._present import comparison_words as words
from specmmd._present import fonts
from specmmd._style import COLOURS
from specmmd._tables import (
    CategoryColumn,
    Column,
    DateColumn,
    EmbeddingColumn,
    Trait,
    categories_of,
    shorten,
)

_MOST_POINTS = 1500


def figure(found: Findings) -> Figure:
    shown = [*found._preview.columns, *found._preview.pair]
    names = [*found.sizes, *(x for one in shown for x in (one.name, *categories_of(one)[:500]))]
    with mpl.rc_context(fonts.style_for(map(shorten, names))):
        return _figure(found)


def _figure(found: Findings) -> Figure:
    preview = found._preview
    pair = preview.pair if len(words.dependent_pairs(found)) else ()
    differing = int((found.columns["pvalue"] <= LEVEL).sum()) + bool(pair)
    columns = preview.columns[: (6 if differing > 3 else 3) - bool(pair)]
    rows = 1 + math.ceil((len(columns) + bool(pair)) / 3)
    drawn = Figure(figsize=(10.5, 2.7 * rows + 0.4), layout="constrained")
    panels = (drawn.add_subplot(rows, 3, index) for index in range(1, 3 * rows + 1))
    if pair:
        axes = next(panels)
        _scatter(axes, np.column_stack([_jittered(column) for column in pair]), preview.groups)
        axes.set(xlabel=shorten(pair[0].name), ylabel=shorten(pair[1].name))
        axes.set_title("The pair whose dependence differs most")
    for column, row in zip(columns, found.columns.itertuples(), strict=False):
        axes = next(panels)
        if isinstance(column, CategoryColumn):
            _draw_shares(axes, column, preview.groups)
        else:
            _draw_values(axes, column, preview.groups)
        shown = "first component" if isinstance(column, EmbeddingColumn) else column.trait
        trait = f": {shown}" if shown else ""
        axes.set_title(f"{shorten(column.name, 34)}{trait} (p = {row.pvalue:.3g})")
    for place, draw in enumerate((_draw_witness, _draw_evidence, _draw_null), 3 * rows - 2):
        draw(drawn.add_subplot(rows, 3, place), found)
    names = [shorten(name, 28) for name in found.sizes][: len(COLOURS)]
    patches = [Patch(color=colour) for colour in COLOURS[: len(names)]]
    title = f"The first {len(names)} groups" if len(names) < len(found.sizes) else None
    drawn.legend(patches, names, loc="outside upper center", ncols=5, frameon=False, title=title)
    return drawn


def _draw_null(axes: Axes, found: Findings) -> None:
    null, observed = found.result.null_distribution, found.result.statistic
    axes.hist(
        null, bins=np.linspace(null.min() - 0.05, null.max() + 0.05, 31).tolist(), color="0.7"
    )
    place = min(observed, null.max() + np.ptp(null) / 2 + 0.1)
    axes.axvline(place, color="black", linestyle="-" if place == observed else ":")
    label = f"observed {observed:.3g}" + (" →" if place < observed else "")
    axes.text(place, 0.97, f"{label} ", transform=axes.get_xaxis_transform(), ha="right", va="top")
    axes.set(title="The statistic with the groups shuffled", xlabel="Combined score", yticks=[])


def _draw_evidence(axes: Axes, found: Findings) -> None:
    scored = zip(found._preview.statistics, found.result.grid, strict=True)
    points = [(entry, point.statistic) for entry, point in scored if entry.regularization]
    scale: Any = {"vmin": 0, "vmax": max([4, *(score for _, score in points)]), "cmap": "viridis_r"}
    for view, marker in [("values", "o"), ("ranks", "s")]:
        own = [(e.bandwidth, e.regularization, score) for e, score in points if e.kind == view]
        bandwidths, lambdas, scores = np.array(own).reshape(-1, 3).T
        dots = axes.scatter(
            np.log10(bandwidths), np.log10(lambdas), c=scores, s=34, marker=marker, **scale
        )
    axes.figure.colorbar(dots, label="Normal score")
    axes.set(xlabel="log₁₀ bandwidth", ylabel="log₁₀ regularization λ")
    axes.set_title("Evidence by scale (● values, ■ ranks)")


def _draw_witness(axes: Axes, found: Findings) -> None:
    scores = found.witness.iloc[:, 1:].to_numpy()
    numbers = {name: number for number, name in enumerate(found.sizes)}
    groups = np.array([numbers[name] for name in found.witness["group"].tolist()])
    if len(found.sizes) == 2:
        _histograms(axes, scores[:, 1], groups)
        axes.set(title="Held-out rows along the witness", xlabel="Score")
        return
    # The witnesses' own principal axes: unlike group means, they cannot flatter the picture.
    centred = scores - scores.mean(axis=0)
    directions = np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    shuffled = np.random.default_rng(0).permutation(len(groups))
    _scatter(axes, (centred @ directions)[shuffled], groups[shuffled])
    axes.set(title="Held-out rows along the witnesses", xlabel="First", ylabel="Second direction")


def _draw_values(axes: Axes, column: Column, groups: Array) -> None:
    finite = np.isfinite(column.values)
    _histograms(axes, column.values[finite], groups[finite])
    if isinstance(column, DateColumn) and finite.any():
        ticks = np.linspace(*axes.get_xlim(), 5)[1::2]
        axes.set_xticks(ticks, [str(np.datetime64(round(tick), "s"))[:16] for tick in ticks])
    if np.isnan(column.values).any():
        axes.set_xlabel(f"{np.isnan(column.values).mean():.1%} missing, not drawn")


def _draw_shares(axes: Axes, column: CategoryColumn, groups: Array) -> None:
    count = min(groups.max() + 1, len(COLOURS))
    codes = np.nan_to_num(column.values, nan=len(column.categories)).astype(int)
    rest = "(others)" if column.trait == Trait.COMMON_VALUES else "(missing)"
    labels = [*column.categories, rest][: codes.max() + 1]
    shares = np.array(
        [np.bincount(codes[groups == g], minlength=len(labels)) for g in range(count)]
    )
    shares = shares / np.maximum(shares.sum(axis=1, keepdims=True), 1)
    shown = np.argsort(-np.ptp(shares, axis=0), kind="stable")[:8]
    for group in range(count):
        places = np.arange(len(shown)) + 0.8 * (group + 0.5) / count - 0.4
        axes.barh(places, shares[group, shown], 0.8 / count, color=COLOURS[group])
    axes.set_yticks(range(len(shown)), [shorten(labels[code], 16) for code in shown])
    axes.set(xlabel="Share of the group", ylim=(len(shown) - 0.5, -0.5))


def _histograms(axes: Axes, values: Floats, groups: Array) -> None:
    """Each group's shares, with the outermost values counted in the end bins."""
    axes.set_yticks([])
    if not len(values):
        return
    low, high = np.clip(np.quantile(values, [0.005, 0.995], method="nearest"), -1e300, 1e300)
    values = np.clip(values, low, high)
    count = int(np.clip(len(values) ** 0.5, 6, 40))
    margin = (high - low) / (2 * count) if high > low else max(0.5, abs(low) * 1e-6)
    edges = np.linspace(low - margin, high + margin, count + 2)
    if (values == np.rint(values)).all() and 0 < high - low <= 200 and abs(low) < 1e9:
        step = math.ceil((high - low) / count)
        edges = np.arange(low - 0.5, high + step, step)
    for group, colour in enumerate(COLOURS):
        if (own := values[groups == group]).size:
            shares = np.histogram(own, edges)[0] / len(own)
            axes.stairs(shares, edges, color=colour, linewidth=1.4)
            axes.stairs(shares, edges, color=colour, fill=True, alpha=0.12)


def _scatter(axes: Axes, points: Floats, groups: Array) -> None:
    shown = np.flatnonzero(groups < len(COLOURS))[:_MOST_POINTS]
    colours = [COLOURS[group] for group in groups[shown]]
    x, y = points[shown].T
    axes.scatter(x, y, c=colours, s=7, alpha=0.6, linewidths=0, rasterized=True)


def _jittered(column: Column) -> Floats:
    """A column's values, with noise on those of categories, whose points would all coincide."""
    values = np.clip(column.values, -1e300, 1e300)
    if not isinstance(column, CategoryColumn):
        return values
    rng = np.random.default_rng(list(str(column.name).encode()))
    return values + rng.uniform(-0.3, 0.3, len(values))
