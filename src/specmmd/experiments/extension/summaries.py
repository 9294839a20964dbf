"""What the claims and the figures of our extension both read from the outcomes."""

from typing import Any

import numpy as np
import pandas as pd

from specmmd.experiments.comparisons import rows_of
from specmmd.experiments.extension.rates import FAILURE
from specmmd.experiments.intervals import Estimate
from specmmd.experiments.theorems.fits import bootstrap, series, slope

# The power of the packages of MMD-FUSE's and MMDAgg's authors, with 500 resamples. These figures
# were measured elsewhere, over 200 repetitions each, and not by this code.
PACKAGE_REPETITIONS = 200
PACKAGES = pd.DataFrame.from_dict(
    {
        "uniform-1d": (0.54, 0.625),
        "uniform-2d": (0.46, 0.455),
        "mnist": (0.55, 0.44),
        "mean-1d": (0.275, 0.46),
        "mean-50d": (0.45, 0.37),
        "scale-20d": (0.215, 0.15),
        "cauchy-10d": (0.39, 0.24),
        "sphere-20d": (0.48, 0.43),
        "mixture": (0.26, 0.27),
        "quiet-10d": (0.165, 0.175),
        "correlated-10d": (0.54, 0.33),
        "unbalanced": (0.50, 0.52),
    },
    orient="index",
    columns=["mmdfuse", "mmdagg"],
)
_SHORT = {
    "perturbed-uniform": "uniform",
    "gaussian-shift": "mean",
    "gaussian-scale": "scale",
    "cauchy-shift": "cauchy",
    "von-mises-fisher": "sphere",
}


def named(outcomes: pd.DataFrame, **conditions: Any) -> pd.DataFrame:
    """The matching rows, with each problem's short name as ``name``."""

    def name(row: dict[str, Any]) -> str:
        given = {key: value for key, value in row.items() if key != "rejected" and pd.notna(value)}
        if "total_size" in given:
            return "unbalanced"
        if row["problem"] in _SHORT:
            return f"{_SHORT[row['problem']]}-{row['dimension']}d"
        return str(given.get("case") or given.get("table") or row["problem"])

    rows = rows_of(outcomes, conditions)
    return rows.assign(name=list(map(name, rows.to_dict("records"))))


def power_table(outcomes: pd.DataFrame) -> pd.DataFrame:
    """Power by problem and method, and last the mean over the problems."""
    table = named(outcomes).pivot_table("power", "name", "label", sort=False)
    return pd.concat([table, table.mean().to_frame("mean").T]).rename_axis(columns=None)


def feature_exponent(outcomes: pd.DataFrame, **conditions: Any) -> Estimate:
    """Between the two largest sizes, since a boundary that flattens has no single exponent."""
    sizes, separations = series(outcomes, FAILURE, **conditions)
    return bootstrap(separations[:, -2:], lambda means: slope(np.log10(sizes[-2:]), means))
