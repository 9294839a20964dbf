"""The AUC of `compare` beside that of scikit-learn's boosted trees, cross-validated in five folds.

Usage: python -m benchmarks.auc [FOLDER OF THE PUBLIC TABLES]
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score

import specmmd


def copula(table, count, rng):
    """Rows from a Gaussian copula with the table's own marginals."""
    scores = stats.norm.ppf(table.rank().to_numpy() / (len(table) + 1))
    drawn = rng.multivariate_normal(np.zeros(table.shape[1]), np.corrcoef(scores.T), count)
    shares = stats.norm.cdf(drawn).T
    return pd.DataFrame(
        {name: np.quantile(table[name], own) for name, own in zip(table, shares, strict=True)}
    )


def real_and_synthetic(table, count, rng):
    shuffled = table.sample(frac=1, random_state=rng)
    return shuffled[:count], copula(shuffled[count:], count, rng)


def signed_product(count, factors, rng, columns=10):
    """Uniform columns, of which some have a positive product in one table and not in the other."""
    tables = rng.uniform(-1, 1, (2, count, columns))
    for rows, sign in zip(tables, (1, -1), strict=True):
        rows[:, 0] *= sign * np.sign(rows[:, :factors].prod(axis=1))
    return map(pd.DataFrame, tables)


def checkerboard(count, rng):
    tables = rng.random((2, count, 6))
    for rows, colour in zip(tables, (0, 1), strict=True):
        wrong = (np.floor(4 * rows[:, :2]).sum(axis=1) % 2 != colour) & (rng.random(count) < 0.6)
        rows[wrong, 0] = (rows[wrong, 0] + 0.25) % 1
    return map(pd.DataFrame, tables)


def problems(folder, rng):
    yield "The product of 3 of 10 columns", signed_product(2000, 3, rng)
    yield "The product of 4 of 6 columns", signed_product(2000, 4, rng, columns=6)
    yield "A noisy checkerboard in 2 of 6 columns", checkerboard(1000, rng)
    if folder is None:
        return
    red, white = (pd.read_csv(folder / f"winequality-{x}.csv", sep=";") for x in ("red", "white"))
    events = pd.read_csv(folder / "magic04.csv")
    gamma, hadron = (rows.drop(columns="class") for _, rows in events.groupby("class"))
    birds = pd.read_csv(folder / "penguins.csv").dropna()
    birds = birds.astype({"species": "category", "island": "category"})
    yield "White wine against its copula", real_and_synthetic(white, 1900, rng)
    yield "Red wine against its copula", real_and_synthetic(red, 500, rng)
    yield "Telescope events against their copula", real_and_synthetic(gamma, 2000, rng)
    yield "Telescope events by class", (gamma, hadron)
    good = red.pop("quality") > 5
    yield "Red wine, good against poor", (red[good], red[~good])
    yield "Penguins by sex", (rows.drop(columns="sex") for _, rows in birds.groupby("sex"))


def main(folder=None):
    print("| Problem | Rows | `compare` | Boosted trees |\n|---|---|---|---|")
    for name, (a, b) in problems(folder and Path(folder), np.random.default_rng(0)):
        ours = specmmd.compare(a, b, n_resamples=99, rng=0).auc
        theirs = cross_val_score(
            HistGradientBoostingClassifier(random_state=0),
            pd.concat([a, b]),
            np.repeat([0, 1], [len(a), len(b)]),
            cv=StratifiedKFold(5, shuffle=True, random_state=0),
            scoring="roc_auc",
        ).mean()
        print(f"| {name} | {len(a) + len(b):,} | {ours:.3f} | {theirs:.3f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
