"""Data with batches, pairs or donors, for the audits of the pooled test and of `compare`."""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

import specmmd
from specmmd._core.types import Array


class Dataset(NamedTuple):
    """Stacked rows, each one's group, and the design."""

    rows: Array
    groups: Array
    strata: Array | None = None
    clusters: Array | None = None

    def undeclared(self) -> "Dataset":
        return Dataset(self.rows, self.groups)

    def moved(self, effect: Any) -> "Dataset":
        """With the effect added to the last group."""
        last = self.groups == self.groups.max()
        return self._replace(rows=self.rows + np.outer(last, effect))

    def pvalue(self, rng: Generator, resamples: int, n_landmarks: int | None = None) -> float:
        order = np.argsort(self.groups, kind="stable")
        x, y, *more = np.split(self.rows[order], np.cumsum(np.bincount(self.groups))[:-1])
        strata, clusters = (None if labels is None else labels[order] for labels in self[2:])
        options: Any = {"n_resamples": resamples, "n_landmarks": n_landmarks, "rng": rng}
        return specmmd.pooled_test(x, y, *more, strata=strata, clusters=clusters, **options).pvalue


def split(rows: Array, *sizes: int) -> Dataset:
    return Dataset(rows, np.repeat(np.arange(len(sizes)), sizes))


def batches(rng: Generator, scale: int = 40) -> Dataset:
    """Two batches, split 4:1 and 1:4, and 3 standard deviations apart on the first coordinate."""
    counts = scale * np.array([4, 1, 1, 4])
    groups, strata = np.repeat([0, 0, 1, 1], counts), np.repeat([0, 1, 0, 1], counts)
    return Dataset(rng.normal(size=(counts.sum(), 3)) + np.outer(strata, [3, 0, 0]), groups, strata)


def donors(rng: Generator, each: int = 8, largest: int = 20) -> Dataset:
    """Donors of unequal size, who differ twice as much as the cells of one donor do."""
    clusters = np.repeat(np.arange(2 * each), rng.integers(3, largest + 1, 2 * each))
    rows = rng.normal(size=(2 * each, 3))[clusters] + rng.normal(0, 0.5, (len(clusters), 3))
    return Dataset(rows, clusters // each, clusters=clusters)


def donors_in_batches(rng: Generator) -> Dataset:
    """Nine donors a group, in two batches that hold them 6:3 and 3:6."""
    data = donors(rng, each=9, largest=14)
    strata = np.repeat([0, 1, 0, 1], [6, 3, 3, 6])[data.clusters]
    return data._replace(rows=data.rows + np.outer(strata, [4, 0, 0]), strata=strata)


def pairs(rng: Generator, count: int = 40) -> Dataset:
    """Subjects measured twice, who differ three times as much as their two measurements."""
    strata = np.tile(np.arange(count), 2)
    rows = rng.normal(scale=3, size=(count, 3))[strata] + rng.normal(size=(2 * count, 3))
    return Dataset(rows, np.repeat([0, 1], count), strata)
