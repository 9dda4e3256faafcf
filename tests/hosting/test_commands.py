"""`parley tournament`, `verify` and the dispute view, as a host types them."""

import asyncio
import csv
import re
from pathlib import Path

from parley_bots.classic import linear, thirds
from parley_sdk.tokens import bot_token
from tests.hosting.events import when


def tokens_in(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return {row["name"]: row["token"] for row in csv.DictReader(file)}


async def test_create_takes_a_toml_file_flags_and_a_scenario(live, parley):
    Path("spring.toml").write_text('id = "t"\nblind = true\nmatches_per_pair = 4\n[rules]\nno_deal = -2\n')
    Path("items.csv").write_text("3\nlamp,3,1\nrug,1,4\n")
    flags = ("--matches-per-pair", 2, "--scenario", "items.csv", "--game", "items")
    said = await parley("tournament", "create", "--config", "spring.toml", *flags)
    assert "Warning: Every match uses one fixed scenario" in said
    settings = (await live.info())["settings"]
    assert (settings["blind"], settings["matches_per_pair"]) == (True, 2)
    assert (settings["rules"]["no_deal"], settings["rules"]["items"]) == (-2, ["lamp", "rug"])
    assert re.search(r"t +open +items +round_robin", await parley("tournament", "list"))
    assert "already a tournament" in await parley("tournament", "create", "t", status=1)


async def test_tokens_are_never_overwritten_or_issued_without_a_file_to_hold_them(live, parley):
    await live.create()
    Path("class.csv").write_text("Login\nada\n")
    upload = ("tournament", "roster", "t", "class.csv", "--name-column", "login")
    assert "Login" in await parley(*upload[:4], status=1)
    assert "can't create" in await parley(*upload, "--out", "no/such/folder.csv", status=1)
    assert "can't create" in await parley(*upload, "--out", "class.csv", status=1)
    await parley(*upload)
    assert "unchanged" in await parley(*upload)
    assert [path.name for path in Path().glob("t-*")] == ["t-tokens.csv"]
    assert Path("t-tokens.csv").stat().st_mode & 0o077 == 0

    await parley("tournament", "reissue", "t", "--all")
    assert tokens_in("t-tokens-2.csv") != tokens_in("t-tokens.csv")
    await live.raw_bot("ada", token=tokens_in("t-tokens-2.csv")["ada"])
    await parley("tournament", "revoke", "t", "ada")
    assert re.search(r"ada +disconnected +revoked", await parley("tournament", "status", "t"))


async def test_an_export_replaces_a_file_only_by_force(live, parley):
    await live.create()
    Path("class.csv").write_text("Student,Name\nada,Ada Lovelace\n")
    await parley("tournament", "roster", "t", "class.csv", "--name-column", "student")
    assert list(tokens_in("t-tokens.csv")) == ["ada"]
    assert "name,Name (roster),token" in Path("t-tokens.csv").read_text(encoding="utf-8")
    for name in ("grades.csv", "t.jsonl") * 2:
        assert "not final" in await parley("tournament", "export", "t", "-o", name, "--force")

    for path in map(Path, ("class.csv", "t-tokens.csv", "grades.csv", "t.jsonl")):
        before = path.read_bytes()
        assert "--force" in await parley("tournament", "export", "t", "-o", path, status=1)
        assert path.read_bytes() == before
    assert "in .csv instead" in await parley("tournament", "export", "t", "-o", "grades.xlsx", status=1)


async def test_every_control_reaches_the_audit_log(live, parley):
    await live.create(matches_per_pair=1)
    Path("class.csv").write_text("name\nada\n[red]bob\ncy\n")
    await parley("tournament", "roster", "t", "class.csv")
    tokens = tokens_in("t-tokens.csv")
    for name in ("ada", "[red]bob"):
        await live.raw_bot(name, token=tokens[name])
    assert "2 ready; 1 not joined" in await parley("tournament", "status", "t")
    said = await parley("tournament", "start", "t")
    assert (await live.info())["secret_hash"] in said
    assert "Entrants: 2. Matches: 1." in said
    assert said.endswith(": cy\n")
    Path("late.csv").write_text("name\ndee\n")
    assert "`parley tournament admit t NAME`" in await parley("tournament", "roster", "t", "late.csv")
    controls = [
        "pause t",
        "admit t cy",
        "resume t",
        "void t.0",
        "mute t",
        "unmute t",
        "disqualify t ada",
        "end t",
    ]
    for control in controls:
        await parley("tournament", *control.split(), "--reason", "why\x1b[2J")
    log = await parley("tournament", "audit", "t")
    lines = [line for line in log.splitlines() if "why\\x1b[2J" in line]
    assert [line.split()[3] for line in lines] == [control.split()[0] for control in controls]
    assert "[red]bob" in log


async def test_start_names_a_mistyped_challenger(live, parley):
    await live.create(format="gauntlet", challengers=["ADA", "bbo"])
    for name in ("ada", "bob"):
        await live.raw_bot(name)
    assert "named as a challenger, but not entered: bbo\n" in await parley("tournament", "start", "t")


async def test_standings_by_seat_and_head_to_head(live, parley):
    ada = (await live.play_out({"ada": linear, "bob": thirds}))["standings"][0]
    said = await parley("tournament", "standings", "t", "--by-seat", "--head-to-head", "--of", ada["name"])
    assert re.search(rf"{ada['name']} +{ada['by_seat']['A']:.3f} +{ada['by_seat']['B']:.3f}", said)
    assert re.search(rf"1 {ada['name']} +– +{ada['mean']:.3f}", said)
    assert re.search(rf"\w+ +10 +{ada['mean']:.3f}", said.partition("Opponent")[2])


async def test_an_entrant_downloads_their_matches_with_the_token_their_bot_remembered(live, parley):
    await live.create(matches_per_pair=2)
    tasks = [
        await live.sdk_bot(name, linear, token=bot_token(live.url, name)) for name in ("ada", "bob", "cy")
    ]
    await live.control("start")
    await asyncio.gather(*tasks)
    await parley("tournament", "download", "t", "--name", "ada", "-o", "mine.jsonl")
    assert "Verified in part: 4 matches" in await parley("verify", "mine.jsonl")
    Path("all.jsonl").write_text(await parley("tournament", "export", "t"))
    assert "Verified: 6 matches" in await parley("verify", "all.jsonl")
    assert "no tournament" in await parley("tournament", "export", "typo", "-o", "all.jsonl", status=1)
    assert "FAILED" in await parley("verify", "all.jsonl", "--hash", "abc", status=1)
    assert "can't read" in await parley("verify", "nothing.jsonl", status=1)


async def test_inspect_says_whose_fault_each_lost_turn_was(live, parley):
    await live.create(matches_per_pair=1, bank_seconds=5)
    ada, bob = await live.raw_bot("ada"), await live.raw_bot("bob")
    await live.control("start")
    turn = await ada.expect("turn")
    live.clock.advance(12)
    await ada.move(turn, "my own note", action="reject")
    for _ in range(3):
        await bob.move(await bob.skip_to("turn"), action="accept")
    await ada.expect("turn")
    live.clock.advance(13.5)
    await bob.move(await bob.skip_to("turn"), action="propose", keep={})
    await ada.move(await ada.skip_to("turn"), action="accept")
    await when(live, lambda info: info["status"] == "finished")
    await parley("tournament", "export", "t", "-o", "t.jsonl")

    assert "t.0  ada v bob  deal  (bob: illegal; ada: timeout)" in await parley("inspect", "t.jsonl")
    from_file, from_server = (
        await parley("inspect", "t.jsonl", "--match", "t.0"),
        await parley("inspect", "t.0"),
    )
    for said in (from_file, from_server):
        assert re.search(r"0 +ada +12.000 s +3.000 s +played, in overtime", said)
        assert re.search(r"1 +bob +0.000 s +5.000 s +lost by bob: every try was illegal", said)
        assert re.search(r"2 +ada +13.500 s +0.000 s +lost by ada: no legal move came in time", said)
    assert "my own note" in from_server
    assert "my own note" not in from_file
