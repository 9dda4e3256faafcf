"""What the model is asked on one turn of any game, and the way from its text to a legal move."""

import inspect
from typing import Any

import msgspec

from parley_bots.prompted.answers import (
    may_hold_a_move,
    object_spans,
    split_thinking,
    talk_around,
    with_breaks_escaped,
)
from parley_protocol import IllegalMove
from parley_protocol.game import AnyGame, Game
from parley_protocol.narration import retyped
from parley_protocol.prompter import quoted

STRATEGY_HEADING = "ADDITIONAL STRATEGY INSTRUCTIONS"


class Dialogue:
    def __init__(
        self, game: AnyGame, view: Any, seat: str, config: Any = None, *, tells_worth: bool = True
    ) -> None:
        """Without the match's `config`, the rules are told only as far as they hold for every setting."""
        self._game = game
        self._seat = seat
        self._view = view if type(view) is game.view_type else retyped(view, game.view_type)
        self._prompter = game.prompter(_rules(game, config), game.move_type)
        self._prompter.tells_worth = tells_worth
        self.schema = self._prompter.schema(self._view)

    def system_instruction(self, strategy: str) -> str:
        briefing = self._prompter.briefing(self._view, self._seat)
        return f"{briefing}\n\n{STRATEGY_HEADING}\n{strategy}" if strategy else briefing

    def question(self, *, with_messages: bool = True) -> str:
        return self._prompter.turn(self._view, with_messages=with_messages)

    def repair(self, reason: str) -> str:
        return f"{self.question()}\n\nYour last answer was refused: {quoted(reason)}. Answer again."

    def default_move(self) -> Any:
        return self._game.default(self._view)

    def read(self, text: str) -> tuple[Any, str]:
        """The move, and whatever else the model wrote. Raises `IllegalMove`, with a reason for the model."""
        thinking, answer = split_thinking(text)
        if not answer.strip():
            raise IllegalMove(
                "the answer had only thinking, and no move" if thinking else "the answer was empty"
            )
        found = {(start, end): with_breaks_escaped(answer[start:end]) for start, end in object_spans(answer)}
        candidates = found or {(0, len(answer)): answer}
        moves, flaw = [], ""
        for (start, end), candidate in candidates.items():
            try:
                moves.append((self._prompter.read(candidate, self._view), start, end))
            except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
                flaw = str(error)[:200]
        if not moves:
            raise IllegalMove(f"the answer is not JSON of the required shape: {flaw}")
        move, start, end = moves[-1]
        # A later object that is broken may be the model's change of mind.
        after, fields = answer[max(candidates)[1] :], self.schema.get("properties", ())
        if any(other != move for other, _, _ in moves) or may_hold_a_move(after, fields):
            raise IllegalMove("the answer may hold more than one move; give one JSON object and nothing else")
        self._game.check(self._view, move)
        return move, "\n".join(filter(None, (thinking, talk_around(answer, start, end))))


def _rules(game: AnyGame, config: Any) -> str:
    if not isinstance(config, game.config_type):
        return inspect.cleandoc(game.__doc__ or game.name)
    if type(game).describe is not Game.describe:
        # Its own words leave out the settings that don't apply, such as those for drawing a fixed scenario.
        return game.describe(config)
    return f"{game.describe(config)}\nSettings: {quoted(msgspec.to_builtins(config))}"
