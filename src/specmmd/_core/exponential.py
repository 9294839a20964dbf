"""An exponential that LLVM can vectorise; Numba's own is scalar, as is NumPy's without AVX-512."""

import math

import numpy as np

from specmmd._core.execution import jit
from specmmd._core.types import Floats

_TAYLOR = tuple(1 / math.factorial(power) for power in range(13))
_LOG2_E = 1 / math.log(2)
# log 2 in two parts, the first with trailing zero bits so that its whole multiples are exact.
_LOG_2_HIGH = math.floor(math.log(2) * 2**32) / 2**32
_LOG_2_LOW = 1.9082149292705877e-10
# Adding this rounds to a whole number and leaves it, with the exponent bias, in the low bits.
_ROUNDER = 1.5 * 2**52 + 1023
_UNDERFLOW = -700.0


def decay(distances: Floats, rate: float) -> Floats:
    """``exp(-rate * distances)`` for non-negative arguments, to rounding, and 0 below 1e-304."""
    out = np.empty(distances.shape)
    _decay(distances.ravel(), rate, out.ravel())
    return out


@jit(fastmath={"contract"})
def _decay(distances: Floats, rate: float, out: Floats) -> None:
    for i in range(len(out)):
        exponent = -rate * distances[i]
        rounded = exponent * _LOG2_E + _ROUNDER
        doublings = rounded - _ROUNDER
        rest = exponent - doublings * _LOG_2_HIGH - doublings * _LOG_2_LOW
        # Estrin's scheme: Horner's would be one long chain of dependent operations.
        c, square = _TAYLOR, rest * rest
        fourth = square * square
        low = c[0] + c[1] * rest + (c[2] + c[3] * rest) * square
        middle = c[4] + c[5] * rest + (c[6] + c[7] * rest) * square
        high = c[8] + c[9] * rest + (c[10] + c[11] * rest) * square + c[12] * fourth
        series = low + (middle + high * fourth) * fourth
        power_of_two = np.int64(np.float64(rounded).view(np.int64) << 52).view(np.float64)
        out[i] = series * power_of_two if exponent > _UNDERFLOW else 0.0
