"""What a program printed, and what its runner has to tell its author."""

import codecs
from collections.abc import Callable

_FIRST_CHARACTERS = 100_000
_LAST_CHARACTERS = 28_000


class Log:
    """Keeps the start and the end, since a flood of prints must not push out the last traceback."""

    def __init__(self, echo: Callable[[str], object] = lambda text: None) -> None:
        """`echo` gets the start as it comes, and the end on `close`."""
        self._echo = echo
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._first = ""
        self._last = ""
        self._beyond_first = 0

    @property
    def text(self) -> str:
        return self._first + self._rest

    def write(self, data: bytes) -> None:
        text, room = self._decode(data), _FIRST_CHARACTERS - len(self._first)
        if first := text[:room]:
            self._first += first
            self._echo(first)
        if rest := text[room:]:
            self._beyond_first += len(rest)
            self._last = (self._last + rest)[-_LAST_CHARACTERS:]

    def note(self, line: str) -> None:
        """Add a line of Parley's own."""
        is_mid_line = (self._last or self._first)[-1:] not in ("", "\n")
        self.write(("\n" * is_mid_line + f"parley: {line}\n").encode(errors="replace"))

    def close(self) -> None:
        if self._rest:
            self._echo(self._rest)
        self._echo = lambda text: None

    @property
    def _rest(self) -> str:
        left_out = self._beyond_first - len(self._last)
        return (
            f"\nparley: {left_out:,} characters are left out here\n{self._last}" if left_out else self._last
        )
