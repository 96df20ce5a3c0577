"""From a study to a result. The window and the command line both come through here."""

from dataclasses import replace

from dgapp.analysis.checks import check_cohort
from dgapp.analysis.nested import analyse
from dgapp.core.cohort import Cohort
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Notice
from dgapp.core.result import Result
from dgapp.core.study import Study
from dgapp.readers.cohort import read_cohort

_STORED = Notice(
    "stored-data",
    "info",
    "The study's files were not all at hand, so the data stored in the project were analysed.",
)


def run(study: Study, monitor: Monitor, stored: Cohort | None = None) -> Result:
    """`stored` is a project's copy of the data, to use in place of files that are missing."""
    if stored is None:
        return analyse(load(study, monitor), study.analysis, monitor, study.title)
    result = analyse(stored, study.analysis, monitor, study.title)
    return replace(result, notices=(*result.notices, _STORED))


def load(study: Study, monitor: Monitor) -> Cohort:
    """The study's data, if it is fit to analyse."""
    cohort = read(study, monitor)
    check_cohort(cohort)
    return cohort


def read(study: Study, monitor: Monitor) -> Cohort:
    requests = {
        "site": (study.participants.site, "harmonise sites"),
        "family": (study.participants.family, "keep families in one fold"),
        "permutations": (study.analysis.permutations, "run the full permutation test"),
    }
    for key, (requested, action) in requests.items():
        if requested:
            raise InputError(
                "not-available",
                f"This version of dgapp cannot {action}.",
                f"Remove “{key}” from the study file to run without it.",
            )
    return read_cohort(study, monitor)
