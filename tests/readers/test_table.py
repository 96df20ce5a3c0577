import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dgapp.core.notice import InputError
from dgapp.readers import delimited
from dgapp.readers.numbers import parse, read_numbers
from dgapp.readers.table import read_table
from dgapp.readers.target import read_target
from dgapp.reports.exports import table_csv

CLEAN = "id,group,a,b\n007,Café,0.435,1234.5\n12,AD,2.87,-999\n"


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        file = tmp_path / "table.csv"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(file, **options)

    return read


SAVED = {
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal comma": CLEAN.replace(",", ";").replace(".", ","),
    "decimal comma in quotes": 'id,group,a,b\n007,Café,"0,435","1234,5"\n12,AD,"2,87",-999\n',
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "thousands points": "id;group;a;b\n007;Café;0,435;1.234,5\n12;AD;2,87;-999\n",
    "thousands spaces": "id;group;a;b\n007;Café;0,435;1\u00a0234,5\n12;AD;2,87;-999\n",
    "typographic minus": CLEAN.replace("-", "−"),
    "exponent": CLEAN.replace("0.435", "4.35E-01"),
    "spaces": CLEAN.replace(",", " , "),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "separate accents": CLEAN.replace("é", "e\u0301"),
    "title": "Baseline, final; v2\n\n" + CLEAN,
    "export details": "Exported,2024-01-02,,\nBy,lab,,\n" + CLEAN,
    "group names above": ",,MRI,MRI\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": CLEAN.replace("\n", "\n,,,\n  \n"),
    "trailing columns": CLEAN.replace("\n", ",,\n"),
    "units row": CLEAN.replace("b\n", "b\n,,mm,ml\n"),
    "totals row": CLEAN + "Total,,3.3,235.5\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_resaved_table_reads_like_the_clean_one(read, form):
    assert table_csv(read(SAVED[form])) == CLEAN


@pytest.mark.parametrize("header", ['"",a,b', "a,b", "code,a,b"])
def test_a_first_column_of_names_is_the_id(read, header):
    assert table_csv(read(f"{header}\ns1,1,2\ns2,3,4\n")) == "id,a,b\ns1,1,2\ns2,3,4\n"


def test_rid_is_preferred_to_the_record_number(read):
    assert read("ID,RID,a\n1,20,5\n2,30,6\n").ids == ["20", "30"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("id;a\nx;2,451\ny;3,012\n", [2.451, 3.012]),
        ("id;a\nx;2.451\ny;3.012\n", [2.451, 3.012]),
        ("id;a;b\nx;2.451;0,5\ny;987;1\n", [2451, 987]),
        ('id,a,b\nx,"2,451",0.5\ny,987,1\n', [2451, 987]),
        ('id,a,APOE\nx,2.451,"3,4"\ny,3,"3,3"\n', [2.451, 3]),
        ("id,a\nx,>1700\ny,< 200\n", [1700, 200]),
        ("id,a\nx,n/a\ny,NaN\n", [np.nan, np.nan]),
    ],
)
def test_numbers_are_read_in_the_light_of_their_file(read, content, expected):
    np.testing.assert_array_equal(read_numbers(read(content).columns[0]), expected)


@pytest.mark.parametrize("content", ["id;a\nx;1.234\ny;987\n", "id\ta\nx\t1,234\ny\t2,345\n"])
def test_an_ambiguous_number_is_refused_until_the_mark_is_stated(read, content):
    with pytest.raises(InputError, match="decimal mark") as caught:
        read_numbers(read(content).columns[0])
    assert caught.value.notice.place.row == 2
    assert {read_numbers(read(content, decimal=mark).columns[0])[0] for mark in ".,"} == {
        1.234,
        1234,
    }


@given(st.floats(-1e9, 1e9), st.integers(0, 6), st.booleans(), st.sampled_from(".,"))
def test_any_formatted_number_is_read_back(value, decimals, grouped, mark):
    text = f"{value:{',' * grouped}.{decimals}f}"
    written = text.translate(str.maketrans(".,", ",.")) if mark == "," else text
    assert parse(written, mark) == float(text.replace(",", ""))


@pytest.mark.parametrize(
    "cell", ["about 3", "#DIV/0!", "inf", "1e999", "1_000", "(2.5)", "1.2.3", "3-"]
)
def test_stray_text_is_refused_by_row_and_column(read, cell):
    content = f"id,a\nx,1\n\ny,{cell}\nz,2\n"
    with pytest.raises(InputError) as caught:
        table_csv(read(content))
    notice = caught.value.notice
    assert (notice.code, notice.place.row, notice.place.column) == ("not-a-number", 4, "a")
    assert cell in notice.private_text
    assert cell not in notice.text
    assert table_csv(read(content, missing=[cell])) == "id,a\nx,1\ny,\nz,2\n"


