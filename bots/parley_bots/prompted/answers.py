"""Finding the JSON in what a model wrote, which may have thinking and talk round it."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice

_THINKING_STARTS = re.compile(r"<think(?:ing)?>")
_THINKING_ENDS = re.compile(r"</think(?:ing)?>")
_OBJECT_STARTS = re.compile(r'\{\s*["}]')
_CODE_FENCE = re.compile(r"```(?:json)?")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
_ESCAPES = {ord("\n"): r"\n", ord("\r"): r"\r", ord("\t"): r"\t"}
_MOST_OBJECTS = 100
_decode_object = json.JSONDecoder(parse_int=str, strict=False).raw_decode


def split_thinking(text: str) -> tuple[str, str]:
    """The thinking and the rest. A chat template may have written the opening tag itself."""
    opening, closing = _THINKING_STARTS.search(text), _THINKING_ENDS.search(text)
    first = opening or closing
    # A tag inside an object is only part of a message.
    if not first or any(start < first.start() < end for start, end in object_spans(text)):
        return "", text
    if not closing:
        return text[first.end() :].strip(), text[: first.start()]
    return _THINKING_STARTS.sub("", text[: closing.start()]).strip(), text[closing.end() :]


def object_spans(text: str) -> list[tuple[int, int]]:
    """Where each outermost JSON object starts and ends."""
    return [span for span in islice(_scan(text), _MOST_OBJECTS) if span]


def with_breaks_escaped(found: str) -> str:
    """For an object that `object_spans` found. A model that is held to no schema breaks lines in strings."""
    return _STRING.sub(lambda string: string[0].translate(_ESCAPES), found)


def may_hold_a_move(talk: str, fields: Iterable[str]) -> bool:
    """Whether a brace in it is left open, or is followed by the name of one of a move's fields."""
    _, brace, rest = talk.partition("{")
    return bool(brace) and (talk.rfind("{") > talk.rfind("}") or any(field in rest for field in fields))


def talk_around(text: str, start: int, end: int) -> str:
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
