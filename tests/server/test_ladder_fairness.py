"""Ladders of equal bots, on the referee's core. Each score is pure luck, which its seat sees at once."""

from collections import Counter
from random import Random

import msgspec
import pytest

from parley_protocol import PARTY, Game, Outcome, Public, RuleSet
from parley_protocol.messages import Move, Turn
from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import Settings
from parley_server.referee import controls
from parley_server.referee.creation import new_state
from parley_server.referee.referee import Referee
from parley_server.referee.scheduling.presence import Presence
from parley_server.referee.storage.snapshots import Saved, StoredTournament

NAMES = [f"bot{number}" for number in range(6)]
CHEAT = NAMES[0]


class NoRules(msgspec.Struct):
    pass


class Lottery(Game):
    name, config_type, scenario_type, view_type, move_type = "lottery", NoRules, dict[str, float], float, int

    def seats(self, config):
        return {"A": PARTY, "B": PARTY}

    def deal(self, config, rng):
        return {"A": rng.random(), "B": rng.random()}

    def start(self, config, scenario):
        return scenario, 0

    def to_move(self, state):
        return ("AB"[state[1]],)

    def view(self, state, seat):
        return state[0][seat]

    def step(self, state, moves):
        return state[0], state[1] + 1

    def outcome(self, state):
        return Outcome("deal", state[0]) if state[1] == 2 else None

    def public(self, state):
        return Public(None, [])

    check = forfeit_score = default = sample = redraw = lambda *_: 0


def ladder(seed, trick=None, ticks=400, room=lambda name: 32):
    plugins = Plugins()
    plugins.games.add("lottery", RuleSet(Lottery(), NoRules(), ""))
    state = new_state(
        Settings(id="t", game="lottery", format="ladder", seed=seed), "tournament", plugins, "", 0
    )
    referee, rng, owed = Referee(plugins), Random(seed), []
    tournament = referee.load(Saved(msgspec.json.encode(StoredTournament(state))))
    for name in NAMES:
        referee.on_presence(Presence(name, name, room(name)))
        controls.admit(tournament, name, None, "")
    controls.start(tournament)
    tick = 0
    while tournament.state.status != "finished":
        tick += 1
        if tick == ticks:
            controls.end(tournament, "", now=False)
        for name, messages in (mail for effects in referee.flush() for mail in effects.mail.items()):
            for turn in (each for each in messages if isinstance(each, Turn)):
                stalls = (
                    trick == "stall" and name == CHEAT and tick > ticks / 2 and float(bytes(turn.view)) < 0.5
                )
                owed.append((ticks + 1 if stalls else tick + rng.randrange(2), name, turn))
        for _, name, turn in (each for each in owed if each[0] <= tick):
            referee.tournaments["t"].answer(name, [Move(turn.match, turn.turn, msgspec.Raw(b"0"))])
        owed = [each for each in owed if each[0] > tick]
        if trick == "leave" and tick % 5 == 0:
            leader = tournament.scoreboard.standings()[0]
            if leader.name == CHEAT and not leader.provisional:
                referee.on_presence(Presence(CHEAT, CHEAT))
    return tournament


def wins(trick, ladders):
    return Counter(ladder(seed, trick).scoreboard.standings()[0].name for seed in range(ladders))[CHEAT]


@pytest.mark.slow
@pytest.mark.parametrize("trick", ["stall", "leave"])
def test_no_trick_wins_more_than_a_fair_share_of_ladders(trick):
    # A fair share is 15, and 22 is two standard deviations above it.
    assert wins(trick, 90) <= 22


def test_the_end_waits_for_a_stalled_match_and_counts_it():
    tournament = ladder(1, "stall", ticks=60)
    assert sum(row.matches for row in tournament.scoreboard.standings()) == 2 * tournament.schedule.dealt


def test_deals_are_shared_equally_whatever_room_a_bot_offers():
    rows = ladder(1, room=lambda name: 1_000 if name == CHEAT else 1).scoreboard.standings()
    assert max(row.matches for row in rows) - min(row.matches for row in rows) <= 10 < rows[0].matches / 5
    assert [row.low for row in rows] == sorted((row.low for row in rows), reverse=True)
