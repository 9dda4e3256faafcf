"""A bot on a server: signing in, entering, and playing until it is over."""

import asyncio
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypedDict, Unpack

from parley_protocol.errors import Refusal, relayed
from parley_protocol.messages import PROTOCOL, Error, Finished, Hello, Join, Joined, Practice, Result, Welcome
from parley_protocol.tournaments import DEFAULT_RULE_SET
from parley_sdk.address import DEFAULT_SERVER
from parley_sdk.bot import Bot
from parley_sdk.coroutines import run_blocking, until_first_ends
from parley_sdk.link import Incoming, Link
from parley_sdk.tokens import bot_token
from parley_sdk.turns import IncomingTurn, TurnRunner, TurnTaker

logger = logging.getLogger("parley_sdk")

_JOIN_AGAIN_SECONDS = 1.0
_PRACTICE_MOVE_SECONDS = Practice().move_seconds

_is_loading = ContextVar("is_loading", default=False)


@contextmanager
def loading_a_bot() -> Iterator[None]:
    """Keeps a file from playing on a server when a command only meant to read its bot."""
    before = _is_loading.set(True)
    try:
        yield
    finally:
        _is_loading.reset(before)


class ClientOptions(TypedDict, total=False):
    """The keyword arguments of `Client`."""

    name: str | None
    server: str | None
    token: str | None
    max_matches: int
    seed: int | None
    patience: float
    on_waiting: Callable[[str], None] | None
    on_joined: Callable[[str], None] | None
    on_result: Callable[[Result], None] | None


class PlayOptions(ClientOptions, total=False):
    """The keyword arguments of `play`."""

    tournament: str | None
    role: str | None
    practice: str | None
    against: str | None
    matches: int


class Client:
    """One bot under one name. `play` and `run` cover the usual cases."""

    def __init__(
        self,
        bot: Bot | TurnTaker,
        *,
        name: str | None = None,
        server: str | None = None,
        token: str | None = None,
        max_matches: int = 32,
        seed: int | None = None,
        patience: float = 900,
        on_joined: Callable[[str], None] | None = None,
        on_result: Callable[[Result], None] | None = None,
        on_waiting: Callable[[str], None] | None = None,
    ) -> None:
        """`seed` makes `turn.rng` repeatable. `patience` is how many seconds a lost server is waited for.

        With `on_waiting`, a late bot waits for the host to admit it. It is called once, with the reason.
        """
        server = server or os.environ.get("PARLEY_SERVER") or DEFAULT_SERVER
        self.name = name or str(getattr(bot, "__name__", type(bot).__name__))
        token = token or os.environ.get("PARLEY_TOKEN") or bot_token(server, self.name)
        self._turns = bot if isinstance(bot, TurnTaker) else TurnRunner(bot, self.name)
        hello = Hello(PROTOCOL, self.name, token, max_matches, batch=True, changes=self._turns.takes_changes)
        self._link = Link(server, hello, self._receive, patience)
        self._seed = seed
        self._on_joined = on_joined
        self._on_result = on_result
        self._on_waiting = on_waiting
        self._next_try: asyncio.TimerHandle | None = None
        self._wish: Join | Practice | None = None
        self._joined = False
        self._end: asyncio.Future[Finished] | None = None

    async def join(self, tournament: str, role: str | None = None) -> Finished:
        """Enter a tournament and play until it is over."""
        return await self._play(Join(tournament, role, wait=self._on_waiting is not None))

    async def practice(
        self,
        game: str = DEFAULT_RULE_SET,
        against: str | None = None,
        matches: int = 10,
        role: str | None = None,
        move_seconds: float = _PRACTICE_MOVE_SECONDS,
    ) -> Finished:
        return await self._play(Practice(game, against, matches, role, move_seconds))

    async def attend(self) -> None:
        """Play whatever this name is entered in, until cancelled."""
        await self._play(None)

    async def _play(self, wish: Join | Practice | None) -> Finished:
        if _is_loading.get():
            advice = 'put that call under `if __name__ == "__main__":`'
            raise Refusal("bad_message", f"it starts to play as soon as it is imported; {advice}")
        self._wish, self._joined = wish, False
        self._end = asyncio.get_running_loop().create_future()
        self._turns.attach(self._link.send, self._stop)
        try:
            return await until_first_ends(self._end, self._link.run())
        finally:
            if self._next_try:
                self._next_try.cancel()
                self._next_try = None
            self._turns.close()

    def _stop(self, error: Exception) -> None:
        if end := self._end:
            end.get_loop().call_soon_threadsafe(lambda: None if end.done() else end.set_exception(error))

    def _receive(self, message: Incoming) -> None:
        if isinstance(message, IncomingTurn):
            self._turns.start(message, self._seed)
        elif isinstance(message, Result):
            self._turns.end(message)
            if self._on_result:
                self._on_result(message)
        elif isinstance(message, Error):
            self._complain(message)
        elif isinstance(message, Welcome):
            self.name = message.name
            if self._wish:
                self._link.send(self._wish)
        elif isinstance(message, Joined):
            if isinstance(self._wish, Practice):
                # After a reconnect, go on with this practice rather than start another.
                self._wish = Join(message.tournament)
            if self._on_joined and not self._joined:
                self._on_joined(message.tournament)
            self._joined = True
        elif isinstance(self._wish, Join) and self._wish.tournament == message.tournament:
            assert self._end
            if not self._end.done():
                self._end.set_result(message)

    def _complain(self, error: Error) -> None:
        if error.match is not None and error.turn is not None:
            if error.code == "illegal_move":
                self._turns.refused(error.match, error.turn, error.message)
            # A stale answer is normal after a reconnect, and a late one is reported with its cause.
            elif error.code not in ("stale_turn", "timed_out"):
                logger.warning("%s, turn %d of %s: %s", self.name, error.turn, error.match, error.message)
        elif error.code == "not_admitted":
            self._join_again_soon(error.message)
        elif error.code == "unavailable" or (self._joined and error.code in ("rate_limited", "bad_message")):
            logger.warning("%s", error.message)
        else:
            raise relayed(error.code, error.message)

    def _join_again_soon(self, why: str) -> None:
        assert self._on_waiting and self._wish
        if self._next_try:
            self._next_try.cancel()
        else:
            self._on_waiting(why)
        self._next_try = asyncio.get_running_loop().call_later(
            _JOIN_AGAIN_SECONDS, self._link.send, self._wish
        )


async def play(
    bot: Bot,
    *,
    tournament: str | None = None,
    role: str | None = None,
    practice: str | None = None,
    against: str | None = None,
    matches: int = 10,
    **options: Unpack[ClientOptions],
) -> Finished:
    """Enter `tournament`, or `practice` a game against a house bot. `options` are those of `Client`."""
    if tournament is not None and practice is None:
        return await Client(bot, **options).join(tournament, role)
    if practice is not None and tournament is None:
        return await Client(bot, **options).practice(practice, against, matches, role)
    raise ValueError("give either tournament= or practice=")


def run(bot: Bot, **options: Unpack[PlayOptions]) -> Finished:
    """`play`, for a script or a notebook: it returns when the matches are over."""
    try:
        return run_blocking(play(bot, **options))
    except Refusal as refusal:
        # The event loop's frames would bury the reason.
        raise refusal.with_traceback(None) from None
