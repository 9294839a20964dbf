"""Our own targets for the pooled test and `compare`, and evidence on the open questions."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pandas as pd

from specmmd.experiments.comparisons import decisions, gain, reading, readings
from specmmd.experiments.extension.explanations import CASES
from specmmd.experiments.extension.summaries import (
    PACKAGE_REPETITIONS,
    PACKAGES,
    feature_exponent,
    named,
)
from specmmd.experiments.intervals import (
    Estimate,
    across,
    independent,
    magnitude,
    paired,
    rate,
    wilson,
)
from specmmd.experiments.theorems.curves import Curve
from specmmd.experiments.units import ALPHA
from specmmd.experiments.verdicts import MARGIN, NEGLIGIBLE, POSITIVE, Claim, NotRunError, Range
from specmmd.theory import rates

_POOLED = {"method": "pooled"}
_PEERS = {"mmdfuse": "MMD-FUSE", "mmdagg": "MMDAgg"}
_OTHERS = {"spectral": "the paper's test", "mmd": "MMD", "energy": "energy", **_PEERS}
_OTHERS["boosted-trees"] = "boosted trees"
_PAIRED = "paired difference in power, over all its problems"
_RARE = "largest rate of any case; the interval must reach down to 0.05 and stay below 0.10"


def _claim(
    experiment: str,
    statement: str,
    quantity: str,
    estimate: Callable[..., Estimate],
    holds_within: Range | None = None,
    **arguments: Any,
) -> Claim:
    bound = partial(estimate, **arguments)
    if quantity == _RARE:
        ranges = (-math.inf, 2 * ALPHA), (-math.inf, ALPHA)
        return Claim(experiment, "extension", statement, quantity, bound, *ranges)
    return Claim(experiment, "extension", statement, quantity, bound, holds_within)


def _mean_power(outcomes: pd.DataFrame) -> Estimate:
    return rate(decisions(outcomes, _POOLED))


def _worst_gap(outcomes: pd.DataFrame) -> Estimate:
    ours = named(outcomes, **_POOLED).set_index("name")["rejected"]
    theirs = named(outcomes, method=list(_PEERS))
    if not theirs["name"].isin(ours.index).all() or not ours.index.is_unique:
        raise NotRunError("the methods were not run on the same problems")
    return across(min, list(map(paired, ours[theirs["name"]], theirs["rejected"])))


def _from_the_package(outcomes: pd.DataFrame, method: str) -> list[Estimate]:
    rows = named(outcomes, method=method)
    if set(rows["name"]) != set(PACKAGES.index):
        raise NotRunError("the experiment does not have the twelve problems")
    return [
        independent(rate(rejected), partial(wilson, PACKAGES.at[name, method], PACKAGE_REPETITIONS))
        for name, rejected in zip(rows["name"], rows["rejected"], strict=True)
    ]


def _mean_from_the_package(outcomes: pd.DataFrame, method: str) -> Estimate:
    trials = PACKAGE_REPETITIONS * len(_from_the_package(outcomes, method))
    ours = rate(decisions(outcomes, {"method": method}))
    return independent(ours, partial(wilson, PACKAGES[method].mean(), trials))


def _farthest_from_the_package(outcomes: pd.DataFrame, method: str) -> Estimate:
    return across(max, list(map(magnitude, _from_the_package(outcomes, method))))


def _extreme(outcomes: pd.DataFrame, pick: Any, what: str, **conditions: Any) -> Estimate:
    return across(pick, list(map(rate, readings(outcomes, quantity=what, **conditions)["values"])))


def _lead(outcomes: pd.DataFrame, first: str, second: str, case: str) -> Estimate:
    return paired(*(reading(outcomes, case=case, quantity=side) for side in (first, second)))


def _pooled_exponent(outcomes: pd.DataFrame) -> Estimate:
    return Curve.read(outcomes, measurement="pooled-boundary").exponent()


def _power() -> Iterator[Claim]:
    for least in (0.6, 0.65):
        statement = f"The pooled test's mean power on the twelve problems is at least {least:.2f}"
        yield _claim("pooled-power", statement, "mean power", _mean_power, (least, math.inf))
    for experiment in ("pooled-power", "pooled-more"):
        statement = "On no problem is the pooled test 0.10 behind MMD-FUSE or MMDAgg"
        quantity = "least paired difference in power"
        yield _claim(experiment, statement, quantity, _worst_gap, (-MARGIN, math.inf))
        for method, label in _OTHERS.items():
            sides: Any = {"first": _POOLED, "second": {"method": method}}
            statement = f"The pooled test beats {label} on average"
            yield _claim(experiment, statement, _PAIRED, gain, POSITIVE, **sides)
    for method, label in _PEERS.items():
        claim = partial(_claim, "pooled-power", method=method)
        statement = f"Our {label} has the mean power of its authors' package"
        yield claim(
            statement, "ours minus theirs, within ±0.10", _mean_from_the_package, NEGLIGIBLE
        )
        statement = f"Our {label} against its authors' package, on the worst problem"
        yield claim(statement, "largest absolute difference in power", _farthest_from_the_package)


def _designs() -> Iterator[Claim]:
    level = partial(_claim, "pooled-level", estimate=_extreme, what="rejected")
    yield level("The pooled test keeps the level 0.05", _RARE, pick=max, ignore_design=False)
    statement = "With batches or donors ignored, it rejects a true null almost always"
    quantity = "least rate of any case, above 0.9"
    yield level(statement, quantity, holds_within=(0.9, math.inf), pick=min, ignore_design=True)
    yield _claim(
        "pooled-designs",
        "An effect of 0.6 along, across or against a batch shift is found 80% of the time",
        "least power",
        _extreme,
        (0.8, math.inf),
        pick=min,
        what="declared",
        case=["along", "across", "against"],
    )
    sides: Any = {"first": "declared", "second": "ignored", "case": "pairs"}
    statement, quantity = "Pairing beats ignoring the pairs", "paired difference in power"
    yield _claim("pooled-designs", statement, quantity, _lead, POSITIVE, **sides)


def _open_questions() -> Iterator[Claim]:
    for size in (20, 50, 100):
        first, second = ({"method": name, "split_size": size} for name in ("unsplit", "spectral"))
        statement = f"No splitting against splitting, with a covariance sample of {size}"
        yield _claim("no-splitting", statement, _PAIRED, gain, first=first, second=second)
    for case in ("correlated-10d", "blobs"):
        for way, label in [("nystrom", "Nyström"), ("fourier", "Fourier")]:
            sides: Any = {"first": f"{way} 128", "second": "exact", "case": case}
            statement = f"128 {label} features against the exact statistic, on {case}"
            yield _claim("approximations", statement, "paired difference in power", _lead, **sides)
    for rule in ("continuum", "best convex combination", "even mixture", "1 bandwidth"):
        sides = {"first": {"rule": rule}, "second": {"rule": "9 bandwidths"}}
        statement = f"{rule.capitalize()} against a grid of 9 bandwidths"
        yield _claim("kernel-families", statement, _PAIRED, gain, **sides)
    optimal, plain = rates.optimal_exponent(2, 0.5), rates.mmd_exponent(0.5)
    exponent = partial(_claim, "extension-rates", quantity=f"exponent; the optimal is {optimal}")
    statement = f"The pooled test's separation falls faster than MMD's, at {plain}"
    yield exponent(statement, estimate=_pooled_exponent, holds_within=(-math.inf, plain))
    yield exponent(
        "In the last decade, with all features", estimate=feature_exponent, approximation="exact"
    )
    for way, label, counts in [
        ("nystrom", "Nyström", (16, 128)),
        ("fourier", "Fourier", (256, 4096)),
    ]:
        for count in counts:
            statement = f"In the last decade, with {count:,} {label} features"
            yield exponent(statement, estimate=feature_exponent, approximation=way, features=count)


def _explanations() -> Iterator[Claim]:
    claim = partial(_claim, "compare-audit", estimate=_extreme)
    for what, statement in [
        ("a wrong column", "A column that does not differ is named in at most 5% of runs"),
        ("a wrong pair", "A dependence that does not differ is named in at most 5% of runs"),
        ("called spread", "A pure shift is called a change of spread in at most 5% of runs"),
    ]:
        yield claim(statement, _RARE, pick=max, what=what)
    nulls = [name for name in CASES if name.startswith("null")]
    for statement, cases in [
        ("Under the null, the AUC's interval covers 0.5", nulls),
        ("For a shift among three columns, it covers the best AUC", ["shift", "shift-batches"]),
    ]:
        ranges: Any = {"holds_within": (0.9, math.inf), "what": "covered", "case": cases}
        yield claim(f"{statement} 90% of the time", "least coverage", pick=min, **ranges)
    sparse = partial(claim, pick=min, case="shift-1-of-100")
    yield sparse(
        "For a shift in 1 of 100 columns, it covers the best AUC", "coverage", what="covered"
    )
    statement = "One column of 100, shifted by 0.5, is found 80% of the time"
    yield sparse(statement, "power", holds_within=(0.8, math.inf), what="rejected")


CLAIMS = (*_power(), *_designs(), *_open_questions(), *_explanations())
