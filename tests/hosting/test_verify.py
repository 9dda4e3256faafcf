"""The export, and what `verify` makes of honest and of doctored ones."""

import asyncio
import io
import json
from copy import deepcopy
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parley_bots.classic import linear, random, thirds
from parley_protocol.errors import Refusal
from parley_server.export.lines import MatchLine, checksum, decode_match
from parley_server.export.verify import verify_export
from parley_server.runtime import loading
from tests.hosting.events import PLUGINS, bearer, export, gated, read, verified, verify, when
from tests.support.live import token_of

# Written by version 1 of the format. Never regenerate it: exports must verify for ever.
SAMPLE = Path(__file__).with_name("export-v1.jsonl")
FIXED = {
    "pool": {"opals": 2, "furs": 3},
    "values": {"A": {"opals": 7919, "furs": 1}, "B": {"opals": 1, "furs": 2}},
}


def sample():
    header, *matches = map(json.loads, SAMPLE.read_text(encoding="utf-8").splitlines())
    return header, matches


def resealed(match):
    """As a careful forger would leave it."""
    return match | {"checksum": checksum(decode_match(msgspec.json.encode(match)))}


def edit(value, path, replacement):
    *parents, last = path
    for key in parents:
        value = value[key]
    assert value[last] != replacement
    value[last] = replacement


def respelled(value, spell):
    if isinstance(value, dict):
        return {key: respelled(each, spell) for key, each in value.items()}
    if isinstance(value, list):
        return [respelled(each, spell) for each in value]
    return spell(value) if type(value) in (int, float) and value == int(value) else value


def test_an_export_in_the_first_format_verifies():
    header, matches = sample()
    report = verify([header, *reversed(matches)], header["tournament"]["secret_hash"].upper())
    assert (report.matches, report.problems, report.unchecked) == (6, [], [])


@pytest.mark.parametrize(
    ("path", "replacement", "cause"),
    [
        (("scores", "A"), 0.99, "scores.A is 0.99 but should be"),
        (("ending",), "void", 'ending is "void" but should be "deal"'),
        (("history", 0, "message"), "I never said this", "history[0].message"),
        (("scenario", "values", "A", "books"), 99, "the secret deals another scenario"),
        (("scenario",), None, "not one of this game's"),
        (("moves", 0, "keep", "books"), 99, "turn 0 can't have been played: keep.books is 99"),
        (("moves", -1), {"action": "reject"}, "stop before the match is over"),
        (("moves",), None, "and 0 moves"),
        (("turns", 0, "seat"), "B", "it was not B's turn"),
        (("turns", 0), {"seat": "A", "ms": 10_000, "fault": "timeout"}, "default move"),
        (("seats", "A"), "eve", "it was added"),
        (("interruption",), {"ending": "void", "reason": "", "seats": []}, "over before its void"),
    ],
)
def test_an_edited_match_is_named_even_if_its_checksum_was_renewed(path, replacement, cause):
    header, matches = sample()
    edit(matches[2], path, replacement)
    matches[2] = resealed(matches[2])
    (problem,) = verify([header, *matches]).problems
    assert problem.startswith(matches[2]["id"] + ": ")
    assert cause in problem


def test_an_edited_timing_fails_the_checksum():
    header, matches = sample()
    matches[0]["turns"][0]["ms"] += 1
    assert verify([header, *matches]).problems[0].startswith(f"{matches[0]['id']}: its checksum fails")


@pytest.mark.parametrize("at", [0, 3, -1])
def test_a_dropped_match_is_named(at):
    header, matches = sample()
    dropped = matches.pop(at)
    assert verify([header, *matches]).problems == [f"{dropped['id']}: it is missing"]


def test_a_match_dropped_from_the_totals_too_leaves_a_hole_in_the_schedule():
    header, matches = sample()
    header["tournament"] |= {"played": 5, "scheduled": 5}
    problems = verify([header, *(match for match in matches if match["id"] != "t.5")]).problems
    assert "played 0 of its 1 matches" in problems[0]


