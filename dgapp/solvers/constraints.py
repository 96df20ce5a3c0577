"""The quadratic form of one side of a sparse canonical correlation, at many guidances at once.

It is the Q of `quadratic`. Let F have a column for each person's distance from their group's mean,
and one for each group's mean, so that X'X / n = FF'. Then Q = F diag(1 + guidance * shares) F',
where a person's share is that of their group in the cohort, and a mean's is zero.

Nothing is diagonalised: a side is solved for only three or four step sizes, and an inverse for
each costs a tenth of an eigendecomposition. Weights are rows, as (fits, features).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

from dgapp.core.arrays import Floats, Ints, Mask

_CACHED = 256  # features at a time, which stay in the processor's cache
_FEW = 4  # rows, which are multiplied more quickly one by one


@dataclass(frozen=True, eq=False)
class Factor:
    """F, of which `among` takes some rows."""

    values: Floats  # features by the people, group after group, and then the groups
    sizes: Ints  # of the groups
    earlier: Floats | None = None  # the `gram` of its first features
    known: int = 0  # how many those are

    @staticmethod
    def of(blocks: Sequence[Floats], diagnosis: Ints, rough: bool = False) -> "Factor":
        """Return it for centred blocks, side by side. A `rough` one is in single precision."""
        sizes, n = np.unique(diagnosis, return_counts=True)[1], len(diagnosis)
        shape, kind = (sum(x.shape[1] for x in blocks), n + len(sizes)), "f" if rough else "d"
        values, order, first = np.empty(shape, kind), np.argsort(diagnosis, kind="stable"), 0
        for x in (b[:, j : j + _CACHED] for b in blocks for j in range(0, b.shape[1], _CACHED)):
            own, rows = x[order].astype(kind, copy=False), values[first : first + x.shape[1]]
            own *= n**-0.5
            for k, members in enumerate(np.split(own, sizes.cumsum()[:-1])):
                members -= (mean := members.mean(axis=0))
                rows[:, n + k] = mean * len(members) ** 0.5
            rows[:, :n], first = own.T, first + len(rows)
        return Factor(values, sizes)

    @property
    def people(self) -> int:
        return self.values.shape[1] - len(self.sizes)

    @property
    def means(self) -> Floats:
        """The groups' columns."""
        return self.values[:, self.people :]

    @cached_property
    def shares(self) -> Floats:
        own = np.repeat(self.sizes / self.people, self.sizes)
        return np.append(own, 0 * self.sizes).astype(self.values.dtype)

    @cached_property
    def is_tall(self) -> bool:
        """Whether matrices of features by features are the smaller ones."""
        return len(self.values) <= self.values.shape[1]

    @cached_property
    def free(self) -> Mask:
        """False for a column of zeros in X, whose weight stays at zero."""
        return np.vecdot(self.values, self.values) > 0

    @cached_property
    def diagonals(self) -> Floats:
        """The mean diagonal of each of the two `moments`, over the free features."""
        squares = np.einsum("ji,ji->i", self.values, self.values)
        return np.array([squares.sum(), squares @ self.shares]) / max(1, self.free.sum())

    @cached_property
    def moments(self) -> Floats:
        """X'X / n and X'LX / n²."""
        moments = np.zeros((2, len(self.values), len(self.values)), self.values.dtype)
        for own in np.split(self.values, self.sizes.cumsum(), axis=1)[:-1]:
            moments[0] += (products := own @ own.T)
            moments[1] += products * (own.shape[1] / self.people)
        moments[0] += self.means @ self.means.T
        return moments

    @cached_property
    def gram(self) -> Floats:
        """F'F."""
        new = self.values[self.known :]
        return new.T @ new if self.earlier is None else new.T @ new + self.earlier

    def scores(self, weights: Floats) -> Floats:
        return _times(weights, self.values)

    def among(self, features: Ints, before: "Factor | None" = None) -> "Factor":
        """Return it for some features, which begin with those of `before`."""
        if before is None or before.is_tall:
            return Factor(self.values[features], self.sizes)
        return Factor(self.values[features], self.sizes, before.gram, len(before.values))


