"""How much memory the work on one training set takes."""

from collections.abc import Sequence

from dgapp.analysis.canonical import grid as canonical
from dgapp.analysis.folds import FOLDS
from dgapp.analysis.regression import grid as regression
from dgapp.analysis.regression import moments
from dgapp.analysis.regression.problems import problems
from dgapp.core.cohort import SIDES, Cohort
from dgapp.core.methods import Method
from dgapp.core.study import Analysis

_WORKING = 500  # numbers for each feature, in a canonical solver's batch of fits


def bytes_needed(cohort: Cohort, analysis: Analysis, methods: Sequence[Method]) -> int:
    return max(_numbers(cohort, analysis, method) for method in methods) * 8


def _numbers(cohort: Cohort, analysis: Analysis, method: Method) -> int:
    """Tuning holds several splits at once, each with its own copy of the data and its matrices."""
    n, features = len(cohort), sum(len(block.features) for block in cohort.blocks)
    grid = (
        canonical.Grid(analysis, method, n)
        if method.canonical
        else regression.Grid(analysis, method)
    )
    splits, terms = (
        1 + grid.tuned * (1 if method.canonical else FOLDS),
        cohort.design().shape[1] + len(cohort.groups),
    )

    def quadratic(tasks: int, size: int) -> int:
        rank = min(n, size)
        return tasks * (splits * (2 * rank**2 + (size > n) * size * rank) + 7 * size * rank)

    if method.canonical:
        x, y = (sum(len(b.features) for b in cohort.blocks if b.side == side) for side in SIDES)
        own = splits * (n * features + 2 * x * y) + 3 * x * y
        own += (not method.is_pma) * (quadratic(1, x) + quadratic(1, y)) + _WORKING * features
    else:
        parts = problems(cohort, method.layout)
        shapes = [problem.shape for problem in parts]
        own = sum(quadratic(tasks, size) + 2 * n * tasks * (size + terms) for tasks, size in shapes)
        if all(moments.applies(cohort, problem) for problem in parts):
            splits = 1  # of the data
    gappy = max(int(block.gappy.sum()) for block in cohort.blocks)
    adjusting = 6 * n * terms + 5 * gappy * terms**2
    return (splits + 2) * n * features + own + adjusting
