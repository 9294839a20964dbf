"""Figures of the measured separation boundaries, beside theory."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from specmmd.experiments.comparisons import readings
from specmmd.experiments.theorems import canvas
from specmmd.experiments.theorems.canvas import BOUNDARY, COLOURS, GUIDE, PALETTE, THEORY
from specmmd.experiments.theorems.curves import (
    NAMES,
    ORACLE,
    PERMUTATION,
    Curve,
    bound_at,
    boundaries,
    boundary,
    in_theory,
    model_name,
    models,
    rival_ratios,
)
from specmmd.theory import rates

_KEY = "Points are measured; dashed lines have theory's slope; legends give r as fitted (in theory)"


def _draw_rates(axes: Axes, curves: dict[str, Curve], model: dict[str, float]) -> None:
    for statistic, curve in curves.items():
        exponent = in_theory(statistic, **model)
        style: Any = {"markersize": 7, "fillstyle": "none"} if statistic == "tikhonov" else {}
        canvas.draw_boundary(axes, curve, COLOURS[statistic], NAMES[statistic], exponent, **style)
    # Room above the curves for the legend.
    highest = max(curve.separations.max() for curve in curves.values())
    lowest = min(curve.separations.min() for curve in curves.values())
    axes.update_datalim([(10 ** curve.sizes.mean(), 10 ** (highest + (highest - lowest) / 5))])


def _draw_bound(axes: Axes, bound: Curve) -> None:
    axes.plot(10 ** bound.sizes[0], 10**bound.separations, "k", linewidth=1, label="Lower bound")


def _draw_rivals(axes: Axes, outcomes: pd.DataFrame, smoothness: float) -> None:
    rows = readings(outcomes, measurement="hardest", smoothness=smoothness)
    for index, statistic in enumerate(rows["statistic"].unique()):
        ratios = rival_ratios(rows, statistic=statistic)
        places = np.arange(len(ratios)) + 0.15 * (index - 1)
        colour, label = COLOURS[statistic], NAMES[statistic]
        canvas.draw_estimates(axes, places, list(ratios.values()), colour, label, linestyle="")
        axes.set_xticks(range(len(ratios)), list(ratios), rotation=35, ha="right")
    axes.axhline(1, **GUIDE)
    title = f"Rivals, {model_name(rows['decay'].iloc[0], smoothness)}"
    canvas.finish(axes, title, ylabel="Size, over the edge wave's", ylim=(0, 1.6))


def plot_polynomial(outcomes: pd.DataFrame, title: str) -> Figure:
    """A panel for each model, and one for the rivals at each θ that was searched."""
    every = models(outcomes, ORACLE)
    searched = readings(outcomes, measurement="hardest")["smoothness"].unique()
    figure, axes = canvas.panels(f"{title}\n{_KEY}", len(every) + len(searched), columns=4)
    for panel, model in zip(axes, every, strict=False):
        _draw_rates(panel, boundaries(outcomes, ORACLE, **model), model)
        canvas.finish(panel, model_name(**model), **BOUNDARY)
    for panel, smoothness in zip(axes[len(every) :], searched, strict=True):
        _draw_rivals(panel, outcomes, smoothness)
    return figure


def plot_permutation(outcomes: pd.DataFrame, title: str) -> Figure:
    """A panel for each model, and one for the library's defaults."""
    every = models(outcomes, PERMUTATION)
    figure, axes = canvas.panels(f"{title}\n{_KEY}", len(every) + 1, columns=2)
    for panel, model in zip(axes, every, strict=False):
        known = boundaries(outcomes, ORACLE, **model)
        curves = {"mmd": known["mmd"], **boundaries(outcomes, PERMUTATION, **model)}
        _draw_rates(panel, curves, model)
        canvas.draw_boundary(panel, known["showalter"], "0.6", "Showalter, true Σ", marker="x")
        _draw_bound(panel, known["showalter"].bound(**model))
        canvas.finish(panel, model_name(**model), **BOUNDARY)
    (model,) = models(outcomes, "defaults-boundary")
    for curve, colour, label in [
        (boundary(outcomes, ORACLE, "mmd", **model), COLOURS["mmd"], "MMD"),
        (boundary(outcomes, PERMUTATION, "showalter", **model), PALETTE[0], "Showalter, $λ = e_k$"),
        (Curve.read(outcomes, measurement="counted-defaults-boundary"), "k", "Defaults, by counts"),
    ]:
        canvas.draw_boundary(axes[-1], curve, colour, label, linestyle="-")
    itself = Curve.read(outcomes, measurement="defaults-boundary")
    style = {"markersize": 8, "fillstyle": "none"}
    canvas.draw_boundary(axes[-1], itself, PALETTE[3], "spectral_test itself", None, **style)
    canvas.finish(axes[-1], f"The library's defaults, {model_name(**model)}", **BOUNDARY)
    figure.set_figwidth(8.5)
    return figure


