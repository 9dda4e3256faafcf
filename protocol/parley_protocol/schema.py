"""The wire protocol's JSON Schema. `python -m parley_protocol.schema > protocol/schema.json` renews it."""

import ast
import inspect
from collections.abc import Iterator
from itertools import pairwise
from textwrap import dedent
from typing import Any

import msgspec

from parley_protocol.feed import FeedEvent, SpectatorMessage
from parley_protocol.messages import PROTOCOL, BotMessage, RefereeMessage
from parley_protocol.split import SplitMove, SplitView

_GROUPS = {
    "BotMessage": BotMessage,
    "RefereeMessage": RefereeMessage,
    "SpectatorMessage": SpectatorMessage,
    "FeedEvent": FeedEvent,
}


def wire_schema() -> dict[str, Any]:
    schemas, definitions = msgspec.json.schema_components([*_GROUPS.values(), SplitView, SplitMove])
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"Parley, protocol {PROTOCOL}",
        "anyOf": [{"$ref": f"#/$defs/{group}"} for group in _GROUPS],
        "$defs": dict(zip(_GROUPS, schemas, strict=False)) | definitions,
    }


def field_docs(cls: type) -> Iterator[tuple[str, str]]:
    """The docstring under each field that has one."""
    try:
        (definition,) = ast.parse(dedent(inspect.getsource(cls))).body
    except (OSError, TypeError):
        return
    for pair in pairwise(getattr(definition, "body", ())):
        match pair:
            case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(doc))):
                yield name, " ".join(doc.split())


if __name__ == "__main__":
    print(msgspec.json.format(msgspec.json.encode(wire_schema())).decode())
