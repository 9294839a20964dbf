"""The labelings that a design allows, against a list of all permutations."""

from collections import Counter
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from specmmd._core.design import Design, rank_within_group

from support import binomial_range

DESIGNS = [
    Design.of([3, 3]),
    Design.of([2, 5]),
    Design.of([3, 3], strata=[0, 1, 2] * 2),
    Design.of([3, 4], strata=[0, 0, 1, 0, 1, 1, 1]),
    Design.of([4, 3], strata=[9, 0, 1, 2, 0, 1, 2]),
    Design.of([5, 4], clusters=[0, 0, 0, 1, 2, 3, 4, 4, 5]),
]


def allowed(design):
    """The members of the first group, under every permutation that keeps the strata."""
    orders = map(list, permutations(range(len(design.groups))))
    kept = (order for order in orders if (design.strata[order] == design.strata).all())
    return {frozenset(np.flatnonzero(design.groups[order] == 0).tolist()) for order in kept}


@pytest.mark.parametrize("design", DESIGNS)
def test_draws_are_uniform_over_the_allowed_labelings(design):
    observed, *drawn = design.draw(5000, np.random.default_rng(0), observed=True).tolist()
    counts = Counter(map(frozenset, drawn))
    assert observed == np.flatnonzero(design.groups == 0).tolist()
    assert set(counts) == allowed(design)
    low, high = binomial_range(5000, 1 / len(counts), risk=1e-5)
    assert low <= min(counts.values()) <= max(counts.values()) <= high


@pytest.mark.parametrize("design", DESIGNS)
def test_every_labeling_is_listed_once_whatever_the_groups_are_called(design):
    exchanged = frozenset(np.flatnonzero(design.mixed()[design.strata]).tolist())

    def split(members):
        return frozenset([exchanged & set(members), exchanged - set(members)])

    every = list(map(split, design.every_labeling().tolist()))
    assert every[0] == split(np.flatnonzero(design.groups == 0).tolist())
    assert set(every) == set(map(split, allowed(design)))
    assert len(every) == len(set(every)) == design.labeling_count()


def test_every_cluster_weighs_the_same_among_any_of_the_rows():
    design = DESIGNS[-1]
    assert (1 / design.row_weights).tolist() == [3, 3, 3, 1, 1, 1, 2, 2, 1]
    some = design.at(np.array([0, 1, 4, 6]))
    assert (some.row_weights.tolist(), some.groups.tolist()) == ([0.5, 0.5, 1, 1], [0, 0, 1])


def test_rank_within_group():
    labels = np.random.default_rng(0).integers(5, size=60)
    assert (
        rank_within_group(labels).tolist() == pd.Series(labels).groupby(labels).cumcount().tolist()
    )
