"""Type aliases shared by the package."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Seed = int | np.random.SeedSequence | np.random.Generator | None
Kernel = Callable[[Any, Any], Any]
Regularizer = Callable[[Floats, float], Any]
