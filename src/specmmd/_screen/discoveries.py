"""A screen from end to end: what its design allows, the first look, the pursuit and the table."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from specmmd._core.adjustment import Adjustment
from specmmd._core.progress import counted, jobs
from specmmd._core.stopping import MOST_RESAMPLES, SequentialPvalue
from specmmd._core.types import Floats
from specmmd._explain import LEVEL, on_guesses
from specmmd._screen.comparer import Comparer, Finding
from specmmd._screen.comparisons import ComparisonKey, ScreenPlan
from specmmd._tables import SelectedColumns, listing, shorten

FIELDS = ["group", "rows", "pvalue", "adjusted", "auc", "auc_low", "auc_high", "columns", "note"]
_NOT_TESTED = "Not tested: "
_LEAST_P = 1 / MOST_RESAMPLES


class _Prospect(NamedTuple):
    """A comparison before the work. ``floor`` is its smallest p-value, or NaN if it has none."""

    rows: int
    floor: float
    notes: list[str]


class Screen:
    """Making one is quick, and shows whether the design allows a discovery. `run` is the work."""

    def __init__(self, plan: ScreenPlan, adjustment: Adjustment, level: float) -> None:
        self._plan, self._adjustment, self._level = plan, adjustment, level
        pairs = counted("Designs", plan.pairs, len(plan.pairs))
        self._prospects = prospects = {pair: self._prospect(pair) for pair in pairs}
        self._tested = [pair for pair, one in prospects.items() if not np.isnan(one.floor)]
        if not self._tested:
            reason = max(prospects.values(), key=lambda one: one.rows).notes[0]
            reason = reason.removeprefix(_NOT_TESTED).removesuffix(".")
            raise ValueError(f"no comparison can be tested: {reason}")
        self._floors = np.array([prospects[pair].floor for pair in self._tested])

    def futile(self) -> str:
        """Why no data could give a discovery, if that is so."""
        if (best := self._adjustment.adjusted(self._floors).min()) <= self._level:
            return ""
        return (
            f"this design allows no discovery: with so few {self._plan.subjects} to exchange the "
            f"smallest possible p-value is {self._floors.min():.3g}, and adjusted {best:.3g}, "
            f"which is above {self._level:g}; collect more {self._plan.subjects}"
        )

    def run(self, comparer: Comparer, smallest_p: float | None) -> pd.DataFrame:
        pairs, floors = self._tested, self._floors
        tasks = list(zip(pairs, np.maximum(2 * floors, max(self._level, LEVEL)), strict=True))
        first = jobs(
            "Comparisons", lambda one: comparer.examine(*one), tasks, comparer.most_at_once
        )
        pvalues = self._pursue(comparer, [bound for bound, _ in first], smallest_p)
        adjusted = self._adjustment.adjusted(pvalues)
        answers = zip(pvalues, adjusted, (finding for _, finding in first), strict=True)
        return self._table(dict(zip(pairs, answers, strict=True)))

    def _pursue(
        self, comparer: Comparer, bounds: list[SequentialPvalue], smallest_p: float | None
    ) -> Floats:
        """Permute until no more permutations could change which comparisons are discoveries.

        The threshold is found as if every open p-value were at its floor, so it can only fall.
        Once they are all below it, the discoveries are those that the final p-values would give.
        """
        (pvalues, _, final), floors = map(np.array, zip(*bounds, strict=True)), self._floors
        target = np.inf
        while True:
            hopes = np.maximum(np.where(final, pvalues, 0), floors)
            # If nothing can be a discovery, only what the user asked for is pursued.
            threshold = self._adjustment.threshold(hopes, self._level) or 1.0
            if target <= max(threshold, _LEAST_P):
                return np.maximum(pvalues, floors)
            target = max(min(threshold / self._adjustment.margin, smallest_p or 1.0), _LEAST_P)
            waiting = np.flatnonzero(~final & (pvalues > np.maximum(target, floors))).tolist()
            pursue = partial(comparer.pursue, target=target)
            pairs = [self._tested[index] for index in waiting]
            found = jobs("Small p-values", pursue, pairs, comparer.most_at_once)
            for index, bound in zip(waiting, found, strict=True):
                pvalues[index], final[index] = bound.pvalue, bound.final

    def _prospect(self, pair: ComparisonKey) -> _Prospect:
        count = len(self._plan.rows(*pair))
        try:
            grouping = self._plan.grouping(pair, np.random.default_rng(0))
        except ValueError as error:
            return _Prospect(count, np.nan, [f"{_NOT_TESTED}{error}."])
        rows = int(grouping.groups.sum())
        notes = [f"{count - rows:,} more rows have no counterpart."] * (rows < count)
        return _Prospect(rows, max(1 / grouping.design.labeling_count(), _LEAST_P), notes)

    def _table(self, answers: dict[ComparisonKey, tuple[float, float, Finding]]) -> pd.DataFrame:
        plan, rows = self._plan, []
        for pair, (count, floor, notes) in self._prospects.items():
            untested = np.nan, np.nan, Finding(np.nan, np.nan, np.nan, [], [])
            pvalue, adjusted, (*found, more) = answers.get(pair, untested)
            held_back = adjusted > self._level and pvalue < 2 * floor
            if held_back or floor > self._level:
                few = f"With so few {plan.subjects} the smallest possible p-value is {floor:.3g}."
                notes = [few, *notes]
            note = " ".join([*notes, *more])
            rows.append([plan.names[pair.group], count, pvalue, adjusted, *found, note])
        within = plan.within.iloc[[pair.block for pair in plan.pairs]].reset_index(drop=True)
        within = within.rename(columns={name: f"within {name}" for name in FIELDS})
        table = pd.concat([within, pd.DataFrame(rows, columns=FIELDS)], axis=1)
        ranked = table.sort_values(["pvalue", "auc"], ascending=[True, False], kind="stable")
        return ranked.reset_index(drop=True)


def remarks(plan: ScreenPlan, selection: SelectedColumns) -> Iterator[str]:
    """What holds for the whole screen."""
    reasons: dict[str, list[object]] = {}
    for name, reason in selection.set_aside.items():
        reasons.setdefault(reason, []).append(name)
    for reason, names in reasons.items():
        yield f"Set aside ({shorten(reason, 90)}): {listing(names)}."
    yield from on_guesses(selection)
    if left_out := plan.everything.left_out:
        yield f"Rows left out: {', '.join(f'{n:,} with {why}' for why, n in left_out.items())}."
