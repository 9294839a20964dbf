"""The claims table."""

import math
from collections import Counter

import pandas as pd

from specmmd.experiments import paper_claims, record_claims
from specmmd.experiments.extension import claims as extension_claims
from specmmd.experiments.results import Results
from specmmd.experiments.theorems import claims as theory_claims
from specmmd.experiments.verdicts import NotRunError

_CLAIMS = (*paper_claims.CLAIMS, *record_claims.CLAIMS, *theory_claims.CLAIMS)
_CLAIMS += extension_claims.CLAIMS
_COLUMNS = ["kind", "experiment", "claim", "quantity", "published"]
_COLUMNS += ["estimate", "low", "high", "verdict"]


def claims_table(results: Results, name: str | None = None) -> pd.DataFrame:
    """Each claim about one experiment, or about all, with its estimate, interval and verdict.

    Only a run at full size gives verdicts.

    Examples
    --------
    >>> claims = claims_table(Results("results/reference"), "level-audit")
    >>> claims["verdict"][:3].tolist()
    ['not reproduced', 'reproduced', 'reproduced']
    """
    outcomes = {one: results.outcomes(one) for one in (results.names if name is None else [name])}
    families = Counter(claim.kind for claim in _CLAIMS)
    rows = []
    for claim in (claim for claim in _CLAIMS if claim.experiment in outcomes):
        about = [claim.kind, claim.experiment, claim.statement, claim.quantity, claim.published]
        try:
            estimate = claim.estimate(outcomes[claim.experiment])
        except NotRunError as error:
            rows.append([*about, *[math.nan] * 3, f"not evaluated: {error}"])
            continue
        verdict = claim.verdict(estimate, families[claim.kind])
        interval = [round(bound, 4) + 0.0 for bound in estimate(0.05)]
        rows.append([*about, *interval, verdict if results.settings.full_size else "no verdict"])
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"published": float})
