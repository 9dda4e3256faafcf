"""Turns that carry only what is new."""

import copy
import dataclasses
import json
import pickle
from random import Random

import msgspec
import pytest

import parley_arena as arena
from parley_games.bargain import BARGAIN
from parley_games.conformance import check_game
from parley_games.split import CHALLENGE
from parley_games.split.game import Split
from parley_protocol.match import MatchState
from parley_protocol.messages import Result, Turn
from parley_protocol.split import SplitEntry, SplitView
from parley_sdk import propose, reject
from parley_sdk.views import SeatView
from parley_server.bus import topics

encode = msgspec.json.encode


class OpenEntry(msgspec.Struct):
    seat: str


class OpenView(msgspec.Struct):
    history: list[OpenEntry]


class CountingView(msgspec.Struct):
    history: tuple[SplitEntry, ...]
    moves: int = 0

    def __post_init__(self):
        self.moves = len(self.history)


@dataclasses.dataclass
class PlainView:
    history: list[dict]


def views_of_a(rule_set, rounds=60):
    """Each of A's views in a match of random proposals, and the same as the SDK rebuilds it."""
    game, config, rng = rule_set.game, rule_set.configure({"rounds": rounds}), Random(1)
    match, earlier, rebuilt = MatchState(game, config, game.deal(config, rng)), None, None
    for seat, view in match.turns():
        if seat == "A":
            if rebuilt:
                rebuilt.update(msgspec.Raw(encode(game.changes(view, earlier))))
            rebuilt, earlier = rebuilt or SeatView(msgspec.Raw(encode(view))), view
            yield view, rebuilt
        while (move := game.sample(view, rng)).action != "propose":
            pass
        match.apply(seat, msgspec.structs.replace(move, message='é "],[" \\'))


@pytest.mark.parametrize(
    ("rule_set", "view_type"),
    [(BARGAIN, BARGAIN.game.view_type), (BARGAIN, dict)]
    + [(CHALLENGE, each) for each in (SplitView, dict, OpenView, CountingView, PlainView)],
)
def test_a_rebuilt_view_is_the_whole_one(rule_set, view_type):
    decode = msgspec.json.Decoder(view_type).decode
    for view, rebuilt in views_of_a(rule_set):
        assert bytes(rebuilt.encoded()) == encode(view)
        assert rebuilt.decoded(decode) == decode(encode(view))


@pytest.mark.parametrize(
    ("view_type", "spoil"),
    [
        (SplitView, lambda view: view.pool.clear()),
        (SplitView, lambda view: view.my_claims[-1].__setitem__("hats", 99)),
        (SplitView, lambda view: view.their_claims[0].pop("hats")),
        (SplitView, lambda view: view.their_claims[-1].update(hats=99)),
        (dict, lambda view: view["history"].reverse()),
        (dict, lambda view: view["history"][0].clear()),
        (dict, lambda view: view["history"][0]["keep"].popitem()),
        (OpenView, lambda view: setattr(view.history[0], "seat", "Z")),
    ],
)
def test_what_a_bot_does_to_its_view_stays_out_of_the_next(view_type, spoil):
    decode = msgspec.json.Decoder(view_type).decode
    for view, rebuilt in views_of_a(CHALLENGE):
        given = rebuilt.decoded(decode)
        assert given == decode(encode(view))
        if view.round % 3 == 0:
            spoil(given)


def test_a_long_history_is_decoded_once_and_copies_as_plain_data():
    decode = msgspec.json.Decoder(SplitView).decode
    *_, before, last = [rebuilt.decoded(decode) for _, rebuilt in views_of_a(CHALLENGE)]
    assert last.history[0] is before.history[0]
    for duplicate in (copy.deepcopy(last), pickle.loads(pickle.dumps(last))):
        assert duplicate == last and type(duplicate.history[0].keep) is dict
    assert json.dumps(last.history[0].keep) == json.dumps(dict(last.history[0].keep))


async def test_only_a_client_that_asks_gets_changes_and_a_reconnect_starts_whole(live):
    await live.create(matches_per_pair=1)
    bots = {"ada": await live.raw_bot("ada", changes=True), "bob": await live.raw_bot("bob")}
    await live.control("start")
    order = list((await live.get("/api/matches/t.0"))["seats"].values())
    turns = {"ada": [], "bob": []}
    for number in range(8):
        name = order[number % 2]
        if number == 4 + order.index("bob"):
            bots["ada"] = await live.raw_bot("ada", join=None, changes=True)
        turns[name].append(await bots[name].expect("turn"))
        await bots[name].move(turns[name][-1], action="reject")
    assert not any("since" in turn for turn in turns["bob"])
    first, second = turns["ada"][:2]
    assert second["since"] == first["turn"] and second["view"].keys() == {"round", "offer", "history"}
    assert len(second["view"]["history"]) == 2
    whole = [turn["view"]["round"] for turn in turns["ada"] if "since" not in turn]
    assert whole == [1, 4 if order[0] == "ada" else 3]


async def test_a_turn_that_was_not_answered_is_never_built_on(live):
    await live.create(matches_per_pair=1)
    ada = await live.raw_bot("ada", changes=True)
    await live.sdk_bot("bob", lambda view: reject())
    await live.control("start")
    await ada.move(await ada.expect("turn"), action="reject")
    await ada.move(partial := await ada.expect("turn"), action="dance")
    again = await ada.skip_to("turn")
    assert "since" in partial and "since" not in again and again["turn"] == partial["turn"]
    live.clock.advance(11)
    assert "since" not in await ada.skip_to("turn")


def test_changes_made_for_an_earlier_connection_are_withheld_from_one_that_did_not_ask():
    whole = Turn("t.0", 2, "split", "A", 1, {"since": 3})
    result = Result("t.2", "A", "deal", {})
    delivery = encode([whole, Turn("t.1", 2, "split", "A", 1, {}, since=0), result])
    assert topics.without_changes(delivery) == encode([whole, result])


async def test_luck_is_the_same_with_changes_as_with_whole_views(live):
    def lucky(view, turn):
        return propose(view.pool, str(turn.rng.random()))

    await live.create(matches_per_pair=1, seed=3)
    tasks = [await live.sdk_bot(name, lucky, seed=3) for name in ("ada", "bob")]
    await live.control("start")
    await tasks[0]
    (record,) = await live.matches()
    (local,) = arena.tournament({"ada": lucky, "bob": lucky}, matches_per_pair=1, seed=3).matches
    assert record["history"] == local.to_dict()["history"]


def test_a_variant_of_a_game_does_not_inherit_its_changes():
    class Variant(Split):
        pass

    (first, _), (second, _), *_ = views_of_a(CHALLENGE)
    assert Variant().changes(second, first) is None


def test_check_game_finds_a_field_that_changes_leaves_out():
    class Forgetful(Split):
        def changes(self, view, earlier):
            return {"history": view.history[len(earlier.history) :], "offer": view.offer}

    problems = [each for each in check_game(Forgetful(), CHALLENGE.config, matches=5).values() if each]
    assert len(problems) == 1 and "changes gives A a wrong view at $.round" in problems[0]
