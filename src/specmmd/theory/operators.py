"""The paper's quantities as explicit matrices, for a kernel with finitely many features."""

from typing import NamedTuple

import numpy as np

from specmmd._core.types import Floats, Regularizer


def regularized(covariance: Floats, regularizer: Regularizer, regularization: float) -> Floats:
    """The matrix g_λ(Σ), which is g_λ(0) on the null space of Σ."""
    values, vectors = np.linalg.eigh(covariance)
    return (vectors * regularizer(values.clip(min=0), regularization)) @ vectors.T


def statistic(
    x: Floats, y: Floats, z: Floats, regularizer: Regularizer, regularization: float
) -> float:
    """η̂_λ by its definition, on rows of features.

    It is the mean of ⟨xᵢ − yₖ, g_λ(Σ̂)(xⱼ − yₗ)⟩ over i ≠ j and k ≠ l.
    """
    differences = x[:, None] - y
    operator = regularized(np.cov(z.T), regularizer, regularization)
    products = np.einsum("ikd,jld->ijkl", differences @ operator, differences)
    return float(products[~np.eye(len(x), dtype=bool)][:, ~np.eye(len(y), dtype=bool)].mean())


class Distributions(NamedTuple):
    """Two distributions on a finite set, and a row of features for each of its points."""

    p: Floats
    q: Floats
    features: Floats

    @property
    def shift(self) -> Floats:
        """μ_P − μ_Q."""
        return (self.p - self.q) @ self.features

    def covariance(self, chances: Floats) -> Floats:
        centred = self.features - chances @ self.features
        return (centred.T * chances) @ centred

    def discrepancy(self, regularizer: Regularizer, regularization: float) -> float:
        """η_λ, with the covariance under (P + Q)/2."""
        operator = regularized(self.covariance((self.p + self.q) / 2), regularizer, regularization)
        return float(self.shift @ operator @ self.shift)

    def fisher(self, regularization: float) -> float:
        """Harchaoui's F, with the covariance within the two groups."""
        within = (self.covariance(self.p) + self.covariance(self.q)) / 2
        return float(
            self.shift @ np.linalg.solve(within + regularization * np.eye(len(within)), self.shift)
        )


def separation(p: Floats, q: Floats) -> Floats:
    """ρ² = ∫(dP/dR − 1)² dR with R = (P + Q)/2, along the last axis."""
    middle = (p + q) / 2
    ratio = np.divide(p, middle, out=np.ones_like(middle), where=middle > 0)
    return ((ratio - 1) ** 2 * middle).sum(axis=-1)


def hellinger(p: Floats, q: Floats) -> Floats:
    """H² = ½∫(√p − √q)², along the last axis."""
    return ((np.sqrt(p) - np.sqrt(q)) ** 2).sum(axis=-1) / 2
