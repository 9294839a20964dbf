"""The engine's one entry: its exact level where the labelings are few, and its procedures."""

from dataclasses import replace

import numpy as np
import pytest

from specmmd._core.design import Design
from specmmd._core.rows import Matrix
from specmmd._pooled import FOR_ARRAYS, FOR_SCREENS, FOR_TABLES, permutation_test

DESIGNS = {
    "equal groups": Design.of([4, 4]),
    "unequal groups": Design.of([2, 7]),
    "pairs": Design.of([6, 6], strata=np.arange(12) % 6),
    "batches": Design.of([3, 5], strata=[0, 0, 1, 0, 0, 1, 1, 1]),
    "clusters": Design.of([9, 12], clusters=np.arange(21) // 3),
}


def run(rows, design, procedure, **options):
    rng = np.random.default_rng(0)
    return permutation_test(Matrix(rows), design, procedure, 199, rng, n_landmarks=8, **options)


def normal_rows(design):
    return np.random.default_rng(1).normal(size=(len(design.subjects), 3))


@pytest.mark.parametrize("name", DESIGNS)
def test_each_labeling_in_turn_gets_its_own_rank(name):
    """So exactly k of N labelings have p ≤ k/N. Any use of the labels in the fit would upset it."""
    design, pvalues = DESIGNS[name], []
    rows = normal_rows(design)
    for members in design.every_labeling():
        groups = np.ones(len(design.groups), int)
        groups[members] = 0
        pvalues.append(run(rows, replace(design, groups=groups), FOR_SCREENS).calibration.pvalue)
    assert sorted(pvalues) == [rank / len(pvalues) for rank in range(1, len(pvalues) + 1)]


def test_the_p_value_counts_the_observed_labeling_among_the_others():
    design = Design.of([15, 20])
    found = run(normal_rows(design), design, FOR_ARRAYS).calibration
    reached = np.sum(found.null_distribution >= found.statistic)
    assert 16 < reached < found.drawn == 199
    assert found.pvalue == (1 + reached) / 200


def test_arrays_and_tables_get_one_test_while_the_clusters_are_alike():
    design = Design.of([30, 36], clusters=np.arange(66) // 3)
    arrays, tables = (run(normal_rows(design), design, one) for one in (FOR_ARRAYS, FOR_TABLES))
    assert arrays.calibration.pvalue == tables.calibration.pvalue
    np.testing.assert_array_equal(arrays.calibration.scores, tables.calibration.scores)


def test_larger_clusters_are_sampled_down_and_keep_their_own_indicators():
    design = Design.of([160, 32], clusters=np.repeat(np.arange(16), [20] * 8 + [4] * 8))
    found = run(normal_rows(design), design, FOR_TABLES, indicators=[(design.subjects, 16)])
    assert found.equalised
    assert np.bincount(design.subjects[found.bins.rows]).tolist() == [4] * 16
    assert sorted(found.indicator_sums.tolist()) == sorted(np.eye(16).tolist())
