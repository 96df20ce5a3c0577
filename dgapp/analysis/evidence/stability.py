"""Stability selection on complementary pairs of half-samples (Shah and Samworth 2013)."""

import numpy as np

from dgapp.analysis.canonical.fitting import TUNING_TOLERANCE
from dgapp.analysis.canonical.grid import Grid
from dgapp.analysis.canonical.problem import TwoSides
from dgapp.analysis.folds import HALVES, assign_folds
from dgapp.analysis.preprocessing import Split, as_analysed
from dgapp.analysis.regression.problems import Regression, problems
from dgapp.core.arrays import Floats, Ints, Mask
from dgapp.core.cohort import SIDES, Cohort
from dgapp.core.evidence import STABLE, Pool, Stability
from dgapp.core.monitor import Monitor
from dgapp.core.result import CanonicalResult, RegressionResult, Result

PAIRS = 50
_REGRESSION_PATH = np.geomspace(0.95, 0.05, 20)
_CANONICAL_PATH = np.geomspace(0.6, 0.05, 7)
_PMA_PATH = np.linspace(0.9, 0.3, 7)


def _members(cohort: Cohort) -> list[Ints]:
    """For each block, its features' numbers in their pool. A regression pairs them by region."""
    numbers: dict[str | None, dict[object, int]] = {}
    members = []
    for b, block in enumerate(cohort.blocks):
        own = numbers.setdefault(block.side, {})
        keys = ((b, f.key) if block.side else f.key for f in block.features)
        members.append(np.array([own.setdefault(key, len(own)) for key in keys]))
    return members


def pools_of(cohort: Cohort, kept: int) -> tuple[Pool, ...]:
    """No more than half of a pool is kept, or everything would be stable."""
    members, pools = _members(cohort), []
    for side in SIDES if cohort.blocks[0].side else (None,):
        varying = {
            number
            for numbers, block in zip(members, cohort.blocks, strict=True)
            if block.side == side
            for number in numbers[np.nanmax(block.values, 0) > np.nanmin(block.values, 0)].tolist()
        }
        size, name = max(1, len(varying)), cohort.side_name(side) if side else ""
        pools.append(Pool(name, size, max(1, min(kept, size // 2))))
    return tuple(pools)


def suggested_size(cohort: Cohort) -> int:
    """The most to keep for which at most two stable features of the largest pool may be noise."""
    largest = max(pool.features for pool in pools_of(cohort, 1))
    return max(1, int((2 * (2 * STABLE - 1) * largest) ** 0.5))


def stability_selection(result: Result, monitor: Monitor) -> Stability:
    cohort, seed = as_analysed(result.cohort, result.analysis), result.analysis.seed
    members, pools = _members(cohort), pools_of(cohort, result.analysis.stability)
    pool_of = [SIDES.index(block.side) if block.side else 0 for block in cohort.blocks]
    counts = [
        np.zeros(1 + max(m.max() for m, own in zip(members, pool_of, strict=True) if own == k))
        for k in range(len(pools))
    ]
    monitor.stage("Selecting features in halves of the cohort")
    monitor.plan(2 * PAIRS)
    for pair in range(PAIRS):
        rng = np.random.default_rng([seed, HALVES, pair])
        halves = assign_folds(cohort.diagnosis, rng, cohort.families, 2)
        for half in range(2):
            split = Split(cohort, np.flatnonzero(halves == half), np.arange(0))
            if isinstance(result, CanonicalResult):
                paths = _canonical_paths(result, split, monitor)
            else:
                paths = _regression_paths(result, split, monitor)
            squares = [np.zeros((len(total), paths[0].shape[1])) for total in counts]
            for path, numbers, k in zip(paths, members, pool_of, strict=True):
                squares[k][numbers] += path**2
            for total, sizes, pool in zip(counts, squares, pools, strict=True):
                total += _kept(sizes, pool.kept) * (pool.features > 1)  # one alone has no rival
            monitor.advance()
    shares = (counts[k][numbers] / (2 * PAIRS) for numbers, k in zip(members, pool_of, strict=True))
    return Stability(tuple(shares), 2 * PAIRS, pools)


def _kept(sizes: Floats, most: int) -> Mask:
    """The largest of the sparsest model that has so many. `sizes` is features by fits."""
    enough = np.flatnonzero(np.count_nonzero(sizes, axis=0) >= most)
    own = sizes[:, enough[0] if enough.size else -1]
    return (own > 0) & (np.argsort(np.argsort(-own, kind="stable")) < most)


def _regression_paths(result: RegressionResult, split: Split, monitor: Monitor) -> list[Floats]:
    """For each block, its weights as features by falling sparsity, at the final guidance."""
    paths = []
    own = problems(split.cohort, result.chosen.method.layout)
    for problem, solve in zip(own, result.chosen.refit.solves, strict=True):
        regression = Regression(problem, split, rescale=True)
        found = regression.solve(solve.guidance, _REGRESSION_PATH, 1e-4, lambda _: monitor.check())
        slopes = regression.slopes(found.weights)[:, None, :] if len(own) > 1 else 1
        paths += problem.unstack(found.weights * slopes)
    return paths


def _canonical_paths(result: CanonicalResult, split: Split, monitor: Monitor) -> list[Floats]:
    method, guidance, sides = result.chosen.method, result.chosen.refit.guidance, TwoSides(split)
    grid = Grid(result.analysis, method, len(split.cohort))
    sparsity = np.column_stack([_PMA_PATH if method.is_pma else _CANONICAL_PATH] * 2)
    starts = sides.starts(grid, guidance)
    pairs = sides.solve(
        grid, guidance, sparsity, starts, TUNING_TOLERANCE, lambda _: monitor.check()
    )
    return list(sides.by_block(pairs.u, pairs.v))
