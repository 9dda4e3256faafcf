"""Roster files in, gradebooks out."""

import asyncio
import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parley_bots.classic import hardliner, linear
from parley_protocol.helpers.spreadsheets import write_csv
from parley_server.accounts.roster_file import read_roster
from tests.hosting.events import read, rows, upload
from tests.support.workbooks import workbook

CLASS = {"Zoë Åberg": {"id": "007"}, "Doe, Jane": {"id": "8"}}


@pytest.mark.parametrize(
    "data",
    [
        'name,id\nZoë Åberg,007\n"Doe, Jane",8\n'.encode(),
        '\ufeff Name ,id,\r\nZoë  Åberg,007,\r\n,,\r\n"Doe, Jane",8,\r\n'.encode(),
        'name,id\n"Zoë\nÅberg",007\n"Doe, Jane",8\n'.encode(),
        "Spring class;\n\nid;NAME\n007;Zoë Åberg\n8;Doe, Jane".encode("cp1252"),
        "name\tid\r\nZoë Åberg\t007\r\nname\tid\r\nDoe, Jane\t8\r\n".encode("utf-16"),
        b'name,id,Token\nZoe\xcc\x88 \xc3\x85berg,007,secret\n"Doe, Jane",8,secret',
    ],
)
def test_a_roster_is_read_however_it_was_saved(data):
    assert read_roster(data).rows == CLASS


CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (77)
,,,,,Manual Posting
    Points Possible,,,,,20.00
