"""The host's hold on a format that plays in rounds: who is seated, when time is up, and who sits out."""

from collections.abc import Callable, Iterable

from parley_protocol import Field, limits
from parley_protocol.errors import Refusal
from parley_protocol.names import is_house
from parley_server.referee.entrants import Amend
from parley_server.referee.matches.live import LiveMatches
from parley_server.referee.matches.log import REPLACED, Lineup, Stop
from parley_server.referee.scheduling.schedule import Schedule
from parley_server.referee.standings.scoreboard import MAIN
from parley_server.referee.state import Round, Rulebook, TournamentState


class Rounds:
    """A method that refuses raises `Refusal` and has changed nothing."""

    def __init__(
        self,
        state: TournamentState,
        rulebook: Rulebook,
        schedule: Schedule,
        matches: LiveMatches,
        amend: Amend,
    ) -> None:
        self.seating = Seating(state, rulebook)
        self._state = state
        self._id = state.settings.id
        self._has_rounds = rulebook.format.in_rounds
        self._schedule = schedule
        self._matches = matches
        self._amend = amend

    def begin(self) -> None:
        self._schedule.add(MAIN, self._drawn(lambda: self.seating.begin_round(self._schedule.dealt)))

    def pair_again(self, number: int | None) -> None:
        """Call time, and begin the next round. Its `number` keeps a repeated request from beginning two."""
        self._require_play("pair again")
        current = len(self._state.rounds)
        if number not in (None, current + 1):
            raise Refusal("conflict", f"{self._id} is in round {current}, so the next is not round {number}")
        if current >= limits.ROUNDS_OF_PAIRS:
            raise Refusal("conflict", f"a tournament has {limits.ROUNDS_OF_PAIRS} rounds at most")
        lineups = self._drawn(lambda: self.seating.begin_round(self._schedule.dealt))
        if self._unfinished():
            self.call_time()
        self._schedule.add(MAIN, lineups)
        self._amend("pair again")

    def call_time(self) -> None:
        self._require_play("call time")
        if not self._unfinished():
            raise Refusal("conflict", f"every match of {self._id} is over already")
        self._schedule.cancel(lambda lineup: True)
        for match in list(self._matches.live.values()):
            self._matches.call_time(match)
        self._amend("call time")

    def seat_latecomers(self) -> None:
        self._require_play("seat latecomers")
        if not (names := self.seating.latecomers):
            raise Refusal("conflict", f"nobody is waiting for a seat in {self._id}")
        self._seat(names)
        self._amend("seat")

    def seat_newcomer(self, name: str) -> None:
        """Where entry stays open, a second name could read the other brief, so there the host seats them."""
        if not self._state.settings.hold_open and name in self.seating.latecomers:
            self.seat_with_bot(name)

    def seat_with_bot(self, name: str) -> None:
        self._seat([name])
        self._amend("seat", name)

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
        self._state.sitting_out.append(name)
        self._schedule.cancel(lambda lineup: name in lineup)
        for match in list(self._matches.live.values()):
            if name in match.deal.lineup:
                self._matches.stop(match, Stop("void", REPLACED))
        self._amend("replace", name, reason)
        for partner in partners:
            self.seat_with_bot(partner)

    def bring_back(self, name: str, reason: str) -> None:
        self._require_rounds("bring anyone back")
        if name not in self._state.sitting_out:
            raise Refusal("conflict", f"{name} is not left out")
        self._state.sitting_out.remove(name)
        self._amend("bring back", name, reason)

    def _unfinished(self) -> list[Lineup]:
        undealt = [slot.lineup for slot in self._schedule.slots.values() if slot.dealt < slot.wanted]
        return undealt + [match.deal.lineup for match in self._matches.live.values()]

    def _seat(self, names: list[str]) -> None:
        self._schedule.add(MAIN, self._drawn(lambda: self.seating.add_to_round(names)))

    def _drawn(self, draw: Callable[[], list[Lineup]]) -> list[Lineup]:
        try:
            return draw()
        except ValueError as error:
            raise Refusal("conflict", f"can't pair {self._id}: {error}") from None

    def _require_rounds(self, verb: str) -> None:
        settings = self._state.settings
        if not self._has_rounds:
            raise Refusal("conflict", f"can't {verb}: {self._id} is a {settings.format}, which has no rounds")
        if self._state.status == "finished":
            advice = "" if settings.hold_open else "; with hold_open, a tournament waits for you to end it"
            raise Refusal("conflict", f"can't {verb}: {self._id} is finished{advice}")

    def _require_play(self, verb: str) -> None:
        self._require_rounds(verb)
        if self._state.status == "open":
            raise Refusal("conflict", f"can't {verb}: {self._id} has not started")


class Seating:
    """Where the format can't pair, a method raises `ValueError` and has changed nothing."""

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

    def begin_round(self, first_match: int) -> list[Lineup]:
        lineups = self._draw(self.present)
        self._state.rounds.append(Round(first_match, list(lineups)))
        return lineups

    def add_to_round(self, names: Iterable[str]) -> list[Lineup]:
        lineups = self._draw(names)
        self._state.rounds[-1].lineups += lineups
        return lineups

    def _draw(self, names: Iterable[str]) -> list[Lineup]:
        state = self._state
        earlier = [lineup for each in state.rounds for lineup in each.lineups]
        field = Field(
            settings=state.settings,
            seats=self._rulebook.roles,
            entrants={name: state.entrants[name] for name in names},
            fillers=state.fillers,
            earlier=earlier,
            seed=self._rulebook.seating_seed(len(earlier)),
        )
        return [tuple(fixture.lineup) for fixture in self._rulebook.format.fixtures(field)]
