"""Gives a scenario that was stored without a grid the rows by which its own rules judged it.

Nothing in this folder may change, since stored scores rest on it. vocabulary/ is the one of version 2.
"""

from functools import lru_cache

import msgspec
from msgspec.structs import replace

from parley_games.matching.index import OptionIndex
from parley_games.matching.migrations.version1 import row_in_version_1
from parley_games.matching.migrations.version2 import VOCABULARY, Version2
from parley_protocol.council import RULES_VERSION, CouncilScenario, Party


def with_grid(scenario: CouncilScenario) -> CouncilScenario:
    if scenario.agenda.version == RULES_VERSION or not any(each.constraints for each in scenario.parties):
        return scenario
    return _with_grid(msgspec.json.encode(scenario))


@lru_cache(maxsize=16)
def _with_grid(stored: bytes) -> CouncilScenario:
    scenario = msgspec.json.decode(stored, type=CouncilScenario)
    agenda = scenario.agenda
    index = OptionIndex(agenda.issues, agenda.aliases, VOCABULARY)

    def resolved(party: Party) -> Party:
        if not party.constraints:
            return party
        row = Version2(agenda, index, party.constraints, is_confirmed=False).row()
        return replace(
            party, row=row if agenda.version == 2 else row_in_version_1(agenda, party.constraints, row)
        )

    return replace(scenario, parties=tuple(map(resolved, scenario.parties)))
