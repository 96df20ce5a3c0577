"""The quadratic form that every method shares.

With L the Laplacian of the same-diagnosis graph and X centred,

    Q = X'X / n + guidance * X'LX / n².

X'LX is the sum over groups of n_c times the group's centred scatter matrix, so no n-by-n matrix
is ever built.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dgapp.core.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Quadratic:
    """One matrix per task, Q = V diag(eigenvalues) V' + ridge I, with orthonormal columns in V.

    `vectors` is (tasks, features, rank) and `eigenvalues` is (tasks, rank, 1). The rank is at most
    the number of people, which keeps wide blocks small. `free`, (tasks, features, 1), is False for
    a column of zeros, whose weight stays at zero.
    """

    vectors: Floats
    eigenvalues: Floats
    free: Mask
    ridge: float = 0.0

    def times(self, weights: Floats) -> Floats:
        """Qw, for weights of shape (tasks, features, fits)."""
        return (
            self.vectors @ (self.eigenvalues * (self.vectors.mT @ weights)) + self.ridge * weights
        )

    def shrunk(self, shrinkage: float) -> "Quadratic":
        """(1 - s) Q / mean(diag Q) + s I, whose scale does not grow with the guidance."""
        factor = (1 - shrinkage) / (self.mean_diagonal or 1.0)
        return Quadratic(self.vectors, factor * self.eigenvalues, self.free, shrinkage)

    @property
    def mean_diagonal(self) -> float:
        return float(self.eigenvalues.sum() / max(1, self.free.sum())) + self.ridge


class Scatter:
    """The parts of Q that do not depend on the guidance, for X of shape (tasks, n, features)."""

    def __init__(self, x: Floats, diagnosis: Ints) -> None:
        self._x = x
        self._free = np.any(x != 0, axis=1)[:, :, None]
        self._within = x.copy()
        for group in np.unique(diagnosis):
            members = diagnosis == group
            self._within[:, members] -= x[:, members].mean(axis=1, keepdims=True)
        self._share = (np.bincount(diagnosis)[diagnosis] / len(diagnosis))[:, None]

    @cached_property
    def _products(self) -> tuple[Floats, Floats]:
        """X'X / n and X'LX / n²."""
        n = self._x.shape[1]
        return self._x.mT @ self._x / n, self._within.mT @ (self._share * self._within) / n

    def quadratic(self, guidance: float) -> Quadratic:
        _, n, features = self._x.shape
        if features <= n:
            total, within = self._products
            eigenvalues, vectors = np.linalg.eigh(total + guidance * within)
        else:
            # Group means and deviations from them are orthogonal, so stretching the deviations
            # gives a factor with Q = A'A.
            stretch = np.sqrt(1 + guidance * self._share) - 1
            factor = (self._x + stretch * self._within) / np.sqrt(n)
            left, singular, _ = np.linalg.svd(factor.mT, full_matrices=False)
            eigenvalues, vectors = singular**2, left
        return Quadratic(vectors, np.maximum(eigenvalues, 0)[:, :, None], self._free)
