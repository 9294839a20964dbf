"""The released home of `specmmd.experiments.Boundary`."""

from specmmd.experiments.measurements.boundaries import Boundary

__all__ = ["Boundary"]
