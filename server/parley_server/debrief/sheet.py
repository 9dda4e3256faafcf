"""A debrief as a spreadsheet, with a row for each match."""

from collections.abc import Iterator

from parley_protocol.debrief import Debrief
from parley_protocol.helpers.spreadsheets import Cell
from parley_server.debrief.figures import unnamed_role

_ANSWERS = {True: "yes", False: "no", None: None}


def debrief_rows(debrief: Debrief, with_names: bool) -> Iterator[list[Cell]]:
    seats = list(debrief.roles)
    named = seats if with_names else []
    labels = {seat: seat if role == unnamed_role(seat) else role for seat, role in debrief.roles.items()}
    if len(set(labels.values())) < len(seats):
        labels = {seat: seat for seat in seats}
    # Where each match draws its own scenario, there would be no end to the issues.
    has_cases = debrief.one_scenario or debrief.rounds > 1
    agreed = (issue for match in debrief.matches for issue in match.deal or () if has_cases)
    issues = list(dict.fromkeys([*(issue.name for issue in debrief.issues), *agreed]))
    yield [
        "match",
        "round",
        *(f"name_{labels[seat]}" for seat in named),
        "ending",
        "time_called",
        "moves",
        *(f"score_{labels[seat]}" for seat in seats),
        "joint",
        "left_on_table",
        "lost_to_delay",
        "efficient",
        *(f"first_offer_{labels[seat]}" for seat in seats),
        *(f"no_deal_{labels[seat]}" for seat in seats),
        "below_no_deal",
        *(f"deal: {issue}" for issue in issues),
    ]
    for match in debrief.matches:
        yield [
            match.id,
            match.round,
            *(match.seats[seat] for seat in named),
            match.ending,
            _ANSWERS[match.time_called],
            match.moves,
            *(match.scores[seat] for seat in seats),
            match.joint,
            match.left_on_table,
            match.lost_to_delay,
            _ANSWERS[match.efficient],
            *(match.first_offers.get(seat, {}).get(seat) for seat in seats),
            *(match.reserve.get(seat) for seat in seats),
            " and ".join(labels[seat] for seat in match.below_reserve) or None,
            *((match.deal or {}).get(issue) for issue in issues),
        ]
