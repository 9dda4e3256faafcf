"""Which matches are due in the main stage and in the final, and who plays the final."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from parley_protocol import Field, Fixture, Format
from parley_protocol.errors import Refusal
from parley_protocol.tournaments import AuditEntry
from parley_server.referee.audit import StateOwner, admitted_since, has_happened
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.scheduling.formats import ROUND_ROBIN
from parley_server.referee.scheduling.schedule import Schedule
from parley_server.referee.standings.scoreboard import FINAL, MAIN, Scoreboard


class Stages:
    def __init__(
        self, owner: StateOwner, rulebook: Rulebook, schedule: Schedule, scoreboard: Scoreboard
    ) -> None:
        self._owner = owner
        self._state = owner.state
        self._rulebook = rulebook
        self._schedule = schedule
        self._scoreboard = scoreboard
        self._draft: tuple[Field, Schedule] | None = None

    def plan_main(self, played: int, newcomer: str | None = None) -> bool:
        """Ask the format for fixtures, and say whether it added any. Raises `Refusal`."""
        field = self._main_field(played, newcomer)
        (drafted_for, draft), self._draft = self._draft or (None, None), None
        if draft and drafted_for == field and not self._schedule.slots:
            self._schedule.take_over(draft)
            return bool(self._schedule.scheduled)
        return self._plan(self._schedule, MAIN, self._rulebook.format, field)

    def pair_again(self, played: int) -> bool:
        """Once all is played, say whether the format has more matches for the main stage."""
        state = self._state
        # Disqualifications may have left too few to pair.
        with suppress(Refusal):
            if not (state.finalists or state.rounds or state.is_ending) and self.plan_main(played):
                self._owner.record("pair again")
                return True
        return False

    def drafting(self) -> Callable[[], None]:
        """Work for a thread: the opening schedule, which takes most of a second for the largest field.

        The start uses it, unless the field has changed since.
        """
        if self._state.status != "open" or self._rulebook.format.in_rounds:
            return lambda: None
        field, pairer = self._main_field(0, None), self._rulebook.format
        lacking = self._scoreboard.lacking if pairer.endless else None
        schedule = Schedule((), lacking, field.settings.blind, self._rulebook.order_rng(0))

        def draft() -> None:
            # The start itself gives any refusal.
            with suppress(Refusal):
                self._plan(schedule, MAIN, pairer, field)
                self._draft = field, schedule

        return draft

    def plan_final(self, played: int, names: Sequence[str]) -> bool:
        finalists = list(filter(self._state.active_entrants.__contains__, names))
        # Disqualifications may have left too few to pair.
        with suppress(Refusal):
            if finalists:
                field = self._rulebook.field(finalists, entry_order=names, played=played)
                return self._plan(self._schedule, FINAL, ROUND_ROBIN, field)
        return False

    def draw_final(self, played: int) -> bool:
        """Add whoever qualifies now, and say whether that added matches. Nobody loses a place.

        It is drawn after the main stage, and again once a latecomer has caught up.
        """
        state = self._state
        is_drawn = admitted_since(state.audit, "final") == set()
        if is_drawn or not state.settings.finalists or has_happened(state.audit, "end"):
            return False
        names = list(dict.fromkeys([*state.finalists, *self._scoreboard.qualifiers()]))
        if added := self.plan_final(played, names):
            self._owner.record("final", finalists=names)
        return added

    def _main_field(self, played: int, newcomer: str | None) -> Field:
        return self._rulebook.field(
            self._state.active_entrants,
            standings=self._scoreboard.standings(exact=False),
            played=played,
            entry_order=list(self._state.entrants),
            newcomer=newcomer,
        )

    def _plan(self, schedule: Schedule, stage: int, pairer: Format, field: Field) -> bool:
        try:
            return schedule.plan(stage, still_due(pairer.fixtures(field), self._state.audit))
        except ValueError as error:
            raise Refusal("conflict", f"can't pair {self._state.settings.id}: {error}") from None


def still_due(fixtures: Iterable[Fixture], audit: Sequence[AuditEntry]) -> Iterable[Fixture]:
    """What the host cancelled by ending early stays cancelled."""
    if (latecomers := admitted_since(audit, "end")) is None:
        return fixtures
    return (fixture for fixture in fixtures if not latecomers.isdisjoint(fixture.lineup))
