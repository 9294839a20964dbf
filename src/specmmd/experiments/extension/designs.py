"""The pooled test's level on awkward nulls, and its power under each design."""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.random import Generator
from pydantic import PositiveInt

import specmmd
from specmmd._core.types import Array
from specmmd.experiments.units import ALPHA, Measurement, among


class Study(NamedTuple):
    """Stacked rows, each one's group, and the design."""

    rows: Array
    groups: Array
    strata: Array | None = None
    clusters: Array | None = None

    def undeclared(self) -> "Study":
        return Study(self.rows, self.groups)

    def moved(self, effect: Any) -> "Study":
        """With the effect added to the last group."""
        last = self.groups == self.groups.max()
        return self._replace(rows=self.rows + np.outer(last, effect))

    def pvalue(self, rng: Generator, resamples: int, n_landmarks: int | None = None) -> float:
        order = np.argsort(self.groups, kind="stable")
        x, y, *more = np.split(self.rows[order], np.cumsum(np.bincount(self.groups))[:-1])
        strata, clusters = (None if labels is None else labels[order] for labels in self[2:])
        options: Any = {"n_resamples": resamples, "n_landmarks": n_landmarks, "rng": rng}
        return specmmd.pooled_test(x, y, *more, strata=strata, clusters=clusters, **options).pvalue


def split(rows: Array, *sizes: int) -> Study:
    return Study(rows, np.repeat(np.arange(len(sizes)), sizes))


def batches(rng: Generator, scale: int = 40) -> Study:
    """Two batches, split 4:1 and 1:4, and 3 standard deviations apart on the first coordinate."""
    counts = scale * np.array([4, 1, 1, 4])
    groups, strata = np.repeat([0, 0, 1, 1], counts), np.repeat([0, 1, 0, 1], counts)
    return Study(rng.normal(size=(counts.sum(), 3)) + np.outer(strata, [3, 0, 0]), groups, strata)


def donors(rng: Generator, each: int = 8, largest: int = 20) -> Study:
    """Donors of unequal size, who differ twice as much as the cells of one donor do."""
    clusters = np.repeat(np.arange(2 * each), rng.integers(3, largest + 1, 2 * each))
    rows = rng.normal(size=(2 * each, 3))[clusters] + rng.normal(0, 0.5, (len(clusters), 3))
    return Study(rows, clusters // each, clusters=clusters)


def donors_in_batches(rng: Generator) -> Study:
    """Nine donors a group, in two batches that hold them 6:3 and 3:6."""
    study = donors(rng, each=9, largest=14)
    strata = np.repeat([0, 1, 0, 1], [6, 3, 3, 6])[study.clusters]
    return study._replace(rows=study.rows + np.outer(strata, [4, 0, 0]), strata=strata)


def pairs(rng: Generator, count: int = 40) -> Study:
    """Subjects measured twice, who differ three times as much as their two measurements."""
    strata = np.tile(np.arange(count), 2)
    rows = rng.normal(scale=3, size=(count, 3))[strata] + rng.normal(size=(2 * count, 3))
    return Study(rows, np.repeat([0, 1], count), strata)


NULLS: dict[str, Callable[[Generator], Study]] = {
    "continuous": lambda rng: split(rng.normal(size=(70, 3)), 40, 30),
    "tied": lambda rng: split(rng.normal(size=(70, 2)).round(), 40, 30),
    "binary": lambda rng: split(rng.random((70, 4)) < 0.2, 40, 30),
    "heavy-tailed": lambda rng: split(rng.standard_cauchy((70, 3)) ** 3, 55, 15),
    "500-columns": lambda rng: split(rng.normal(size=(20, 500)), 12, 8),
    "5-against-5000": lambda rng: split(rng.normal(size=(5005, 1)).round(1), 5, 5000),
    "binned-coprime": lambda rng: split(rng.exponential(size=(3504, 3)), 2003, 1501),
    "five-groups": lambda rng: split(rng.normal(size=(80, 3)), 40, 20, 10, 7, 3),
    "batches": lambda rng: batches(rng, scale=10),
    "binned-batches": lambda rng: batches(rng, scale=251),
    "donors": donors,
    "donors-in-batches": donors_in_batches,
    "pairs": pairs,
    "binned-pairs": lambda rng: pairs(rng, count=1201),
}
EFFECTS: dict[str, Callable[[Generator], Study]] = {
    "along": lambda rng: batches(rng).moved([0.6, 0, 0]),
    "across": lambda rng: batches(rng).moved([0, 0.6, 0]),
    "against": lambda rng: batches(rng).moved([-0.6, 0, 0]),
    "pairs": lambda rng: pairs(rng).moved([1, 0, 0]),
    "donors": lambda rng: donors(rng).moved([2.5, 0, 0]),
    "donors-in-batches": lambda rng: donors_in_batches(rng).moved([0, 2.5, 0]),
    "five-groups": lambda rng: split(rng.normal(size=(100, 3)), *[20] * 5).moved([1.2, 0, 0]),
}


class Audit(Measurement):
    """The pooled test on a true null, with the design declared or, wrongly, ignored."""

    name = "pooled-audit"
    tolerance = 0.011

    case: Annotated[str, among("case", NULLS)]
    ignore_design: bool = False
    resamples: PositiveInt = 99
    landmarks: PositiveInt | None = None

    def measure(self, rng: Generator) -> dict[str, float]:
        study = NULLS[self.case](rng)
        study = study.undeclared() if self.ignore_design else study
        pvalue = study.pvalue(rng, self.resamples, self.landmarks)
        return {"rejected": pvalue <= ALPHA, "pvalue": pvalue}


class DesignPower(Measurement):
    """Whether an effect is found with the design declared, and for pairs also with it ignored."""

    name = "pooled-design-power"

    case: Annotated[str, among("case", EFFECTS)]
    resamples: PositiveInt = 999

    def measure(self, rng: Generator) -> dict[str, float]:
        study = EFFECTS[self.case](rng)
        ways = {"declared": study} | (
            {"ignored": study.undeclared()} if self.case == "pairs" else {}
        )
        return {way: one.pvalue(rng, self.resamples) <= ALPHA for way, one in ways.items()}
