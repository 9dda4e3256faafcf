"""Whatever a file holds, a reader of ours gives a result or a `Refusal`, and never another exception."""

import io
import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path
from random import Random

import msgspec
import pytest

from parley_arena.entrants.submissions.batch import submissions_in
from parley_arena.entrants.submissions.entry import unpack_files
from parley_arena.runs.scenario_files import read_scenario_setting
from parley_arena.runs.settings import rulebook_of
from parley_protocol.errors import Refusal
from parley_protocol.mediation import MediationRequest
from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import Settings
from parley_server.accounts.roster_file import read_roster
from parley_server.export.verify import verify_export
from tests.bargain.test_files import YAML_ISSUES, YAML_PROFILE
from tests.bargain.test_sheets import BAND, HEADING_ROWS, SIDE_BY_SIDE, VENUE
from tests.entries.support import AGREEABLE, zipped
from tests.entries.test_unpacking import METADATA, notebook
from tests.lessons.support import SHEET

PLUGINS = Plugins()
DINNER = msgspec.convert(
    {
        "context": "Dinner",
        "issues": [{"name": "place", "options": [{"name": "Grill", "cost": 20, "tags": ["steak"]}]}],
        "stakeholders": [{"name": name, "constraints": {"budget_max": 30}} for name in ("Ana", "Bo")],
    },
    MediationRequest,
)
FIXTURES = Path(__file__).parent / "release" / "fixtures"
TRIES = int(os.environ.get("FUZZ_TRIES", "150"))
ODDITIES = [
    *(
        b"",
        b"0",
        b"-1",
        b"1e999",
        b"9" * 5_000,
        b"NaN",
        b"inf",
        b"null",
        b"true",
        b"[]",
        b"{}",
        b'""',
        b"0.5",
    ),
    *(b'"', b",", b";", b"\n", b"\x00", b"\xff", b"\\ud800", "²".encode(), b"(", b"%", b"1/0"),
    b"[" * 5_000 + b"]" * 5_000,
    b"<objective>" * 2_000 + b"</objective>" * 2_000,
]
GENIUS = b"""<utility_space><objective index="0" name="root">
<issue index="1" name="Price" type="discrete"><item index="1" value="low" evaluation="1"/>
<item index="2" value="high" evaluation="4"/></issue>
<issue index="2" name="Days" type="integer" lowerbound="1" upperbound="3">
<evaluator ftype="linear" slope="0.5" offset="-0.5"/></issue>
<weight index="1" value="0.7"/><weight index="2" value="0.3"/></objective>
<discount_factor value="0.9"/><reservation value="0.2"/></utility_space>"""
GENIUS_WEB = b"""{"LinearAdditiveUtilitySpace": {"issueWeights": {"x": 1}, "reservationBid": null,
"issueUtilities": {"x": {"DiscreteValueSetUtilities": {"valueUtilities": {"a": 0, "b": 1}}}},
"domain": {"name": "d", "issuesValues": {"x": {"values": ["a", "b"]}}}}}"""
NEGMAS = {"a.yml": YAML_PROFILE.encode(), "b.yml": YAML_PROFILE.encode(), "issues.yml": YAML_ISSUES.encode()}


def drawn(game):
    return msgspec.json.encode(rulebook_of(Settings(id="t", game=game)).scenario(0, (), 0))


def damaged(data):
    """Each oddity as a whole file, and then seeded changes to the words and signs of this one."""
    yield from ODDITIES
    rng, pieces = Random(len(data)), re.findall(rb'"[^"\n]*"|[\w.]+|\W', data)
    words = re.findall(rb"[\w.]+|\W", data)
    for _ in range(TRIES):
        changed = list(rng.choice([pieces, words]))
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(changed))
            changed[at : at + rng.choice([0, 1, 1, 1, 6])] = [rng.choice(rng.choice([ODDITIES, changed]))]
        yield b"".join(changed)


def holds(read, data):
    read(data)
    for each in damaged(data):
        with suppress(Refusal):
            read(each)


@pytest.mark.parametrize(
    ("game", "name", "data", "beside"),
    [
        ("items", "a.csv", b'2\nTable,7,2\n"Rug, red",-1,6\nLamp,3,3\n', None),
        ("challenge", "a.json", drawn("challenge"), None),
        ("council", "a.json", msgspec.json.encode(DINNER), None),
        ("bargain", "a.json", drawn("job-offer"), None),
        ("bargain", "a.csv", SHEET, None),
        ("bargain", "a.csv", SIDE_BY_SIDE.encode() + b"Venue brief: Pay little.", None),
        ("bargain", "a.csv", HEADING_ROWS.encode(), None),
        ("bargain", "a.csv", VENUE.encode(), {"b.csv": BAND.encode()}),
        ("bargain", "a.xml", GENIUS, {"b.xml": GENIUS}),
        ("bargain", "a.json", GENIUS_WEB, {"b.json": GENIUS_WEB}),
        ("bargain", "a.yml", NEGMAS["a.yml"], NEGMAS),
        ("bargain", "issues.yml", NEGMAS["issues.yml"], NEGMAS),
    ],
    ids=[
        "items",
        "split",
        "council",
        "bargain",
        "sheet",
        "two blocks",
        "headings",
        "one role",
        "Genius",
        "GeniusWeb",
        "NegMAS",
        "its issues",
    ],
)
def test_scenarios(tmp_path, game, name, data, beside):
    folder = tmp_path / "scenario"
    folder.mkdir()
    for other, content in (beside or {}).items():
        (folder / other).write_bytes(content)

    def read(content):
        (folder / name).write_bytes(content)
        scenario = read_scenario_setting(folder, PLUGINS.games.load(game).game)
        rulebook_of(Settings(id="t", game=game, scenario=scenario), PLUGINS)

    holds(read, data)


def test_rosters():
    def read(content):
        try:
            read_roster(content)
        except ValueError as error:
            # Its route turns only this into a refusal.
            assert type(error) is ValueError
            raise Refusal("bad_file", str(error)) from None

    holds(read, b'Class 1\nFirst name,Last name,Email\nAda,Lovelace,a@x.org\n"Liam","O\'Brien",l@x.org\n')


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("submission_metadata.yml", METADATA.encode()),
        ("submission_7/a.ipynb", notebook("%time a = 1\n!ls", AGREEABLE).encode()),
        (None, b"1-9 - Bo Li - Oct 9, 2026 1130 PM - old.py"),
        (None, b"HW_li_attempt_2026-10-01-09-00-00_old.py"),
        (None, b"li_LATE_12_801_bot-1.py"),
    ],
    ids=["Gradescope", "notebook", "Brightspace", "Blackboard", "Canvas"],
)
def test_downloads(tmp_path, name, data):
    """With no name, it is the names that are damaged."""
    places = count()

    def read(content):
        names = {data.decode(), content.decode(errors="replace").replace("\0", "") or "x"}
        files = {"submission_8/bot.py": "", name: content} if name else dict.fromkeys(names, "")
        (tmp_path / "class.zip").write_bytes(zipped(files))
        for each in submissions_in(tmp_path / "class.zip"):
            unpack_files(each.files, tmp_path / str(next(places)))

    holds(read, data)


def test_exports():
    export = (FIXTURES / "export.jsonl").read_bytes()
    holds(lambda content: verify_export(io.BytesIO(content), "export", PLUGINS), export)
