"""Files as people save them give the clean file's result, or a message."""

import io
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import WaryError
from app.tabular import blanks, files, read_table, text, workbooks
from app.tabular.safe_csv import write_rows

REQUIRED = ["participant", "top_safe", "position"]
CLEAN = "participant,top_safe,position\n007,1,0.25\nJosé,0,0.5\n"
ROWS = [["participant", "top_safe", "position"], ["007", 1, 0.25], ["José", 0, 0.5]]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


SAVED = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows line ends": CLEAN.replace("\n", "\r\n").encode(),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ",").encode(),
    "separator line": f"sep=;\n{CLEAN.replace(',', ';')}".encode(),
    "letter case and spaces": " Participant , Top Safe ,POSITION\n007 , 1, 0.25\n José,0 ,.5\n".encode(),
    "title and blank rows": ("Study 1, wave 2, all sites\n,,\n\n" + CLEAN.replace("\n", "\n\n,,\n")).encode(),
    "pasted with its Markdown fence": f"```csv\n{CLEAN}```\n".encode(),
    "trailing delimiters": CLEAN.replace("\n", ",,\n").encode(),
    "a late row with trailing delimiters": CLEAN.replace("José,0,0.5", "\n" * 60 + "José,0,0.5,,,").encode(),
    "write.csv": '"",participant,top_safe,position\n"1","007",TRUE,0.25\n"2","José",FALSE,0.5\n'.encode(),
    "write.table": 'participant\ttop_safe\tposition\n"1"\t"007"\t1\t0.25\n"2"\t"José"\t0\t0.5\n'.encode(),
    "Qualtrics": CLEAN.replace(
        "\n", '\nWho?,"Safe,\nor not?",Where?\n"{""ImportId"":""Q1""}",{},{}\n', 1
    ).encode(),
    "workbook": workbook(Data=ROWS),
    "workbook with a title and notes": workbook(Notes=[["Collected in May"]], Data=[["Study 1"], [], *ROWS]),
    "Qualtrics workbook": workbook(
        Data=[
            ["StartDate", *ROWS[0]],
            ["Start Date", "Who?", "Safe?", "Where?"],
            *([1, *row] for row in ROWS[1:]),
        ]
    ),
    "DataFrame": pd.DataFrame(ROWS[1:], columns=ROWS[0]).set_index("participant"),
}


@pytest.mark.parametrize("form", SAVED)
def test_each_way_of_saving_gives_the_same_values(form):
    table = read_table(SAVED[form], REQUIRED)
    assert table.text("participant").tolist() == ["007", "José"]
    assert table.flags("top_safe").tolist() == [1, 0]
    assert table.numbers("position", 0, 1).tolist() == [0.25, 0.5]
    assert bool(table.notes) == ("Qualtrics" in form or "notes" in form)


