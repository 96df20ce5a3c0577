"""Score predictions on the outer folds."""

from collections.abc import Sequence

import numpy as np

from dgapp.analysis.association import Nuisance, indicators, permutation_p
from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import Cohort
from dgapp.core.monitor import Monitor
from dgapp.core.result import Performance


def evaluate(
    cohort: Cohort,
    folds: Ints,
    names: Sequence[str],
    predictions: Sequence[tuple[Floats, Floats]],
    seed: Sequence[int],
    monitor: Monitor,
) -> list[Performance]:
    """`predictions` has, for each fold, the training and the held-out ones: a column per name."""
    held_out = np.empty((len(cohort), len(names)))
    design, by_fold = cohort.design(), []
    for fold, (trained, tested) in enumerate(predictions):
        test = folds == fold
        held_out[test] = tested
        y, y_train, groups = cohort.target[test], cohort.target[~test], cohort.diagnosis[test]
        overall, within = Nuisance(design[test]), Nuisance(design[test], indicators(groups))
        rng = np.random.default_rng([*seed, fold])
        rmse = _rmse(tested, y)
        baseline = _rmse(np.full((len(y), 1), y_train.mean()), y)
        by_fold.append(
            (
                overall.correlation(tested, y),
                within.correlation(tested, y),
                rmse,
                # Against the training mean: the held-out mean is not known when predicting.
                1 - (rmse / baseline) ** 2 if baseline[0] else np.zeros_like(rmse),
                Nuisance(design[~test]).correlation(trained, y_train),
                _rmse(trained, y_train),
                permutation_p(tested, y, overall, np.zeros_like(groups), rng, monitor),
                permutation_p(tested, y, within, groups, rng, monitor),
            )
        )
    return [
        Performance(
            name, held_out[:, i], r, r_within, rmse, r2, train_r, train_rmse, _pool(p), _pool(p_in)
        )
        for i, (name, (r, r_within, rmse, r2, train_r, train_rmse, p, p_in)) in enumerate(
            zip(names, np.transpose(by_fold, (2, 1, 0)), strict=True)
        )
    ]


def _rmse(predictions: Floats, target: Floats) -> Floats:
    return np.sqrt(np.mean(np.ascontiguousarray((predictions.T - target) ** 2), axis=1))


def _pool(p_values: Floats) -> float:
    """Bonferroni, which holds although the folds share training data."""
    return float(min(1, len(p_values) * p_values.min()))
