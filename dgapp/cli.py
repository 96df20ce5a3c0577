"""The command line, which also opens the window."""

import argparse
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from dgapp import __version__, workflow
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Notice
from dgapp.project.saving import write_files
from dgapp.project.study_file import read_study
from dgapp.readers.cohort import read_cohort
from dgapp.readers.numbers import number_notices
from dgapp.readers.table import read_table
from dgapp.reports.exports import cohort_csv, result_files, table_csv
from dgapp.reports.headline import headline

BAD_INPUT = 2
INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or arguments[0] not in ("run", "table", "-h", "--help", "--version"):
        arguments = ["open", *arguments]
    options = _parser().parse_args(arguments)
    try:
        return options.command(options)
    except InputError as error:
        print(f"dgapp: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="dgapp",
        usage="dgapp [FILE] | dgapp run STUDY --out DIR | dgapp table STUDY|DATAFILE",
        description="With no command, open the window, on a study file if one is given.",
    )
    parser.add_argument("--version", action="version", version=f"dgapp {__version__}")
    commands = parser.add_subparsers(required=True, prog="dgapp", metavar="COMMAND")

    window = commands.add_parser("open", usage="dgapp [FILE]")
    window.add_argument("file", type=Path, nargs="?", metavar="FILE")
    window.set_defaults(command=_open)

    run = commands.add_parser("run", help="analyse a study; needs no display")
    run.add_argument("study", type=Path, metavar="STUDY", help="a study file (.toml)")
    run.add_argument("--out", type=Path, required=True, metavar="DIR", help="where results go")
    run.set_defaults(command=_run)

    table = commands.add_parser("table", help="print the data as understood, as CSV")
    table.add_argument("file", type=Path, metavar="STUDY|DATAFILE")
    table.set_defaults(command=_table)
    return parser


def _open(options: argparse.Namespace) -> int:
    from dgapp.ui.application import launch  # the other commands run where Qt cannot

    return launch(options.file and read_study(options.file))


def _run(options: argparse.Namespace) -> int:
    result = workflow.run(read_study(options.study), Monitor())
    write_files(options.out, result_files(result))
    _report(result.notices)
    _print(headline(result) + "\n")
    return 0


def _table(options: argparse.Namespace) -> int:
    if options.file.suffix.lower() == ".toml":
        cohort = read_cohort(read_study(options.file), Monitor())
        text, notices = cohort_csv(cohort), cohort.notices
    else:
        table = read_table(options.file)
        text = table_csv(table)
        notices = (*table.notices, *number_notices("the table", table.columns))
    _report(notices)
    _print(text)
    return 0


def _report(notices: Iterable[Notice]) -> None:
    for notice in notices:
        print(f"{notice.severity}: {notice}", file=sys.stderr)


def _print(text: str) -> None:
    """In UTF-8 whatever the locale, which could not otherwise spell every name."""
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()
