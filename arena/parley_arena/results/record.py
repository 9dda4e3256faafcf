"""`Results` and `Match`: an export in memory, whether it was just played or was read from a file."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from parley_arena.results import rows, tables
from parley_arena.results.behaviours import Behaviour, Possible, measured
from parley_arena.results.caveats import let_down, not_a_result
from parley_arena.results.rows import Breakdown, Row
from parley_arena.results.statistics import Comparison, Sampling, Scored, stage_of
from parley_protocol.errors import Refusal
from parley_protocol.game import AnyGame
from parley_protocol.helpers.files import write_whole
from parley_protocol.match import MatchState
from parley_protocol.names import is_house
from parley_protocol.narration import Narrator, retyped
from parley_protocol.plugins import Plugins, game_called
from parley_protocol.records import Ending, MatchRecord, Scores, TurnRecord
from parley_protocol.tournaments import OneSidedPair, Standing
from parley_server.export.lines import Header, MatchLine, Origin, decode_json
from parley_server.referee.scheduling.local_formats import COMPARISON
from parley_server.referee.standings.ranking import ranked
from parley_server.referee.state import Case

_SCENARIOS_KEPT = 100


class Match:
    """A finished match."""

    def __init__(self, line: MatchLine, results: "Results") -> None:
        self.line = line
        self.results = results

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

    @cached_property
    def scored(self) -> Scored:
        return Scored.of(self.line)

    @cached_property
    def behaviour(self) -> Behaviour:
        is_replayable = self.ending != "void" and self.line.moves is not None and self.results.game
        if not is_replayable or len(self.line.seats) != 2:
            return measured(self.line, None, ())
        *_, played = self.positions()
        return measured(self.line, self.possible(), played.game.debrief_proposals(played.state))

    def possible(self) -> Possible | None:
        """What its scenario offered. A frontier can be slow to find, so those of fixed scenarios are kept."""
        kept, key = self.results.possible, msgspec.json.encode(self.line.scenario)
        if key not in kept:
            if len(kept) >= max(self.results.sampling.fixed_scenarios, _SCENARIOS_KEPT):
                kept.clear()
            start = next(self.positions())
            stakes = start.game.debrief_stakes(start.state)
            kept[key] = Possible(stakes, self.line.seats) if stakes else None
        return kept[key]

    @property
    def scenario_name(self) -> str | None:
        """A drawn scenario goes by a fingerprint, so that the matches which shared it can be paired."""
        if names := self.results.scenario_names:
            return names[self.line.repeat % len(names)]
        if self.line.scenario is None:
            return None
        # Read back as an export is, so that 3.0 and 3 have one fingerprint.
        scenario = decode_json(msgspec.json.encode(self.line.scenario))
        return f"#{zlib.crc32(msgspec.json.encode(scenario, order='sorted')):08x}"

    def turns_of(self, seat: str) -> list[TurnRecord]:
        return [turn for turn in self.line.turns if turn.seat == seat]

    def opponent_of(self, seat: str) -> str:
        """At a larger table, a house bot that only fills a seat comes last."""
        others = (name for other, name in self.line.seats.items() if other != seat)
        return min(others, key=is_house, default="")

    @property
    def _case(self) -> Case | None:
        """A lesson's later rounds may have other rules and another scenario than its first."""
        cases, number = reversed(self.results.header.cases), self.line.id.rpartition(".")[2]
        return next((case for case in cases if case.first_match <= int(number)), None)

    def positions(self) -> Iterator[MatchState]:
        """One match, as it stood before each move and after the last. Raises `Refusal` without its game."""
        game, config = self.results.rules_of(self.line.game)
        try:
            if case := self._case:
                config = msgspec.convert(case.rules, game.config_type)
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
        from parley_arena.results.report import match_figure

        moves = [(str(at), move) for at, move in enumerate(narrator_of(self.record).moves(), 1)]
        return tables.html_table(self._caption, [("", "Move"), *moves]) + match_figure(self)

    @property
    def _caption(self) -> str:
        narrator = narrator_of(self.record)
        return f"{narrator.lineup()}: {narrator.ending()}; {narrator.by_name(self.scores)}"


