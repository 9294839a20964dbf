"""Figures of the price of adaptation, and of what the rows set aside buy."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from specmmd.experiments.comparisons import readings
from specmmd.experiments.theorems import canvas, ladders
from specmmd.experiments.theorems.adaptation import MULTIPLES
from specmmd.experiments.theorems.canvas import BOUNDARY, GUIDE, PALETTE, THEORY
from specmmd.experiments.theorems.curves import (
    PERMUTATION,
    Curve,
    model_name,
    models,
    with_and_without_estimation,
)
from specmmd.experiments.theorems.fits import series
from specmmd.experiments.theorems.set_aside import POWER_AT
from specmmd.theory import rates


def plot_adaptation(outcomes: pd.DataFrame, title: str) -> Figure:
    """The size that each fixed λ needs, and the adaptive rules' price over the best of them."""
    figure, (fixed, by_size, by_kernels) = canvas.panels(title, 3)
    singles = ladders.by_size(outcomes, ladders.COMBINATIONS[0])
    sizes = np.array([ladder.best_size for ladder in singles])
    for ladder, size, colour in zip(singles, sizes, PALETTE[2:], strict=False):
        needed = ladders.crossing(ladder.powers.mean(axis=0))[:-1]
        fixed.plot(
            MULTIPLES,
            needed,
            "o-",
            color=colour,
            markersize=3.5,
            label=f"$ν ≈ 10^{{{np.log10(size):.1f}}}$",
        )
    canvas.finish(
        fixed, "Each fixed λ", xscale="log", xlabel="$λ / e_k$", ylabel="νΔ for power 0.8"
    )
    canvas.plain_ticks(fixed, MULTIPLES)
    for rule, colour in zip(ladders.COMBINATIONS, PALETTE, strict=False):
        prices = [ladder.price() for ladder in ladders.by_size(outcomes, rule)]
        canvas.draw_estimates(by_size, sizes, prices, colour, rule)
        if rule == "Bonferroni":
            shape = np.log(np.log(sizes))
            line = shape * np.mean([price(0.05).value for price in prices] / shape)
            by_size.plot(sizes, line, color=colour, label="a multiple of log log ν", **THEORY)
        several = ladders.by_kernels(outcomes, rule)
        prices = [ladder.price() for ladder in several.values()]
        apart = 0.97 if rule == "Bonferroni" else 1.03
        canvas.draw_estimates(by_kernels, apart * np.array(list(several)), prices, colour, rule)
    price = {"xscale": "log", "ylabel": "Size, over the best fixed λ's", "ylim": (0.9, 2.8)}
    for panel, subject, label in [
        (by_size, "Adapting over λ", "Size ν of the best fixed λ"),
        (by_kernels, "Adapting over kernels too", "Number of kernels"),
    ]:
        panel.axhline(1, **GUIDE)
        # A short run may have no price to draw, and a logarithmic axis needs a positive range.
        panel.update_datalim([(10**3 if panel is by_size else 1, 1)])
        canvas.finish(panel, subject, xlabel=label, **price)
    canvas.plain_ticks(by_kernels, several)
    return figure


def _draw_power(axes: Axes, outcomes: pd.DataFrame) -> None:
    for model, colour in zip(models(outcomes, "split-power"), PALETTE, strict=False):
        rows = readings(outcomes, measurement="split-power", **model)
        mark = "" if rates.is_safe(**model) else " (θβ ≤ ½)"
        label = f"θ = {model['smoothness']:g}{mark}, ν = {rows['size'].iloc[0]:,}"
        canvas.draw_means(axes, *series(rows, POWER_AT), colour, label)
    # Room above the curves for the legend.
    axis = {"ylabel": "Power", "ylim": (-0.03, 1.35), "yticks": np.linspace(0, 1, 6)}
    canvas.finish(axes, "Power against the split", xscale="log", xlabel="s / ν", **axis)


def _draw_errors(axes: Axes, outcomes: pd.DataFrame, quantity: str, title: str) -> None:
    rows = readings(outcomes, measurement="spectrum-error")
    for (frequency, part), colour in zip(rows.groupby("frequency"), PALETTE, strict=False):
        sizes, errors = series(part, f"{quantity} error at s = ")
        canvas.draw_means(axes, sizes, errors, colour, f"$λ = e_k$ at k = {frequency}")
    axes.plot(sizes, sizes**-0.5, label="1/√s", **GUIDE)
    canvas.finish(axes, title, xscale="log", yscale="log", xlabel="s", ylabel="Relative error")


def _draw_estimation(axes: list[Axes], outcomes: pd.DataFrame) -> None:
    every = sorted(models(outcomes, PERMUTATION), key=lambda model: model["smoothness"])
    for model, colour in zip(every, PALETTE[2:], strict=False):
        estimated, known = with_and_without_estimation(outcomes, model["smoothness"])
        ratios, label = estimated.ratios_to(known), model_name(**model)
        canvas.draw_estimates(axes[1], estimated.frequencies, ratios, colour, label)
    labels = {
        "xlabel": "Frequency k",
        "ylabel": "Size, over that with the true Σ",
        "ylim": (1, None),
    }
    axes[1].axhline(1.25, label="the rows set aside alone", **GUIDE)
    canvas.finish(axes[1], "The cost of estimating Σ, with s = ν/10", xscale="log", **labels)
    canvas.plain_ticks(axes[1], [2**power for power in range(1, 7)])
    estimated, known = with_and_without_estimation(outcomes, every[0]["smoothness"])
    canvas.draw_boundary(axes[0], estimated, PALETTE[0], "Estimated Σ", linestyle="-")
    canvas.draw_boundary(axes[0], known, PALETTE[1], "True Σ", rates.optimal_exponent(**every[0]))
    canvas.finish(axes[0], f"Single waves, {model_name(**every[0])}", **BOUNDARY)


def _draw_qualification(axes: Axes, outcomes: pd.DataFrame) -> None:
    rows = readings(outcomes, measurement="qualified-boundary")
    (model,) = models(rows, "qualified-boundary")
    for (tuned_for, part), colour in zip(rows.groupby("tuned_for"), PALETTE, strict=False):
        exponent = rates.optimal_exponent(model["decay"], tuned_for)
        canvas.draw_boundary(axes, Curve.read(part), colour, f"λ for {tuned_for:g}", exponent)
    title = f"Classical ξ = {rows['qualification'].iloc[0]:g}, {model_name(**model)}"
    canvas.finish(axes, title, **BOUNDARY)


def plot_set_aside(outcomes: pd.DataFrame, title: str) -> Figure:
    """Power and errors against s, and the boundaries where s or the regularizer falls short."""
    figure, axes = canvas.panels(title, 6)
    _draw_power(axes[0], outcomes)
    _draw_errors(axes[1], outcomes, "eigenvalue", "The worst eigenvalue, relative to λᵢ + λ")
    _draw_errors(axes[2], outcomes, "N2", "N₂(λ)")
    _draw_estimation(axes[3:5], outcomes)
    _draw_qualification(axes[5], outcomes)
    return figure
