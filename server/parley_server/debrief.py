"""The debrief: each match measured against what was possible in it, and the spreadsheet of that."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from math import dist, fsum, prod
from operator import itemgetter
from statistics import fmean
from typing import Literal

from parley_protocol.debrief import BySeat, Debrief, DebriefedIssue, DebriefedMatch, DebriefedOption, Stakes
from parley_protocol.helpers.spreadsheets import Cell
from parley_server.referee.matches.log import MatchLog
from parley_server.referee.matches.match import Match
from parley_server.referee.rulebook import Rulebook

# Sums closer than this share of the largest are equal, so that 0.1 + 0.2 ties with 0.3.
_ROUNDING = 1e-9
_ANSWERS = {True: "yes", False: "no", None: None}


class Possible:
    """One scenario's stakes, arranged to judge many outcomes."""

    def __init__(self, stakes: Stakes, seats: Iterable[str]) -> None:
        self.stakes = stakes
        self._seats = tuple(seats)
        self._point = itemgetter(*self._seats)
        self.frontier = sorted(stakes.frontier, key=itemgetter(self._seats[0]))
        self._points: list[tuple[float, float]] = list(map(self._point, self.frontier))
        self.near = _ROUNDING * max((abs(score) for point in self._points for score in point), default=1)

    def left_on_table(self, joint: float) -> float:
        return self.shortfall(joint, self.stakes.best_joint)

    def shortfall(self, joint: float, target: float) -> float:
        return 0.0 if abs(target - joint) <= self.near else target - joint

    def below_reserve(self, worth: BySeat) -> list[str]:
        return [seat for seat, reserve in self.stakes.reserve.items() if worth[seat] < reserve - self.near]

    def is_efficient(self, scores: BySeat) -> bool | None:
        (first, second), near = self._point(scores), self.near
        no_worse = self._best_second(bisect_left(self._points, first - near, key=itemgetter(0)))
        better = self._best_second(bisect_right(self._points, first + near, key=itemgetter(0)))
        if no_worse > second + near or better >= second - near:
            return False
        return True if self.stakes.exact else None

    def _best_second(self, start: int) -> float:
        """Along the frontier, the second seat's score falls as the first's rises."""
        return self._points[start][1] if start < len(self._points) else float("-inf")

    def to_frontier(self, deal: BySeat) -> float:
        """To its nearest point, or 0 unless a better deal is known."""
        point = self._point(deal)
        return min(dist(point, each) for each in self._points) if self.is_efficient(deal) is False else 0.0

    def to_nash(self, deal: BySeat) -> float | None:
        return dist(self._point(deal), self._point(self._nash)) if self._nash else None

    @cached_property
    def _nash(self) -> BySeat | None:
        reserve = self.stakes.reserve
        acceptable = (each for each in self.frontier if reserve and not self.below_reserve(each))
        return max(acceptable, key=lambda each: prod(each[s] - reserve[s] for s in self._seats), default=None)

    def issues(self, deals: Iterable[Mapping[str, str]]) -> list[DebriefedIssue]:
        chosen = Counter(term for deal in deals for term in deal.items())
        issues = []
        for issue, options in self.stakes.issues.items():
            sums = {option: fsum(worth.values()) for option, worth in options.items()}
            enough = max(sums.values()) - self.near
            rows = [
                DebriefedOption(option, worth, sums[option] >= enough, chosen[issue, option])
                for option, worth in options.items()
            ]
            issues.append(DebriefedIssue(issue, self._kind(rows), rows))
        return issues

    def _kind(self, options: Sequence[DebriefedOption]) -> Literal["shared", "opposed", "tradable"]:
        best = {seat: max(option.worth[seat] for option in options) for seat in self._seats}
        if any(option.worth == best for option in options):
            return "shared"
        return "opposed" if all(option.efficient for option in options) else "tradable"


