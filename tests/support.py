"""What several test files need."""

import re
from pathlib import Path

from scipy import stats

import specmmd

ROOT = Path(__file__).parents[1]
ALL_TESTS = [
    specmmd.spectral_test,
    specmmd.mmd_test,
    specmmd.mmdagg_test,
    specmmd.mmdfuse_test,
    specmmd.energy_test,
    specmmd.ks_test,
    specmmd.pooled_test,
]


def binomial_range(trials, probability, risk=1e-4):
    """Counts outside this range have a chance of at most ``risk`` on each side."""
    return stats.binom.ppf(risk, trials, probability), stats.binom.isf(risk, trials, probability)


def code_blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
