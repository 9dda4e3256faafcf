"""Replaying what happened since a tournament's snapshot. Stored results overrule the game's plugin."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from parley_protocol.errors import Refusal
from parley_server.referee.matches.log import Deal, JournalLine, MatchLog, Play
from parley_server.referee.matches.match import Match
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.storage.snapshots import decode_log


class Recovered(NamedTuple):
    ended: list[Match]
    live: list[Match]
    scored_otherwise: str | None
    """The id of the latest match whose stored result is not what the game now makes of it."""


def recover(
    rulebook: Rulebook,
    in_play: Iterable[MatchLog],
    journal: Sequence[JournalLine],
    results: Sequence[bytes] | None,
) -> Recovered:
    """Raises `Refusal` if the game no longer ends its matches where they ended."""
    stored = {log.number: log for log in map(decode_log, results or ())}
    live = {log.number: Match.replay(rulebook, log) for log in in_play}
    ended = []
    for number, entry in journal:
        if isinstance(entry, Deal):
            live[number] = Match(rulebook, number, entry)
        elif isinstance(entry, Play):
            live[number].replay_move(entry)
        else:
            live[number].stop(entry)
        if (match := live[number]).ending:
            ended.append(live.pop(number))
            if results is not None:
                log = stored.pop(number, None)
                if log is None or len(log.plays) != len(match.plays):
                    raise _ends_elsewhere(match)
                match.keep_result(log)
    for match in live.values():
        if match.ending or match.number in stored:
            raise _ends_elsewhere(match)
    checked = [*(Match.replay(rulebook, log) for log in stored.values()), *ended]
    changed = next((match.id for match in reversed(checked) if match.was_scored_otherwise), None)
    return Recovered(ended, list(live.values()), changed)


def _ends_elsewhere(match: Match) -> Refusal:
    return Refusal("conflict", f"its game has changed, and no longer ends {match.id} as it was played")
