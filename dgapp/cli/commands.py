"""The commands that make reports. Each returns the exit status."""

import argparse
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from typing import TypeVar

from dgapp import workflow
from dgapp.atlases.catalogue import ATLASES
from dgapp.cli.output import print_notices, print_text
from dgapp.cli.statuses import FAILED
from dgapp.core.cohort import Cohort
from dgapp.core.executor import IN_TURN, Executor
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Notice, Place, listing, sentences
from dgapp.core.settings import Analysis
from dgapp.evidence.catalogue import EVIDENCE
from dgapp.evidence.replication.replication import replication_headline
from dgapp.executors.cluster import Cluster
from dgapp.figures.printing import Printing
from dgapp.findings.effect_sizes import EffectSizes
from dgapp.project.project import Project, Run
from dgapp.project.project_file import SUFFIX, project_bytes, read_project
from dgapp.project.result_folder import FIGURES, ResultFolder
from dgapp.project.saving import write_file
from dgapp.project.series import Series, every_series, reported_series, series_of, series_with
from dgapp.project.study_file import read_study
from dgapp.questions.catalogue import needs_of, question_for
from dgapp.questions.earlier import MEASURES_FROM
from dgapp.readers.files import forget_files, reading
from dgapp.readers.source_files import source_paths
from dgapp.reports.document.kinds import KINDS
from dgapp.reports.files.result_files import (
    REPLICATION_FILES,
    RESULT_FILES,
    SIDE_BY_SIDE,
    SUMMARY,
    VARIANTS_FILE,
    in_folder,
    replication_files,
    side_by_side_csv,
    study_files,
)
from dgapp.reports.headline import headline
from dgapp.reports.names.renaming import Renaming, as_shown
from dgapp.reports.side_by_side.content import Shown
from dgapp.reports.side_by_side.effects import side_by_side
from dgapp.study import Study

T = TypeVar("T")
_PROJECT = f"study{SUFFIX}"
_WITH_EVERY_RUN = (_PROJECT, *(f"report{suffix}" for suffix in KINDS))
_PRIVATE = (_PROJECT, "predictions.csv")


def run(options: argparse.Namespace) -> int:
    study = read_study(options.study)
    names = [in_folder(each, name) for each in study.analyses for name in _file_names(study, each)]
    inputs = {options.study, *source_paths(study)}
    folder = ResultFolder(options.out, (*names, SUMMARY, *_WITH_EVERY_RUN), inputs)
    with Cluster(options.scheduler) if options.scheduler else options.cores as executor:
        project = _analysed(study, executor)
        shown = [as_shown(each, usual=False) for each in project.runs]
        numbers = partial(_numbers, project, shown)
        _save(folder, project, numbers, *_outcome(project, shown), executor)
    return 0


def _analysed(study: Study, executor: Executor) -> Project:
    runs, alone = list[Run](), [*map(study.only, study.analyses)]
    # Any refusal comes before the long work, unless it depends on an earlier answer.
    cohorts = {
        number: _about(own, partial(workflow.load, own, Monitor()))
        for number, own in enumerate(alone, start=1)
        if number == 1 or not own.analysis[MEASURES_FROM]
    }
    whole = study.needs == needs_of(study.analysis)
    imported = cohorts[1] if whole else workflow.read(study, Monitor())
    if len(cohorts) == len(alone):
        forget_files()
    executor.meanwhile(*_for_reports(cohorts[1]))
    for number, own in enumerate(alone, start=1):
        cohort = cohorts.get(number) or _about(own, partial(workflow.load, own, Monitor(), runs))
        work = partial(workflow.analyse, cohort, own.analysis, Monitor(), own.title, executor)
        runs.append(Run.numbered(number, own, _about(own, work)))
    return Project(study, imported, tuple(runs))


