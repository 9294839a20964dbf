"""The pooled test's statistics, under every labeling, and the share of the level that each gets."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from specmmd._core.progress import tracked
from specmmd._core.types import Floats
from specmmd._pooled.exchange import Exchange
from specmmd._pooled.features import VIEWS, Features, Sums
from specmmd._pooled.nystrom import Basis
from specmmd._pooled.scores import normal_scores, orthonormal, peak

# A family's statistics divide its share equally. docs/pooled.md says what each is there to find.
SHARES = {
    "values": 0.23,
    "ranks": 0.23,
    "one eigenfunction": 0.04,
    "location of all columns": 0.2,
    "location of one column": 0.14,
    "spread of all columns": 0.05,
    "spread of one column": 0.03,
    "tails of all columns": 0.015,
    "shape of one column": 0.03,
    "correlation of all pairs": 0.01,
    "correlation of one pair": 0.025,
}
_CHUNK = 256


class Entry(NamedTuple):
    """What a statistic is. A regularized one has λ at the eigenvalue of the given rank."""

    family: str
    bandwidth: float | None = None
    rank: int | None = None
    regularization: float | None = None


class Portfolio(NamedTuple):
    """The statistics, their normal scores by labeling, and their weights."""

    entries: list[Entry]
    scores: Floats
    weights: Floats


class _Part(NamedTuple):
    """A piece of a statistic. Pieces add up, unless it is a soft maximum, which has no squares."""

    entry: Entry
    values: Floats
    squares: Floats | None = None


def evaluate(features: Features, sums: Sums, exchange: Exchange, n_landmarks: int) -> Portfolio:
    jobs: list[Callable[[], list[_Part]]] = []
    for (view, _), basis, kernel in zip(features.rungs, features.bases, sums.kernels, strict=True):
        jobs.append(partial(_of_kernel, exchange, VIEWS[view], basis, kernel, n_landmarks // 2))
    for left in range(0, sums.columns.shape[1], _CHUNK):
        jobs.append(partial(_of_columns, exchange, sums.columns[:, left : left + _CHUNK]))
    for left in range(0, sums.pairs.shape[1], _CHUNK):
        jobs.append(partial(_of_pairs, exchange, sums.pairs[:, left : left + _CHUNK]))
    jobs.append(partial(_in_common, exchange, sums.columns))

    values: dict[Entry, Floats] = {}
    squares: dict[Entry, Floats] = {}
    for parts in tracked("Permutations", lambda job: job(), jobs):
        for entry, part, square in parts:
            if square is None:
                values[entry] = np.logaddexp(values[entry], part) if entry in values else part
            else:
                values[entry] = values.get(entry, 0) + part
                squares[entry] = squares.get(entry, 0) + square
    diagonals = exchange.diagonals(np.column_stack(list(squares.values())))
    for entry, diagonal in zip(squares, diagonals.T, strict=True):
        values[entry] = values[entry] - diagonal
    counts = Counter(entry.family for entry in values)
    weights = np.array([SHARES[entry.family] / counts[entry.family] for entry in values])
    return Portfolio(list(values), normal_scores(np.array(list(values.values()))), weights)


def _of_kernel(exchange: Exchange, view: str, basis: Basis, sums: Floats, most: int) -> list[_Part]:
    """η̂_λ for g_λ(x) = (1 − exp(−x²/λ²))/x, with λ at the 2nd, 4th, 8th… eigenvalue."""
    most = min(max(most, 1), len(basis.eigenvalues))
    if not most:
        return []
    ranks = [2**power for power in range(1, most.bit_length())] or [1]
    levels = basis.eigenvalues[np.array(ranks) - 1]
    eigenvalues = basis.eigenvalues[basis.eigenvalues > levels[-1] / 8]
    filters = -np.expm1(-((eigenvalues[:, None] / levels) ** 2))
    features = exchange.standardised(sums[:, : len(eigenvalues)])
    energies = exchange.energies(features)
    parts = [
        _Part(Entry(view, basis.bandwidth, rank, float(level)), values, squares)
        for rank, level, values, squares in zip(
            ranks, levels, (energies @ filters).T, (features**2 @ filters).T, strict=True
        )
    ]
    if view == "values":
        parts += [
            _Part(Entry("one eigenfunction", basis.bandwidth, rank), peak(energies[:, :rank]))
            for rank in ranks[3::2]
        ]
    return parts


def _of_columns(exchange: Exchange, sums: Floats) -> list[_Part]:
    shapes = orthonormal(exchange, sums)
    energies = exchange.energies(np.hstack(list(shapes))).reshape(len(exchange), len(shapes), -1)
    location = energies[:, 0]
    return [
        _Part(Entry("location of all columns"), location.sum(axis=1), (shapes[0] ** 2).sum(axis=1)),
        _Part(Entry("location of one column"), peak(location)),
        _Part(Entry("spread of one column"), peak(energies[:, 1])),
        _Part(Entry("shape of one column"), peak(energies[:, 1:].sum(axis=1))),
    ]


def _of_pairs(exchange: Exchange, sums: Floats) -> list[_Part]:
    features = exchange.standardised(sums)
    energies = exchange.energies(features)
    return [
        _Part(Entry("correlation of all pairs"), energies.sum(axis=1), (features**2).sum(axis=1)),
        _Part(Entry("correlation of one pair"), peak(energies)),
    ]


def _in_common(exchange: Exchange, sums: Floats) -> list[_Part]:
    """Distances from the centre. Among many columns they show a change of scale that MMD misses."""
    shapes = orthonormal(exchange, sums[:, :, 1:3].sum(axis=1, keepdims=True))
    spread, tails = exchange.energies(np.hstack(list(shapes))).T
    return [
        _Part(Entry("spread of all columns"), spread),
        _Part(Entry("tails of all columns"), tails),
    ]
