"""Keeps a file from playing on a server when a command only meant to read its bot."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from parley_protocol.errors import Refusal

_loading = ContextVar("loading", default=False)


@contextmanager
def loading_a_bot() -> Iterator[None]:
    before = _loading.set(True)
    try:
        yield
    finally:
        _loading.reset(before)


def refuse_while_loading() -> None:
    if _loading.get():
        raise Refusal(
            "bad_message",
            'it starts to play as soon as it is imported; put that call under `if __name__ == "__main__":`',
        )
