"""Scenarios that were stored without a grid keep their results.

In judged_by_97b1327.jsonl, that release gave each plan its utility, its verdicts and whether it is `agreed`.
"""

import json
import shutil
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from parley_games.council.plans import Plans
from parley_games.council.validator import Interests
from parley_games.matching import vocabulary
from parley_games.matching.migrations import _with_grid, with_grid
from parley_protocol.council import CouncilScenario
from tests.council.samples import agenda_of, council, person

JUDGED = Path(__file__).with_name("judged_by_97b1327.jsonl")


def results(scenario):
    me = Interests(scenario.agenda, with_grid(scenario).parties[0])
    return [
        [
            me.utility(plan),
            "".join(check.verdict[0] for check in me.checks(plan)),
            not list(me.to_check(plan)),
        ]
        for plans in [Plans(me.catalog)]
        for plan in (plans[number] for number in range(len(plans)))
    ]


@pytest.fixture
def edit_vocabulary(monkeypatch, tmp_path):
    def edit():
        folder = shutil.copytree(vocabulary.DATA, tmp_path / "data")
        for topic in vocabulary.TOPICS:
            (folder / f"{topic}.toml").write_text('[about]\nissues = ""\n[names]\npool = "beach"\n')
        edited, built_in = vocabulary.Vocabulary({}, folder), vocabulary._built_in
        monkeypatch.setattr(
            vocabulary, "_built_in", lambda each: edited if each == vocabulary.DATA else built_in(each)
        )
        _with_grid.cache_clear()

    return edit


def test_editing_the_vocabulary_changes_no_stored_result(edit_vocabulary):
    swimmer = person(preferences=("pool",))
    stored = msgspec.json.encode(council(swimmer))
    before = results(council(swimmer))
    edit_vocabulary()
    assert results(msgspec.json.decode(stored, type=CouncilScenario)) == before != results(council(swimmer))
    for line in map(json.loads, JUDGED.read_text(encoding="utf-8").splitlines()):
        assert results(msgspec.convert(line["scenario"], CouncilScenario)) == line["plans"]


def test_an_allergen_that_version_2_assumed_to_be_absent_is_still_warned_of():
    agenda = replace(agenda_of({"restaurant": {"Orchid": "peanuts", "Oak": "cosy"}}), version=2)
    (party,) = with_grid(council(person(reject=("peanuts",)), agenda=agenda)).parties
    me = Interests(agenda, party)
    oak, orchid = (me.catalog.only({"restaurant": each}) for each in ("Oak", "Orchid"))
    (need,) = me.needs
    assert need.judge(oak)[0] == "met"
    assert [bool(need.assumption(each)) for each in (oak, orchid)] == [True, False]
