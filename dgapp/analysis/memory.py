"""How much memory the work on one training set takes."""

from collections.abc import Sequence

from dgapp.analysis.folds import FOLDS
from dgapp.analysis.regression.problems import problems
from dgapp.core.cohort import SIDES, Cohort
from dgapp.core.methods import Method


def bytes_needed(cohort: Cohort, methods: Sequence[Method]) -> int:
    """Its six splits are held at once, each with its own copy of the data and its own matrices."""
    n, splits = len(cohort), FOLDS + 1
    features = sum(len(block.features) for block in cohort.blocks)

    def quadratic(tasks: int, size: int) -> int:
        rank = min(n, size)
        held = 2 * rank**2 + (size > n) * size * rank
        return tasks * (splits * held + 7 * size * rank)

    if methods[0].canonical:
        x, y = (sum(len(b.features) for b in cohort.blocks if b.side == side) for side in SIDES)
        own = splits * (n * features + 2 * x * y) + 3 * x * y + quadratic(1, x) + quadratic(1, y)
    else:
        layouts = {method.layout for method in methods}
        own = max(sum(quadratic(*p.shape) for p in problems(cohort, each)) for each in layouts)
    terms = cohort.design().shape[1] + len(cohort.groups)
    gaps = any(block.gappy.any() for block in cohort.blocks) * n * terms**2
    return 8 * ((splits + 3) * n * features + own + gaps)
