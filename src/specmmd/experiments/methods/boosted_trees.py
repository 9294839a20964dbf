"""A classifier as a two-sample test."""

import numpy as np
from pydantic import PositiveInt
from threadpoolctl import threadpool_limits

from specmmd._core.samples import as_matrix
from specmmd._core.types import Array
from specmmd.experiments.units import Method


class BoostedTrees(Method):
    """Gradient boosting on half of each sample, then a rank-sum test of its scores on the rest."""

    name = "boosted-trees"

    trees: PositiveInt = 40

    @property
    def label(self) -> str:
        return "Boosted trees"

    def pvalue(self, x: Array, y: Array, rng: np.random.Generator) -> float:
        # Here, since most jobs train nothing and these are slow to import.
        from scipy.stats import mannwhitneyu
        from sklearn.ensemble import HistGradientBoostingClassifier

        (x_fit, x_held), (y_fit, y_held) = (
            np.array_split(rng.permutation(as_matrix("sample", rows)), 2) for rows in (x, y)
        )
        model = HistGradientBoostingClassifier(
            max_iter=self.trees, max_depth=3, max_bins=32, early_stopping=False, random_state=0
        )
        with threadpool_limits(1, "openmp"):
            model.fit(np.vstack([x_fit, y_fit]), np.repeat([0, 1], [len(x_fit), len(y_fit)]))
            scores = model.decision_function(np.vstack([x_held, y_held]))
        if np.ptp(scores) == 0:
            return 1.0
        return float(mannwhitneyu(*np.split(scores, [len(x_held)]), alternative="less").pvalue)
