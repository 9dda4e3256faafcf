"""One case, in the layouts that teachers use."""

import csv
import io
import subprocess
import sys
from datetime import date

import pytest
import xlsxwriter

from parley_games.bargain import GAME
from parley_protocol.helpers.spreadsheets import write_csv
from tests.support.workbooks import workbook

POINTS = {
    "A": {"fee": {"$900": -2000, "$700": 0}, "cut": {"5%": 0, "+8%": 300, "12%": 1500}},
    "B": {"fee": {"$900": 1200, "$700": 40}, "cut": {"5%": 600, "+8%": 200, "12%": -50}},
}
FOUR_COLUMNS = """Issue,Option,Points for Venue,Band's points
Fee,$900,"(2,000)","1,200"
,$700,0,40
Cut,,,
,5%,0,600
,+8%,300,200
,12%,"1,500",-50
,Total possible,"1,500","1,800"
Your BATNA,,100,250
"""
HEADING_ROWS = """Issue,Venue,Band
Fee,,
$900,"(2,000)","1,200"
$700,0,40
Cut,,
5%,0,600
+8%,300,200
12%,"1,500",-50
Reservation price,100,250
"""
SIDE_BY_SIDE = """Venue,,,Band,
Fee,Points,,Cut,Points
$900,"(2,000)",,12%,-50
$700,0,,+8%,200
Cut,Points,,5%,600
5%,0,,fee,Points
+8%,300,,$700,40
12%,"1,500",,$900,"1,200"
No deal,100,,No deal,250
"""
VENUE = 'Issue,Option,Points\nFee,$900,"(2,000)"\n,$700,0\nCut,5%,0\n,+8%,300\n,12%,"1,500"\nBATNA,,100\n'
BAND = "Issue,Option,Points\nCut,12%,-50\n,+8%,200\n,5%,600\nFee,$700,40\n,$900,1200\nBATNA,,250\n,,\n"


def cells(text):
    return list(csv.reader(io.StringIO(text)))