def test_an_added_match_is_named():
    header, matches = sample()
    copy = resealed(matches[0] | {"id": "t.6"})
    assert verify([header, *matches, matches[0]]).problems == [f"{matches[0]['id']}: it appears twice"]
    assert verify([header, *matches, copy]).problems == ["t.6: it was added: t finished no such match"]
    header["tournament"]["played"] = 7
    for repeat, cause in ((0, "had already played"), (1, "the schedule gives")):
        (problem,) = verify([header, *matches, copy | {"repeat": repeat}]).problems
        assert problem.startswith("t.6: it was added")
        assert cause in problem


def test_a_lost_match_cannot_be_passed_off_as_void():
    header, matches = sample()
    stopped = {"ending": "void", "reason": "oops", "seats": []}
    blank = {"history": [], "turns": [], "moves": [], "scores": {"A": None, "B": None}}
    matches[0] = resealed(matches[0] | blank | {"ending": "void", "reason": "oops", "interruption": stopped})
    assert "the audit log gives no cause" in verify([header, *matches]).problems[0]


@pytest.mark.parametrize(
    ("path", "replacement", "cause"),
    [
        (("standings", 1, "mean"), 0.9, ".mean is 0.9"),
        (("standings", 2, "rank"), 1, "standings[2].rank is 1"),
        (("disqualified",), ["bob"], "disqualified has 1 entries"),
        (("secret",), "0" * 64, "the secret does not match its hash"),
        (("secret",), None, "the secret does not match its hash"),
        (("settings", "matches_per_pair"), 4, "played 1 of its 2 matches"),
    ],
)
def test_an_edited_header_fails(path, replacement, cause):
    header, matches = sample()
    edit(header["tournament"], path, replacement)
    assert cause in verify([header, *matches]).problems[0]


async def test_an_edit_to_what_no_replay_derives_fails_the_headers_checksum(live):
    await live.play_out({"ada": linear, "bob": thirds})
    original = await export(live)
    for path, replacement in (
        (("tournament", "settings", "bank_seconds"), 60),
        (("tournament", "scheduled"), 11),
        (("tournament", "status"), "running"),
        (("audit", -1, "reason"), "as agreed"),
        (("entrant",), "ada"),
        (("checksum",), None),
    ):
        header, *matches = deepcopy(original)
        edit(header, path, replacement)
        (problem,) = verify([header, *matches]).problems
        assert problem.startswith("the first line: its checksum fails")


def test_a_checksum_ignores_how_a_score_is_spelled():
    line = msgspec.convert(sample()[1][0], MatchLine)
    spellings = ({"A": -0.0, "B": 1}, {"A": 0.0, "B": 1.0})
    assert len({checksum(msgspec.structs.replace(line, scores=each)) for each in spellings}) == 1


def test_another_secret_than_the_one_promised_fails():
    header, matches = sample()
    assert "not the one that was published" in verify([header, *matches], "f" * 64).problems[0]


def test_a_file_cut_off_in_mid_line_names_what_is_lost():
    problems = verify_export(io.BytesIO(SAMPLE.read_bytes()[:-40]), "cut", PLUGINS).problems
    assert problems[0].startswith("line 7: it is damaged")
    assert problems[1] == f"{sample()[1][-1]['id']}: it is missing"


def test_windows_line_ends_and_a_byte_order_mark_do_no_harm():
    data = b"\xef\xbb\xbf" + SAMPLE.read_bytes().replace(b"\n", b"\r\n\r\n")
    assert verify_export(io.BytesIO(data), "saved", PLUGINS).problems == []


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a Parley export"),
        (b"[" * 100_000, "not a Parley export"),
        ("{}".encode("utf-16"), "UTF-16"),
        (b'{\r\n  "type": "tournament"', "indented"),
        (b'{"type": "tournament", "version": 99}', "upgrade"),
        (b'{"type": "tournament", "version": 1}', "damaged first line"),
    ],
    ids=range(6),
)
def test_what_is_no_export_is_refused(data, cause):
    with pytest.raises(Refusal, match=cause):
        verify_export(io.BytesIO(data), "file", PLUGINS)


