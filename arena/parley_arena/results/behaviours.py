"""How entrants negotiated, measured from the stakes and the proposals that a game gives for its debrief."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import fsum
from statistics import fmean
from typing import NamedTuple

from parley_protocol import Proposal
from parley_protocol.records import MatchRecord
from parley_server.debrief import Possible


class JointFigures(NamedTuple):
    """Of one match. All but the first are of a deal."""

    welfare: float | None = None
    efficiency: float | None = None
    pareto_optimal: bool | None = None
    pareto_distance: float | None = None
    nash_distance: float | None = None


class SeatFigures(NamedTuple):
    reserve: float | None = None
    advantage: float | None = None
    surplus_share: float | None = None
    below_reserve: bool | None = None
    first_offer: float | None = None
    concession: float | None = None


@dataclass(frozen=True, slots=True)
class Behaviour:
    """How one match was negotiated. A figure is None where the game or the ending gives none."""

    joint: JointFigures
    seats: dict[str, SeatFigures]
    offers: dict[str, list[tuple[int, float]]]
    """By seat, the round of each of its proposals, and that proposal's worth to it."""
    gains: dict[str, float]
    """By seat, the deal's worth over the reserve. Empty with no deal."""


def measured(record: MatchRecord, possible: Possible | None, proposals: Sequence[Proposal]) -> Behaviour:
    scores = {seat: score for seat, score in (record.scores or {}).items() if score is not None}
    reserve = possible.stakes.reserve if possible else {}
    is_played_out = record.ending in ("deal", "no_deal") and len(scores) == len(record.seats)
    joint = JointFigures(fsum(scores.values()) if is_played_out else None)
    # The frontier and the reserves have no discount, so a deal is judged by its worth before any.
    deal = (proposals[-1].worth if proposals else scores) if is_played_out and record.ending == "deal" else {}
    if possible and deal:
        best = possible.stakes.best_joint
        joint = joint._replace(
            efficiency=fsum(scores.values()) / best if best > 0 else None,
            pareto_optimal=possible.is_efficient(deal),
            pareto_distance=possible.to_frontier(deal),
            nash_distance=possible.to_nash(deal),
        )
    near, below = (possible.near, possible.below_reserve(deal)) if possible and deal else (0, [])
    gains = {seat: deal[seat] - reserve[seat] for seat in deal if reserve}
    surplus = fsum(gains.values())
    offers: dict[str, list[tuple[int, float]]] = {seat: [] for seat in record.seats}
    for proposal in proposals:
        made = offers[proposal.seat]
        made.append((proposal.round or len(made) + 1, proposal.worth[proposal.seat]))
    seats = {
        seat: SeatFigures(
            reserve=reserve.get(seat),
            advantage=scores[seat] - reserve[seat] if reserve and seat in scores else None,
            surplus_share=min(max(gains[seat] / surplus, 0), 1) if surplus > near else None,
            below_reserve=seat in below if reserve and seat in scores else None,
            first_offer=made[0][1] if made else None,
            concession=made[0][1] - made[-1][1] if made else None,
        )
        for seat, made in offers.items()
    }
    return Behaviour(joint, seats, offers, gains)


def averaged(seated: Sequence[tuple[Behaviour, str]]) -> dict[str, float | None]:
    """Each figure's mean over the matches that have it."""
    rows = [(*behaviour.seats[seat], *behaviour.joint) for behaviour, seat in seated]
    names = SeatFigures._fields + JointFigures._fields
    means: dict[str, float | None] = dict.fromkeys(names)
    for name, column in zip(names, zip(*rows, strict=True), strict=False):
        if known := [value for value in column if value is not None]:
            means[name] = fmean(known)
    return means


def offers_by_round(matches: Iterable[Sequence[tuple[int, float]]]) -> list[float]:
    """The mean worth of the latest offer, from round 1.

    A match that is over keeps its last offer. Otherwise only the hard matches would be left in the late
    rounds, and a steady conceder would seem to harden.
    """
    made = [offers for offers in matches if offers]
    steps = [0.0] * max((offers[-1][0] for offers in made), default=0)
    for offers in made:
        steps[0] += (latest := offers[0][1])
        for round, worth in offers:
            steps[round - 1] += worth - latest
            latest = worth
    return [total / len(made) for total in accumulate(steps)]
