"""Small runs of the measurements, and that the claims made of them can fail."""

import numpy as np
import pytest

from specmmd import mmd_test, regularizers
from specmmd.experiments import Results, claims_table
from specmmd.experiments._runner.plan import Plan
from specmmd.experiments._runner.settings import Settings
from specmmd.experiments._runner.simulate import simulate
from specmmd.experiments._runner.store import write_settings
from specmmd.experiments.theorems import adaptation, boundaries, identities, set_aside
from specmmd.experiments.theorems.claims import CLAIMS
from specmmd.experiments._analysis.curves import ORACLE

from support import binomial_range

MODEL = {"decay": 2, "smoothness": 0.5, "lowest": 3, "highest": 12, "steps": 2}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    entries = [{"name": ORACLE, "statistic": ["mmd", "tikhonov"], **MODEL}]
    experiments = {"polynomial-rates": {"title": "", "repetitions": 10, "measurements": entries}}
    common = {"preset": "test", "seed": 1, "mnist_source": "torchvision"}
    settings = Settings(**common, results=tmp_path_factory.mktemp("run"), experiments=experiments)
    write_settings(settings.folder, settings)
    for series in Plan(settings).all_series:
        simulate(settings, series)
    return Results(settings.folder)


def verdict(start, outcomes):
    (claim,) = (
        claim
        for claim in CLAIMS
        if claim.experiment == "polynomial-rates" and claim.statement.startswith(start)
    )
    return claim.verdict(claim.estimate(outcomes), len(CLAIMS))


def test_mmds_measurements_are_rejected_against_the_optimal_exponent(results):
    outcomes = results.outcomes("polynomial-rates")
    swapped = outcomes.replace({"statistic": {"mmd": "tikhonov", "tikhonov": "mmd"}})
    for name in ("Tikhonov", "MMD"):
        assert verdict(f"{name}, β = 2, θ = 0.5: Δ", swapped) == "not reproduced"
    assert verdict("MMD, β = 2, θ = 0.5: Δ", outcomes) == "reproduced"
    assert verdict("MMD misses the optimal rate", outcomes) == "reproduced"
    assert verdict("MMD misses the optimal rate", swapped) != "reproduced"


def test_claims_about_absent_measurements_say_so(results):
    claims = claims_table(results)
    absent = claims["claim"].str.contains("Showalter|β = 3|rival|Cutting")
    assert absent.any()
    assert claims["verdict"][absent].str.startswith("not evaluated").all()


def test_any_test_on_real_samples_has_a_boundary():
    class Permuted(boundaries.Boundary):
        def rejects(self, alternative, level):
            options = {"kernel": alternative.circle.kernel, "n_resamples": 39}
            return lambda size, rng: (
                mmd_test(*alternative.sample(size, rng), rng=rng, **options).pvalue <= 0.05
            )

    settings, rng = {**MODEL, "lowest": 2, "highest": 2, "trials": 100}, np.random.default_rng(0)
    on_rows = Permuted(**settings).measure(rng)
    on_counts = boundaries.OracleBoundary(statistic="mmd", **settings).measure(rng)
    # Each search is off by about 0.045 in log₁₀ ν, so this is four standard errors.
    assert on_rows == pytest.approx(on_counts, abs=0.25)


def test_the_control_and_the_qualified_test_get_the_problems_that_they_describe():
    control = boundaries.FiniteRankBoundary(statistic="tikhonov", kept_frequencies=2, **MODEL)
    wave, level = control.problem(10)
    assert (len(wave.circle.eigenvalues), list(wave.amplitudes)) == (2, [2])
    assert (wave.separation, level) == pytest.approx((0.36 / 100, 1 / 100))
    wave, level = boundaries.QualifiedBoundary(qualification=1, tuned_for=0.25, **MODEL).problem(3)
    assert level == pytest.approx((wave.separation / 0.36) ** (1 / (2 * 0.25)))
    assert wave.circle.eigenvalues[-1] < level / 10
    with pytest.raises(ValueError, match="must not exceed"):
        boundaries.OracleBoundary(statistic="mmd", **{**MODEL, "lowest": 13})


def test_adaptive_rules_keep_the_level(monkeypatch):
    def null_counts(self, size, rng):
        return self.circle.uniform_counts(size // 2, rng, 2)

    monkeypatch.setattr(adaptation.Alternative, "counts", null_counts)
    measurement = adaptation.Adaptation(frequency=1, doublings=1, draws=40)
    powers, draws = measurement.measure(np.random.default_rng(0)), 40 * len(adaptation.RUNGS)
    low, high = binomial_range(draws, 0.05)
    for rule, least in [("fixed 1", low), ("fuse over 2", low), ("Bonferroni over 2", 0)]:
        total = sum(powers[adaptation.power_of(rule, rung)] for rung in adaptation.RUNGS)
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