def plot_exponential(outcomes: pd.DataFrame, title: str) -> Figure:
    """The boundaries, and (νΔ)² against log ν."""
    figure, (left, right) = canvas.panels(title, 2, columns=2)
    known = boundaries(outcomes, ORACLE)
    exponent = rates.mmd_exponent(readings(outcomes, statistic="mmd")["smoothness"].iloc[0])
    canvas.draw_boundary(left, known.pop("mmd"), COLOURS["mmd"], "MMD", exponent)
    curves = [(curve, COLOURS[statistic], NAMES[statistic]) for statistic, curve in known.items()]
    curves.append((boundary(outcomes, PERMUTATION, "showalter"), PALETTE[5], "Showalter, permuted"))
    curves.append((boundary(outcomes, "finite-rank-boundary", "showalter"), "0.3", "Finite rank"))
    for curve, colour, label in curves:
        canvas.draw_boundary(left, curve, colour, label, linestyle="-")
        sizes = curve.sizes.mean(axis=0)
        canvas.draw_estimates(
            right, 10**sizes, curve.squared_products(), colour, label, linestyle=""
        )
        line = np.polyval(np.polyfit(sizes, curve.squared_product(sizes), 1), sizes)
        right.plot(10**sizes, line, color=colour, **THEORY)
    (model,) = models(outcomes, ORACLE)
    _draw_bound(left, known["showalter"].bound(**model, spectrum="exponential"))
    canvas.finish(left, "Boundaries; MMD's r as fitted (in theory)", **BOUNDARY)
    axis = {"xscale": "log", "xlabel": "Size ν", "ylabel": "(νΔ)²", "ylim": (0, None)}
    canvas.finish(right, "Theory gives straight lines; dashed ones are fitted", **axis)
    figure.set_size_inches(8.5, 3.8)
    return figure


def plot_lower_bound(outcomes: pd.DataFrame, title: str) -> Figure:
    """The bound under each model's boundaries, and the ratio of each test's size to it."""
    every = models(outcomes, ORACLE)
    figure, axes = canvas.panels(title, len(every) + len(NAMES) - 1)
    ratio_panels = dict(zip(NAMES, axes[len(every) :], strict=False))
    for panel, model, colour in zip(axes, every, PALETTE, strict=False):
        curves = boundaries(outcomes, ORACLE, **model)
        for statistic, curve in curves.items():
            canvas.draw_boundary(panel, curve, COLOURS[statistic], NAMES[statistic], linestyle="-")
            ratios = curve.ratios_to(curve.bound(**model))
            places = 10 ** curve.sizes.mean(axis=0)
            label = model_name(**model) if statistic == "mmd" else ""
            canvas.draw_estimates(ratio_panels[statistic], places, ratios, colour, label)
        measured = np.concatenate([curve.separations for curve in curves.values()])
        separations = np.linspace(measured.min(), measured.max(), 40)
        sizes = 10 ** np.array([bound_at(**model, separation=one) for one in separations])
        panel.plot(sizes, 10**separations, color="k", linewidth=1, label="Lower bound")
        panel.fill_betweenx(10**separations, sizes.min(), sizes, color="0.92")
        canvas.finish(panel, model_name(**model), **BOUNDARY)
    for statistic, panel in ratio_panels.items():
        panel.axhline(1, **GUIDE)
        scale = {"yscale": "log"} if statistic == "mmd" else {"ylim": (0, None)}
        labels = {"xlabel": "Size ν", "ylabel": "Size, over the bound's"}
        canvas.finish(panel, NAMES[statistic], xscale="log", **scale, **labels)
    return figure
