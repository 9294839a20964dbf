"""One precision for a column in all tables, since ranks would tell 0.1 from its float32."""

from collections.abc import Sequence

import numpy as np

from specmmd._core.types import Array, Floats

# The significant bits of bfloat16, float16 and float32; and what arithmetic leaves of float64's.
_STORED_BITS, _RELIABLE_BITS = (8, 11, 24), 42
# Text with six significant digits, which is what %g writes, is this close to its number.
_PRINTING_ERROR = 5e-6


def in_one_precision(parts: Sequence[Floats]) -> Floats:
    """The parts stacked, and rounded to the least precision that any of them was stored in."""
    values, bits = np.concatenate(parts), min(map(_stored_bits, parts))
    fractions, exponents = np.frexp(values)
    with np.errstate(over="ignore"):
        rounded = np.ldexp(np.rint(fractions * 2.0**bits), exponents - bits)
    if bits == _RELIABLE_BITS:
        rounded = np.where(values == np.rint(values), values, rounded)
    return _merge_near_duplicates(rounded)


def _stored_bits(values: Floats) -> int:
    """The fewest significant bits that hold all the values, if some use most of those bits."""
    values = values[np.isfinite(values)]
    for bits in _STORED_BITS:
        if _fit(values[:50], bits).all() and _fit(values, bits).all():
            inexact = values % 1 != 0 if bits == 24 else values % 2**-7 != 0
            inexact |= (np.abs(values) > 2**24) & (bits == 24)
            if (inexact & ~_fit(values, bits - bits // 3)).any():
                return bits
    return _RELIABLE_BITS


def _fit(values: Floats, bits: int) -> Array:
    scaled = np.frexp(values)[0] * 2**bits
    return scaled == np.rint(scaled)


def _merge_near_duplicates(values: Floats) -> Floats:
    """Merge two values that differ only as two printings of one number do, far from any third."""
    ordered = np.sort(values[np.abs(values) < 1e300])
    distinct = ordered[np.diff(ordered, prepend=-np.inf) > 0]
    # Among many close values, such pairs change no rank that matters.
    if not 1 < len(distinct) < min(0.9 * len(values), 20_000):
        return values
    gaps, low, high = np.diff(distinct), distinct[:-1], distinct[1:]
    beside = np.minimum(np.r_[np.inf, gaps[:-1]], np.r_[gaps[1:], np.inf])
    scale = np.median(np.abs(distinct))
    near_duplicates = (gaps < 0.01 * beside) & (
        gaps <= _PRINTING_ERROR * np.abs(high) + 1e-14 * scale
    )
    near_duplicates &= (low % 1 != 0) | (high % 1 != 0)
    if not near_duplicates.any():
        return values
    low, high = low[near_duplicates], high[near_duplicates]
    places = np.minimum(np.searchsorted(low, values, side="right") - 1, len(low) - 1)
    whole = np.where(high % 1 == 0, high, low)
    return np.where((values == low[places]) | (values == high[places]), whole[places], values)
