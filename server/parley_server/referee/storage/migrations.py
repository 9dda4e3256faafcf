"""Reading what earlier releases stored. Nothing else in the referee knows their formats."""

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from parley_server.referee.matches.log import Cause, Stop

_CAUSES_BY_REASON: dict[str, Cause] = {
    "not connected, or not answering": "absent",
    "an entrant was disqualified": "disqualified",
    "the host replaced one of its players": "replaced",
    "the host called time": "time called",
    "the tournament was ended early": "ended early",
    "the game raised ": "game failed",
}


def cause_in(reason: str) -> Cause:
    """A stop once had only words. Any but the referee's own were the host's reason for a void."""
    return next((cause for words, cause in _CAUSES_BY_REASON.items() if reason.startswith(words)), "voided")


def with_cause(stop: Stop) -> Stop:
    return stop if stop.cause else replace(stop, cause=cause_in(stop.reason))


def snapshot_from_version_1(stored: bytes) -> bytes:
    """Its state was called the charter, and had one table of prompts and another of programs."""
    # The other parts stay as they are, since they hold integers of any size.
    parts = msgspec.json.decode(stored, type=dict[str, Raw])
    fields = {"ranking_version": 1} | msgspec.json.decode(parts.pop("charter", b"{}"))
    if fields.get("status", "open") == "open":
        # It has no standings to keep, so it gets the current ranking.
        del fields["ranking_version"]
    hosted = {name: {"kind": "prompt", "key": key} for name, key in fields.pop("prompted", {}).items()}
    for name, program in fields.pop("programs", {}).items():
        upload = program.get("upload") or {}
        hosted[name] = {"kind": "upload" if upload else "local", "sha256": program["sha256"], **upload}
    if fields.get("settings", {}).get("format") == "ladder":
        first = {"version": 1, "first_match": 0}
        fields["played_versions"] = {
            name: [first | {"sha256": entry.get("sha256")}] for name, entry in hosted.items()
        }
    return msgspec.json.encode({**parts, "state": fields | {"hosted": hosted}})
