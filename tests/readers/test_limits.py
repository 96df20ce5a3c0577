"""Small files that claim or unpack to enormous sizes, given to the command line.

Linux caps its memory here, so a limit that comes too late ends in status 1 or a crash.
"""

import gzip
import hashlib
import io
import os
import shutil
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import nibabel as nib
import numpy as np
import openpyxl
import pytest

from dgapp.core.resources import RESOURCES
from tests.images import AFFINE, ramp, save
from tests.support import Files

SAMPLES = RESOURCES / "self_test"
MAIN = """
import sys
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_DATA, (800_000_000, 800_000_000))
from dgapp.cli import main
sys.exit(main())
"""


def dgapp(*arguments):
    command = [sys.executable, "-c", MAIN, *map(str, arguments)]
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each would reserve memory
    return subprocess.run(command, capture_output=True, env=one_thread, text=True, errors="replace")


def assert_refused(words, *arguments):
    done = dgapp(*arguments)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert words in done.stderr


def rezipped(source, target, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return target


@pytest.mark.parametrize("far", ["XFD1048576", "AX1048576", "XFD5000"])
def test_an_xlsx_table_is_read_despite_a_far_cell(tmp_path, far):
    book = openpyxl.Workbook()
    book.create_sheet("Notes")["B2"] = "Made by the lab"
    for row in ([], ["id", None, *(f"m{j}" for j in range(30))], [], ["a", None, *range(30)]):
        book.active.append(row)
    book.active["E9"].number_format = "0.0"  # a cell with a style and no value
    book.active[far] = "x"
    book.save(tmp_path / "a.xlsx")
    done = dgapp("table", tmp_path / "a.xlsx")
    names, values = (line.split(",")[:31] for line in done.stdout.splitlines())
    assert dict(zip(names, values, strict=True)) == {"id": "a"} | {
        f"m{j}": str(j) for j in range(30)
    }
    assert f"row {book.active[far].row}" in done.stderr


@pytest.mark.parametrize(
    "rows",
    [
        '<table:table-row table:number-rows-repeated="1000000"><table:table-cell/>'
        '</table:table-row><table:table-row><table:table-cell table:number-columns-repeated="90"/>'
        '<table:table-cell office:value-type="float" office:value="1"/></table:table-row>',
        '<table:table-row table:number-rows-repeated="1000000"><table:table-cell office:value="1" '
        'table:number-columns-repeated="90" office:value-type="float"/></table:table-row>',
    ],
    ids=["far cell", "repeated cell"],
)
def test_an_enormous_ods_sheet_is_refused(tmp_path, rows):
    end = b"</table:table>"
    file = rezipped(
        SAMPLES / "table.ods", tmp_path / "a.ods", lambda _, b: b.replace(end, rows.encode() + end)
    )
    assert_refused("very far from its table", "table", file)


def xls_with_far_cell(folder, column):
    content = bytearray((SAMPLES / "table.xls").read_bytes())
    cell = content.rindex(b"\xfd\x00\x0a\x00")  # the last text cell, then its row and column
    struct.pack_into("<HH", content, cell + 4, 65_535, column)
    (folder / "a.xls").write_bytes(content)
    return folder / "a.xls"


def test_an_xls_table_is_read_despite_a_cell_in_its_last_row(tmp_path):
    done = dgapp("table", xls_with_far_cell(tmp_path, 25))
    assert (done.returncode, "simulated-3" in done.stdout) == (0, True)
    assert "65536" in done.stderr


@pytest.mark.parametrize("column", [255, 1_400])
def test_an_enormous_xls_sheet_is_refused(tmp_path, column):
    assert_refused("very far from its table", "table", xls_with_far_cell(tmp_path, column))


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("calls.vcf", b"##fileformat=VCFv4.2\n"),
        ("text.ped", b""),
        ("text.map", b""),
        ("binary.bim", b""),
        ("binary.fam", b""),
        ("counts.raw", b"FID IID "),
    ],
)
def test_an_endless_line_of_genotypes_is_refused(tmp_path, name, start):
    file = Path(shutil.copytree(SAMPLES, tmp_path / "copy"), name)
    file.write_bytes(gzip.compress(start) + gzip.compress(b"AC\t" * 10**6) * 1_000)
    assert_refused("100 MB in one line", "table", file)
    with file.open("wb") as plain:
        plain.truncate(101_000_000)
    assert_refused("100 MB in one line", "table", file)


@pytest.mark.parametrize(
    ("name", "start", "words"),
    [
        ("calls.vcf", b"#CHROM\t", "2,000,000 people"),
        ("text.ped", b"", "fields"),
        ("table.csv", b"", "characters in one line"),
    ],
)
def test_a_line_of_millions_of_fields_is_refused(tmp_path, name, start, words):
    file = Path(shutil.copytree(SAMPLES, tmp_path / "copy"), name)
    file.write_bytes(gzip.compress(start) + gzip.compress(b"AC\t" * 10**6) * 30)
    assert_refused(words, "table", file)


