"""Audits of what `compare` says beyond its p-value: the AUC's interval and the diagnoses."""

import warnings
from collections.abc import Callable
from statistics import NormalDist
from typing import Annotated, NamedTuple

import numpy as np
from numpy.random import Generator
from pydantic import PositiveInt

import specmmd
from specmmd.experiments.measurements.designs import Dataset, batches, donors, pairs, split
from specmmd.experiments.units import ALPHA, Measurement, among


class Case(NamedTuple):
    """How to draw the data, and the truth: what differs, and the best AUC if that is known."""

    draw: Callable[[Generator], Dataset]
    shifted: tuple[int, ...] = ()
    dependent: tuple[int, ...] = ()
    auc: float | None = 0.5


def _mixed(rng: Generator, *sizes: int) -> Dataset:
    """Correlated columns: normal, log-normal, counts, binary, and one with missing values."""
    rows = rng.normal(size=(sum(sizes), 6)) + rng.normal(size=(sum(sizes), 1))
    rows[:, 1] = np.exp(rows[:, 1] / 2)
    rows[:, 2] = rng.poisson(np.exp(rows[:, 2] / 2))
    rows[:, 3] = rows[:, 3] > 1
    rows[rng.random(len(rows)) < 0.2, 4] = np.nan
    return split(rows, *sizes)


def _normal(rng: Generator, dimension: int, shift: float) -> Dataset:
    return split(rng.normal(size=(400, dimension)), 200, 200).moved(shift * np.eye(dimension)[0])


def _dependent(rng: Generator) -> Dataset:
    data = _normal(rng, 10, 0)
    data.rows[200:, 1] = data.rows[200:, :2] @ [0.6, 0.8]
    return data


def _best_auc(shift: float) -> float:
    return NormalDist().cdf(shift / 2**0.5)


CASES = {
    "null": Case(lambda rng: _mixed(rng, 120, 80)),
    "null-three-groups": Case(lambda rng: _mixed(rng, 70, 50, 30)),
    "null-batches": Case(lambda rng: batches(rng, scale=20)),
    "null-pairs": Case(pairs),
    "null-16-donors": Case(donors),
    "null-8-donors": Case(lambda rng: donors(rng, each=4)),
    "shift": Case(lambda rng: _normal(rng, 3, 1), (0,), auc=_best_auc(1)),
    "shift-mixed": Case(
        lambda rng: _mixed(rng, 200, 100).moved([3, 1, 0, 0, 0, 0]), (0, 1), auc=None
    ),
    "shift-batches": Case(lambda rng: batches(rng).moved([-1, 0, 0]), (0,), auc=_best_auc(1)),
    "shift-1-of-100": Case(lambda rng: _normal(rng, 100, 0.5), (0,), auc=_best_auc(0.5)),
    "dependence": Case(_dependent, dependent=(0, 1), auc=None),
}


class Explanation(Measurement):
    """One comparison, checked against what was put into the data."""

    name = "compare-audit"
    tolerance = 1e-3

    case: Annotated[str, among("case", CASES)]
    resamples: PositiveInt = 199

    def measure(self, rng: Generator) -> dict[str, float]:
        case = CASES[self.case]
        rows, groups, strata, clusters = case.draw(rng)
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            found = specmmd.compare(
                rows,
                by=groups,
                strata=strata,
                clusters=clusters,
                n_resamples=self.resamples,
                rng=rng,
            )
        named = set(found.columns.index[found.columns["pvalue"] <= ALPHA])
        said = {(int(pair["first"]), int(pair["second"])) for pair in found.to_dict()["dependence"]}
        values = {
            "rejected": found.pvalue <= ALPHA,
            "AUC": round(found.auc, 3),
            "a wrong column": bool(named - set(case.shifted)),
            "a wrong pair": bool(said - {case.dependent}),
        }
        if case.auc is not None:
            values["covered"] = found.auc_interval[0] <= case.auc <= found.auc_interval[1]
        if case.shifted:
            ways = found.columns.loc[list(case.shifted), "difference"]
            values["the right columns"] = named >= set(case.shifted)
            values["called spread"] = bool(ways.str.contains("spread").any())
        if case.dependent:
            values["the right pair"] = case.dependent in said
        return values
