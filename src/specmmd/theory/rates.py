"""The exponents r in Δ ≍ ν^r that the theorems give. No search or simulation reads them."""


def mmd_exponent(smoothness: float) -> float:
    """Theorem 1, under any decay of the eigenvalues."""
    return -2 * smoothness / (2 * smoothness + 1)


def optimal_exponent(decay: float, smoothness: float) -> float:
    """Theorem 2 and Corollaries 6 and 10, under polynomial decay."""
    return -4 * smoothness * decay / (4 * smoothness * decay + 1)


def is_safe(decay: float, smoothness: float) -> bool:
    """Whether θβ > ½, where the optimal rate is known to hold for bounded eigenfunctions."""
    return smoothness * decay > 0.5
