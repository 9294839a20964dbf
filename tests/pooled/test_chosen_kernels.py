"""`pooled_test` with kernels of the user's choice."""

import threading

import numpy as np
import pytest

from specmmd import Gaussian, Laplace, Precomputed, pooled_test
from specmmd._core import execution

from support import binomial_range

X, Y = np.random.default_rng(0).normal(size=(2, 40, 3))


def shared_letters(a, b):
    return np.array([[sum(map(str.__eq__, s, t)) for t in b] for s in a])


def words(rng, count, shares=None):
    return ["".join(letters) for letters in rng.choice(list("ACGT"), (count, 6), p=shares)]


def test_only_those_kernels_are_used():
    grid = pooled_test(X, Y, kernel=["laplace", Gaussian(2.0)], rng=0).grid
    kernels = {point.kernel for point in grid if point.regularization}
    assert sorted(type(kernel).__name__ for kernel in kernels) == ["Gaussian"] + 9 * ["Laplace"]
    assert all(point.regularization or "eigenfunctions" in point.kernel for point in grid)


def test_one_kernel_gives_one_answer_however_it_is_written():
    kernel, rows = Gaussian(2.0), np.vstack([X, Y + 0.3])
    expected = pooled_test(X, Y + 0.3, kernel=kernel, rng=0)
    function = pooled_test(X, Y + 0.3, kernel=lambda a, b: kernel(a, b), rng=0)
    matrix = pooled_test(range(40), range(40, 80), kernel=Precomputed(kernel(rows, rows)), rng=0)
    for result in (function, matrix):
        np.testing.assert_allclose(result.null_distribution, expected.null_distribution, atol=1e-4)


def test_strings_keep_the_level_and_show_a_difference():
    rng, options = np.random.default_rng(0), {"n_landmarks": 8, "n_resamples": 19}

    def pvalue(count, shares=None):
        samples = words(rng, count), words(rng, count, shares)
        return pooled_test(*samples, kernel=shared_letters, rng=rng, **options).pvalue

    low, high = binomial_range(400, 0.25, risk=1e-3)
    assert low <= sum(pvalue(15) <= 0.25 for _ in range(400)) <= high
    assert pvalue(200, [0.45, 0.15, 0.2, 0.2]) == 0.05


def test_a_function_is_called_on_linearly_many_pairs_and_from_one_thread(monkeypatch):
    monkeypatch.setattr(execution.numba.config, "NUMBA_NUM_THREADS", 2)
    pairs, threads = [], set()

    def kernel(a, b):
        pairs.append(len(a) * len(b))
        threads.add(threading.get_ident())
        return Laplace(1.0)(a, b)

    x, y = np.random.default_rng(0).normal(size=(2, 20_000))
    pooled_test(x, y, kernel=kernel, n_landmarks=16, rng=0)
    assert sum(pairs) < 41_000 * 16
    assert threads == {threading.get_ident()}


def test_a_constant_kernel_finds_nothing():
    for value in (0, 1):
        kernel = Precomputed(np.full((80, 80), value))
        assert pooled_test(range(40), range(40, 80), kernel=kernel, rng=0).pvalue == 1


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        ("cosine", "unknown"),
        ([], "empty"),
        (lambda a, b: np.ones(len(a)), "returned shape"),
        (lambda a, b: np.full((len(a), len(b)), np.nan), "NaN"),
        (lambda a, b: a[:, :1] + 2 * b[:, 0], "not symmetric"),
    ],
)
def test_bad_kernels_are_refused(kernel, message):
    with pytest.raises(ValueError, match=message):
        pooled_test(X, Y, kernel=kernel)
