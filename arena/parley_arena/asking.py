"""Calling a bot for one move of a match that has no referee."""

import time
from typing import Any

import msgspec

from parley_protocol import IllegalMove
from parley_protocol.game import AnyGame
from parley_sdk import Bot, Turn
from parley_sdk.bot import Player
from parley_sdk.turns import encode_move, luck_of
from parley_sdk.views import SeatView


class Asker:
    """The bot gets the same view and `turn.rng` as from the SDK. Its exceptions are the caller's."""

    def __init__(self, bot: Bot, game: AnyGame, move_seconds: float) -> None:
        self.player = Player(bot)
        self._game = game
        self._move_seconds = move_seconds

    def ask(
        self, view: Any, match: str, number: int, seat: str, seats: dict[str, str], seed: int | None
    ) -> Any:
        """What the bot returns, which for an async bot is a coroutine."""
        sent = msgspec.Raw(msgspec.json.encode(view))
        deadline = time.monotonic() + self._move_seconds
        return self.player.move(
            SeatView(sent),
            Turn(match, number, self._game.name, seat, deadline, seats, seed=luck_of(seed, sent)),
        )

    def legal_move(self, returned: Any, view: Any) -> Any:
        """Raises `IllegalMove`."""
        try:
            move = msgspec.json.decode(encode_move(returned), type=self._game.move_type)
        except (TypeError, msgspec.DecodeError) as error:
            raise IllegalMove(f"that is not a {self._game.name} move: {error}") from None
        self._game.check(view, move)
        return move
