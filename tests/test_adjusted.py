"""Covariates and weights, on arrays."""

import numpy as np
import pandas as pd
import pytest

from specmmd import pooled_test
from specmmd._core.design import Design
from specmmd._core.regression import forward_selection
from specmmd._matching import as_covariates, match
from specmmd._matching.factors import Factors
from specmmd._matching.propensity import fit_propensity
from specmmd.experiments.studies.adjusted_audit import CONFOUNDED, CovariateAudit, WeightAudit

from support import binomial_range

X, Y = np.random.default_rng(0).normal(size=(2, 100, 2))
WEIGHTS = np.random.default_rng(1).uniform(1, 5, 200)


def rejections(measurements):
    rng = np.random.default_rng(0)
    return sum(one.measure(rng)["rejected"] for one in measurements)


def test_confounded_nulls_are_seldom_rejected():
    audits = [CovariateAudit(case=case, rows=300) for case in CONFOUNDED] * 8
    assert rejections(audits) <= binomial_range(len(audits), 0.05)[1]


def test_weighted_nulls_are_seldom_rejected():
    assert rejections([WeightAudit(case="opposite", rows=600)] * 40) <= binomial_range(40, 0.05)[1]


@pytest.mark.parametrize(
    "audit",
    [
        CovariateAudit(case="five covariates", rows=500, shift=0.8),
        WeightAudit(case="one sample", rows=500, shift=0.7),
    ],
)
def test_a_shift_is_found(audit):
    assert rejections([audit] * 8) >= binomial_range(8, 0.95)[0]


def test_matching_balances_the_covariates_and_keeps_to_the_strata():
    rng = np.random.default_rng(0)
    _, groups, covariates, _ = CONFOUNDED["five covariates"](2000, rng)
    batches, sizes = rng.integers(3, size=2000), np.bincount(groups)
    values = covariates.to_numpy()[np.argsort(groups, kind="stable")]
    found = match(Design.of(sizes, batches), as_covariates(values, 2000))
    first, second = np.split(values[:, 0], sizes[:1])
    naive = abs(first.mean() - second.mean()) / np.sqrt((first.var() + second.var()) / 2)
    assert found.balance["covariate 0"].before == pytest.approx(naive)
    assert naive > 0.3 and max(one.after for one in found.balance.values()) < 0.1
    assert pd.Series(batches[found.rows]).groupby(found.design.row_strata).nunique().max() == 1


def test_a_few_categories_are_matched_exactly():
    sites = np.random.default_rng(0).choice(list("abc"), 200)
    found = match(Design.of([100, 100]), as_covariates(sites, 200))
    assert found.exact and pd.crosstab(sites, found.design.row_strata).gt(0).sum().eq(1).all()


def test_forward_selection_is_greedy_least_squares():
    rng = np.random.default_rng(0)
    terms = rng.normal(size=(12, 12)) @ rng.normal(size=(12, 80))
    target, naive = rng.normal(size=80), []

    def left(more):
        return np.linalg.lstsq(terms[[*naive, more]].T, target)[1][0]

    for _ in range(4):
        naive.append(min(set(range(12)) - set(naive), key=left))
    assert forward_selection(terms, target[None], np.zeros(12), 80, 4) == naive


def test_groups_that_do_not_overlap_are_refused_by_name():
    covariates = {"noise": WEIGHTS, "age": np.arange(200.0)}
    with pytest.raises(ValueError, match="do not overlap in 'age'"):
        pooled_test(X, Y, covariates=covariates)


def test_continuous_strata_get_the_offer_of_covariates():
    with pytest.raises(ValueError, match="covariates="):
        pooled_test(X, Y, strata=WEIGHTS)
    with pytest.warns(UserWarning, match="covariates="):
        pooled_test(X, Y, strata=WEIGHTS.round(1))


def test_only_the_proportions_of_a_group_s_weights_count():
    plain, weighted = pooled_test(X, Y, rng=0), pooled_test(X, Y, weights=WEIGHTS, rng=0)
    factors = np.repeat([1e-9, 7], 100)
    assert pooled_test(X, Y, weights=factors, rng=0).statistic == plain.statistic
    scaled = pooled_test(X, Y, weights=WEIGHTS * factors, rng=0)
    assert scaled.statistic == pytest.approx(weighted.statistic, rel=1e-4)
    assert scaled.pvalue == weighted.pvalue != plain.pvalue


def test_rows_of_weight_zero_are_left_out_and_counted():
    found = pooled_test(X, Y, weights=np.r_[np.zeros(10), WEIGHTS[10:]], rng=0)
    assert found.pvalue == pooled_test(X[10:], Y, weights=WEIGHTS[10:], rng=0).pvalue
    assert "left out 10" in found.method


def test_few_effective_rows_get_a_warning():
    with pytest.warns(UserWarning, match="effective rows"):
        pooled_test(X, Y, weights=np.r_[100, np.ones(199)])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"weights": -WEIGHTS}, "negative"),
        ({"weights": np.r_[np.nan, WEIGHTS[1:]]}, "missing"),
        ({"weights": np.r_[np.inf, WEIGHTS[1:]]}, "infinite"),
        ({"weights": np.repeat([0, 1], 100)}, "0 in every row"),
        ({"weights": WEIGHTS[1:]}, "each of the 200 rows"),
        ({"weights": WEIGHTS, "covariates": WEIGHTS}, "cannot be combined with covariates="),
        ({"weights": WEIGHTS, "strata": [0, 1] * 100}, "cannot be combined with strata="),
        ({"covariates": WEIGHTS[1:]}, "each of the 200 rows"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(ValueError, match=words):
        pooled_test(X, Y, **options)


def test_rows_with_equal_covariates_have_the_very_same_propensity():
    count = 1003  # Odd, so that vector instructions leave a remainder.
    rng = np.random.default_rng(0)
    levels = rng.integers(6, size=(count, 2))
    groups = (rng.random(count) < 0.1 + levels.prod(axis=1) / 40).astype(int)
    factors = Factors(as_covariates(levels, count))
    logits = fit_propensity(factors, groups, 0 * groups, rng.permutation(count)).logits
    assert len(np.unique(np.column_stack([levels, logits.T]), axis=0)) == 36
