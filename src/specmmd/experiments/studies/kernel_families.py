"""Searching an infinite family of kernels, which is one of the paper's open questions."""

import numpy as np
from pydantic import PositiveFloat

from specmmd._core import decisions
from specmmd._core.decisions import Statistics
from specmmd._core.types import Floats
from specmmd.experiments.methods.unsplit import Unsplit
from specmmd.experiments.units import Trial


class KernelFamily(Unsplit):
    """At one λ, the largest standardised statistic over finite and infinite families of kernels.

    Each search is repeated for every labeling, which keeps the test exact.
    """

    name = "kernel-family"

    regularization: PositiveFloat = 0.01

    @property
    def label(self) -> str:
        return "Search"

    @property
    def main_rule(self) -> str:
        return "9 bandwidths"

    def pvalues(self, trial: Trial) -> dict[str, float]:
        nine = slice(None, None, 4)
        grid = self.statistics(trial, np.logspace(-2, 2, 33).tolist(), [self.regularization], nine)
        centred = grid.values - grid.values.mean(axis=1, keepdims=True)
        standardised = centred / np.maximum(centred.std(axis=1), grid.tolerance)[:, None]
        scores, mixture = standardised[:-1], standardised[-1]
        found = {
            "1 bandwidth": scores[16],
            "3 bandwidths": scores[::16].max(axis=0),
            "9 bandwidths": scores[nine].max(axis=0),
            "continuum": continuous_maximum(scores),
            "even mixture": mixture,
            "best convex combination": convex_maximum(scores[nine]),
        }
        return {
            rule: decisions.single(Statistics(values[None], np.array([1e-9]))).pvalue
            for rule, values in found.items()
        }


def continuous_maximum(scores: Floats) -> Floats:
    """Each column's maximum between its evenly spaced points too, by a cubic spline.

    The statistic is analytic in the log of the bandwidth, so the spline follows it closely.
    """
    from scipy.interpolate import CubicSpline

    cubic, square, linear, constant = CubicSpline(np.arange(len(scores)), scores).c
    root = np.sqrt(np.maximum(square**2 - 3 * cubic * linear, 0))
    # The root of the derivative at which the piece bends downwards, in a form that allows a = 0.
    gap = root - square
    at = np.clip(np.divide(linear, gap, out=np.zeros_like(gap), where=gap != 0), 0, 1)
    peaks = ((cubic * at + square) * at + linear) * at + constant
    return np.maximum(peaks.max(axis=0), scores.max(axis=0))


def convex_maximum(scores: Floats) -> Floats:
    """Each column's largest standardised convex combination of the rows, or 0 if all are lower."""
    from scipy.optimize import nnls

    covariance = scores @ scores.T / scores.shape[1]
    factor = np.linalg.cholesky(covariance + 1e-6 * np.eye(len(scores)))
    whitened = np.linalg.solve(factor, scores).T
    return np.array([np.linalg.norm(factor.T @ nnls(factor.T, one)[0]) for one in whitened])
