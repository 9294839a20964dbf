"""The worked examples call the library's tests as a user would."""

from typing import Any

import numpy as np

from specmmd import mmd_test, spectral_test
from specmmd._core.types import Kernel
from specmmd.experiments.units import ALPHA

_RESAMPLES = 199


def both_tests(
    x: Any, y: Any, kernel: Kernel, rng: np.random.Generator, **own: Any
) -> dict[str, float]:
    """Whether each test rejects, with one kernel for both. ``own`` goes to `spectral_test`."""
    options: dict[str, Any] = {"kernel": kernel, "n_resamples": _RESAMPLES, "rng": rng}
    regularized = spectral_test(x, y, split_size=len(x) // 4, **options, **own)
    return {
        "regularized": regularized.pvalue <= ALPHA,
        "MMD": mmd_test(x, y, **options).pvalue <= ALPHA,
    }
