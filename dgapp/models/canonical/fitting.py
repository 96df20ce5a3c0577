"""Tune and fit a canonical method on one training set."""

from collections.abc import Iterable, Sequence

import numpy as np

from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import SIDES, Cohort
from dgapp.core.monitor import Curve, Point
from dgapp.crossval.fitted import Fit, Solve, Tuning
from dgapp.crossval.folds import FOLDS
from dgapp.crossval.training import Training, choose
from dgapp.models.canonical.grid import Grid
from dgapp.models.canonical.problem import TwoSides, best_start, merits
from dgapp.models.canonical.records import FittedPair
from dgapp.solvers.sparse_cca import Pairs
from dgapp.stats.association import correlation_ratio
from dgapp.stats.least_squares import unit_columns

FINAL_TOLERANCE = 1e-7
TUNING_TOLERANCE = 0.02  # which is enough to rank the settings
COARSE_TOLERANCE = 0.05  # of every fit in the full permutation test
# For exact tuning, and for PMA, whose violation is only how far it still moves.
CLOSE_TOLERANCE = 1e-4
_MOST_KEPT = 100_000  # values. A larger cohort's inner splits are made anew for each pass.


def fit_pair(training: Training, grid: Grid, *later: Grid) -> Fit:
    """Tune and fit one method. The `later` ones are tuned meanwhile, on the same inner splits."""
    g, s, tuning = 0, 0, None
    if grid.tuned:
        if grid.method.key not in training.shared:
            _tune(training, [each for each in (grid, *later) if each.tuned])
        scores = training.shared[grid.method.key]
        g, s = choose(scores, True, 0 if grid.coarse else grid.method.slack(grid.analysis))
        tuning = Tuning(grid.guidance, grid.sparsity, scores.mean(axis=0), (g, s))

    if TwoSides not in training.shared:
        training.shared[TwoSides] = TwoSides(training.split, grid.coarse and grid.may_be_rough)
    split, sides = training.split, training.shared[TwoSides]
    _begin(training, grid)
    pair, points = _final(training, sides, grid, grid.guidance[[g]], grid.sparsity[[s]])
    training.monitor.advance()
    # The paper scales the other side to length one, and does not divide by n.
    lengths = np.linalg.norm(pair.v), np.linalg.norm(pair.u)
    known = all(lengths) and not grid.is_pma
    solve = Solve(
        tuple(block.name for block in training.cohort.blocks),
        tuple(grid.sparsity[s].tolist()),
        tuple(grid.guidance[g].tolist()),
        tuple((sides.n * sides.largest * grid.sparsity[s] / lengths).tolist()) if known else (),
        bool(pair.converged[0]),
        Curve(training.label, FINAL_TOLERANCE, tuple(points)),
        tuning,
    )
    weights = sides.standardised(pair.u[0], pair.v[0], grid.method.guided)
    scores, (u, v) = sides.trained(*weights), (w[:, None] for w in weights)

    def with_training(held_out: list[Floats]) -> Floats:
        return split.in_cohort_order(scores, np.hstack(held_out))

    trained = dict(zip(SIDES, scores.T, strict=True))
    blocks = enumerate(training.cohort.blocks)
    loadings = tuple(split.loadings(b, trained[block.side]) for b, block in blocks if block.side)
    everyone = with_training(sides.held_out(u, v))
    model = FittedPair(sides.by_block(*weights), loadings, (solve,), everyone, grid.shrinkage)
    if not len(split.test):
        return Fit(model, everyone, everyone, everyone)
    return Fit(model, everyone, *(with_training(sides.residuals(u, v, w)) for w in (False, True)))


def splits_kept(cohort: Cohort) -> int:
    return FOLDS if len(cohort) * cohort.feature_count <= _MOST_KEPT else 1


