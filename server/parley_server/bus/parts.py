"""Carrying a payload of any size in messages of a bounded one."""

import secrets
from collections.abc import Iterator

# A sender that dies in mid-payload leaves its parts behind.
_UNFINISHED_PAYLOADS = 32


def split(payload: bytes, size: int) -> Iterator[tuple[str | None, bytes]]:
    """Each part, with a label unless it is the whole."""
    if len(payload) <= size:
        yield None, payload
        return
    key, starts = secrets.token_hex(8), range(0, len(payload), size)
    for start in starts:
        yield f"{key} {len(starts)}", payload[start : start + size]


class Joiner:
    """Parts come in order, though those of several senders may mingle, and some may never come."""

    def __init__(self) -> None:
        self._unfinished: dict[str, list[bytes]] = {}

    def add(self, label: str | None, part: bytes) -> bytes | None:
        """The payload, once it is whole."""
        if label is None:
            return part
        parts = self._unfinished.setdefault(label, [])
        parts.append(part)
        if len(parts) == int(label.partition(" ")[2]):
            return b"".join(self._unfinished.pop(label))
        if len(self._unfinished) > _UNFINISHED_PAYLOADS:
            del self._unfinished[next(iter(self._unfinished))]
        return None