"Reed, Ana",501,u1,areed,Monday,18.00
"Student, Test",502,u2,real,Monday,3.00
"Student, Test",900,,9f3e,Monday,
"""
CLASSROOM = """Last Name,First Name,Email Address,Quiz
Date,,,2-Feb-2027
Points,,,20
Reed,Ana,ana@example.org,18
Date,,date@example.org,
"""


@pytest.mark.parametrize(
    ("text", "names", "left_out"),
    [
        (CANVAS, ["Reed, Ana", "Student, Test"], [2, 3, 6]),
        (CLASSROOM, ["Ana Reed", "Date"], [2, 3]),
        ("First name,Surname,ID number\nAna,Reed,1\nAna,Stone,2", ["Ana Reed", "Ana Stone"], []),
        ("name\r\nReed, Ana\r\nPoints\r\nStone, Bo, Jr.", ["Reed, Ana", "Points", "Stone, Bo, Jr."], []),
    ],
)
def test_a_class_list_is_read_with_no_options_and_says_what_it_assumed(text, names, left_out):
    file = read_roster(text.encode())
    assert list(file.rows) == names
    assert [int(each.split()[1]) for each in file.notices if "left out" in each] == left_out
    assert len(file.notices) == len(left_out) + 1


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ["Олег Волков", "Мария Орлова"]),
        ("cp1253", ["Νίκος Λαμπρόπουλος", "Ελένη Γεωργίου"]),
        ("shift_jis", ["鈴木 一郎", "高橋 美咲"]),
        ("gbk", ["王伟", "李娜"]),
        ("big5", ["陳大文", "林美玲"]),
        ("cp949", ["김민수", "이영희"]),
        ("cp1252", ["Seán O’Brien", "Inês Sá"]),
    ],
)
def test_a_class_list_in_another_script_keeps_its_names(encoding, names):
    assert list(read_roster("\r\n".join(["name", *names]).encode(encoding)).rows) == names


@pytest.mark.parametrize(
    ("rows", "names"),
    [
        ("Group A,|Ada,1|Section 2b,|Bo,|Total students: 2,|Total,2", ["Ada", "Bo"]),
        ("Group A|Ada|Group B|Bo|2 students", ["Ada", "Bo"]),
        ("Group A|Group B|Total Recall", ["Group A", "Group B", "Total Recall"]),
        ("Group 1,7|Group 2,|Ada,", ["Group 1", "Group 2", "Ada"]),
    ],
)
def test_headings_and_totals_are_not_students_but_teams_are_entrants(rows, names):
    assert list(read_roster(("Name,ID\n" + rows.replace("|", "\n")).encode()).rows) == names


def test_a_workbook_gives_the_same_roster():
    saved = workbook(Grades=list(csv.reader(CLASSROOM.splitlines())))
    assert read_roster(saved) == read_roster(CLASSROOM.encode())


def test_columns_can_be_joined_in_any_order():
    file = read_roster(CLASSROOM.encode(), "last name+FirstName")
    assert file.rows["Reed Ana"]["Last Name"] == "Reed"


@pytest.mark.parametrize("text", ["Name,Surname\nAna,Reed\nBo,Li", "Name;Vorname\nReed;Ana\nLi;Bo"])
def test_half_names_come_with_the_flag_that_makes_them_whole(text):
    (notice,) = read_roster(text.encode()).notices
    whole = read_roster(text.encode(), notice.split('"')[1])
    assert (list(whole.rows), whole.notices) == (["Ana Reed", "Bo Li"], [])


def test_whole_names_beside_a_first_name_need_no_notice():
    assert read_roster(b"Name,First name\nAna Reed,Ana\nRobert Li,Bob\nCy Wu").notices == []


def test_a_column_may_be_headed_last_first():
    assert read_roster(b'"Last, First",id\n"Reed, Ana",1').rows == {"Reed, Ana": {"id": "1"}}


def test_a_file_that_is_not_unicode_shows_its_accented_names_and_the_cure():
    data = "name;id\nŁukasz Żak;1\nAna Reed;2".encode("cp1250")
    guessed = read_roster(data)
    (notice,) = guessed.notices
    assert f"Check these names: {next(iter(guessed.rows))}." in notice and "windows-1250" in notice
    told = read_roster(data, encoding="windows-1250")
    assert (list(told.rows), told.notices) == (["Łukasz Żak", "Ana Reed"], [])


def test_any_column_can_hold_the_names_and_no_column_is_lost():
    file = read_roster(b"Login,,mark,mark\nada,x,1,2\nbob", "login")
    assert file.rows["ada"] == {"column 2": "x", "mark": "1", "mark (4)": "2"}
    assert file.rows["bob"] == {"column 2": "", "mark": "", "mark (4)": ""}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("name,id\n", "no names below its header"),
        ("Login,id\nada,1", "no column headed 'name': line 1 has 'Login', 'id'"),
        ("name\nada,s001", "line 2: there are 2 cells under 1 headings"),
        ("name,id\nada,1\nbob,2\nＡＤＡ,3", "line 4: 'ＡＤＡ' is also on line 2"),  # noqa: RUF001
        ("name,id\nada,1\n,2", "line 3: the name is empty"),
        ("name,id\nada,1\nbob,2\nDoe, Jane,3", "line 4: there are 3 cells under 2 headings"),
        ("name\nHouse:thirds", "line 2: names that start with 'house:'"),
        ("name\n" + "x" * 65, "line 2: a name has 1 to 64 characters"),
        ("name\n" + "\n".join(map(str, range(501))), "more than 500 names"),
    ],
)
def test_a_bad_roster_is_refused_with_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_roster(text.encode())


@given(st.binary() | st.text(',;\t"\n\r name\x00é').map(lambda text: f"name,id\n{text}".encode()))
def test_any_bytes_give_a_roster_or_a_refusal(data):
    try:
        assert read_roster(data).rows
    except ValueError as error:
        assert "the roster" in str(error)


@given(st.lists(st.text('=+-@,;\t\r\n" a('), min_size=1), st.sampled_from(",;"), st.sampled_from(",;\t"))
def test_no_cell_runs_as_a_formula_whatever_separator_the_spreadsheet_expects(cells, written, expected):
    text = write_csv([cells], written).removeprefix("\ufeff")
    for row in csv.reader(io.StringIO(text, newline=""), delimiter=expected):
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row)


async def gradebook(live, delimiter=",", **query):
    response = await read(live, "/api/tournaments/t/export", format="csv", **query)
    assert response.content.startswith(b"\xef\xbb\xbf")
    text = io.StringIO(response.content.decode("utf-8-sig"), newline="")
    return list(csv.DictReader(text, delimiter=delimiter))


async def test_the_gradebook_has_every_student_and_the_rosters_columns(live):
    await live.create(matches_per_pair=4)
    roster = "id;name;rank\n1;Zoë;=1+1\n2;sleeper;\n3;=HYPERLINK(A1);cadet\n4;cheat;"
    tokens = {each["name"]: each["token"] for each in (await upload(live, roster))["issued"]}
    bots = {"Zoë": hardliner, "=HYPERLINK(A1)": hardliner, "cheat": linear}
    tasks = [await live.sdk_bot(name, bot, token=tokens[name]) for name, bot in bots.items()]
    await live.control("start")
    await asyncio.gather(*tasks)
    mean = rows(await live.control("disqualify", name="cheat"))["Zoë"]["mean"]

    book = await gradebook(live, separator="comma")
    assert [
        (row["name"], row["id"], row["rank (roster)"], row["status"], row["matches"]) for row in book
    ] == [
        ("Zoë", "1", "'=1+1", "played", "4"),
        ("sleeper", "2", "", "never joined", ""),
        ("'=HYPERLINK(A1)", "3", "cadet", "played", "4"),
        ("cheat", "4", "", "disqualified", ""),
    ]
    assert float(book[0]["mean"]) == pytest.approx(mean, abs=1e-6)
    as_the_roster_was = await gradebook(live, delimiter=";")
    assert as_the_roster_was[0]["mean"] == book[0]["mean"].replace(".", ",")


async def test_last_weeks_gradebook_as_the_roster_leaves_no_old_figure_under_our_heading(live):
    await live.create()
    await upload(live, "name,mean,qualifying_mean\nada,0.5,0.6")
    (row,) = await gradebook(live)
    assert (row["mean"], row["qualifying_mean (roster)"]) == ("", "0.6")
    assert "qualifying_mean" not in row


@pytest.mark.parametrize(
    ("roster", "leading"),
    [
        (CANVAS, ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "name", "status"]),
        (
            "LastName,FirstName,ID,Section,Final Score\nLi,Bo,4,A,9",
            ["LastName", "FirstName", "ID", "Section", "name", "status"],
        ),
        (
            "First name,Last name,ID number,Email address\nBo,Li,4,b@x.org",
            ["name", "First name", "Last name", "ID number"],
        ),
    ],
    ids=["Canvas", "Canvas with split names", "Moodle"],
)
async def test_a_gradebook_has_only_the_students_of_the_platform_that_it_goes_back_to(live, roster, leading):
    await live.create(house=["linear"])
    issued = (await upload(live, roster))["issued"]
    book = await gradebook(live)
    assert list(book[0])[: len(leading)] == leading
    assert len(book) == len(issued) and all(row[leading[1]] for row in book)


def test_a_negative_number_stays_a_number():
    assert write_csv([[-0.5, "-3", -1e-9]]) == "\ufeff-0.500000,-3,0.000000\r\n"


def test_no_control_character_reaches_a_csv_file():
    assert write_csv([["\x1b[2Jx\x9b", "a\nb"]]) == '\ufeff\\x1b[2Jx\\x9b,"a\nb"\r\n'
