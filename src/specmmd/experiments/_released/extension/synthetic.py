"""The released home of the problem ``synthetic``."""

from specmmd.experiments.problems.synthetic import CASES, Synthetic

__all__ = ["CASES", "Synthetic"]
