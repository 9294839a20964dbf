"""Power against time, for the pooled test and three packages, in one run.

Rows are free and time is not: each test gets ever more rows of one problem, until a call takes too
long or nearly always rejects. Those that permute do so 39 times. Compress Then Test and the pooled
test with one kernel are given the median bandwidth free of charge.
"""

import io
import time
import warnings
from functools import partial
from importlib.metadata import version
from pathlib import Path

import dcor
import numpy as np
import pandas as pd
from goodpoints.ctt import ctt
from hyppo.ksample import MMD
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist

import specmmd
from specmmd._files import write_atomically
from specmmd._style import COLOURS
from specmmd.experiments._analysis.estimates import wilson

RESAMPLES, REPETITIONS, LONGEST = 39, 60, 0.15
OUTPUT = Path("results", "benchmark")


def shift(rng, size):
    x, y = rng.normal(size=(2, size, 10))
    return x, y + 0.02


def scale(rng, size):
    x, y = rng.normal(size=(2, size, 10))
    y[:, 0] *= 1.08
    return x, y


PROBLEMS = {"All of 10 means shifted by 0.02": shift, "One of 10 spreads larger by 8%": scale}


def pooled(x, y, median, seed, landmarks=None):
    return specmmd.pooled_test(x, y, n_resamples=RESAMPLES, n_landmarks=landmarks, rng=seed).pvalue


def one_kernel(x, y, median, seed):
    kernel = specmmd.Gaussian(median**2)
    return specmmd.pooled_test(x, y, kernel=kernel, n_resamples=RESAMPLES, rng=seed).pvalue


def compress_then_test(x, y, median, seed, level):
    seeds = {"null_seed": seed, "statistic_seed": seed + 1}
    result = ctt(x, y, level, B=RESAMPLES, lam=median * 2**0.5, **seeds)
    return np.mean(result.estimator_values >= result.statistic_values)


def hyppo_mmd(x, y, median, seed):
    """With its default, the chi-square approximation, which is far quicker than permuting."""
    return MMD().test(x, y, auto=True)[1]


def dcor_energy(x, y, median, seed):
    return dcor.homogeneity.energy_test(x, y, num_resamples=RESAMPLES, random_state=seed).pvalue


METHODS = {
    "pooled_test": pooled,
    "pooled_test, 8 landmarks": partial(pooled, landmarks=8),
    "pooled_test, one kernel": one_kernel,
    "goodpoints' CTT, g = 0": partial(compress_then_test, level=0),
    "goodpoints' CTT, g = 2": partial(compress_then_test, level=2),
    "hyppo's MMD": hyppo_mmd,
    "dcor's energy test": dcor_energy,
}


def curve(draw, test):
    median = np.median(pdist(draw(np.random.default_rng(0), 500)[0]))
    test(*draw(np.random.default_rng(0), 256), median, 0)
    # Compress Then Test thins powers of four, so those sizes suit it best.
    for size in 4 ** np.arange(4, 10):
        times, rejections = [], 0
        for repetition in range(REPETITIONS):
            x, y = draw(np.random.default_rng([size, repetition]), size)
            start = time.perf_counter()
            rejections += test(x, y, median, 2 * repetition) <= 0.05
            times.append(time.perf_counter() - start)
            if len(times) == 3 and min(times) > 5 * LONGEST:
                return
        power, low, high = wilson(rejections / REPETITIONS, REPETITIONS)
        yield {"rows": size, "seconds": np.median(times), "power": power, "low": low, "high": high}
        if np.median(times) > LONGEST or power > 0.97:
            return


def draw_curves(table):
    figure = Figure(figsize=(10, 4), layout="constrained")
    for axes, (problem, rows) in zip(figure.subplots(1, 2), table.groupby("problem"), strict=True):
        for colour, (method, own) in zip(COLOURS, rows.groupby("method", sort=False), strict=False):
            axes.plot(own["seconds"], own["power"], "o-", color=colour, markersize=4, label=method)
            axes.vlines(own["seconds"], own["low"], own["high"], color=colour, linewidth=0.8)
        axes.axhline(0.05, color="0.35", linestyle=":", linewidth=1)
        axes.set(title=problem, xscale="log", xlabel="Seconds a test", ylabel="Power")
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False
    )
    figure.suptitle(
        f"From 256 rows a side, four times as many at each point; {REPETITIONS} repetitions"
    )
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=100)
    return image.getvalue()


def main():
    warnings.simplefilter("ignore")
    print("\n" + ", ".join(f"{name} {version(name)}" for name in ("goodpoints", "hyppo", "dcor")))
    table = pd.DataFrame(
        {"problem": problem, "method": method, **point}
        for problem, draw in PROBLEMS.items()
        for method, test in METHODS.items()
        for point in curve(draw, test)
    )
    print(table.round(4).to_string(index=False))
    write_atomically(OUTPUT / "power-against-time.png", draw_curves(table))
    print(f"The figure is {OUTPUT / 'power-against-time.png'}")


if __name__ == "__main__":
    main()
