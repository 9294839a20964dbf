"""Figures of the two worked examples."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from specmmd.experiments.comparisons import readings
from specmmd.experiments.intervals import mean
from specmmd.experiments.theorems import canvas
from specmmd.experiments.theorems.canvas import COLOURS, GUIDE, PALETTE, POWER_AXIS
from specmmd.experiments.theorems.examples import Ripple
from specmmd.experiments.units import ALPHA
from specmmd.regularizers import showalter
from specmmd.theory import trials

_SHOWN = 8


def _draw_tests(axes: Axes, outcomes: pd.DataFrame, across: str) -> None:
    for test, colour in [("MMD", COLOURS["mmd"]), ("regularized", COLOURS["showalter"])]:
        rows = readings(outcomes, quantity=test).sort_values(across)
        canvas.draw_estimates(axes, rows[across], list(map(mean, rows["values"])), colour, test)
    axes.axhline(ALPHA, label=f"level {ALPHA}", **GUIDE)


def plot_introduction(outcomes: pd.DataFrame, title: str) -> Figure:
    """A ripple, the weight that each statistic gives it, and the power that follows."""
    figure, (densities, weights, power) = canvas.panels(title, 3)
    wave = Ripple(frequency=_SHOWN, amplitude=outcomes["amplitude"].iloc[0]).wave()
    places = np.linspace(0, 1, 400)
    ripple = np.sqrt(2 * wave.separation) * np.cos(2 * np.pi * _SHOWN * places)
    densities.plot(places, 1 + ripple, color="k", linewidth=1.2, label="P")
    densities.plot(places, 1 - ripple, color=PALETTE[4], linewidth=1.2, label="Q")
    subject = f"Two densities that differ at frequency {_SHOWN}"
    canvas.finish(densities, subject, xlabel="x", ylabel="Density", ylim=(0, 2.1))
    frequencies = np.arange(1, outcomes["frequency"].max() + 1)
    for regularizer, level, colour, label in [
        (None, 0, COLOURS["mmd"], "MMD"),
        (showalter, 0.05, PALETTE[5], "regularized, λ = 0.05"),
        (showalter, 0.005, COLOURS["showalter"], "regularized, λ = 0.005"),
    ]:
        shown = trials.weights(wave.circle, regularizer, level)[frequencies - 1]
        weights.plot(frequencies, shown, "o-", color=colour, markersize=3.5, label=label)
    canvas.finish(
        weights,
        "What each frequency counts for",
        xlabel="Frequency",
        ylabel="Weight",
        ylim=(0, 1.4),
    )
    _draw_tests(power, outcomes, "frequency")
    subject = f"How often it is found, with {outcomes['size'].iloc[0] // 2} points each"
    canvas.finish(power, subject, xlabel="Frequency", **POWER_AXIS)
    return figure


def plot_strings(outcomes: pd.DataFrame, title: str) -> Figure:
    figure, (axes,) = canvas.panels(title, 1, columns=1)
    _draw_tests(axes, outcomes, "repeat")
    subject = f"{outcomes['size'].iloc[0]} strings in each sample; bars are 95% intervals"
    canvas.finish(axes, subject, xlabel="Chance that a letter is copied", **POWER_AXIS)
    return figure
