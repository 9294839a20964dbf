"""Sums of features over each group's bins, for many labelings: the pooled test's hottest loop.

In 32-bit fixed point, sums are exact, so ties stay ties, and twice as quick. Features are taken a
*panel* at a time, whose sums fit in the processor's registers.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from specmmd._core.execution import aligned, jit
from specmmd._core.types import Array, Floats

_LANES = 32


def squared_sums(features: Array, members: Array, bounds: Array, weights: Floats) -> Floats:
    """Σ_g weights[g] · S_g² by labeling and feature, where S_g is the sum over group g's bins.

    ``members[b, bounds[g] : bounds[g + 1]]`` lists those bins. The last group has all the others.
    """
    out = np.empty((len(members), features.shape[1]))
    panel = aligned(len(features) * _LANES, np.dtype(np.int32)).reshape(-1, _LANES)
    features = np.ascontiguousarray(features)
    for left in range(0, features.shape[1], _LANES):
        steps = np.zeros(min(_LANES, features.shape[1] - left))
        _to_fixed_point(features, left, steps, panel)
        _square_panel(panel, steps, members, bounds, weights, out, left)
    return out


@jit()
def add_listed_rows(
    values: Floats, members: Array, bounds: Array, weights: Floats, out: Floats
) -> None:
    """Add to each labeling's row its members' ``values``, with ``weights`` by bin and group."""
    for b in range(len(members)):
        for group in range(len(bounds) - 2):
            for i in range(bounds[group], bounds[group + 1]):
                row = members[b, i]
                weight = weights[row, group]
                for j in range(values.shape[1]):
                    out[b, j] += weight * values[row, j]


@jit()
def _to_fixed_point(features: Array, left: int, steps: Floats, panel: Array) -> None:
    """Write some features to ``panel`` as multiples of ``steps``, so that no sum overflows."""
    for i in range(len(features)):
        row = features[i, left:]
        for j in range(len(steps)):
            steps[j] += abs(row[j])
    for j in range(len(steps)):
        steps[j] = (steps[j] if steps[j] > 1e-200 else 1e-200) / 2**30
    for i in range(len(features)):
        row = features[i, left:]
        for j in range(len(steps)):
            panel[i, j] = np.int32(np.rint(row[j] / steps[j]))


@jit()
def _square_panel(
    panel: Array,
    steps: Floats,
    members: Array,
    bounds: Array,
    weights: Floats,
    out: Floats,
    left: int,
) -> None:
    sums, rest = np.empty(_LANES, np.int32), np.empty(_LANES, np.int32)
    totals = np.zeros(_LANES, np.int32)
    for i in range(len(panel)):
        for j in range(len(steps)):
            totals[j] += panel[i, j]
    for b in range(len(members)):
        squared = out[b, left:]
        for j in range(len(steps)):
            squared[j], rest[j] = 0.0, totals[j]
        for group in range(len(weights) - 1):
            _sum_rows(panel, members[b, bounds[group] : bounds[group + 1]], sums)
            weight = weights[group]
            for j in range(len(steps)):
                squared[j] += (sums[j] * steps[j]) ** 2 * weight
                rest[j] -= sums[j]
        weight = weights[-1]
        for j in range(len(steps)):
            squared[j] += (rest[j] * steps[j]) ** 2 * weight


def _sum_rows_in_python(panel: Array, rows: Array, sums: Array) -> None:
    sums[:] = panel[rows].sum(axis=0)


@intrinsic  # type: ignore[untyped-decorator]
def _sum_rows_in_registers(_: Any, panel: Any, rows: Any, sums: Any) -> Any:
    """The same in LLVM's IR, since a loop in Numba would load and store the sums at every row."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        panel, rows, sums = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        vector = ir.VectorType(ir.IntType(32), _LANES)
        first = builder.bitcast(panel.data, vector.as_pointer())
        total = cgutils.alloca_once_value(builder, vector(None))
        with cgutils.for_range(builder, rows.nitems) as loop:
            row = builder.zext(builder.load(builder.gep(rows.data, [loop.index])), ir.IntType(64))
            term = builder.load(builder.gep(first, [row]), align=4)
            builder.store(builder.add(builder.load(total), term), total)
        builder.store(builder.load(total), builder.bitcast(sums.data, first.type), align=4)

    return types.void(panel, types.uint32[::1], sums), emit


_sum_rows = _sum_rows_in_python if numba.config.DISABLE_JIT else _sum_rows_in_registers
