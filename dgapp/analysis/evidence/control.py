"""The same methods on the same folds, for a variant that should be linked to nothing."""

from dataclasses import replace
from functools import partial

import numpy as np

from dgapp.analysis.folds import FOLDS, PERMUTATIONS
from dgapp.analysis.outer_folds import OuterFolds
from dgapp.analysis.preprocessing import as_analysed
from dgapp.analysis.regression import fitting
from dgapp.analysis.training import Training
from dgapp.core.arrays import Floats, Ints
from dgapp.core.cohort import Cohort
from dgapp.core.evidence import ControlTrial
from dgapp.core.executor import Executor
from dgapp.core.methods import Method
from dgapp.core.monitor import Monitor
from dgapp.core.result import Result
from dgapp.core.study import Analysis


def control_trials(
    result: Result, monitor: Monitor, executor: Executor
) -> tuple[ControlTrial, ...]:
    """Among those who have its genotype."""
    control, analysis = result.cohort.control, result.analysis
    assert control
    rows, methods = ~np.isnan(control.values), [outcome.method for outcome in result.methods]
    cohort = as_analysed(replace(result.cohort, target=control.values).subset(rows), analysis)
    folds = result.folds[rows]
    monitor.stage(f"Predicting the control, {control.name}")
    monitor.plan(FOLDS)
    work = partial(_predictions, cohort, analysis, folds, methods)
    scores = [(each, cohort.y) for each in executor.map(work, range(FOLDS), monitor)]
    links = OuterFolds(cohort, folds, (analysis.seed, PERMUTATIONS), monitor).links(scores)
    pairs = zip(methods, links, strict=True)
    return tuple(ControlTrial(method.key, link.r, link.p_value) for method, link in pairs)


def _predictions(
    cohort: Cohort,
    analysis: Analysis,
    folds: Ints,
    methods: list[Method],
    fold: int,
    monitor: Monitor,
) -> Floats:
    fits = fitting.fit(Training(cohort, analysis, folds, fold, monitor.quiet()), methods)
    monitor.advance()
    return np.column_stack([fits[method].predictions.mean(axis=1) for method in methods])
