"""Unknown fields are ignored, as everywhere. Here one may be a misspelt constraint, so the reply says so."""

from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice
from typing import Any

import msgspec

from parley_protocol import frames
from parley_protocol.mediation import MediationRequest

_MOST_NOTICES = 10
# So that the reply of /api/constraints can be sent back as it is.
_EXPECTED = {"extractor", "notice"}


def unknown_field_notices(data: bytes | bytearray, request: MediationRequest) -> tuple[str, ...]:
    """`request` is what `data` was decoded into."""
    notices = _unknown_fields(frames.decode(bytes(data), dict[str, Any]), msgspec.to_builtins(request), "")
    return tuple(islice(notices, _MOST_NOTICES))


def _unknown_fields(given: Any, kept: Any, path: str) -> Iterator[str]:
    if isinstance(given, list):
        for index, pair in enumerate(zip(given, kept, strict=True)):
            yield from _unknown_fields(*pair, f"{path}[{index}]")
    elif isinstance(given, dict):
        for name, value in given.items():
            place = f"{path}.{name[:80]}".removeprefix(".")
            if name in kept:
                yield from _unknown_fields(value, kept[name], place)
            elif name not in _EXPECTED:
                alike = get_close_matches(name[:80], kept, n=1)
                advice = f"Did you mean `{alike[0]}`?" if alike else f"The fields are {', '.join(kept)}."
                yield f"`{place}` is not a field, so it was ignored. {advice}"