class Results:
    """One tournament's record. All that is shown or saved of it comes from its header and its lines."""

    def __init__(
        self,
        header: Header,
        lines: Callable[[], Iterable[MatchLine]],
        scored: Callable[[], Iterable[Scored]] | None = None,
    ) -> None:
        """`scored` is a quicker way to the lines' scores, if there is one."""
        self.header = header
        self.lines = lines
        """Goes through the matches without keeping them."""
        self._scored = scored or (lambda: map(Scored.of, self.lines()))
        self._versions = {row.name: row.version for row in header.tournament.standings}
        self.sampling = Sampling(header)
        self.possible: dict[bytes, Possible | None] = {}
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
    def scored(self) -> list[Scored]:
        return list(self._scored())

    def counts(self, match: Scored, seat: str) -> bool:
        """As in the standings: the seat has a score and its latest version, and nobody is disqualified."""
        return (
            match.scores.get(seat) is not None
            and match.versions.get(seat) == self._versions.get(match.seats[seat])
            and not any(name in match.seats.values() for name in self.info.disqualified)
        )

    @cached_property
    def counted(self) -> dict[str, list[tuple[Scored, float]]]:
        """By entrant, the scores behind its row of the standings."""
        stages = {row.name: stage_of(row) for row in self._ranked}
        counted: dict[str, list[tuple[Scored, float]]] = {name: [] for name in stages}
        for match in self.scored:
            for seat, name in match.seats.items():
                if stages.get(name) == match.stage and self.counts(match, seat):
                    counted[name].append((match, match.scores[seat] or 0))
        return counted

    @cached_property
    def standings(self) -> list[Standing]:
        """A comparison has no row for its opponents. Neighbours are tied as `comparisons` finds them."""
        standings = self._ranked
        if self.header.entrant:
            return standings
        is_tied = {(each["a"], each["b"]): not each["is_significant"] for each in self._comparisons}
        below = {upper.name: lower.name for upper, lower in pairwise(standings)}
        return [
            replace(row, tied_with_next=is_tied.get((row.name, below.get(row.name, "")), row.tied_with_next))
            for row in standings
        ]

    @cached_property
    def _ranked(self) -> list[Standing]:
        if not self.is_comparison:
            return self.info.standings
        rows = (row for row in self.info.standings if row.name in self.info.settings.challengers)
        return ranked([replace(row, tied_with_next=False) for row in rows])

    def comparisons(self) -> list[Comparison]:
        """Each entrant's mean less that of each below it, with Holm's correction for the number of pairs."""
        return [each.copy() for each in self._comparisons]

    @cached_property
    def _comparisons(self) -> list[Comparison]:
        # One entrant's download has too few of the others' matches.
        compared = [row for row in self._ranked if row.name not in self.let_down and not self.header.entrant]
        return self.sampling.comparisons(compared, self.counted) if len(compared) > 1 else []

    @cached_property
    def matches(self) -> list[Match]:
        """Those of a local run are in an order that doesn't depend on timing."""
        return [Match(line, self) for line in self.lines()]

    def games_of(self, name: str) -> list[tuple[Match, str]]:
        """An entrant's matches, each with its seat."""
        return self._games.get(name, [])

    @cached_property
    def _games(self) -> dict[str, list[tuple[Match, str]]]:
        games = defaultdict(list)
        for match in self.matches:
            for seat, name in match.line.seats.items():
                games[name].append((match, seat))
        return games

    @cached_property
    def scenario_names(self) -> list[str]:
        """Of the fixed scenarios, in the order of play. One that has no name of its own has a number."""
        names = [f"scenario {at + 1}" for at in range(self.sampling.fixed_scenarios)]
        for match in self.matches if names else ():
            scenario = match.line.scenario
            name = scenario.get("name") if isinstance(scenario, dict) else getattr(scenario, "name", None)
            if name and isinstance(name, str):
                names[match.line.repeat % len(names)] = name
        return [name if names.count(name) == 1 else f"{name} {at + 1}" for at, name in enumerate(names)]

    @cached_property
    def game(self) -> AnyGame | None:
        """None if it is not installed, or nothing was played."""
        try:
            return self.rules_of(self.matches[0].line.game)[0] if self.matches else None
        except Refusal:
            return None

    @cached_property
    def let_down(self) -> dict[str, str]:
        """The entrants whose scores mean nothing, since their models lost them most turns; and why."""
        has_faults = any(row.faults for row in self.info.standings)
        is_spoiled = has_faults and any(match.is_spoiled for match in self.scored)
        return let_down(match.line for match in self.matches) if is_spoiled else {}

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
                    "comparisons": self._comparisons,
                    "fixed_scenarios": self.sampling.fixed_scenarios,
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
        """A row for each match, with what it achieved, and how each seat fared and negotiated."""
        return rows.with_same_columns([rows.match_row(match) for match in self.matches])

    def move_rows(self) -> list[Row]:
        """A row for each turn. The move's own fields follow ours, with dots in the names of nested ones."""
        return rows.with_same_columns([row for match in self.matches for row in rows.move_rows(match)])

    def entrant_rows(self, by: Breakdown | None = None) -> list[Row]:
        """A row for each entrant, or for each entrant in each "seat", "opponent" or "scenario"."""
        return [row for standing in self.standings for row in rows.entrant_rows(self, standing, by)]

    def concession_rows(self) -> list[Row]:
        """For each entrant and round, the mean worth to it of its latest offer."""
        return [row for standing in self.standings for row in rows.concession_rows(self, standing)]

    def chat_rows(self) -> list[dict[str, Any]]:
        """For each turn on which a model moved: what it was asked, its answer, and the match's score."""
        return [row for match in self.matches for row in rows.chat_rows(match)]

    def report(self, path: str | PathLike[str], *, notes: bool | None = None) -> None:
        """Write one HTML file. By default it has notes and prompts only if the run was local."""
        from parley_arena.results.report import report_of

        write_whole(Path(path), [report_of({self.info.game: self}, notes)])

    def __repr__(self) -> str:
        table = tables.standings(self.standings)
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        return "\n".join([self._caption, *("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)])

    def _repr_html_(self) -> str:
        from parley_arena.results.report import main_figure

        return tables.html_table(self._caption, tables.standings(self.standings)) + main_figure(self)

    @property
    def _caption(self) -> str:
        played = f"{self.info.played:,} matches of {self.info.game}, seed {self.seed}"
        played += "" if self.info.status == "finished" else ", unfinished"
        return f"{self.not_a_result} {played}" if self.not_a_result else played


def narrator_of(record: MatchRecord, notes: bool = True) -> Narrator:
    """A game that isn't installed here gets the default."""
    game = game_called(record.game)
    return (game.narrator if game else Narrator)(record, notes)


def without_notes(turns: Iterable[TurnRecord], seats: Container[str] | None = None) -> list[TurnRecord]:
    """Of these seats, or of all."""
    return [
        replace(turn, note=None, detail=None, completion=None)
        if seats is None or turn.seat in seats
        else turn
        for turn in turns
    ]


def as_json(value: Any) -> Any:
    return msgspec.json.decode(msgspec.json.encode(value))
