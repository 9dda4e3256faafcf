"""The rounds of a lesson: who is seated with whom, when time is up, and who sits out."""

from collections.abc import Iterable

from msgspec.structs import replace

from parley_protocol import Field, limits
from parley_protocol.errors import Refusal
from parley_protocol.names import is_house
from parley_server.referee.matches.live import LiveMatches
from parley_server.referee.matches.log import Lineup, Stop
from parley_server.referee.owner import StateOwner
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.scheduling.presence import BotPresence
from parley_server.referee.scheduling.schedule import Schedule
from parley_server.referee.standings.scoreboard import MAIN
from parley_server.referee.state import Case, TournamentState

# The most that a restart of the server gives back to a round.
_SECONDS_BETWEEN_SAVES = 10


class RoundClock:
    """How long the current round has been played. Neither a pause nor an outage counts."""

    def __init__(self, presence: BotPresence, used: float) -> None:
        self._presence = presence
        self._used_before = self._saved = used
        self._running_since: float | None = None

    @property
    def used(self) -> float:
        since = self._running_since
        return self._used_before + (0 if since is None else self._presence.now - since)

    @property
    def is_due_to_be_saved(self) -> bool:
        return self.used - self._saved >= _SECONDS_BETWEEN_SAVES

    def to_save(self) -> float:
        self._saved = self.used
        return self._saved

    def set_running(self, is_running: bool) -> None:
        self._used_before = self.used
        self._running_since = self._presence.now if is_running else None

    def reset(self) -> None:
        self.set_running(self._running_since is not None)
        self._used_before = 0


class Rounds:
    """A method that refuses raises `Refusal` and has changed nothing."""

    def __init__(
        self,
        owner: StateOwner,
        rulebook: Rulebook,
        schedule: Schedule,
        matches: LiveMatches,
        clock: RoundClock,
    ) -> None:
        self.seating = Seating(owner.state, rulebook)
        self.clock = clock
        self._owner = owner
        self._rulebook = rulebook
        self._state = owner.state
        self._id = owner.state.settings.id
        self._schedule = schedule
        self._matches = matches

    @property
    def seconds_left(self) -> float | None:
        """None unless a round with a time limit is open."""
        state = self._state
        if not state.rounds or state.status == "finished" or self._is_debriefed:
            return None
        seconds = state.rounds[-1].seconds
        return None if seconds is None else max(0, seconds - self.clock.used)

    def tick(self) -> None:
        if self.seconds_left == 0 and self._unfinished():
            self.call_time()

    def plan_first(self) -> list[Lineup]:
        lineups = self.seating.draw(self.seating.present)
        self._schedule.add(MAIN, lineups)
        return lineups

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
        first_match = self._schedule.dealt
        case = case or self._rulebook.case_at(first_match)
        self._require_unseen(case)
        lineups = self.seating.draw(self.seating.present, swap=swap)
        if self._unfinished():
            self.call_time()
        self._schedule.add(MAIN, lineups)
        self._owner.begin_round(first_match, lineups, swap, case and replace(case, first_match=first_match))
        self.clock.reset()

    def add_time(self, minutes: float) -> None:
        """After the bell it counts from now, for latecomers: the matches that ended stay over."""
        self._require_play("add time")
        self._require_not_debriefed()
        if (left := self.seconds_left) is None:
            raise Refusal("conflict", f"{self._id} has no round_minutes, so its rounds have no time limit")
        self._owner.add_time(minutes, self.clock.used + left + 60 * minutes)

    def open_debrief(self) -> None:
        """Call time, and show the class the rounds so far. Their cases can't be played again."""
        self._require_play("debrief a round")
        if self._unfinished():
            self.call_time()
        if not self._is_debriefed:
            self._owner.open_debrief()

    def call_time(self) -> None:
        self._require_play("call time")
        if not self._unfinished():
            raise Refusal("conflict", f"every match of {self._id} is over already")
        self._schedule.cancel(lambda lineup: True)
        for match in list(self._matches.live.values()):
            self._matches.call_time(match)
        self._owner.note("call time")

    def seat_latecomers(self) -> None:
        self._require_play("seat latecomers")
        if not (names := self.seating.latecomers):
            raise Refusal("conflict", f"nobody is waiting for a seat in {self._id}")
        self._seat_late(names)

    def seat_newcomer(self, name: str) -> None:
        """Where entry stays open, a second name could read the other brief, so there the host seats them."""
        if not self._state.settings.hold_open and name in self.seating.latecomers:
            self._seat_late([name], name)

    def seat_with_bot(self, name: str) -> None:
        """For someone who has lost their partner."""
        lineups = self.seating.draw([name])
        self._schedule.add(MAIN, lineups)
        self._owner.add_to_round("seat", name, lineups)

    def partners_of(self, name: str) -> list[str]:
        """The entrants who would lose a match of this round if the name left now."""
        others = {each for lineup in self._unfinished() if name in lineup for each in lineup} - {name}
        return [each for each in self.seating.present if each in others and not is_house(each)]

    def replace(self, name: str, reason: str) -> None:
        """Leave an entrant out from now on. A partner in mid-match starts afresh with a house bot."""
        self._require_rounds("replace anyone")
        if name in self._state.sitting_out:
            raise Refusal("conflict", f"{name} is already left out")
        partners = self.partners_of(name)
        self._owner.sit_out(name, reason)
        self._schedule.cancel(lambda lineup: name in lineup)
        for match in list(self._matches.live.values()):
            if name in match.deal.lineup:
                self._matches.stop(
                    match, Stop("void", "the host replaced one of its players", cause="replaced")
                )
        for partner in partners:
            self.seat_with_bot(partner)

    def bring_back(self, name: str, reason: str) -> None:
        self._require_rounds("bring anyone back")
        if name not in self._state.sitting_out:
            raise Refusal("conflict", f"{name} is not left out")
        self._owner.bring_back(name, reason)

    def _unfinished(self) -> list[Lineup]:
        undealt = [slot.lineup for slot in self._schedule.slots.values() if slot.dealt < slot.wanted]
        return undealt + [match.deal.lineup for match in self._matches.live.values()]

    def _seat_late(self, names: list[str], subject: str = "") -> None:
        self._require_not_debriefed()
        if self.seconds_left == 0:
            raise Refusal("conflict", "the round's time is up; add time first, or pair again")
        lineups = self.seating.draw(names, classmates=self.seating.present)
        self._schedule.add(MAIN, lineups)
        self._owner.add_to_round("seat late", subject, lineups)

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


