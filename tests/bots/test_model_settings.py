"""What reaches a provider, whether the model got all of it, and what is recorded of its answer."""

import json

import pytest

import parley_arena as arena
from parley_arena.entrants.models import ModelOptions
from parley_bots.llm import CutOff, ModelSettings, ModelUnusable
from parley_protocol.errors import Refusal
from parley_sdk import LostTurn
from tests.bots.test_prompted import a_turn
from tests.bots.test_provider_replies import (  # noqa: F401
    ACCEPT,
    CLOSED,
    OFFERED,
    ask,
    bot_on,
    completion,
    quick_retries,
)
from tests.support.gemini import Http, failure, out_of_tokens
from tests.support.live import PATIENCE

# ruff: noqa: F811

SAMPLING = {"temperature": 0.0, "top_p": 0.9, "seed": 7}


@pytest.mark.parametrize(
    ("provider", "part"),
    [("gemini", "generation_config"), ("ollama", "options"), ("openai", None), ("openrouter", None)],
)
async def test_the_settings_for_sampling_are_sent_only_when_given(bot_on, gemini, provider, part):
    await ask(bot_on(provider, **SAMPLING).model)
    await ask(bot_on(provider).model)
    given, plain = (asked.body[part] if part else asked.body for asked in gemini.requests)
    assert SAMPLING.items() <= given.items() and not {*SAMPLING, "provider"} & plain.keys()
    assert given.get("provider") == ({"require_parameters": True} if provider == "openrouter" else None)


async def test_a_setting_that_no_route_of_a_router_takes_is_named(bot_on, gemini):
    gemini.script.append(failure(404, 404, "No endpoints found that can handle the requested parameters."))
    with pytest.raises(ModelUnusable, match="leave out top_p"):
        await ask(bot_on("openrouter", top_p=0.5).model)


@pytest.mark.parametrize(
    ("model", "has_effect"),
    [
        *(
            (name, True)
            for name in ("gemini-2.5-pro", "gemini-3-flash-preview", "gemini-3.5-flash", "gemma-4")
        ),
        *((name, False) for name in ("gemini-3.5-flash-lite", "gemini-3.8-flash", "gemini-4-hydrogen")),
        *((name, False) for name in ("google/gemini-3.6-flash:free", "gemini-flash-latest", "gemini-10-pro")),
    ],
)
def test_a_temperature_that_the_model_ignores_is_refused_and_the_harness_sends_none(model, has_effect):
    options = ModelOptions(model=model)
    options.harness = True
    assert options.settings_for().temperature == (0.7 if has_effect else None)
    assert ModelSettings.load(model=model, seed=1).sampling == {"seed": 1}
    for name in ("temperature", "top_p"):
        if has_effect:
            assert ModelSettings.load("openrouter", model, **{name: 0.5}).sampling == {name: 0.5}
        else:
            with pytest.raises(Refusal, match=f"{name} has no effect"):
                ModelSettings.load("openrouter", model, **{name: 0.5})


@pytest.mark.parametrize(
    ("provider", "given", "reached"),
    [
        ("openai", "?api-version=2026-01", "/v1/chat/completions?api-version=2026-01"),
        ("openai", "/deployments/m/?api-version=1&a=b", "/deployments/m/chat/completions?api-version=1&a=b"),
        ("openai", "/m/chat/completions?api-version=1", "/m/chat/completions?api-version=1"),
        *(("ollama", given, "/api/chat") for given in ("", "/v1/", "/api", "/api/chat")),
        ("ollama", "/proxy/v1?team=1", "/proxy/api/chat?team=1"),
    ],
)
async def test_an_address_keeps_its_query(bot_on, gemini, provider, given, reached):
    gemini.url += given
    await ask(bot_on(provider).model)
    assert [asked.path for asked in gemini.requests] == [reached]


async def test_ollama_gets_a_context_that_holds_the_prompt_and_may_not_cut_it(bot_on, gemini):
    model = bot_on("ollama", thinking="none").model
    for prompt in ("Hello.", "é" * 10_000, "Hello."):
        await model.ask("the rules", prompt, CLOSED, seconds=PATIENCE)
    assert [asked.body["options"]["num_ctx"] for asked in gemini.requests] == [16_384, 32_768, 32_768]
    assert {
        tuple(asked.body[name] for name in ("truncate", "shift", "think")) for asked in gemini.requests
    } == {(False, False, False)}
    gemini.script += [out_of_tokens("{"), Http(400, {"error": "the input length exceeds the context length"})]
    with pytest.raises(CutOff):
        await ask(model)
    with pytest.raises(ModelUnusable, match="does not fit the context"):
        await ask(model)


