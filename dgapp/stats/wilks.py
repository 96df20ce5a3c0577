"""Wilks' lambda, the multivariate test of the terms that one linear model adds to another."""

import numpy as np
from scipy.special import fdtrc

from dgapp.core.arrays import Floats
from dgapp.core.records import record
from dgapp.stats.least_squares import Nuisance


@record("wilks", eq=True)
class Wilks:
    """A multivariate test. `q` is its p-value after Benjamini and Hochberg's correction."""

    lambda_: float
    f: float
    df1: float
    df2: float
    p: float
    q: float


UNTESTED = Wilks(np.nan, np.nan, 0, 0, 1, 1)


def wilks(values: Floats, without: Nuisance, with_it: Nuisance) -> Wilks:
    """Test the terms that the second model adds, by Rao's F approximation."""
    # An orthonormal basis of what is left, so that a repeated column is lost.
    left = without.directions(values)
    squares, turn = np.linalg.eigh(left.T @ left)
    basis = left @ (turn[:, squares > 1e-12] / np.sqrt(squares[squares > 1e-12]))
    p, q, v = basis.shape[1], with_it.rank - without.rank, len(values) - with_it.rank
    if not (p and q) or v < p:
        return UNTESTED
    errors = with_it.residuals(basis)
    ratio = float(
        np.clip(np.linalg.det(errors.T @ errors) / np.linalg.det(basis.T @ basis), 1e-300, 1)
    )
    t = np.sqrt((p**2 * q**2 - 4) / (p**2 + q**2 - 5)) if p**2 + q**2 > 5 else 1
    df1, df2 = p * q, float((v - (p - q + 1) / 2) * t - (p * q - 2) / 2)
    f = float((ratio ** (-1 / t) - 1) * df2 / df1)
    return Wilks(ratio, f, df1, df2, float(fdtrc(df1, df2, f)), 1)
