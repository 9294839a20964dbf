"""Which labels the null hypothesis lets us exchange: those of whole clusters, within strata."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from specmmd._core.types import Array


class _Coded(NamedTuple):
    """Labels as numbers from 0, in their order of appearance, and the label of each number."""

    codes: Array
    labels: list[Any]


@dataclass(frozen=True)
class Design:
    """Each row's subject, and each subject's group and stratum.

    A subject is a cluster, or a single row where there are no clusters.
    """

    subjects: Array
    groups: Array
    strata: Array

    @classmethod
    def of(cls, sizes: Sequence[int], strata: Any = None, clusters: Any = None) -> "Design":
        count = sum(sizes)
        groups = np.repeat(np.arange(len(sizes)), sizes)
        layers = np.zeros(count, int) if strata is None else _code("strata", strata, count).codes
        if clusters is None:
            design = cls(np.arange(count), groups, layers)
        else:
            coded = _code("clusters", clusters, count)
            across_groups = (
                "one group. If it was measured in each, pass these labels as strata= and, as "
                "clusters=, a label for each of its samples; if the groups merely reuse labels, "
                "make them distinct"
            )
            across_strata = "one stratum; merge those strata, or use clusters alone"
            design = cls(
                coded.codes,
                _by_cluster(coded, groups, across_groups),
                _by_cluster(coded, layers, across_strata),
            )
        if not design.mixed().any():
            raise ValueError(
                "each of the strata holds one group only, so no labels can be exchanged; if "
                "they are donors or batches that each got one treatment, pass them as clusters="
            )
        return design

    @property
    def group_count(self) -> int:
        return int(self.groups.max()) + 1

    @property
    def row_groups(self) -> Array:
        return self.groups[self.subjects]

    @property
    def row_strata(self) -> Array:
        return self.strata[self.subjects]

    def mixed(self) -> Array:
        """Whether each stratum holds two groups or more. The others say nothing about them."""
        one_member = np.zeros(self.strata.max() + 1, int)
        one_member[self.strata] = self.groups
        return np.bincount(self.strata, self.groups != one_member[self.strata]) > 0


def _by_cluster(clusters: _Coded, by_row: Array, complaint: str) -> Array:
    values = np.zeros(len(clusters.labels), int)
    values[clusters.codes] = by_row
    if (split := values[clusters.codes] != by_row).any():
        label = clusters.labels[clusters.codes[split.argmax()]]
        raise ValueError(f"clusters: {label!r} has rows in more than {complaint}")
    return values


def _code(argument: str, labels: Any, count: int) -> _Coded:
    if isinstance(labels, list | tuple):
        labels = np.fromiter(labels, object, len(labels))
    values = np.asarray(labels)
    if values.shape != (count,):
        given = f"has shape {values.shape}" if values.ndim else f"is {labels!r}"
        raise ValueError(
            f"{argument} {given}; give one label for each of the {count:,} rows, in the order "
            "of the samples stacked"
        )
    numbers: dict[Any, int] = {}
    try:
        codes = np.array([numbers.setdefault(label, len(numbers)) for label in values.tolist()])
    except TypeError as error:
        raise ValueError(f"{argument} must be one number or string a row ({error})") from None
    for label, code in numbers.items():
        if _is_missing(label):
            raise ValueError(
                f"{argument} has no label in row {np.argmax(codes == code)}; give it one, "
                "or drop that row"
            )
    return _Coded(codes, list(numbers))


def _is_missing(label: Any) -> bool:
    """None, and the values that do not equal themselves: NaN, NaT and pandas' NA."""
    equal = label == label
    return label is None or not (isinstance(equal, bool | np.bool_) and equal)
