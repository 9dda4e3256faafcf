import json
from pathlib import Path

import jsonschema
import pytest

from parley_bots.classic import linear
from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.frames import check_nesting
from parley_protocol.helpers.stats import margin
from parley_protocol.names import clean_name, name_key
from parley_protocol.schema import wire_schema

PUBLISHED = json.loads((Path(__file__).parents[2] / "protocol/schema.json").read_text())


def validate(value, definition):
    jsonschema.validate(value, {"$defs": PUBLISHED["$defs"], "$ref": f"#/$defs/{definition}"})


def test_the_published_schema_is_that_of_the_types():
    assert json.loads(json.dumps(wire_schema())) == PUBLISHED


@pytest.mark.slow
async def test_real_traffic_fits_the_schema(live):
    await live.create(matches_per_pair=1)
    bot = await live.raw_bot("ada")
    await live.sdk_bot("bob", linear)
    await live.control("start")
    kinds = set()
    while "finished" not in kinds:
        message = await bot.receive()
        kinds.add(message["type"])
        validate(message, "RefereeMessage")
        if message["type"] == "turn":
            validate(message["view"], "SplitView")
            await bot.move(message, action="accept")
    assert kinds == {"turn", "error", "result", "finished"}
    validate(await (await live.wire("/watch?tournament=t")).receive(), "FeedEvent")
    with pytest.raises(jsonschema.ValidationError):
        validate({"type": "move", "match": "t.0"}, "BotMessage")


@pytest.mark.parametrize("filling", ["0", '"]]]"', r'"\"[[["', r'"\\"', '{"[":"{"}'])
def test_nesting_counts_structure_and_not_brackets_in_text(filling):
    def nested(depth):
        return (f"[{filling}," * (depth - 1) + "[]" + "]" * (depth - 1)).encode()

    check_nesting(nested(limits.NESTING))
    with pytest.raises(Refusal, match="nested"):
        check_nesting(nested(limits.NESTING + 1))


def test_names_that_look_alike_are_one_name():
    spellings = ["Zoë Strauß", "ZOE\u0308  STRAUSS", "\uff3aoë strauss "]
    assert len({name_key(clean_name(name)) for name in spellings}) == 1
    assert name_key("Zoe") != name_key("Zoë")


@pytest.mark.parametrize("name", ["", "  ", "a" * 65, "red\x1b[31m", "two\nlines", "\u202eevil", "\u200d"])
def test_unusable_names_are_refused(name):
    with pytest.raises(Refusal, match="a name"):
        clean_name(name)


@pytest.mark.parametrize(("count", "t"), [(2, 12.706), (5, 2.776), (8, 2.365), (31, 2.042), (1001, 1.962)])
def test_the_interval_follows_students_table(count, t):
    assert margin(variance=count, count=count) == pytest.approx(t, abs=2e-3)
