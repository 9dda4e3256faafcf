"""`Results` and `Match`: an export in memory, whether it was just played or was read from a file."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from parley_arena.results.statistics import let_down, not_a_result, with_interval_by_scenario
from parley_arena.results.tables import (
    Row,
    html_table,
    match_row,
    move_rows,
    standing_rows,
    with_same_columns,
)
from parley_protocol.errors import Refusal
from parley_protocol.game import AnyGame
from parley_protocol.match import MatchState
from parley_protocol.narration import Narrator, retyped
from parley_protocol.plugins import Plugins, game_called
from parley_protocol.records import Ending, MatchRecord, Scores, TurnRecord
from parley_protocol.tournaments import OneSidedPair, Standing
from parley_server.export.lines import Header, MatchLine, Origin
from parley_server.referee.scheduling.local_formats import COMPARISON
from parley_server.referee.standings.ranking import ranked


class Match:
    """A finished match."""

    def __init__(self, line: MatchLine, results: "Results") -> None:
        self.line = line
        self._results = results

    @cached_property
    def record(self) -> MatchRecord:
        """With every private note that the record has."""
        return MatchRecord(**{name: getattr(self.line, name) for name in MatchRecord.__struct_fields__})

    @property
    def ending(self) -> Ending | None:
        return self.line.ending

    @property
    def scores(self) -> Scores:
        """By seat."""
        return self.line.scores or {}

    @property
    def moves(self) -> list[Any]:
        """As they were sent, one for each turn."""
        if self.line.moves is None:
            raise Refusal(
                "conflict", "this export hides its scenario until the tournament is over; export it then"
            )
        return self.line.moves

    def to_dict(self) -> dict[str, Any]:
        """As `GET /api/matches/{id}`."""
        return dict(as_json(replace(self.record, turns=without_notes(self.line.turns))))

    def analysis(self) -> Any:
        """As `GET /api/matches/{id}/analysis`; None if the game offers none."""
        *_, played = self.positions()
        return as_json(played.game.analyse(played.state))

    def positions(self) -> Iterator[MatchState]:
        """One match, as it stood before each move and after the last. Raises `Refusal` without its game."""
        game, config = self._results.rules_of(self.line.game)
        try:
            played = MatchState(game, config, retyped(self.line.scenario, game.scenario_type))
            for turn, move in zip(self.line.turns, self.moves, strict=True):
                yield played
                played.apply(turn.seat, retyped(move, game.move_type))
        except (ValueError, LookupError) as error:
            raise Refusal(
                "bad_file", f"{self.line.id} is not a whole match of {game.name}: {error}"
            ) from None
        yield played

    def __repr__(self) -> str:
        return f"<Match {self._caption}>"

    def _repr_html_(self) -> str:
        moves = [(str(at), move) for at, move in enumerate(self._narrator.moves(), 1)]
        return html_table(self._caption, ["", "Move"], moves)

    @property
    def _caption(self) -> str:
        return f"{self._narrator.lineup()}: {self._narrator.ending()}; {self._narrator.by_name(self.scores)}"

    @cached_property
    def _narrator(self) -> Narrator:
        game = game_called(self.line.game)
        return (game.narrator if game else Narrator)(self.record)


class Results:
    """One tournament's record. All that is shown or saved of it comes from its header and its lines."""

    def __init__(self, header: Header, lines: Callable[[], Iterable[MatchLine]]) -> None:
        self.header = header
        self.lines = lines
        """Goes through the matches without keeping them."""
        self.info = header.tournament
        self.seed = header.seed
        self.origins: Mapping[str, Origin] = header.run.entrants if header.run else {}
        self.stopped = header.run.stopped if header.run else None
        """Why a local run is unfinished."""
        self.one_sided: Sequence[OneSidedPair] = ()
        """Of a run that was just played. It is for the host alone, so no file has it."""
        self._rules: dict[str, tuple[AnyGame, Any]] = {}

    @property
    def is_comparison(self) -> bool:
        return self.info.format == COMPARISON

    @cached_property
    def standings(self) -> list[Standing]:
        """A comparison has no row for its opponents."""
        if not self.is_comparison:
            return self.info.standings
        rows = [row for row in self.info.standings if row.name in self.info.settings.challengers]
        return ranked([with_interval_by_scenario(row, self.games_of(row.name)) for row in rows])

    @cached_property
    def matches(self) -> list[Match]:
        """Those of a local run are in an order that doesn't depend on timing."""
        return [Match(line, self) for line in self.lines()]

    def games_of(self, name: str) -> list[tuple[Match, str]]:
        """An entrant's matches, each with its seat."""
        return [
            (match, seat) for match in self.matches for seat, each in match.line.seats.items() if each == name
        ]

    @cached_property
    def let_down(self) -> dict[str, str]:
        """The entrants whose scores mean nothing, since their models lost them most turns; and why."""
        has_faults = any(row.faults for row in self.info.standings)
        return let_down(match.line for match in self.matches) if has_faults else {}

    @cached_property
    def not_a_result(self) -> str | None:
        """Why the standings can't be trusted, if models or a bug in the game spoilt them."""
        is_all_counted = sum(row.matches for row in self.info.standings) == self.info.played * len(
            self.info.seats
        )
        return not_a_result(self.let_down, [] if is_all_counted else [match.line for match in self.matches])

    def rules_of(self, game_name: str) -> tuple[AnyGame, Any]:
        """The game and its config. Raises `Refusal` if the game is not installed."""
        if game_name not in self._rules:
            settings, plugins = self.info.settings, Plugins()
            # The Negotiation Challenge's files name no rule set.
            game = None if settings.game else plugins.game_called(game_name)
            if game:
                self._rules[game_name] = game, msgspec.convert(settings.rules, game.config_type, strict=False)
            else:
                rule_set = plugins.games.load(settings.game)
                self._rules[game_name] = rule_set.game, rule_set.configure(settings.rules)
        return self._rules[game_name]

    def to_dict(self) -> dict[str, Any]:
        """As `--json`."""
        run = self.header.run
        has_entries = run and (run.left_out or any(each.is_handed_in for each in self.origins.values()))
        return dict(
            as_json(
                asdict(replace(self.info, standings=self.standings))
                | {
                    "seed": self.seed,
                    "not_a_result": self.not_a_result,
                    "matches": [match.record for match in self.matches],
                    "moves": {match.line.id: match.moves for match in self.matches},
                    "players": {name: each.model for name, each in self.origins.items() if each.model},
                    "prompts": {
                        match.line.id: match.line.prompts for match in self.matches if match.line.prompts
                    },
                    **({"left_out": run.left_out} if run and has_entries else {}),
                }
            )
        )

    def match_rows(self) -> list[Row]:
        """A row for each match, with a bot, a score and a count of faults for each seat."""
        return with_same_columns([match_row(match.line) for match in self.matches])

    def move_rows(self) -> list[Row]:
        """A row for each turn. The move's own fields follow ours, with dots in the names of nested ones."""
        return with_same_columns(
            [row for match in self.matches for row in move_rows(match.line, match.moves)]
        )

    def __repr__(self) -> str:
        rows = standing_rows(self.standings)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join([self._caption, *("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)])

    def _repr_html_(self) -> str:
        headings, *rows = standing_rows(self.standings)
        return html_table(self._caption, headings, rows)

    @property
    def _caption(self) -> str:
        played = f"{self.info.played:,} matches of {self.info.game}, seed {self.seed}"
        played += "" if self.info.status == "finished" else ", unfinished"
        return f"{self.not_a_result} {played}" if self.not_a_result else played


def without_notes(turns: Iterable[TurnRecord], seats: Container[str] | None = None) -> list[TurnRecord]:
    """Of these seats, or of all."""
    return [
        replace(turn, note=None, detail=None) if seats is None or turn.seat in seats else turn
        for turn in turns
    ]


def as_json(value: Any) -> Any:
    return msgspec.json.decode(msgspec.json.encode(value))
