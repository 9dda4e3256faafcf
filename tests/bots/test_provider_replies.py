"""Replies in the shapes that providers document, or that their users have reported."""

import asyncio
import json
import time
from contextlib import aclosing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from parley_bots.llm import CutOff, Model, ModelSettings, ModelUnusable
from parley_bots.llm import model as model_module
from parley_bots.prompted import PromptedBot
from parley_protocol.errors import Refusal
from parley_protocol.prompter import object_schema
from parley_sdk import LostTurn, accept, propose, reject
from tests.bots.test_prompted import a_turn, view_after
from tests.support import gemini as replies
from tests.support.gemini import KEY, Http, failure
from tests.support.live import PATIENCE

OFFERED = view_after(propose({}))
ACCEPT = '{"action": "accept"}'
CLOSED = object_schema({"n": {"type": "integer"}})


@pytest.fixture(autouse=True)
def quick_retries(gemini, monkeypatch):
    monkeypatch.setattr(model_module, "FIRST_RETRY_SECONDS", 0.001)
    monkeypatch.setenv("OPENROUTER_API_KEY", "the-router-key")


@pytest.fixture
async def bot_on(gemini):
    models = []

    def make(provider, as_harness=False, **settings):
        models.append(Model(ModelSettings.load(provider, "m", base_url=gemini.url, **settings)))
        return PromptedBot(models[-1], "Be fair.", as_harness=as_harness)

    yield make
    for model in models:
        await model.aclose()


def ask(model, schema=CLOSED):
    return model.ask("the rules", "the turn", schema, seconds=PATIENCE)


@pytest.mark.parametrize(
    ("provider", "outage"),
    [
        ("gemini", replies.GEMINI_FAILED),
        ("openrouter", replies.ROUTER_ERROR),
        ("openrouter", replies.ROUTER_ERROR_IN_CHOICE),
        ("openrouter", Http(200, {"error": {"code": 429, "message": "Rate-limited upstream"}})),
        ("openrouter", Http(200, {"choices": []})),
    ],
)
async def test_a_failure_inside_a_200_is_an_outage_and_costs_no_repair(bot_on, gemini, provider, outage):
    gemini.script += [outage] * 3
    turn = a_turn()
    assert (await bot_on(provider).move(OFFERED, turn)).action == "accept"
    assert (len(gemini.requests), turn.usage.repairs, turn.usage.unusable) == (4, 0, 0)


async def test_an_outage_that_outlasts_the_turn_is_quoted(bot_on, gemini):
    gemini.script.append(replies.GEMINI_FAILED)
    gemini.answer = lambda asked: replies.HANG
    with pytest.raises(LostTurn, match="The model is overloaded"):
        await bot_on("gemini").move(OFFERED, a_turn(seconds=2))


@pytest.mark.parametrize(("provider", "cut"), [("gemini", replies.incomplete), ("openai", replies.cut_off)])
async def test_an_answer_that_is_cut_off_names_the_limit(bot_on, gemini, provider, cut):
    gemini.script += [cut(f"Perhaps {ACCEPT}, or"), cut("")]
    turn = a_turn()
    with pytest.raises(LostTurn, match="limit of 77 tokens; raise --max-tokens"):
        await bot_on(provider, max_tokens=77).move(OFFERED, turn)
    first, second = gemini.requests
    assert (
        first.body.get("max_tokens", first.body.get("generation_config", {}).get("max_output_tokens")) == 77
    )
    assert CutOff.advice in second.prompt
    assert (turn.usage.calls, turn.usage.input_tokens, turn.usage.unusable) == (2, 200, 2)


