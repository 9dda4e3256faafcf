"""The rankings of earlier releases, which the tournaments that started under them keep."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec import Raw
from msgspec.structs import replace

from parley_protocol import Format, Meeting
from parley_protocol.tournaments import Standing
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.scheduling.formats import LADDER
from parley_server.referee.standings.scoreboard import Scoreboard
from parley_server.referee.standings.tally import Cell
from parley_server.referee.state import RANKING_VERSION, TournamentState


class _Ranking2(Scoreboard):
    """Every match was a sample, a ladder went by its means, and only a format corrected them."""

    ranks_by_low = False

    def _new_samples(self) -> None:
        return None

    def _corrections(self, pairer: Format, meetings: list[Meeting]) -> Mapping[str, float]:
        meetings = [replace(each, played=each.matches, played_mean=each.mean) for each in meetings]
        if pairer is not LADDER:
            return pairer.corrections(meetings)
        from parley_server.referee.standings.corrections import Fit

        # The average opponent included the entrant itself.
        fit = Fit(meetings)
        return dict(zip(fit.names, fit.corrections.tolist(), strict=True))


class _Ranking1(_Ranking2):
    """A rank took no matches, a tie took nobody into the final, and no pair's lead was kept."""

    def _default_minimum(self, rows: Sequence[Standing]) -> int:
        return 0

    def _best(self, rows: list[Standing], places: int) -> list[Standing]:
        return rows[:places]

    def _lacks_final_score(self, row: Standing) -> bool:
        return False

    def counted_cells(self) -> Iterator[Cell]:
        return iter(())


def scoreboard_as_started(
    state: TournamentState, rulebook: Rulebook, stored_cells: Iterable[Raw] = ()
) -> Scoreboard:
    kind = {1: _Ranking1, 2: _Ranking2, RANKING_VERSION: Scoreboard}[state.ranking_version]
    return kind(state, rulebook, stored_cells)


def owed_again(interrupted: int, state: TournamentState) -> int:
    """How many of the matches that a disqualification cut short are due after a reinstatement."""
    return 0 if state.ranking_version == 1 else interrupted
