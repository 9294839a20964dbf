"""The exponents r in Δ ≍ ν^r that the theorems give. No search reads them.

Δ is a test's separation boundary and ν is the total sample size.

References
----------
Hagrass, Sriperumbudur and Li, arXiv:2212.09201. Theorems have the first version's numbers, and in
brackets the third's.
"""


def mmd_exponent(smoothness: float) -> float:
    """MMD's exponent under any decay of the eigenvalues, from Theorem 1 (3.1).

    Parameters
    ----------
    smoothness
        The paper's θ.

    Returns
    -------
    float
        −2θ/(2θ + 1).

    Examples
    --------
    >>> from specmmd.theory.rates import mmd_exponent
    >>> mmd_exponent(0.5)
    -0.5
    """
    return -2 * smoothness / (2 * smoothness + 1)


def optimal_exponent(decay: float, smoothness: float) -> float:
    """The best exponent under polynomial decay, from Theorem 2 (3.2) and Corollaries 6 and 10.

    Parameters
    ----------
    decay
        The paper's β.
    smoothness
        The paper's θ.

    Returns
    -------
    float
        −4θβ/(4θβ + 1).

    Examples
    --------
    >>> from specmmd.theory.rates import optimal_exponent
    >>> optimal_exponent(2, 0.5)
    -0.8
    """
    return -4 * smoothness * decay / (4 * smoothness * decay + 1)


def best_gamma(decay: float, smoothness: float) -> float:
    """The γ* for which λ = ν^(−γ*) has the optimal rate.

    Parameters
    ----------
    decay
        The paper's β, or infinity for exponential decay.
    smoothness
        The paper's θ.

    Returns
    -------
    float
        2β/(4θβ + 1).

    Examples
    --------
    >>> from specmmd.theory import rates
    >>> rates.best_gamma(2, 0.5)
    0.8
    """
    return 2 / (4 * smoothness + 1 / decay)


def regularized_exponent(decay: float, smoothness: float, gamma: float) -> float:
    """The exponent with λ = ν^(−γ). It is derived from Theorem 5's proof, and is not the paper's.

    A wave is found once ρ² e_k/(e_k + λ) exceeds N₂(λ)/ν, where N₂(λ) ≍ λ^(−1/2β). Too large a λ
    mutes the finest waves of the class, and too small a λ lets in noise.

    Parameters
    ----------
    decay
        The paper's β.
    smoothness
        The paper's θ.
    gamma
        γ, from 0.

    Returns
    -------
    float
        MMD's exponent at γ = 0, and the optimal one at `best_gamma`.

    Examples
    --------
    >>> from specmmd.theory import rates
    >>> [round(rates.regularized_exponent(2, 0.5, gamma), 3) for gamma in (0, 0.8, 1.6)]
    [-0.5, -0.8, -0.6]
    """
    noise = gamma / (2 * decay)
    return max(mmd_exponent(smoothness) * (1 + gamma - noise), noise - 1)


def guaranteed_exponent(decay: float, smoothness: float, *, bounded: bool) -> float:
    """The exponent that Theorems 5 and 9 (4.3 and 4.7) promise at any θ, up to logarithms.

    The theorems put three conditions on Δ, and the slowest of them sets the rate. For a θ that is
    large enough it is the optimal one.

    Parameters
    ----------
    decay
        The paper's β.
    smoothness
        The paper's θ.
    bounded
        Whether the eigenfunctions have a common bound, which weakens two of the conditions.

    Returns
    -------
    float

    Examples
    --------
    >>> from specmmd.theory.rates import guaranteed_exponent
    >>> guaranteed_exponent(3, 0.25, bounded=True), guaranteed_exponent(3, 0.25, bounded=False)
    (-0.75, -0.5)
    """
    # With λ ≍ Δ^(1/2θ), N₁(λ) is Δ^(−dimension) and N₂(λ) is its root.
    dimension = 1 / (2 * smoothness * decay)
    if bounded:  # Δ ≳ N₁/ν², and N₁ ≲ ν.
        others = -2 / (1 + dimension), -1 / dimension
    else:  # λΔ ≳ N₂/ν², and λ ≳ 1/ν.
        others = -2 / (1 + 1 / (2 * smoothness) + dimension / 2), -2 * smoothness
    return max(optimal_exponent(decay, smoothness), *others)
