"""The control for exponential decay: a kernel of finite rank, which is a parametric problem."""

from pydantic import PositiveInt

from specmmd.experiments.measurements.boundaries import OracleBoundary
from specmmd.theory import Alternative, Circle


class FiniteRankBoundary(OracleBoundary):
    """The same separations and λ, with a kernel of few frequencies and the wave at its last."""

    name = "finite-rank-boundary"
    model: None = None
    kept_frequencies: PositiveInt

    def problem(self, frequency: int) -> tuple[Alternative, float]:
        wave, regularization = super().problem(frequency)
        circle = Circle(wave.model.eigenvalues[: self.kept_frequencies], self.least_points)
        last = min(frequency, self.kept_frequencies)
        return Alternative(circle, {last: wave.amplitudes[frequency]}), regularization
