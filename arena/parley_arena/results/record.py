"""What was played, as objects, as JSON data and as flat tables."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from html import escape
from typing import Any

import msgspec
from msgspec.structs import asdict

from parley_arena.entrants.specs import AnyEntrant
from parley_arena.lost_turns import let_down, not_a_result
from parley_arena.results.prompts import Asked, player_of, prompted_bots, prompts_in
from parley_protocol.names import clean_name
from parley_protocol.narration import Narrator
from parley_protocol.plugins import Plugins
from parley_protocol.records import Ending, MatchRecord, Scores
from parley_protocol.tournaments import Standing, TournamentInfo
from parley_protocol.usage import UsageTally
from parley_server.referee.matches.log import MatchLog
from parley_server.referee.matches.recorder import Recorder
from parley_server.referee.state import Rulebook, TournamentState
from parley_server.referee.storage.snapshots import decode_log

Row = dict[str, str | int | float | None]


class _LocalRecorder(Recorder):
    @property
    def reveals_scenarios(self) -> bool:
        """Also in a run that was stopped, since whoever ran it has the scenario's file."""
        return True


class Match:
    """A finished match."""

    def __init__(self, recorder: Recorder, log: MatchLog) -> None:
        self._recorder = recorder
        self._log = log

    @cached_property
    def record(self) -> MatchRecord:
        """With every seat's private notes."""
        return self._recorder.of_log(self._log, notes_of=self._log.deal.lineup)

    @property
    def ending(self) -> Ending | None:
        return self.record.ending

    @property
    def scores(self) -> Scores:
        """By seat."""
        return self.record.scores or {}

    @property
    def moves(self) -> list[Any]:
        """As they were sent, one for each turn."""
        return [msgspec.json.decode(play.move) for play in self._log.plays]

    def to_dict(self) -> dict[str, Any]:
        """As `GET /api/matches/{id}`."""
        return dict(_as_json(self._recorder.of_log(self._log)))

    def analysis(self) -> Any:
        """As `GET /api/matches/{id}/analysis`; None if the game offers none."""
        return _as_json(self._recorder.rulebook.game.analyse(self._recorder.replay(self._log).state))

    def __repr__(self) -> str:
        narrator = self._narrator()
        return f"<Match {narrator.lineup()}: {narrator.ending()}; {narrator.by_name(self.scores)}>"

    def _repr_html_(self) -> str:
        narrator = self._narrator()
        caption = f"{narrator.lineup()}: {narrator.ending()}; {narrator.by_name(self.scores)}"
        return _html_table(
            caption, ["", "Move"], [(str(at), move) for at, move in enumerate(narrator.moves(), 1)]
        )

    def _narrator(self) -> Narrator:
        return self._recorder.rulebook.game.narrator(self.record)