def zipped():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("data.csv", CLEAN)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"participant,top_safe,position\n\n", "no rows under its column names"),
        (
            b"id,top_safe,position\n1,1,1\n",
            "no column “participant”. Its columns are: id, top_safe, position",
        ),
        (b"participant,top_safe,position,Position\n1,1,1,0\n", "more than one column called “position”"),
        (CLEAN.encode() + b"a,1,0,5\n", "row 4: there are more values than column names"),
        (
            CLEAN.encode() + b"a,1,0.5\n" * 100 + b"a,1,0,5\n",
            "row 104: there are more values than column names",
        ),
        (CLEAN.encode() + b'"a,1,0.5\nb,1,0.5\n', "row 4: a quotation mark is never closed"),
        (CLEAN.encode("cp1252"), "line 3: this is not text in the UTF-8 encoding. Save it as CSV UTF-8"),
        (b"ID\x00\x00\x01", "binary data"),
        (b'{"k0": {"y": 0}' + b', "k": 1' * 6000 + b"}", "is JSON, not a table"),
        (b'\xef\xbb\xbf\n[\n  {"participant": 1}\n]', "is JSON, not a table"),
        (b"<!DOCTYPE html>\n<html>", "is a web page"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old Excel file"),
        (b"$FL2@(#) IBM SPSS", "is an SPSS file"),
        (workbook(Data=ROWS)[:900], "not a workbook"),
        (zipped(), "Unpack it"),
        (workbook(May=ROWS, June=ROWS), r"several sheets \(May, June\)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_is_refused_with_its_cause(data, message):
    with pytest.raises(WaryError, match=message):
        read_table(data, REQUIRED)


@pytest.mark.parametrize(
    ("module", "limit", "form"),
    [
        (files, "MAX_BYTES", "clean"),
        (text, "MAX_COLUMNS", "clean"),
        (text, "MAX_CELLS", "clean"),
        (workbooks, "MAX_WORKBOOK_CELLS", "workbook"),
        (workbooks, "MAX_WORKBOOK_BYTES", "workbook"),
    ],
)
def test_limits_are_enforced(monkeypatch, module, limit, form):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(WaryError, match="limit"):
        read_table(SAVED[form])


WIDE = ",".join(f"c{number}" for number in range(4_900))


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n"])
def test_blank_lines_under_a_wide_header_take_no_memory(end):
    tracemalloc.start()
    table = read_table(f"{WIDE}\n{end * 40_000}1,2\n".encode())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (table.rows.tolist(), table.text("c1").tolist()) == ([40_002], ["2"])
    assert peak < 50_000_000


def test_a_small_file_cannot_be_padded_into_a_large_table(tmp_path):
    with pytest.raises(WaryError, match="limit"):
        read_table((WIDE + "\n1" * 40_000).encode())
    (tmp_path / "wide.csv").write_text(WIDE + "\n1")
    (tmp_path / "long.csv").write_text("x" + "\n1" * 40_000)
    with pytest.raises(WaryError, match=r"Together, .* limit"):
        read_table(tmp_path)


def test_an_spss_file_keeps_its_codes_and_its_missing_values(tmp_path, monkeypatch):
    path = tmp_path / "answers.sav"
    frame = pd.DataFrame({"participant": [7.0, 12.0], "item": [3.0, -99.0], "sex": [2.0, 1.0]})
    labels = {"item": {3: "Often"}, "sex": {1: "Male", 2: "Female"}}
    measures = {"item": "ordinal", "sex": "nominal"}
    pyreadstat.write_sav(
        frame, path, missing_ranges={"item": [-99]}, variable_value_labels=labels, variable_measure=measures
    )
    table = read_table(path, ["participant"])
    assert table.frame.to_numpy().tolist() == [["7", "3", "2"], ["12", "", "1"]]
    assert table.labels == {"sex": {"1": "Male", "2": "Female"}}
    monkeypatch.setattr(workbooks, "MAX_SPSS_CELLS", 5)
    with pytest.raises(WaryError, match="limit"):
        read_table(path)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(WaryError, match="not an SPSS file that Wary can read"):
        read_table(path)


def test_the_users_names_win_over_ours_and_over_aliases():
    data = b"participant,subjID,Code\nwrong,also wrong,right\n"
    aliases = {"participant": ["subjID"]}
    assert read_table(data, columns={"participant": "code"}, aliases=aliases).text("participant") == ["right"]
    assert read_table(b"subjID,x\nright,1\n", aliases=aliases).text("participant") == ["right"]
    with pytest.raises(WaryError, match=r"no column “id”.*participant, subjID, Code"):
        read_table(data, columns={"participant": "id"})


def test_a_folder_names_people_after_their_files(tmp_path):
    (tmp_path / "sub-02" / "func").mkdir(parents=True)
    (tmp_path / "007.csv").write_text("x\n1\n2\n")
    (tmp_path / "sub-02" / "func" / "sub-02_task-x_events.tsv").write_text("y\tx\n0\t3\n0\tfour\n")
    (tmp_path / "~$007.xlsx").write_text("Excel's lock file")
    (tmp_path / "protocol.pdf").write_text("")
    table = read_table(tmp_path, ["x"])
    assert table.text("participant").tolist() == ["007", "007", "sub-02", "sub-02"]
    assert table.notes[1] == "Files not read (not a table): 1: protocol.pdf."
    with pytest.raises(WaryError, match=r"sub-02_task-x_events.tsv, row 3: x is “four”"):
        table.numbers("x")
    assert read_table(tmp_path, ["y"]).unread["007.csv"] == "no column y"


def test_numeric_ids_do_not_gain_a_decimal_point():
    frame = pd.DataFrame({"participant": [7.0, 12.0], "x": [np.nan, 1e-7]})
    table = read_table(frame)
    assert table.text("participant").tolist() == ["7", "12"]
    np.testing.assert_array_equal(table.numbers("x", missing=True), frame.x)


IDS = st.text('=+-@,;"|\n ab01é字NA', min_size=1, max_size=8).map(str.strip).filter(bool)


@given(st.lists(st.tuples(IDS, st.floats(allow_nan=False, allow_infinity=False)), min_size=1, max_size=5))
def test_what_wary_writes_is_read_back(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    write_rows(path, [("participant", "x"), *rows])
    table = read_table(path, ["participant", "x"])
    assert list(zip(table.text("participant"), table.numbers("x"), strict=True)) == rows


def test_a_sheet_to_fill_in_can_hold_text_pasted_from_word():
    book = blanks.sheet([("item", "text", "note"), ("1", "Line\vbreak", "")], "xlsx", "Wording", (9, 9, 9))
    assert list(read_table(book).text("text")) == ["Line break"]