@pytest.mark.parametrize(
    ("text", "reasoning"),
    [
        (f'<think>Or {{"action": "reject"}}?</think>\n{ACCEPT}', 'Or {"action": "reject"}?'),
        (f"The template opened the tag.</think>{ACCEPT}", "The template opened the tag."),
        (f"<thinking>Hm.</thinking> So:\n```json\n{ACCEPT}\n```\nDone.", "Hm.\nSo:\nDone."),
        (f"{ACCEPT} I get {{books: 3}}.", "I get {books: 3}."),
        (f"That is fair, so I accept. {ACCEPT}", "That is fair, so I accept."),
        (f'I get {{"books": 3}}. {ACCEPT} Not {{"hats": 4}}', 'I get {"books": 3}.\nNot {"hats": 4}'),
    ],
)
async def test_a_move_among_other_text_is_played_and_the_rest_kept(bot_on, gemini, text, reasoning):
    gemini.script.append(text)
    turn = a_turn()
    assert await bot_on("ollama").move(OFFERED, turn) == accept()
    assert (len(gemini.requests), turn.note) == (1, f"{replies.THOUGHT}\n{reasoning}")


async def test_a_thinking_tag_inside_a_message_is_only_text(bot_on, gemini):
    message = f"<think>no</think>{ACCEPT}"
    gemini.script.append("Well. " + json.dumps({"action": "reject", "message": message}))
    assert await bot_on("ollama").move(OFFERED, a_turn()) == reject(message)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f'{ACCEPT} or rather {{"action": "reject"}}', "more than one move"),
        (f'{ACCEPT} or rather {{"action": "rej', "more than one move"),
        (f"{ACCEPT} or rather {{action: reject}}", "more than one move"),
        (f"<think>Perhaps {ACCEPT}", "only thinking"),
        ('{"a":' * 5_000, "not JSON"),
    ],
    ids=["two", "a broken second", "an unquoted second", "a draft", "deep"],
)
async def test_a_move_that_is_in_doubt_is_not_guessed(bot_on, gemini, text, reason):
    gemini.script += [text, {"action": "reject"}]
    turn = a_turn()
    assert await bot_on("ollama").move(OFFERED, turn) == reject()
    assert reason in gemini.requests[1].prompt and reason in turn.note
    assert (turn.usage.calls, turn.usage.repairs, turn.usage.unusable) == (2, 1, 1)


async def test_thinking_can_be_switched_off(bot_on, gemini, caplog):
    await ask(bot_on("openai", thinking="none").model)
    await ask(bot_on("gemini", thinking="none", temperature=0.0).model)
    chat, interaction = (asked.body for asked in gemini.requests)
    assert chat["reasoning_effort"] == "none" and "temperature" not in chat
    assert interaction["generation_config"] == {"max_output_tokens": 4096, "temperature": 0}
    assert caplog.messages == ["m thinks although thinking is none"]


async def test_a_server_that_wants_max_completion_tokens_gets_it_from_then_on(bot_on, gemini):
    gemini.answer = lambda asked: replies.WRONG_LIMIT_FIELD if "max_tokens" in asked.body else "{}"
    model = bot_on("openai").model
    await ask(model)
    await ask(model)
    assert [asked.body.get("max_completion_tokens") for asked in gemini.requests] == [None, 4096, 4096]
    assert model.usage.calls == 2


async def test_a_schema_is_strict_if_it_can_be_and_the_server_takes_that(bot_on, gemini):
    model = bot_on("openai").model
    await ask(model)
    await ask(model, object_schema({"free": {"type": "object"}}))
    gemini.script.append(failure(400, "invalid_request_error", "Unknown field 'strict'"))
    await ask(model)
    sent = [asked.body["response_format"]["json_schema"].get("strict") for asked in gemini.requests]
    assert sent == [True, None, True, None]


@pytest.mark.parametrize(
    ("provider", "response", "quote"),
    [
        ("openai", replies.CONTEXT_LENGTH, "maximum context length is 8192 tokens"),
        ("openai", failure(400, "exceed_context_size_error", "Try increasing it"), "Try increasing it"),
        ("openrouter", Http(200, {"error": {"code": 400, "message": "Over context length"}}), "Over context"),
        ("gemini", replies.FAILED_PRECONDITION, "User location is not supported"),
        ("gemini", replies.CREDITS_DEPLETED, "prepayment credits are depleted"),
        ("openrouter", failure(402, 402, "Insufficient credits"), "Insufficient credits"),
    ],
)
async def test_a_lasting_refusal_stops_even_a_model_that_has_worked(
    bot_on, gemini, provider, response, quote
):
    gemini.script += [ACCEPT, response]
    bot = bot_on(provider)
    await bot.move(OFFERED, a_turn())
    with pytest.raises(ModelUnusable, match=quote):
        await bot.move(OFFERED, a_turn())
    assert len(gemini.requests) == 2


