import json
from contextlib import aclosing
from dataclasses import replace

import pytest

from parley_bots.advisor import Understanding, make_advisor
from parley_bots.advisor.advisor import Suggestion
from parley_protocol.constraints import Constraints, Limit
from parley_protocol.council import Party
from tests.council.test_messages import DINNER
from tests.support.gemini import HANG, KEY, failure

TEXT = "max $400, no dorms"
BY_RULES = Constraints(budget_max=400, currency="USD", reject=("dorms",))
STAYS = {
    "name": "stay",
    "options": [{"name": "inn", "cost": 90, "tags": ["wifi"]}, {"name": "tent", "cost": 9}],
}


@pytest.fixture
async def advisor(gemini):
    async with aclosing(make_advisor()) as advisor:
        yield advisor


async def test_without_a_key_the_rules_run_and_nothing_is_invented(gemini, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY")
    advisor = make_advisor()

    assert advisor.provider is None
    assert await advisor.understand(TEXT) == Understanding(BY_RULES, "rules")
    assert await advisor.suggest("a trip", []) == Suggestion()
    assert not gemini.requests


async def test_a_mistyped_setting_is_named(gemini, monkeypatch):
    monkeypatch.setenv("PARLEY_THINKING", "hard")

    understanding = await make_advisor().understand(TEXT)

    assert understanding.constraints == BY_RULES
    assert "no thinking level 'hard'" in understanding.notice


@pytest.mark.parametrize(
    ("text", "item", "fields", "is_asked"),
    [
        (
            "höchstens 300 Euro",
            {"kind": "budget_max", "number": 300},
            {"budget_max": 300, "currency": "EUR"},
            False,
        ),
        (
            "Warmwasser bitte",
            {"kind": "must_have", "term": "Hot  Water"},
            {"must_have": ("hot water",)},
            False,
        ),
        (
            "mindestens 3 Zimmer",
            {"kind": "at_least", "term": "rooms", "number": 3},
            {"limits": (Limit("rooms", 3),)},
            False,
        ),
        (
            "peanuts put me in hospital",
            {"kind": "allergy", "term": "peanuts"},
            {"reject": ("peanuts",)},
            False,
        ),
        ("£25 max", {"kind": "budget_max", "number": 250}, {"budget_max": 25}, True),
        ("she deserves something over £200", {"kind": "budget_min", "number": 200}, {}, True),
        ("keine Erdnüsse", {"kind": "allergy", "term": "peanuts"}, {"reject": ()}, True),
        (
            "no peanuts",
            {"kind": "must_have", "term": "peanuts"},
            {"reject": ("peanuts",), "must_have": ()},
            True,
        ),
        ("peanuts put me in hospital", {"kind": "preferences", "term": "peanuts"}, {"preferences": ()}, True),
        (
            "Warmwasser bitte",
            {"kind": "must_have", "term": "sauna", "quote": "Sauna"},
            {"must_have": ()},
            True,
        ),
        (
            "halal wenn Friday ist",
            {"kind": "must_have", "term": "halal", "quote": "halal"},
            {"must_have": ()},
            True,
        ),
    ],
)
async def test_a_suggestion_counts_only_if_its_quote_bears_it_out(
    advisor, gemini, text, item, fields, is_asked
):
    gemini.script.append({"items": [{"quote": text} | item]})

    understanding = await advisor.understand(text, DINNER)

    found = understanding.constraints
    assert {name: getattr(found, name) for name in fields} == fields
    assert (understanding.extractor, found.unparsed) == ("gemini", (text,) * is_asked)
    assert json.loads(gemini.requests[0].prompt)["options"]["restaurant"]["Thai Orchid"] == [
        "peanuts",
        "upstairs",
    ]


async def test_a_local_model_reads_with_no_key(gemini, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY")
    monkeypatch.setenv("PARLEY_PROVIDER", "openai")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{gemini.url}/v1")
    gemini.script.append({"items": [{"quote": "tambu nahin", "kind": "reject", "term": "camping"}]})
    async with aclosing(make_advisor()) as advisor:
        assert await advisor.understand("tambu nahin") == Understanding(
            Constraints(reject=("camping",)), "model"
        )
        assert advisor.provider in gemini.url


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (failure(401, "unauthenticated", f"{KEY} is unknown"), "does not accept the key"),
        (failure(429, "quota_exceeded"), "quota"),
        ("Sure! Here you go", "not what was asked for"),
        ({"items": [{"quote": "max $400", "kind": "budget_max", "number": -5}]}, "number"),
    ],
)
async def test_the_rules_stand_in_for_a_bad_answer_and_say_why(advisor, gemini, answer, cause):
    gemini.script.append(answer)

    understanding = await advisor.understand(TEXT)

    assert (understanding.constraints, understanding.extractor) == (BY_RULES, "rules")
    assert cause in understanding.notice
    assert KEY not in understanding.notice


async def test_a_silent_provider_is_given_up_on(advisor, gemini):
    gemini.answer = lambda _: HANG

    understanding = await replace(advisor, seconds_to_understand=0.05).understand(TEXT)

    assert (understanding.constraints, understanding.extractor) == (BY_RULES, "rules")
    assert "no answer within" in understanding.notice


async def test_blank_text_costs_no_call(advisor, gemini):
    assert await advisor.understand(" \n") == Understanding(Constraints(), "rules")
    assert not gemini.requests


async def test_suggested_options_are_estimates_and_name_nobody(advisor, gemini):
    gemini.script.append({"currency": "usd", "issues": [STAYS | {"estimated": False}]})

    suggestion = await advisor.suggest("a trip", [Party(name="Rahul", constraints=BY_RULES)])

    assert [(issue.name, issue.estimated) for issue in suggestion.issues] == [("stay", True)]
    assert (suggestion.currency, suggestion.notice) == ("USD", None)
    assert "dorms" in gemini.requests[0].prompt
    assert "Rahul" not in gemini.requests[0].prompt


@pytest.mark.parametrize(
    "answer", [failure(404, "not_found"), {"issues": []}, {"issues": [{"name": "stay"}]}]
)
async def test_a_failed_suggestion_has_no_options_and_a_notice(advisor, gemini, answer):
    gemini.script.append(answer)

    suggestion = await advisor.suggest("a trip", [])

    assert not suggestion.issues
    assert suggestion.notice.startswith("The model failed")
