"""Playing a match of an export again, and saying where the file differs from what was recomputed."""

from math import isclose
from typing import Any

import msgspec
from msgspec import Raw
from msgspec.structs import asdict, replace

from parley_protocol import IllegalMove
from parley_protocol.records import MatchRecord, TurnRecord
from parley_server.export.lines import MatchLine
from parley_server.referee.matches.log import Deal, Play, Stop
from parley_server.referee.matches.match import Match
from parley_server.referee.rulebook import Rulebook

_encode = msgspec.json.Encoder().encode


class Mismatch(Exception):
    """The export can't be what the referee wrote."""


def replay(rulebook: Rulebook, line: MatchLine, number: int) -> Match:
    """Play the line's moves on the line's scenario, judging each as the referee would."""
    if line.moves is None or len(line.moves) != len(line.turns):
        raise Mismatch(f"it has {len(line.turns)} turns and {len(line.moves or ())} moves")
    lineup = tuple(line.seats[seat] for seat in rulebook.seats)
    deal = Deal(line.stage, lineup, line.repeat, Raw(_encode(line.scenario)), line.dealt_at)
    try:
        match = Match(rulebook, number, deal)
    except msgspec.DecodeError as error:
        raise Mismatch(f"its scenario is not one of this game's: {error}") from None
    for index, (turn, move) in enumerate(zip(line.turns, line.moves, strict=True)):
        try:
            _play(rulebook, match, turn, Raw(_encode(move)))
        except (Mismatch, IllegalMove, msgspec.DecodeError) as error:
            raise Mismatch(f"turn {index} can't have been played: {error}") from None
    if cut := line.interruption:
        if match.ending:
            raise Mismatch(f"it was over before its {cut.ending}")
        if cut.ending == "forfeit" and (match.plays or not cut.seats or set(cut.seats) - set(match.seats)):
            raise Mismatch("only a seat that was absent before the first move forfeits without play")
        match.stop(Stop(cut.ending, cut.reason, tuple(cut.seats), cut.cause))
    if not match.ending:
        raise Mismatch("its moves stop before the match is over")
    return match


def check_scenario(rulebook: Rulebook, match: Match) -> None:
    try:
        require_same(match.scenario, rulebook.scenario(*match.deal.key, match.number), "scenario")
    except Mismatch as mismatch:
        raise Mismatch(f"the secret deals another scenario: {mismatch}") from None


def check_record(line: MatchLine, expected: MatchRecord) -> None:
    """The turns are the replay's own input, and only the line has their notes."""
    stated = {field: getattr(line, field) for field in MatchRecord.__struct_fields__}
    require_same(stated, asdict(replace(expected, turns=line.turns)))


def _play(rulebook: Rulebook, match: Match, turn: TurnRecord, raw: Raw) -> None:
    game = rulebook.game
    if turn.seat not in dict(match.owed()):
        raise Mismatch("the match was over" if match.ending else f"it was not {turn.seat}'s turn")
    move, view = rulebook.move_decoder.decode(raw), game.view(match.state, turn.seat)
    if turn.fault is None:
        game.check(view, move)
    elif game.mute(move) != game.mute(game.default(view)):
        raise Mismatch("a lost turn is always the game's default move")
    if turn.fault == "timeout" and turn.ms < round(rulebook.state.settings.move_seconds * 1000):
        raise Mismatch(f"it timed out after {turn.ms} ms, with time left")
    match.play(Play(turn.seat, raw, turn.ms, fault=turn.fault, usage=turn.usage), move)


def require_same(stated: Any, recomputed: Any, path: str = "") -> None:
    """Raises `Mismatch`, naming the first field that differs."""
    stated_json, recomputed_json = _encode(stated), _encode(recomputed)
    if stated_json != recomputed_json:
        _compare(msgspec.json.decode(stated_json), msgspec.json.decode(recomputed_json), path)


def _compare(stated: Any, recomputed: Any, path: str) -> None:
    if isinstance(stated, dict) and isinstance(recomputed, dict):
        for key in recomputed | stated:
            # A field that a game gained after the file was written is missing there, and empty here.
            if key in stated or not (recomputed[key] is False or recomputed[key] in ([], {})):
                _compare(stated.get(key), recomputed.get(key), f"{path}.{key}" if path else key)
    elif isinstance(stated, list) and isinstance(recomputed, list):
        if len(stated) != len(recomputed):
            raise Mismatch(f"{path} has {len(stated)} entries but should have {len(recomputed)}")
        for index, (left, right) in enumerate(zip(stated, recomputed, strict=True)):
            _compare(left, right, f"{path}[{index}]")
    elif not (stated == recomputed or _differ_by_rounding(stated, recomputed)):
        raise Mismatch(f"{path} is {_spell(stated)} but should be {_spell(recomputed)}")


def _differ_by_rounding(left: Any, right: Any) -> bool:
    """Python 3.12 changed how `sum` rounds, and an export must verify under any version."""
    return {type(left), type(right)} in ({float}, {float, int}) and isclose(left, right, abs_tol=1e-9)


def _spell(value: Any) -> str:
    text = _encode(value).decode()
    return text if len(text) <= 80 else text[:79] + "…"
