"""Saying where a file differs from what was recomputed."""

from math import isclose
from typing import Any

import msgspec


class Mismatch(Exception):
    """The export can't be what the referee wrote."""


def require_same(stated: Any, recomputed: Any, path: str = "") -> None:
    """Raises `Mismatch`, naming the first field that differs."""
    stated_json, recomputed_json = msgspec.json.encode(stated), msgspec.json.encode(recomputed)
    if stated_json != recomputed_json:
        _compare(msgspec.json.decode(stated_json), msgspec.json.decode(recomputed_json), path)


def _compare(stated: Any, recomputed: Any, path: str) -> None:
    if isinstance(stated, dict) and isinstance(recomputed, dict):
        for key in recomputed | stated:
            # A field that a game gained after the file was written is missing there, and empty here.
            if key in stated or not (recomputed[key] is False or recomputed[key] in ([], {})):
                _compare(stated.get(key), recomputed.get(key), f"{path}.{key}" if path else key)
    elif isinstance(stated, list) and isinstance(recomputed, list):
        if len(stated) != len(recomputed):
            raise Mismatch(f"{path} has {len(stated)} entries but should have {len(recomputed)}")
        for index, (left, right) in enumerate(zip(stated, recomputed, strict=True)):
            _compare(left, right, f"{path}[{index}]")
    elif not (stated == recomputed or _differ_by_rounding(stated, recomputed)):
        raise Mismatch(f"{path} is {_spell(stated)} but should be {_spell(recomputed)}")


def _differ_by_rounding(left: Any, right: Any) -> bool:
    """Python 3.12 changed how `sum` rounds, and an export must verify under any version."""
    return {type(left), type(right)} in ({float}, {float, int}) and isclose(left, right, abs_tol=1e-9)


def _spell(value: Any) -> str:
    text = msgspec.json.encode(value).decode()
    return text if len(text) <= 80 else text[:79] + "…"