@pytest.mark.parametrize(
    ("count_of", "first_cut"),
    [
        (lambda tokens: min(tokens, 4_096), 4_097),
        (lambda tokens: min(tokens, 2_047), 2_048),
        (lambda tokens: tokens if tokens <= 4_096 else 2_050, 4_097),
        (lambda tokens: tokens, None),
    ],
    ids=["to the context", "to one less", "to half", "never"],
)
async def test_the_first_prompt_that_is_cut_stops_the_run(bot_on, gemini, count_of, first_cut):
    gemini.answer = lambda asked: completion(
        {"content": "{}"}, prompt_tokens=count_of(len(asked.prompt.split()))
    )
    model, stopped_at = bot_on("openai").model, None
    for tokens in (900, 1_024, 2_000, 2_048, 2_048, 4_000, 4_097, 5_000):
        try:
            await model.ask("", "word " * tokens, CLOSED, seconds=PATIENCE)
        except ModelUnusable:
            stopped_at = tokens
            break
    assert stopped_at == first_cut


@pytest.mark.parametrize(
    ("provider", "refusal"),
    [
        ("gemini", failure(400, "invalid_request", "Developer instruction is not enabled for models/gemma")),
        ("openai", failure(400, "unsupported_value", "'messages[0].role' does not support 'system' here.")),
        ("openai", failure(400, 400, "Conversation roles must alternate user/assistant/user/assistant/...")),
        ("openai", failure(500, 500, "System role not supported")),
        (
            "openrouter",
            Http(200, {"error": {"code": 400, "metadata": {"raw": "Developer instruction is not enabled"}}}),
        ),
    ],
)
async def test_a_model_that_takes_no_system_role_gets_the_rules_from_the_user(
    bot_on, gemini, provider, refusal
):
    gemini.script.append(refusal)
    gemini.answer = lambda asked: "{}"
    model = bot_on(provider).model
    await ask(model)
    await ask(model)
    assert [asked.prompt for asked in gemini.requests] == ["the turn", *["the rules\n\nthe turn"] * 2]
    assert "system" not in json.dumps(gemini.requests[-1].body) and model.usage.calls == 2


@pytest.mark.parametrize(
    ("reported", "price", "cost"),
    [
        ({"cost": 0.00021}, "10/2", 0.00021),
        ({"cost": 0.00021}, None, 0.00021),
        ({"cost": 0}, "10/2", 0),
        ({"cost": {"total_cost": 0.005}}, None, 0.005),
        ({"cost": 0.001, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.02}}, None, 0.021),
        ({}, "10/2/1", (10 * 10 + 90 * 1 + 20 * 2) / 1e6),
        ({}, "10/2", (100 * 10 + 20 * 2) / 1e6),
        ({}, None, None),
    ],
)
async def test_the_providers_own_cost_comes_before_the_price(bot_on, gemini, reported, price, cost):
    cached = {"prompt_tokens_details": {"cached_tokens": 90}}
    gemini.script.append(completion({"content": ACCEPT}, completion_tokens=20, **cached, **reported))
    turn, bot = a_turn(), bot_on("openrouter", price=price)
    await bot.move(OFFERED, turn)
    assert (turn.usage.cost, turn.usage.cached_tokens, bot.model.usage.total_cost) == (cost, 90, cost)


async def test_an_answer_that_loses_the_turn_is_recorded_too(bot_on, gemini):
    gemini.script += ["No.", out_of_tokens("Let me th")]
    turn = a_turn()
    with pytest.raises(LostTurn):
        await bot_on("ollama").move(OFFERED, turn)
    assert (turn.completion, turn.usage.model_version) == ("Let me th", "m:8b")


@pytest.mark.slow
def test_a_run_records_the_raw_answer_the_version_and_the_settings(gemini):
    gemini.script.append(raw := 'Fine.\n{"action": "walk_away"} ')
    match = arena.play("baseline@model=m,top_p=.5,seed=3", "linear", game="price")
    (turn,) = match.line.turns
    assert (turn.completion, turn.usage.model, turn.usage.model_version) == (raw, "m", "gemini-stand-in-001")
    assert {"top_p": 0.5, "seed": 3}.items() <= gemini.requests[0].body["generation_config"].items()
    assert "Fine." not in json.dumps(match.to_dict())


async def test_a_turn_with_no_reply_is_free_only_beside_turns_that_have_a_cost(bot_on, gemini):
    gemini.answer = lambda asked: failure(401, 401)
    bot, turns = bot_on("openrouter"), [a_turn() for _ in range(3)]
    with pytest.raises(ModelUnusable):
        await bot.move(OFFERED, turns[0])
    assert bot.model.usage.total_cost is None
    gemini.script.append(completion({"content": ACCEPT}, cost=0.5))
    await bot.move(OFFERED, turns[1])
    with pytest.raises(ModelUnusable):
        await bot.move(OFFERED, turns[2])
    assert [turn.usage.cost for turn in turns] == [None, 0.5, 0]
