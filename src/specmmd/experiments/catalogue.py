"""Importing this registers every built-in unit, so that settings can name them."""

# ruff: noqa: F401
from specmmd.experiments import baseline_methods, files, problems, spectral_method
from specmmd.experiments.extension import catalogue as extension
from specmmd.experiments.theorems import catalogue as theorems
