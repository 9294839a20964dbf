"""The empirical claims in the words of the paper's first version, each turned into a quantity.

Unless it says otherwise, a claim is about Showalter's regularizer under the main rule, with power
averaged over the experiment's levels of difficulty.
"""

import math
from collections.abc import Iterator
from functools import partial
from statistics import median_low
from typing import Any

import pandas as pd

from specmmd.experiments.comparisons import Conditions, decisions, gain, gap, rows_of
from specmmd.experiments.intervals import Estimate, across, magnitude, paired, rate
from specmmd.experiments.units import ALPHA
from specmmd.experiments.verdicts import MARGIN, NEGLIGIBLE, POSITIVE, Claim

SHOWALTER: Conditions = {"method": "spectral", "regularizer": "showalter"}
MMDAGG: Conditions = {"method": ["mmdagg", "mmdagg-powers"]}
_KERNELS = ("gaussian", "laplace")
_NEAR_MEDIAN = (0.5, 1, 2)
_DIFFERENCE = "paired difference in power"


def _claim(experiment: str, statement: str, quantity: str, estimate: Any, **options: Any) -> Claim:
    return Claim(
        experiment, "words", statement, quantity, estimate, **{"holds_within": POSITIVE, **options}
    )


def _multiple(factor: float | str) -> Conditions:
    return {**SHOWALTER, "bandwidth": factor, "relative": True, "split_size": 50, "resamples": 250}


def _best_against(outcomes: pd.DataFrame, rival: Conditions, **common: Any) -> Estimate:
    return across(max, [gain(outcomes, _multiple(f), rival, **common) for f in _NEAR_MEDIAN])


def _largest_gap_between_regularizers(outcomes: pd.DataFrame) -> Estimate:
    sides = [rows_of(outcomes, {"regularizer": name}) for name in ("tikhonov", "showalter")]
    pairs = zip(*(side["rejected"] for side in sides), strict=False)
    return across(max, [magnitude(paired(*pair)) for pair in pairs])


def _every_bandwidth(outcomes: pd.DataFrame) -> list[Conditions]:
    choices = rows_of(outcomes, SHOWALTER)[["bandwidth", "relative"]].drop_duplicates()
    return [{**SHOWALTER, **choice} for choice in choices.to_dict("records")]


def _near_median_against_all(outcomes: pd.DataFrame, kernel: str) -> Estimate:
    rivals = _every_bandwidth(outcomes)
    return across(min, [_best_against(outcomes, rival, kernel=kernel) for rival in rivals])


def _typical_against_mmdagg(outcomes: pd.DataFrame, **common: Any) -> Estimate:
    gains = [gain(outcomes, choice, MMDAGG, **common) for choice in _every_bandwidth(outcomes)]
    return across(median_low, gains)


def _typical_power(outcomes: pd.DataFrame, **common: Any) -> Estimate:
    choices = _every_bandwidth(outcomes)
    return across(median_low, [rate(decisions(outcomes, {**one, **common})) for one in choices])


def _adaptive_against_best(outcomes: pd.DataFrame, resamples: int, **common: Any) -> Estimate:
    adaptive = {**_multiple("adaptive"), "resamples": resamples}
    return across(min, [gain(outcomes, adaptive, _multiple(f), **common) for f in _NEAR_MEDIAN])


def _balanced_against(outcomes: pd.DataFrame, sizes: list[int], problem: str) -> Estimate:
    common = {**SHOWALTER, "problem": problem}
    return across(min, [gap(outcomes, {"size": 500}, {"size": size}, **common) for size in sizes])


