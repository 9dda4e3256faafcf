"""What the model is asked on one turn of any game, and the way from its text to a legal move."""

import inspect
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import msgspec

from parley_protocol import IllegalMove
from parley_protocol.game import AnyGame, Game
from parley_protocol.narration import retyped
from parley_protocol.prompter import quoted

STRATEGY_HEADING = "ADDITIONAL STRATEGY INSTRUCTIONS"

_THINKING_STARTS = re.compile(r"<think(?:ing)?>")
_THINKING_ENDS = re.compile(r"</think(?:ing)?>")
_OBJECT_STARTS = re.compile(r'\{\s*["}]')
_CODE_FENCE = re.compile(r"```(?:json)?")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
_ESCAPES = {ord("\n"): r"\n", ord("\r"): r"\r", ord("\t"): r"\t"}
_MOST_OBJECTS = 100
_decode_object = json.JSONDecoder(parse_int=str, strict=False).raw_decode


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
        thinking, answer = _split_thinking(text)
        if not answer.strip():
            raise IllegalMove(
                "the answer had only thinking, and no move" if thinking else "the answer was empty"
            )
        found = {
            (start, end): _with_breaks_escaped(answer[start:end]) for start, end in _object_spans(answer)
        }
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
        if any(other != move for other, _, _ in moves) or _may_hold_a_move(after, fields):
            raise IllegalMove("the answer may hold more than one move; give one JSON object and nothing else")
        self._game.check(self._view, move)
        return move, "\n".join(filter(None, (thinking, _talk_around(answer, start, end))))


def _rules(game: AnyGame, config: Any) -> str:
    if not isinstance(config, game.config_type):
        return inspect.cleandoc(game.__doc__ or game.name)
    if type(game).describe is not Game.describe:
        # Its own words leave out the settings that don't apply, such as those for drawing a fixed scenario.
        return game.describe(config)
    return f"{game.describe(config)}\nSettings: {quoted(msgspec.to_builtins(config))}"


def _split_thinking(text: str) -> tuple[str, str]:
    """The thinking and the rest. A chat template may have written the opening tag itself."""
    opening, closing = _THINKING_STARTS.search(text), _THINKING_ENDS.search(text)
    first = opening or closing
    # A tag inside an object is only part of a message.
    if not first or any(start < first.start() < end for start, end in _object_spans(text)):
        return "", text
    if not closing:
        return text[first.end() :].strip(), text[: first.start()]
    return _THINKING_STARTS.sub("", text[: closing.start()]).strip(), text[closing.end() :]


def _object_spans(text: str) -> list[tuple[int, int]]:
    """Where each outermost JSON object starts and ends."""
    return [span for span in islice(_scan(text), _MOST_OBJECTS) if span]


def _with_breaks_escaped(found: str) -> str:
    """For an object that `_object_spans` found. A model that is held to no schema breaks lines in strings."""
    return _STRING.sub(lambda string: string[0].translate(_ESCAPES), found)


def _may_hold_a_move(talk: str, fields: Iterable[str]) -> bool:
    """Whether a brace in it is left open, or is followed by the name of one of a move's fields."""
    _, brace, rest = talk.partition("{")
    return bool(brace) and (talk.rfind("{") > talk.rfind("}") or any(field in rest for field in fields))


def _talk_around(text: str, start: int, end: int) -> str:
    parts = (_CODE_FENCE.sub("", part).strip() for part in (text[:start], text[end:]))
    return "\n".join(filter(None, parts))


def _scan(text: str) -> Iterator[tuple[int, int] | None]:
    """None for an object that is broken. What it holds up to its flaw is passed over with it."""
    at = 0
    while found := _OBJECT_STARTS.search(text, at):
        try:
            at = _decode_object(text, found.start())[1]
        except json.JSONDecodeError as error:
            at = max(error.pos, found.end())
            yield None
        except RecursionError:
            return
        else:
            yield found.start(), at
