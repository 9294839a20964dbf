"""Clusters of unequal size: which rows are kept, and the level that results."""

import numpy as np
import pytest

from specmmd import pooled_test
from specmmd._core.design import Design
from specmmd._pooled.cluster_sizes import rows_of_equal_clusters

from support import assert_valid


def design_of(*groups, strata=None):
    sizes = np.concatenate(groups)
    clusters = np.repeat(np.arange(len(sizes)), sizes)
    strata = None if strata is None else np.repeat(strata, sizes)
    return Design.of(list(map(sum, groups)), strata, clusters)


@pytest.mark.parametrize(
    ("groups", "strata", "expected"),
    [
        ([[9, 2, 5], [3, 4, 20]], None, [9, 2, 4, 2, 4, 9]),
        ([[3, 9], [2, 4, 20, 30]], None, [2, 9, 2, 2, 9, 9]),
        ([[3, 9], [4, 8], [5, 6]], None, [3, 6, 3, 6, 3, 6]),
        ([[3, 9], [7, 20]], [0, 1, 1, 0], [3, 7, 7, 3]),
        ([[9], [1, *[8] * 9]], None, [8, 1, *[8] * 9]),
    ],
)
def test_every_group_keeps_the_same_sizes(groups, strata, expected):
    design = design_of(*groups, strata=strata)
    kept = rows_of_equal_clusters(design, np.random.default_rng(0))
    assert np.bincount(design.subjects[kept]).tolist() == expected


def test_equal_sizes_in_each_stratum_draw_no_random_number():
    rng = np.random.default_rng(0)
    assert rows_of_equal_clusters(design_of([3, 9], [3, 9], strata=[0, 1, 0, 1]), rng) is None
    assert rng.random() == np.random.default_rng(0).random()


@pytest.mark.parametrize(
    "groups", [[[50] * 8, [4] * 8], [[3, 4, 5], [4, 8, 12, 20, 25, 30, 35, 40]]]
)
def test_the_level_holds_where_sizes_go_with_the_groups(groups):
    design, rng, pvalues = design_of(*groups), np.random.default_rng(0), []
    for _ in range(60):
        x, y = (rng.normal(size=(sum(sizes), 20)) for sizes in groups)
        pvalues.append(pooled_test(x, y, clusters=design.subjects, n_resamples=99, rng=rng).pvalue)
    assert_valid(pvalues)
