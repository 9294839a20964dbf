"""What a claim is, and how its verdict follows from an interval."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from specmmd.experiments.intervals import Estimate

Range = tuple[float, float]
MARGIN = 0.10
POSITIVE: Range = (0, math.inf)
NEGLIGIBLE: Range = (-MARGIN, MARGIN)
_RISK = 0.05


class NotRunError(LookupError):
    """The experiment, as configured, lacks the rows that a claim is about."""


@dataclass(frozen=True)
class Claim:
    """A statement about one experiment, and the range of a quantity in which it is true.

    With no range it is a plain measurement. ``refuted_outside`` replaces the range for refutation,
    for a claim such as "at most α", whose edge is where an exact test sits. The 95% interval
    must then also reach into that range.
    """

    experiment: str
    kind: str
    statement: str
    quantity: str
    estimate: Callable[[pd.DataFrame], Estimate]
    holds_within: Range | None = None
    refuted_outside: Range | None = None
    published: float | None = None
    comparable: bool = True

    def verdict(self, estimate: Estimate, family_size: int) -> str:
        """Reproduced by the 95% interval; refuted by one adjusted for the family of claims."""
        if self.holds_within is None:
            return "measured"
        if not self.comparable:
            return "not comparable"
        plain, adjusted = estimate(_RISK), estimate(_RISK / family_size)
        least, most = self.refuted_outside or self.holds_within
        if adjusted.high < least or adjusted.low > most:
            return "not reproduced"
        inside = self.holds_within[0] < plain.low and plain.high < self.holds_within[1]
        doubtful = plain.high < least or plain.low > most
        return "reproduced" if inside and not doubtful else "inconclusive"
