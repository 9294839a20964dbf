"""The published numbers, the level of each rule, and the size of each flaw in the record."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import pandas as pd

from specmmd.experiments.comparisons import Conditions, decisions, gain, gap, rows_of
from specmmd.experiments.intervals import Estimate, across, independent, rate, wilson
from specmmd.experiments.paper_claims import MMDAGG, SHOWALTER
from specmmd.experiments.published import PUBLISHED, Published
from specmmd.experiments.units import ALPHA
from specmmd.experiments.verdicts import NEGLIGIBLE, Claim

_JOURNAL = [
    "gaussian-shift",
    "gaussian-scale",
    "cauchy",
    "von-mises-fisher",
    "watson",
    "sample-size",
]
_PAIRED = "paired difference in power"


def _minus_published(outcomes: pd.DataFrame, number: Published) -> Estimate:
    ours = rate(decisions(outcomes, number.conditions))
    return independent(ours, partial(wilson, number.power, number.repetitions))


def _largest_error(outcomes: pd.DataFrame, **conditions: Any) -> Estimate:
    return across(max, list(map(rate, rows_of(outcomes, conditions)["rejected"])))


def _gain_off_the_null(outcomes: pd.DataFrame, first: Conditions, second: Conditions) -> Estimate:
    for column, null in [("shift", 0), ("scale", 1)]:
        if column in outcomes:
            outcomes = outcomes[outcomes[column] != null]
    return gain(outcomes, first, second)


def _numbers() -> Iterator[Claim]:
    # A number that one source carried over from the other, or that two figures show, counts once.
    copies: dict[str, list[Published]] = {}
    for number in PUBLISHED:
        copies.setdefault(repr((number.conditions, number.power)), []).append(number)
    for group in copies.values():
        number, sources = group[0], " and ".join(dict.fromkeys(copy.source for copy in group))
        remark = f"; {number.difference}" if number.difference else ""
        yield Claim(
            number.experiment,
            "number",
            f"{number.description} ({sources}{remark})",
            "our power minus the published",
            partial(_minus_published, number=number),
            holds_within=NEGLIGIBLE,
            published=number.power,
            comparable=not number.difference,
        )


def _levels() -> Iterator[Claim]:
    rules: dict[str, Conditions] = {
        "The rule of the authors' scripts, at B = 60,": {"rule": "as-published", "resamples": 60},
        "The paper's Bonferroni rule": {"rule": "bonferroni"},
        "Our fuse rule": {"rule": "fuse"},
    }
    quantity = "largest type-I error of any cell"
    for name, conditions in rules.items():
        yield Claim(
            "level-audit",
            "level",
            f"{name} keeps the level 0.05",
            f"{quantity}; the interval must reach down to 0.05 and stay below 0.10",
            partial(_largest_error, **conditions),
            holds_within=(-math.inf, 2 * ALPHA),
            refuted_outside=(-math.inf, ALPHA),
        )
    for resamples in (250, 1999):
        estimate = partial(_largest_error, rule="as-published", resamples=resamples)
        statement = f"The rule of the authors' scripts, at B = {resamples}"
        yield _measured("level-audit", statement, quantity, estimate)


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
    """Comparisons for which the first version's text makes no claim, so there is no verdict."""
    gaussian = {**SHOWALTER, "kernel": "gaussian", "resamples": 250}
    rivals: dict[str, Conditions] = {
        "MMDAgg (our Gaussian collection)": {"method": "mmdagg", "kernel": "gaussian"},
        "the energy test": {"method": "energy"},
        "the Kolmogorov–Smirnov test": {"method": "ks"},
    }
    name, rival = next(iter(rivals.items()))
    estimate = partial(gain, first={**gaussian, "bandwidth": 1, "split_size": 50}, second=rival)
    statement = f"Showalter at the median bandwidth, by Bonferroni, against {name}"
    yield _measured("figure-2b", statement, _PAIRED, estimate)
    adaptive = {**gaussian, "bandwidth": "adaptive", "split_size": 20}
    for experiment, (name, rival) in product(_JOURNAL, rivals.items()):
        yield _measured(
            experiment,
            f"Adaptive Showalter, by our fuse rule, against {name}",
            f"{_PAIRED}, over the cells where P and Q differ",
            partial(_gain_off_the_null, first=adaptive, second=rival),
        )
    for size in (50, 100, 200):
        estimate = partial(gain, first={"split_size": size}, second={"split_size": 20}, size=500)
        yield _measured(
            "split-size", f"s = {size} against s = 20, at N = M = 500", _PAIRED, estimate
        )


CLAIMS = (*_levels(), *_flaws(), *_further(), *_numbers())
