import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from parley_games.split import ITEMS, SPLIT
from tests.support.split import scenario_of

FLAT = replace(scenario_of(**{"Café table": (7, 2), "Rug, red": (-1, 6), "Lamp": (3, 3)}), rounds=3)
ROWS = 'Café table,7,2\n"Rug, red",-1,6\nLamp,3,3\n'


def read(text, encoding="utf-8"):
    return SPLIT.read_scenario(text.encode(encoding), "flat.csv")


def refusal(text):
    with pytest.raises(ValueError) as refused:
        read(text)
    return str(refused.value)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('3\nCafé table, 7, 2\n"Rug, red", -1, 6\nLamp, 3, 3', "utf-8"),
        ("3;;\r\nCafé table;7;2\r\nRug, red;-1;6\r\nLamp;3,0;3,0\r\n;;\r\n", "cp1252"),
        ("3\t\t\r\nCafé table\t7\t2\r\nRug, red\t-1\t6\r\nLamp\t3\t3\r\n", "utf-16"),
        (f"3,,\n{ROWS},,\n", "utf-8-sig"),
        (f"3\n{ROWS}".replace("\n", "\r"), "mac-roman"),
    ],
)
def test_however_it_was_saved_it_is_one_scenario(text, encoding):
    assert read(text, encoding) == FLAT


@pytest.mark.parametrize(
    "text",
    [
        f"Moving out\n\n3\nItem,A,B\n{ROWS}\n\n",
        f"Moving out, 12 May, 2031\nBed, board, and all, at last\n3\n{ROWS}",
        f"Item,Value for A,Value for B\n3\n{ROWS}",
        f"Rounds,3\nThe big things\nThing,Ada,Bo\n{ROWS}",
        f"Round limit: 3\n# worth in tens\n{ROWS}# that is all",
        f"3 rounds\n,Player 1,Player 2\n{ROWS}",
        f"3.0\nItem,A,B\n{ROWS}Item,A,B\nTotal,9,11",
        '3\nItem,B,A\nCafé table,2,7\n"Rug, red",6,-1\nLamp,3,3',
        '3\nA,B,Item\n7,2,Café table\n-1,6,"Rug, red"\n3,3,Lamp',
        '3\n#,Item,A,B,Notes\n1,Café table,7,2,oak\n2,"Rug, red",-1,6\n3,Lamp,3,3',
        '3\n,Café table,,7,2\n,"Rug, red",,-1,6\n,Lamp,,3,3',
        msgspec.json.encode(FLAT).decode(),
    ],
)
def test_however_it_is_laid_out_it_is_one_scenario(text):
    assert read(text) == FLAT


@pytest.mark.parametrize(
    ("value", "spellings"),
    [
        (5, ["+5", "5.0", "5,00", "5.", "05", "'5", "€5", "5 €", "\N{FULLWIDTH DIGIT FIVE}", "5E+00"]),
        (-2, ["−2", "–2", "- 2", "(2)", "2-", "-$2.00"]),
        (0.125, ["0.125", "0,125", ".125", "1.25e-1"]),
        (1234.5, ["1,234.5", "1.234,5", "1\N{NO-BREAK SPACE}234,5", "1'234.5"]),
        (1234567, ["1,234,567", "1.234.567", "12,34,567"]),
    ],
)
def test_ways_of_writing_a_number(value, spellings):
    assert [read(f"3\nLamp;{cell};1").values["A"]["Lamp"] for cell in spellings] == [value] * len(spellings)


@pytest.mark.parametrize(
    ("row", "value"), [("Lamp;1.250;0,5", 1250), ("Lamp;1.250;0.5", 1.25), ("Lamp,1.250,1", 1.25)]
)
def test_the_rest_of_the_file_settles_what_a_mark_means(row, value):
    assert read(f"3\n{row}").values["A"]["Lamp"] == value


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3\nLamp,3,3\nRug,,6", "line 3: the value of 'Rug' for A is missing"),
        ("3\nLamp,3\nRug,1,6", "line 2: the value of 'Lamp' for B is missing"),
        ("3\nLamp,,\nRug,1,6", "line 2: the value of 'Lamp' for A is missing"),
        ("3\nLamp,,3\nRug,,6", "line 2: the value of 'Lamp' for A is missing"),
        ("3\nLamp,n/a,n/a\nRug,1,6", "line 2: the value of 'Lamp' for A is 'n/a', which is not a number"),
        ("3\nLamp,five,one\nRug,1,6", "line 2: the value of 'Lamp' for A is 'five'"),
        ("3\nItem,A,B\nLamp,lots,few\nRug,1,6", "line 3: the value of 'Lamp' for A is 'lots'"),
        ("3\nLamp,1,inf", "line 2: the value of 'Lamp' for B is 'inf'"),
        ("3\nLamp,1,2e30", "line 2: the value of 'Lamp' for B is beyond"),
        ("3\nLamp;1.250;1", "line 2: the value of 'Lamp' for A is '1.250', which could mean 1250 or 1.25;"),
        ("3\nLamp,3,3\n\nLAMP ,1,1", "line 4: 'LAMP' is already on line 2"),
        ("3\nRug, red,1,6", "line 2: 'Rug' has 4 cells, not 3"),
        ("3\nLamp,3,3\n,1,6", "line 3: the item has no name"),
        ("3\nLa\x7fmp,3,3", "line 2: the name 'La\\x7fmp' holds a control character"),
        (f"3\n{'x' * 101},3,3", "line 2: the name 'xxx"),
        ("3\nItem,Count,A,B\nLamp,2,3,3", "line 2: the columns are Item, Count, A, B"),
        ("3\nLamp,3,3\nTotal,4,3", "line 3: 'Total' is not the sum"),
        ("Item,A,B\nLamp,3,3", "line 2: the round limit is missing"),
        ("2031\n3\nLamp,3,3", "line 2: this and line 1 could both be the round limit"),
        ("0\nLamp,3,3", "line 1: the round limit is 0, not a whole number from 1 to 1000"),
        ("2.5\nLamp,3,3", "line 1: the round limit is 2.5"),
        ("3\nItem,A,B", "line 2: no items follow"),
        ("3\n" + "".join(f"item {n},1,1\n" for n in range(1001)), "line 1002: a scenario has at most 1000"),
    ],
)
def test_what_cant_be_read_is_refused_with_file_line_item_and_cause(text, cause):
    assert refusal(text).startswith(f"flat.csv, {cause}")


def test_an_empty_file_and_bad_json_are_refused():
    assert refusal(" \n").startswith("flat.csv is empty")
    assert refusal('{"pool": {"lamp": 1}}') == "flat.csv: Object missing required field `values`"


CELLS = st.sampled_from(
    ["", "3", "-1,5", "1.250", "A", "B", "Item", "Lamp", "Total", "#", '"', "rounds", "1e99"]
)
TABLES = st.lists(st.lists(CELLS, max_size=5).map(";".join), max_size=5).map("\n".join)


@given(st.binary() | (st.text() | TABLES | TABLES.map("3\n{}\nRug;1;2".format)).map(str.encode))
def test_any_bytes_give_a_playable_scenario_or_a_refusal(data):
    try:
        scenario = SPLIT.read_scenario(data, "flat.csv")
    except ValueError as error:
        assert str(error).startswith("flat.csv")
    else:
        assert SPLIT.adopt(ITEMS.config, scenario).rounds == scenario.rounds
