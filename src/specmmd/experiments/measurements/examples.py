"""The worked examples call the library's tests as a user would."""

from typing import Any

import numpy as np

from specmmd import mmd_test, spectral_test
from specmmd._core.types import Kernel
from specmmd.experiments.units import ALPHA

_RESAMPLES = 199


def both_tests(x: Any, y: Any, kernel: Kernel, rng: np.random.Generator) -> dict[str, float]:
    """Whether the regularized test and MMD reject, with one kernel for both."""
    options: dict[str, Any] = {"kernel": kernel, "n_resamples": _RESAMPLES, "rng": rng}
    return {
        "regularized": spectral_test(x, y, split_size=len(x) // 4, **options).pvalue <= ALPHA,
        "MMD": mmd_test(x, y, **options).pvalue <= ALPHA,
    }
