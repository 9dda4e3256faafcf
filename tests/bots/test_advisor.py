import json
from contextlib import aclosing
from dataclasses import replace

import pytest

from parley_bots.advisor import make_advisor
from parley_protocol.constraints import Constraints
from parley_protocol.council import Party
from parley_protocol.mediation import Suggestion, Understanding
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

    assert not advisor.has_model
    assert await advisor.understand(TEXT) == Understanding(BY_RULES, "rules")
    assert await advisor.suggest("a trip", []) == Suggestion()
    assert not gemini.requests


async def test_a_mistyped_setting_is_named(gemini, monkeypatch):
    monkeypatch.setenv("PARLEY_THINKING", "hard")

    understanding = await make_advisor().understand(TEXT)

    assert understanding.constraints == BY_RULES
    assert "no thinking level 'hard'" in understanding.notice


@pytest.mark.slow
async def test_gemini_reads_the_text_and_its_terms_are_tidied(advisor, gemini):
    gemini.script.append(
        {"budget_max": 300, "currency": "eur", "must_have": ["Hot  Water", "hot water", " "]}
    )

    understanding = await advisor.understand("höchstens 300 Euro, Warmwasser")

    expected = Constraints(budget_max=300, currency="EUR", must_have=("hot water",))
    assert understanding == Understanding(expected, "gemini")
    assert json.loads(gemini.requests[0].prompt) == {"text": "höchstens 300 Euro, Warmwasser"}
    assert set(gemini.requests[0].schema["required"]) < set(Constraints.__struct_fields__)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (failure(401, "unauthenticated", f"{KEY} is unknown"), "does not accept the key"),
        (failure(429, "quota_exceeded"), "quota"),
        ("Sure! Here you go", "not what was asked for"),
        ({"budget_max": -5}, "budget_max"),
        ({"budget_min": 9, "budget_max": 5}, "above the most"),
        ({"currency": "dollars"}, "'dollars' as a currency code"),
        ({"must_have": ["dorms"], "reject": ["Dorms"]}, "both wanted and refused"),
        ({}, "left out all"),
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
    assert suggestion.notice.startswith("Gemini failed")
