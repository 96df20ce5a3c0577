"""`dgapp table`, which prints a data file or a study's data as dgapp understands them."""

import argparse
from pathlib import Path

from dgapp.cli.output import print_notices, print_text
from dgapp.core.cohort import Cohort
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, listing
from dgapp.readers.one_file import read_alone, read_sums
from dgapp.readers.sheets.numbers import number_notices
from dgapp.readers.study_files import DataFile, Target
from dgapp.reports.files.data_tables import cohort_csv, table_csv


def table(options: argparse.Namespace) -> int:
    names = "id", "sheet", "encoding", "visit", "samples", "dictionary"
    keys = {key: getattr(options, key) for key in names}
    if options.file.suffix.lower() == ".toml":
        if options.variant or options.score or any(keys.values()):
            cause = "These options are for a data file."
            raise InputError("options", cause, "For a study, state them in its file.")
        cohort = _cohort(options.file, options.analysis)
        text, notices = cohort_csv(cohort.everyone if options.everyone else cohort), cohort.notices
    else:
        file = DataFile(path=options.file, **keys)
        if options.score:
            table = read_sums(Target(files=(file,), score=options.score), Monitor())
        else:
            table = read_alone(file, options.variant, Monitor())
        text = table_csv(table)
        notices = (*table.notices, *number_notices("the table", table.columns, measures=True))
    print_notices(notices)
    print_text(text)
    return 0


def _cohort(file: Path, analysis: str | None) -> Cohort:
    from dgapp import workflow  # a data file does without the questions and their libraries
    from dgapp.project.study_file import read_study
    from dgapp.questions.catalogue import needs_of

    study = read_study(file)
    named = [each for each in study.analyses if each.name == (analysis or "")]
    if analysis and not named:
        cause = f"The study has no analysis called “{analysis}”."
        remedy = f"It has {listing(map(study.name_of, study.analyses))}."
        raise InputError("no-analysis", cause, remedy)
    cohort = workflow.read(study, Monitor(), needs_of(named[0]) if named else None)
    for question in (n for n in cohort.notices if n.severity == "error" and n.place.column):
        raise InputError.of(question)  # on how to read a column's values
    return cohort
