import json

import msgspec

from parley_bots.classic import hardliner, linear, thirds
from parley_protocol.feed import MatchEvent
from parley_protocol.records import MatchRecord


async def next_match(spectator, where):
    while not where(record := (await spectator.skip_to("match"))["match"]):
        pass
    return record


async def test_a_spectator_sees_moves_live_and_values_only_at_the_end(live):
    await live.create(matches_per_pair=1)
    ada, bob = await live.raw_bot("ada"), await live.raw_bot("bob")
    spectator = await live.wire("/watch?tournament=t")
    snapshot = json.loads(await spectator.socket.recv())
    assert (snapshot["type"], snapshot["tournaments"][0]["entrants"]) == ("snapshot", ["ada", "bob"])
    await live.control("start")
    turn = await ada.expect("turn")
    await ada.move(turn, note="a private note", action="propose", keep={}, message="All yours")

    record = await next_match(spectator, lambda record: record["history"])
    assert (record["history"][0]["message"], record["waiting"]) == ("All yours", {"B": 10_000})
    late = await (await live.wire("/watch")).expect("snapshot")
    assert late["matches"] == [record]
    assert late["tournaments"][0]["secret"] is None
    assert '"values"' not in json.dumps(late)
    assert "private note" not in json.dumps(late)

    await bob.move(await bob.expect("turn"), action="accept")
    record = await next_match(spectator, lambda record: record["ending"])
    assert record["scenario"]["values"]["A"] == turn["view"]["values"]
    while (info := (await spectator.skip_to("tournament"))["tournament"])["status"] != "finished":
        pass
    assert [row["name"] for row in info["standings"]] == ["bob", "ada"]


async def test_the_feed_shows_a_few_matches_and_any_other_on_request(live):
    await live.create(matches_per_pair=20)
    ada, _ = await live.raw_bot("ada"), await live.raw_bot("bob")
    await live.control("start")
    turns = [await ada.expect("turn") for _ in range(10)]
    spectator = await live.wire("/watch?tournament=t")
    on_show = {record["id"] for record in (await spectator.expect("snapshot"))["matches"]}
    assert len(on_show) == 4

    other = next(turn for turn in turns if turn["match"] not in on_show)
    await spectator.send(type="follow", match=other["match"])
    assert (await spectator.skip_to("match"))["match"]["id"] == other["match"]
    await ada.move(other, action="reject")
    assert len((await spectator.skip_to("match"))["match"]["history"]) == 1
    await spectator.send(type="follow", match="t.999")
    assert (await spectator.skip_to("error"))["code"] == "not_found"


async def test_the_lobby_hears_of_a_tournament_that_was_over_in_a_moment(live):
    spectator = await live.wire("/watch")
    assert await spectator.expect("snapshot") == {"type": "snapshot", "tournaments": [], "matches": []}
    await live.play_out({"ada": linear, "bob": thirds}, matches_per_pair=2)
    assert (await next_match(spectator, lambda record: record["ending"]))["tournament"] == "t"


async def test_watching_a_tournament_that_is_not_there(live):
    spectator = await live.wire("/watch?tournament=nowhere")
    assert (await spectator.expect("error"))["message"] == "there is no tournament 'nowhere'"


async def test_changes_add_up_to_the_whole_record_and_carry_each_move_once(live):
    await live.create(matches_per_pair=1, rules={"rounds": 3})
    bots = [await live.raw_bot("ada"), await live.raw_bot("bob")]
    early = await live.wire("/watch?tournament=t&changes=true")
    await live.control("start")
    record, sent = None, []

    async def catch_up(spectator, moves, record):
        while not record or len(record.turns) < moves:
            event = msgspec.convert(await spectator.skip_to("match"), MatchEvent)
            sent.extend(entry["message"] for entry in event.match.history)
            record = event.added_to(record)
        return record

    for number in range(6):
        bot = bots[number % 2]
        await bot.move(await bot.skip_to("turn"), action="reject", message=f"No {number}")
        record = await catch_up(early, number + 1, record)
        if number == 3:
            assert sent == [f"No {each}" for each in range(4)]
            await live.control("mute", name="ada", reason="Rude")
            await early.send(type="follow", match="t.0")
    assert record == msgspec.convert(await live.get("/api/matches/t.0"), MatchRecord)
    assert [entry["message"] for entry in record.history[:2]] == ["", "No 1"]


async def test_a_list_can_leave_out_the_histories_and_is_compressed(live):
    await live.play_out({"ada": hardliner, "bob": hardliner}, matches_per_pair=2, rules={"rounds": 50})
    path = "/api/tournaments/t/matches"
    whole, brief = (await live.get(path))["matches"], (await live.get(f"{path}?history=false"))["matches"]
    assert brief == [each | {"history": [], "turns": [], "moves": len(each["turns"])} for each in whole]
    reply = await live.http.get(path)
    assert 10 * reply.num_bytes_downloaded < len(reply.content)
