"""The published numbers, the level of each rule, and the size of each flaw in the record."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from specmmd.experiments.comparisons import decisions, gain, gap, rows_of
from specmmd.experiments.intervals import Estimate, across, independent, rate, wilson
from specmmd.experiments.paper_claims import JOURNAL, MMDAGG, SHOWALTER
from specmmd.experiments.published import PUBLISHED, Published
from specmmd.experiments.units import ALPHA
from specmmd.experiments.verdicts import NEGLIGIBLE, Claim

_PAIRED = "paired difference in power"


def _minus_published(outcomes: pd.DataFrame, number: Published) -> Estimate:
    ours = rate(decisions(outcomes, number.conditions))
    return independent(ours, partial(wilson, number.power, number.repetitions))


def _largest_error(outcomes: pd.DataFrame, **conditions: Any) -> Estimate:
    return across(max, list(map(rate, rows_of(outcomes, conditions)["rejected"])))


def _numbers() -> Iterator[Claim]:
    for number in PUBLISHED:
        remark = f"; {number.difference}" if number.difference else ""
        yield Claim(
            number.experiment,
            "number",
            f"{number.description} ({number.source}{remark})",
            "our power minus the published",
            partial(_minus_published, number=number),
            holds_within=NEGLIGIBLE,
            published=number.power,
            comparable=not number.difference,
        )


def _levels() -> Iterator[Claim]:
    for rule, name in [
        ("as-published", "The rule of the authors' scripts, at B = 60,"),
        ("bonferroni", "The paper's Bonferroni rule"),
        ("fuse", "Our fuse rule"),
    ]:
        # The as-published rule reads 60 permutations whatever B is, so one B covers it.
        once: dict[str, Any] = {"resamples": 60} if rule == "as-published" else {}
        yield Claim(
            "level-audit",
            "level",
            f"{name} keeps the level 0.05",
            "largest type-I error of any cell",
            partial(_largest_error, rule=rule, **once),
            holds_within=(-math.inf, 2 * ALPHA),
            refuted_outside=(-math.inf, ALPHA),
        )


def _measured(experiment: str, statement: str, quantity: str, estimate: Any) -> Claim:
    return Claim(experiment, "measurement", statement, quantity, estimate)


def _flaws() -> Iterator[Claim]:
    for figure in ("figure-1a", "figure-1b", "figure-2a"):
        common = {**SHOWALTER, "kernel": "gaussian", "bandwidth": 1}
        for rule in ("as-published", "fuse"):
            yield _measured(
                figure,
                f"Power that the {rule} rule adds to Bonferroni's (Gaussian, median bandwidth)",
                _PAIRED,
                partial(gain, first={"rule": rule}, second={"rule": "bonferroni"}, **common),
            )
    for flaw, change, method, name, dimension, levels in [
        ("shared-stream", "One random stream for both samples", MMDAGG, "MMDAgg", 1, (3, 4, 6)),
        ("shared-stream", "One random stream for both samples", MMDAGG, "MMDAgg", 2, (2, 3)),
        ("positive-signs", "Making every sign +1", MMDAGG, "MMDAgg", 2, (2, 3)),
        ("positive-signs", "Making every sign +1", SHOWALTER, "Showalter", 2, (2, 3)),
    ]:
        for level in levels:
            cell = {**method, "kernel": "gaussian", "dimension": dimension, "perturbations": level}
            yield _measured(
                "sampler-flaws",
                f"{change}: effect on {name} (Gaussian, d = {dimension}, p = {level})",
                "difference in power, on independent samples",
                partial(gap, first={"flaw": flaw}, second={"flaw": "none"}, **cell),
            )
    for kernel, plotted, named in [
        ("gaussian", "decreasing", "centred"),
        ("laplace", "increasing", "decreasing"),
    ]:
        yield _measured(
            "mnist-weights",
            f"MMDAgg's weights as plotted against as named ({kernel.capitalize()})",
            _PAIRED,
            partial(gain, first={"weights": plotted}, second={"weights": named}, kernel=kernel),
        )


def _further() -> Iterator[Claim]:
    for experiment in JOURNAL:
        for method, name in [("energy", "energy"), ("ks", "Kolmogorov–Smirnov")]:
            statement = f"The regularized test against the {name} test"
            estimate = partial(gain, first=SHOWALTER, second={"method": method})
            yield _measured(experiment, statement, _PAIRED, estimate)
    for size in (50, 100, 200):
        estimate = partial(gain, first={"split_size": size}, second={"split_size": 20}, size=500)
        yield _measured(
            "split-size", f"s = {size} against s = 20, at N = M = 500", _PAIRED, estimate
        )


CLAIMS = (*_levels(), *_flaws(), *_further(), *_numbers())
