"""From a study to a result. The window and the command line both come through here."""

from dataclasses import replace

from dgapp.analysis.checks import check_cohort
from dgapp.analysis.evidence.replication import replicate
from dgapp.analysis.nested import analyse
from dgapp.core.cohort import Cohort
from dgapp.core.evidence import Replication
from dgapp.core.executor import IN_TURN, Executor
from dgapp.core.monitor import Monitor
from dgapp.core.notice import Notice
from dgapp.core.project import Run
from dgapp.core.result import Result
from dgapp.core.study import Study
from dgapp.readers.cohort import read_cohort
from dgapp.readers.new_cohort import read_new_cohort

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


def load(study: Study, monitor: Monitor) -> Cohort:
    """The study's data, if it is fit to analyse."""
    cohort = read_cohort(study, monitor)
    check_cohort(cohort)
    return cohort


def apply(run: Run, study: Study, monitor: Monitor) -> Replication:
    """The run's final model, on another study's data."""
    return replicate(run.result, read_new_cohort(run, study, monitor), study.title, monitor)
