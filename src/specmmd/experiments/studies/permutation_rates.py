"""The boundary of `spectral_test` with its defaults, which know nothing of the model."""

from pydantic import Field

from specmmd import spectral_test
from specmmd.experiments.measurements.boundaries import Boundary
from specmmd.experiments.units import ALPHA
from specmmd.theory import Alternative, trials
from specmmd.theory.search import Rejects


class DefaultsBoundary(Boundary):
    """`spectral_test` itself with every default, on the points as numbers in [0, 1)."""

    name = "defaults-boundary"

    def rejects(self, alternative: Alternative, level: float) -> Rejects:
        return lambda size, rng: (
            spectral_test(*alternative.sample(size, rng), rng=rng).pvalue <= ALPHA
        )


class CountedDefaultsBoundary(Boundary):
    """The defaults through counts, which reaches further."""

    name = "counted-defaults-boundary"
    resamples: int = Field(99, ge=19)

    def rejects(self, alternative: Alternative, level: float) -> Rejects:
        return trials.defaults(alternative, self.resamples)
