"""The shape of the model's answer, and the way from its text to a legal move."""

import re
from typing import Any

import msgspec

from parley_games.split import SPLIT
from parley_protocol import IllegalMove, limits
from parley_sdk import SplitMove, SplitView

_CODE_FENCE = re.compile(r"\A\s*```(?:json)?|```\s*\Z")


def answer_schema(view: SplitView) -> dict[str, Any]:
    """Only my own share, since two shares invite sums that don't match the pool."""
    fields: dict[str, Any] = {"action": {"type": "string", "enum": list(view.legal_actions)}}
    if "propose" in view.legal_actions:
        fields["keep"] = _object(
            {item: {"type": "integer", "minimum": 0, "maximum": count} for item, count in view.pool.items()}
        )
    if view.rules.messages:
        fields["message"] = {"type": "string"}
    return _object(fields)


def read_move(text: str, view: SplitView) -> SplitMove:
    """Raises `IllegalMove`, with a reason that the model can act on."""
    if not text.strip():
        raise IllegalMove("the answer was empty")
    try:
        answer = msgspec.json.decode(_CODE_FENCE.sub("", text), type=SplitMove, strict=False)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise IllegalMove(f"the answer is not JSON of the required shape: {str(error)[:200]}") from None
    move = SplitMove(
        answer.action,
        answer.keep if answer.action == "propose" else None,
        # Cut rather than repaired: a wordy message is not worth a second call.
        answer.message and answer.message[: limits.MESSAGE_LENGTH],
    )
    SPLIT.check(view, move)
    return move


def _object(fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