async def test_a_402_with_a_delay_is_waited_out(bot_on, gemini):
    gemini.script.append(failure(402, 402, "Your calls in flight hold your credit.", retry_after=0.2))
    began = time.monotonic()
    assert (await bot_on("openrouter").move(OFFERED, a_turn())).action == "accept"
    assert time.monotonic() - began >= 0.19


async def test_a_slow_call_is_sent_again_only_to_a_model_elsewhere(bot_on, gemini, monkeypatch):
    monkeypatch.setattr(model_module, "ATTEMPT_SECONDS", 0.05)
    gemini.script.append(replies.HANG)
    async with asyncio.timeout(PATIENCE):
        await bot_on("openrouter").model.ask("", "", CLOSED, seconds=None)
    gemini.answer = lambda asked: time.sleep(0.2) or ACCEPT
    for model, seconds in ((bot_on("ollama").model, None), (bot_on("openrouter").model, PATIENCE)):
        async with asyncio.timeout(PATIENCE):
            await model.ask("", "", CLOSED, seconds=seconds)
        assert model.usage.retries == 0


async def test_a_move_is_costed_with_its_thinking_unless_tokens_went_uncounted(bot_on, gemini):
    details = {"completion_tokens_details": {"reasoning_tokens": 7}}
    choices = [{"message": {"content": ACCEPT}}]
    gemini.script += [
        ACCEPT,
        Http(200, {"choices": choices, "usage": {"prompt_tokens": 100, "completion_tokens": 27} | details}),
        Http(200, {"choices": choices}),
    ]
    turns = [a_turn() for _ in range(3)]
    for provider, turn in zip(("gemini", "openai", "openai"), turns, strict=True):
        await bot_on(provider, price="$1000 / $10000").move(OFFERED, turn)
    figures = [(turn.usage.output_tokens, turn.usage.thought_tokens, turn.usage.cost) for turn in turns]
    assert figures == [(20, 7, 0.37), (20, 7, 0.37), (0, 0, None)]


async def test_as_in_the_harness_nothing_is_valued_or_repaired(bot_on, gemini):
    gemini.script.append({"action": "propose", "keep": {"hats": 9}})
    turn = a_turn()
    assert await bot_on("openai", as_harness=True).move(OFFERED, turn) == reject()
    (asked,) = gemini.requests
    assert "If you accept now" in asked.prompt and "points" not in asked.prompt
    assert (turn.usage.repairs, turn.usage.unusable) == (0, 1)


def test_a_named_provider_fills_in_its_own_address_and_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not-theirs")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9")
    router, ollama = (ModelSettings.load(name, "m") for name in ("openrouter", "ollama"))
    assert (router.base_url, router.key) == ("https://openrouter.ai/api/v1", "the-router-key")
    assert (ollama.base_url, ollama.key) == ("http://127.0.0.1:11434", "")
    monkeypatch.delenv("OPENROUTER_API_KEY")
    with pytest.raises(Refusal, match="set OPENROUTER_API_KEY"):
        ModelSettings.load("openrouter", "m")


@pytest.fixture
def vertex(gemini, monkeypatch):
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "True")
    monkeypatch.setenv("GOOGLE_VERTEX_BASE_URL", gemini.url)
    # So that Google's library looks for credentials nowhere else, and could reach no other host.
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", "credentials.json")
    for name in ("https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"):
        monkeypatch.setenv(name, gemini.url)
    monkeypatch.delenv("GOOGLE_GEMINI_BASE_URL")


async def test_vertex_takes_a_key(vertex, gemini):
    async with aclosing(Model(ModelSettings.load())) as model:
        await ask(model)
    assert [(asked.path, asked.key) for asked in gemini.requests] == [("/v1beta1/interactions", KEY)]


