"""An exponential that LLVM can vectorise; Numba's own is scalar, as is NumPy's without AVX-512."""

import math

import numba
import numpy as np

from specmmd._core.execution import jit
from specmmd._core.types import Array, Floats

_TAYLOR = tuple(1 / math.factorial(power) for power in range(13))
_LOG2_E = 1 / math.log(2)
# log 2 in two parts, the first with trailing zero bits so that its whole multiples are exact.
_LOG_2_HIGH = math.floor(math.log(2) * 2**32) / 2**32
_LOG_2_LOW = 1.9082149292705877e-10
# Adding this rounds to a whole number and leaves it, with the exponent bias, in the low bits.
_ROUNDER = 1.5 * 2**52 + 1023
_UNDERFLOW = -700.0
_SINGLE_TAYLOR, _SINGLE_ROUNDER = tuple(map(np.float32, _TAYLOR[:7])), 1.5 * 2**23 + 127


def decay(distances: Floats, rate: float) -> Floats:
    """``exp(-rate * distances)`` for non-negative arguments, to rounding, and 0 below 1e-304."""
    if numba.config.DISABLE_JIT:
        exponents = -rate * distances
        return np.where(exponents > _UNDERFLOW, np.exp(np.maximum(exponents, _UNDERFLOW)), 0)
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


def log_sum_exp(values: Floats, rate: float) -> Floats:
    """The log of each row's sum of ``exp(rate * values)``, for finite values and rate > 0."""
    if numba.config.DISABLE_JIT:
        return np.asarray(np.logaddexp.reduce(rate * values, axis=1))
    out = np.empty(len(values))
    gaps, terms = np.empty((2, values.shape[1]))
    _log_sum_exp(np.ascontiguousarray(values), rate, gaps, terms, out)
    return out


@jit(fastmath=True)
def _log_sum_exp(values: Floats, rate: float, gaps: Floats, terms: Floats, out: Floats) -> None:
    for i in range(len(values)):
        largest, total = values[i, 0], 0.0
        for j in range(len(gaps)):
            largest = values[i, j] if values[i, j] > largest else largest
        for j in range(len(gaps)):
            gaps[j] = largest - values[i, j]
        _decay(gaps, rate, terms)
        for j in range(len(gaps)):
            total += terms[j]
        out[i] = rate * largest + math.log(total)


def exponentiate(exponents: Array) -> None:
    """Replace single-precision numbers that are at most about 0 by their exponentials."""
    if numba.config.DISABLE_JIT:
        np.exp(np.maximum(exponents, -80), out=exponents)
    else:
        _exponentiate(exponents.reshape(-1))


@jit(fastmath={"contract"})
def _exponentiate(values: Array) -> None:
    single, c = np.float32, _SINGLE_TAYLOR
    for i in range(len(values)):
        exponent = max(values[i], single(-80))
        rounded = exponent * single(_LOG2_E) + single(_SINGLE_ROUNDER)
        rest = exponent - (rounded - single(_SINGLE_ROUNDER)) * single(1 / _LOG2_E)
        square = rest * rest
        high = c[4] + c[5] * rest + c[6] * square
        series = c[0] + c[1] * rest + (c[2] + c[3] * rest + high * square) * square
        values[i] = series * np.int32(single(rounded).view(np.int32) << 23).view(np.float32)
