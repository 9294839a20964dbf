"""Small runs of the measurements, and that the notebooks' checks of them can fail."""

from pathlib import Path

import numpy as np
import pytest

from specmmd import mmd_test, regularizers
from specmmd.experiments import Boundary, Study
from specmmd.experiments._runner.notebooks import execute
from specmmd.experiments.measurements.boundaries import OracleBoundary
from specmmd.experiments.studies import adaptation, identities, set_aside
from specmmd.experiments.studies.exponential_rates import FiniteRankBoundary
from specmmd.experiments.theorems import boundaries
from specmmd.theory import Legendre

from support import binomial_range

ROOT = Path(__file__).parents[2]
MODEL = {"decay": 2, "smoothness": 0.5, "lowest": 3, "highest": 12, "steps": 2}


def checks_of(name, monkeypatch, change):
    """The results of a notebook's checks, on the committed outcomes after a change."""
    run = Study.run
    monkeypatch.setattr(Study, "run", lambda study: change(run(study)))
    path = ROOT / "notebooks" / f"{name.replace('-', '_')}.ipynb"
    names = execute(path, name=name, folder=ROOT / "results" / "reference")
    return names["study"]._checks.set_index(["id", "check"])["result"]


def test_mmds_measurements_fail_against_the_optimal_exponent(monkeypatch):
    def swap(outcomes):
        return outcomes.replace({"statistic": {"mmd": "showalter", "showalter": "mmd"}})

    results = checks_of("polynomial-rates", monkeypatch, swap)
    for smoothness in (0.25, 0.5):
        assert results["theorem-1", f"exponent-2-{smoothness}-mmd"] == "fails"
        assert results["theorem-5", f"exponent-2-{smoothness}-showalter"] == "fails"
        assert results["theorem-5", f"exponent-2-{smoothness}-tikhonov"] == "holds"
    assert results["theorem-1", "misses"] == "fails"


@pytest.mark.parametrize(
    ("name", "check"),
    [
        ("unbounded-rates", ("remark-6", "3-0.5-permutation-boundary-showalter")),
        ("adaptive-rates", ("theorem-13", "circle-2-1-1-log")),
        ("permutation-rates", ("theorem-9", "2-1-showalter")),
        ("lower-bound", ("theorem-2", "attained")),
    ],
)
def test_a_slower_rate_fails(name, check, monkeypatch):
    def slow_down(outcomes):
        factors = np.where(outcomes["symbol"] == "log_size", 1.25, 1)
        return outcomes.assign(values=outcomes["values"] * factors)

    assert checks_of(name, monkeypatch, slow_down)[check] == "fails"


def test_a_boundary_keeps_its_released_path_and_takes_either_model():
    assert boundaries.Boundary is Boundary
    wave, regularization = OracleBoundary(model="legendre", statistic="mmd", **MODEL).problem(10)
    assert isinstance(wave.model, Legendre)
    assert (wave.separation, regularization) == pytest.approx((0.36 / 100, 1 / 100))


def test_the_grid_halves_from_1_down_to_the_reciprocal_of_the_size():
    assert adaptation.halving_grid(10).tolist() == [1, 1 / 2, 1 / 4, 1 / 8]


def test_any_test_on_real_samples_has_a_boundary():
    class Permuted(Boundary):
        def rejects(self, alternative, level):
            options = {"kernel": alternative.circle.kernel, "n_resamples": 39}
            return lambda size, rng: (
                mmd_test(*alternative.sample(size, rng), rng=rng, **options).pvalue <= 0.05
            )

    settings, rng = {**MODEL, "lowest": 2, "highest": 2, "trials": 100}, np.random.default_rng(0)
    on_rows = Permuted(**settings).measure(rng)
    on_counts = OracleBoundary(statistic="mmd", **settings).measure(rng)
    # Each search is off by about 0.045 in log₁₀ ν, so this is four standard errors.
    assert on_rows == pytest.approx(on_counts, abs=0.25)


def test_the_control_and_the_qualified_test_get_the_problems_that_they_describe():
    control = FiniteRankBoundary(statistic="tikhonov", kept_frequencies=2, **MODEL)
    wave, regularization = control.problem(10)
    assert (len(wave.circle.eigenvalues), list(wave.amplitudes)) == (2, [2])
    assert (wave.separation, regularization) == pytest.approx((0.36 / 100, 1 / 100))
    wave, regularization = set_aside.QualifiedBoundary(
        qualification=1, tuned_for=0.25, **MODEL
    ).problem(3)
    assert regularization == pytest.approx((wave.separation / 0.36) ** (1 / (2 * 0.25)))
    assert wave.circle.eigenvalues[-1] < regularization / 10
    with pytest.raises(ValueError, match="must not exceed"):
        OracleBoundary(statistic="mmd", **{**MODEL, "lowest": 13})


def test_adaptive_rules_keep_the_level(monkeypatch):
    def null_counts(self, size, rng):
        return self.circle.uniform_counts(size // 2, rng, 2)

    monkeypatch.setattr(adaptation.Alternative, "counts", null_counts)
    measurement = adaptation.Adaptation(frequency=1, doublings=1, draws=40)
    powers, draws = measurement.measure(np.random.default_rng(0)), 40 * len(adaptation.PRODUCTS)
    low, high = binomial_range(draws, 0.05)
    for rule, of, least in [("fixed", "1", low), ("fuse", "2", low), ("bonferroni", "2", 0)]:
        total = sum(powers[measurement.quantity(rule, of=of, at=at)] for at in adaptation.PRODUCTS)
        assert least <= round(40 * total) <= high


@pytest.mark.parametrize("regularizer", ["tikhonov", "showalter", "cutoff"])
def test_the_identities_hold(regularizer):
    rng = np.random.default_rng(0)
    values = identities.Identities(regularizer=regularizer).measure(rng)
    assert values["error of Theorem 3"] < 1e-9
    assert values["share of 4ρ² at λ = 1e-08"] == pytest.approx(1, abs=1e-3)
    distances = identities.Distances().measure(rng)
    assert distances["error of Remark 4"] < 1e-9
    assert 1 - 1e-9 < distances["least ρ²/H²"] < 1.05 < 1.95 < distances["greatest ρ²/H²"] < 2


def test_the_check_of_theorem_3_sees_a_wrong_statistic(monkeypatch):
    right = identities.spectral_statistic

    def wrong(*samples, **options):
        return right(*samples, **{**options, "regularizer": regularizers.showalter})

    monkeypatch.setattr(identities, "spectral_statistic", wrong)
    values = identities.Identities(regularizer="tikhonov").measure(np.random.default_rng(0))
    assert values["error of Theorem 3"] > 1e-6


def test_the_estimated_spectrum_converges():
    errors = set_aside.SpectrumError(frequency=4).measure(np.random.default_rng(0))
    for quantity in ("eigenvalue", "N2"):
        assert (
            errors[f"{quantity} error at s = 262144"] < 0.02 < errors[f"{quantity} error at s = 4"]
        )