def _outcome(project: Project, shown: Sequence[Run]) -> tuple[list[Notice], str]:
    """Return what there is to warn of, and what was found."""
    study, runs = project.study, project.runs
    notices = [notice for each in runs for notice in each.result.notices]
    refused = (
        {*Renaming(own, study.display).refused(own)} for own in (r.result.cohort for r in runs)
    )
    if never := listing(sorted(set.intersection(*refused))):
        cause = f"Under [display], these were not renamed: {never}."
        remedy = "Spell each as the data do, and give no two the same name."
        notices.append(Notice("not-renamed", "warning", cause, remedy))
    if study.display.contrast and not any(each.on_screen for each in runs):
        cause = f"Under [display], no analysis has the contrast “{study.display.contrast}”."
        notices.append(Notice("no-contrast", "warning", cause, "Spell it as effects.csv does."))
    said = (
        sentences(r.study.analysis.name and f"{r.analysis_name}:", headline(r.result))
        for r in shown
    )
    beside = filter(None, map(side_by_side, series_of(runs)))
    return notices, "\n\n".join((*said, *(Shown(each, usual=False).text for each in beside)))


def _numbers(project: Project, shown: Sequence[Run]) -> dict[str, str]:
    return study_files(shown) | {
        in_folder(each.first.study.analysis, SIDE_BY_SIDE): text
        for each in series_of(project.runs)
        if (text := side_by_side_csv(each))
    }


def _file_names(study: Study, analysis: Analysis) -> list[str]:
    question = question_for(analysis)
    kinds = (kind for kind in EVIDENCE if kind.suits(analysis) and kind.is_wanted(analysis))
    names = [kind.file_name for kind in (question, EffectSizes(), *question.further, *kinds)]
    names += RESULT_FILES if analysis.method else [SUMMARY]
    names += [SIDE_BY_SIDE] * any(each.beside for each in study.analyses)
    return [*filter(None, names), *[VARIANTS_FILE] * bool(study.target and study.target.score)]


def _about(study: Study, work: Callable[[], T]) -> T:
    """Return what the work does. A refusal then names its analysis, if that has a name."""
    try:
        return work()
    except InputError as error:
        if not (name := study.analysis.name):
            raise
        cause = f"In “{name}”: {error.notice.cause}"
        raise InputError.of(replace(error.notice, cause=cause)) from None


def _for_reports(cohort: Cohort) -> Iterator[Callable[[], object]]:
    """Yield what the reports would otherwise wait for."""
    yield lambda: import_module("dgapp.reports.document.headless").start_qt()
    for name in ("pages", "web_page", "word"):
        yield partial(import_module, f"dgapp.reports.document.{name}")
    used = {f.region.atlas for block in cohort.blocks for f in block.features if f.region}
    yield from (ATLASES[key].load_all for key in used & ATLASES.keys())


def _stored_run(project: Project, options: argparse.Namespace) -> Run:
    """Return the run that is named, or else the newest of the first analysis."""
    runs = [*project.answers, *(each for each in project.runs if each not in project.answers)]
    run = next(
        (each for each in runs if options.run in (None, each.name, each.analysis_name)), None
    )
    if run is None:
        cause = "The project has no run" + (f" called “{options.run}”" if options.run else "")
        remedy = (
            f"It has {listing(each.study.analysis.name or each.name for each in runs)}."
            if runs
            else "Run it, and save it."
        )
        raise InputError("no-run", f"{cause}.", remedy, Place(options.project))
    return run


def export(options: argparse.Namespace) -> int:
    project = read_project(options.project, Monitor())
    printing, run = Printing(options.width, options.font_size), _stored_run(project, options)
    analyses = reported_series(project.study.analyses, project.runs)
    if options.run or not analyses:
        series = series_with(project, run)
        analyses = [series if series.first is run else Series(run)]
    if printing.problem:
        raise InputError("small-figure", printing.problem, "Widen it, or lower the font size.")
    folder = ResultFolder(options.out, (), {options.project, *source_paths(run.study)}, FIGURES)
    with _needing_qt():
        from dgapp.reports.document.figure_files import Wanted, figure_files
        from dgapp.reports.document.headless import windowless
    with windowless():
        wanted = Wanted(options.format, printing, options.participants, options.all)
        files = list(figure_files(analyses, wanted))
    print_notices(
        folder.write({f.name: f.content for f in files}, [f.name for f in files if f.private])
    )
    return 0


