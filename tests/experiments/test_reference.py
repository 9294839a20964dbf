"""The committed results."""

from specmmd.experiments import Results, claims_table
from specmmd.experiments._runner.results import read_checks
from specmmd.experiments._runner.settings import load_settings

from support import ROOT

REFERENCE = ROOT / "results" / "reference"


def test_the_reference_is_the_paper_preset():
    stored = Results(REFERENCE).settings
    current = load_settings(ROOT / "config", {"preset": "paper", "large_share": stored.large_share})
    assert stored.full_size
    assert stored.seed == current.seed
    assert stored.experiments == current.experiments


def test_every_claim_has_a_place_and_every_check_a_claim():
    results = Results(REFERENCE)
    claims, checks = claims_table(results), read_checks(results)
    assert claims["id"].is_unique
    assert claims["place"].all()
    assert set(checks["id"]) == set(claims["id"])
    assert checks["estimate"].notna().all()
