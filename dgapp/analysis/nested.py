"""Nested cross-validation, from a cohort to a result."""

import platform
import time
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from typing import TypeVar

import numpy as np

from dgapp import __version__
from dgapp.analysis import remarks
from dgapp.analysis.canonical import fitting as canonical
from dgapp.analysis.canonical import performance as canonical_performance
from dgapp.analysis.checks import check_analysis, check_cohort
from dgapp.analysis.evidence.gathering import gather
from dgapp.analysis.folds import FOLDS, OUTER_FOLDS, PERMUTATIONS, outer_folds
from dgapp.analysis.memory import bytes_needed
from dgapp.analysis.outer_folds import OuterFolds
from dgapp.analysis.preprocessing import as_analysed
from dgapp.analysis.regression import fitting as regression
from dgapp.analysis.regression import performance as regression_performance
from dgapp.analysis.regression.explained import explained_variance
from dgapp.analysis.separation import prediction_rocs
from dgapp.analysis.training import Training
from dgapp.core.arrays import Ints
from dgapp.core.blas import one_blas_thread
from dgapp.core.cohort import Cohort
from dgapp.core.executor import IN_TURN, Executor
from dgapp.core.methods import METHODS, Method
from dgapp.core.monitor import Monitor
from dgapp.core.notice import Notice
from dgapp.core.preprocessor import Preprocessor
from dgapp.core.result import CanonicalResult, RegressionResult, Result
from dgapp.core.study import Analysis

Fits = TypeVar("Fits")
Fitter = Callable[[Training, Sequence[Method]], Fits]
Learnt = tuple[Preprocessor, ...]


def methods_to_run(cohort: Cohort, analysis: Analysis) -> list[Method]:
    chosen = METHODS[analysis.method]
    if not analysis.compare:
        return [chosen]
    # With one block the three layouts are the same model, and with one group guidance is idle.
    return [
        method
        for method in METHODS.values()
        if method.canonical == chosen.canonical
        and (len(cohort.blocks) > 1 or method.layout is chosen.layout)
        and (len(cohort.groups) > 1 or not method.guided)
    ]


def analyse(
    cohort: Cohort,
    analysis: Analysis,
    monitor: Monitor,
    title: str = "",
    executor: Executor = IN_TURN,
) -> Result:
    executor.reserve(bytes_needed(cohort, analysis, methods_to_run(cohort, analysis)))
    check_cohort(cohort)
    check_analysis(cohort, analysis)
    with one_blas_thread():
        return gather(_analyse(cohort, analysis, monitor, title, executor), monitor, executor)


def _analyse(
    cohort: Cohort, analysis: Analysis, monitor: Monitor, title: str, executor: Executor
) -> Result:
    methods = methods_to_run(cohort, analysis)
    two_sided = METHODS[analysis.method].canonical
    data = as_analysed(cohort, analysis)
    folds = outer_folds(cohort, np.random.default_rng([analysis.seed, OUTER_FOLDS]))
    outer = OuterFolds(data, folds, (analysis.seed, PERMUTATIONS), monitor)
    effort = canonical.planned_effort if two_sided else regression.planned_effort
    monitor.plan((FOLDS + 1) * sum(effort(data, analysis, method) for method in methods))

    if two_sided:
        models, learnt, notices, seconds = _fit_every_fold(outer, analysis, canonical.fit, executor)
        pairs, flawless = canonical_performance.summarise(outer, models)
        notices = (*cohort.notices, *notices, *remarks.on_outcomes(cohort, analysis, folds, pairs))
        return CanonicalResult(
            title,
            analysis,
            cohort,
            folds,
            learnt,
            tuple(pairs),
            flawless,
            notices,
            _versions(),
            seconds_per_fold=seconds,
        )

    fits, learnt, notices, seconds = _fit_every_fold(outer, analysis, regression.fit, executor)
    outcomes, mean_only, flawless = regression_performance.summarise(outer, fits)
    predictions = [fit[METHODS[analysis.method]].predictions.mean(axis=1) for fit in fits[:FOLDS]]
    return RegressionResult(
        title,
        analysis,
        cohort,
        folds,
        learnt,
        tuple(outcomes),
        flawless,
        (*cohort.notices, *notices, *remarks.on_outcomes(cohort, analysis, folds, outcomes)),
        _versions(),
        mean_only,
        explained_variance(data, outcomes[methods.index(METHODS[analysis.method])]),
        tuple(prediction_rocs(outer, predictions)),
        seconds_per_fold=seconds,
    )


def _versions() -> dict[str, str]:
    own = {"dgapp": __version__, "Python": platform.python_version()}
    return own | {name: version(name) for name in ("NumPy", "SciPy", "scikit-learn", "NiBabel")}


def _fit_every_fold(
    outer: OuterFolds, analysis: Analysis, fit: Fitter[Fits], executor: Executor
) -> tuple[list[Fits], tuple[Learnt, ...], tuple[Notice, ...], float]:
    """The fits of each outer fold, and last the refit on everyone. Then how long one took."""
    work = partial(_fit_fold, outer.cohort, analysis, outer.folds, fit)
    found = executor.map(work, range(FOLDS + 1), outer.monitor)
    fits, learnt, unconverged, seconds = zip(*found, strict=True)
    outer.monitor.stage("Testing on the held-out people")
    constant = [np.any([p.constant for p in block], axis=0) for block in zip(*learnt, strict=True)]
    notices = tuple(remarks.on_training(outer.cohort, constant, sum(unconverged)))
    return list(fits), learnt, notices, float(np.mean(seconds))


def _fit_fold(
    cohort: Cohort, analysis: Analysis, folds: Ints, fit: Fitter[Fits], fold: int, monitor: Monitor
) -> tuple[Fits, Learnt, int, float]:
    start, methods = time.monotonic(), methods_to_run(cohort, analysis)
    training = Training(cohort, analysis, folds, fold, monitor)
    fits = fit(training, methods)
    # A baseline is quick beside its guided method, or shares that one's work.
    seconds = (time.monotonic() - start) / len({method.layout for method in methods})
    return fits, tuple(training.split.preprocessors), training.unconverged, seconds
