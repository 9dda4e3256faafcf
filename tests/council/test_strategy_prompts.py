"""A strategy prompt in a seat of the council."""

import json
from random import Random

import jsonschema
import pytest
from msgspec.structs import replace

from parley_bots.prompted.dialogue import Dialogue
from parley_games.council.game import Council
from parley_protocol import IllegalMove
from parley_protocol.council import CouncilMove, CouncilRules, Critique
from parley_protocol.match import MatchState
from tests.support.gemini import fitting

GAME = Council()


def turns(parties=4, **rules):
    """Each turn of a match, in which every seat gives the first answer that its schema allows."""
    config = CouncilRules(parties=parties, **rules)
    drawn = GAME.deal(replace(config, parties=12), Random(1))
    match = MatchState(GAME, config, replace(drawn, parties=drawn.parties[:parties], quorum=parties))
    for seat, view in match.turns():
        dialogue = Dialogue(GAME, view, seat, config)
        yield view, dialogue
        match.apply(seat, dialogue.read(json.dumps(fitting(dialogue.schema)))[0])


def first(phase, **rules):
    return next((view, dialogue) for view, dialogue in turns(**rules) if view.phase == phase)


@pytest.mark.parametrize("parties", [1, 3])
def test_each_phase_asks_only_for_its_own_fields(parties):
    asked = {}
    for view, dialogue in turns(parties=parties):
        jsonschema.Draft202012Validator.check_schema(dialogue.schema)
        asked[view.phase] = next(iter(dialogue.schema["properties"]))
        assert f'"{asked[view.phase]}"' in dialogue.question().partition("YOUR TURN")[2]
    plans = dict.fromkeys(["proposal", "revision", "synthesis"], "plan")
    assert asked == plans | {"critique": "stances", "ratification": "accept"}


def test_a_large_council_has_each_option_once_in_its_schema():
    view, dialogue = first("critique", parties=12, issues=6, options=5)
    issue = view.setup.agenda.issues[0]
    assert json.dumps(dialogue.schema).count(issue.options[0].name) == 1


def test_changes_go_to_the_plan_that_they_are_for():
    view, dialogue = first("critique")
    wanted = {issue.name: issue.options[1].name for issue in view.setup.agenda.issues}
    changes = [{"seat": "P3", "change": f"{issue}: {option}"} for issue, option in wanted.items()]
    answer = {"stances": {"P2": "support", "P3": "object"}, "changes": changes, "message": "x" * 600}
    critiques = {"P2": Critique("support"), "P3": Critique("object", dict(list(wanted.items())[:3]))}
    assert dialogue.read(json.dumps(answer))[0] == CouncilMove(critiques=critiques, message="x" * 500)
    for change, cause in (({"seat": "P4"}, "no stance"), ({"change": "the moon"}, "'the moon' is none")):
        with pytest.raises(IllegalMove, match=cause):
            dialogue.read(json.dumps(answer | {"changes": [changes[0] | change]}))


def test_a_party_is_told_its_scores_and_what_a_plan_is_worth():
    view, dialogue = first("ratification")
    scores = view.me.scores
    points = sum(scores[issue][option] for issue, option in view.table["M"].items())
    utility = points / sum(max(options.values()) for options in scores.values())
    verdict = "satisfied" if points >= view.me.threshold else "not satisfied"
    assert json.dumps(scores) in dialogue.system_instruction("")
    assert f"Utility to you: {utility:.2f}, {verdict}." in dialogue.question()
    assert "Shall we?" in dialogue.question()
    assert "Shall we?" not in dialogue.question(with_messages=False)


@pytest.mark.parametrize(("disclosure", "told"), [("full", 4), ("debate", 0)])
def test_the_mediator_is_told_secrets_only_under_full_disclosure(disclosure, told):
    _, dialogue = first("synthesis", disclosure=disclosure)
    assert dialogue.system_instruction("").count('"scores"') == told
    assert dialogue.question().count("Utility to P2") == told