@pytest.mark.slow
@given(st.data(), st.none() | st.integers() | st.text() | st.lists(st.integers()) | st.just({}))
def test_any_damage_gives_a_report_or_a_refusal(data, junk):
    header, matches = sample()
    lines = [header, *matches]
    parent, key = lines, data.draw(st.integers(0, 1))
    while isinstance(parent[key], dict | list) and parent[key] and data.draw(st.integers(0, 4)):
        parent = parent[key]
        key = data.draw(st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent))))
    parent[key] = deepcopy(junk)
    try:
        report = verify(lines)
    except Refusal as refusal:
        assert refusal.message
    else:
        assert report.problems or report.matches == 6


@pytest.mark.parametrize("game", ["overtime", "haggle", "items", "council"])
async def test_every_game_verifies(live, game):
    await live.create(game=game, matches_per_pair=2)
    roles = list((await live.server.services.tournaments.recorder("t")).rulebook.roles.values())
    tasks = [await live.sdk_bot(f"bot{n}", random, role=role, seed=n) for n, role in enumerate(roles)]
    await live.control("start")
    await asyncio.gather(*tasks)
    assert (await verified(live))["played"] >= 2
    for spell in (int, float):
        assert verify(respelled(await export(live), spell)).problems == []
    await live.control("mute")
    await verified(live)


@pytest.mark.parametrize("settings", [{}, {"finalists": 2}, {"format": "ladder"}])
async def test_an_entrants_download_accounts_for_their_row_in_the_standings(live, settings):
    await live.create(matches_per_pair=2, seed=1, **settings)
    for name, bot in {"ada": linear, "bob": thirds, "cy": random}.items():
        await live.sdk_bot(name, bot, max_matches=2)
    if (await live.control("start"))["endless"]:
        await when(live, lambda info: all(row["matches"] for row in info["standings"]))
        await live.control("end")
    best = (await when(live, lambda info: info["status"] == "finished"))["standings"][0]["name"]
    download = await read(live, "/api/tournaments/t/me/export", bearer(token_of(best)))
    header, *matches = map(json.loads, download.content.splitlines())
    assert verify([header, *matches]).problems == []

    matches.remove([match for match in matches if match["ending"] != "void"][-1])
    (problem,) = verify([header, *matches]).problems
    assert problem.startswith(f"a match of {best}'s is missing")


@pytest.mark.parametrize("scenario", [None, FIXED])
async def test_a_running_tournaments_export_keeps_its_secrets(live, scenario):
    slow = gated(linear)
    await live.create(matches_per_pair=2, seed=104_729, scenario=scenario)
    tasks = [await live.sdk_bot(*each) for each in {"ada": linear, "bob": thirds, "cy": slow}.items()]
    await live.control("start")
    await when(live, lambda info: info["played"] == 2)
    early = await export(live)
    slow.gate.set()
    await asyncio.gather(*tasks)

    for secret in ((await verified(live))["secret"], "104729", '"opals": 7919'):
        assert secret not in json.dumps(early)
    report = verify(early)
    assert (report.matches, report.problems) == (2, [])
    assert "published only at the end" in report.unchecked[0]
    assert any("fixed scenario is hidden" in each for each in report.unchecked) == bool(scenario)
    assert verify(early[:-1]).problems == [f"{early[-1]['id']}: it is missing"]


async def test_an_export_taken_in_mid_play_is_one_consistent_cut(live, monkeypatch):
    monkeypatch.setattr(loading, "_MATCHES_PER_READ", 3)
    await live.create(format="ladder")
    for name in ("ada", "bob", "cy"):
        await live.sdk_bot(name, linear, max_matches=4)
    await live.control("start")
    await when(live, lambda info: info["played"] >= 50)
    lines = await export(live)
    await when(live, lambda info: info["played"] > lines[0]["tournament"]["played"])
    report = verify(lines)
    assert report.problems == []
    assert 50 <= report.matches == lines[0]["tournament"]["played"]
