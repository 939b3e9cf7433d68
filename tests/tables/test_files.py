import csv
import datetime
import gzip
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairnb.messages import InputError
from fairnb.tables import limits, read_table, write_csv

WANTED = {"user": ["user_id"], "title": ["film"], "rating": []}
ROWS = [["007", "Amélie", 4.5], ["NA", "1984", 3.0], ["NA", 'Say "Hi", Joe’s', 1.0]]
CLEAN = 'user,title,rating\n007,Amélie,4.5\nNA,1984,3\nNA,"Say ""Hi"", Joe’s",1\n'
SEMICOLONS = 'user;title;rating\n007;Amélie;4,5\nNA;1984;3\nNA;"Say ""Hi"", Joe’s";1\n'
TABS = 'user\ttitle\trating\n007\tAmélie\t4.5\nNA\t1984\t3\nNA\tSay "Hi", Joe’s\t1'
RECORDS = [dict(zip(WANTED, row, strict=True)) for row in ROWS]
SAVED = {
    "clean": CLEAN.encode(),
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac line ends": CLEAN.replace("\n", "\r").encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "european excel": ("sep=;\n" + SEMICOLONS).encode("cp1252"),
    "unquoted tabs": TABS.encode(),
    "other header": CLEAN.replace("user,title,rating", " User ID ,FILM,Rating (1-5)").encode(),
    "title rows": ("Ratings, March\nuser,all of them\n\n" + CLEAN).encode(),
    "empty and total rows": (CLEAN.replace("3\n", "3\n,,\n \n") + "Total,,8.5\n\n").encode(),
    "trailing separators": CLEAN.replace("\n", ",\n").encode(),
    "spaces after separators": CLEAN.replace(",t", ", t").replace('NA,"', 'NA, "').encode(),
    "two exports joined": CLEAN.replace("3\n", "3\n\ufeffuser,title,rating\n").encode(),
    "gzip": gzip.compress(CLEAN.encode()),
    "json lines": "\n".join(map(json.dumps, RECORDS)).encode(),
    "json array": json.dumps(RECORDS, indent=1).encode("utf-16"),
    "rows under their ids": pd.DataFrame(RECORDS).to_json(orient="index").encode(),
    "columns of numbered cells": pd.DataFrame(RECORDS).to_json().encode(),
    "parquet": pd.DataFrame(RECORDS).to_parquet(),
}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "mine.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, WANTED, required=["user", "title"], **options)

    return read


def values(table):
    columns = (table.ids("user"), table.text("title"), table.numbers("rating"))
    return [list(row) for row in zip(*columns, strict=True)]


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, way):
    assert values(read(SAVED[way])) == ROWS


