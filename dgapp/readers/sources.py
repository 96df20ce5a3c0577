"""The tables of each part of a study, whatever kinds of file they come from."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError
from dgapp.core.sources import ANY_VISIT, BlockSource, DataFile, Target
from dgapp.readers.ages import age_table
from dgapp.readers.formats.opening import open_sheet
from dgapp.readers.genotypes.genetics_file import is_genetics_file, open_genotypes
from dgapp.readers.images.image_table import holds_images, read_images
from dgapp.readers.layout import Layout, lay_out
from dgapp.readers.roster import find
from dgapp.readers.table import Table, make_table, read_table

NO_AGE = "no-age"


def study_visit(files: Sequence[DataFile]) -> str | None:
    """The visit that the participants' files state holds for every file that states none."""
    return next((file.visit for file in files if file.visit not in (None, ANY_VISIT)), None)


def with_age(tables: list[Table], diagnosis: str) -> list[Table]:
    """The participants' tables, with age added to the one that has their dates of birth."""
    try:
        ages = age_table(tables, [table for table, _ in find(diagnosis, tables)])
    except InputError as error:
        if error.notice.code == "missing-column":
            raise
        # That is no reason to stop a study that does not use age.
        cause = f"Age could not be derived. {error.notice.cause}"
        notice = replace(error.notice, code=NO_AGE, severity="warning", cause=cause)
        return [replace(tables[0], notices=(*tables[0].notices, notice)), *tables[1:]]
    return [
        replace(table, columns=table.columns + ages.columns)
        if ages and table.ids is ages.ids
        else table
        for table in tables
    ]


def lay_out_target(query: str, dosage: bool, file: DataFile, monitor: Monitor) -> Layout:
    if is_genetics_file(file.path):
        return lay_out(open_genotypes(file.path, query, dosage, monitor), file, monitor)
    return lay_out(open_sheet(file.path, file.sheet, monitor, file.encoding), file, monitor)


def target_tables(target: Target, visit: str | None, monitor: Monitor) -> list[Table]:
    return [
        make_table(lay_out_target(target.column, target.dosage, file, monitor), file, visit)
        for file in target.files
    ]


def block_tables(
    block: BlockSource, known: Collection[str], visit: str | None, monitor: Monitor
) -> list[Table]:
    """`known` has the participants' IDs, which help to find them in the names of images."""
    return [
        read_images(file, block, known, visit, monitor)
        if holds_images(file.path)
        else read_table(file, monitor, visit)
        for file in block.files
    ]