@pytest.mark.parametrize(
    ("content", "code"),
    [
        ("", "empty-file"),
        ("id,a\n", "empty-file"),
        (b"PK\x03\x04\x14\x00\x00\x00", "not-a-table"),
        ("id a\nx 1\n", "one-column"),
        ("id,a,b\nx,1,2\ny,1", "ragged-row"),
        ("id,a,b\nx,1,5,2\ny,1,2\n", "ragged-row"),
        ("id,a,b\nx,1,5,2\ny,1,2,3\n", "ragged-row"),
        ('id,a,b\nx,"1,2\ny,1,2\n', "broken-row"),
        ('id,a,b\nx,1,"two\ny,1,2\nz,1,2\n', "broken-row"),
        ("n,a\n1,5\n2,6\n", "no-id-column"),
        ("s1,0.5\ns2,0.6\ns3,0.7\n", "no-id-column"),
        ("id,a\nx,1\nx ,2\n", "repeated-id"),
    ],
)
def test_a_broken_file_is_refused_by_name(read, content, code):
    with pytest.raises(InputError, match=r"table\.csv") as caught:
        read(content)
    assert caught.value.notice.code == code


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(delimited, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="larger"):
        read(CLEAN)


def test_formulas_stay_text(read):
    assert table_csv(read("id,=1+1,b\n@x,-1,+cmd\n")) == "id,'=1+1,b\n'@x,-1,'+cmd\n"


@pytest.mark.parametrize("name", ["APOE", "gene"])
@pytest.mark.parametrize(
    "cells",
    [
        "E3E3 E3E4 E4E4 E2E4",
        "3/3 3/4 4/4 2/4",
        "e3/e3 e4/e3 E4/E4 e4/e2",
        "ε3/ε3 ε3/ε4 ε4/ε4 ε2/ε4",
        "33 34 44 24",
        "33.0 43.0 44.0 24.0",
        "3.3 3.4 4.4 2.4",
        "3,3 3,4 4,4 2,4",
        "APOE3/3 APOE3/4 APOE4/4 APOE2/4",
        "0 1 2 1",
    ],
)
def test_apoe_spellings_give_the_e4_count(read, name, cells):
    rows = "".join(f"s{i};{cell}\n" for i, cell in enumerate([*cells.split(), "NA"]))
    column = read(f"id;{name}\n{rows}").columns[0]
    np.testing.assert_array_equal(read_target(column), [0, 1, 2, 1, np.nan])


@pytest.mark.parametrize(
    ("name", "cells", "code"),
    [
        ("APOE", "03-Mar 04-Mar 04-Apr", "genotype-is-date"),
        ("APOE", "3/3 3/4 2024-04-04", "genotype-is-date"),
        ("APOE", "45354 45355 45386", "not-an-allele-count"),
        ("APOE", "33 34 99", "not-a-genotype"),
        ("APOE", "E3E3 E3E4 E3", "not-a-genotype"),
        ("APGEN1", "2 3 4", "not-an-allele-count"),
        ("NACCAPOE", "1 2 4 9", "not-an-allele-count"),
        ("snp", "0 1 2 -9", "not-an-allele-count"),
        ("snp", "0 1 2 -1", "not-an-allele-count"),
        ("snp", "C/T T/T C/C", "target-not-numeric"),
    ],
)
def test_what_is_no_genotype_is_refused(read, name, cells, code):
    rows = "".join(f"s{i},{cell}\n" for i, cell in enumerate(cells.split()))
    with pytest.raises(InputError) as caught:
        read_target(read(f"id,{name}\n{rows}").columns[0])
    assert caught.value.notice.code == code


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("age", [22, 23, 24]),
        ("score", [21, 33, 34]),
        ("APOE", [3.31, 3.4, 5.12]),
        ("APOE_plasma", [2.1, 2.2, 2.3, 2.4, 3.1, 3.2, 3.3, 3.4, 3.7, 4.1, 4.2, 4.9]),
    ],
)
def test_other_numbers_stay_numbers(read, name, values):
    rows = "".join(f"s{i},{value}\n" for i, value in enumerate(values))
    assert read_target(read(f"id,{name}\n{rows}").columns[0]).tolist() == values


def test_the_pearl_table(reference_data):
    table = read_table(reference_data / "pearl_neuro" / "participants.tsv")
    (column,) = (column for column in table.columns if column.name == "APOE_haplotype")
    assert np.bincount(read_target(column).astype(int)).tolist() == [141, 49, 2]
