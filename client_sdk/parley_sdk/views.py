"""Rebuilding a seat's whole view from turns that carry only its changes."""

from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import astuple, force_setattr

Decode = Callable[[Raw | bytes], Any]

_encode = msgspec.json.Encoder().encode
_decode_fields = msgspec.json.Decoder(dict[str, Raw]).decode

# A shorter history is quicker to decode again than to keep.
_KEEP_FROM_BYTES = 1_500


class SeatView(Struct):
    """A bot may change the view that it is given, and its next one is none the worse for it."""

    _first: Raw
    _fields: dict[str, Raw] = {}
    """Empty until the first change."""
    _history: bytearray = bytearray()
    """Its entries, each after a comma."""
    _kept: "_KeptHistory | None" = None
    _can_keep: bool = True

    def update(self, changes: Raw) -> None:
        if not self._fields:
            self._fields = _decode_fields(self._first)
            self._extend(self._fields)
        changed = _decode_fields(changes)
        self._extend(changed)
        self._fields |= changed

    def encoded(self) -> Raw | bytes:
        """Byte for byte what the referee would have sent as a whole view."""
        return self._with_history_from(0) if self._fields else self._first

    def decoded(self, decode: Decode) -> Any:
        if not self._fields:
            return decode(self._first)
        if len(self._history) < _KEEP_FROM_BYTES or not self._can_keep:
            return decode(self._with_history_from(0))
        if self._kept is None or self._kept.changed:
            self._kept = _KeptHistory()
        view = decode(self._with_history_from(self._kept.size))
        try:
            self._kept.complete(view, len(self._history))
        except _NotKeepable:
            self._can_keep = False
            return decode(self.encoded())
        return view

    def _extend(self, fields: dict[str, Raw]) -> None:
        if "history" in fields and len(entries := fields["history"]) > len(b"[]"):
            self._history += b"," + bytes(entries)[1:-1]

    def _with_history_from(self, offset: int) -> bytes:
        if "history" in self._fields:
            self._fields["history"] = Raw(b"[" + self._history[offset + 1 :] + b"]")
        return _encode(self._fields)


class _NotKeepable(Exception):
    """The view is of a type in which a change to a kept entry could go unnoticed."""


class _KeptHistory:
    """Decoded entries, which one view after another shares for as long as the bot changes none."""

    def __init__(self) -> None:
        self.size = 0
        """How many bytes of the history they cover."""
        self.changed: set[str] = set()
        """The methods by which the bot has changed them."""
        self._entries: list[Any] = []

    def complete(self, view: Any, size: int) -> None:
        """Put the earlier entries before the new ones that `view` has."""
        if type(view) is dict:
            view["history"] = self._after_earlier(view.get("history"))
        elif isinstance(view, Struct) and not hasattr(view, "__post_init__"):
            force_setattr(view, "history", self._after_earlier(getattr(view, "history", None)))
        else:
            raise _NotKeepable
        self.size = size

    def _after_earlier(self, entries: Any) -> Any:
        if type(entries) not in (list, tuple):
            raise _NotKeepable
        self._entries += map(self._watched, entries)
        return type(entries)(self._entries)

    def _watched(self, value: Any) -> Any:
        if type(value) is dict:
            watched = _WatchedDict({key: self._watched(each) for key, each in value.items()})
            watched.changed = self.changed
            return watched
        if isinstance(value, Struct) and value.__struct_config__.frozen:
            for name, each in zip(value.__struct_fields__, astuple(value), strict=True):
                if not isinstance(each, _IMMUTABLE):
                    force_setattr(value, name, self._watched(each))
        elif not isinstance(value, _IMMUTABLE):
            raise _NotKeepable
        return value


_IMMUTABLE = (str, int, float, type(None))


def _noted(name: str) -> Any:
    def method(self: "_WatchedDict", /, *args: Any, **kwargs: Any) -> Any:
        if hasattr(self, "changed"):
            self.changed.add(name)
        return getattr(dict, name)(self, *args, **kwargs)

    return method


class _WatchedDict(dict[Any, Any]):
    """Bots often edit their last offer to make the next."""

    __slots__ = ("changed",)
    changed: set[str]

    __setitem__, __delitem__, __ior__ = map(_noted, ("__setitem__", "__delitem__", "__ior__"))
    clear, pop, popitem = map(_noted, ("clear", "pop", "popitem"))
    setdefault, update = map(_noted, ("setdefault", "update"))

    def __reduce__(self) -> tuple[Any, ...]:
        """Its copies and pickles are plain."""
        return dict, (dict(self),)
