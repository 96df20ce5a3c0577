"""Correlations, and the permutation test of a held-out correlation.

Scores are matrices with a row per person, so that many are handled at once.
"""

import numpy as np
from scipy.special import ndtr

from dgapp.analysis.shuffling import Shuffler
from dgapp.core.arrays import Floats, Ints
from dgapp.core.monitor import Monitor

PERMUTATIONS = 9_999
LARGE_FOLD = 1_000
_MOST_KURTOSIS = 0.01  # of the products, per person: normal scores reach it at 900 people
ROUNDING = 1e-10  # a residual this small, relative to what it came from, is nothing


def indicators(groups: Ints) -> Floats:
    present = np.bincount(groups) > 0
    return np.eye(len(present))[:, present].take(groups, axis=0)


def unit_columns(residuals: Floats, originals: Floats) -> Floats:
    """Scale columns to length one, or to zero where only rounding error is left."""
    lengths, before = (np.sqrt(np.einsum("i...,i...->...", a, a)) for a in (residuals, originals))
    real = lengths > ROUNDING * before
    return residuals / np.where(real, lengths, np.inf)


def fit_observed(design: Floats, values: Floats, centred: bool = False) -> Floats:
    """Least squares for each column on the rows where it is not NaN. `design` is well scaled.

    If `centred`, a column with gaps is fitted about its mean, which matters where its rows cannot
    tell a term from the intercept.
    """
    gram = design.T @ design
    coefficients = np.linalg.pinv(gram, rtol=ROUNDING, hermitian=True) @ (design.T @ values)
    gaps = np.isnan(coefficients).any(axis=0)
    if gaps.any():
        own = values.compress(gaps, axis=1)
        missing = np.isnan(own)
        if centred:
            np.copyto(own, 0, where=missing)
            own -= np.ones(len(own)) @ own / np.maximum(len(own) - missing.sum(axis=0), 1)
        np.copyto(own, 0, where=missing)
        absent = (design.compress(rows, axis=0) for rows in missing.T.copy())
        grams = gram - np.array([each.T @ each for each in absent])
        inverses = np.linalg.pinv(grams, rtol=ROUNDING, hermitian=True)
        coefficients[:, gaps] = np.einsum("jab,bj->aj", inverses, design.T @ own)
    return coefficients


class Nuisance:
    """An intercept and some columns, whose effect is to be set aside."""

    def __init__(self, *columns: Floats) -> None:
        design = np.hstack(columns)
        centred = unit_columns(design - design.mean(axis=0), design)
        intercept = np.full((len(design), 1), len(design) ** -0.5)
        vectors, singular, _ = np.linalg.svd(np.hstack([intercept, centred]), full_matrices=False)
        self._basis = vectors[:, singular > 1e-8]

    @property
    def rank(self) -> int:
        return self._basis.shape[1]

    def residuals(self, scores: Floats) -> Floats:
        return scores - self._basis @ (self._basis.T @ scores)

    def observed_residuals(self, values: Floats) -> Floats:
        """Each column's residuals among the rows that have it, and zero in the rest."""
        return np.nan_to_num(values - self.explained(values))

    def explained(self, values: Floats) -> Floats:
        """For every row, from a fit to those that have a value."""
        return self._basis @ fit_observed(self._basis, values)

    def directions(self, scores: Floats) -> Floats:
        return unit_columns(self.residuals(scores), scores)

    def correlation(self, scores: Floats, target: Floats) -> Floats:
        """Each score's partial correlation with the target; zero if either does not vary."""
        return self.directions(target) @ self.directions(scores)


def correlation_ratio(scores: Floats, groups: Ints) -> Floats:
    """Eta: the root of the share of each score's variance that lies between the groups."""
    members = indicators(groups)
    centred = unit_columns(scores - scores.mean(axis=0), scores)
    return np.linalg.norm((members / np.sqrt(members.sum(axis=0))).T @ centred, axis=0)


def permutation_p(
    scores: Floats,
    target: Floats,
    nuisance: Nuisance,
    shuffler: Shuffler,
    rng: np.random.Generator,
    monitor: Monitor,
) -> Floats:
    """One-sided p-value of each score's partial correlation with the target.

    The target's residual is shuffled and residualised again (Freedman and Lane).
    The statistic is studentised: plain r rejects far too often when the target and the score are
    both more variable in the same people, as at one site or in one ancestry. A score that does not
    vary has p = 1.
    """
    directions = nuisance.directions(scores)
    residual = nuisance.directions(target)
    if len(target) >= LARGE_FOLD:
        limit = _limiting_p(residual, directions, nuisance.rank, shuffler, rng)
        if limit is not None:
            return limit
    observed = _studentised(residual, directions, shuffler)
    exceedances = np.zeros(scores.shape[1])
    batch = max(1, 200_000 // len(target))
    for start in range(0, PERMUTATIONS, batch):
        monitor.check()
        shuffled = shuffler.shuffled(residual, min(batch, PERMUTATIONS - start), rng)
        null = _studentised(nuisance.directions(shuffled.T).T, directions, shuffler)
        exceedances += (null >= observed - ROUNDING).sum(axis=0)
    return (1 + exceedances) / (1 + PERMUTATIONS)


def _limiting_p(
    residual: Floats, directions: Floats, terms: int, shuffler: Shuffler, rng: np.random.Generator
) -> Floats | None:
    """From the normal law that the permutations tend to, unless a few people carry the statistic.

    Its skew is taken out by the cubic that inverts its Edgeworth expansion.
    """
    # Permuting keeps each stratum's mean, so what the means share is no evidence. The nuisance
    # has sites and diagnoses, but not each diagnosis at each site.
    both = np.column_stack([residual, directions])
    means = shuffler.kept_means(both)
    if np.abs(means).max() > ROUNDING:
        both, terms = unit_columns(both - means, both), terms + len(np.unique(shuffler.strata))
        residual, directions = both[:, 0], both[:, 1:]
    varies = directions.any(axis=0) & residual.any()
    shuffled = shuffler.shuffled(residual, 50, rng)
    second, third, fourth = (shuffler.powers(shuffled, directions, k).mean(0) for k in (2, 3, 4))
    if (fourth > _MOST_KURTOSIS * second**2).any():
        return None
    skew = third / np.where(second > 0, second, np.inf) ** 1.5
    t = _studentised(residual, directions, shuffler) * np.sqrt(max(0, 1 - terms / len(residual)))
    p = ndtr(-(t + skew * t**2 / 3 + skew**2 * t**3 / 27 + skew / 6))
    return np.where(varies, np.maximum(p, 1 / (1 + PERMUTATIONS)), 1)


def _studentised(targets: Floats, scores: Floats, shuffler: Shuffler) -> Floats:
    """The sum of the products over the root of their summed squares."""
    spread = np.sqrt(shuffler.powers(targets, scores, 2))
    return targets @ scores / np.where(spread > ROUNDING, spread, np.inf)
