"""Tables that the theory notebooks derive from their outcomes."""

from typing import Any

import numpy as np
import pandas as pd

from specmmd.experiments.intervals import Estimate
from specmmd.experiments.theorems import ladders
from specmmd.experiments.theorems.boundaries import regularizer_of
from specmmd.experiments.theorems.curves import (
    NAMES,
    ORACLE,
    bound_at,
    boundaries,
    in_theory,
    model_name,
    models,
)
from specmmd.experiments.theorems.fits import slope
from specmmd.theory import Alternative, Circle, trials
from specmmd.theory.limit import limiting_product


def _text(estimate: Estimate, digits: int = 3) -> str:
    value, low, high = (f"{number:.{digits}f}" for number in estimate(0.05))
    return f"{value} ({low} to {high})"


def _limiting_exponent(statistic: str, frequencies: Any, decay: float, smoothness: float) -> float:
    """The oracle test's exponent over these waves, from its statistic's limiting distribution."""
    points = []
    for frequency in map(int, frequencies):
        circle = Circle.polynomial(decay, 8 * frequency)
        separation = Alternative.on_edge(circle, frequency, smoothness).separation
        weights = trials.weights(circle, regularizer_of(statistic), circle.eigenvalue(frequency))
        points.append((separation, limiting_product(weights, frequency) / separation))
    return round(float(1 / slope(*np.log(points).T)), 3)


def exponent_table(outcomes: pd.DataFrame, measurement: str) -> pd.DataFrame:
    """Each exponent in theory and as fitted, and the limit for these waves and for finer ones."""
    rows = {
        (model_name(**model), NAMES[statistic]): {
            "theory": round(in_theory(statistic, **model), 3),
            "fitted": _text(curve.exponent()),
            "limit": _limiting_exponent(statistic, curve.frequencies, **model),
            "limit, k = 256 to 512": _limiting_exponent(statistic, [256, 512], **model),
            "decades of ν": round(curve.decades()(0.05).value, 1),
        }
        for model in models(outcomes, measurement)
        for statistic, curve in boundaries(outcomes, measurement, **model).items()
    }
    return pd.DataFrame.from_dict(rows, orient="index")


def bound_table(outcomes: pd.DataFrame) -> pd.DataFrame:
    """The range of ratios to the lower bound: of sizes at one Δ, and of separations at one ν."""
    rows = {}
    for model in models(outcomes, ORACLE):
        for statistic, curve in boundaries(outcomes, ORACLE, **model).items():
            sizes = curve.sizes.mean(axis=0)
            ratios = {"ν over the bound's": sizes - curve.bound(**model).sizes[0]}
            if statistic != "mmd":
                separations = np.linspace(curve.separations[0], curve.separations[-1] - 1.2, 100)
                least = [bound_at(**model, separation=one) for one in separations]
                ratios["Δ over the bound's"] = curve.separations - np.interp(
                    sizes, least, separations, left=np.nan, right=np.nan
                )
            rows[model_name(**model), NAMES[statistic]] = {
                name: f"{10 ** logs.min():,.1f} to {10 ** logs.max():,.1f}"
                for name, logs in ratios.items()
            }
    return pd.DataFrame.from_dict(rows, orient="index").fillna("")


def price_table(outcomes: pd.DataFrame) -> pd.DataFrame:
    """The size that each adaptive rule needs, over that of the best fixed λ."""
    columns = {}
    for rule in ladders.COMBINATIONS:
        found = [("growing ν", 1, ladder) for ladder in ladders.by_size(outcomes, rule)]
        found += [("more kernels", *pair) for pair in ladders.by_kernels(outcomes, rule).items()]
        columns["series"], columns["kernels"], _ = zip(*found, strict=True)
        columns["ν of the best fixed λ"] = tuple(f"{one.best_size:,.0f}" for *_, one in found)
        columns[rule] = tuple(_text(one.price(), 2) for *_, one in found)
    return pd.DataFrame(columns)
