"""Finding pairs whose deals suggest that one entrant feeds the other."""

from collections import defaultdict
from collections.abc import Iterable
from math import sqrt

from parley_protocol.tournaments import OneSidedPair
from parley_server.referee.standings.scoreboard import FINAL
from parley_server.referee.standings.tally import Cell, Tally
from parley_server.referee.state import name_of_player

_FEWEST_DEALS = 3
# Games score on different scales, so the bar is a share of the tournament's typical score.
_EXCESS_IN_TYPICAL_SCORES = 0.5


def one_sided_pairs(cells: Iterable[Cell]) -> list[OneSidedPair]:
    """Worst first. Each stage is judged by itself, since feeding may begin only in the final."""
    leads: defaultdict[tuple[int, str, str], Tally] = defaultdict(Tally)
    overall: defaultdict[str, Tally] = defaultdict(Tally)
    scores = Tally()
    for cell in cells:
        if cell.lead.matches:
            first, second = map(name_of_player, cell.lineup)
            # Read once, since a match may end meanwhile.
            behind = cell.lead.negated()
            for name, other, lead in ((first, second, behind.negated()), (second, first, behind)):
                leads[cell.stage, name, other].add(lead)
                overall[name].add(lead)
            for tally in cell.tallies:
                scores.add(tally)
    bar = _EXCESS_IN_TYPICAL_SCORES * sqrt(scores.mean_square)

    def lead_over_others(name: str, other: str) -> float | None:
        rest = Tally()
        rest.add(overall[name])
        for stage in range(FINAL + 1):
            rest.add(leads.get((stage, name, other), Tally()), sign=-1)
        return rest.mean

    found = []
    for (stage, name, other), lead in leads.items():
        if lead.matches < _FEWEST_DEALS or (mean := lead.mean or 0) <= bar:
            continue
        usual_lead, others_lead = lead_over_others(name, other), lead_over_others(other, name)
        if usual_lead is None and others_lead is None:
            continue
        # A strong entrant leads everyone and a weak one trails everyone, and between them the two add up.
        strength, weakness = usual_lead or 0, -(others_lead or 0)
        expected = max(strength, weakness, strength + weakness, 0)
        if mean - expected > max(bar, lead.margin or 0):
            found.append(OneSidedPair(name, other, stage, lead.matches, mean, expected))
    return sorted(found, key=lambda pair: pair.expected_lead - pair.lead)
