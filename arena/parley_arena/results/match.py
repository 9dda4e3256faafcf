"""`Match`: one line of an export, with what can be worked out from it."""

import zlib
from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec
from msgspec.structs import asdict, replace

from parley_arena.results.behaviours import Behaviour, measured
from parley_arena.results.tables import Row, html_table
from parley_protocol.errors import Refusal
from parley_protocol.match import MatchState
from parley_protocol.names import is_house
from parley_protocol.narration import Narrator, retyped
from parley_protocol.plugins import game_called
from parley_protocol.records import Ending, MatchRecord, Scores, TurnRecord
from parley_protocol.usage import UsageTally
from parley_server.debrief import Possible
from parley_server.export.lines import MatchLine, decode_json

if TYPE_CHECKING:
    from parley_arena.results.record import Results


class Side(NamedTuple):
    """One seat's part in a match."""

    match: "Match"
    seat: str
    name: str
    score: float | None
    opponent: str
    """At a larger table, a house bot that only fills a seat comes last."""

    @property
    def turns(self) -> list[TurnRecord]:
        return [turn for turn in self.match.line.turns if turn.seat == self.seat]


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

    def sides(self) -> Iterator[Side]:
        seats = self.line.seats
        for seat, name in seats.items():
            others = (seats[other] for other in seats if other != seat)
            yield Side(self, seat, name, self.scores.get(seat), min(others, key=is_house, default=""))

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
            start = next(self.positions())
            stakes = start.game.debrief_stakes(start.state)
            kept[key] = Possible(stakes, sorted(self.line.seats)) if stakes else None
        return kept[key]

    @property
    def scenario(self) -> str | None:
        """A drawn scenario goes by a fingerprint, so that the matches which shared it can be paired."""
        if names := self.results.scenario_names:
            return names[self.line.repeat % len(names)]
        if self.line.scenario is None:
            return None
        # Read back as an export is, so that 3.0 and 3 have one fingerprint.
        scenario = decode_json(msgspec.json.encode(self.line.scenario))
        return f"#{zlib.crc32(msgspec.json.encode(scenario, order='sorted')):08x}"

    def positions(self) -> Iterator[MatchState]:
        """One match, as it stood before each move and after the last. Raises `Refusal` without its game."""
        game, config = self.results.rules
        try:
            # A lesson's later rounds may have other rules than its first.
            number = self.line.id.rpartition(".")[2]
            if cases := [case for case in self.results.header.cases if case.first_match <= int(number)]:
                config = msgspec.convert(cases[-1].rules, game.config_type)
            played = MatchState(game, config, retyped(self.line.scenario, game.scenario_type))
            for turn, move in zip(self.line.turns, self.moves, strict=True):
                yield played
                played.apply(turn.seat, retyped(move, game.move_type))
        except (ValueError, LookupError) as error:
            raise Refusal(
                "bad_file", f"{self.line.id} is not a whole match of {game.name}: {error}"
            ) from None
        yield played

    def row(self) -> Row:
        record, behaviour = self.line, self.behaviour
        row: Row = {"match": record.id, "stage": record.stage, "repeat": record.repeat}
        row |= {"ending": record.ending, "turns": len(record.turns)}
        for side in self.sides():
            row |= {f"bot_{side.seat}": side.name, f"score_{side.seat}": side.score}
            row[f"faults_{side.seat}"] = sum(turn.fault is not None for turn in side.turns)
        row |= {"scenario": self.scenario} | behaviour.joint._asdict()
        for seat, own in behaviour.seats.items():
            row |= {f"{name}_{seat}": value for name, value in own._asdict().items()}
        for side in self.sides():
            if usage := UsageTally.of(side.turns).total:
                row |= _flattened(asdict(usage), f"usage_{side.seat}.")
        # As 0 and 1, a column's mean is its rate, in a spreadsheet too.
        return {name: int(value) if isinstance(value, bool) else value for name, value in row.items()}

    def move_rows(self) -> Iterator[Row]:
        for at, (turn, move) in enumerate(zip(self.line.turns, self.moves, strict=True)):
            row = self._turn_row(at) | {"ms": turn.ms, "fault": turn.fault, "note": turn.note}
            if turn.usage:
                row |= _flattened(asdict(turn.usage), "usage.")
            fields = _flattened(move if isinstance(move, dict) else {"move": move})
            yield row | {f"move.{name}" if name in row else name: value for name, value in fields}

    def chat_rows(self) -> Iterator[Row]:
        """A turn that was lost, or on which the default move replaced an unusable answer, has no row."""
        systems: dict[str, str] = {}
        for asked in self.line.prompts:
            turn = self.line.turns[asked.turn]
            systems[turn.seat] = system = asked.system or systems.get(turn.seat, "")
            was_replaced = turn.fault or (turn.usage and turn.usage.unusable > turn.usage.repairs)
            if turn.completion is not None and not was_replaced:
                question = {"role": "user", "content": asked.question}
                yield self._turn_row(asked.turn) | {
                    "messages": [{"role": "system", "content": system}, question],
                    "completion": turn.completion,
                    "score": self.scores.get(turn.seat),
                }

    def _turn_row(self, at: int) -> Row:
        seat = self.line.turns[at].seat
        return {"match": self.line.id, "turn": at, "seat": seat, "bot": self.line.seats[seat]}

    def __repr__(self) -> str:
        return f"<Match {self._caption}>"

    def _repr_html_(self) -> str:
        from parley_arena.results.report import match_figure

        moves = [(str(at), move) for at, move in enumerate(narrator_of(self.record).moves(), 1)]
        return html_table(self._caption, [("", "Move"), *moves]) + match_figure(self)

    @property
    def _caption(self) -> str:
        narrator = narrator_of(self.record)
        return f"{narrator.lineup()}: {narrator.ending()}; {narrator.by_name(self.scores)}"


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


def _flattened(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, msgspec.json.encode(value).decode() if isinstance(value, list) else value
