"""The committed results, and what is built from them."""

import re
from urllib.parse import unquote

from specmmd.experiments import Results, claims_table
from specmmd.experiments._report import write_report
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


def test_report_is_self_contained_and_starts_with_the_figure(tmp_path):
    write_report(REFERENCE, tmp_path / "report.html", ROOT / "notebooks")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.index("<img") < page.index("In a fair comparison") < page.index('id="claims"')
    sources = re.findall(r'src="(.{5})', page)
    assert sources == ["data:"] * (1 + len(Results(REFERENCE).names))
    for link in re.findall(r'<a href="([^"]+)', page):
        assert f'id="{link[1:]}"' in page if link[0] == "#" else (tmp_path / unquote(link)).exists()
