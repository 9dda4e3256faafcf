"""A bug in a game plugin costs its own matches, and never the server."""

from dataclasses import replace

import pytest

from parley_bots.classic import linear
from parley_games.split import CHALLENGE
from parley_games.split.game import Split
from parley_protocol import Outcome


def fail(*_):
    raise KeyError("a secret")


def after_one_move(method, replacement):
    def broken(self, state, *rest):
        return (replacement if state.history else getattr(Split, method))(self, state, *rest)

    return {method: broken}


@pytest.mark.parametrize(
    "bug",
    [
        after_one_move("step", fail),
        after_one_move("view", lambda *_: object()),
        after_one_move("to_move", lambda *_: ()),
        after_one_move("outcome", lambda *_: Outcome("deal", {"A": float("nan"), "B": 0})),
        {"forfeit_score": fail},
    ],
    ids=lambda bug: next(iter(bug)),
)
async def test_the_match_is_void_and_the_server_plays_on(live, bug):
    live.server.services.plugins.games.add("buggy", replace(CHALLENGE, game=type("Buggy", (Split,), bug)()))
    await live.play_out(
        {"ada": lambda view: None, "bob": lambda view: None}, game="buggy", matches_per_pair=2
    )
    records = await live.matches()
    assert [record["ending"] for record in records] == ["void", "void"]
    assert "secret" not in str(records)
    assert (await live.play_out({"cy": linear, "di": linear}, id="healthy"))["played"] == 10
