"""Who sits with whom, in a format that plays in rounds. The referee and `verify` seat in the same way."""

from collections.abc import Iterable

from parley_protocol import Field
from parley_server.referee.log import Lineup
from parley_server.referee.state import Round, Rulebook, TournamentState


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
