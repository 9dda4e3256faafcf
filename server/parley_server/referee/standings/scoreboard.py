"""Standings, kept up as matches end."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from math import ceil
from statistics import median_low

from msgspec import Raw, json
from msgspec.structs import replace

from parley_protocol import Format, Meeting
from parley_protocol.helpers.stats import interval
from parley_protocol.tournaments import HeadToHead, Standing
from parley_protocol.usage import UsageTally, UsageTotal
from parley_server.referee.audit import has_happened
from parley_server.referee.matches.log import Lineup, MatchLog
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.scheduling.formats import ROUND_ROBIN
from parley_server.referee.standings.meetings import PairResults
from parley_server.referee.standings.ranking import ranked
from parley_server.referee.standings.tally import ByLineup, ByScenario, Cell, Sampler, Tally
from parley_server.referee.state import TournamentState, name_of_player, player_key

MAIN, FINAL = 0, 1
_CELLS_ALWAYS_FRESH = 5_000
_LADDER_MINIMUM = 30

_Key = tuple[int, Lineup]
_encode = json.Encoder().encode
decode_cell = json.Decoder(Cell).decode


class Scoreboard:
    def __init__(self, state: TournamentState, rulebook: Rulebook, stored_cells: Iterable[Raw] = ()) -> None:
        self.cells: dict[_Key, Cell] = {}
        self._state = state
        self._rulebook = rulebook
        self._disqualified = frozenset(state.disqualified)
        self._by_seat: defaultdict[tuple[int, str, str], Tally] = defaultdict(Tally)
        self._scored, self._played = Counter[str](), Counter[str]()
        self._sampler = Sampler(state.settings)
        pairers = rulebook.format, ROUND_ROBIN
        self._pairs = [PairResults(partial(self._corrections, pairer)) for pairer in pairers]
        """By stage."""
        self._samples = [self._new_samples() for _ in pairers]
        self._encoded: dict[_Key, Raw] = {}
        self._changed: dict[_Key, Cell] = {}
        for stored in stored_cells:
            cell = decode_cell(stored)
            self.cells[cell.stage, cell.lineup], self._encoded[cell.stage, cell.lineup] = cell, stored.copy()
            if self._counts(cell.lineup):
                self._count_whole(cell, 1)

    @property
    def ranks_by_low(self) -> bool:
        """In a ladder, whoever has been lucky could otherwise keep the lead by leaving."""
        return self._rulebook.format.endless

    def lacking(self, name: str) -> int:
        """The matches that a ladder still owes an entrant. Opponents that only forfeit can't prolong that."""
        settings, player = self._state.settings, self._state.player_in(name)
        wanted = max(settings.ladder_matches, settings.min_matches or 0)
        return min(wanted - self._scored[player], 4 * wanted - self._played[player])

    def stored_cells(self) -> list[Raw]:
        """A large field has too many to encode them all for every snapshot."""
        self._encoded |= {key: Raw(_encode(cell)) for key, cell in self._changed.items()}
        self._changed = {}
        return list(self._encoded.values())

    def recount(self) -> None:
        """Call when the entrants change. Matches with a disqualified entrant count for nobody."""
        before, self._disqualified = self._disqualified, frozenset(self._state.disqualified)
        if ruled_on := before ^ self._disqualified:
            for cell in [cell for cell in self.cells.values() if not _is_without(ruled_on, cell.lineup)]:
                if sign := self._counts(cell.lineup) - _is_without(before, cell.lineup):
                    self._count_whole(cell, sign)
            for pairs in self._pairs:
                pairs.refresh()

    def add(self, match: MatchLog, sign: int = 1) -> None:
        """Count a finished match, or take it out again with a sign of -1."""
        if match.scores is None or match.ending == "void":
            return
        stage, lineup = match.deal.stage, match.deal.lineup
        if self._state.played_versions:
            lineup = tuple(self._state.player_in(name, match.number) for name in lineup)
        key = stage, lineup
        if key not in self.cells:
            self.cells[key] = Cell(stage, lineup, [Tally() for _ in lineup])
        at_fault = [play.seat for play in match.plays if play.fault]
        metered = [play for play in match.plays if play.usage]
        cell = self._changed[key] = self.cells[key]
        counts, samples, tallies = self._counts(lineup), self._samples[stage], []
        if counts and isinstance(samples, ByLineup):
            samples.add(lineup, cell.tallies, -1)
        for seat, kept in zip(self._rulebook.seats, cell.tallies, strict=True):
            tally = Tally.of_match(
                match.scores[seat], match.ending == "deal", match.ending == "forfeit", at_fault.count(seat)
            )
            if metered:
                tally.usage = UsageTally.of(play for play in metered if play.seat == seat)
            kept.add(tally, sign)
            tallies.append(tally)
        if isinstance(samples, ByScenario):
            _, scenario = sample = self._sampler.sample_of(lineup, match.deal.repeat)
            before = cell.by_scenario.get(scenario) or [(0, 0)] * len(lineup)
            cell.by_scenario[scenario] = [
                (matches + sign * tally.matches, total + sign * tally.total)
                for (matches, total), tally in zip(before, tallies, strict=True)
            ]
            samples.add(lineup, sample, [(tally.matches, tally.total) for tally in tallies], sign * counts)
        elif counts and samples:
            samples.add(lineup, cell.tallies, 1)
        if counts:
            self._count(cell, tallies, sign)
        if match.ending == "deal" and len(lineup) == 2:
            first, second = (match.scores[seat] or 0 for seat in self._rulebook.seats)
            cell.lead.add(Tally.of_match(first - second, True, False, 0), sign)

    def standings(self, exact: bool = True) -> list[Standing]:
        standings = []
        for main in self._main_rows_by_role(exact):
            rows = [self._in_final(row) if row.name in self._state.finalists else row for row in main]
            standings += ranked(rows, self.ranks_by_low)
            for upper, lower in pairwise(rows):
                samples = self._samples[FINAL if upper.finalist else MAIN]
                if upper.tied_with_next and isinstance(samples, ByScenario) and not upper.without_final_score:
                    gap = (upper.mean or 0) - (lower.mean or 0)
                    upper.tied_with_next = samples.are_tied(upper.name, lower.name, gap)
        return standings

    def qualifiers(self) -> list[str]:
        """Who goes through to the final: the best of each role."""
        return [
            row.name
            for rows in self._main_rows_by_role(exact=True)
            for row in self._best(ranked(rows, self.ranks_by_low), self._state.settings.finalists)
            if not (self.ranks_by_low and (row.provisional or not row.matches))
        ]

    def records_of(self, name: str) -> dict[int, Standing]:
        """By version, in the main stage."""
        corrections, role = self._pair_results(MAIN, exact=False).corrections, self._state.entrants.get(name)
        players = {each.version: player_key(name, each) for each in self._state.played_versions.get(name, ())}
        return {
            version: standing_of(name, role or "", self._total(MAIN, player), corrections.get(player, 0))
            for version, player in players.items()
        }

    def counted_cells(self) -> Iterator[Cell]:
        """A thread may go through these while play goes on."""
        cells, disqualified = list(self.cells.values()), self._disqualified
        return (cell for cell in cells if _is_without(disqualified, cell.lineup))

    def head_to_head(self) -> HeadToHead:
        players = [self._state.player_in(row.name) for row in self.standings(exact=False)]
        return self._pair_results(MAIN, exact=False).grid(players)

    def main_mean(self, name: str) -> float | None:
        return self._total(MAIN, self._state.player_in(name)).mean

    def _main_rows_by_role(self, exact: bool) -> Iterator[list[Standing]]:
        corrections, entrants = self._pair_results(MAIN, exact).corrections, self._state.active_entrants
        for role in dict.fromkeys(self._rulebook.roles.values()):
            rows = [
                self._row(MAIN, name, role, corrections)
                for name, entered_as in entrants.items()
                if entered_as == role
            ]
            if (minimum := self._state.settings.min_matches) is None:
                minimum = self._default_minimum(rows)
            for row in rows:
                row.matches_to_rank, row.provisional = minimum, row.matches < minimum
            yield rows

    def _in_final(self, main: Standing) -> Standing:
        row = self._row(FINAL, main.name, main.role, self._pair_results(FINAL, exact=True).corrections)
        if self._lacks_final_score(row):
            row = replace(main, provisional=False, without_final_score=True)
        return replace(row, finalist=True, qualifying_mean=main.mean)

    def _lacks_final_score(self, row: Standing) -> bool:
        return row.mean is None and self._state.status == "finished"

    def _default_minimum(self, rows: Sequence[Standing]) -> int:
        """How many scored matches one role's entrants need for a rank. `rows` are of the main stage."""
        if self._rulebook.format.endless:
            return min(_LADDER_MINIMUM, self._state.settings.ladder_matches)
        if rows and has_happened(self._state.audit, "end"):
            # Or whoever was ahead could play slowly and wait for the host to give up.
            return ceil(median_low(row.matches for row in rows) / 2)
        return 0

    def _best(self, rows: list[Standing], places: int) -> list[Standing]:
        """With all who tie for the last place."""
        return [row for row in rows if row.rank <= places]

    def _corrections(self, pairer: Format, meetings: list[Meeting]) -> Mapping[str, float]:
        """The format's own, or else for the opponents that an entrant missed."""
        if (own := pairer.corrections(meetings)) or pairer.in_rounds or len(self._rulebook.seats) != 2:
            return own or {}
        entrants = len({each.name for each in meetings})
        if len(meetings) == entrants * (entrants - 1) and len({each.matches for each in meetings}) < 2:
            return {}
        # Here, so that a complete round robin doesn't wait for numpy.
        from parley_server.referee.standings.corrections import for_the_opponents_due

        return for_the_opponents_due(meetings)

    def _new_samples(self) -> ByLineup | ByScenario | None:
        # A ladder goes by the low end of the interval, which must therefore shrink as a bot plays on.
        if self._rulebook.format.endless:
            return None
        return ByScenario() if self._sampler.is_set or self._sampler.challengers else ByLineup()

    def _counts(self, lineup: Lineup) -> bool:
        return not self._disqualified or _is_without(self._disqualified, lineup)

    def _count_whole(self, cell: Cell, sign: int) -> None:
        self._count(cell, cell.tallies, sign)
        if isinstance(samples := self._samples[cell.stage], ByScenario):
            for scenario, sums in cell.by_scenario.items():
                samples.add(cell.lineup, self._sampler.sample_of(cell.lineup, scenario), sums, sign)
        elif samples:
            samples.add(cell.lineup, cell.tallies, sign)

    def _count(self, cell: Cell, tallies: Sequence[Tally], sign: int) -> None:
        if self._rulebook.format.endless:
            for player, tally in zip(cell.lineup, tallies, strict=True):
                self._scored[player] += sign * tally.matches
                self._played[player] += sign * max(each.matches for each in tallies)
        for seat, name, tally in zip(self._rulebook.seats, cell.lineup, tallies, strict=True):
            self._by_seat[cell.stage, name, seat].add(tally, sign)
            self._pairs[cell.stage].add(cell.lineup, name, tally, sign)

    def _total(self, stage: int, name: str) -> Tally:
        total = Tally()
        for seat in self._rulebook.seats:
            total.add(self._by_seat[stage, name, seat])
        return total

    def _pair_results(self, stage: int, exact: bool) -> PairResults:
        """Going over every pair of a large field is slow, so while it plays that may lag a little."""
        may_lag = not exact and self._state.status == "running" and len(self.cells) > _CELLS_ALWAYS_FRESH
        pairs = self._pairs[stage]
        if pairs.changes > (len(self.cells) // 2 if may_lag and pairs.is_worked_out else 0):
            pairs.refresh()
        return pairs

    def _row(self, stage: int, name: str, role: str, corrections: Mapping[str, float]) -> Standing:
        played = self._state.version_in(name)
        player = player_key(name, played)
        row = standing_of(name, role, total := self._total(stage, player), corrections.get(player, 0))
        if samples := self._samples[stage]:
            row.low, row.high = interval(row.mean, samples.margin(player, total))
        seat_means = {seat: self._by_seat[stage, player, seat].mean for seat in self._rulebook.seats}
        row.by_seat = {seat: mean for seat, mean in seat_means.items() if mean is not None}
        row.usage, row.version = self._usage(player), played.version if played else None
        return row

    def _usage(self, name: str) -> UsageTotal | None:
        both_stages = self._total(MAIN, name)
        both_stages.add(self._total(FINAL, name))
        return both_stages.usage.total if both_stages.usage else None


def _is_without(names: frozenset[str], players: Lineup) -> bool:
    return names.isdisjoint(map(name_of_player, players))


def standing_of(name: str, role: str, total: Tally, correction: float = 0) -> Standing:
    """Not yet ranked."""
    plain = total.mean
    mean = None if plain is None else plain + correction
    low, high = interval(mean, total.margin)
    return Standing(
        rank=0,
        name=name,
        mean=mean,
        plain_mean=plain,
        low=low,
        high=high,
        matches=total.matches,
        deals=total.deals,
        forfeits=total.forfeits,
        faults=total.faults,
        deal_rate=total.deals / total.matches if total.matches else None,
        role=role,
        correction=correction,
    )