def saved(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode()


def read(text):
    return GAME.read_files({"gig.csv": text.encode()})


def folded(value):
    if isinstance(value, dict):
        return {key if key in "AB" else key.lower(): folded(each) for key, each in value.items()}
    return value.lower() if isinstance(value, str) else value


def assert_is_the_case(reading):
    (case,) = reading.playable()
    assert (folded(case.points), case.reserve) == (POINTS, {"A": 100, "B": 250})
    assert folded(case.roles) == {"A": "venue", "B": "band"}


LAYOUTS = {
    "four columns": {"gig.csv": cells(FOUR_COLUMNS)},
    "heading rows": {"gig.csv": cells(HEADING_ROWS)},
    "side by side": {"gig.csv": cells(SIDE_BY_SIDE)},
    "with no gap": {"gig.csv": [row[:2] + row[3:] for row in cells(SIDE_BY_SIDE)]},
    "two whole tables": {
        "gig.csv": [
            ["Venue", "", "", "", "Band"],
            *([*left, "", *right] for left, right in zip(cells(VENUE), cells(BAND), strict=False)),
        ]
    },
    "a file each": {"gig/Venue.csv": cells(VENUE), "gig/Band points.csv": cells(BAND)},
}
SAVINGS = {
    "plain": saved,
    "semicolons": lambda rows: saved(rows, ";"),
    "tabs": lambda rows: saved(rows, "\t"),
    "capitals": lambda rows: saved([[cell.upper() for cell in row] for row in rows]),
    "titles": lambda rows: saved([["Booking a gig"], ["Week", "3"], [], *rows, [], ["Keep this secret."]]),
    "empty rows": lambda rows: saved([each for row in rows for each in (row, [""] * len(row))]),
    "a margin": lambda rows: saved([["", *row] for row in rows]),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_case_however_it_was_saved(layout, saving):
    assert_is_the_case(
        GAME.read_files({name: SAVINGS[saving](rows) for name, rows in LAYOUTS[layout].items()})
    )


def test_a_workbook_may_have_a_sheet_for_each_role_and_others_are_listed():
    book = workbook(Notes=[["Hand out one each"]], Venue=cells(VENUE), Band=cells(BAND))
    reading = GAME.read_files({"gig.xlsx": book})
    assert_is_the_case(reading)
    assert reading.unused == ["gig.xlsx, sheet Notes, line 1: Hand out one each"]


def test_options_are_named_as_shown_and_points_are_not_rounded():
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Issue", "Option", "Venue", "Band"])
        shown = [(5000, "$#,##0"), (0.1, "0%"), (date(2027, 6, 1), "mmmm d"), (1.5, "[h]:mm")]
        for row, (value, form) in enumerate(shown, 1):
            sheet.write(row, 0, "Term")
            sheet.write(row, 1, value, book.add_format({"num_format": form}))
            sheet.write_row(
                row, 2, [row + 0.125, "3.000" if row == 1 else "7"], book.add_format({"num_format": "0"})
            )
    (case,) = GAME.read_files({"gig.xlsx": data.getvalue()}).playable()
    assert case.points["A"] == {"Term": {"$5,000": 1.125, "10%": 2.125, "June 1": 3.125, "36:00": 4.125}}
    assert case.points["B"]["Term"]["$5,000"] == 3000


def test_briefs_below_the_table_are_read_and_every_other_cell_is_listed():
    reading = read(
        f"A gig\n{FOUR_COLUMNS}Venue brief: Spend 1,200, at most.\nBrief for Band,Play.\nGood luck"
    )
    assert reading.scenarios[0].briefs == {"A": "Spend 1,200, at most.", "B": "Play."}
    assert [line.partition(": ")[2] for line in reading.unused] == [
        "A gig",
        "Total possible | 1,500 | 1,800",
        "Good luck",
    ]


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        (
            FOUR_COLUMNS.replace('possible,"1,500"', "possible,7"),
            "line 8: 'Total possible' looks like a total",
        ),
        (FOUR_COLUMNS.replace("Total possible", "Bestwert"), "line 8: 'Bestwert' has the total"),
        (
            FOUR_COLUMNS.replace("Total possible", "Our fallback plan"),
            "line 8: 'Our fallback plan' looks like no",
        ),
        (FOUR_COLUMNS + ",Plan B,5,5", "line 10: the option 'Plan B' has no issue"),
        (
            FOUR_COLUMNS.replace('"(2,000)","1,200"', "2.500,12").replace('"1,500"', "9"),
            "line 2: .* could mean",
        ),
        (HEADING_ROWS.replace("+8%,300,200", "8%,,"), "line 8: '8%', above this row, has no points"),
        (
            HEADING_ROWS.replace("$700", "$650,1,2\nNo agreement,0,0\n$700"),
            "line 6: the option '.700' has no issue",
        ),
        (SIDE_BY_SIDE.replace(",,12%", ",,13%"), "line 8: Band lacks the option '12%'"),
        (SIDE_BY_SIDE.replace("No deal,250", ","), "only Venue has a row 'No deal'"),
        (HEADING_ROWS.replace("Reservation price", "Alternative"), "line 9: 'Alternative' looks like no"),
        (VENUE, "a case has two roles"),
        (VENUE + BAND, "a case has two roles"),
        (
            "Issue,Option,A,Choice,B\nFee,Low,1,High,1\n,High,0,Low,0",
            "line 2: B lacks the option 'Low'",
        ),
    ],
    ids=lambda text: text[:30],
)
def test_what_could_be_misread_is_refused_and_comes_with_a_draft(sheet, cause):
    reading = read(sheet)
    with pytest.raises(ValueError, match=cause):
        reading.playable()
    assert reading.tables[0][1][0] == "Fee"


@pytest.mark.parametrize(
    "line", ["If you do not agree you each get 12 points", "Band brief: Your BATNA is worth 250."]
)
def test_a_reserve_in_a_note_or_a_brief_is_refused_unless_a_row_gives_it(line):
    with pytest.raises(ValueError, match="line 9: this seems to give the reserve"):
        read(HEADING_ROWS.replace("Reservation price,100,250", line)).playable()
    assert_is_the_case(read(HEADING_ROWS + line))


def test_a_last_row_that_stands_apart_is_not_taken_for_an_option():
    with pytest.raises(ValueError, match="line 10: 'Plan B' stands apart"):
        read(HEADING_ROWS.replace("Reservation price", "\nPlan B")).playable()


@pytest.mark.slow
def test_parley_rules_prints_the_reading_with_no_game_named(tmp_path):
    (tmp_path / "gig.csv").write_text(FOUR_COLUMNS)
    command = [sys.executable, "-m", "parley_cli", "rules", "--scenario", "gig.csv"]
    printed = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout
    assert "Fee $900 -2000 1200" in " ".join(printed.split())
    assert "gig.csv, line 8: Total possible" in printed


def test_the_table_of_a_case_is_a_sheet_that_gives_it_again():
    more = 'Discount,,0.875,1\nBrief,,"=Book it,\n- cheaply",\n'
    first = read(FOUR_COLUMNS.replace(",$700,0,40", ",$700,0,1.1250") + more)
    again = read(write_csv(first.tables[0]))
    assert (again.playable(), again.unused) == (first.playable(), [])
