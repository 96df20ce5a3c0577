"""`dgapp extract`, which prints the region means of images."""

import argparse
import sys

from dgapp.atlases.catalogue import EDITIONS
from dgapp.cli.output import print_notices, print_text
from dgapp.cli.statuses import BAD_INPUT
from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, listing
from dgapp.readers.files import is_folder
from dgapp.readers.images import extraction
from dgapp.readers.images.image_table import find_images
from dgapp.readers.images.series import choose_series, image_ids, one_of_each, stem
from dgapp.readers.study_files import DataFile, Images, OwnAtlas
from dgapp.reports.files.data_tables import means_csv


def extract(options: argparse.Namespace) -> int:
    """Print the region means. An unusable image is reported, and the rest are still printed."""
    own = options.labels and OwnAtlas(
        image=options.atlas, labels=options.labels, encoding=options.encoding
    )
    if not own and options.atlas.lower() not in EDITIONS:
        remedy = f"Use {listing(EDITIONS)}, or give an image with --labels."
        raise InputError("unknown-atlas", f"There is no atlas “{options.atlas}”.", remedy)
    files = []
    for path in options.images:
        if is_folder(path):
            files += choose_series(path, find_images(DataFile(path=path)), options.pattern)
        else:
            files.append(path)
    files = one_of_each([file.absolute() for file in files])
    images = Images(
        reference=options.reference or (),
        reference_mask=options.reference_mask,
        orientation=options.orientation,
    )
    found = extraction.extract(
        files, None if own else options.atlas.lower(), own, images, Monitor()
    )
    ids = image_ids(files)
    if len(set(ids)) < len(ids):  # several kinds of image of one person
        ids = [stem(file) for file in files]
    problems = [scan.problem for scan in found.scans if scan.problem]
    if len(problems) < len(files):
        print_notices(notice for notice in found.notices if notice.code != "bad-images")
        print_text(means_csv(ids, found))
    for problem in problems:
        print(f"dgapp: {problem}", file=sys.stderr)
    return BAD_INPUT if problems else 0
