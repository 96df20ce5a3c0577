"""From a study to a result. The window and the command line both come through here."""

from collections.abc import Sequence
from dataclasses import replace

from dgapp.core.blas import one_blas_thread
from dgapp.core.cohort import Cohort
from dgapp.core.executor import IN_TURN, Executor
from dgapp.core.monitor import Monitor
from dgapp.core.notice import Notice
from dgapp.core.settings import COMPARE, Analysis
from dgapp.crossval.checks import check_analysis, check_cohort
from dgapp.crossval.model import Model, Result
from dgapp.crossval.nested import cross_validate
from dgapp.evidence.catalogue import EVIDENCE, gather
from dgapp.evidence.replication.applying import replicate
from dgapp.evidence.replication.replication import Replication
from dgapp.models.catalogue import MODELS, baselines
from dgapp.prepare.age import with_age_spline
from dgapp.prepare.duplicates import with_duplicates_together
from dgapp.prepare.samples import samples_that_stand_out
from dgapp.project.project import Run
from dgapp.readers.joining.cohort import read_cohort
from dgapp.readers.joining.new_cohort import read_new_cohort
from dgapp.readers.study_files import Participants
from dgapp.study import Study

_STORED = Notice(
    "stored-data",
    "info",
    "The study's files were not all at hand, so the data stored in the project were analysed.",
)


def run(
    study: Study, monitor: Monitor, stored: Cohort | None = None, executor: Executor = IN_TURN
) -> Result:
    """`stored` is a project's copy of the data, to use in place of files that are missing."""
    cohort = load(study, monitor) if stored is None else stored
    result = analyse(cohort, study.analysis, monitor, study.title, executor)
    return result if stored is None else replace(result, notices=(*result.notices, _STORED))


def read(study: Study, monitor: Monitor) -> Cohort:
    """Return the study's data, with what must be known of them before any fold is made."""
    cohort = read_cohort(study, study.has_sides, monitor)
    monitor.stage("Looking at the samples")
    with one_blas_thread():
        cohort = _reviewed(cohort, study.participants)
        return replace(cohort, notices=(*cohort.notices, *samples_that_stand_out(cohort)))


def _reviewed(cohort: Cohort, wanted: Participants) -> Cohort:
    cohort = with_age_spline(cohort) if wanted.age_spline else cohort
    return with_duplicates_together(cohort) if wanted.duplicates_together else cohort


def load(study: Study, monitor: Monitor) -> Cohort:
    """The study's data, if it is fit to analyse."""
    cohort = read(study, monitor)
    check_cohort(cohort)
    return cohort


def analyse(
    cohort: Cohort,
    analysis: Analysis,
    monitor: Monitor,
    title: str = "",
    executor: Executor = IN_TURN,
) -> Result:
    chosen = MODELS[analysis.method]
    models = [chosen]
    if analysis[COMPARE]:  # with one group, guidance has nothing to follow
        others = baselines(chosen, len(cohort.blocks))
        models = [m for m in others if m is chosen or len(cohort.groups) > 1 or not m.guided]
    _check(cohort, analysis, models, executor)
    executor.meanwhile(*(chore for kind in EVIDENCE for chore in kind.chores(cohort)))
    with one_blas_thread():
        result = cross_validate(cohort, analysis, models, title, monitor, executor)
        return gather(result, analysis, monitor, executor)


def add_evidence(
    result: Result, wanted: Analysis, monitor: Monitor, executor: Executor = IN_TURN
) -> Result:
    """`wanted` differs from the result's settings only in the evidence that it asks for."""
    assert wanted.without_evidence == result.analysis.without_evidence
    _check(result.cohort, wanted, [result.model], executor)
    with one_blas_thread():
        return gather(result, wanted, monitor, executor)


def _check(cohort: Cohort, analysis: Analysis, models: Sequence[Model], executor: Executor) -> None:
    executor.reserve(max(model.bytes_needed(cohort, analysis) for model in models))
    check_cohort(cohort)
    for kind in EVIDENCE:
        kind.check(cohort, analysis)
    check_analysis(cohort, analysis, MODELS[analysis.method])
    for model in models:
        model.check(cohort)


def apply(run: Run, study: Study, monitor: Monitor) -> Replication:
    """The run's final model, on another study's data."""
    new = read_new_cohort(run.result.cohort, run.study, study, monitor)
    return replicate(run.result, _reviewed(new, run.study.participants), study.title, monitor)