def _against_mmdagg() -> Iterator[Claim]:
    quantity = f"{_DIFFERENCE}, at the best of the three bandwidths"
    hard_cases: dict[str, tuple[str, Conditions]] = {
        "figure-1a": ("p = 4 to 6", {"perturbations": [4, 5, 6]}),
        "figure-1b": ("p = 3", {"perturbations": 3}),
        "figure-2a": ("Q4 and Q5", {"subset": [4, 5]}),
    }
    for figure, (hard, levels) in hard_cases.items():
        for kernel in _KERNELS:
            statement = f"The regularized test beats MMDAgg ({kernel.capitalize()})"
            overall = partial(_best_against, rival=MMDAGG, kernel=kernel)
            yield _claim(figure, statement, quantity, overall)
            statement += f" in the hard cases, {hard}"
            yield _claim(figure, statement, quantity, partial(overall, **levels))
    for figure in ("figure-1a", "figure-1b"):
        statement = "Tikhonov and Showalter perform alike"
        largest = "largest paired difference in any cell"
        estimate = _largest_gap_between_regularizers
        yield _claim(figure, statement, largest, estimate, holds_within=NEGLIGIBLE)


def _about_bandwidths() -> Iterator[Claim]:
    on_uniform = [
        ("gaussian", "does better at small bandwidths than at large ones", 0.01, 100),
        ("laplace", "suffers from too small a bandwidth", 1, 0.01),
        ("laplace", "suffers from too large a bandwidth", 1, 100),
    ]
    on_mnist = [
        (k, "does better at large bandwidths than at small ones", 100, 0.01) for k in _KERNELS
    ]
    figures: list[tuple[str, Any, Conditions]] = [
        ("figure-3a", on_uniform, {"perturbations": 6}),
        ("figure-3b", on_uniform, {"perturbations": 3}),
        ("figure-3c", on_mnist, {"subset": 5}),
    ]
    for figure, trends, hardest in figures:
        for kernel, trend, better, worse in trends:
            yield _claim(
                figure,
                f"The {kernel.capitalize()} kernel {trend}",
                f"{_DIFFERENCE}, {better} against {worse} times the median",
                partial(gain, first=_multiple(better), second=_multiple(worse), kernel=kernel),
            )
        for kernel in _KERNELS:
            name = kernel.capitalize()
            yield _claim(
                figure,
                f"One of ½, 1 and 2 times the median always does well ({name})",
                "best of the three minus best of all; above −0.10 counts as well",
                partial(_near_median_against_all, kernel=kernel),
                holds_within=(-MARGIN, math.inf),
            )
            yield _claim(
                figure,
                f"At the hardest level, most bandwidths keep a non-trivial power ({name})",
                "median power over the bandwidths; above 0.05 counts",
                partial(_typical_power, kernel=kernel, **hardest),
                holds_within=(ALPHA, math.inf),
            )
            yield _claim(
                figure,
                f"At the hardest level, most bandwidths beat MMDAgg ({name})",
                f"median {_DIFFERENCE} over the bandwidths",
                partial(_typical_against_mmdagg, kernel=kernel, **hardest),
            )


def _about_adaptation() -> Iterator[Claim]:
    variants: list[tuple[str, Conditions]] = [
        ("d = 1, fuse against Bonferroni", {"dimension": 1, "resamples": 250}),
        ("d = 2, fuse against Bonferroni", {"dimension": 2, "resamples": 250}),
        ("d = 1, both by Bonferroni", {"dimension": 1, "resamples": 1999}),
        ("d = 1, both by fuse", {"dimension": 1, "resamples": 250, "rule": "fuse"}),
        ("d = 2, both by fuse", {"dimension": 2, "resamples": 250, "rule": "fuse"}),
    ]
    for rules, conditions in variants:
        yield _claim(
            "figure-4",
            f"Adapting over the bandwidth beats fixing it ({rules})",
            f"{_DIFFERENCE}, against the best of the three bandwidths",
            partial(_adaptive_against_best, **conditions),
        )


def _about_balance() -> Iterator[Claim]:
    for problem, name in [("perturbed-uniform", "perturbed uniform"), ("mnist", "MNIST")]:
        for rivals, sizes in [("100:900", [100]), ("every other split", [100, 200, 300, 400])]:
            yield _claim(
                "figure-5",
                f"N = M beats {rivals} ({name})",
                "difference in power, on independent samples",
                partial(_balanced_against, sizes=sizes, problem=problem),
            )


CLAIMS = (*_against_mmdagg(), *_about_bandwidths(), *_about_adaptation(), *_about_balance())
