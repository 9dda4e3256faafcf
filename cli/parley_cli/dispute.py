"""One match, for settling a dispute: how long each turn took, and whose fault each lost one was."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from parley_arena.hosting.api import Api, host_token, route
from parley_cli.entrant import as_entrant, naming
from parley_cli.terminal import print_table, say
from parley_cli.transcript import print_match
from parley_protocol.errors import Refusal
from parley_protocol.records import MatchRecord, TurnRecord
from parley_protocol.tournaments import Settings, TournamentInfo
from parley_sdk.address import is_local
from parley_server.export.lines import UNREADABLE, decode_match, read_export, version_of

_VERDICTS = {
    "timeout": "lost by {name}: no legal move came in time",
    "illegal": "lost by {name}: every try was illegal",
    "crash": "lost by {name}: its bot gave up the turn",
    "provider": "lost to {name}'s model provider",
}


def is_export(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return version_of(file.readline()) is not None
    return False


def show_from_export(path: Path, match: str | None) -> None:
    """`match` is an id or a number. Without one, list the matches that somebody might dispute."""
    with _reading(path), path.open("rb") as file:
        header, _, lines = read_export(file, str(path))
        records = (decode_match(line) for _, line in lines)
        if match is None:
            troubles = [trouble for record in records if (trouble := _trouble(record, header.tournament))]
        else:
            wanted = match if "." in match else f"{header.tournament.id}.{match}"
            found = next((record for record in records if record.id == wanted), None)
    if match is None:
        for trouble in troubles:
            say(trouble)
        say(f"Matches with a lost turn, a walkover or a ruling: {len(troubles):,}. --match shows any match.")
    elif found:
        _show(found, header.tournament.settings)
    else:
        raise Refusal("not_found", f"{path} has no match {wanted!r}")


def show_from_server(server: str, match: str, token: str | None, name: str | None) -> None:
    """With the notes that the entrant's token, or else the host's, may read."""
    public, with_notes = Api(server), naming(route("matches", match, "notes"), name)
    record = public.get(route("matches", match), MatchRecord)
    if (token := token or os.environ.get("PARLEY_TOKEN")) or name:
        record = as_entrant(server, name, token).get(with_notes, MatchRecord)
    elif is_local(server) or os.environ.get("PARLEY_HOST_TOKEN"):
        # The token saved for one's own server is not sent to somebody else's.
        with suppress(Refusal):
            record = Api(server, host_token()).get(with_notes, MatchRecord)
    _show(record, public.get(route("tournaments", record.tournament), TournamentInfo).settings)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refusal("not_found", f"can't read {path}: {error.strerror}") from None
    except UNREADABLE as error:
        raise Refusal("bad_message", f"{path} is damaged ({error}); `parley verify` says where") from None
    except ValueError as error:
        raise Refusal("bad_message", str(error)) from None


def _trouble(record: MatchRecord, info: TournamentInfo) -> str | None:
    blamed = dict.fromkeys(f"{record.seats[turn.seat]}: {turn.fault}" for turn in record.turns if turn.fault)
    out = [
        f"not counted: {name} is disqualified" for name in record.seats.values() if name in info.disqualified
    ]
    if not (causes := "; ".join(filter(None, [*blamed, record.reason, *out]))):
        return None
    return f"{record.id}  {' v '.join(record.seats.values())}  {record.ending}  ({causes})"


def _show(record: MatchRecord, settings: Settings) -> None:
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