class Seating:
    """Draws the pairs of a round, and changes nothing. The referee and `verify` draw in the same way."""

    def __init__(self, state: TournamentState, rulebook: Rulebook) -> None:
        self._state = state
        self._rulebook = rulebook

    @property
    def present(self) -> list[str]:
        return [name for name in self._state.active_entrants if name not in self._state.sitting_out]

    @property
    def latecomers(self) -> list[str]:
        """Who has had no seat in the current round."""
        if not self._state.rounds:
            return []
        seated = {name for lineup in self._state.rounds[-1].lineups for name in lineup}
        return [name for name in self.present if name not in seated]

    def draw(
        self, names: Iterable[str], *, swap: bool = False, classmates: Iterable[str] = ()
    ) -> list[Lineup]:
        """Raises `Refusal` where the format can't pair them."""
        state = self._state
        is_swapped = state.is_swapped != swap
        # A format keeps people in their seats, so it is shown every round the way round that this one is.
        earlier = [
            lineup if each.is_swapped == is_swapped else lineup[::-1]
            for each in state.rounds
            for lineup in each.lineups
        ]
        field = Field(
            settings=state.settings,
            seats=self._rulebook.roles,
            entrants={name: state.entrants[name] for name in names},
            fillers=state.fillers,
            earlier=earlier,
            classmates=list(classmates),
            seed=self._rulebook.seating_seed(len(earlier)),
        )
        try:
            return [tuple(fixture.lineup) for fixture in self._rulebook.format.fixtures(field)]
        except ValueError as error:
            raise Refusal("conflict", f"can't pair {state.settings.id}: {error}") from None
