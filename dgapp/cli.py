"""The command line, which also opens the window."""

import argparse
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import get_args

from dgapp import __version__, workflow
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Notice, listing
from dgapp.core.project import Run
from dgapp.core.sources import AtlasName, DataFile, Images, Orientation, OwnAtlas
from dgapp.project.study_file import read_study
from dgapp.readers.cohort import read_cohort
from dgapp.readers.images import series
from dgapp.readers.images.extraction import extract
from dgapp.readers.images.image_table import find_images
from dgapp.readers.images.naming import image_ids
from dgapp.readers.numbers import number_notices
from dgapp.readers.one_file import read_alone
from dgapp.reports import run_folder
from dgapp.reports.exports import cohort_csv, means_csv, table_csv
from dgapp.reports.headline import headline

BAD_INPUT = 2
INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or arguments[0] not in (
        "run",
        "table",
        "extract",
        "-h",
        "--help",
        "--version",
    ):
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
        usage="dgapp [FILE] | dgapp COMMAND ...",
        description="With no command, open the window, on a project or study file if one is given.",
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
    table.add_argument("--id", type=_text, metavar="COLUMN", help="a data file's ID column")
    table.add_argument("--sheet", type=_text, help="its sheet, or its FreeSurfer parcellation")
    table.add_argument("--visit", type=_text, help="its visit, if not baseline")
    table.add_argument("--samples", type=Path, metavar="FILE", help="its sample sheet")
    table.add_argument("--variant", default="", help="the rsID or position to read from it")
    table.set_defaults(command=_table)

    means = commands.add_parser("extract", help="print region means as CSV, a row per image")
    means.add_argument("images", type=Path, nargs="+", metavar="IMAGE", help="a file or a folder")
    names = ", ".join(get_args(AtlasName))
    means.add_argument("--atlas", required=True, metavar="NAME", help=f"{names}, or an image")
    means.add_argument("--labels", type=Path, metavar="FILE", help="that image's label table")
    means.add_argument("--pattern", type=_text, help="which images of a folder, such as 'mwp1*'")
    means.add_argument("--orientation", choices=get_args(Orientation), help="if they do not say")
    reference = means.add_mutually_exclusive_group()
    reference.add_argument(
        "--reference", type=_text, action="append", metavar="REGION", help="divide by it (SUVR)"
    )
    reference.add_argument("--reference-mask", type=Path, metavar="IMAGE")
    means.set_defaults(command=_extract)
    return parser


def _text(argument: str) -> str:
    if not argument.strip():
        raise argparse.ArgumentTypeError("it is empty")
    return argument


def _open(options: argparse.Namespace) -> int:
    from dgapp.ui.application import launch  # the other commands run where Qt cannot

    return launch(options.file)


def _run(options: argparse.Namespace) -> int:
    study = read_study(options.study)
    run = Run.numbered(1, study, workflow.run(study, Monitor()))
    notices = run_folder.write_numbers(options.out, run)  # first, in case Qt cannot start
    _report((*run.result.notices, *notices))
    _print(headline(run.result) + "\n")
    run_folder.write_reports(options.out, run)
    return 0


def _table(options: argparse.Namespace) -> int:
    keys = {key: getattr(options, key) for key in ("id", "sheet", "visit", "samples")}
    if options.file.suffix.lower() == ".toml":
        if options.variant or any(keys.values()):
            cause = "These options are for a data file."
            raise InputError("options", cause, "For a study, state them in its file.")
        cohort = read_cohort(read_study(options.file), Monitor())
        text, notices = cohort_csv(cohort), cohort.notices
    else:
        table = read_alone(DataFile(path=options.file, **keys), options.variant, Monitor())
        text = table_csv(table)
        notices = (*table.notices, *number_notices("the table", table.columns))
    _report(notices)
    _print(text)
    return 0


def _extract(options: argparse.Namespace) -> int:
    """An image that cannot be used is reported, and the rest are still printed."""
    own = options.labels and OwnAtlas(image=options.atlas, labels=options.labels)
    if not own and options.atlas.lower() not in get_args(AtlasName):
        remedy = f"Use {listing(get_args(AtlasName))}, or give an image with --labels."
        raise InputError("unknown-atlas", f"There is no atlas “{options.atlas}”.", remedy)
    files = []
    for path in options.images:
        if path.is_dir():
            files += series.choose_series(path, find_images(DataFile(path=path)), options.pattern)
        else:
            files.append(path)
    files = series.one_of_each([file.absolute() for file in files])
    images = Images(
        reference=options.reference or (),
        reference_mask=options.reference_mask,
        orientation=options.orientation,
    )
    found = extract(files, None if own else options.atlas.lower(), own, images, Monitor())
    ids = image_ids(files)
    if len(set(ids)) < len(ids):  # several kinds of image of one person
        ids = [series.stem(file) for file in files]
    problems = [scan.problem for scan in found.scans if scan.problem]
    if len(problems) < len(files):
        _report(notice for notice in found.notices if notice.code != "bad-images")
        _print(means_csv(ids, found))
    for problem in problems:
        print(f"dgapp: {problem}", file=sys.stderr)
    return BAD_INPUT if problems else 0


def _report(notices: Iterable[Notice]) -> None:
    for notice in dict.fromkeys(notices):
        print(f"{notice.severity}: {notice}", file=sys.stderr)


def _print(text: str) -> None:
    """In UTF-8 whatever the locale, which could not otherwise spell every name."""
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()
