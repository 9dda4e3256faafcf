"""Whatever arrives gets an answer or a refusal, never a crash."""

import asyncio
import json
import re
from urllib.parse import quote

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parley_arena.hosting.api import Api
from parley_bots.classic import linear, thirds
from parley_protocol import frames, limits
from parley_protocol.errors import Refusal
from parley_protocol.feed import SpectatorMessage
from parley_protocol.messages import BotMessage
from parley_protocol.tournaments import Settings
from parley_server.gateway.openapi import resolve
from tests.support.live import HOST_TOKEN

AWKWARD = st.sampled_from(
    ["t", "t.0", "ada", "", "\0", "\ud800", "1e999", "-1", "9" * 30, "council", "../.."]
)
TEXT = AWKWARD | st.text(max_size=8)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | TEXT
JSON = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=6)
KINDS = [*BotMessage.__args__, *SpectatorMessage.__args__]


def message_like(kind):
    fields = dict.fromkeys(kind.__struct_fields__, SCALARS | JSON)
    return st.fixed_dictionaries({"type": st.just(kind.__struct_config__.tag)}, optional=fields)


MESSAGES = st.one_of(*map(message_like, KINDS))
FRAMES = st.binary() | (JSON | MESSAGES | st.lists(MESSAGES)).map(lambda value: json.dumps(value).encode())


@given(FRAMES, st.none() | st.integers(0, 60))
def test_a_frame_decodes_to_messages_and_refusals(frame, cut):
    for union in (BotMessage, SpectatorMessage):
        for message in frames.FrameDecoder(union).decode(frame[:cut]):
            assert isinstance(message, union | Refusal)
            # Whatever comes out must be fit to send on.
            msgspec.json.encode(message.message if isinstance(message, Refusal) else message)


@given(FRAMES)
def test_a_body_decodes_or_is_refused(body):
    try:
        assert isinstance(frames.decode(body, Settings), Settings)
    except Refusal as refusal:
        assert refusal.code == "bad_message"


@given(st.lists(st.none() | st.text('[]{}"\\a', max_size=4), min_size=28, max_size=36))
def test_nesting_is_counted_exactly_whatever_the_strings_hold(layers):
    value = 0
    for key in layers:
        value = [value, "]["] if key is None else {key: value}
    try:
        frames.check_nesting(json.dumps(value).encode())
    except Refusal:
        assert len(layers) > limits.NESTING
    else:
        assert len(layers) <= limits.NESTING


def escaped(text):
    return quote(text, safe="", errors="surrogatepass")


def value_like(schema, components, depth=0):
    """Mostly of the right shape, so that it gets past the decoder and into the handler."""
    schema = resolve(schema, components)
    if "anyOf" in schema:
        return st.one_of(*(value_like(each, components, depth) for each in schema["anyOf"]))
    if "properties" in schema and depth < 4:
        fields = {
            name: value_like(each, components, depth + 1) for name, each in schema["properties"].items()
        }
        required = {name: fields.pop(name) for name in schema["required"]}
        extras = st.lists(st.sampled_from(sorted(fields)), max_size=2) if fields else st.just([])
        return extras.flatmap(lambda names: st.fixed_dictionaries(required | {n: fields[n] for n in names}))
    if schema.get("items"):
        return st.lists(value_like(schema["items"], components, depth + 1), max_size=3)
    plain = {"string": TEXT, "integer": st.integers(), "number": st.floats(), "boolean": st.booleans()}
    return st.sampled_from(schema["enum"]) if "enum" in schema else plain.get(schema.get("type"), JSON)


@pytest.mark.slow
async def test_no_request_makes_a_route_fail(live):
    await live.play_out({"ada": linear, "bob": thirds}, matches_per_pair=2)
    document = await live.get("/openapi.json")
    components, api = document["components"]["schemas"], Api(live.url, HOST_TOKEN)

    def try_route(method, template, operation):
        names = [each["name"] for each in operation["parameters"] if each["in"] == "query"]
        content = operation.get("requestBody", {}).get("content", {}).get("application/json")
        shaped = value_like(content["schema"], components) if content else JSON
        bodies = shaped.map(lambda value: json.dumps(value).encode()) | st.binary()

        @settings(max_examples=15)
        @given(
            st.sampled_from(["t", "t.0"]) | TEXT,
            st.fixed_dictionaries({}, optional=dict.fromkeys(names, TEXT)),
            bodies if "requestBody" in operation else st.none(),
        )
        def call(segment, query, body):
            path = re.sub(r"\{\w+\}", escaped(segment), template)
            path += "?" + "&".join(f"{name}={escaped(value)}" for name, value in query.items())
            try:
                with api.open(method.upper(), path, body) as response:
                    response.read()
            except Refusal as refusal:
                assert refusal.code != "unavailable", f"{method} {path} {body}: {refusal.message}"

        call()

    for template, operations in document["paths"].items():
        for method, operation in operations.items():
            await asyncio.to_thread(try_route, method, template, operation)
