"""Tune and fit a canonical method on one training set."""

from collections.abc import Iterator, Sequence

import numpy as np

from dgapp.core.arrays import Floats
from dgapp.core.cohort import SIDES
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

# The objective is flat at its top: at a violation of 1e-4 it changes by about 1e-8 a turn.
TUNING_TOLERANCE = 1e-4
FINAL_TOLERANCE = 1e-7


def fit_pair(training: Training, grid: Grid, *later: Grid) -> Fit:
    """Tune and fit one method. The `later` ones are tuned meanwhile, on the same inner splits."""
    g, s, tuning = 0, 0, None
    if grid.tuned:
        if grid.method.key not in training.shared:
            _tune(training, [each for each in (grid, *later) if each.tuned])
        scores = training.shared[grid.method.key]
        g, s = choose(scores, np.ones(scores.shape[1:], bool), grid.method.slack(grid.analysis))
        tuning = Tuning(grid.guidance, grid.sparsity, scores.mean(axis=0), (g, s))

    if TwoSides not in training.shared:
        training.shared[TwoSides] = TwoSides(training.split)
    split, sides = training.split, training.shared[TwoSides]
    _begin(training, grid, sides)
    pair, points = _final(training, sides, grid, grid.guidance[g], grid.sparsity[[s]])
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
    weights = sides.standardised(pair.u[:, 0], pair.v[:, 0], grid.method.guided)

    def scores_of(part: list[Floats]) -> Floats:
        return np.column_stack([side @ w for side, w in zip(part, weights, strict=True)])

    def with_training(test: list[Floats]) -> Floats:
        return split.in_cohort_order(scores_of(sides.train), scores_of(test))

    trained = dict(zip(SIDES, scores_of(sides.train).T, strict=True))
    blocks = enumerate(training.cohort.blocks)
    loadings = tuple(split.loadings(b, trained[block.side]) for b, block in blocks if block.side)
    everyone = with_training(sides.test)
    model = FittedPair(sides.by_block(*weights), loadings, (solve,), everyone, grid.shrinkage)
    if not len(split.test):
        return Fit(model, everyone, everyone, everyone)
    return Fit(model, everyone, *(with_training(sides.residuals(w)) for w in (False, True)))


def _tune(training: Training, grids: Sequence[Grid]) -> None:
    """Leave each method's inner scores in `training.shared`, under its key."""
    for grid in grids[::-1]:
        scores = np.full((FOLDS, len(grid.guidance), len(grid.sparsity)), np.nan)
        training.shared[grid.method.key] = scores
        training.show_scores(scores)
    for k in range(FOLDS):
        sides = TwoSides(training.inner_split(k))
        for grid in grids:
            _begin(training, grid, sides)
            for g, row in enumerate(_inner_scores(training, grid, sides, k)):
                training.shared[grid.method.key][k, g] = row
        del sides  # before the next is built, as a wide split takes much memory


def _begin(training: Training, grid: Grid, sides: TwoSides) -> None:
    """Name the stage and build the sides' matrices, heeding Cancel before and after."""
    training.monitor.stage(f"{training.label}: {grid.method.label}")
    if not grid.is_pma and sides.scatters:
        training.monitor.check()


def _final(
    training: Training, sides: TwoSides, grid: Grid, guidance: Floats, sparsity: Floats
) -> tuple[Pairs, list[Point]]:
    """Solve from one start at a time, so that the curve that is kept is the winner's own."""
    found = []
    for start in sides.starts(grid, guidance):
        points: list[Point] = []
        watch = training.watch("chosen model", FINAL_TOLERANCE, points)
        pair = sides.solve(grid, guidance, sparsity, [start], FINAL_TOLERANCE, watch)
        found.append((pair, points))
    return found[best_start(np.array([merits(pair) for pair, _ in found]))[0]]


def _inner_scores(training: Training, grid: Grid, sides: TwoSides, k: int) -> Iterator[Floats]:
    """Yield the scores on one inner fold, a row of sparsities for each guidance.

    On r alone, tuning would switch the guidance off. DSCCA is scored on r times both etas.
    """
    x, y = sides.residuals(within_diagnosis=False)
    groups = training.cohort.diagnosis[sides.split.test]
    for guidance in grid.guidance:
        watch = training.watch(f"inner fold {k + 1}, guidance {guidance[0]:.3g}", TUNING_TOLERANCE)
        pairs = sides.solve(
            grid, guidance, grid.sparsity, sides.starts(grid, guidance), TUNING_TOLERANCE, watch
        )
        training.unconverged += int(np.count_nonzero(~pairs.converged))
        xu, yv = sides.test[0] @ pairs.u, sides.test[1] @ pairs.v
        score = (unit_columns(x @ pairs.u, xu) * unit_columns(y @ pairs.v, yv)).sum(axis=0)
        if grid.method.guided and not grid.analysis.as_published:
            score *= correlation_ratio(xu, groups) * correlation_ratio(yv, groups)
        yield score
        training.monitor.advance()
