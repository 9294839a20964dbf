"""MMD with a kernel that a small network learns on half of the rows."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from specmmd._core import decisions
from specmmd._core.distances import distances
from specmmd._core.execution import serial_blas
from specmmd._core.exponential import decay
from specmmd._core.labelings import shuffle_and_label
from specmmd._core.scales import Scales
from specmmd._core.types import Array, Floats
from specmmd._gram import ustatistic
from specmmd.experiments.units import Permuted, pooled_rows

_LAYERS = 4


class DeepKernel(Permuted):
    """The deep-kernel MMD of Liu et al. (2020), trained on half of each sample, tested on the rest.

    The kernel, the network's shape and the criterion are those of github.com/fengliu90/DK-for-TST,
    and as there no column is rescaled alone. Its scripts take 1,000 steps on all rows, from
    bandwidths and a rate set for each problem. We choose the first bandwidth by the criterion, and
    take up to ``steps`` on small batches, which costs some power on large samples. Checked against
    finite differences, and against this program run with the settings of their Blob script.
    """

    name = "deep-kernel"

    width: PositiveInt = 32
    steps: PositiveInt = 300
    batch: PositiveInt = 64
    rate: PositiveFloat = 0.002
    resamples: PositiveInt = 199

    @property
    def label(self) -> str:
        return "Deep-kernel MMD"

    @serial_blas()
    def pvalue(self, x: Array, y: Array, rng: np.random.Generator) -> float:
        rows, sizes = pooled_rows(x, y, least=4)
        rows = (rows - rows.mean(axis=0)) / Scales(rows, rng).median("euclidean")
        (x_fit, x_held), (y_fit, y_held) = (
            np.array_split(rng.permutation(side), 2) for side in np.split(rows, sizes[:1])
        )
        network = self.train(x_fit, y_fit, rng)
        held = np.vstack([x_held, y_held])
        held, labelings = shuffle_and_label(held, len(x_held), self.resamples, rng)
        embedded = np.hstack([network.forward(held)[0][-1], held])
        return decisions.single(ustatistic.of_kernels([network.kernel], embedded, labelings)).pvalue

    def train(self, x: Floats, y: Floats, rng: np.random.Generator) -> "Network":
        """Adam, on batches with equally many rows of each sample."""
        network = Network.start(x, y, self.width, rng)
        batch = min(self.batch, len(x), len(y))
        # With few rows for each column, further steps only learn the noise.
        steps = min(self.steps, max(20, 2 * (len(x) + len(y)) // x.shape[1]))
        means, squares = ([0 * part for part in network.parameters] for _ in range(2))
        for step in range(1, steps + 1):
            rows = np.vstack([side[rng.permutation(len(side))[:batch]] for side in (x, y)])
            rate = self.rate * np.sqrt(1 - 0.999**step) / (1 - 0.9**step)
            parts = zip(network.parameters, network.gradients(rows), means, squares, strict=True)
            for parameter, gradient, mean, square in parts:
                mean += 0.1 * (gradient - mean)
                square += 0.001 * (gradient**2 - square)
                parameter += rate * mean / (np.sqrt(square) + 1e-8)
        return network


@dataclass
class Network:
    """The kernel ((1 − ε) exp(−s‖φ(a) − φ(b)‖²) + ε) exp(−t‖a − b‖²), with φ a softplus network.

    Each layer's last row is its bias. ``scalars`` holds log s, log t and the logit of ε.
    """

    layers: list[Floats]
    scalars: Floats

    @classmethod
    def start(cls, x: Floats, y: Floats, width: int, rng: np.random.Generator) -> "Network":
        """Nearly a Gaussian kernel, for rows whose median distance is 1."""
        sizes = [x.shape[1], *[width] * _LAYERS]
        layers = [rng.normal(size=(a + 1, b)) / np.sqrt(a) for a, b in pairwise(sizes)]
        # The rows' length does not grow with their columns.
        layers[0] *= np.sqrt(sizes[0])
        count = min(len(x), len(y), 500)
        rows = np.vstack([x[:count], y[:count]])
        plain, powers = _squared(rows), np.arange(5)
        scores = np.array([criterion(decay(plain, 4.0**power))[0] for power in powers])
        # A narrow kernel has noisy gradients, so it must win by more than chance.
        t = 4.0 ** np.argmax(np.sqrt(count) * scores - 0.3 * powers)
        network = cls(layers, np.array([0, np.log(t), -4]))
        unit = Scales(network.forward(rows)[0][-1], rng).median("sqeuclidean")
        network.scalars[0] = np.log(0.3 * t / unit)
        return network

    @property
    def parameters(self) -> list[Floats]:
        return [*self.layers, self.scalars]

    @property
    def constants(self) -> tuple[float, float, float]:
        """s, t and ε."""
        s, t, odds = np.exp(self.scalars)
        return s, t, odds / (1 + odds)

    def forward(self, rows: Floats) -> tuple[list[Floats], list[Floats]]:
        """Every layer's input and then φ, and the slope of each softplus."""
        values, slopes = [rows], []
        for layer in self.layers[:-1]:
            sums = values[-1] @ layer[:-1] + layer[-1]
            values.append(np.maximum(sums, 0) + np.log1p(decay(np.abs(sums), 1.0)))
            slopes.append(1 - decay(values[-1], 1.0))
        # A last bias would cancel in every distance.
        return [*values, values[-1] @ self.layers[-1][:-1]], slopes

    def parts(self, deep: Floats, plain: Floats) -> tuple[Floats, Floats]:
        """From squared distances, the kernel and its term that depends on φ."""
        s, t, share = self.constants
        outer = decay(plain, t)
        learnt = (1 - share) * outer * decay(deep, s)
        return learnt + share * outer, learnt

    def kernel(self, a: Floats, b: Floats) -> Floats:
        """The kernel between rows that hold φ and then the original columns."""
        width = self.layers[-1].shape[1]
        deep = distances(a[:, :width], b[:, :width], "sqeuclidean")
        return self.parts(deep, distances(a[:, width:], b[:, width:], "sqeuclidean"))[0]

    def gradients(self, rows: Floats) -> list[Floats]:
        """Those of the `criterion` with respect to the `parameters`."""
        (*inputs, features), slopes = self.forward(rows)
        s, t, share = self.constants
        deep, plain = _squared(features), _squared(rows)
        gram, learnt = self.parts(deep, plain)
        by_gram = criterion(gram)[1]
        by_learnt, by_log_gram = by_gram * learnt, by_gram * gram
        of_share = (1 - share) * by_log_gram.sum() - by_learnt.sum()
        of_rates = -s * np.vdot(by_learnt, deep), -t * np.vdot(by_log_gram, plain)
        found = [np.array([*of_rates, of_share])]
        back = 4 * s * (by_learnt @ features - by_learnt.sum(axis=1)[:, None] * features)
        for k in reversed(range(_LAYERS)):
            found.append(np.vstack([inputs[k].T @ back, back.sum(axis=0)]))
            if k:
                back = back @ self.layers[k][:-1].T * slopes[k - 1]
        return found[::-1]


def criterion(gram: Floats) -> tuple[float, Floats]:
    """The MMD over its standard deviation, and the derivative of that by each entry.

    The first half of the rows is from x, and the i-th rows of the two halves make a pair.
    """
    n = len(gram) // 2
    pairs = gram[:n, :n] + gram[n:, n:] - gram[:n, n:] - gram[n:, :n]
    mmd = (pairs.sum() - pairs.trace()) / (n * (n - 1))
    centred = pairs.mean(axis=1) - pairs.mean()
    variance = 4 * centred @ centred / n + 1e-8
    pull = 2 * mmd / (variance * n**2) * centred
    by_pairs = ((1 - np.eye(n)) / (n * (n - 1)) - pull - pull[:, None]) / np.sqrt(variance)
    top = np.hstack([by_pairs, -by_pairs])
    return float(mmd / np.sqrt(variance)), np.vstack([top, -top])


def _squared(rows: Floats) -> Floats:
    """Squared distances by one product, which is quick and accurate enough for training."""
    products = rows @ rows.T
    norms = products.diagonal().copy()
    products *= -2
    products += norms
    products += norms[:, None]
    return np.abs(products, out=products)
