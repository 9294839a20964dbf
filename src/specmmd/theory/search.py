"""Finding the sample size at which a test has a given power, from its rejections alone."""

import math
from collections.abc import Callable

import numpy as np

ALPHA = 0.05
POWER = 0.8
Rejects = Callable[[int, np.random.Generator], bool]

_STREAK = 3
# About the reciprocal of the slope of power against log ν at 0.8, which is the efficient gain.
_GAIN = 3.0
_DELAY = 4


def required_size(
    rejects: Rejects,
    rng: np.random.Generator,
    *,
    trials: int = 60,
    least: int = 16,
    most: float = 1e15,
    callback: Callable[[tuple[int, bool]], object] | None = None,
) -> float:
    """One noisy estimate of the total sample size ν at which a test has power 0.8.

    From ``least``, the size doubles after each acceptance until three draws in a row reject. Then
    Robbins and Monro's iteration moves log ν up after an acceptance and a quarter as far down
    after a rejection, in steps that shrink with each rejection. No rate or formula enters.

    Parameters
    ----------
    rejects
        Given an even ν and ``rng``, it draws fresh samples and says whether the test rejects.
    rng
        The source of randomness, which is handed to ``rejects``.
    trials
        About how many steps the iteration takes. The error of log ν is about 1/√trials.
    least, most
        No size outside these is tried.
    callback
        Called after each draw with the pair of its size and whether the test rejected.

    Returns
    -------
    float
        The last iterate. Average the logarithms of several searches for a better estimate.

    Raises
    ------
    ValueError
        If the test needs more than ``most`` observations.

    References
    ----------
    Robbins and Monro (1951), A stochastic approximation method, Annals of Mathematical
    Statistics 22.

    Examples
    --------
    >>> import numpy as np
    >>> from specmmd.theory import required_size
    >>> def z_test(size, rng):
    ...     return rng.normal(0.01 * size**0.5) > 1.645
    >>> round(required_size(z_test, np.random.default_rng(0), trials=5000), -4)
    60000.0
    """

    def trial(size: float) -> bool:
        if size > most:
            raise ValueError(f"the test does not reach power {POWER} with {most:g} observations")
        even = 2 * round(size / 2)
        rejected = bool(rejects(even, rng))
        if callback:
            callback((even, rejected))
        return rejected

    size = float(least)
    while not all(trial(size) for _ in range(_STREAK)):
        size *= 2
    # Progress is counted in rejections, so that a streak by chance, far too early, is made good.
    progress = 0.0
    while progress < trials:
        rejected = trial(size)
        size = max(least, size * math.exp(_GAIN * (POWER - rejected) / (progress + _DELAY)))
        progress += rejected / POWER
    return size
