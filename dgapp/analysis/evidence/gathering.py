"""Add to a result the evidence that its settings ask for, and that it still lacks."""

from dataclasses import replace

from dgapp.analysis.checks import check_analysis
from dgapp.analysis.evidence import resampling
from dgapp.analysis.evidence.chain import chain_test
from dgapp.analysis.evidence.control import control_trials
from dgapp.analysis.evidence.stability import PAIRS, stability_selection
from dgapp.analysis.folds import FOLDS
from dgapp.analysis.memory import bytes_needed
from dgapp.core.blas import one_blas_thread
from dgapp.core.executor import IN_TURN, Executor
from dgapp.core.monitor import Monitor
from dgapp.core.result import Result
from dgapp.core.study import Analysis


def gather(result: Result, monitor: Monitor, executor: Executor) -> Result:
    """Everything, for a result that has none yet."""
    cohort, found = result.cohort, result.evidence
    if cohort.target is not None:
        monitor.stage("Testing each region")
        found = replace(found, chain=chain_test(cohort, monitor))
    if cohort.control:
        found = replace(found, control=control_trials(result, monitor, executor))
    bare = replace(result, evidence=found, analysis=result.analysis.without_evidence)
    return _add(bare, result.analysis, monitor, executor)


def add_evidence(
    result: Result, wanted: Analysis, monitor: Monitor, executor: Executor = IN_TURN
) -> Result:
    """`wanted` differs from the result's settings only in the evidence that it asks for."""
    assert wanted.without_evidence == result.analysis.without_evidence
    check_analysis(result.cohort, wanted)
    executor.reserve(bytes_needed(result.cohort, wanted, [result.chosen.method]))
    return _add(result, wanted, monitor, executor)


def _add(result: Result, wanted: Analysis, monitor: Monitor, executor: Executor) -> Result:
    had, found = result.analysis, result.evidence
    result = replace(result, analysis=wanted)
    with one_blas_thread():
        if wanted.stability != had.stability:
            found = replace(found, stability=stability_selection(result, monitor, executor))
        if wanted.repeats != had.repeats:
            found = replace(found, repeats=resampling.repeats(result, monitor, executor))
        if wanted.leave_sites_out != had.leave_sites_out:
            found = replace(found, sites=resampling.leave_sites_out(result, monitor, executor))
        if wanted.permutations != had.permutations:
            found = replace(
                found, permutation=resampling.permutation_test(result, monitor, executor)
            )
    return replace(result, evidence=found)


def seconds_for(result: Result, key: str, value: int) -> float:
    """Roughly, on one core, from how long one of the result's folds took."""
    cohort = result.cohort
    share = 1 if result.analysis.canonical else 0.35  # a regression's are solved together
    folds = {
        "permutations": FOLDS * value * min(2, len(cohort.groups)) * share,
        "repeats": FOLDS * (value - 1),
        "leave_sites_out": cohort.sites.max() + 1,
        "stability": 2 * PAIRS / FOLDS**2 * 2,
    }
    return float(folds[key] * result.seconds_per_fold)