class Results:
    """A tournament that was played on this machine."""

    def __init__(
        self,
        state: TournamentState,
        info: TournamentInfo,
        logs: Sequence[bytes],
        plugins: Plugins | None = None,
        entrants: Iterable[AnyEntrant] = (),
    ) -> None:
        self.info = info
        self.seed = state.settings.seed
        self._recorder = _LocalRecorder(state, Rulebook(state, plugins or Plugins()))
        self._logs = logs
        self._prompted = {clean_name(name): bot for name, bot in prompted_bots(entrants).items()}

    @property
    def standings(self) -> list[Standing]:
        return self.info.standings

    @cached_property
    def matches(self) -> list[Match]:
        """In an order that doesn't depend on timing."""
        place = {name: index for index, name in enumerate(self.info.entrants)}
        logs = sorted(
            map(decode_log, self._logs),
            key=lambda log: (
                log.deal.stage,
                log.deal.repeat,
                [place.get(name, -1) for name in log.deal.lineup],
            ),
        )
        return [Match(self._recorder, log) for log in logs]

    @cached_property
    def let_down(self) -> dict[str, str]:
        """The entrants whose scores mean nothing, since their models lost them most turns; and why."""
        has_faults = any(row.faults for row in self.standings)
        return let_down(match.record for match in self.matches) if has_faults else {}

    @cached_property
    def not_a_result(self) -> str | None:
        """Why the standings can't be trusted, if models or a bug in the game spoilt them."""
        seats_played = self.info.played * len(self._recorder.rulebook.seats)
        is_all_counted = sum(row.matches for row in self.standings) == seats_played
        return not_a_result(self.let_down, [] if is_all_counted else [match.record for match in self.matches])

    def to_dict(self) -> dict[str, Any]:
        """As `parley run --json`."""
        return dict(_as_json(self.info)) | {
            "seed": self.seed,
            "not_a_result": self.not_a_result,
            "matches": _as_json([match.record for match in self.matches]),
            "moves": {match.record.id: match.moves for match in self.matches},
            "players": _as_json({name: player_of(bot) for name, bot in self._prompted.items()}),
            "prompts": _as_json(dict(self._prompts()) if self._prompted else {}),
        }

    def _prompts(self) -> Iterator[tuple[str, list[Asked]]]:
        game, config = self._recorder.rulebook.game, self._recorder.rulebook.config
        for match in self.matches:
            if asked := list(prompts_in(match.record, match.moves, game, config, self._prompted)):
                yield match.record.id, asked

    def match_rows(self) -> list[Row]:
        """A row for each match, with a bot, a score and a count of faults for each seat."""
        return _with_same_columns([_match_row(match.record) for match in self.matches])

    def move_rows(self) -> list[Row]:
        """A row for each turn. The move's own fields follow ours, with dots in the names of nested ones."""
        return _with_same_columns([row for match in self.matches for row in _move_rows(match)])

    def __repr__(self) -> str:
        rows = [_HEADINGS, *map(_standing_cells, self.standings)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join([self._caption, *("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)])

    def _repr_html_(self) -> str:
        return _html_table(self._caption, _HEADINGS, map(_standing_cells, self.standings))

    @property
    def _caption(self) -> str:
        played = f"{self.info.played:,} matches of {self.info.game}, seed {self.seed}"
        return f"{self.not_a_result} {played}" if self.not_a_result else played


_HEADINGS = ("Rank", "Bot", "Mean", "95% interval", "Matches", "Deals", "Faults", "Forfeits")


def _standing_cells(row: Standing) -> tuple[str, ...]:
    mean = "–" if row.mean is None else f"{row.mean:.3f}"
    interval = "–" if row.low is None else f"{row.low:.3f} to {row.high:.3f}"
    return (
        str(row.rank),
        row.name,
        mean,
        interval,
        *map(str, (row.matches, row.deals, row.faults, row.forfeits)),
    )


def _html_table(caption: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table><caption>{escape(caption)}</caption><thead><tr>{head}</tr></thead>{body}</table>"


def _match_row(record: MatchRecord) -> Row:
    row: Row = {"match": record.id, "stage": record.stage, "repeat": record.repeat}
    row |= {"ending": record.ending, "turns": len(record.turns)}
    for seat, name in record.seats.items():
        row[f"bot_{seat}"] = name
        row[f"score_{seat}"] = (record.scores or {}).get(seat)
        row[f"faults_{seat}"] = sum(turn.seat == seat and turn.fault is not None for turn in record.turns)
        if usage := UsageTally.of(turn for turn in record.turns if turn.seat == seat).total:
            row |= {f"usage_{seat}.{figure}": value for figure, value in asdict(usage).items()}
    return row


def _with_same_columns(rows: list[Row]) -> list[Row]:
    blank: Row = {column: None for row in rows for column in row}
    return [blank | row for row in rows]


def _move_rows(match: Match) -> Iterator[Row]:
    record = match.record
    for number, (turn, move) in enumerate(zip(record.turns, match.moves, strict=True)):
        row: Row = {"match": record.id, "turn": number, "seat": turn.seat, "bot": record.seats[turn.seat]}
        row |= {"ms": turn.ms, "fault": turn.fault, "note": turn.note}
        if turn.usage:
            row |= _flattened(asdict(turn.usage), "usage.")
        fields = _flattened(move if isinstance(move, dict) else {"move": move})
        yield row | {f"move.{name}" if name in row else name: value for name, value in fields}


def _flattened(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, msgspec.json.encode(value).decode() if isinstance(value, list) else value


def _as_json(value: Any) -> Any:
    return msgspec.json.decode(msgspec.json.encode(value))
