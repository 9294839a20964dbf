"""Folds for cross-fitting that respect the design, and the AUC of held-out scores."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from specmmd._core.pooling.design import Design
from specmmd._core.types import Array, Floats

_FOLDS = 5


@dataclass(frozen=True)
class Folds:
    """Some rows in random order, with their group, stratum, fold and independent unit.

    A unit is never split: it is a row, a cluster, or a whole stratum where strata are small.
    """

    rows: Array
    groups: Array
    strata: Array
    folds: Array
    units: Array
    by_stratum: bool

    @property
    def count(self) -> int:
        return int(self.folds.max()) + 1

    @classmethod
    def draw(cls, design: Design, most_rows: int, rng: np.random.Generator) -> "Folds":
        subjects = pd.DataFrame({"stratum": design.strata, "group": design.groups})
        by_cell = subjects.take(rng.permutation(len(subjects))).groupby(["stratum", "group"])
        smallest = by_cell.size().groupby("stratum").min()
        typical = int(smallest.median())
        by_stratum = len(smallest) > 1 and typical < (2 if len(smallest) < 30 else _FOLDS)
        groups, strata = design.groups[design.subjects], design.strata[design.subjects]
        rows = rng.permutation(len(groups))
        if by_stratum:
            units = rng.permutation(len(smallest))[strata]
            folds = units % _FOLDS
            whole = int(np.searchsorted(np.cumsum(np.bincount(units)), most_rows))
            rows = rows[units[rows] < max(whole, 2 * _FOLDS)][:most_rows]
        else:
            units = design.subjects
            folds = by_cell.cumcount().sort_index().to_numpy()[units] % np.clip(typical, 2, _FOLDS)
            turn = pd.Series(groups[rows]).groupby(groups[rows]).cumcount().to_numpy()
            # The groups take turns, so that a small one keeps all of its rows.
            rows = rng.permutation(rows[np.argsort(turn, kind="stable")[:most_rows]])
        return cls(rows, groups[rows], strata[rows], folds[rows], units[rows], by_stratum)

    def auc(self, scores: Floats) -> tuple[float, tuple[float, float]]:
        """The chance that a group's row outscores another's, and its 95% interval.

        Rows are compared within their fold and stratum, and the groups' AUCs are averaged.
        """
        cells = pd.factorize(self.strata * self.count + self.folds)[0]
        parts = [self._against_rest(g, scores[:, g], cells) for g in range(len(scores.T))]
        if not (found := [part for part in parts if part is not None]):
            return 0.5, (0.0, 1.0)
        auc, influences = (np.mean(field, axis=0) for field in zip(*found, strict=True))
        totals = pd.Series(influences).groupby(self.units).sum().to_numpy()
        # Few units of unequal weight leave few degrees of freedom (Satterthwaite).
        freedom = max(
            1.0, min(len(totals) - 2, 3 * np.sum(totals**2) ** 2 / (np.sum(totals**4) + 1e-300))
        )
        # Each fold trains on the others, which under the null doubles the variance. The last term
        # keeps a few units that all agree from passing for certainty.
        smallest = pd.Series(self.units).groupby(self.groups).nunique().min()
        error = math.sqrt(2 * np.sum(totals**2) + (0.5 / smallest) ** 2)
        radius = float(stdtrit(freedom if totals.any() else max(1, len(totals) - 2), 0.975)) * error
        return float(auc), (max(0.0, float(auc) - radius), min(1.0, float(auc) + radius))

    def _against_rest(
        self, group: int, scores: Floats, cells: Array
    ) -> tuple[float, Floats] | None:
        """One group's AUC, and each row's influence on it (DeLong's placements)."""
        inside, ranked = self.groups == group, pd.Series(scores)
        own = np.where(inside, *(np.bincount(cells, side)[cells] for side in (inside, ~inside)))
        total = np.bincount(cells)[cells]
        # Van Elteren's weight for a cell is nm/(n + m), and each side of it carries half.
        weights = (total - own) / total
        if not weights.any():
            return None
        weights /= weights.sum()
        below = ranked.groupby(cells).rank() - ranked.groupby([cells, inside]).rank()
        placements = below.to_numpy() / np.maximum(total - own, 1)
        placements = np.where(inside, placements, 1 - placements)
        auc = float(weights @ placements)
        # A row's own share is twice its weight, unless both sides of its cell are in one unit.
        return auc, (1 if self.by_stratum else 2) * weights * (placements - auc)
