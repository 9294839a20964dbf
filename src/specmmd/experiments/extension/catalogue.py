"""Importing this registers the units of this package."""

# ruff: noqa: F401
from specmmd.experiments.extension import (
    approximations,
    designs,
    explanations,
    methods,
    rates,
    real_tables,
    synthetic,
    variants,
)
