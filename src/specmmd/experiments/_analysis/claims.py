"""What a claim is, and how its verdict follows from the checks underneath it."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import pandas as pd

from specmmd.experiments._analysis.estimates import Estimate, NotRunError
from specmmd.experiments.units import ALPHA

Range = tuple[float, float]
HOLDS, FAILS, UNCLEAR, MEASURED, NOT_RUN = "holds", "fails", "unclear", "measured", "not run"
REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE = "reproduced", "not reproduced", "inconclusive"
DOES_NOT_HOLD = "does not hold"
DEPENDS = "depends on a setting that we could not recover"
NO_VERDICT, NOT_EVALUATED = "no verdict", "not evaluated"
CHECK_COLUMNS = ["kind", "experiment", "id", "place", "claim", "guessed", "full_size", "check"]
CHECK_COLUMNS += ["role", "quantity", "published", "estimate", "low", "high", "least", "most"]
CHECK_COLUMNS += ["result"]
# The first nine are those of format 1, which had a row for each check.
CLAIM_COLUMNS = ["kind", "experiment", "claim", "quantity", "published", "estimate", "low", "high"]
CLAIM_COLUMNS += ["verdict", "fair", "guessed", "id", "place"]


@dataclass(frozen=True)
class Check:
    """One quantity behind a claim, and the range in which it bears the claim out.

    A check holds if its 95% interval lies inside the range. It fails if the interval lies wholly
    outside, even when widened for the number of checks in its notebook. Otherwise it is unclear.

    Parameters
    ----------
    identifier
        A short name, unique within its claim.
    quantity
        What is estimated, in words.
    estimate
        The quantity, with its interval.
    within
        The range, as ``(least, most)``. With none, the quantity is only reported.
    role
        ``"as run"`` for the comparison as its authors made it, and ``"fair"`` for a corrected one.
        ``"varied"`` and ``"fair, varied"`` are the same with a guessed setting changed.
    edge
        For a claim such as "at most α", where an exact test sits on the edge. The check fails if
        the interval lies above ``edge``, and holds only if it reaches down to it.
    published
        The number that others published, if the quantity is our difference from it.

    Examples
    --------
    >>> from specmmd.experiments import Check, Estimate
    >>> Check("lead", "gain in power", Estimate.binomial(0.3, 100), within=(0, 1)).result()
    'holds'
    """

    identifier: str
    quantity: str
    estimate: Estimate
    within: Range | None = None
    _: KW_ONLY
    role: Literal["as run", "fair", "varied", "fair, varied"] = "as run"
    edge: float | None = None
    published: float | None = None

    @classmethod
    def level(cls, identifier: str, quantity: str, estimate: Estimate) -> "Check":
        """That a rate of false findings is at most 0.05, by an interval that stays below 0.10."""
        return cls(identifier, quantity, estimate, (-math.inf, 2 * ALPHA), edge=ALPHA)

    def result(self, family_size: int = 1) -> str:
        """Whether it holds, fails or is unclear, as one of ``family_size`` checks."""
        try:
            plain, widened = self.estimate(ALPHA), self.estimate(ALPHA / family_size)
        except NotRunError:
            return NOT_RUN
        if self.within is None:
            return MEASURED
        least, most = self.within
        edge = most if self.edge is None else self.edge
        if widened.high < least or widened.low > edge:
            return FAILS
        return HOLDS if least < plain.low <= edge and plain.high < most else UNCLEAR


@dataclass(frozen=True)
class Claim:
    """One statement, where it is made, and the checks that decide it.

    It is reproduced if all its checks hold as run, and not reproduced if one fails. Where a setting
    had to be guessed, a failure counts against it only if every varied check fails too; otherwise
    the verdict is that it depends on that setting, as it is if it holds at our guess and fails at
    another. Checks with the role ``"fair"`` give a second
    verdict, apart from the first.

    Parameters
    ----------
    identifier
        A short name, unique in the project.
    place
        The paper's version, and its section, figure or theorem.
    statement
        The claim, in our words. Leave it empty to add checks to a claim of another notebook.
    checks
        The first is the one that a summary quotes.
    kind
        ``"paper"`` for what it says of its experiments, ``"theory"`` for its theorems,
        ``"record"`` for what others published or ran, and ``"extension"`` for our own targets.
    guessed
        The settings that the verdict rests on and that we could not recover, in words.

    Examples
    --------
    >>> from specmmd.experiments import Check, Claim, Estimate
    >>> lead = Check("lead", "gain in power", Estimate.binomial(0.3, 100), within=(0, 1))
    >>> Claim("wins", "v1, Figure 1", "The test has more power.", [lead]).kind
    'paper'
    """

    identifier: str
    place: str
    statement: str
    checks: Sequence[Check]
    _: KW_ONLY
    kind: Literal["paper", "theory", "record", "extension"] = "paper"
    guessed: str = ""


def evaluate(claims: Sequence[Claim], experiment: str, full_size: bool) -> pd.DataFrame:
    """A row for each check, with its claim beside it."""
    family_size = sum(check.within is not None for claim in claims for check in claim.checks)
    rows = []
    for claim in claims:
        about = [claim.kind, experiment, claim.identifier, claim.place, claim.statement]
        for check in claim.checks:
            result = check.result(max(family_size, 1))
            interval = [math.nan] * 3 if result == NOT_RUN else check.estimate()
            numbers = [round(float(end), 4) + 0.0 for end in interval]
            numbers += [float(f"{end:.10g}") for end in check.within or (math.nan, math.nan)]
            named = [check.identifier, check.role, check.quantity, check.published]
            rows.append([*about, claim.guessed, full_size, *named, *numbers, result])
    table = pd.DataFrame(rows, columns=CHECK_COLUMNS).astype({"published": float})
    if table.duplicated(["id", "check"]).any():
        twice = table[table.duplicated(["id", "check"])].iloc[0]
        raise ValueError(f"the claim {twice['id']!r} has two checks named {twice['check']!r}")
    return table


def verdicts(checks: pd.DataFrame) -> pd.DataFrame:
    """A row for each claim that is stated among these checks, with its leading quantity."""
    rows = []
    for _, own in checks.groupby("id", sort=False):
        if (stated := own[own["claim"] != ""]).empty:
            continue
        lead: dict[Any, Any] = stated.iloc[0].to_dict()
        results = {role: set(own["result"][own["role"] == role]) for role in own["role"]}
        verdict = _combined(results.get("as run", set()), REPRODUCED, NOT_REPRODUCED)
        fair = _combined(results["fair"], HOLDS, DOES_NOT_HOLD) if "fair" in results else ""
        if verdict == NOT_REPRODUCED and lead["guessed"] and results.get("varied") != {FAILS}:
            verdict = DEPENDS
        if verdict == REPRODUCED and FAILS in results.get("varied", ()):
            verdict = DEPENDS
        if fair == HOLDS and FAILS in results.get("fair, varied", ()):
            fair = DEPENDS
        if fair == DOES_NOT_HOLD and lead["guessed"] and results.get("fair, varied") != {FAILS}:
            fair = DEPENDS
        if not lead["full_size"]:
            verdict, fair = NO_VERDICT, ""
        rows.append(lead | {"verdict": verdict, "fair": fair})
    return pd.DataFrame(rows, columns=CLAIM_COLUMNS)


def _combined(results: set[str], all_hold: str, one_fails: str) -> str:
    deciding = results - {MEASURED}
    if FAILS in deciding:
        return one_fails
    if NOT_RUN in deciding:
        return NOT_EVALUATED
    return INCONCLUSIVE if UNCLEAR in deciding else all_hold if deciding else MEASURED
