"""The figures of our extension."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from specmmd.experiments.captions import caption
from specmmd.experiments.comparisons import reading, readings
from specmmd.experiments.extension.approximations import FEATURE_COUNTS
from specmmd.experiments.extension.rates import FAILURE
from specmmd.experiments.extension.summaries import PACKAGES, feature_exponent, named
from specmmd.experiments.intervals import rate
from specmmd.experiments.theorems import canvas
from specmmd.experiments.theorems.curves import Curve
from specmmd.experiments.theorems.fits import series
from specmmd.experiments.units import ALPHA
from specmmd.theory import rates

_WAYS = {"nystrom": "Nyström", "fourier": "Fourier"}
_MARKERS = "osD^vP*X"


def _dots(axes: Axes, rows: pd.DataFrame, across: str, by: str, value: str) -> list[Any]:
    """A group of points with their intervals for each value of ``across``; return those values."""
    places, kinds = list(rows[across].unique()), list(rows[by].unique())
    for index, kind in enumerate(kinds):
        own = rows[rows[by] == kind]
        at = own[across].map(places.index) + 0.7 * ((index + 0.5) / len(kinds) - 0.5)
        colour, marker = canvas.PALETTE[index % 10], _MARKERS[index % len(_MARKERS)]
        axes.plot(at, own[value], marker, color=colour, markersize=4.5, label=kind)
        axes.vlines(at, own["low"], own["high"], color=colour, linewidth=1)
    for index in range(0, len(places), 2):
        axes.axvspan(index - 0.5, index + 0.5, color="0.95", zorder=0)
    axes.set_xticks(range(len(places)), places, rotation=35 * (len(places) > 4), fontsize=8)
    if len(places) > 4:
        for label in axes.get_xticklabels():
            label.set(horizontalalignment="right", rotation_mode="anchor")
    axes.set_xlim(-0.5, len(places) - 0.5)
    return places


def _wide(title: str, count: int = 1) -> tuple[Figure, list[Axes]]:
    figure, panels = canvas.panels(title, count, columns=1)
    figure.set_size_inches(11, 1.2 + 3.2 * count)
    return figure, panels


def _legend_beside(axes: Axes) -> None:
    axes.legend(fontsize=8, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))


def power_by_problem(outcomes: pd.DataFrame, title: str, by: str = "label") -> Figure:
    """``by`` is ``label`` for each method's main rule, or ``rule`` for every rule of one method."""
    rows = named(outcomes, **({"rule": list(outcomes["rule"])} if by == "rule" else {}))
    rows["label"] = rows["label"].replace({"Showalter": "The paper's test"})
    figure, (axes,) = _wide(f"{title}\n{caption(outcomes)}")
    places = _dots(axes, rows, "name", by, "power")
    methods = list(rows["method"].unique())
    if set(places) == set(PACKAGES.index):
        for number, method in enumerate(name for name in PACKAGES if name in methods):
            at = np.arange(len(places)) + 0.7 * ((methods.index(method) + 0.5) / len(methods) - 0.5)
            label = "the authors' package\n(not this code)" if number == 0 else None
            axes.plot(at, PACKAGES.loc[places, method], "_", color="black", label=label)
    axes.axhline(ALPHA, **canvas.GUIDE)
    canvas.finish(axes, "", **canvas.POWER_AXIS)
    _legend_beside(axes)
    return figure


def rates_by_case(
    outcomes: pd.DataFrame, title: str, panels: Sequence[tuple[str, dict[str, Any], float]]
) -> Figure:
    """Each panel is a heading, the conditions on its rows, and the height of its guide line."""
    figure, drawn = _wide(f"{title}\n{outcomes['repetitions'].max():,} repetitions", len(panels))
    for axes, (heading, conditions, guide) in zip(drawn, panels, strict=True):
        rows = readings(outcomes, **conditions)
        _dots(axes, rows, "case", "quantity", "mean")
        axes.axhline(guide, **canvas.GUIDE)
        canvas.finish(
            axes, heading, ylabel="Rate", ylim=(0, max(2 * ALPHA, rows["high"].max()) * 1.05)
        )
        _legend_beside(axes)
    return figure


