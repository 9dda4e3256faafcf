"""`Results`: an export in memory, just played or read from a file. Every figure that is shown starts here."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from os import PathLike
from pathlib import Path
from statistics import fmean, median, stdev
from typing import Any

from cachetools import LRUCache
from msgspec.structs import asdict, replace

from parley_arena.results import tables
from parley_arena.results.behaviours import averaged, offers_by_round
from parley_arena.results.caveats import let_down, not_a_result
from parley_arena.results.match import Match, Side, as_json
from parley_arena.results.statistics import Comparison, Sampling, Scored, stage_of
from parley_arena.results.tables import Row, with_same_columns
from parley_protocol.errors import Refusal
from parley_protocol.game import AnyGame
from parley_protocol.helpers.files import write_whole
from parley_protocol.helpers.stats import interval
from parley_protocol.plugins import Plugins
from parley_protocol.records import MatchRecord, TurnRecord
from parley_protocol.tournaments import OneSidedPair, Standing
from parley_server.debrief import Possible
from parley_server.export.lines import Header, MatchLine, Origin
from parley_server.referee.scheduling.formats import COMPARISON
from parley_server.referee.standings.ranking import ranked

_SCENARIOS_KEPT = 100
_GROUP_OF: dict[str, Callable[[Side], str]] = {
    "seat": lambda side: side.seat,
    "opponent": lambda side: side.opponent,
    "scenario": lambda side: side.match.scenario or "",
}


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
        scenarios_kept = max(self.sampling.fixed_scenarios, _SCENARIOS_KEPT)
        self.possible: LRUCache[bytes, Possible | None] = LRUCache(scenarios_kept)
        self.info = header.tournament
        self.seed = header.seed
        self.origins: Mapping[str, Origin] = header.run.entrants if header.run else {}
        self.stopped = header.run.stopped if header.run else None
        """Why a local run is unfinished."""
        self.one_sided: Sequence[OneSidedPair] = ()
        """Of a run that was just played. It is for the host alone, so no file has it."""
        self.is_comparison = self.info.format == COMPARISON
        self.models = {name: origin.model for name, origin in self.origins.items() if origin.model}
        self.handed_in = {name for name, origin in self.origins.items() if origin.is_handed_in}

    def seed_of(self, name: str) -> int | None:
        """Of an entrant's luck. One that was handed in has its own."""
        origin = self.origins.get(name)
        return origin.seed if origin and origin.seed is not None else self.seed

    @cached_property
    def scored(self) -> list[Scored]:
        return list(self._scored())

    def _counts(self, match: Scored | MatchRecord, seat: str) -> bool:
        """As in the standings: the seat has a score and its latest version, and nobody is disqualified."""
        return (
            (match.scores or {}).get(seat) is not None
            and match.versions.get(seat) == self._versions.get(match.seats[seat])
            and not any(name in match.seats.values() for name in self.info.disqualified)
        )

    @cached_property
    def counted(self) -> dict[str, list[tuple[Scored, float]]]:
        """By entrant, the scores behind its row of the standings. They take no replay."""
        stages = {row.name: stage_of(row) for row in self._ranked}
        counted: dict[str, list[tuple[Scored, float]]] = {name: [] for name in stages}
        for match in self.scored:
            for seat, name in match.seats.items():
                if stages.get(name) == match.stage and self._counts(match, seat):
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

    @cached_property
    def sides(self) -> Mapping[str, list[Side]]:
        """By entrant, its seats in all its matches. Any other name has none."""
        return grouped((side for match in self.matches for side in match.sides()), lambda side: side.name)

    def counted_sides(self, name: str, stage: int) -> list[Side]:
        """Its scored matches in one stage. One entrant's download has too few of another's."""
        if self.header.entrant not in (None, name):
            return []
        staged = (side for side in self.sides[name] if side.match.line.stage == stage)
        return [side for side in staged if self._counts(side.match.line, side.seat)]

    def turns_of(self, name: str) -> list[TurnRecord]:
        return [turn for side in self.sides[name] for turn in side.turns]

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
    def rules(self) -> tuple[AnyGame, Any]:
        """The game and its config. Raises `Refusal` if the game is not installed."""
        # The Negotiation Challenge's files name no rule set.
        rule_set = Plugins().games.load(self.info.settings.game or "challenge")
        return rule_set.game, rule_set.configure(self.info.settings.rules)

    @cached_property
    def game(self) -> AnyGame | None:
        """None if it is not installed."""
        try:
            return self.rules[0]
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
        seats_filled = self.info.played * len(self.info.seats)
        is_all_counted = sum(row.matches for row in self.info.standings) == seats_filled
        return not_a_result(self.let_down, [] if is_all_counted else [match.line for match in self.matches])

    @property
    def ranking(self) -> list[Standing]:
        """The standings, less those who were let down."""
        return [row for row in self.standings if row.name not in self.let_down]

    def to_dict(self) -> dict[str, Any]:
        """As `--json`."""
        whole = asdict(replace(self.info, standings=self.standings)) | {
            "seed": self.seed,
            "not_a_result": self.not_a_result,
            "comparisons": self._comparisons,
            "fixed_scenarios": self.sampling.fixed_scenarios,
            "matches": [match.record for match in self.matches],
            "moves": {match.line.id: match.moves for match in self.matches},
            "players": self.models,
            "prompts": {match.line.id: match.line.prompts for match in self.matches if match.line.prompts},
        }
        if (run := self.header.run) and (run.left_out or self.handed_in):
            whole |= {"left_out": run.left_out, "handed_in": sorted(self.handed_in)}
        return dict(as_json(whole))

    def match_rows(self) -> list[Row]:
        """A row for each match, with what it achieved, and how each seat fared and negotiated."""
        return with_same_columns([match.row() for match in self.matches])

    def move_rows(self) -> list[Row]:
        """A row for each turn. The move's own fields follow ours, with dots in the names of nested ones."""
        return with_same_columns([row for match in self.matches for row in match.move_rows()])

    def chat_rows(self) -> list[Row]:
        """For each turn on which a model moved: what it was asked, its answer, and the match's score."""
        return [row for match in self.matches for row in match.chat_rows()]

    def entrant_rows(self, by: str | None = None) -> list[Row]:
        """A row for each entrant, or for each entrant in each "seat", "opponent" or "scenario"."""
        if by not in (None, *_GROUP_OF):
            raise Refusal("bad_setting", f"rows can be by {', '.join(_GROUP_OF)}, and not by {by!r}")
        return [row for standing in self.standings for row in self.rows_of(standing, by)]

    def rows_of(self, standing: Standing, by: str | None = None) -> list[Row]:
        sides, named = self.counted_sides(standing.name, stage_of(standing)), {"name": standing.name}
        if by:
            groups = sorted(grouped(sides, _GROUP_OF[by]).items())
            return [named | {by: group} | self._summary(members) for group, members in groups]
        stated = {name: getattr(standing, name) for name in ("mean", "low", "high", "matches", "deal_rate")}
        return [named | self._summary(sides) | stated]

    def _summary(self, sides: Sequence[Side]) -> Row:
        scores = [side.score or 0 for side in sides]
        mean = fmean(scores) if scores else None
        spread = self.sampling.spread((Scored.of(side.match.line), side.score or 0) for side in sides)
        low, high = interval(mean, spread.margin if spread else None)
        return {
            "mean": mean,
            "low": low,
            "high": high,
            "matches": len(sides),
            "deal_rate": fmean(side.match.ending == "deal" for side in sides) if sides else None,
            "median": median(scores) if scores else None,
            "min": min(scores, default=None),
            "max": max(scores, default=None),
            "std": stdev(scores) if len(scores) > 1 else 0.0 if scores else None,
        } | averaged([(side.match.behaviour, side.seat) for side in sides])

    def concession_rows(self) -> list[Row]:
        """For each entrant and round, the mean worth to it of its latest offer."""
        return [
            {"name": standing.name, "round": round, "offer": offer}
            for standing in self.standings
            for round, offer in enumerate(self.offers_of(standing), 1)
        ]

    def offers_of(self, standing: Standing) -> list[float]:
        sides = self.counted_sides(standing.name, stage_of(standing))
        return offers_by_round(side.match.behaviour.offers[side.seat] for side in sides)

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


def grouped(sides: Iterable[Side], key: Callable[[Side], str]) -> dict[str, list[Side]]:
    groups = defaultdict(list)
    for side in sides:
        groups[key(side)].append(side)
    return groups
