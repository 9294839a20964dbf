"""What the theory figures share: panels, colours, and points with their intervals."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from specmmd import _style as style
from specmmd._core.types import Floats
from specmmd.experiments.intervals import Estimate, mean
from specmmd.experiments.theorems.curves import Curve

PALETTE = tuple(style.COLOURS)
COLOURS = dict(zip(["showalter", "mmd", "tikhonov", "cutoff"], PALETTE, strict=False))
GUIDE: Any = {"color": "0.35", "linestyle": ":", "linewidth": 1}
THEORY: Any = {"linestyle": "--", "linewidth": 0.9}
BOUNDARY: Any = {"xscale": "log", "yscale": "log", "xlabel": "Size ν", "ylabel": "Separation Δ"}
POWER_AXIS: Any = {"ylabel": "Power", "ylim": (-0.03, 1.03)}


def panels(title: str, count: int, columns: int = 3) -> tuple[Figure, list[Axes]]:
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(max(3.5 * columns, 6), 2.9 * rows + 0.4), layout="constrained")
    figure.suptitle(title, fontsize=11)
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def finish(axes: Axes, title: str, **settings: Any) -> None:
    axes.set(**settings)
    axes.set_title(title, fontsize=9)
    axes.tick_params(which="both", labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)
    for label in (axes.xaxis.label, axes.yaxis.label):
        label.set_fontsize(9)
    if axes.get_legend_handles_labels()[0]:
        legend = axes.legend(fontsize=7.5, edgecolor="0.85", labelspacing=0.3, handletextpad=0.4)
        # Behind the data, so that it hides no point.
        legend.set_zorder(1)


def plain_ticks(axes: Axes, values: Iterable[float]) -> None:
    values = list(values)
    axes.set_xticks(values, [f"{value:g}" for value in values])
    axes.set_xticks([], minor=True)


def draw_estimates(
    axes: Axes, places: Any, estimates: Sequence[Estimate], colour: str, label: str, **style: Any
) -> None:
    value, low, high = np.array([estimate(0.05) for estimate in estimates]).T
    style = {"marker": "o", "markersize": 3.5, "linewidth": 1.2, **style}
    axes.plot(places, value, color=colour, label=label, **style)
    axes.vlines(places, low, high, color=colour, linewidth=1)


def draw_means(axes: Axes, places: Any, values: Floats, colour: str, label: str) -> None:
    draw_estimates(axes, places, [mean(column) for column in values.T], colour, label)


def draw_boundary(
    axes: Axes, curve: Curve, colour: str, label: str, exponent: float | None = None, **style: Any
) -> None:
    """The measured points and, through their centre, a dashed line with theory's exponent."""
    sizes, low, high = np.array([mean(column)(0.05) for column in curve.sizes.T]).T
    if exponent is not None:
        line = curve.separations.mean() + exponent * (sizes - sizes.mean())
        axes.plot(10**sizes, 10**line, color=colour, **THEORY)
        label += f": {curve.exponent()(0.05).value:.3f} ({exponent:.3f})".replace("-", "−")
    style = {"marker": "o", "markersize": 3.5, "linestyle": "", "linewidth": 0.8, **style}
    axes.plot(10**sizes, 10**curve.separations, color=colour, label=label, **style)
    axes.hlines(10**curve.separations, 10**low, 10**high, color=colour, linewidth=1)