def apply(options: argparse.Namespace) -> int:
    project = read_project(options.project, Monitor())
    runs, study = [_stored_run(project, options)], read_study(options.study, needs_analysis=False)
    if not options.run:
        runs = [each.first for each in every_series(project.study.analyses, project.runs)] or runs

    def place(run: Run, name: str) -> str:
        return in_folder(run.study.analysis, name) if runs[1:] else name

    names = *(place(run, name) for run in runs for name in REPLICATION_FILES), *_WITH_EVERY_RUN
    inputs = {
        options.study,
        *(p for s in (study, *(r.study for r in runs)) for p in source_paths(s)),
    }
    folder = ResultFolder(options.out, names, inputs)
    if folder.holds_more_than(names):
        cause = "This folder has the results of `dgapp run`, or others that these would replace."
        raise InputError("same-folder", cause, "Choose another folder.", Place(options.out))
    applied, refusals = dict[str, Run](), list[InputError]()
    for run in runs:
        try:
            found = _about(run.study, partial(workflow.apply, run, study, Monitor(), project.runs))
            applied[run.name] = replace(run, replications=(*run.replications, found))
        except InputError as error:  # the new cohort may lack what only one analysis needs
            refusals.append(error)
    if not applied:
        raise refusals[0]
    others = (run for run in project.runs if run.name not in applied)
    project = replace(project, runs=(*applied.values(), *others))
    numbers, said = dict[str, str](), list[str]()
    notices = [replace(each.notice, severity="warning") for each in refusals]
    for run in applied.values():
        series, shown = series_with(project, run), as_shown(run, usual=False)
        both = shown.result, shown.replications[-1]
        own = replication_files(*both)
        said.append(
            sentences(f"{run.analysis_name}:" * bool(runs[1:]), replication_headline(*both))
        )
        if beside := side_by_side(series):
            own[SIDE_BY_SIDE] = side_by_side_csv(series)
            said.append(Shown(beside, usual=False).text)
        numbers |= {place(run, name): text for name, text in own.items()}
        notices += run.replications[-1].notices
    _save(folder, project, numbers.copy, notices, "\n\n".join(said))
    return 0


def _save(
    folder: ResultFolder,
    project: Project,
    numbers: Callable[[], Mapping[str, str]],
    notices: Iterable[Notice],
    finding: str,
    executor: Executor = IN_TURN,
) -> None:
    """Write the files and print the finding. The numbers are kept if the report fails."""

    @cache
    def files() -> dict[str, bytes]:
        stored = project_bytes(project, folder.path / _PROJECT, Monitor())
        return {name: text.encode() for name, text in numbers().items()} | {_PROJECT: stored}

    executor.meanwhile(files)
    reports, failure = {}, None
    try:
        with _needing_qt():
            from dgapp.reports.document.headless import report_files
        reports = report_files(*project.answers, executor=executor)
    except Exception as error:
        failure = error
    print_notices((*notices, *folder.write(files() | reports, _PRIVATE)))
    print_text(finding + "\n")
    if failure:
        raise failure


@contextmanager
def _needing_qt() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        cause = f"No report was made, as Qt cannot be loaded ({error})."
        remedy = "Install that library, or open the project in the window elsewhere."
        raise InputError("no-qt", cause, remedy) from None


def self_test(options: argparse.Namespace) -> int:
    from dgapp.reports.document.headless import windowless  # the other commands do without Qt
    from dgapp.self_test.record import run_self_test

    with windowless():
        record = run_self_test()
    print_text(record.text)
    if file := options.record:
        with reading(file):
            foreign = file.is_file() and not file.read_bytes().startswith(b"dgapp self-test: ")
        if kept := write_file(file, record.text, keep_earlier=foreign):
            print(f"info: The file that had this name is now “{kept.name}”.", file=sys.stderr)
    return 0 if record.passed else FAILED
