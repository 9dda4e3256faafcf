"""The rounds of a lesson: who is seated with whom, when time is up, and who sits out."""

from collections.abc import Iterable

from msgspec.structs import replace

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.names import is_house
from parley_protocol.tournaments import AuditAction
from parley_server.referee.audit import StateOwner
from parley_server.referee.entrants import entered_as
from parley_server.referee.matches.live import LiveMatches
from parley_server.referee.matches.log import Lineup, Stop
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.scheduling.schedule import Schedule
from parley_server.referee.standings.scoreboard import MAIN
from parley_server.referee.state import Case, Round

SWAPPED = "roles swapped"
"""The subject of the audit line of a round that swaps them."""


class Rounds:
    """A method that refuses raises `Refusal` and has changed nothing."""

    def __init__(
        self, owner: StateOwner, rulebook: Rulebook, schedule: Schedule, matches: LiveMatches, used: float
    ) -> None:
        """The current round has `used` that many seconds. Neither a pause nor an outage counts."""
        self._owner = owner
        self._rulebook = rulebook
        self._state = owner.state
        self._id = owner.state.settings.id
        self._schedule = schedule
        self._matches = matches
        self._began_at = matches.now - used

    @property
    def seconds_used(self) -> float:
        return self._matches.now - self._began_at

    @property
    def seconds_left(self) -> float | None:
        """None unless a round with a time limit is open."""
        state = self._state
        if not state.rounds or state.status == "finished" or self._is_debriefed:
            return None
        seconds = state.rounds[-1].seconds
        return None if seconds is None else max(0, seconds - self.seconds_used)

    def tick(self) -> None:
        if self.seconds_left == 0 and self._unfinished():
            self.call_time()

    def begin(self, action: AuditAction, swap: bool = False, case: Case | None = None) -> None:
        state, first_match = self._state, self._schedule.dealt
        lineups = draw_pairs(self._rulebook, state.present, swap=swap)
        if self._unfinished():
            self.call_time()
        self._schedule.add(MAIN, lineups)
        minutes = state.settings.round_minutes
        new = Round(first_match, lineups, state.is_swapped != swap, minutes and 60 * minutes)
        cases = [*state.cases, replace(case, first_match=first_match)] if case else state.cases
        self._owner.record(action, SWAPPED if swap else "", rounds=[*state.rounds, new], cases=cases)
        self._began_at = self._matches.now

    def pair_again(self, number: int | None, swap: bool = False, case: Case | None = None) -> None:
        """Call time, and begin the next round. Its `number` keeps a repeated request from beginning two."""
        self._require_play("pair again")
        current = len(self._state.rounds)
        if number not in (None, current + 1):
            raise Refusal("conflict", f"{self._id} is in round {current}, so the next is not round {number}")
        if current >= limits.ROUNDS_OF_PAIRS:
            raise Refusal("conflict", f"a tournament has {limits.ROUNDS_OF_PAIRS} rounds at most")
        if swap and len(set(self._rulebook.roles.values())) > 1:
            raise Refusal("conflict", f"in {self._id} everyone chose a role on entering, so they can't swap")
        case = case or self._rulebook.case_at(self._schedule.dealt)
        self._require_unseen(case)
        self.begin("pair again", swap, case)

    def add_time(self, minutes: float) -> None:
        """After the bell it counts from now, for latecomers: the matches that ended stay over."""
        self._require_play("add time")
        self._require_not_debriefed()
        if (left := self.seconds_left) is None:
            raise Refusal("conflict", f"{self._id} has no round_minutes, so its rounds have no time limit")
        *earlier, current = self._state.rounds
        longer = replace(current, seconds=self.seconds_used + left + 60 * minutes)
        self._owner.record("add time", f"{minutes:g} min", rounds=[*earlier, longer])

    def open_debrief(self) -> None:
        """Call time, and show the class the rounds so far. Their cases can't be played again."""
        self._require_play("debrief a round")
        if self._unfinished():
            self.call_time()
        if not self._is_debriefed:
            self._owner.record("open debrief")

    def call_time(self) -> None:
        self._require_play("call time")
        if not self._unfinished():
            raise Refusal("conflict", f"every match of {self._id} is over already")
        self._schedule.cancel(lambda lineup: True)
        for match in list(self._matches.live.values()):
            self._matches.stop(match, Stop("no_deal", "the host called time", cause="time called"))
        self._owner.record("call time")

    def seat_latecomers(self) -> None:
        self._require_play("seat latecomers")
        if not (names := self._state.latecomers):
            raise Refusal("conflict", f"nobody is waiting for a seat in {self._id}")
        self._seat_late(names)

    def seat_newcomer(self, name: str) -> None:
        """Where entry stays open, a second name could read the other brief, so there the host seats them."""
        if not self._state.settings.hold_open and name in self._state.latecomers:
            self._seat_late([name], name)

    def take_out(self, name: str, stop: Stop) -> None:
        """Cancel and stop a name's matches, in any format. In a round, its partner gets a house bot."""
        lost = self._unfinished() if self._state.rounds else []
        partners = {each for lineup in lost if name in lineup for each in lineup if not is_house(each)}
        self._schedule.cancel(lambda lineup: name in lineup)
        for match in self._matches.played_by(name):
            self._matches.stop(match, stop)
        for partner in filter(partners.__contains__, self._state.present):
            self._seat("seat", partner, draw_pairs(self._rulebook, [partner]))

    def replace(self, name: str, reason: str) -> None:
        """Leave an entrant out from now on. A partner in mid-match starts afresh with a house bot."""
        name = entered_as(self._state, name)
        self._require_rounds("replace anyone")
        if name in self._state.sitting_out:
            raise Refusal("conflict", f"{name} is already left out")
        self._owner.record("replace", name, reason)
        self.take_out(name, Stop("void", "the host replaced one of its players", cause="replaced"))

    def bring_back(self, name: str, reason: str) -> None:
        name = entered_as(self._state, name)
        self._require_rounds("bring anyone back")
        if name not in self._state.sitting_out:
            raise Refusal("conflict", f"{name} is not left out")
        self._owner.record("bring back", name, reason)

    def _unfinished(self) -> list[Lineup]:
        undealt = [slot.lineup for slot in self._schedule.slots.values() if slot.dealt < slot.wanted]
        return undealt + [match.deal.lineup for match in self._matches.live.values()]

    def _seat_late(self, names: list[str], subject: str = "") -> None:
        self._require_not_debriefed()
        if self.seconds_left == 0:
            raise Refusal("conflict", "the round's time is up; add time first, or pair again")
        self._seat("seat late", subject, draw_pairs(self._rulebook, names, are_late=True))

    def _seat(self, action: AuditAction, subject: str, lineups: list[Lineup]) -> None:
        self._schedule.add(MAIN, lineups)
        self._owner.record(action, subject, rounds=self._state.rounds_with(lineups))

    @property
    def _is_debriefed(self) -> bool:
        return self._state.debriefed_rounds == len(self._state.rounds)

    def _require_not_debriefed(self) -> None:
        if self._is_debriefed:
            raise Refusal("conflict", "this round has been debriefed, so nobody can play in it; pair again")

    def _require_unseen(self, case: Case | None) -> None:
        rulebook, debriefed = self._rulebook, self._state.rounds[: self._state.debriefed_rounds]
        shown = (rulebook.opening_views(rulebook.case_at(each.first_match)) for each in debriefed)
        if (views := rulebook.opening_views(case)) and views in shown:
            raise Refusal("conflict", "a debrief has shown the class both sides of this case; give a new one")

    def _require_rounds(self, verb: str) -> None:
        settings = self._state.settings
        if not self._rulebook.format.in_rounds:
            raise Refusal("conflict", f"can't {verb}: {self._id} is a {settings.format}, which has no rounds")
        if self._state.status == "finished":
            advice = "" if settings.hold_open else "; with hold_open, a tournament waits for you to end it"
            raise Refusal("conflict", f"can't {verb}: {self._id} is finished{advice}")

    def _require_play(self, verb: str) -> None:
        self._require_rounds(verb)
        if self._state.status == "open":
            raise Refusal("conflict", f"can't {verb}: {self._id} has not started")


def draw_pairs(
    rulebook: Rulebook, names: Iterable[str], swap: bool = False, are_late: bool = False
) -> list[Lineup]:
    """Changes nothing, so `verify` draws in the same way. Raises `Refusal` if they can't be paired."""
    state = rulebook.state
    is_swapped = state.is_swapped != swap
    # A format keeps people in their seats, so it is shown every round the way round that this one is.
    earlier = [
        lineup if each.is_swapped == is_swapped else lineup[::-1]
        for each in state.rounds
        for lineup in each.lineups
    ]
    classmates, seed = state.present if are_late else [], rulebook.seating_seed(len(earlier))
    field = rulebook.field(names, earlier=earlier, classmates=classmates, seed=seed)
    try:
        return [tuple(fixture.lineup) for fixture in rulebook.format.fixtures(field)]
    except ValueError as error:
        raise Refusal("conflict", f"can't pair {state.settings.id}: {error}") from None
