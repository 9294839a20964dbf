"""Importing this registers the units of this package."""

# ruff: noqa: F401
from specmmd.experiments.theorems import adaptation, boundaries, examples, identities, set_aside
