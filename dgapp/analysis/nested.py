"""Nested cross-validation of the regression methods, from a cohort to a result."""

from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from dgapp.analysis import remarks
from dgapp.analysis.checks import check_analysis, check_cohort
from dgapp.analysis.explained import explained_variance
from dgapp.analysis.fitting import Fit, Trainer, planned_effort
from dgapp.analysis.folds import FOLDS, assign_folds
from dgapp.analysis.grid import Grid
from dgapp.analysis.performance import evaluate
from dgapp.analysis.preprocessing import adjusted_beforehand
from dgapp.core.arrays import Floats, Ints, Mask
from dgapp.core.cohort import Cohort
from dgapp.core.methods import METHODS, Method
from dgapp.core.monitor import Monitor
from dgapp.core.result import MethodResult, Performance, Result
from dgapp.core.study import Analysis

# Each use of chance has its own stream, so that one never shifts another.
OUTER_FOLDS, INNER_FOLDS, PERMUTATIONS = range(3)


def methods_to_run(cohort: Cohort, analysis: Analysis) -> list[Method]:
    chosen = METHODS[analysis.method]
    if not analysis.compare:
        return [chosen]
    # With one block the three layouts are the same model, and with one group guidance is idle.
    return [
        method
        for method in METHODS.values()
        if (len(cohort.blocks) > 1 or method.layout is chosen.layout)
        and (len(cohort.groups) > 1 or not method.guided)
    ]


def analyse(cohort: Cohort, analysis: Analysis, monitor: Monitor, title: str = "") -> Result:
    check_cohort(cohort)
    check_analysis(cohort, analysis)
    # These matrices are too small for threads to help, and one thread gives repeatable sums.
    with threadpool_limits(1):
        return _analyse(cohort, analysis, monitor, title)


def _analyse(cohort: Cohort, analysis: Analysis, monitor: Monitor, title: str) -> Result:
    data = adjusted_beforehand(cohort) if analysis.as_published else cohort
    methods = methods_to_run(cohort, analysis)
    folds = assign_folds(cohort.diagnosis, np.random.default_rng([analysis.seed, OUTER_FOLDS]))
    monitor.plan((FOLDS + 1) * sum(planned_effort(data, Grid(analysis, m)) for m in methods))

    fits, unconverged = [], 0
    constant = [np.zeros(len(block.features), dtype=bool) for block in cohort.blocks]
    for fold in range(FOLDS + 1):  # the last holds nobody out: it is the refit on everyone
        trainer = Trainer(
            data,
            analysis,
            np.flatnonzero(folds != fold),
            np.flatnonzero(folds == fold),
            np.random.default_rng([analysis.seed, INNER_FOLDS, fold]),
            monitor,
            f"Fold {fold + 1} of {FOLDS}" if fold < FOLDS else "Everyone",
        )
        fits.append(trainer.fit(methods))
        unconverged += trainer.unconverged
        for flags, preprocessor in zip(constant, trainer.split.preprocessors, strict=True):
            flags |= preprocessor.constant

    monitor.stage("Testing the held-out predictions")
    mean_only, flawless, results = _summarise(data, folds, fits, analysis.seed, monitor)
    chosen = next(result for result in results if result.method.key == analysis.method)
    notices = (
        *cohort.notices,
        *remarks.on_data(cohort, folds, constant),
        *remarks.on_settings(cohort, analysis, chosen),
        *remarks.on_convergence(results, unconverged),
    )
    explained = tuple(explained_variance(cohort, chosen, trainer.split))
    return Result(
        title, analysis, cohort, folds, tuple(results), mean_only, flawless, explained, notices
    )


def _summarise(
    cohort: Cohort, folds: Ints, fits: Sequence[dict[Method, Fit]], seed: int, monitor: Monitor
) -> tuple[Performance, Performance, list[MethodResult]]:
    """Score the mean, the target itself and every prediction, on the same permutations."""
    *outer, refits = fits
    several = ["A-All", "W-All", *(block.name for block in cohort.blocks)]
    names = {
        method: several if len(fit.model.blend) > 1 else [""] for method, fit in refits.items()
    }

    def columns(fold: dict[Method, Fit], held_out: Mask) -> tuple[Floats, Floats]:
        first = next(iter(fold.values()))
        train = [np.full(len(first.train), first.model.intercept), cohort.target[~held_out]]
        test = [np.full(len(first.test), first.model.intercept), cohort.target[held_out]]
        for fit in fold.values():
            train += _combined(fit.train, fit.model.blend)
            test += _combined(fit.test, fit.model.blend)
        return np.column_stack(train), np.column_stack(test)

    every_name = ["Mean only", "Flawless", *(name for group in names.values() for name in group)]
    predictions = [columns(fold, folds == k) for k, fold in enumerate(outer)]
    scored = iter(evaluate(cohort, folds, every_name, predictions, (seed, PERMUTATIONS), monitor))
    mean_only, flawless, results = next(scored), next(scored), []
    for method, refit in refits.items():
        overall, *rest = (next(scored) for _ in names[method])
        models = tuple(fold[method].model for fold in outer)
        weighted = rest[0] if rest else None
        results.append(MethodResult(method, refit.model, models, overall, weighted, (*rest[1:],)))
    return mean_only, flawless, results


def _combined(predictions: Floats, blend: Floats) -> list[Floats]:
    """A-All, W-All and each block's prediction, or the only prediction there is."""
    if len(blend) == 1:
        return [predictions[:, 0]]
    return [predictions.mean(axis=1), predictions @ blend, *predictions.T]
