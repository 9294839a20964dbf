"""Spectral regularizers g_λ: functions ``(eigenvalues, λ) -> values`` that stand in for 1/x.

Any such function can be passed as ``regularizer``. It is also asked for its value at 0.
"""

import numpy as np

from specmmd._core import checks
from specmmd._core.types import Floats, Regularizer

__all__ = ["cutoff", "showalter", "tikhonov"]


def tikhonov(eigenvalues: Floats, level: float) -> Floats:
    """1 / (x + λ).

    Examples
    --------
    >>> import numpy as np
    >>> from specmmd.regularizers import tikhonov
    >>> tikhonov(np.array([0.0, 0.5]), 0.5)
    array([2., 1.])
    """
    return 1 / (eigenvalues + level)


def showalter(eigenvalues: Floats, level: float) -> Floats:
    """(1 − exp(−x/λ)) / x, and 1/λ at 0.

    Examples
    --------
    >>> import numpy as np
    >>> from specmmd.regularizers import showalter
    >>> showalter(np.array([0.0, 0.5]), 0.5).round(3)
    array([2.   , 1.264])
    """
    values = np.full(np.shape(eigenvalues), 1 / level)
    return np.divide(-np.expm1(-eigenvalues / level), eigenvalues, values, where=eigenvalues > 0)


def cutoff(eigenvalues: Floats, level: float) -> Floats:
    """1/x from λ upwards and 0 below, so it is blind to the directions that it drops.

    Examples
    --------
    >>> import numpy as np
    >>> from specmmd.regularizers import cutoff
    >>> cutoff(np.array([0.0, 0.25, 0.5]), 0.5)
    array([0., 0., 2.])
    """
    return np.divide(1, eigenvalues, np.zeros(np.shape(eigenvalues)), where=eigenvalues >= level)


_BY_NAME: dict[str, Regularizer] = {"tikhonov": tikhonov, "showalter": showalter, "cutoff": cutoff}


def _resolve(regularizer: str | Regularizer) -> Regularizer:
    if callable(regularizer):
        return regularizer
    checks.one_of("regularizer", regularizer, _BY_NAME)
    return _BY_NAME[regularizer]
