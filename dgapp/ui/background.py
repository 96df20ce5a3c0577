"""The window's jobs. Each also loads what its pages will need, so that they open at once."""

from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path

from dgapp import workflow
from dgapp.analysis.evidence import gathering
from dgapp.atlases.atlas import atlases_with
from dgapp.core.cohort import Cohort
from dgapp.core.monitor import Monitor
from dgapp.core.project import Project
from dgapp.core.result import Result
from dgapp.core.study import Analysis, Study
from dgapp.executors.cores import Cores
from dgapp.project.project_file import read_project
from dgapp.readers.source_files import all_present, any_differs, file_stamps
from dgapp.reports.private_tables import outlier_table


@dataclass(frozen=True)
class Opened:
    project: Project
    stamps: dict[Result, set[Hashable]]  # of the runs whose files have not changed since
    files_missing: bool
    files_differ: bool


def load(study: Study, monitor: Monitor) -> Cohort:
    cohort = workflow.load(study, monitor)
    outlier_table(cohort)
    return cohort


def run(study: Study, stored: Cohort | None, monitor: Monitor) -> Result:
    with Cores() as cores:
        result = workflow.run(study, monitor, stored, cores)
    _prepare(result.cohort)
    return result


def add_evidence(result: Result, wanted: Analysis, monitor: Monitor) -> Result:
    with Cores() as cores:
        return gathering.add_evidence(result, wanted, monitor, cores)


def open_project(file: Path, monitor: Monitor) -> Opened:
    project = read_project(file, monitor)
    stamps = {
        each.result: file_stamps(each.study)
        for each in project.runs
        if not any_differs(each.result.cohort)
    }
    if project.cohort:
        _prepare(project.cohort)
    differ = project.cohort is not None and any_differs(project.cohort)
    return Opened(project, stamps, not all_present(project.study), differ)


def _prepare(cohort: Cohort) -> None:
    outlier_table(cohort)
    regions = {f.region.atlas: f.region for b in cohort.blocks for f in b.features if f.region}
    for key, region in regions.items():
        atlas = atlases_with(cohort.own_atlases)[key]
        atlas.template.index(atlas.centre(region))
