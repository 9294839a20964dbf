"""Measurements of separation boundaries: the size that gives power 0.8, wave by wave."""

import math
from abc import abstractmethod
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from specmmd.experiments.units import Measurement
from specmmd.theory import Alternative, Circle, Legendre, Model, required_size
from specmmd.theory.search import Rejects


class Boundary(Measurement):
    """One search for the size with power 0.8 against each of some waves on the class's edge.

    To measure another test, subclass this with a ``name`` and write `rejects`.

    Parameters
    ----------
    model
        By default the circle, whose eigenfunctions are bounded. Those of ``"legendre"`` are not.
    spectrum, decay
        The eigenvalues are k^(−decay) if ``"polynomial"``, and exp(−decay·k) if ``"exponential"``.
    smoothness
        The paper's θ.
    lowest, highest, steps
        The waves have ``steps`` frequencies from ``lowest`` to ``highest``, whose separations are
        about evenly spaced in the logarithm.
    trials
        The steps of each search.
    least_points, points_per_wave
        The model has ``points_per_wave`` times the frequency in points, and ``least_points`` at
        least. A domain that grows with the frequency regularizes by itself, so to measure a rate,
        make ``least_points`` large enough for the highest wave, and do not use its ``level``.

    Examples
    --------
    >>> import numpy as np
    >>> from specmmd import ks_test
    >>> from specmmd.experiments import Boundary
    >>> class KolmogorovSmirnov(Boundary):
    ...     def rejects(self, alternative, level):
    ...         def test(size, rng):
    ...             x, y = alternative.sample(size, rng)
    ...             return ks_test(x, y, n_resamples=39, rng=rng).pvalue <= 0.05
    ...         return test
    >>> boundary = KolmogorovSmirnov(decay=2, smoothness=0.5, lowest=1, highest=1, trials=5)
    >>> list(boundary.measure(np.random.default_rng(0)))
    ['log10 size at k = 1', 'log10 separation at k = 1']
    """

    labels: ClassVar = {
        "log_size": "log10 size at k = {at}",
        "log_separation": "log10 separation at k = {at}",
    }
    model: Literal["legendre"] | None = None
    spectrum: Literal["polynomial", "exponential"] = "polynomial"
    decay: PositiveFloat
    smoothness: PositiveFloat
    lowest: PositiveInt
    highest: PositiveInt
    steps: PositiveInt = 6
    trials: PositiveInt = 60
    least_points: PositiveInt = 32
    points_per_wave: int = Field(8, ge=3)

    @model_validator(mode="after")
    def _rise(self) -> Self:
        if self.lowest > self.highest:
            raise ValueError(f"lowest = {self.lowest} must not exceed highest = {self.highest}")
        return self

    @abstractmethod
    def rejects(self, alternative: Alternative, level: float) -> Rejects:
        """The test against one wave.

        Parameters
        ----------
        alternative
            The wave.
        level
            The regularization λ = (ρ²/L²)^(1/2θ) that suits it, for a test that takes one.

        Returns
        -------
        callable
            Given a size ν and a generator, it draws two samples and says whether the test rejects.
        """

    def frequencies(self) -> list[int]:
        """The frequencies of the waves."""
        space = np.geomspace if self.spectrum == "polynomial" else np.linspace
        return sorted({round(value) for value in space(self.lowest, self.highest, self.steps)})

    def circle(self, frequency: float) -> Model:
        """The model, a circle unless ``model`` says otherwise, with points enough for a wave."""
        points = max(self.least_points, self.points_per_wave * math.ceil(frequency))
        family: type[Model] = Legendre if self.model else Circle
        build = family.polynomial if self.spectrum == "polynomial" else family.exponential
        return build(self.decay, points)

    def problem(self, frequency: int) -> tuple[Alternative, float]:
        """The wave of this frequency, and the λ that suits it."""
        model = self.circle(frequency)
        return Alternative.on_edge(model, frequency, self.smoothness), model.eigenvalue(frequency)

    def measure(self, rng: np.random.Generator) -> dict[str, float]:
        values = {}
        for frequency in self.frequencies():
            wave, regularization = self.problem(frequency)
            size = required_size(self.rejects(wave, regularization), rng, trials=self.trials)
            values[self.quantity("log_size", at=frequency)] = math.log10(size)
            values[self.quantity("log_separation", at=frequency)] = math.log10(wave.separation)
        return values