def splitting(outcomes: pd.DataFrame, title: str) -> Figure:
    problems = named(outcomes).groupby("name", sort=False)
    figure, panels = canvas.panels(f"{title}\n{caption(outcomes)}", len(problems), columns=2)
    labels = {"unsplit": "All rows tested", "spectral": "s rows of each set aside"}
    for axes, (name, rows) in zip(panels, problems, strict=True):
        for colour, (method, label) in zip(canvas.PALETTE, labels.items(), strict=False):
            own = rows[rows["method"] == method]
            estimates = list(map(rate, own["rejected"]))
            canvas.draw_estimates(axes, own["split_size"].astype(int), estimates, colour, label)
        canvas.finish(axes, name, xlabel="Covariance sample s", **canvas.POWER_AXIS)
    return figure


def power_against_time(outcomes: pd.DataFrame, title: str) -> Figure:
    cases = outcomes["case"].unique()
    figure, panels = canvas.panels(title, len(cases), columns=2)
    curves = {label: [f"{way} {count}" for count in FEATURE_COUNTS] for way, label in _WAYS.items()}
    for axes, case in zip(panels, cases, strict=True):
        for colour, (label, ways) in zip(
            canvas.PALETTE, (curves | {"Exact": ["exact"]}).items(), strict=False
        ):
            seconds = [reading(outcomes, case=case, quantity=f"seconds {way}") for way in ways]
            times = 1000 * np.maximum(np.median(seconds, axis=1), 1e-5)
            powers = [rate(reading(outcomes, case=case, quantity=way)) for way in ways]
            canvas.draw_estimates(axes, times, powers, colour, label)
            for way, time, power in zip(ways, times, powers, strict=True):
                place = time * 1.06, power(ALPHA).value - 0.05
                axes.annotate(way.partition(" ")[2], place, fontsize=7, color=colour)
        heading = f"{case}; numbers count the features"
        canvas.finish(axes, heading, xscale="log", xlabel="Processor time, ms", **canvas.POWER_AXIS)
    return figure


def separation_rates(outcomes: pd.DataFrame, title: str) -> Figure:
    figure, (pooled, curves, exponents) = canvas.panels(f"{title} (β = 2, θ = ½)", 3)
    figure.set_figheight(4)
    optimal, plain = rates.optimal_exponent(2, 0.5), rates.mmd_exponent(0.5)
    for colour, label, exponent, conditions in [
        (canvas.PALETTE[2], "Pooled test", optimal, {"measurement": "pooled-boundary"}),
        (canvas.COLOURS["showalter"], "True Σ", optimal, {"statistic": "showalter"}),
        (canvas.COLOURS["mmd"], "MMD", plain, {"statistic": "mmd"}),
    ]:
        canvas.draw_boundary(pooled, Curve.read(outcomes, **conditions), colour, label, exponent)
    pooled.update_datalim([(1000, 0.3)])  # Room for the legend.
    canvas.finish(pooled, "Measured exponents (and theory's)", **canvas.BOUNDARY)

    for colour, (way, label) in zip(canvas.PALETTE, _WAYS.items(), strict=False):
        counts = readings(outcomes, approximation=way)["features"].unique().astype(int)
        fits = [feature_exponent(outcomes, approximation=way, features=count) for count in counts]
        canvas.draw_estimates(exponents, counts, fits, colour, label)
        for count in counts:
            sizes, found = series(outcomes, FAILURE, approximation=way, features=count)
            curves.plot(sizes, 10 ** found.mean(axis=0), color=colour, linewidth=1)
            end = sizes[-1] * (1.1 if way == "nystrom" else 2.3), 10 ** found[:, -1].mean()
            curves.annotate(str(count), end, fontsize=7, color=colour, va="center")
    sizes, found = series(outcomes, FAILURE, approximation="exact")
    curves.plot(sizes, 10 ** found.mean(axis=0), "k--", linewidth=1, label="All features")
    curves.update_datalim([(5 * sizes[-1], 0.01)])  # Room for the numbers.
    canvas.finish(curves, "Boundaries, by number of features", **canvas.BOUNDARY)
    for height, label in [(optimal, "optimal"), (plain, "MMD")]:
        exponents.axhline(height, **canvas.GUIDE)
        exponents.annotate(label, (0.02, height), xycoords=("axes fraction", "data"), fontsize=7)
    canvas.finish(
        exponents,
        "Their exponents in the last decade",
        xscale="log",
        xlabel="Features",
        ylabel="Exponent",
    )
    return figure
