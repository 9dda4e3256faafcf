"""A debrief as a spreadsheet, with a row for each match."""

from collections.abc import Iterator

from parley_protocol.debriefing import Debrief
from parley_protocol.helpers.spreadsheets import Cell

_ANSWERS = {True: "yes", False: "no", None: None}


def debrief_rows(debrief: Debrief, with_names: bool) -> Iterator[list[Cell]]:
    seats = list(debrief.roles)
    named = seats if with_names else []
    yield [
        "match",
        "round",
        *(f"name_{seat}" for seat in named),
        "ending",
        "time_called",
        "moves",
        *(f"score_{seat}" for seat in seats),
        "joint",
        "left_on_table",
        "lost_to_delay",
        "efficient",
        *(f"first_offer_{seat}" for seat in seats),
        *(f"deal: {issue.name}" for issue in debrief.issues),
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
            *((match.deal or {}).get(issue.name) for issue in debrief.issues),
        ]
