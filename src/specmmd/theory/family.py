"""Rivals to the single wave on the edge of the class: as far from the null, and as smooth."""

import numpy as np

from specmmd._core.types import Floats
from specmmd.theory.model import Alternative, Model


def rivals(model: Model, frequency: int, smoothness: float) -> dict[str, Alternative]:
    """Members of the class with the edge wave's ρ², by name. The frequency k is a multiple of 4.

    Each spreads ρ² evenly over some lower frequencies, and moves as much to higher ones as the
    class allows.
    """
    separation = Alternative.on_edge(model, frequency, smoothness).separation
    costs, quarter = _costs(model, frequency, smoothness), frequency // 4

    def spread(lower: list[int], higher: list[int]) -> Alternative:
        shares = dict.fromkeys(lower, 1 / len(lower))
        if higher:
            cheap, dear = (costs[np.array(group) - 1].mean() for group in (lower, higher))
            moved = (1 - cheap) / (dear - cheap)
            shares = {k: share * (1 - moved) for k, share in shares.items()}
            shares |= dict.fromkeys(higher, moved / len(higher))
        return Alternative(model, {k: (separation * share) ** 0.5 for k, share in shares.items()})

    below, above = range(2 * quarter, frequency + 1), range(frequency + 1, 6 * quarter + 1)
    return {
        "k/2": spread([2 * quarter], []),
        "3k/4": spread([3 * quarter], []),
        "3k/4 and 5k/4": spread([3 * quarter], [5 * quarter]),
        "k/2 and 2k": spread([2 * quarter], [2 * frequency]),
        "1 and 3k/2": spread([1], [6 * quarter]),
        "1 and 3k": spread([1], [3 * frequency]),
        "k/2 to 3k/2": spread(list(below), list(above)),
    }


def weakest_signal(model: Model, frequency: int, smoothness: float, weights: Floats) -> float:
    """The least mean of the statistic over the whole class at this ρ², relative to the edge's.

    It is a linear programme in the a_k² with two constraints, so two frequencies attain it.

    Parameters
    ----------
    model
        The kernel and its spectrum.
    frequency
        That of the wave on the edge of the class, which sets ρ².
    smoothness
        The paper's θ.
    weights
        What each frequency counts for in the statistic, as `trials.weights` gives it.

    Returns
    -------
    float
        1 if nothing in the class has a weaker signal than the edge wave, and otherwise less.

    Examples
    --------
    >>> from specmmd.theory import Circle
    >>> from specmmd.theory.family import weakest_signal
    >>> circle = Circle.polynomial(2, 32)
    >>> round(weakest_signal(circle, 4, smoothness=1, weights=circle.eigenvalues), 9)
    1.0
    """
    costs = _costs(model, frequency, smoothness)
    cheap, dear = costs <= 1, costs > 1
    moved = (1 - costs[cheap, None]) / (costs[dear] - costs[cheap, None])
    mixed = (1 - moved) * weights[cheap, None] + moved * weights[dear]
    return float(mixed.min(initial=weights[cheap].min()) / weights[frequency - 1])


def _costs(model: Model, frequency: int, smoothness: float) -> Floats:
    """‖T^(−θ) u‖² / L² when all of ρ² is at one frequency."""
    return (model.eigenvalue(frequency) / model.eigenvalues) ** (2 * smoothness)
