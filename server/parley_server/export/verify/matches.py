"""One match: its scenario, each of its moves, and the record that they lead to."""

import msgspec
from msgspec import Raw
from msgspec.structs import asdict, replace

from parley_protocol import IllegalMove
from parley_protocol.records import MatchRecord, TurnRecord
from parley_server.export.lines import MatchLine
from parley_server.export.verify.mismatches import Mismatch, require_same
from parley_server.referee.matches.log import Deal, Play, Stop
from parley_server.referee.matches.match import Match
from parley_server.referee.matches.recorder import Recorder

_encode = msgspec.json.Encoder().encode


def replay(recorder: Recorder, line: MatchLine, number: int) -> Match:
    """Play the line's moves on the line's scenario, judging each as the referee would."""
    rulebook = recorder.rulebook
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
            _play(recorder, match, turn, Raw(_encode(move)))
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


def check_scenario(recorder: Recorder, match: Match) -> None:
    deal = match.deal
    try:
        dealt = recorder.rulebook.scenario(deal.stage, deal.lineup, deal.repeat, match.number)
        require_same(match.scenario, dealt, "scenario")
    except Mismatch as mismatch:
        raise Mismatch(f"the secret deals another scenario: {mismatch}") from None


def check_record(line: MatchLine, expected: MatchRecord) -> None:
    """The turns are the replay's own input, and only the line has their notes."""
    stated = {field: getattr(line, field) for field in MatchRecord.__struct_fields__}
    require_same(stated, asdict(replace(expected, turns=line.turns)))


def _play(recorder: Recorder, match: Match, turn: TurnRecord, raw: Raw) -> None:
    game = recorder.rulebook.game
    if turn.seat not in dict(match.owed()):
        raise Mismatch("the match was over" if match.ending else f"it was not {turn.seat}'s turn")
    move, view = recorder.rulebook.move_decoder.decode(raw), game.view(match.state, turn.seat)
    if turn.fault is None:
        game.check(view, move)
    elif game.mute(move) != game.mute(game.default(view)):
        raise Mismatch("a lost turn is always the game's default move")
    if turn.fault == "timeout" and turn.ms < round(recorder.state.settings.move_seconds * 1000):
        raise Mismatch(f"it timed out after {turn.ms} ms, with time left")
    match.play(Play(turn.seat, raw, turn.ms, fault=turn.fault, usage=turn.usage), move)
