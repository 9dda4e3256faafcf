"""Making the record of a tournament that was just played."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from parley_arena.entrants.entrant import Entrant
from parley_arena.results.match import Match
from parley_arena.results.record import Results
from parley_arena.results.statistics import Scored
from parley_bots.prompted import PromptedBot
from parley_protocol.names import clean_name
from parley_server.export.lines import Asked, LocalRun, MatchLine
from parley_server.export.writer import header_of, line_of
from parley_server.referee.matches.log import MatchLog
from parley_server.referee.matches.recorder import Recorder
from parley_server.referee.requests.queries import get_one_sided_pairs, get_state_and_info
from parley_server.referee.scheduling.formats import COMPARISON
from parley_server.referee.state import TournamentState
from parley_server.referee.storage.snapshots import decode_log
from parley_server.referee.tournament import Tournament


def results_of(
    tournament: Tournament, logs: Sequence[bytes], run: LocalRun, entrants: Iterable[Entrant]
) -> Results:
    """Its matches are replayed only when somebody asks for them."""
    recorder = Recorder(tournament.state, tournament.rulebook, is_local=True)
    header = header_of(recorder, get_state_and_info(tournament), run=run)
    prompts = {clean_name(each.name): each.bot for each in entrants if isinstance(each.bot, PromptedBot)}

    def lines() -> Iterator[MatchLine]:
        for log in sorted(map(decode_log, logs), key=_order_of(tournament.state)):
            line = line_of(recorder, log, notes_of=log.deal.lineup)
            if not prompts.keys().isdisjoint(log.deal.lineup):
                line.prompts = list(_prompts_in(Match(line, results), prompts))
            yield line

    def scored() -> Iterator[Scored]:
        for log in sorted(map(decode_log, logs), key=_order_of(tournament.state)):
            seats = dict(zip(tournament.rulebook.seats, log.deal.lineup, strict=True))
            is_spoiled = any(play.fault == "provider" for play in log.plays)
            yield Scored(seats, log.scores or {}, log.deal.stage, log.deal.repeat, is_spoiled)

    results = Results(header, lines, scored)
    if len(tournament.rulebook.seats) == 2 and not results.is_comparison:
        results.one_sided = get_one_sided_pairs(tournament)()
    return results


def _order_of(state: TournamentState) -> Callable[[MatchLog], tuple[Any, ...]]:
    place = {name: at for at, name in enumerate(state.entrants)}
    challengers = state.settings.challengers if state.settings.format == COMPARISON else ()

    def key(log: MatchLog) -> tuple[Any, ...]:
        places = [place.get(name, -1) for name in log.deal.lineup]
        # A comparison's games go by entrant, and then by opponent.
        return log.deal.stage, sorted(set(places) - {-1}) if challengers else (), log.deal.repeat, places

    return key


def _prompts_in(match: Match, bots: Mapping[str, PromptedBot]) -> Iterator[Asked]:
    """Worded again from the moves, since a prompt depends on nothing but the view. `bots` are by name."""
    briefed: dict[str, str] = {}
    for number, (turn, played) in enumerate(zip(match.line.turns, match.positions(), strict=False)):
        if bot := bots.get(match.line.seats[turn.seat]):
            dialogue = bot.dialogue(played.game, played.game.view(played.state, turn.seat), turn.seat)
            system = dialogue.system_instruction(bot.strategy)
            yield Asked(number, dialogue.question(), None if briefed.get(turn.seat) == system else system)
            briefed[turn.seat] = system
