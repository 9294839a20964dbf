"""How often random halves of real tables are called different.

Usage: python -m benchmarks.halves REPETITIONS FILE...
"""

import sys
from pathlib import Path

import numpy as np

import specmmd
from specmmd._tables import Dialect, read


def main(repetitions, *paths):
    print(
        "| Table | Overall p ≤ 0.05 | Some column named | Interval covers 0.5 |\n|---|---|---|---|"
    )
    for path in map(Path, paths):
        table, rng, counts = read(path, Dialect()), np.random.default_rng(0), np.zeros(3, int)
        for _ in range(int(repetitions)):
            halves = rng.permutation(len(table)) % 2
            found = specmmd.compare(table, by=halves, n_resamples=99, rng=rng)
            low, high = found.auc_interval
            counts += [
                found.pvalue <= 0.05,
                found.columns["pvalue"].min() <= 0.05,
                low <= 0.5 <= high,
            ]
        print(
            f"| {path.name} | {' | '.join(f'{n} of {repetitions}' for n in counts)} |", flush=True
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
