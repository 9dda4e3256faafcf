import asyncio
import threading
import time
from contextlib import aclosing
from pathlib import Path

import pytest

from parley_arena.entrants.models import ModelOptions
from parley_bots.llm import Blocked, Model, ModelSettings, ModelUnusable, NoAnswer, Usage
from parley_bots.llm import model as model_module
from parley_bots.llm.failures import Rejected
from parley_protocol.errors import Refusal
from tests.support.gemini import DROP, HANG, KEY, THOUGHT, Http, failure, rate_limit
from tests.support.live import PATIENCE, until

SCHEMA = {"type": "object", "properties": {"n": {"type": "integer", "minimum": 0, "maximum": 4}}}


@pytest.fixture(autouse=True)
def quick_retries(gemini, monkeypatch):
    monkeypatch.setattr(model_module, "FIRST_RETRY_SECONDS", 0.001)


@pytest.fixture(params=["gemini", "openai"])
def settings(request, gemini, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    return ModelSettings.load(request.param, base_url=gemini.url)


@pytest.fixture
async def model(settings):
    async with aclosing(Model(settings)) as model:
        yield model


def ask(model, seconds=PATIENCE):
    return model.ask("the rules", "the turn", SCHEMA, seconds=seconds)


def legacy(status, name, *details):
    return Http(status, {"error": {"code": status, "status": name, "message": "No.", "details": details}})


async def test_a_reply_brings_text_thoughts_and_tokens(model, gemini):
    reply = await ask(model)
    assert (reply.text, reply.thoughts) == ('{"n": 2}', THOUGHT)
    assert (model.usage.calls, model.usage.input_tokens, model.usage.output_tokens) == (1, 100, 20)
    (asked,) = gemini.requests
    assert (asked.system, asked.prompt, asked.schema, asked.key) == ("the rules", "the turn", SCHEMA, KEY)
    assert asked.path in ("/v1/interactions", "/v1/chat/completions")


async def test_gemini_gets_the_settings_and_stores_nothing(gemini, monkeypatch):
    async with aclosing(Model(ModelSettings.load(model="gemini-flash-latest", thinking="high"))) as model:
        await ask(model)
    (asked,) = gemini.requests
    assert asked.path == "/v1beta/interactions"
    assert (asked.body["model"], asked.body["store"]) == ("gemini-flash-latest", False)
    assert asked.body["generation_config"]["thinking_level"] == "high"
    assert model.usage == Usage(
        1, input_tokens=100, output_tokens=20, thought_tokens=7, ms=model.usage.ms, unpriced=1
    )


async def test_passing_failures_are_retried_and_only_answered_calls_count(model, gemini):
    gemini.script += [
        rate_limit(),
        failure(429, "too_many_requests"),
        legacy(429, "RESOURCE_EXHAUSTED"),
        failure(500, "internal"),
        Http(503, b"<html>Overloaded</html>"),
        DROP,
        Http(200, b"<html>Sign in to the Wi-Fi</html>"),
    ]
    assert (await ask(model)).text == '{"n": 2}'
    assert (len(gemini.requests), model.usage.retries, model.usage.calls) == (8, 7, 2)


@pytest.mark.parametrize(
    ("response", "sentence"),
    [
        (failure(401, "unauthenticated", f"Bad key {KEY}"), "does not accept the key"),
        (Http(400, [{"error": {"code": 400, "message": "API key not valid."}}]), "does not accept the key"),
        (legacy(400, "INVALID_ARGUMENT", {"reason": "API_KEY_INVALID"}), "does not accept the key"),
        (failure(404, "model_not_found"), "has no model"),
        (legacy(404, "NOT_FOUND"), "has no model"),
        (failure(429, "quota_exceeded"), "quota .* is spent"),
        (legacy(429, "RESOURCE_EXHAUSTED", {"violations": [{"quotaId": "RequestsPerDay"}]}), "is spent"),
        (rate_limit(20 * 3600), "is spent"),
        (failure(400, "invalid_request", f"No such level,\n{KEY}."), r"400: No such level, \[key\]\.$"),
    ],
)
async def test_a_lasting_failure_stops_at_once(model, gemini, response, sentence):
    gemini.script.append(response)
    with pytest.raises(ModelUnusable, match=sentence) as raised:
        await ask(model)
    assert KEY not in str(raised.value)
    assert len(gemini.requests) == 1


@pytest.mark.parametrize("code", ["safety", "prohibited_content"])
async def test_refused_text_is_not_sent_again(model, gemini, code):
    gemini.script.append(failure(400, code))
    with pytest.raises(Blocked):
        await ask(model)
    assert len(gemini.requests) == 1


async def test_once_the_settings_have_worked_a_bad_request_stops_only_itself(model, gemini):
    gemini.script += ["fine", failure(400, "invalid_request")]
    await ask(model)
    with pytest.raises(Blocked):
        await ask(model)


async def test_an_address_that_has_never_answered_is_given_up_unless_there_is_no_deadline(model, gemini):
    gemini.script += [DROP] * 11
    with pytest.raises(ModelUnusable, match="check the address"):
        await ask(model)
    assert (await ask(model, seconds=None)).text == '{"n": 2}'


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"retry-after": "7"}, "", 7),
        ({}, '{"error": {"details": [{"retryDelay": "30s"}]}}', 30),
        ({}, '{"error": {"message": "Please retry in 1.5s."}}', 1.5),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, "", 0),
        ({"retry-after": "soon"}, "", 0),
    ],
)
def test_the_delay_is_read_wherever_it_is_stated(headers, body, seconds):
    assert Rejected(429, headers, body).meaning(ModelSettings.load()).delay == seconds


