"""Spectral regularized kernel two-sample tests, and the tests they are compared with."""

from specmmd._core.radial import RadialKernel
from specmmd._core.result import Result
from specmmd.baselines import energy_test, ks_test, mmd_test, mmdagg_test, mmdfuse_test
from specmmd.kernels import Gaussian, Laplace, Mixture, Precomputed
from specmmd.spectral import spectral_statistic, spectral_test

__version__ = "0.1.0"

__all__ = [
    "Gaussian",
    "Laplace",
    "Mixture",
    "Precomputed",
    "RadialKernel",
    "Result",
    "energy_test",
    "ks_test",
    "mmd_test",
    "mmdagg_test",
    "mmdfuse_test",
    "spectral_statistic",
    "spectral_test",
]
