"""The permutation engine: the observed split of the pooled rows, and random ones like it."""

from dataclasses import dataclass

import numpy as np

from specmmd._core.execution import jit
from specmmd._core.types import Array, Floats

_BLOCK_ENTRIES = 2**20


@dataclass(frozen=True)
class Labelings:
    """Ways to split the rows in two. The first is the observed one.

    ``members[b, i]`` is 1 if labeling ``b`` puts row ``i`` in the smaller group. Sums are taken
    over that group, because the larger one's follow by subtraction with no loss of accuracy.
    """

    members: Array
    sizes: tuple[int, int]

    @classmethod
    def observed(cls, in_first: Array) -> "Labelings":
        members = in_first if 2 * in_first.sum() <= len(in_first) else ~in_first
        smaller = int(members.sum())
        return cls(members[None].astype(np.uint8), (smaller, len(members) - smaller))

    def resampled(self, count: int, rng: np.random.Generator) -> "Labelings":
        """The observed labeling and ``count`` random ones; a larger count extends a smaller."""
        members = np.zeros((count + 1, sum(self.sizes)), np.uint8)
        members[0] = self.members[0]
        step = max(1, _BLOCK_ENTRIES // self.sizes[0])
        for start in range(1, count + 1, step):
            block = members[start : start + step]
            _choose(rng.random((len(block), self.sizes[0])), block)
        return Labelings(members, self.sizes)

    def __len__(self) -> int:
        return len(self.members)

    def blocks(self) -> list[slice]:
        """Runs of rows whose labels, as floats, take a few megabytes."""
        step = max(16, min(2048, _BLOCK_ENTRIES // len(self)))
        return [slice(start, start + step) for start in range(0, sum(self.sizes), step)]

    def member_sums(self, vectors: Floats) -> Floats:
        """Each vector's sum over the smaller group, rounded alike whatever is beside it."""
        out = np.empty((len(vectors), len(self)))
        _sum_members(self.members, vectors, out)
        return out

    def block_sums(self, values: Floats, block: slice) -> Floats:
        """For each labeling, the column sums of a block's ``values`` over the smaller group."""
        product: Floats = self.members[:, block].astype(np.float64) @ values
        return product


def shuffle_and_label(
    rows: Array, first_size: int, n_resamples: int, rng: np.random.Generator
) -> tuple[Array, Labelings]:
    """Shuffle two stacked samples, so that not even rounding can depend on the true labels."""
    order = rng.permutation(len(rows))
    return rows[order], Labelings.observed(order < first_size).resampled(n_resamples, rng)


@jit()
def _choose(uniforms: Floats, members: Array) -> None:
    """Floyd's algorithm: a uniformly random subset from one draw a member."""
    first = members.shape[1] - uniforms.shape[1]
    for b in range(len(members)):
        row = members[b]
        for draw in range(uniforms.shape[1]):
            last = first + draw
            pick = int(uniforms[b, draw] * (last + 1))
            row[last] = row[pick]
            row[pick] = 1


@jit(fastmath={"reassoc", "contract"})
def _sum_members(members: Array, vectors: Floats, out: Floats) -> None:
    for b in range(len(members)):
        labels = members[b].astype(np.float64)
        for k in range(len(vectors)):
            vector, total = vectors[k], 0.0
            for i in range(len(labels)):
                total += labels[i] * vector[i]
            out[k, b] = total