async def test_a_delay_is_waited_out(model, gemini):
    gemini.script.append(rate_limit(0.3))
    began = time.monotonic()
    await ask(model)
    assert time.monotonic() - began >= 0.29


async def test_one_rate_limit_holds_back_every_call_until_its_deadline(model, gemini):
    gemini.script.append(rate_limit(600))
    first = asyncio.create_task(ask(model))
    await until(lambda: model._limiter.opens_at)
    with pytest.raises(NoAnswer, match="rate-limiting"):
        await ask(model, seconds=0.1)
    assert len(gemini.requests) == 1
    first.cancel()


async def test_a_call_that_hangs_ends_at_the_deadline(model, gemini):
    gemini.answer = lambda asked: HANG
    with pytest.raises(NoAnswer, match="too slow"):
        await ask(model, seconds=0.1)


async def test_calls_in_flight_and_in_all_are_capped(settings, gemini):
    release = threading.Event()
    gemini.answer = lambda asked: release.wait(PATIENCE)
    async with aclosing(ModelOptions(max_calls=3, concurrency=2).bot_on(settings, "", None).model) as model:
        asking = asyncio.gather(*(ask(model) for _ in range(5)), return_exceptions=True)
        await until(lambda: len(gemini.requests) >= 2)
        assert model.usage.calls == 2
        release.set()
        stopped = [outcome for outcome in await asking if isinstance(outcome, ModelUnusable)]
    assert (len(gemini.requests), len(stopped)) == (3, 2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_key_comes_from_the_environment_or_else_from_dotenv(monkeypatch, encoding):
    Path(".env").write_bytes('GOOGLE_API_KEY="from-the-file"\r\nPARLEY_MODEL=m\r\n'.encode(encoding))
    assert (ModelSettings.load().key, ModelSettings.load().model) == (KEY, "m")
    monkeypatch.delenv("GEMINI_API_KEY")
    assert ModelSettings.load().key == "from-the-file"
    assert "from-the-file" not in repr(ModelSettings.load())


@pytest.mark.parametrize(
    ("key", "given", "cause"),
    [
        ("", {}, "no Gemini key"),
        ("“pasted”", {}, "copy it again"),
        (KEY, {"provider": "claude"}, "no provider 'claude'"),
        (KEY, {"thinking": "deep"}, "no thinking level 'deep'"),
        (KEY, {"provider": "openai"}, "--base-url"),
        (KEY, {"provider": "openai", "base_url": "localhost:8080"}, "--base-url"),
    ],
)
def test_bad_settings_are_refused(monkeypatch, key, given, cause):
    monkeypatch.setenv("GEMINI_API_KEY", key)
    with pytest.raises(Refusal, match=cause):
        ModelSettings.load(**given)