def test_a_workbook_reads_as_it_looks(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on this export"])
    sheet = book.create_sheet("Data")
    for row in (["Ratings"], [], [*WANTED, "time"], [7, "Amélie", 4.5], ["NA", 1984, 3], ROWS[2]):
        sheet.append(row)
    sheet["A4"].number_format, sheet["D4"] = "000", datetime.datetime(2021, 3, 4, 5, 6)
    book.save(tmp_path / "mine.xlsx")
    table = read_table(tmp_path / "mine.xlsx", WANTED | {"time": []}, required=["user"])
    assert values(table) == ROWS
    assert table.times("time")[4] == pd.Timestamp("2021-03-04 05:06")
    assert "Sheets other than 'Data', not read: 1." in table.notes


def test_skipped_rows_are_counted_and_rows_keep_their_numbers(read):
    table = read('Export\nuser,title\n1,"Two\nlines"\n\n2,B\n')
    assert table.rows["title"].to_dict() == {3: "Two\nlines", 5: "B"}
    assert table.notes == ("Rows above the header, skipped: 1.", "Empty rows, skipped: 1.")


def test_a_named_column_wins_over_the_usual_one_and_can_be_left_unread(read):
    table = read("user,Who,title,rating\n1,a,X,bad\n", columns={"user": "who", "rating": ""})
    assert table.rows.to_dict("records") == [{"user": "a", "title": "X"}]
    assert table.unused == ("user", "rating")


def test_cells_of_several_lines_with_semicolons_do_not_change_the_separator(tmp_path):
    frame = pd.DataFrame({"id": ["1", "2"], "cv": ["Work\na; b\nc; d\ne; f"] * 2})
    write_csv(frame, tmp_path / "people.csv")
    assert read_table(tmp_path / "people.csv").rows.to_dict("list") == frame.to_dict("list")


def test_a_tab_separated_title_may_begin_with_a_quote(read):
    assert read('user\ttitle\n1\t"Weird Al" Live\n').rows["title"][2] == '"Weird Al" Live'


def test_json_rows_may_differ_in_their_keys_and_hold_half_an_emoji(read):
    table = read('{"user": 1, "title": "A\\ud83d"}\n{"User": 2, "title": null, "rating": 4}\n')
    assert table.rows.to_numpy().tolist() == [["1", "A\ufffd", ""], ["2", "", "4"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "mine.csv is empty"),
        ("user,title\n", "no rows"),
        ("uid2,film\n1,A\n", r"no user column \(found: uid2, film\). Name it with --column user="),
        ("user,title,Title\n1,A,B\n", "more than one title column"),
        ("user,title\n1,A\n2,Good Night, and Good Luck\n", "row 3: 3 cells where 2"),
        ("user,title,rating\n1,A,4\n2,B", "row 3: 2 cells where 3"),
        ('user,title\n1,"A\n2,B\n', "row 2: a quote is never closed"),
        ('user\ttitle\n1\t"A\nB"\n2\t"C\nD', "row 3: a quote is never closed"),
        ('{"user": 1, "title": "A"}\n{"user": 2', "line 2: not valid JSON"),
        (b"PAR1 cut short", "as Parquet"),
        (b"PK\x03\x04 cut short", "as an xlsx workbook"),
        (b"\xd0\xcf\x11\xe0", "Save it as xlsx or CSV"),
        pytest.param(gzip.compress(CLEAN.encode())[:-12], "Cannot unpack", id="gzip cut short"),
    ],
)
def test_a_broken_file_is_refused_with_its_row_and_a_mend(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_bad_cell_is_named_by_file_row_and_column(read):
    with pytest.raises(InputError, match="mine.csv, row 4: 'good' in column 'Rating' is not a num"):
        read("user,title,Rating\n1,A,4\n\n1,B,good\n").numbers("rating")


def test_ids_that_a_spreadsheet_rounded_are_refused(read):
    with pytest.raises(InputError, match="row 2.*rounded"):
        read("user,title\n7.65612E+16,A\n").ids("user")


@pytest.mark.parametrize(
    ("columns", "message"),
    [({"usr": "a"}, "Did you mean 'user'"), ({"rating": "a"}, "no column 'a'")],
)
def test_a_column_choice_that_fits_nothing_is_refused(read, columns, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN, columns=columns)


@pytest.mark.parametrize(
    ("limit", "way"),
    [
        ("FILE_BYTES", "clean"),
        ("UNPACKED_BYTES", "gzip"),
        ("WHOLE_FILE_BYTES", "json array"),
        ("CELL_CHARACTERS", "json lines"),
    ],
)
def test_input_past_a_limit_is_refused(read, monkeypatch, limit, way):
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(InputError, match="than the limit"):
        read(SAVED[way])


def test_a_reply_may_be_as_long_as_the_limit_and_no_longer(read):
    assert len(read("user,title\n1," + "x" * limits.CELL_CHARACTERS)) == 1
    with pytest.raises(InputError, match="row 2.*1,000,000 characters"):
        read("user,title\n1," + "x" * (limits.CELL_CHARACTERS + 1))


@given(st.lists(st.text("'=+-@\t\r\n \",;|aé1#\ufeff", max_size=6) | st.text(), min_size=1))
def test_written_text_is_never_a_formula_and_reads_back_exactly(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    write_csv(pd.DataFrame({"user": range(len(cells)), "reply": cells}), path)
    with path.open(encoding="utf-8", newline="") as file:
        assert not any(row[1].lstrip(" ").startswith(tuple("=+-@\t\r")) for row in csv.reader(file))
    assert read_table(path, {"user": [], "reply": []}).rows["reply"].tolist() == cells


def test_numbers_are_written_as_numbers_and_lists_as_json(tmp_path):
    frame = pd.DataFrame({"value": [-0.1, None], "n": pd.array([None, 3]), "top": [["a", "é"], []]})
    write_csv(frame, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text(
        "utf-8"
    ) == 'value,n,top\n-0.1,,"[""a"", ""é""]"\n,3,[]\n'


def test_the_guard_against_formulas_comes_off_a_file_that_was_saved_again_as_a_workbook(tmp_path):
    prompts = ["- Be brief.", "=1+1", "'tis a prompt"]
    write_csv(pd.DataFrame({"user": [1, 2, 3], "prompt": prompts}), tmp_path / "out.csv")
    pd.read_csv(tmp_path / "out.csv").to_excel(tmp_path / "out.xlsx", index=False)
    assert read_table(tmp_path / "out.xlsx").rows["prompt"].tolist() == prompts
