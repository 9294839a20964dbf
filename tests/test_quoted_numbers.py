"""What the README and the manual quote from a simulation is what the committed run holds.

A number or a verdict is followed at once by a comment that names its source:

    0.83<!--claim/check-->      the estimate; or append /low, /high, /published, /least or /most
    0.05<!--claim/check/negated--> behind
    15%<!--claim/check-->
    reproduced<!--claim/verdict-->, does not hold<!--claim/fair-->
    17<!--count: kind=theory, verdict=reproduced-->      rows of claims.csv; "two" will do for 2
    9.8<!--cpu-hours-->
    0.25<!--given-->            no simulation gave it: a setting, an exact value, a published one
"""

import json
import re

import pandas as pd
import pytest

from support import ROOT

REFERENCE = ROOT / "results" / "reference"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
COUNTS = ["none", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
NUMBER = r"[-−+]?\d[\d,]*(?:\.\d+)?%?"
NOT_PROSE = r"(?s:```.*?```)|(?s:\$\$.*?\$\$)|`[^`]*`|\$[^$\n]*\$|\]\([^)]*\)|https?://\S+"
NOT_SIMULATED = [
    rf"{NUMBER}<!--",
    r"\b\d{4}\.\d{5}\b|\b\d+\.\d+\.\d+\b",
    r"(Python|NumPy|Section|Theorem|Corollary|Lemma|Remark)s? [\d.]+((, | and | to )[\d.]+)*",
    r"([=≤<>≥]|level|level of)\s0\.0(5|1|01)\b",
    r"\b95%",
]
TIMING = r"[\d.]+( m?s\b| GiB|×)"


@pytest.fixture(scope="module")
def stored():
    checks = pd.concat(map(pd.read_csv, REFERENCE.glob("checks/*.csv")))
    checks["negated"] = -checks["estimate"]
    runs = json.loads((REFERENCE / "provenance.json").read_bytes())["runs"]
    return {
        "checks": checks,
        "claims": pd.read_csv(REFERENCE / "claims.csv", dtype=str, keep_default_na=False),
        "hours": sum(run["cpu_seconds"] for run in runs) / 3600,
    }


def source_of(marker, stored, in_words):
    claims, checks = stored["claims"], stored["checks"]
    if marker == "cpu-hours":
        return [stored["hours"]]
    if marker.startswith("count"):
        for column, value in re.findall(r"(\w+)=([^,]*)", marker):
            claims = claims[claims[column] == value]
        return [len(claims)]
    claim, _, check = marker.partition("/")
    if in_words and check in ("verdict", "fair"):
        return list(claims[check][claims["id"] == claim])
    name, _, column = check.rpartition("/")
    if column not in ("estimate", "low", "high", "published", "least", "most", "negated"):
        name, column = check, "estimate"
    return list(checks[column][(checks["id"] == claim) & (checks["check"] == name)])


def agrees(before, value):
    """Whether the text before a marker ends in this value, to the digits that it shows."""
    if isinstance(value, str):
        return bool(value) and bool(re.search(rf"(?<!not )\b{value}$", before.lower()))
    if not (found := re.search(rf"({NUMBER}|\b(?:{'|'.join(COUNTS)}))$", before.lower())):
        return False
    if found[1] in COUNTS:
        return COUNTS.index(found[1]) == value
    digits = found[1].replace("−", "-").replace(",", "").removesuffix("%")
    scale = 100 if found[1].endswith("%") else 1
    return abs(float(digits) - scale * value) <= 0.5001 * 10 ** -len(digits.partition(".")[2])


def misquoted(text, stored):
    text = " ".join(re.sub(NOT_PROSE, "", text).split())
    faults = []
    for found in re.finditer(r"<!--(?!given-->)(.*?)-->", text):
        before = text[max(found.start() - 60, 0) : found.start()].rstrip("*")
        values = source_of(found[1], stored, in_words=before[-1:].isalpha())
        if not values or not all(agrees(before, value) for value in values):
            faults.append(f"…{before[-25:]}{found[0]} is stored as {values or 'nothing'}")
    return faults


def unmarked(text, timings=False):
    """Percentages, numbers with two decimals or more, CPU hours and counts of claims."""
    text = re.sub(NOT_PROSE, " ", text)
    for pattern in [*NOT_SIMULATED, TIMING] if timings else NOT_SIMULATED:
        text = re.sub(pattern, " ", text)
    suspect = r"\d\.\d\d+|\d%|\d CPU hours|\d (claims|reproduce)\b"
    return [
        text[max(found.start() - 30, 0) : found.end() + 10] for found in re.finditer(suspect, text)
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_quoted_numbers_are_the_stored_ones(page, stored):
    assert not (faults := misquoted(page.read_text(encoding="utf-8"), stored)), "\n".join(faults)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_no_simulated_number_lacks_its_source(page):
    found = unmarked(page.read_text(encoding="utf-8"), timings=page.stem == "performance")
    assert not found, "\n".join(map(repr, found))


def test_a_wrong_or_unmarked_number_is_caught():
    check = {"id": "a", "check": "fair", "estimate": -0.0533, "negated": 0.0533, "low": -0.076}
    claim = {"id": "a", "kind": "paper", "verdict": "not reproduced", "fair": "holds"}
    stored = {"checks": pd.DataFrame([check]), "claims": pd.DataFrame([claim]), "hours": 9.75}
    right = ["−0.05<!--a/fair-->", "5%<!--a/fair/negated-->", "−0.08<!--a/fair/low-->"]
    right += ["not reproduced<!--a/verdict-->", "holds<!--a/fair-->", "9.8<!--cpu-hours-->"]
    right += ["One<!--count: kind=paper-->", "0.25<!--given-->"]
    wrong = ["0.05<!--a/fair-->", "−0.050<!--a/fair-->", "−0.05<!--a/gone-->"]
    wrong += ["reproduced<!--a/verdict-->", "7.4<!--cpu-hours-->", "1<!--count: kind=theory-->"]
    assert [text for text in right if misquoted(text, stored) or unmarked(text)] == []
    assert [text for text in wrong if not misquoted(text, stored)] == []
    for text in ["it is 0.05 behind", "in 15% of runs", "took 7.4 CPU hours", "17 reproduce"]:
        assert unmarked(text)
    assert not unmarked("A 95% interval at α = 0.05, by Theorem 4.11 of arXiv:2212.09201.")
