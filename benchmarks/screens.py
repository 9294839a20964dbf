"""Screens, small p-values and sparse matrices.

Usage: python -m benchmarks.screens [speed] [needle] [nulls] [sparse]
"""

import sys

import numpy as np
import pandas as pd
from scipy import sparse

import specmmd
from benchmarks.timing import begin_table, in_a_new_process, seconds, show


def perturbations(groups, size, reference, columns, different):
    """Group 0 is the reference, and the first others are shifted by 1 in one column."""
    labels = np.repeat(np.arange(groups + 1), [reference, *[size] * groups])
    rows = np.random.default_rng(0).normal(size=(len(labels), columns))
    rows[:, 0] += (labels > 0) & (labels <= different)
    return pd.DataFrame(rows).assign(group=labels)


def counts():
    """50,000 × 20,000 with 5% filled, built without taking more memory than it ends with."""
    rng, places = np.random.default_rng(0), np.empty((50_000, 1000), np.int32)
    values = np.empty(places.shape)
    for own, filled in zip(places, values, strict=True):
        own[:], filled[:] = 20 * np.arange(1000) + rng.integers(20, size=1000), 1 + rng.random(1000)
    values[:100, :50] *= 3
    starts = np.arange(0, values.size + 1, 1000, np.int32)
    return sparse.csr_array((values.ravel(), places.ravel(), starts), (50_000, 20_000))


def speed():
    table = perturbations(200, 100, 2000, 50, different=20)
    specmmd.screen(table[table["group"] <= 1], by="group", rng=0)
    pairs = (table[table["group"].isin([0, group])] for group in range(1, 201))
    looped = seconds(lambda: [specmmd.compare(pair, by="group", rng=0).auc for pair in pairs], 1)
    elapsed, peak = in_a_new_process(
        "from benchmarks.screens import *\ntable = perturbations(200, 100, 2000, 50, 20)",
        "specmmd.screen(table, by='group', reference=0, rng=0)",
    )
    show(
        "200 groups of 100 rows against 2,000, in 50 columns, over 200 calls of `compare`",
        "≤ 0.25×, 2 GiB",
        f"{elapsed / looped:.2f}× ({elapsed:.0f} s, {looped:.0f} s), {peak:.2f} GiB",
    )


def needle():
    table, runs = perturbations(1000, 50, 500, 5, different=1), []
    elapsed = seconds(lambda: runs.append(specmmd.screen(table, by="group", reference=0, rng=0)), 1)
    found = runs[0].query("adjusted <= 0.05")
    outcome = f"found {found['group'].tolist()}, adjusted {found['adjusted'].round(3).tolist()}"
    what = "1,000 groups of 50 rows against 500, in 5 columns; group 1 is shifted by 1 in one"
    show(what, "found", f"{outcome}; {elapsed:.0f} s")


def nulls():
    """Each draw is timed both ways in turn, so that a change in the machine's speed hits both."""
    rng = np.random.default_rng(0)
    for test, rows, draws in [(specmmd.pooled_test, 200, 200), (specmmd.compare, 200, 40)]:
        test(*rng.normal(size=(2, rows, 10)))
        totals = np.zeros(2)
        for x, y in rng.normal(size=(draws, 2, rows, 10)):
            calls = (lambda t=test, x=x, y=y, p=p: t(x, y, smallest_p=p) for p in (None, 1e-7))
            totals += [seconds(call, 1) for call in calls]
        what = f"`{test.__name__}` on {draws} true nulls, with `smallest_p=1e-7` over without"
        show(what, "≤ 2×", f"{totals[1] / totals[0]:.2f}×")


def wide():
    setup = "from benchmarks.screens import *\nx, rows = counts(), np.arange(50_000)"
    halves = f"{setup}\nx, y = x[:25_000], x[25_000:]"
    for name, before, call in [
        ("pooled_test", halves, "specmmd.pooled_test(x, y, rng=0)"),
        ("compare", setup, "specmmd.compare(x, by=rows < 25_000, rng=0)"),
        ("screen", setup, "specmmd.screen(x, by=np.minimum(rows // 100, 3), reference=3, rng=0)"),
    ]:
        elapsed, peak = in_a_new_process(before, call)
        groups = "three groups of 100 against the rest" if name == "screen" else "halves"
        what = f"`{name}` on a sparse 50,000 × 20,000 at 5% filled, {groups}"
        show(what, "< 4 GiB", f"{elapsed:.0f} s, {peak:.2f} GiB")


if __name__ == "__main__":
    parts = {"speed": speed, "needle": needle, "nulls": nulls, "sparse": wide}
    begin_table()
    for part in sys.argv[1:] or parts:
        parts[part]()
