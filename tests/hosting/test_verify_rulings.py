"""An honest export verifies, in whatever order the host's rulings came."""

import io
from contextlib import suppress
from random import Random

import msgspec
import pytest

from parley_games.split import SPLIT
from parley_protocol.errors import Refusal
from parley_protocol.messages import Move, Turn
from parley_protocol.tournaments import Settings
from parley_server.export.lines import encoded
from parley_server.export.verify import verify_export
from parley_server.export.writer import header_of, line_of
from parley_server.referee import controls
from parley_server.referee.creation import new_state
from parley_server.referee.matches.recorder import Recorder
from parley_server.referee.referee import Referee
from parley_server.referee.requests.queries import get_state_and_info
from parley_server.referee.scheduling.presence import Presence
from parley_server.referee.storage.snapshots import Saved, StoredTournament, decode_log
from tests.hosting.events import PLUGINS

NAMES = "abcdef"
STEPS_WITH_RULINGS = 120


def rule(tournament, rng):
    name, rounds, either = rng.choice(NAMES), tournament.rounds, rng.random() < 0.5
    rulings = [lambda: controls.admit(tournament, name, None, "")] * 8
    rulings += [lambda: controls.disqualify(tournament, name, "")] * 4
    rulings += [lambda: controls.end(tournament, "", now=either)]
    if tournament.state.rounds:
        rulings += [
            lambda: rounds.pair_again(None, swap=either),
            rounds.call_time,
            rounds.seat_latecomers,
        ] * 3
        rulings += [lambda: rounds.replace(name, ""), lambda: rounds.bring_back(name, "")] * 3
    with suppress(Refusal):
        rng.choice(rulings)()


def play(settings, rng):
    referee, state = Referee(PLUGINS), new_state(settings, "tournament", PLUGINS, "secret", 0)
    tournament = referee.load(Saved(msgspec.json.encode(StoredTournament(state))))
    for name in (*NAMES, *state.fillers.values()):
        referee.on_presence(Presence(name, name, 2))
    for name in NAMES[:4]:
        controls.admit(tournament, name, None, "")
    controls.start(tournament)
    logs, waits_for_host = [], settings.hold_open or settings.format == "ladder"
    for step in range(2_000):
        referee.set_time(0, step)
        flushed = referee.flush()
        logs += [
            decode_log(each.log) for effects in flushed if effects.write for each in effects.write.archived
        ]
        referee.set_time(0, step + 0.5)
        if step < STEPS_WITH_RULINGS:
            if rng.random() < 0.1:
                rule(tournament, rng)
        elif tournament.state.status == "finished":
            return tournament, logs
        elif tournament.awaits_end or (waits_for_host and not tournament.state.is_ending):
            controls.end(tournament, "", now=False)
        for name, messages in (mail for effects in flushed for mail in effects.mail.items()):
            for turn in (each for each in messages if isinstance(each, Turn)):
                move = SPLIT.sample(msgspec.json.decode(turn.view, type=SPLIT.view_type), rng)
                tournament.answer(name, [Move(turn.match, turn.turn, msgspec.Raw(msgspec.json.encode(move)))])
    raise AssertionError("it never finished")


@pytest.mark.parametrize(
    "given",
    [
        {"format": "round_robin", "finalists": 2},
        {"format": "gauntlet", "challengers": ["a", "e"], "finalists": 3},
        {"format": "ladder", "finalists": 2, "min_matches": 0},
        {"format": "pairs", "hold_open": True},
    ],
    ids=lambda given: given["format"],
)
def test_the_export_verifies_after_any_rulings(given):
    for seed in range(15):
        tournament, logs = play(Settings(id="t", matches_per_pair=2, seed=seed, **given), Random(seed))
        recorder = Recorder(tournament.state, tournament.rulebook)
        lines = [
            header_of(recorder, get_state_and_info(tournament)),
            *(line_of(recorder, log, ()) for log in logs),
        ]
        report = verify_export(io.BytesIO(b"".join(map(encoded, lines))), "t.jsonl", PLUGINS)
        assert (report.problems, report.unchecked, report.matches) == ([], [], tournament.played), seed
