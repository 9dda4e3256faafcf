import csv
import io
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parley_protocol.helpers.tables import read_table
from parley_protocol.helpers.text import decode_text
from tests.support.workbooks import spreadsheet_with_a_far_cell, workbook

TEXT = "Zoë’s café\nnaïve\n"


def rows(text):
    return [(row.line, row.cells) for row in read_table(text.encode(), "t.csv")]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_text_reads_the_same_however_it_was_saved(encoding, line_end, caplog):
    assert decode_text(TEXT.replace("\n", line_end).encode(encoding), "t.txt") == TEXT
    assert not caplog.text


@pytest.mark.parametrize("encoding", ["windows-1252", "mac-roman"])
def test_a_code_page_is_never_assumed_in_silence(encoding, caplog):
    text = "Jürgen Müller\nFrançois\n"
    assert decode_text(text.encode(encoding), "t.txt") == text
    assert f"t.txt is not Unicode, and was read as {encoding}: Jürgen, Müller, François." in caplog.text


def test_a_given_encoding_is_obeyed(caplog):
    assert decode_text("Łucja".encode("cp1250"), "t.txt", "Windows-1250") == "Łucja"
    assert not caplog.text
    for name in ("klingon", "base64"):
        with pytest.raises(ValueError, match="is not an encoding"):
            decode_text(b"Ada", "t.txt", name)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"PK\x03\x04\x14\x00", "t.txt is not text but application/zip"),
        (b"{\\rtf1\\ansi hello}", "t.txt is rich text"),
        (b"a few words\x01\x02", "t.txt is not text"),
        ("café\n".encode() + "café".encode("cp1252"), "t.txt, line 2: this is not UTF-8"),
        ("cut short".encode("utf-16")[:-1], "t.txt, line 1: this is not UTF-16"),
    ],
)
def test_what_is_not_text_is_refused(data, cause):
    with pytest.raises(ValueError, match=cause):
        decode_text(data, "t.txt")


def test_a_code_fence_is_no_row():
    assert rows("```csv\nname\nada\n```\n") == [(2, ["name"]), (3, ["ada"])]


def test_rows_are_trimmed_and_keep_their_line_numbers():
    text = 'Title\n\n,,\n a , "b, c" ,,\n"two\nlines",e\u0301\nlast,,z'
    assert rows(text) == [
        (1, ["Title"]),
        (4, ["a", "b, c"]),
        (5, ["two\nlines", "é"]),
        (7, ["last", "", "z"]),
    ]


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("a;1,5;2,5\nb;3,5;4,5", (2, ["b", "3,5", "4,5"])),
        ("One; two\na,b\nc,d;e\nf,g", (4, ["f", "g"])),
        ("a,b\t\nc,d\t", (2, ["c", "d"])),
        ("Doe, Jo\t1\nRoe, Al\t2", (2, ["Roe, Al", "2"])),
        ("sep=:\na:b,c", (2, ["a", "b,c"])),
        (",,a,b\n,,c,d", (2, ["c", "d"])),
        ("Ada\nBo", (2, ["Bo"])),
    ],
)
def test_the_separator_is_the_one_that_makes_a_regular_table(text, last):
    assert rows(text)[-1] == last


@pytest.mark.parametrize("rest", ["\ne,f", "\n" + "x" * 200_000])
def test_an_open_quote_is_refused_rather_than_swallowing_rows(rest):
    with pytest.raises(ValueError, match=r"t\.csv, line 2: .*quotation mark"):
        rows(f'a,b\nc,"d{rest}')


@pytest.mark.slow
@given(
    st.lists(
        st.lists(st.from_regex(r'[a-z][a-z ,"\n]{0,5}[a-z]', fullmatch=True), min_size=3, max_size=3),
        min_size=2,
    ),
    st.sampled_from(",;\t|"),
)
def test_whatever_a_csv_writer_writes_is_read_back(table, separator):
    table, saved = [["x", "y", "z"], *table], io.StringIO()
    csv.writer(saved, delimiter=separator).writerows(table)
    assert [cells for _, cells in rows(saved.getvalue())] == table


@given(st.binary() | st.text(',;\t"\r\n a').map(str.encode))
def test_any_bytes_give_rows_or_a_refusal(data):
    try:
        assert all(row.cells[-1] for row in read_table(data, "t.csv"))
    except ValueError as error:
        assert str(error).startswith("t.csv")


def test_a_workbook_reads_as_its_cells_show():
    cells = [[], [None, " Zoe\u0308 ", 20260001, 0.1 + 0.2, True], [], [None, "b", None, date(2026, 9, 1)]]
    assert read_table(workbook(Empty=[], Class=cells), "t.xlsx") == [
        (2, ["Zoë", "20260001", "0.3", "TRUE"], ""),
        (4, ["b", "", "1 Sep 26"], ""),
    ]


def test_one_of_several_sheets_must_be_chosen():
    data = workbook(Monday=[["a"]], Friday=[["b"]])
    assert read_table(data, "t.xlsx", sheet="Friday")[0].cells == ["b"]
    with pytest.raises(ValueError, match=r"several sheets.*'Monday', 'Friday'"):
        read_table(data, "t.xlsx")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (lambda: workbook(A=[["a"]])[:-40], "can't be read as a workbook"),
        (lambda: workbook(A=[[*[None] * 16_000, "x"], *[[]] * 999, ["y"]]), "too large to read"),
        (
            lambda: workbook(**{f"S{n}": [[*[None] * 1_900, "x"], *[[]] * 999, ["y"]] for n in range(40)}),
            "too large",
        ),
        (lambda: spreadsheet_with_a_far_cell(), "too large to read"),
    ],
)
def test_a_damaged_or_vast_workbook_is_refused(data, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(data(), "t.xlsx")
