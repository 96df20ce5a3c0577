"""The DGMM paper's Table 3: how much of the target the top regions explain, in sample."""

import numpy as np

from dgapp.analysis.preprocessing import Split
from dgapp.core.arrays import Floats
from dgapp.core.cohort import Cohort
from dgapp.core.methods import Layout
from dgapp.core.ranking import rank_regions
from dgapp.core.result import Explained, RegressionOutcome


def explained_variance(cohort: Cohort, result: RegressionOutcome) -> tuple[Explained, ...]:
    """Ordinary least squares on each block's preprocessed features, for everyone."""
    split = Split(cohort, np.arange(len(cohort)), np.arange(0))
    joint = [row.key for row in rank_regions(cohort.blocks, result.refit.weights)]
    rows = []
    for block, weights, x in zip(cohort.blocks, result.refit.weights, split.x_train, strict=True):
        keys = [feature.key for feature in block.features]
        if result.method.layout is Layout.JOINT:
            top = [keys.index(key) for key in joint if key in keys]
        else:
            top = np.argsort(-np.abs(weights), kind="stable")[: np.count_nonzero(weights)].tolist()
        subsets = {f"Top: {block.features[top[0]].label}": top[:1]} if top else {}
        if len(top) > 1:
            subsets[f"Top {len(top[:10])}"] = top[:10]
        subsets["All"] = list(range(len(keys)))
        rows += [
            Explained(block.name, name, len(columns), *_r2(x.take(columns, axis=1), cohort.y))
            for name, columns in subsets.items()
        ]
    return tuple(rows)


def _r2(x: Floats, y: Floats) -> tuple[float | None, float | None]:
    n = len(y)
    if x.shape[1] >= n - 1:
        return None, None
    weights, _, rank, _ = np.linalg.lstsq(x.T @ x, x.T @ (y - y.mean()), rcond=1e-13)
    unexplained = float((y - x @ weights).var() / y.var())
    return 1 - unexplained, 1 - unexplained * (n - 1) / (n - 1 - int(rank))
