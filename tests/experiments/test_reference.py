"""The committed results, and what is built from them."""

import re
from urllib.parse import unquote

import pandas as pd

from specmmd.experiments import Results, claims_table
from specmmd.experiments._runner.plan import Plan
from specmmd.experiments._analysis.report import write_report
from specmmd.experiments._runner.settings import load_settings

from support import ROOT

REFERENCE = ROOT / "results" / "reference"


def test_the_reference_is_the_paper_preset():
    stored = Results(REFERENCE).settings
    current = load_settings(ROOT / "config", {"preset": "paper", "large_share": stored.large_share})
    assert stored.full_size
    assert stored.seed == current.seed
    assert Plan(stored).experiments == Plan(current).experiments
    assert Plan(stored).measurements == Plan(current).measurements


def test_every_claim_is_evaluated_once():
    claims = pd.read_csv(REFERENCE / "claims.csv")
    assert claims["estimate"].notna().all()
    assert not claims.duplicated(["experiment", "claim"]).any()


def test_claims_survive_a_new_method_or_say_why_not(monkeypatch):
    results = Results(REFERENCE)
    before, outcomes = claims_table(results, "watson"), results.outcomes("watson")
    spectral = outcomes[outcomes["method"] == "spectral"]
    wider = pd.concat([outcomes, spectral.assign(kernel="laplace")])
    monkeypatch.setattr(results, "outcomes", lambda name: wider)
    pd.testing.assert_frame_equal(claims_table(results, "watson"), before)
    monkeypatch.setattr(results, "outcomes", lambda name: spectral)
    verdicts = claims_table(results, "watson")["verdict"]
    assert len(verdicts) == len(before)
    assert verdicts.str.startswith("not evaluated: the experiment lacks").all()


def test_report_is_self_contained_and_starts_with_the_claims(tmp_path):
    write_report(REFERENCE, tmp_path / "report.html", ROOT / "notebooks")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.index("partly guessed settings") < page.index("<table") < page.index("<img")
    sources = re.findall(r'src="(.{5})', page)
    assert sources == ["data:"] * len(Results(REFERENCE).names)
    for link in re.findall(r'<a href="([^"]+)', page):
        assert f'id="{link[1:]}"' in page if link[0] == "#" else (tmp_path / unquote(link)).exists()
