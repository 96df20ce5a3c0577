"""Tell what kind of table a file is, by what it holds and not by its name."""

import hashlib
import locale
from dataclasses import replace
from pathlib import Path

from dgapp.core.monitor import Monitor
from dgapp.core.notice import InputError, Place
from dgapp.readers.files import Memo, is_folder, read_bytes
from dgapp.readers.formats import freesurfer, spss, workbook
from dgapp.readers.formats.delimited import read_delimited
from dgapp.readers.genotypes.genetics_file import holds_only_genotypes
from dgapp.readers.images.series import is_image
from dgapp.readers.sheet import Sheet
from dgapp.readers.text import decode

_CHOOSE = "Choose a CSV, TSV or text table, an Excel workbook or an SPSS file."
_OTHER_KINDS = {
    b"%PDF": "a PDF document",
    b"PAR1": "a Parquet file",
    b"{\\rtf": "a text document",
    b"<!doctype html": "a web page",
    b"<!DOCTYPE html": "a web page",
    b"<html": "a web page",
    b"<?xml": "an XML document",
    b"##fileformat=VCF": "a VCF file, which can only be the target",
}
_sheets: Memo[Sheet] = Memo(48)


def open_sheet(
    file: Path, title: str | None, monitor: Monitor, encoding: str | None = None
) -> Sheet:
    if stats := freesurfer.stats_files(file):
        return freesurfer.read_subjects(file, stats, title, monitor)
    if is_folder(file):
        raise _not_a_table(file, "a folder, with no FreeSurfer .stats files in it")
    if is_image(file):
        raise _not_a_table(file, "an image, which can only give a block of measures")
    if holds_only_genotypes(file):
        raise _not_a_table(file, "a file of genotypes, which can only be the target")
    content = read_bytes(file)
    key = file, title, encoding, locale.getencoding(), hashlib.sha256(content).digest()
    return _sheets.get(key, lambda: _read(file, content, title, encoding, monitor))


def _read(
    file: Path, content: bytes, title: str | None, encoding: str | None, monitor: Monitor
) -> Sheet:
    if content.startswith(workbook.SIGNATURES):
        return workbook.read_workbook(file, content, title, monitor)
    if content.startswith(spss.SIGNATURES):
        return spss.read_spss(file, content, monitor)
    for signature, kind in _OTHER_KINDS.items():
        if content.startswith(signature):
            raise _not_a_table(file, kind)
    text, page = decode(file, content, encoding)
    if text is None:
        raise _not_a_table(file, "binary data of a kind that dgapp does not read")
    return replace(read_delimited(file, text, monitor), code_pages=(page,) if page else ())


def _not_a_table(file: Path, kind: str) -> InputError:
    return InputError("not-a-table", f"This is not a table: it is {kind}.", _CHOOSE, Place(file))
