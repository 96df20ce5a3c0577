"""Stability selection on complementary pairs of half-samples (Shah and Samworth 2013)."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from dgapp.analysis.canonical.fitting import TUNING_TOLERANCE
from dgapp.analysis.canonical.grid import Grid
from dgapp.analysis.canonical.problem import TwoSides
from dgapp.analysis.folds import HALVES, assign_folds
from dgapp.analysis.preprocessing import Split, as_analysed
from dgapp.analysis.regression.problems import Regression, RowDesign, problems, solve_together
from dgapp.core.arrays import Floats, Ints, Mask
from dgapp.core.cohort import SIDES, Cohort
from dgapp.core.evidence import STABLE, Pool, Stability
from dgapp.core.executor import Executor
from dgapp.core.methods import METHODS
from dgapp.core.monitor import Monitor
from dgapp.core.result import CanonicalResult, Result
from dgapp.core.study import Analysis

Paths = Callable[[Split, Monitor], list[Floats]]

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


def stability_selection(result: Result, monitor: Monitor, executor: Executor) -> Stability:
    cohort, analysis = as_analysed(result.cohort, result.analysis), result.analysis
    pools = pools_of(cohort, analysis.stability)
    paths: Paths
    if isinstance(result, CanonicalResult):
        paths = partial(_canonical_paths, analysis, result.chosen.refit.guidance)
    else:
        paths = partial(
            _regression_paths, analysis, [s.guidance for s in result.chosen.refit.solves]
        )
    monitor.stage("Selecting features in halves of the cohort")
    monitor.plan(2 * PAIRS)
    work = partial(_kept_in_half, cohort, analysis.seed, pools, paths)
    by_block = zip(*executor.map(work, range(2 * PAIRS), monitor), strict=True)
    return Stability(tuple(np.mean(kept, axis=0) for kept in by_block), 2 * PAIRS, pools)


def _kept_in_half(
    cohort: Cohort, seed: int, pools: Sequence[Pool], paths_of: Paths, half: int, monitor: Monitor
) -> list[Mask]:
    """For each block."""
    rng = np.random.default_rng([seed, HALVES, half // 2])
    halves = assign_folds(cohort.diagnosis, rng, cohort.families, 2)
    paths = paths_of(Split(cohort, np.flatnonzero(halves == half % 2), np.arange(0)), monitor)
    members = _members(cohort)
    places = [SIDES.index(block.side) if block.side else 0 for block in cohort.blocks]
    squares = np.zeros((len(pools), 1 + max(map(max, members)), paths[0].shape[1]))
    for path, numbers, k in zip(paths, members, places, strict=True):
        squares[k, numbers] += path**2
    kept = [
        _kept(sizes, pool.kept) & (pool.features > 1)  # one alone has no rival
        for sizes, pool in zip(squares, pools, strict=True)
    ]
    monitor.advance()
    return [kept[k][numbers] for numbers, k in zip(members, places, strict=True)]


def _kept(sizes: Floats, most: int) -> Mask:
    """The largest of the sparsest model that has so many. `sizes` is features by fits."""
    enough = np.flatnonzero(np.count_nonzero(sizes, axis=0) >= most)
    own = sizes[:, enough[0] if enough.size else -1]
    return (own > 0) & (np.argsort(np.argsort(-own, kind="stable")) < most)


def _regression_paths(
    analysis: Analysis, guidances: list[float], split: Split, monitor: Monitor
) -> list[Floats]:
    """For each block, its weights as features by falling sparsity, at the final guidance."""
    paths = []
    own = problems(split.cohort, METHODS[analysis.method].layout)
    for problem, guidance in zip(own, guidances, strict=True):
        regression = Regression(RowDesign(problem, split), rescale=True, target=split.cohort.y)
        (found,) = solve_together(
            [regression], guidance, [_REGRESSION_PATH], 1e-4, lambda _: monitor.check()
        )
        slopes = regression.slopes(found.weights)[:, None, :] if len(own) > 1 else 1
        paths += problem.unstack(found.weights * slopes)
    return paths


def _canonical_paths(
    analysis: Analysis, guidance: Floats, split: Split, monitor: Monitor
) -> list[Floats]:
    method, sides = METHODS[analysis.method], TwoSides(split)
    grid = Grid(analysis, method, len(split.cohort))
    sparsity = np.column_stack([_PMA_PATH if method.is_pma else _CANONICAL_PATH] * 2)
    starts = sides.starts(grid, guidance)
    pairs = sides.solve(
        grid, guidance, sparsity, starts, TUNING_TOLERANCE, lambda _: monitor.check()
    )
    return list(sides.by_block(pairs.u, pairs.v))
