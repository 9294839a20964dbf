"""Power as others published it, for the settings that we plot. None of it stands in for a run.

The sources are the results of Schrab et al. (github.com/antoninschrab/mmdagg-paper) and the plot
scripts of Hagrass et al. (github.com/OmarHagrass/Spectral-regularized-two-sample-test).
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

SCHRAB, HAGRASS = "Schrab et al.", "Hagrass et al."


class Published(NamedTuple):
    """One number, and the conditions that pick our row for it from an experiment's table."""

    experiment: str
    description: str
    conditions: dict[str, Any]
    power: float
    repetitions: int
    source: str
    difference: str = ""


# MMDAgg's power at levels 1, 2, …, by dimension and kernel.
_UNIFORM = {
    (1, "gaussian"): {
        SCHRAB: [1, 0.992, 0.476, 0.046],
        HAGRASS: [1, 0.99, 0.422, 0.064, 0.006, 0.004],
    },
    (1, "laplace"): {SCHRAB: [1, 0.998, 0.358, 0.03], HAGRASS: [1, 0.998, 0.358, 0.03, 0.006, 0]},
    (2, "gaussian"): {SCHRAB: [1, 0.874, 0.014], HAGRASS: [1, 0.874, 0.014]},
    (2, "laplace"): {SCHRAB: [1, 0.62, 0.004], HAGRASS: [1, 0.62, 0.004]},
}
# Schrab et al.'s power on Q₁ to Q₅, by kernel, weights and lowest l. Hagrass et al. name the first
# two settings and plot the last two.
_MNIST_NAMED = {
    ("gaussian", "centred", 10): [1, 0.99, 0.45, 0.472, 0.074],
    ("laplace", "decreasing", 14): [1, 0.998, 0.62, 0.618, 0.06],
}
_MNIST_PLOTTED = {
    ("gaussian", "decreasing", 12): [1, 0.992, 0.454, 0.464, 0.056],
    ("laplace", "increasing", 10): [1, 1, 0.594, 0.58, 0.094],
}
_WATSON_BY_SPLIT_SIZE = {20: 0.53, 50: 0.51, 100: 0.51, 200: 0.44}
_WATSON_BASELINES = {"energy": 0.055, "ks": 0.105}


def _uniform() -> Iterator[Published]:
    for (dimension, kernel), sources in _UNIFORM.items():
        figure, size = {1: ("figure-1a", 500), 2: ("figure-1b", 2000)}[dimension]
        series = {"method": "mmdagg-powers", "kernel": kernel, "dimension": dimension, "size": size}
        for source, powers in sources.items():
            for level, power in enumerate(powers, 1):
                row = {**series, "perturbations": level}
                text = f"MMDAgg, {kernel.capitalize()}, d = {dimension}, p = {level}"
                yield Published(figure, text, row, power, 500, source)
                # In two dimensions the flawed sampler is run for the Gaussian kernel's hard cases.
                if dimension == 1 or (kernel == "gaussian" and level > 1):
                    row = {**row, "flaw": "shared-stream"}
                    text += ", both samples from one random stream"
                    yield Published("sampler-flaws", text, row, power, 500, source)


def _mnist() -> Iterator[Published]:
    for (kernel, weights, lowest), powers in (_MNIST_NAMED | _MNIST_PLOTTED).items():
        for level, power in enumerate(powers, 1):
            cell = {"method": "mmdagg-powers", "kernel": kernel, "subset": level, "size": 500}
            row = {**cell, "weights": weights, "lowest": lowest}
            text = f"MMDAgg, {kernel.capitalize()}, {weights} weights, Q{level}"
            if (kernel, weights, lowest) in _MNIST_NAMED:
                yield Published("figure-2a", text, row, power, 500, SCHRAB)
            else:
                yield Published("mnist-weights", text, row, power, 500, SCHRAB)
                difference = "the plot script has other weights than the text names"
                yield Published("figure-2a", text, cell, power, 500, HAGRASS, difference)


def _watson() -> Iterator[Published]:
    cell = {"problem": "watson", "dimension": 20, "concentration": 6, "size": 500}
    for size, power in _WATSON_BY_SPLIT_SIZE.items():
        row = {**cell, "label": "Showalter", "kernel": "gaussian", "bandwidth": "adaptive"}
        row |= {"split_size": size, "rule": "as-published"}
        text = f"Showalter under the as-published rule, Watson, d = 20, κ = 6, s = {size}"
        yield Published("split-size", text, row, power, 200, HAGRASS)
        if size == 20:
            yield Published("watson", text, row, power, 200, HAGRASS)
    for method, power in _WATSON_BASELINES.items():
        text = f"{'KS' if method == 'ks' else 'Energy'} test, Watson, d = 20, κ = 6"
        yield Published("watson", text, {**cell, "method": method}, power, 200, HAGRASS)


PUBLISHED = (*_uniform(), *_mnist(), *_watson())