class Debriefing:
    """Takes the logs one at a time, and keeps only a row of each."""

    def __init__(self, rulebook: Rulebook, rounds: range) -> None:
        self._state, self._rulebook = rulebook.state, rulebook
        self._rounds = rounds
        self._round_starts = [each.first_match for each in self._state.rounds] or [0]
        self._rows: dict[int, DebriefedMatch] = {}
        self._left_out = 0
        self._by_scenario: dict[bytes, Possible | None] = {}
        self._shared: Possible | None = None
        self._one_scenario = True
        self._roles: Mapping[str, str] = {}

    def add(self, logs: Iterable[MatchLog]) -> None:
        state = self._state
        for log in logs:
            round = bisect_right(self._round_starts, log.number)
            if round not in self._rounds:
                continue
            is_void = log.ending == "void" or log.number in state.voided
            if is_void or any(name in state.disqualified for name in log.deal.lineup):
                self._left_out += 1
                continue
            match = Match.replay(self._rulebook, log)
            possible = self._possible_in(match)
            roles = possible.stakes.roles if possible else {}
            if not self._rows:
                self._shared, self._roles = possible, roles
            if (possible and possible.stakes) != (self._shared and self._shared.stakes):
                self._one_scenario = False
            if roles != self._roles:
                self._roles = {}
            self._rows[log.number] = _row(match, round, possible)

    def result(self) -> Debrief:
        matches = [self._rows[number] for number in sorted(self._rows)]
        deals = [match for match in matches if match.ending == "deal"]
        left = [match.left_on_table for match in deals if match.left_on_table is not None]
        shared = self._shared if self._one_scenario else None
        return Debrief(
            rounds=len(self._round_starts),
            roles={seat: self._roles.get(seat) or _unnamed_role(seat) for seat in self._rulebook.seats},
            matches=matches,
            left_out=self._left_out,
            deals=len(deals),
            impasses=sum(match.ending == "no_deal" for match in matches),
            mean_left_on_table=fmean(left) if left else None,
            one_scenario=self._one_scenario,
            best_joint=shared.stakes.best_joint if shared else None,
            reserve=shared.stakes.reserve if shared else {},
            frontier=shared.frontier if shared else [],
            frontier_is_exact=shared.stakes.exact if shared else False,
            issues=shared.issues(match.deal for match in deals if match.deal) if shared else [],
        )

    def _possible_in(self, match: Match) -> Possible | None:
        scenario = bytes(match.deal.scenario)
        if scenario in self._by_scenario:
            return self._by_scenario[scenario]
        stakes = match.game.debrief_stakes(match.state)
        possible = Possible(stakes, self._rulebook.seats) if stakes else None
        if self._state.repeats_scenarios:
            self._by_scenario[scenario] = possible
        return possible


def _unnamed_role(seat: str) -> str:
    return f"Seat {seat}"


def _row(match: Match, round: int, possible: Possible | None) -> DebriefedMatch:
    assert match.ending and match.scores
    proposals = match.game.debrief_proposals(match.state)
    scores = {seat: score for seat, score in match.scores.items() if score is not None}
    joint = None if match.ending == "forfeit" else fsum(scores.values())
    firsts = {proposal.seat: proposal.worth for proposal in reversed(proposals)}
    agreed = proposals[-1] if match.ending == "deal" and proposals else None
    # The frontier has no discount, so by its scores no deal after the first round could be on it.
    worth = agreed.worth if agreed else scores
    return DebriefedMatch(
        id=match.id,
        round=round,
        seats=match.seats,
        ending=match.ending,
        time_called=match.stopped is not None and match.stopped.cause == "time called",
        moves=len(match.plays),
        scores=match.scores,
        joint=joint,
        left_on_table=possible.left_on_table(joint) if possible and joint is not None else None,
        lost_to_delay=possible.shortfall(joint, fsum(agreed.worth.values()))
        if possible and agreed and joint is not None
        else None,
        efficient=possible.is_efficient(worth) if possible and joint is not None else None,
        reserve=possible.stakes.reserve if possible else {},
        below_reserve=possible.below_reserve(agreed.worth) if possible and agreed else [],
        first_offers={seat: firsts[seat] for seat in match.seats if seat in firsts},
        deal=dict(agreed.terms) if agreed else None,
    )


def debrief_rows(debrief: Debrief, with_names: bool) -> list[list[Cell]]:
    """The headings, and then a row for each match."""
    seats, matches = list(debrief.roles), debrief.matches
    labels = {seat: seat if role == _unnamed_role(seat) else role for seat, role in debrief.roles.items()}
    if len(set(labels.values())) < len(seats):
        labels = {seat: seat for seat in seats}
    # Where each match draws its own scenario, there would be no end to the issues.
    has_cases = debrief.one_scenario or debrief.rounds > 1
    agreed = (issue for match in matches for issue in match.deal or () if has_cases)
    issues = dict.fromkeys([*(issue.name for issue in debrief.issues), *agreed])

    def by_seat(heading: str, cell: Callable[[DebriefedMatch, str], Cell]) -> dict[str, list[Cell]]:
        return {f"{heading}_{labels[seat]}": [cell(match, seat) for match in matches] for seat in seats}

    columns: dict[str, list[Cell]] = {
        "match": [match.id for match in matches],
        "round": [match.round for match in matches],
        **(by_seat("name", lambda match, seat: match.seats[seat]) if with_names else {}),
        "ending": [match.ending for match in matches],
        "time_called": [_ANSWERS[match.time_called] for match in matches],
        "moves": [match.moves for match in matches],
        **by_seat("score", lambda match, seat: match.scores[seat]),
        "joint": [match.joint for match in matches],
        "left_on_table": [match.left_on_table for match in matches],
        "lost_to_delay": [match.lost_to_delay for match in matches],
        "efficient": [_ANSWERS[match.efficient] for match in matches],
        **by_seat("first_offer", lambda match, seat: match.first_offers.get(seat, {}).get(seat)),
        **by_seat("no_deal", lambda match, seat: match.reserve.get(seat)),
        "below_no_deal": [" and ".join(labels[s] for s in match.below_reserve) or None for match in matches],
        **{f"deal: {issue}": [(match.deal or {}).get(issue) for match in matches] for issue in issues},
    }
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]