def _tune(training: Training, grids: Sequence[Grid]) -> None:
    """Leave each method's inner scores in `training.shared`, under its key."""
    scores = []
    for grid in grids:
        scores.append(np.full((FOLDS, len(grid.guidance), len(grid.sparsity)), np.nan))
        training.shared[grid.method.key] = scores[-1]
    training.show_scores(scores[0])

    rough = not training.analysis.tunes_exactly and all(grid.may_be_rough for grid in grids)
    kept: dict[int, TwoSides] = {}

    def inner(k: int) -> TwoSides:
        if k not in kept:
            if len(kept) == splits_kept(training.cohort):
                kept.clear()  # before the next is built, as a wide split takes much memory
            kept[k] = TwoSides(training.inner_split(k), rough)
        return kept[k]

    def fill(cells: Sequence[tuple[Grid, Floats, Ints, Ints]], folds: Iterable[int]) -> None:
        for k in folds:
            for grid, own, rows, which in cells:
                for g in [rows] if inner(k).takes_guidances_together(grid) else rows[:, None]:
                    _begin(training, grid)
                    own[k, g[:, None], which] = _inner_scores(training, grid, inner(k), k, g, which)
                    training.monitor.advance(len(g))

    each = [*zip(grids, scores, strict=True)]
    first = [(grid, own, np.arange(len(grid.guidance)), grid.first_pass) for grid, own in each]
    fill(first, range(FOLDS))
    rest = [
        (grid, own, np.array([choose(own, True, 0)[0]]), np.flatnonzero(np.isnan(own[0, 0])))
        for grid, own in each
    ]
    fill([cell for cell in rest if len(cell[-1])], reversed(range(FOLDS)))  # the last is kept


def _begin(training: Training, grid: Grid) -> None:
    training.monitor.stage(f"{training.label}: {grid.method.label}")


def _final(
    training: Training, sides: TwoSides, grid: Grid, guidance: Floats, sparsity: Floats
) -> tuple[Pairs, list[Point]]:
    """Solve from one start at a time, so that the curve that is kept is the winner's own."""
    if grid.coarse:
        watch = training.watch("chosen model", COARSE_TOLERANCE)
        return sides.solve(grid, guidance, sparsity, COARSE_TOLERANCE, watch), []
    found = []
    for start in range(1 if grid.is_pma else 2):
        points: list[Point] = []
        watch = training.watch("chosen model", FINAL_TOLERANCE, points)
        pair = sides.solve(grid, guidance, sparsity, FINAL_TOLERANCE, watch, [start])
        found.append((pair, points))
    return found[best_start(np.array([merits(pair) for pair, _ in found]))[0]]


def _inner_scores(
    training: Training, grid: Grid, sides: TwoSides, k: int, g: Ints, which: Ints
) -> Floats:
    """Return the scores on one inner fold, of some guidances by some sparsities.

    On r alone, tuning would switch the guidance off. DSCCA is scored on r times both etas.
    """
    loose = COARSE_TOLERANCE if grid.coarse else TUNING_TOLERANCE
    tolerance = CLOSE_TOLERANCE if grid.analysis.tunes_exactly or grid.is_pma else loose
    named = f", guidance {grid.guidance[g[0], 0]:.3g}" if len(g) == 1 else ""
    watch = training.watch(f"inner fold {k + 1}{named}", tolerance)
    pairs = sides.solve(grid, grid.guidance[g], grid.sparsity[which], tolerance, watch)
    training.unconverged += int(np.count_nonzero(~pairs.converged))
    u, v = pairs.u.T, pairs.v.T
    (x, y), (xu, yv) = sides.residuals(u, v), sides.held_out(u, v)
    r = (unit_columns(x, xu) * unit_columns(y, yv)).sum(axis=0)
    if grid.method.guided and not grid.analysis.as_published:
        groups = training.cohort.group[sides.split.test]
        r *= correlation_ratio(xu, groups) * correlation_ratio(yv, groups)
    return r.reshape(len(g), -1)
