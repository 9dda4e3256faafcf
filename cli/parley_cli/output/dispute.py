"""One match, for settling a dispute: how long each turn took, and whose fault each lost one was."""

import os
from datetime import UTC, datetime

from parley_arena.hosting.api import Api, as_reader, route
from parley_arena.results.record import Results
from parley_cli.entrant import as_entrant
from parley_cli.output.results import print_match
from parley_cli.output.terminal import print_table, say
from parley_protocol.errors import Refusal
from parley_protocol.records import MatchRecord, TurnRecord
from parley_protocol.tournaments import Settings, TournamentInfo

_VERDICTS = {
    "timeout": "lost by {name}: no legal move came in time",
    "illegal": "lost by {name}: every try was illegal",
    "crash": "lost by {name}: its bot gave up the turn",
    "provider": "lost to {name}'s model provider",
}


def print_troubles(results: Results) -> None:
    """List the matches that somebody might dispute."""
    troubles = [trouble for line in results.lines() if (trouble := _trouble(line, results.info))]
    for trouble in troubles:
        say(trouble)
    say(f"Matches with a lost turn, a walkover or a ruling: {len(troubles):,}. --match shows any match.")


def show_from_server(server: str, match: str, token: str | None, name: str | None) -> None:
    """With the notes that the entrant's token, or else the host's, may read."""
    public, with_notes = Api(server), route("matches", match, "notes", name=name)
    if (token := token or os.environ.get("PARLEY_TOKEN")) or name:
        record = as_entrant(server, name, token).get(with_notes, MatchRecord)
    else:
        try:
            record = as_reader(server).get(with_notes, MatchRecord)
        except Refusal:
            record = public.get(route("matches", match), MatchRecord)
    print_with_timings(record, public.get(route("tournaments", record.tournament), TournamentInfo).settings)


def _trouble(record: MatchRecord, info: TournamentInfo) -> str | None:
    blamed = dict.fromkeys(f"{record.seats[turn.seat]}: {turn.fault}" for turn in record.turns if turn.fault)
    out = [
        f"not counted: {name} is disqualified" for name in record.seats.values() if name in info.disqualified
    ]
    if not (causes := "; ".join(filter(None, [*blamed, record.reason, *out]))):
        return None
    return f"{record.id}  {' v '.join(record.seats.values())}  {record.ending}  ({causes})"


def print_with_timings(record: MatchRecord, settings: Settings) -> None:
    print_match(record)
    dealt = datetime.fromtimestamp(record.dealt_at, UTC).astimezone()
    bank = f", and each seat a bank of {settings.bank_seconds:g} s" if settings.bank_seconds else ""
    say(f"Dealt at {dealt:%F %T %Z}. Each move had {settings.move_seconds:g} s{bank}.")
    if not record.turns:
        say("No turn was played.")
        return
    banks = dict.fromkeys(record.seats, settings.bank_seconds)
    rows = []
    for number, turn in enumerate(record.turns):
        name, seconds = record.seats[turn.seat], turn.ms / 1000
        banks[turn.seat] = max(0, banks[turn.seat] - max(0, seconds - settings.move_seconds))
        verdict = _verdict(turn, name, late=seconds > settings.move_seconds)
        rows.append((str(number), name, f"{seconds:.3f} s", f"{banks[turn.seat]:.3f} s", verdict))
    print_table(("Turn", "Bot", "Took", "Bank left", "Outcome"), rows)


def _verdict(turn: TurnRecord, name: str, late: bool) -> str:
    if turn.fault:
        return _VERDICTS[turn.fault].format(name=name)
    return "played, in overtime" if late else "played"
