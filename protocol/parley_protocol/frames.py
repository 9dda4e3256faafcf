"""Decoding JSON that strangers sent."""

import re
from typing import Any, Generic, TypeVar

import msgspec

from parley_protocol import limits
from parley_protocol.errors import Refusal

T = TypeVar("T")

_SQUARE_BRACKETS = bytes.maketrans(b"{}", b"[]")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_STRING = re.compile(rb'"[^"]*"')


def check_nesting(data: bytes) -> None:
    """Refuse deep JSON up front: msgspec would overflow the stack at some depth that varies."""
    unescaped = data.replace(b"\\\\", b"").replace(b'\\"', b"") if b"\\" in data else data
    outline = _STRING.sub(b"", unescaped.translate(_SQUARE_BRACKETS, _NOT_STRUCTURE).replace(b'""', b""))
    for _ in range(limits.NESTING):
        if b"[]" not in outline:
            break
        outline = outline.replace(b"[]", b"")
    if b"[]" in outline or outline.count(b"[") > limits.NESTING:
        raise Refusal("bad_message", f"the JSON is nested more than {limits.NESTING} levels deep")


def decode(data: bytes, into: type[T]) -> T:
    check_nesting(data)
    try:
        return msgspec.json.decode(data, type=into)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise _refusal(error) from None


class FrameDecoder(Generic[T]):
    """Reads a frame of one message or an array of them. A bad message doesn't spoil its neighbours."""

    def __init__(self, message_type: Any) -> None:
        self._single = msgspec.json.Decoder(message_type)
        self._frame = msgspec.json.Decoder(message_type | list[message_type])

    def decode(self, frame: bytes) -> list[T | Refusal]:
        try:
            check_nesting(frame)
            decoded = self._frame.decode(frame)
        except Refusal as refusal:
            return [refusal]
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            return self._salvage(frame, error)
        return decoded if isinstance(decoded, list) else [decoded]

    def _salvage(self, frame: bytes, error: Exception) -> list[T | Refusal]:
        try:
            parts = msgspec.json.decode(frame, type=list[msgspec.Raw])
        except (msgspec.DecodeError, UnicodeDecodeError):
            return [_refusal(error)]
        messages: list[T | Refusal] = []
        refusals = 0
        for part in parts:
            try:
                messages.append(self._single.decode(part))
            except (msgspec.DecodeError, UnicodeDecodeError) as part_error:
                messages.append(_refusal(part_error))
                refusals += 1
                if refusals > limits.UNSOLICITED_BURST:
                    break
        return messages


def _refusal(error: Exception) -> Refusal:
    return Refusal("bad_message", str(error)[:300])
