"""The boundary of the adaptive test, on the grid of λ that its theorem prescribes."""

from pydantic import Field

from specmmd.experiments.measurements.boundaries import Boundary
from specmmd.regularizers import showalter
from specmmd.theory import Alternative, trials
from specmmd.theory.search import Rejects


class AdaptiveBoundary(Boundary):
    """Showalter's test with an estimated covariance, by Bonferroni's rule over a doubling grid.

    The grid starts at (log ν/ν)^``decay_bound``. The test is not told the λ that suits the wave.
    """

    name = "adaptive-boundary"
    decay_bound: float = Field(1, ge=1)

    def rejects(self, alternative: Alternative, level: float) -> Rejects:
        return trials.adaptive(alternative, showalter, self.decay_bound)
