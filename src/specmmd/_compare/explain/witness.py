"""The regularized witness function, cross-fitted: each row is scored by a fit that never saw it.

The witness (Σ + λ)⁻¹(μ_P − μ_Q) is a ridge regression of the group on the features. Each fold
chooses its features and λ by their marginal likelihood on its own training rows.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from specmmd._compare.explain.folds import Folds
from specmmd._core.progress import counted
from specmmd._core.types import Array, Floats
from specmmd._pooled.blocks import centred_within
from specmmd._pooled.nystrom import GaussianBandwidths
from specmmd._pooled.ranks import Ranks
from specmmd._pooled.stacked import Rows

_MOST_FEATURES = 500


class _Fit(NamedTuple):
    likelihood: float
    scores: Floats


class _Training(NamedTuple):
    """A fold's training rows, and their groups' indicators centred in each stratum."""

    rows: Array
    targets: Floats


def held_out_scores(rows: Rows, folds: Folds) -> Floats:
    """By row of ``folds`` and group: how much the row looks like it, in standard deviations."""
    values, strata = rows.take(folds.rows), np.unique(folds.strata, return_inverse=True)[1]
    indicators = np.eye(folds.groups.max() + 1)[folds.groups]
    trainings = []
    for fold in range(folds.count):
        kept = folds.folds != fold
        own_strata = np.unique(strata[kept], return_inverse=True)[1]
        trainings.append(_Training(kept, centred_within(own_strata, indicators[kept])))
    best = [_Fit(-np.inf, np.zeros(indicators.shape))] * folds.count
    for features, sparse in counted("Witness", _candidates(values, strata)):
        for fold, training in enumerate(trainings):
            fits = _sparse_fits(features, training) if sparse else [_ridge(features, training)]
            best[fold] = max(best[fold], *fits, key=lambda fit: fit.likelihood)
    scores = np.zeros(indicators.shape)
    for fold, fit in enumerate(best):
        # Rounded, so that equal rows tie.
        held = folds.folds == fold
        scores[held] = (fit.scores[held] / np.maximum(fit.scores.std(axis=0), 1e-200)).round(9)
    return scores


def _candidates(values: Floats, strata: Array) -> Iterator[tuple[Floats, bool]]:
    """Sets of features, all found without the labels, and whether to pick a few from each."""
    ranks = Ranks(values)
    places = ranks.of(values)
    scores = ranks.normal_scores(places)

    def standardised(features: Floats) -> Floats:
        centred = centred_within(strata, features)
        return centred / np.where(centred.std(axis=0) > 1e-9, centred.std(axis=0), np.inf)

    linear, squares = standardised(scores), standardised(scores**2)
    yield _principal(linear), False
    first, second = np.tril_indices(len(scores.T) * (len(scores.T) <= 40), -1)
    yield np.hstack([linear, squares, standardised(linear[:, first] * linear[:, second])]), True
    if 5 * len(scores.T) <= _MOST_FEATURES:
        waves = standardised(ranks.shapes[:, 2:5][places].reshape(len(values), -1))
        yield _principal(np.hstack([linear, squares / 2, waves / 4])), False
    count = 64 if len(values) < 2000 else 256
    for view, most in [(values, 6), (scores, 2)]:
        kernels = GaussianBandwidths(view[: 8 * count], count)
        centre = partial(centred_within, np.unique(strata[: 8 * count], return_inverse=True)[1])
        for index in range(min(len(kernels.rates), most)):
            basis = kernels.basis(index, centre)
            yield centred_within(strata, basis.features(kernels.values(view, index))), False


def _principal(features: Floats) -> Floats:
    """The leading components of many features. A ridge fit does not notice the rotation."""
    if len(features.T) <= min(len(features), _MOST_FEATURES):
        return features
    if len(features.T) < len(features):
        return features @ np.linalg.eigh(features.T @ features)[1][:, -_MOST_FEATURES:]
    values, vectors = np.linalg.eigh(features @ features.T)
    return (vectors * np.sqrt(np.maximum(values, 0)))[:, -_MOST_FEATURES:]


def _sparse_fits(features: Floats, training: _Training) -> Iterator[_Fit]:
    """On the few features that follow the groups best, paying for the choice."""
    order = np.argsort(-np.square(features[training.rows].T @ training.targets).sum(axis=1))
    for count in (1, 2, 4, 8):
        likelihood, scores = _ridge(features[:, order[:count]], training)
        yield _Fit(likelihood - np.log(len(order) / np.arange(1, count + 1)).clip(0).sum(), scores)


def _ridge(features: Floats, training: _Training) -> _Fit:
    seen, targets = features[training.rows], training.targets
    variances, axes = np.linalg.eigh(seen.T @ seen)
    if not (len(variances) and variances[-1] > 1e-12 and targets.any()):
        return _Fit(-np.inf, np.zeros((len(features), len(targets.T))))
    variances, overlaps = np.maximum(variances, 0), axes.T @ (seen.T @ targets)
    levels = variances[-1] * np.logspace(-7, 1, 17)[:, None]
    unexplained = 1 - (1 / (variances + levels)) @ (overlaps**2).sum(axis=1) / (targets**2).sum()
    cost = len(seen) * np.log(np.maximum(unexplained, 1e-9)) + np.log1p(variances / levels).sum(
        axis=1
    )
    weights = axes @ (overlaps / (variances + levels[cost.argmin()])[:, None])
    return _Fit(-cost.min() * (len(targets.T) - 1) / 2, features @ weights)
