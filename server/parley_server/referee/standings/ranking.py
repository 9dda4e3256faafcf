"""Putting the rows of the standings in order, and saying in words what decided it."""

from collections.abc import Sequence
from itertools import pairwise
from math import hypot

from parley_protocol.records import MatchRecord
from parley_protocol.tournaments import Standing, TournamentInfo


def ranked(rows: list[Standing], by_low: bool = False) -> list[Standing]:
    """`by_low` goes by the low end of the interval, and not by the mean."""
    rows.sort(key=lambda row: (_merit(row, by_low), row.name))
    for place, row in enumerate(rows, 1):
        row.rank = place
    for upper, lower in pairwise(rows):
        if _merit(upper, by_low) == _merit(lower, by_low):
            lower.rank = upper.rank
        upper.tied_with_next = _group(upper) == _group(lower) and _within_noise(upper, lower)
    return rows


def ranking_notes(standings: Sequence[Standing], by_low: bool) -> list[str]:
    """Why the order is not simply that of the means."""
    notes = ["A ladder is ranked by the low end of each interval, which rises as a bot plays on."] * by_low
    if any(row.finalist and not row.without_final_score for row in standings):
        notes.append(
            "Finalists come first, by their means in the final alone, which can be below those of the rest."
        )
    if any(row.without_final_score for row in standings):
        notes.append("A finalist with no scored match in the final shows the figures of the main stage.")
    if minimum := max((row.matches_to_rank for row in standings if row.provisional), default=0):
        matches = f"{minimum:,} scored matches" if minimum > 1 else "a scored match"
        notes.append(f"A rank takes {matches}. Entrants with fewer are provisional.")
    if any(row.correction for row in standings):
        notes.append("Each mean is corrected for the opponents met.")
    if any(0 < row.matches == row.forfeits for row in standings):
        notes.append("Whoever forfeited every match comes last.")
    return notes


def why_left_out(record: MatchRecord, name: str, info: TournamentInfo) -> str | None:
    """Why a finished match is no part of the mean that the standings show for this entrant."""
    row = next((row for row in info.standings if row.name == name), None)
    if record.ending == "void":
        return "it is void"
    if disqualified := [each for each in record.seats.values() if each in info.disqualified]:
        return f"{disqualified[0]} is disqualified"
    if record.scores and all(
        record.scores[seat] is None for seat in record.seats if record.seats[seat] == name
    ):
        return "the other side forfeited"
    if row and any(record.versions.get(seat) != row.version for seat, n in record.seats.items() if n == name):
        return "an earlier version played it"
    if row and row.finalist and not row.without_final_score and record.stage == 0:
        return "it counts towards the qualifying mean, and a finalist's mean is of the final alone"
    return None


def _group(row: Standing) -> tuple[bool, bool, bool]:
    return not row.finalist, row.provisional, row.without_final_score


def _merit(row: Standing, by_low: bool) -> tuple[bool, bool, bool, bool, bool, float]:
    """Lower is better. One whose rivals all quit has no score, yet stands above the quitters."""
    only_forfeits = 0 < row.matches == row.forfeits
    figure = row.low if by_low and not row.finalist else row.mean
    return (
        not row.finalist,
        row.provisional,
        only_forfeits,
        row.without_final_score,
        figure is None,
        -(row.mean or 0) if figure is None else -figure,
    )


def _within_noise(upper: Standing, lower: Standing) -> bool:
    if upper.mean is None or lower.mean is None:
        return False
    if upper.high is None or lower.high is None:
        return True
    return abs(upper.mean - lower.mean) <= hypot(upper.high - upper.mean, lower.high - lower.mean)
