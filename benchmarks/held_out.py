"""The pooled test's power on problems that played no part in choosing its features and weights.

They were written down before that choice. Each draws rows from P, or from Q if ``changed``. Do not
tune on them: their only use is that nobody has.
"""

import zlib

import numpy as np

import specmmd

REPETITIONS, RESAMPLES = 40, 199


def autoregressive(rng, count, width, correlation):
    rows = rng.normal(size=(count, width))
    for j in range(1, width):
        rows[:, j] = correlation * rows[:, j - 1] + (1 - correlation**2) ** 0.5 * rows[:, j]
    return rows


def blocks(rng, count, width, k, correlation):
    return (
        rng.normal(size=(count, width)) * (1 - correlation) ** 0.5
        + np.repeat(rng.normal(size=(count, width // k)), k, 1) * correlation**0.5
    )


def modes(rng, count, width, changed, separation, correlation, k=2, pair=(3, 7)):
    m = rng.integers(k, size=count)
    rows = rng.normal(size=(count, width))
    s = correlation * changed * np.cos(np.pi * m)
    a, b = pair
    rows[:, b] = s * rows[:, a] + np.sqrt(1 - s * s) * rows[:, b]
    return rows + m[:, None] * separation


def replaced(rows, rng, k, j, v):
    rows[rng.choice(len(rows), k, replace=False), j] = v
    return rows


def rounded(rows, j, step, share, rng):
    m = rng.random(len(rows)) < share
    rows[m, j] = np.round(rows[m, j] / step) * step
    return rows


def opposite_variances(rng, count, changed):
    m = rng.integers(2, size=count)
    rows = rng.normal(size=(count, 12))
    rows[:, 5] *= np.where(m, 1.18, 1 / 1.18) ** changed
    rows[:, :3] += 2.5 * m[:, None]
    return rows


def wave(rng, count, changed, width, k, a):
    rows = rng.random((3 * count, width))
    return rows[
        rng.random(3 * count) * (1 + a) < 1 + changed * a * np.sin(2 * np.pi * k * rows).prod(1)
    ][:count]


def problem(draw, count, m=None):
    return lambda rng: (draw(rng, count, 0), draw(rng, m or count, 1))


PROBLEMS = {
    "ar1 0.3 vs 0.42, 200d, 60 rows": problem(
        lambda rng, count, changed: autoregressive(rng, count, 200, 0.3 + 0.12 * changed), 60
    ),
    "blocks 0.4 vs 0.46, 300d, 150 vs 80": problem(
        lambda rng, count, changed: blocks(rng, count, 300, 10, 0.4 + 0.06 * changed), 150, 80
    ),
    "equicorr .3 vs .33, 1000d lognormal, 50": problem(
        lambda rng, count, changed: np.exp(
            0.5 * blocks(rng, count, 1000, 1000, 0.3 + 0.03 * changed)
        ),
        50,
    ),
    "ar1 .7 vs .72, 100d, 600": problem(
        lambda rng, count, changed: autoregressive(rng, count, 100, 0.7 + 0.02 * changed), 600
    ),
    "2 modes, 30d, 1500": problem(
        lambda rng, count, changed: modes(rng, count, 30, changed, 0.4, 0.45), 1500
    ),
    "3 modes, 8d, 800": problem(
        lambda rng, count, changed: modes(rng, count, 8, changed, 1.5, 0.4, 3), 800
    ),
    "modes apart in one column, 15d, 700": problem(
        lambda rng, count, changed: modes(rng, count, 15, changed, 3 * np.eye(15)[0], 0.35), 700
    ),
    "opposite variances in 2 modes, 12d, 800": problem(opposite_variances, 800),
    "12 of 2000 at -1, lognormal 20d": problem(
        lambda rng, count, changed: replaced(
            rng.lognormal(size=(count, 20)), rng, 12 * changed, 4, -1
        ),
        2000,
    ),
    "20 of 3000 at 0, normal 6d": problem(
        lambda rng, count, changed: replaced(rng.normal(size=(count, 6)), rng, 20 * changed, 2, 0),
        3000,
    ),
    "14 of 1500 times 100, gamma 8d": problem(
        lambda rng, count, changed: replaced(
            rng.gamma(3, size=(count, 8)),
            rng,
            14 * changed,
            1,
            100 * rng.gamma(3, size=14 * changed),
        ),
        1500,
    ),
    "16 of 600 at +-U(5,9), normal 25d": problem(
        lambda rng, count, changed: replaced(
            rng.normal(size=(count, 25)),
            rng,
            16 * changed,
            9,
            rng.uniform(5, 9, 16 * changed) * rng.choice([-1, 1], 16 * changed),
        ),
        600,
    ),
    "30% of whole ages heaped on 5s, 4d, 500": problem(
        lambda rng, count, changed: rounded(
            rng.normal(45, 14, (count, 4)).round(), 0, 5, 0.3 * changed, rng
        ),
        500,
    ),
    "rounded to 0.1, 12d, 300": problem(
        lambda rng, count, changed: rounded(rng.normal(size=(count, 12)), 3, 0.1, changed, rng), 300
    ),
    "sine 3 cycles 1d, 800": problem(
        lambda rng, count, changed: wave(rng, count, changed, 1, 3, 0.22), 800
    ),
    "sine 1 cycle 3d, 800": problem(
        lambda rng, count, changed: wave(rng, count, changed, 3, 1, 0.6), 800
    ),
}


def power(name):
    pvalues = []
    for repetition in range(REPETITIONS):
        rng = np.random.default_rng([zlib.crc32(name.encode()), repetition])
        x, y = PROBLEMS[name](rng)
        pvalues.append(specmmd.pooled_test(x, y, n_resamples=RESAMPLES, rng=rng).pvalue)
    return np.mean(np.array(pvalues) <= 0.05)


if __name__ == "__main__":
    for name in PROBLEMS:
        print(f"| {name} | {power(name):.2f} |", flush=True)
