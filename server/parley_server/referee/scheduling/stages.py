"""Which matches are due in the main stage and in the final, and who plays the final."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from parley_protocol import Field, Fixture, Format
from parley_protocol.errors import Refusal
from parley_server.referee.audit import admitted_since, has_happened
from parley_server.referee.owner import StateOwner
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.scheduling.formats import ROUND_ROBIN
from parley_server.referee.scheduling.schedule import Schedule
from parley_server.referee.standings.scoreboard import FINAL, MAIN, Scoreboard


class Draft(NamedTuple):
    field: Field
    schedule: Schedule


class Stages:
    def __init__(
        self, owner: StateOwner, rulebook: Rulebook, schedule: Schedule, scoreboard: Scoreboard
    ) -> None:
        self._owner = owner
        self._state = owner.state
        self._rulebook = rulebook
        self._schedule = schedule
        self._scoreboard = scoreboard
        self._draft: Draft | None = None

    @property
    def final_is_due(self) -> bool:
        """It is drawn after the main stage, and again once a latecomer has caught up."""
        state = self._state
        if not state.settings.finalists or has_happened(state.audit, "end"):
            return False
        return admitted_since(state.audit, "final") != set()

    def plan_main(self, played: int, newcomer: str | None = None) -> bool:
        """Ask the format for fixtures, and say whether it added any. Raises `Refusal`."""
        field, draft, self._draft = self._main_field(played, newcomer), self._draft, None
        if draft and draft.field == field and not self._schedule.slots:
            self._schedule.take_over(draft.schedule)
            return bool(self._schedule.scheduled)
        return self._plan(self._schedule, MAIN, self._rulebook.format, field)

    def drafting(self) -> Callable[[], None]:
        """Work for a thread: the opening schedule, which takes most of a second for the largest field.

        The start uses it, unless the field has changed since.
        """
        field, pairer = self._main_field(0, None), self._rulebook.format
        lacking = self._scoreboard.lacking if pairer.endless else None
        schedule = Schedule((), lacking, field.settings.blind, self._rulebook.order_rng(0))

        def draft() -> None:
            # The start itself gives any refusal.
            with suppress(Refusal):
                self._plan(schedule, MAIN, pairer, field)
                self._draft = Draft(field, schedule)

        return draft

    def plan_final(self, played: int, names: Sequence[str]) -> bool:
        active = self._state.active_entrants
        finalists = {name: active[name] for name in names if name in active}
        try:
            return bool(finalists) and self._plan(
                self._schedule, FINAL, ROUND_ROBIN, self._field(finalists, names, played)
            )
        except Refusal:
            # Disqualifications have left too few to pair.
            return False

    def draw_final(self, played: int) -> bool:
        """Add whoever qualifies now, and say whether that added matches. Nobody loses a place."""
        names = list(dict.fromkeys([*self._state.finalists, *self._scoreboard.qualifiers()]))
        if added := self.plan_final(played, names):
            self._owner.set_finalists(names)
        return added

    def _main_field(self, played: int, newcomer: str | None) -> Field:
        field = self._field(self._state.active_entrants, list(self._state.entrants), played)
        return replace(field, newcomer=newcomer)

    def _field(self, entrants: Mapping[str, str], order: Sequence[str], played: int) -> Field:
        return Field(
            settings=self._state.settings,
            seats=self._rulebook.roles,
            entrants=entrants,
            fillers=self._state.fillers,
            standings=self._scoreboard.standings(exact=False),
            played=played,
            entry_order=order,
        )

    def _plan(self, schedule: Schedule, stage: int, pairer: Format, field: Field) -> bool:
        latecomers = admitted_since(self._state.audit, "end")
        try:
            return schedule.plan(stage, still_due(pairer.fixtures(field), latecomers))
        except ValueError as error:
            raise Refusal("conflict", f"can't pair {self._state.settings.id}: {error}") from None


def still_due(fixtures: Iterable[Fixture], admitted_since_end: set[str] | None) -> Iterable[Fixture]:
    """What the host cancelled by ending early stays cancelled."""
    if admitted_since_end is None:
        return fixtures
    return (fixture for fixture in fixtures if not admitted_since_end.isdisjoint(fixture.lineup))