def false_image(file, shape):
    """Its header claims this shape, in front of a few voxels."""
    kind = {".hdr": nib.Spm2AnalyzeImage, ".mgh": nib.MGHImage}.get(file.suffix, nib.Nifti1Image)
    nib.save(kind(ramp().astype("f4" if kind is nib.MGHImage else "f8"), AFFINE), file)
    with nib.openers.Opener(file) as stream:
        content = bytearray(stream.read())
    struct.pack_into(
        *((">3i", content, 4) if kind is nib.MGHImage else ("=3h", content, 42)), *shape
    )
    file.write_bytes(gzip.compress(content) if file.suffix == ".gz" else content)
    return file


@pytest.mark.parametrize(
    ("name", "shape", "words"),
    [
        ("a.nii", (530, 530, 530), "cut short"),
        ("a.nii.gz", (530, 530, 530), "cut short"),
        ("a.hdr", (530, 530, 530), "cut short"),
        ("a.mgh", (530, 530, 530), "not a NIfTI or Analyze"),
        ("a.nii", (32_000, 32_000, 32_000), "150 million voxels"),
        ("a.nii", (-530, -530, 530), "three-dimensional"),
    ],
)
def test_a_scan_with_a_false_size_is_refused(tmp_path, name, shape, words):
    assert_refused(words, "extract", "--atlas", "aal90", false_image(tmp_path / name, shape))


def test_a_mask_or_an_atlas_with_a_false_size_is_refused(tmp_path):
    bad, scan = false_image(tmp_path / "a.nii", (530, 530, 530)), save(tmp_path / "b.nii", ramp())
    assert_refused("cut short", "extract", "--atlas", "aal90", "--reference-mask", bad, scan)
    assert_refused("cut short", "extract", "--atlas", bad, "--labels", SAMPLES / "table.csv", scan)


def test_an_image_with_a_false_extension_is_refused(tmp_path):
    content = bytearray(save(tmp_path / "a.nii", ramp()).read_bytes())
    struct.pack_into("=f", content, 108, 2.1e9)  # where the voxels begin
    struct.pack_into("=3i", content, 348, 1, 2_000_000_000, 4)  # an extension, its size and kind
    (tmp_path / "a.nii").write_bytes(content)
    assert_refused("cut short", "extract", "--atlas", "aal90", tmp_path / "a.nii")


@pytest.mark.parametrize(("rows", "words"), [(10**8, "rows"), (9_999_999, "damaged")])
def test_an_spss_file_with_a_false_number_of_rows_is_refused(tmp_path, rows, words):
    content = bytearray((SAMPLES / "table.sav").read_bytes())
    struct.pack_into("<i", content, 80, rows)
    (tmp_path / "a.sav").write_bytes(content)
    assert_refused(words, "table", tmp_path / "a.sav")


def false_array(shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(content := io.BytesIO(), header)
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [false_array((10**6, 10**6)), false_array((0, 10**30)), false_array((1,)).replace(b"}", b"(")],
    ids=["huge shape", "impossible shape", "open bracket"],
)
def test_a_project_with_a_false_array_is_refused(tmp_path, content):
    name = f"arrays/{hashlib.sha256(content).hexdigest()[:32]}.npy"
    with zipfile.ZipFile(file := tmp_path / "a.dgproj", "w") as archive:
        archive.writestr("manifest.json", '{"content": "dgapp project", "format": 1}')
        archive.writestr("project.json", f'{{"$array": "{name}"}}')
        archive.writestr(name, content)
    assert_refused("damaged", "apply", file, SAMPLES / "dgmm.toml", "--out", tmp_path / "out")


@pytest.mark.parametrize(
    ("member", "content"),
    [
        (".npy", false_array((1,)) + bytes(8)),
        ("project.json", b"[" * 100_000),
        ("manifest.json", b"[" * 100_000),
    ],
    ids=["another array", "deep project", "deep manifest"],
)
def test_a_project_with_a_false_member_is_refused(tmp_path, member, content):
    source = Path(__file__).parents[1] / "project/format_1/dgmm.dgproj"
    file = rezipped(source, tmp_path / "a.dgproj", lambda n, b: content if member in n else b)
    assert_refused("damaged", "apply", file, SAMPLES / "dgmm.toml", "--out", tmp_path / "out")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("columns = " + "[" * 100_000, "nested too deeply"),
        ("a." * 100_000 + "a = 1", "nested too deeply"),
        ("id = " + "1" * 5_000, "not valid TOML"),
        ("#" * 11_000_000, "10 MB"),
        (r'samples = "a\u0000.csv"', "path"),
        (f'samples = "{"a" * 300}.csv"', "aaa"),
        (f'samples = "{"a/" * 50_000}.csv"', "path"),
    ],
    ids=["deep list", "deep key", "long number", "long file", "NUL", "long name", "long path"],
)
def test_an_absurd_study_file_is_refused(tmp_path, line, words):
    assert_refused(words, "table", Files(tmp_path).write(vbm=line))


@pytest.mark.parametrize("suffix", [".csv", ".nii", ".bed", ".toml"])
def test_too_long_a_name_is_refused(tmp_path, suffix):
    command = ["extract", "--atlas", "aal90"] if suffix == ".nii" else ["table"]
    assert_refused("aaa", *command, tmp_path / ("a" * 300 + suffix))
