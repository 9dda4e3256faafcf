"""Bringing the lines of exports of versions 1 and 2 up to date. What is malformed is left for the decoder."""

from typing import Any

from parley_server.referee.storage.migrations import cause_in


def upgraded_header(header: Any, checksum: str) -> Any:
    """The first exports had no checksum, so such a header gets the `checksum` that fits it."""
    header.setdefault("ranking_version", 1)
    if header["version"] < 3:
        header["checksum"] = header.get("checksum") or checksum
    match header:
        case {"version": 1 | 2, "tournament": {"standings": list(rows)}}:
            for row in rows:
                match row:
                    case {"mean": int() | float() as mean, "correction": int() | float() as correction}:
                        row["plain_mean"] = mean - correction
    return header


def upgraded_match(line: Any) -> Any:
    match line:
        case {"interruption": {"reason": str(reason)} as cut} if "cause" not in cut:
            cut["cause"] = cause_in(reason)
    return line
