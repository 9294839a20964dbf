"""The figure of the identities, the assumptions and the thresholds."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from specmmd import regularizers
from specmmd.experiments.comparisons import reading, readings
from specmmd.experiments.intervals import mean
from specmmd.experiments.theorems import canvas
from specmmd.experiments.theorems.canvas import COLOURS, GUIDE, PALETTE, POWER_AXIS
from specmmd.experiments.theorems.curves import NAMES
from specmmd.experiments.theorems.fits import geometric_mean, series
from specmmd.experiments.units import ALPHA


def _draw_regularizers(axes: list[Axes], outcomes: pd.DataFrame) -> None:
    errors, limit, shape, power = axes
    points = np.geomspace(1e-2, 1e2, 400)
    for name in readings(outcomes, measurement="identities")["regularizer"].unique():
        rows, colour, label = readings(outcomes, regularizer=name), COLOURS[name], NAMES[name]
        found = np.sort(reading(rows, quantity="error of Theorem 3")).clip(min=1e-17)
        errors.plot(found, ".", color=colour, label=label)
        canvas.draw_means(limit, *series(rows, "share of 4ρ² at λ = "), colour, label)
        values = (points + 1) * regularizers._resolve(name)(points, 1)
        shape.plot(points, values, color=colour, label=label)
        canvas.draw_means(power, *series(rows, "power at k = "), colour, label)
    labels = {"xlabel": "Random problems, sorted", "ylabel": "Relative error"}
    canvas.finish(errors, "Theorem 3 against explicit operators", yscale="log", **labels)
    limit.axhline(1, **GUIDE)
    canvas.finish(limit, "η_λ tends to 4ρ²", xscale="log", xlabel="λ", ylabel="η_λ / 4ρ²")
    labels = {"xlabel": "x / λ", "ylabel": "(x + λ) g(x)"}
    canvas.finish(shape, "(A4) asks for a positive floor", xscale="log", **labels)
    power.axhline(ALPHA, **GUIDE)
    title = "What the cutoff loses, with e₅ < λ < e₄"
    canvas.finish(power, title, xlabel="Frequency k", **POWER_AXIS)


def _draw_distances(fisher: Axes, hellinger: Axes, outcomes: pd.DataFrame) -> None:
    found = [reading(outcomes, quantity=name) for name in ("Fisher's F", "Tikhonov's η")]
    line = np.linspace(0, found[0].max(), 100)
    fisher.plot(line, line / (1 + line / 4), label="F / (1 + F/4)", **GUIDE)
    fisher.plot(*found, ".", color=PALETTE[0], label="random problems")
    canvas.finish(fisher, "Remark 4", xlabel="Harchaoui's F", ylabel="Tikhonov's η_λ")
    for end, bound, colour in [("least", 1, PALETTE[0]), ("greatest", 2, PALETTE[1])]:
        hellinger.plot(reading(outcomes, quantity=f"{end} ρ²/H²"), ".", color=colour, label=end)
        hellinger.axhline(bound, **GUIDE)
    canvas.finish(hellinger, "Lemma A.18", xlabel="Batches of random pairs", ylabel="ρ² / H²")


def _draw_bias(axes: Axes, outcomes: pd.DataFrame) -> None:
    quantities = ["relative bias", "relative bias of the plug-in"]
    biases = [mean(reading(outcomes, quantity=name)) for name in quantities]
    canvas.draw_estimates(axes, [0, 1], biases, PALETTE[0], "", linestyle="")
    axes.set_xticks([0, 1], ["the statistic", "the plug-in"])
    axes.axhline(0, **GUIDE)
    canvas.finish(axes, "Bias given Z", ylabel="Relative bias", xlim=(-0.5, 1.5))


def _draw_thresholds(axes: Axes, outcomes: pd.DataFrame) -> None:
    quantities = ["log10 threshold over quantile", "log10 size over calibrated"]
    for theorem, colour in [(1, COLOURS["mmd"]), (4, COLOURS["tikhonov"])]:
        rows = readings(outcomes, theorem=theorem)
        ratios = [geometric_mean(reading(rows, quantity=name)) for name in quantities]
        canvas.draw_estimates(axes, [0, 1], ratios, colour, f"Theorem {theorem}", linestyle="")
    axes.set_xticks([0, 1], ["threshold", "size for power 0.8"])
    axes.axhline(1, **GUIDE)
    labels = {"ylabel": "Proved, over calibrated", "xlim": (-0.5, 1.5)}
    canvas.finish(axes, "Chebyshev's thresholds", **labels)


def plot_identities(outcomes: pd.DataFrame, title: str) -> Figure:
    figure, axes = canvas.panels(title, 8, columns=4)
    _draw_regularizers([axes[index] for index in (0, 2, 4, 5)], outcomes)
    _draw_bias(axes[1], outcomes)
    _draw_distances(axes[7], axes[3], outcomes)
    _draw_thresholds(axes[6], outcomes)
    figure.set_figwidth(12)
    return figure
