import csv
import gzip
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dgapp.core.monitor import Cancelled, Monitor
from dgapp.core.notice import InputError
from dgapp.readers import files
from dgapp.readers.formats import delimited, grid
from dgapp.readers.formats.catalogue import open_sheet
from dgapp.readers.sheets.numbers import parse, read_numbers
from dgapp.reports.files.data_tables import table_csv
from tests.support import read_file, refused

CLEAN = "id,group,a,b\n007,Café,0.435,1234.5\n12,AD,2.87,-999\n"


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        file = tmp_path / "table.csv"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(file, **options)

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
    "only spaces": CLEAN.replace(",", " "),
    "aligned with spaces": "  " + CLEAN.replace(",", "    ").replace("\n", "  \n  "),
    "spaces and decimal comma": CLEAN.replace(",", " ").replace(".", ","),
    "spaces under a title": "Study of CSF markers\n" + CLEAN.replace(",", ", "),
    "gzip": gzip.compress(CLEAN.encode()),
    "a row twice": CLEAN + CLEAN.splitlines()[1],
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
    "cell", ["about 3", "#broken", "inf", "1e999", "1_000", "(2.5)", "1.2.3", "3-"]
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
        (bytes(range(256)), "not-a-table"),
        (b"%PDF-1.7\n1 0 obj\n", "not-a-table"),
        (b"<!DOCTYPE html>\n<p>Log in, please</p>\n", "not-a-table"),
        (gzip.compress(CLEAN.encode())[:-12], "damaged-file"),
        ("id\nx\n", "one-column"),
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


@pytest.mark.parametrize(
    ("module", "limit", "value", "content"),
    [
        (files, "MAX_BYTES", 10, CLEAN),
        (files, "MAX_BYTES", 1000, gzip.compress(CLEAN.encode() * 100)),
        (grid, "MAX_ROWS", 1, CLEAN),
        (grid, "MAX_COLUMNS", 3, CLEAN),
    ],
)
def test_a_file_past_a_limit_is_refused(read, monkeypatch, module, limit, value, content):
    monkeypatch.setattr(module, limit, value)
    with refused("file-too-large", "table.csv"):
        read(content)


def test_a_table_of_the_promised_size_is_read(read):
    tall = read("id,a\n" + "".join(f"s{i},{i}.5\n" for i in range(200_000)))
    assert read_numbers(tall.columns[0])[-1] == 199_999.5
    names = ",".join(f"p{j}" for j in range(20_000))
    wide = read(f"id,{names}\ns1,{names.replace('p', '')}\ns2,{names.replace('p', '-')}\n")
    assert wide.columns[-1].cells == ["19999", "-19999"]


WORDS = st.text("abé ,;|\"'\t\n", min_size=1, max_size=6).map(lambda text: f"w{text}z")


@given(
    rows=st.lists(st.tuples(WORDS, st.floats(-1e6, 1e6)), min_size=1, max_size=8),
    separator=st.sampled_from(",;\t| "),
    ending=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    mark=st.sampled_from(".,"),
)
def test_any_table_that_csv_writes_is_read_back(
    tmp_path_factory, rows, separator, ending, encoding, mark
):
    text = io.StringIO()
    quoting = csv.QUOTE_ALL if separator == " " else csv.QUOTE_MINIMAL  # as R does
    writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerow(["id", "note", "value"])
    for i, (word, number) in enumerate(rows):
        writer.writerow([f"s{i}", word, f"{number:.4f}".replace(".", mark)])
    file = tmp_path_factory.mktemp("any") / "table.txt"
    file.write_bytes(text.getvalue().encode(encoding))
    notes, values = read_file(file).columns
    assert notes.cells == [" ".join(word.split()) for word, _ in rows]
    assert read_numbers(values).tolist() == [float(f"{number:.4f}") for _, number in rows]


def test_a_quoted_note_with_line_breaks_does_not_choose_the_separator(read):
    table = read("id,note,value\n" + "".join(f's{i},"w;\n;z",1.5\n' for i in range(3)))
    assert (table.ids, table.columns[0].cells) == (["s0", "s1", "s2"], ["w; ;z"] * 3)


def test_formulas_stay_text(read):
    assert table_csv(read("id,=1+1,b\n@x,-1,+cmd\n")) == "id,'=1+1,b\n'@x,-1,'+cmd\n"


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), ("\t", "."), (";", ",")])
def test_numbers_are_exactly_what_float_reads(read, separator, mark):
    rng = np.random.default_rng(0)
    cells = [
        repr(x) for x in (rng.normal(size=2000) * 10.0 ** rng.integers(-40, 40, 2000)).tolist()
    ]
    cells += ["0." + "".join(map(str, rng.integers(0, 10, k))) for k in rng.integers(15, 40, 2000)]
    rows = "".join(f"s{i}{separator}{cell.replace('.', mark)}\n" for i, cell in enumerate(cells))
    (column,) = read(f"id{separator}a\n{rows}").columns
    assert column.values.tolist() == list(map(float, cells))


def long_table(last, separator=",", usual="0.25"):
    """The last row is beyond those that show what the columns hold."""
    rows = [("id", "a"), *((f"s{i}", usual) for i in range(100)), ("last", last)]
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (long_table("<5"), 5),
        (long_table("N/a"), np.nan),
        (long_table("1.234", ";", "0,25"), 1234),
        (long_table("1,234", "\t"), 1234),
    ],
    ids=["limit", "missing", "thousands point", "thousands comma"],
)
def test_an_unusual_cell_far_down_follows_the_same_rules(read, content, expected):
    np.testing.assert_equal(read_numbers(read(content).columns[0])[-1], expected)


