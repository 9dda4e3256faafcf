"""The Gemini delegate and mediator, one move at a time, through the real SDK."""

import json
import re
import time

import pytest
from msgspec.structs import replace

from parley_bots.council.prompted import PromptedDelegate, PromptedMediator
from parley_protocol.constraints import Constraints
from parley_protocol.council import CouncilRules, Critique, Party
from parley_sdk import StopPlaying, Turn
from tests.council.samples import GAME, agenda_of, council, house_move, person, play
from tests.support.councillor import councillor
from tests.support.gemini import HANG, failure

RAHUL = Party(name="Rahul", description="A thrifty student", constraints=Constraints(budget_max=5750))
SCENARIO = council(RAHUL, person("Priya", must_have=("air conditioning",), reject=("cockroaches",)))
HOSTEL = {"stay": "hostel", "travel": "train"}


def view_at(phase, seat="P1"):
    """In the first round that asks the model in this phase."""
    view = GAME.view(play(CouncilRules(disclosure="full"), SCENARIO, until=phase), seat)
    return replace(view, round=2) if phase == "critique" else view


async def ask(bot, view):
    turn = Turn("match", 1, "council", view.seat, time.monotonic() + 60)
    try:
        move = await bot.move(view, turn)
    finally:
        if "client" in vars(bot):
            await bot.client.close()
    GAME.check(view, move)
    return move, turn.note


@pytest.mark.slow
async def test_a_delegate_argues_from_its_own_description_and_picks_among_the_options(gemini):
    gemini.script.append({"plan": HOSTEL, "message": "The two of us can rough it.", "reasoning": "Cheap."})

    move, note = await ask(PromptedDelegate(), view_at("revision"))

    assert (move.plan, move.message, note) == (HOSTEL, "The two of us can rough it.", "Cheap.")
    (asked,) = gemini.requests
    assert "A thrifty student" in asked.prompt and "cockroaches" not in asked.prompt
    assert asked.schema["properties"]["plan"]["properties"]["travel"]["enum"] == ["bus", "train"]


async def test_a_critique_names_its_changes_by_id(gemini):
    changes = [{"seat": "P2", "change": "stay: hostel"}]
    gemini.script.append({"stances": {"P2": "object"}, "changes": changes, "message": "Too plush."})

    move, _ = await ask(PromptedDelegate(), view_at("critique"))

    assert (move.critiques, move.message) == ({"P2": Critique("object", {"stay": "hostel"})}, "Too plush.")


@pytest.mark.parametrize(
    ("phase", "seat", "answer", "reason"),
    [
        ("proposal", "P1", {"plan": {"stay": "hotel", "travel": "train"}}, "over the limit"),
        ("critique", "P2", {"stances": {"P1": "support"}}, "would support Rahul's plan"),
    ],
)
async def test_the_validator_overrules_a_move_against_a_hard_constraint(gemini, phase, seat, answer, reason):
    gemini.script.append(answer | {"message": "Why not!"})
    view = view_at(phase, seat)

    move, note = await ask(PromptedDelegate(), view)

    assert (move.plan, move.critiques) == (house_move(view).plan, house_move(view).critiques)
    assert move.message.startswith("[By rule: the validator overruled") and "Why not" not in move.message
    assert note.startswith("The validator overruled the model") and reason in note


@pytest.mark.parametrize(
    ("phase", "answer", "cause"),
    [
        ("proposal", failure(401, "unauthenticated"), "does not accept the key"),
        ("proposal", "I pick the tent", "not what was asked for"),
        ("proposal", {"plan": {"stay": "yacht", "travel": "bus"}, "message": ""}, "plan.stay is 'yacht'"),
        ("critique", {"stances": {}, "message": ""}, "Priya's plan was missing"),
        (
            "critique",
            {"stances": {"P2": "object"}, "changes": [{"seat": "P2", "change": "x"}]},
            "'x' is none",
        ),
    ],
)
async def test_a_failure_is_never_passed_off_as_the_models_choice(gemini, phase, answer, cause):
    gemini.script.append(answer)
    view = view_at(phase)

    move, note = await ask(PromptedDelegate(), view)

    assert (move.plan, move.critiques) == (house_move(view).plan, house_move(view).critiques)
    assert move.message.startswith("[By rule: the model gave no usable answer.]")
    assert note.startswith("The model failed") and cause in note


async def test_after_two_silences_a_delegate_stops_waiting(gemini):
    gemini.answer = lambda _: HANG
    silence, _ = await ask(PromptedDelegate(0.05), view_at("proposal"))
    view = view_at("revision")
    view = replace(view, history=tuple(replace(entry, message=silence.message) for entry in view.history))

    _, note = await ask(PromptedDelegate(), view)

    assert note.startswith("The model failed: it was not asked again")


@pytest.mark.parametrize("slip", ["I stop at ₹5,750.", "Not past 5.75k", "five thousand is a lot"])
async def test_a_figure_never_reaches_the_other_parties(gemini, slip):
    gemini.script.append({"plan": HOSTEL, "message": slip})

    move, note = await ask(PromptedDelegate(), view_at("proposal"))

    assert move.plan == HOSTEL
    assert slip not in move.message and slip in note


async def test_a_later_round_opens_with_the_last_revision_and_costs_no_call(gemini):
    view = replace(view_at("critique"), phase="proposal", table={"P1": HOSTEL})

    move, _ = await ask(PromptedDelegate(), view)

    assert move.plan == HOSTEL and not gemini.requests


async def test_the_vote_is_the_validators_and_costs_no_call(gemini):
    move, _ = await ask(PromptedDelegate(), view_at("ratification"))

    assert move.accept and not gemini.requests


async def test_the_mediator_explains_the_best_plan_without_hearing_any_secret(gemini):
    gemini.script.append({"message": "The hotel and the bus suit all.", "plan": HOSTEL})
    view = view_at("synthesis", "M")

    move, _ = await ask(PromptedMediator(), view)

    assert move.plan == json.loads(gemini.requests[0].prompt)["plan"] == {"stay": "hotel", "travel": "bus"}
    assert move.message == f"{house_move(view).message} The hotel and the bus suit all."
    assert not any(secret in gemini.requests[0].prompt for secret in ("5750", "cockroaches", "thrifty"))

    gemini.script.append({"message": "The hostel and the bus suit all."})
    assert (await ask(PromptedMediator(), view))[0] == house_move(view)


async def test_without_a_key_a_bot_stops_and_says_so(gemini, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY")

    with pytest.raises(StopPlaying, match="no Gemini key"):
        await ask(PromptedDelegate(), view_at("proposal"))


@pytest.mark.parametrize(("options", "listed"), [(30, [30, 34]), (31, [0, 4])])
async def test_a_schema_lists_the_options_only_while_they_are_few(gemini, options, listed):
    agenda = agenda_of({"stay": [f"inn {number}" for number in range(options)]})
    scenario = council(person(), person("Priya"), agenda=agenda)
    gemini.answer = councillor
    for phase in ("proposal", "critique"):
        view = GAME.view(play(CouncilRules(), scenario, until=phase), "P1")
        await ask(PromptedDelegate(), replace(view, round=2) if phase == "critique" else view)

    enums = [re.findall(r'"enum": (\[.*?\])', json.dumps(asked.schema)) for asked in gemini.requests]
    assert [sum(len(json.loads(each)) for each in found) for found in enums] == listed
