"""The same methods on the same folds, for a variant that should be linked to nothing."""

from dataclasses import replace

import numpy as np

from dgapp.analysis.folds import FOLDS, INNER_FOLDS, PERMUTATIONS
from dgapp.analysis.outer_folds import OuterFolds
from dgapp.analysis.preprocessing import as_analysed
from dgapp.analysis.regression import fitting
from dgapp.analysis.training import Training
from dgapp.core.evidence import ControlTrial
from dgapp.core.monitor import Monitor
from dgapp.core.result import Result


def control_trials(result: Result, monitor: Monitor) -> tuple[ControlTrial, ...]:
    """Among those who have its genotype."""
    control, analysis = result.cohort.control, result.analysis
    assert control
    rows, methods = ~np.isnan(control.values), [outcome.method for outcome in result.methods]
    cohort = as_analysed(replace(result.cohort, target=control.values).subset(rows), analysis)
    folds, scores = result.folds[rows], []
    monitor.stage(f"Predicting the control, {control.name}")
    monitor.plan(FOLDS)
    for fold in range(FOLDS):
        rng = np.random.default_rng([analysis.seed, INNER_FOLDS, fold])
        fits = fitting.fit(Training(cohort, analysis, folds, fold, rng, monitor.quiet()), methods)
        predictions = [fits[method].predictions.mean(axis=1) for method in methods]
        scores.append((np.column_stack(predictions), cohort.y))
        monitor.advance()
    links = OuterFolds(cohort, folds, (analysis.seed, PERMUTATIONS), monitor).links(scores)
    pairs = zip(methods, links, strict=True)
    return tuple(ControlTrial(method.key, link.r, link.p_value) for method, link in pairs)
