"""All the ways in which the test of `pooled_test`, of `compare` and of `screen` differ.

Each difference changes seeded p-values, so removing one means simulating anew.
"""

from typing import NamedTuple


class Procedure(NamedTuple):
    """How the engine treats a design, and when it stops permuting.

    Attributes
    ----------
    equalise_clusters
        Whether clusters are sampled down where their sizes differ by group.
    most_enumerated
        Two groups with no more labelings than this get them all, and so an exact p-value.
    anytime
        Whether to stop by `anytime_valid`, whose p-value may be refined later, rather than by
        `besag_clifford`.
    """

    equalise_clusters: bool
    most_enumerated: int
    anytime: bool


FOR_ARRAYS = Procedure(equalise_clusters=False, most_enumerated=0, anytime=False)
FOR_TABLES = Procedure(equalise_clusters=True, most_enumerated=0, anytime=False)
FOR_SCREENS = Procedure(equalise_clusters=True, most_enumerated=4096, anytime=True)