@pytest.mark.parametrize("cell", ["inf", "1e200", "True", "1_0"])
def test_stray_text_far_down_is_refused_with_its_place(read, cell):
    with pytest.raises(InputError) as caught:
        table_csv(read(long_table(cell)))
    assert (caught.value.notice.place.row, caught.value.notice.place.cell) == (102, cell)


def test_a_column_of_numbers_keeps_its_spelling_where_it_is_used_as_text(read):
    content = "a,code,dose\n1,007,0.50\n2,1.10,1.0\n3,1.1,0.50\n"
    assert read(content, id="code").ids == ["007", "1.10", "1.1"]
    assert read(content, id="code", keep={"dose": "0.50"}).ids == ["007", "1.1"]


def test_a_line_break_inside_quotes_does_not_shift_the_rows(read):
    table = read('id,note,a\nx,"one\n\ntwo",0.5\n\ny,,1.5\n')
    assert (table_csv(table), table.columns[1].place(1).row) == (
        "id,note,a\nx,one two,0.5\ny,,1.5\n",
        4,
    )


@pytest.mark.parametrize("width", [20, 300])
def test_one_column_is_spelt_as_written_without_reading_all_as_text(tmp_path, monkeypatch, width):
    rows = ["id," + ",".join(f"m{j}" for j in range(width))]
    rows += (f"p{i}," + ",".join(f"{i}.{j}0" for j in range(width)) for i in range(3))
    (file := tmp_path / "table.csv").write_text("\n".join(rows))
    sheet, made, real = open_sheet(file, None, Monitor()), [], delimited._texts
    monkeypatch.setattr(delimited, "_texts", lambda series: made.append(1) or real(series))
    assert sheet.column("m7").cells == ["0.70", "1.70", "2.70"]
    assert len(made) == 1
    assert [each.cells[2] for each in sheet.columns[1:]] == [f"2.{j}0" for j in range(width)]


@pytest.mark.parametrize(
    "last", ["s,1.5,7,x,", "s,TRUE,TRUE,TRUE,", "s,<5,,,", "s,1,2,x", "* Values are in pg per mL"]
)
def test_stretches_of_rows_are_read_as_one_table(tmp_path, monkeypatch, last):
    rows = [f"s{k},{k},{k}.50,a{k}," for k in range(300)]
    text, found = "\n".join(["ID,A,B,C,", *rows, last]), []
    for cells in (10_000, 500):
        monkeypatch.setattr(delimited, "_CELLS_AT_ONCE", cells)
        (file := tmp_path / f"{cells}.csv").write_text(text)
        columns = open_sheet(file, None, Monitor()).columns
        found.append([(each.array.dtype, [*each.cells]) for each in columns])
    assert found[0] == found[1]


@pytest.mark.parametrize(
    ("last", "cell"), [("s,1,b", "b"), ("s,1,b  c ", "b c"), ("As of May", "")]
)
def test_a_long_column_of_distinct_names_is_tidied(tmp_path, monkeypatch, last, cell):
    monkeypatch.setattr(delimited, "_ROWS_AT_ONCE", 500)
    rows = [f"s{k},{k},a{k}" for k in range(1200)]
    (file := tmp_path / "table.csv").write_text("\n".join(["ID,A,B", *rows, last]))
    cells = open_sheet(file, None, Monitor()).column("B").cells
    assert cells == [*(f"a{k}" for k in range(1200)), cell]


@pytest.mark.parametrize("words", ["a", '"a,b,c"'])
def test_an_early_column_of_a_wide_table_keeps_its_spelling(tmp_path, words):
    header = ",".join(["ID", "Site", *(f"m{j}" for j in range(300))])
    rows = [",".join([f"s{k}", words, *(f"{k}.{j}0" for j in range(300))]) for k in range(3)]
    (file := tmp_path / "table.csv").write_text("\n".join([header, *rows, "As of May"]))
    assert open_sheet(file, None, Monitor()).column("m1").cells == ["0.10", "1.10", "2.10", ""]


def test_cancel_stops_the_parser(tmp_path, monkeypatch):
    (file := tmp_path / "table.csv").write_text(CLEAN)
    monitor, real, parsed = Monitor(), delimited.pd.read_csv, []

    def cancelled_in_parsing(*arguments, **keys):
        monitor.cancel()
        parsed.append(real(*arguments, **keys))

    monkeypatch.setattr(delimited.pd, "read_csv", cancelled_in_parsing)
    with pytest.raises(Cancelled):
        open_sheet(file, None, monitor)
    assert not parsed


@pytest.mark.parametrize("endings", [["\r\n"], ["\n", "\r\n"], ["\r\n"] * 79 + ["\r"]])
def test_a_long_and_wide_table_may_end_its_lines_in_any_way(tmp_path, endings, monkeypatch):
    monkeypatch.setattr(delimited, "_BYTES_AT_ONCE", 101)
    numbers = np.random.default_rng(0).integers(1000, size=(99, 250))
    lines = [",".join(["id", *(f"p{j}" for j in range(250))])]
    lines += (",".join([f"s{i}", *map("{:03}".format, row)]) for i, row in enumerate(numbers))
    file = tmp_path / "table.csv"
    file.write_bytes("".join(map(str.__add__, lines, 100 * endings)).encode())
    _, *columns = open_sheet(file, None, Monitor()).columns
    assert np.array_equal([column.values for column in columns], numbers.T)
    for j in (0, -1):
        assert columns[j].cells == [f"{number:03}" for number in numbers[:, j]]
