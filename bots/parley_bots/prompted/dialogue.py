"""What the model is asked on one turn of any game, and the way from its text to a legal move."""

import inspect
import re
from typing import Any

import msgspec

from parley_protocol import IllegalMove
from parley_protocol.game import AnyGame
from parley_protocol.narration import retyped
from parley_protocol.prompter import quoted

STRATEGY_HEADING = "ADDITIONAL STRATEGY INSTRUCTIONS"

_CODE_FENCE = re.compile(r"\A\s*```(?:json)?|```\s*\Z")


class Dialogue:
    def __init__(self, game: AnyGame, view: Any, seat: str, config: Any = None) -> None:
        """Without the match's `config`, the rules are told only as far as they hold for every setting."""
        self._game = game
        self._seat = seat
        self._view = view if type(view) is game.view_type else retyped(view, game.view_type)
        self._prompter = game.prompter(_rules(game, config), game.move_type)
        self.schema = self._prompter.schema(self._view)

    def system_instruction(self, strategy: str) -> str:
        briefing = self._prompter.briefing(self._view, self._seat)
        return f"{briefing}\n\n{STRATEGY_HEADING}\n{strategy}" if strategy else briefing

    def question(self, *, with_messages: bool = True) -> str:
        return self._prompter.turn(self._view, with_messages=with_messages)

    def repair(self, reason: str) -> str:
        return f"{self.question()}\n\nYour last answer was refused: {quoted(reason)}. Answer again."

    def read_move(self, text: str) -> Any:
        """Raises `IllegalMove`, with a reason that the model can act on."""
        if not text.strip():
            raise IllegalMove("the answer was empty")
        try:
            move = self._prompter.read(_CODE_FENCE.sub("", text), self._view)
        except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
            raise IllegalMove(f"the answer is not JSON of the required shape: {str(error)[:200]}") from None
        self._game.check(self._view, move)
        return move


def _rules(game: AnyGame, config: Any) -> str:
    if not isinstance(config, game.config_type):
        return inspect.cleandoc(game.__doc__ or game.name)
    return f"{game.describe(config)}\nSettings: {quoted(msgspec.to_builtins(config))}"