async def test_vertex_takes_a_project_with_its_credentials(vertex, gemini, monkeypatch):
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "p")
    monkeypatch.setenv("GOOGLE_CLOUD_LOCATION", "europe-west4")
    monkeypatch.setenv("GEMINI_API_KEY", "not-for-vertex")
    async with aclosing(Model(ModelSettings.load())) as model:
        with pytest.raises(ModelUnusable, match=r"Vertex AI needs Google credentials.*credentials\.json"):
            await ask(model)
        expiry = f"{datetime.now(UTC) + timedelta(days=1):%FT%TZ}"
        user = dict.fromkeys(("client_id", "client_secret", "refresh_token"), "made-up")
        Path("credentials.json").write_text(
            json.dumps(user | {"type": "authorized_user", "token": KEY, "expiry": expiry})
        )
        await ask(model)
    (asked,) = gemini.requests
    assert (asked.path, asked.key) == ("/v1beta1/projects/p/locations/europe-west4/interactions", KEY)


def completion(message, **usage):
    return Http(200, {"choices": [{"message": message}], "usage": {"prompt_tokens": 100} | usage})


@pytest.mark.parametrize(
    ("completion_tokens", "reasoning_tokens"),
    [(27, 7), (20, 7), (20, None)],
    ids=["among the completion", "beside it", "only in the total"],
)
async def test_thinking_is_costed_wherever_it_is_counted(bot_on, gemini, completion_tokens, reasoning_tokens):
    usage = {"completion_tokens": completion_tokens, "total_tokens": 127}
    usage["completion_tokens_details"] = {"reasoning_tokens": reasoning_tokens}
    gemini.script.append(completion({"content": ACCEPT}, **usage))
    turn = a_turn()
    await bot_on("openai", price="1000/10000").move(OFFERED, turn)
    assert (turn.usage.output_tokens, turn.usage.thought_tokens, turn.usage.cost) == (20, 7, 0.37)


async def test_an_answer_that_is_withheld_is_still_costed(bot_on, gemini):
    gemini.script += [completion({"refusal": "No."}, completion_tokens=5)] * 2
    turn = a_turn()
    with pytest.raises(LostTurn, match="filtered its answer"):
        await bot_on("openai", price="1000/10000").move(OFFERED, turn)
    assert (turn.usage.input_tokens, turn.usage.output_tokens, turn.usage.cost) == (200, 10, 0.3)


async def test_content_may_come_in_parts(bot_on, gemini):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": 'Or {"action": "reject"}?'}]}
    gemini.script.append(completion({"content": [thinking, {"type": "text", "text": ACCEPT}]}))
    turn = a_turn()
    assert await bot_on("openai").move(OFFERED, turn) == accept()
    assert (len(gemini.requests), turn.note) == (1, 'Or {"action": "reject"}?')


async def test_an_address_that_is_no_provider_stops_the_run(bot_on, gemini):
    gemini.answer = lambda asked: Http(200, "<html>Sign in</html>")
    with pytest.raises(ModelUnusable, match=r"unreadable.*check the address"):
        await ask(bot_on("openai").model)
    assert len(gemini.requests) == 5


async def test_a_server_that_takes_no_schema_is_shown_it(bot_on, gemini, caplog):
    gemini.script += [failure(400, "invalid_request_error", "This response_format type is unavailable now")]
    gemini.answer = lambda asked: "{}"
    model = bot_on("openai").model
    await ask(model)
    await ask(model)
    formats = [asked.body["response_format"]["type"] for asked in gemini.requests]
    assert formats == ["json_schema", "json_object", "json_object"]
    assert json.dumps(CLOSED) in gemini.requests[-1].system
    assert caplog.messages == ["m can't be held to a schema, so it is only shown one"]


async def test_a_message_may_break_its_line(bot_on, gemini):
    gemini.script.append('{\n\t"action": "reject",\n\t"message": "Dear \\"B\\",\nno."\n}')
    assert await bot_on("ollama").move(OFFERED, a_turn()) == reject('Dear "B",\nno.')
