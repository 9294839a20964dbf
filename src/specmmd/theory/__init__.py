"""The mathematics behind the theory notebooks: a model with a known spectrum, and its boundaries.

The four names below are public; the modules are not.
"""

from specmmd.theory.bounds import least_size
from specmmd.theory.circle import Alternative, Circle
from specmmd.theory.search import required_size

__all__ = ["Alternative", "Circle", "least_size", "required_size"]
