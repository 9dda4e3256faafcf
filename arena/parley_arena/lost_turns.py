"""Telling a run that measured its players from one that measured only a failing model or game."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from parley_protocol.records import MatchRecord
from parley_server.referee.matches.log import GAME_FAILED


def let_down(records: Iterable[MatchRecord]) -> dict[str, str]:
    """A sentence for each player that lost most of its turns, or of its matches, to its model."""
    turns: Counter[str] = Counter()
    matches: Counter[str] = Counter()
    forfeits: Counter[str] = Counter()
    causes: dict[str, Counter[str]] = {}
    for record in records:
        matches.update(set(record.seats.values()))
        turns.update(record.seats[turn.seat] for turn in record.turns)
        lost = [turn for turn in record.turns if turn.fault == "provider"]
        forfeits.update({record.seats[turn.seat] for turn in lost if turn.seat in record.forfeited})
        for turn in lost:
            causes.setdefault(record.seats[turn.seat], Counter())[turn.note or turn.detail or "unknown"] += 1
    return {
        name: (
            f"{name} lost {cause.total():,} of its {turns[name]:,} turns to its model, and so forfeited "
            f"{forfeits[name]:,} of {matches[name]:,} matches. Most often, {cause.most_common()[0][0]}"
        )
        for name, cause in causes.items()
        if 2 * cause.total() > turns[name] or 2 * forfeits[name] > matches[name]
    }


def not_a_result(failures: Mapping[str, str], records: Sequence[MatchRecord]) -> str | None:
    """`failures` are from `let_down`. The records are searched for matches that a bug in the game voided."""
    causes = list(failures.values())
    if reasons := [record.reason for record in records if record.reason.startswith(GAME_FAILED)]:
        causes.append(f"{len(reasons):,} of {len(records):,} matches count for nobody, since {reasons[0]}")
    return f"This is not a result. {'. '.join(causes)}." if causes else None