@dataclass(frozen=True, eq=False)
class Constraints:
    """Each fit's (1 - s) Q / mean(diag Q) + s I, whose scale does not grow with guidance."""

    factor: Factor
    mix: Floats  # (fits, 2): how much of each of the factor's `moments`
    ridge: float

    @staticmethod
    def of(factor: Factor, guidance: Floats, shrinkage: float) -> "Constraints":
        mix = np.column_stack([np.ones(len(guidance)), guidance])
        diagonals = mix @ factor.diagonals
        mix *= ((1 - shrinkage) / np.where(diagonals > 0, diagonals, 1))[:, None]
        return Constraints(factor, mix.astype(factor.values.dtype), shrinkage)

    def of_fits(self, fits: Mask | Ints) -> "Constraints":
        return replace(self, mix=self.mix[fits])

    @cached_property
    def diagonal(self) -> Floats:
        """Each fit's D, where its matrix is FDF' and the ridge."""
        return self.mix[:, :1] + self.mix[:, 1:] * self.factor.shares

    def times(self, weights: Floats, scores: Floats | None = None) -> Floats:
        """Return each fit's matrix times its weights, whose `scores` may be known."""
        factor = self.factor
        if factor.is_tall:
            total, within = weights @ factor.moments
            product = self.mix[:, :1] * total + self.mix[:, 1:] * within
        else:
            scores = factor.scores(weights) if scores is None else scores
            product = _times(scores * self.diagonal, factor.values.T)
        product += self.ridge * weights
        return product


class Smoother:
    """ADMM's linear step, (Q + ρI)⁻¹ (b + ρy), for each fit's own ρ and Q without the ridge.

    With more features than people, Q = FDF' and b = Fs for the other side's scores s. The step is
    then y + F (F'F + ρD⁻¹)⁻¹ (D⁻¹s - F'y), in which no large terms cancel.
    """

    def __init__(self, constraints: Constraints, rho: Floats, lasting: bool) -> None:
        """Only for a `lasting` use does it pay to invert the matrices, once they are factorised."""
        self._factor = factor = constraints.factor
        numbers: dict[tuple[float, ...], int] = {}
        mixes = map(tuple, (constraints.mix / rho).tolist())
        self._kinds = np.array([numbers.setdefault(mix, len(numbers)) for mix in mixes])
        mix, size = np.array([*numbers], factor.values.dtype), min(factor.values.shape)
        if factor.is_tall:
            self._matrices, diagonals = np.tensordot(mix, factor.moments, 1), np.ones(1)
        else:
            self._matrices = np.tile(factor.gram, (len(mix), 1, 1))
            diagonals = 1 / (mix[:, :1] + mix[:, 1:] * factor.shares)
        self._matrices.reshape(len(mix), -1)[:, :: size + 1] += diagonals
        decompose, invert = get_lapack_funcs(("potrf", "potri"), (mix,))
        self._substitute, self._inverted = get_blas_funcs("trsv", (mix,)), lasting
        for matrix in self._matrices.mT:  # in LAPACK's order, so that it works in place
            if decompose(matrix, lower=True, clean=self._inverted, overwrite_a=True)[1]:
                raise np.linalg.LinAlgError("A side's quadratic form is not positive definite.")
            if self._inverted:
                invert(matrix, lower=True, overwrite_c=True)
        if self._inverted:
            self._matrices = self._matrices + self._matrices.mT
            self._matrices.reshape(len(mix), -1)[:, :: size + 1] /= 2
        self.keep(np.full(len(rho), True))

    def keep(self, fits: Mask) -> None:
        """Go on with these fits alone. Each matrix gets as many rows, of which some are spare."""
        kinds = self._kinds[fits]
        if not (used := np.bincount(kinds, minlength=len(self._matrices)) > 0).all():
            self._matrices, kinds = self._matrices[used], used.cumsum()[kinds] - 1
        fit = np.arange(len(kinds))
        slots = (kinds[:, None] == kinds).cumsum(axis=1)[fit, fit] - 1
        self._rows = np.zeros((len(self._matrices), slots.max() + 1), dtype=np.intp)
        self._rows[kinds, slots] = fit
        self._kinds, self._places = kinds, kinds * self._rows.shape[1] + slots

    def __call__(self, y: Floats, pull: Floats) -> Floats:
        """`pull` is b / ρ for a tall factor, and otherwise D⁻¹s."""
        if (factor := self._factor).is_tall:
            return self._solved(y + pull)
        return y + _times(self._solved(pull - factor.scores(y)), factor.values.T)

    def _solved(self, rows: Floats) -> Floats:
        if not self._inverted:
            for row, triangle in zip(rows, (self._matrices[k].T for k in self._kinds), strict=True):
                half = self._substitute(triangle, row, lower=True)
                row[:] = self._substitute(triangle, half, lower=True, trans=1)
            return rows
        rows = _times(rows.take(self._rows, axis=0), self._matrices)
        return rows.reshape(self._rows.size, -1).take(self._places, axis=0)


def _times(rows: Floats, matrix: Floats) -> Floats:
    if rows.shape[-2] > _FEW:
        return rows @ matrix
    return (rows[..., None, :] @ matrix[..., None, :, :])[..., 0, :]
