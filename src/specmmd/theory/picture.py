"""A picture of a model, and of one search on it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from specmmd.theory.model import Alternative

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot_search(
    alternative: Alternative, regularization: float, steps: Sequence[tuple[int, bool]]
) -> "Figure":
    """Draw an alternative's densities, its model's eigenvalues, and the path of a search.

    Parameters
    ----------
    alternative
        What the search drew its samples from.
    regularization
        The λ to mark among the eigenvalues.
    steps
        Each draw's size and whether the test rejected, as `required_size` reports them.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import numpy as np
    >>> from specmmd.theory import Alternative, Circle, plot_search, required_size, trials
    >>> wave, steps = Alternative(Circle.polynomial(2, 16), {2: 0.1}), []
    >>> rejects = trials.oracle(wave, None, 0.25)
    >>> size = required_size(rejects, np.random.default_rng(0), callback=steps.append)
    >>> len(plot_search(wave, 0.25, steps).axes)
    3
    """
    # Simulation jobs import this package too, and have no use for Matplotlib.
    from matplotlib.figure import Figure

    model, figure = alternative.model, Figure((9.6, 2.5), layout="constrained")
    densities, spectrum, search = figure.subplots(1, 3)
    places = np.linspace(model.positions[0], model.positions[-1], 500)
    densities.plot(places, alternative.densities(places).T, label=["P", "Q"])
    densities.set(title="The two densities", xlabel="x")
    spectrum.semilogy(np.arange(len(model.eigenvalues)) + 1, model.eigenvalues, "k.")
    spectrum.axhline(regularization, color="0.35", linestyle=":", label="λ")
    spectrum.set(title="The kernel's eigenvalues", xlabel="Frequency k")
    sizes, rejected = map(np.array, zip(*steps, strict=True))
    for kept, marker, label in [(~rejected, "C1x", "accepted"), (rejected, "C0.", "rejected")]:
        search.semilogy(np.flatnonzero(kept), sizes[kept], marker, label=label)
    search.set(title="One search", xlabel="Draw", ylabel="Size ν")
    for axes, corner in [(densities, "lower"), (spectrum, "upper"), (search, "lower")]:
        axes.legend(loc=f"{corner} right")
    return figure
