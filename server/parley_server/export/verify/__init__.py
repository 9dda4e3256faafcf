"""Checking an export offline, a line at a time. Memory grows with the lineups, never with the matches."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import BinaryIO

from msgspec.structs import replace

from parley_protocol.errors import Refusal
from parley_protocol.names import match_id, parse_match_id
from parley_protocol.plugins import Plugins
from parley_protocol.records import MatchRecord
from parley_server.export.lines import (
    UNREADABLE,
    Header,
    MatchLine,
    checksum,
    decode_match,
    read_export,
    state_of,
)
from parley_server.export.verify.replay import Mismatch, check_record, check_scenario, replay, require_same
from parley_server.export.verify.schedule import Numbers, Pairing, PairsByResults, Plan
from parley_server.export.verify.standings import Recount
from parley_server.referee.audit import disqualified_after, has_happened, voided_after
from parley_server.referee.matches.log import VOIDED_BY_HOST, Stop
from parley_server.referee.matches.recorder import Recorder
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.standings.migrations import owed_again
from parley_server.referee.standings.scoreboard import MAIN
from parley_server.referee.state import hash_secret

_MOST_PROBLEMS = 100


@dataclass
class Report:
    header: Header
    matches: int = 0
    problems: list[str] = field(default_factory=list)
    """The first hundred or so. Each starts with the match that it is about, if there is one."""
    unchecked: list[str] = field(default_factory=list)
    """What this file can't show, and why."""


def verify_export(file: BinaryIO, source: str, plugins: Plugins, published_hash: str | None = None) -> Report:
    """Raises `Refusal` if the file is no export, or needs a plugin that isn't installed."""
    try:
        header, header_was_edited, lines = read_export(file, source)
        verifier = _Verifier(header, plugins)
    except ValueError as error:
        raise Refusal("bad_message", str(error)) from None
    verifier.check_secret(published_hash)
    for number, line in lines:
        if len(verifier.report.problems) >= _MOST_PROBLEMS:
            verifier.report.unchecked.append(f"line {number} and beyond: there are too many problems")
            return verifier.report
        verifier.check_line(number, line)
    if header.entrant is None:
        verifier.check_whole()
    else:
        verifier.check_row_of(header.entrant)
    # Any other problem says more precisely what was changed.
    if header_was_edited and not verifier.report.problems:
        verifier.report.problems.append(
            "the first line: its checksum fails, so a setting, a total or the audit log was edited"
        )
    return verifier.report


class _Verifier:
    def __init__(self, header: Header, plugins: Plugins) -> None:
        self.report = Report(header)
        self._header, self._info = header, header.tournament
        self._state = state_of(header)
        self._rulebook = Rulebook(self._state, plugins)
        # Without the host's later voids, which are checked against the audit log instead.
        self._as_played = Recorder(self._state, self._rulebook, with_reasons=True, is_local=bool(header.run))
        self._voids = voided_after(header.audit)
        self._recount = Recount(self._state, self._rulebook)
        self._dealt = self._info.played + len(header.in_play)
        self._numbers = Numbers()
        self._repeats: defaultdict[Pairing, Numbers] = defaultdict(Numbers)
        self._interrupted = Counter[Pairing]()
        self._is_whole = header.entrant is None
        self._is_over = self._info.status == "finished"
        # A running tournament keeps a fixed scenario to itself, and the moves with it.
        self._can_replay = self._is_over or not header.fixed_scenario or header.run is not None
        self._ever_disqualified = {entry.subject for entry in header.audit if entry.action == "disqualify"}
        self._ever_replaced = {entry.subject for entry in header.audit if entry.action == "replace"}
        self._was_ended_early = has_happened(header.audit, "end")
        self._time_was_called = has_happened(header.audit, "call time")
        self._plan: Plan | None = None
        self._say_what_is_out_of_reach()
        if self._is_whole:
            with self._checking("the schedule"):
                self._make_plan(plugins)

    def check_secret(self, published_hash: str | None) -> None:
        problems, stated = self.report.problems, self._info.secret_hash
        if published_hash is not None and published_hash.strip().lower() != stated:
            problems.append(f"the secret's hash is {stated}, which is not the one that was published")
        if self._is_over and self._state.secret_hash != stated:
            problems.append("the secret does not match its hash")
        for later in self._info.later_secrets:
            if self._is_over and hash_secret(later.secret or "") != later.secret_hash:
                problems.append(f"the secret of the matches from {later.first_match} does not match its hash")
        renewals = sum(entry.action in ("reopen", "restore") for entry in self._header.audit)
        if self._is_whole and len(self._info.later_secrets) > renewals:
            problems.append("the secret was replaced, and the audit log gives no cause")

    def check_line(self, line_number: int, text: bytes) -> None:
        try:
            line = decode_match(text)
        except UNREADABLE as error:
            self.report.problems.append(f"line {line_number}: it is damaged: {error}")
            return
        self.report.matches += 1
        with self._checking(line.id[:80]):
            number = self._place(line)
            if self._can_replay:
                self._replay(line, number)
            if line.checksum != checksum(line):
                raise Mismatch("its checksum fails, so a timing, a move or a result was edited")

    def check_row_of(self, entrant: str) -> None:
        if self._can_replay and not self.report.problems:
            with self._checking(f"a match of {entrant}'s is missing, or the standings are wrong"):
                self._recount.check_row_of(entrant, self._info.standings)

    def check_whole(self) -> None:
        problems = self.report.problems
        missing = (n for n in self._numbers.missing_below(self._dealt) if n not in self._header.in_play)
        problems += [f"{match_id(self._info.id, n)}: it is missing" for n in islice(missing, _MOST_PROBLEMS)]
        if problems:
            self.report.unchecked.append("the standings and the schedule: they rest on the faulty matches")
            return
        with self._checking("the schedule"):
            self._check_none_is_extra()
            self._check_nothing_is_owed()
        with self._checking("the results"):
            require_same(self._info.disqualified, disqualified_after(self._header.audit), "disqualified")
            require_same(sorted(self._info.entrants), sorted(self._header.roles), "entrants")
            promoted = Counter(entry.subject for entry in self._header.audit if entry.action == "new version")
            for name, played in self._header.versions.items():
                if sum(each.first_match > 0 for each in played) > promoted[name]:
                    raise Mismatch(f"{name} has a version that the audit log lacks")
            if self._can_replay:
                self._recount.check_standings(self._info.standings)
                self._recount.check_finalists()

    @contextmanager
    def _checking(self, subject: str) -> Iterator[None]:
        try:
            yield
        except Mismatch as mismatch:
            self.report.problems.append(f"{subject}: {mismatch}")
        except Exception as error:
            # A game may assume that its input came from the referee, and this may not have.
            self.report.problems.append(f"{subject}: it can't be recomputed: {type(error).__name__}: {error}")

    def _say_what_is_out_of_reach(self) -> None:
        unchecked = self.report.unchecked
        if not self._is_over:
            unchecked.append("that the scenarios come from the secret: it is published only at the end")
            unchecked.append("that the schedule is complete: the tournament is not over")
        if not self._can_replay:
            unchecked.append("the moves, scores and standings: the fixed scenario is hidden until the end")
        if not self._is_whole:
            unchecked.append(f"the ranks and the schedule: only {self._header.entrant}'s matches are here")

    def _make_plan(self, plugins: Plugins) -> None:
        if self._rulebook.format.in_rounds and not self._is_over:
            self.report.unchecked.append("who was paired with whom: that comes from the secret too")
            return
        try:
            self._plan = Plan(self._state, self._info, plugins)
        except PairsByResults:
            self.report.unchecked.append(f"who was paired with whom: {self._info.format} pairs by results")

    def _place(self, line: MatchLine) -> int:
        """Find the match's place in the schedule, and return its number."""
        tournament, number = parse_match_id(line.id)
        if tournament != self._info.id or number >= self._dealt or number in self._header.in_play:
            raise Mismatch(f"it was added: {self._info.id} finished no such match")
        if number in self._numbers:
            raise Mismatch("it appears twice")
        self._numbers.add(number)
        require_same(sorted(line.seats), sorted(self._rulebook.seats), "seats")
        pairing = line.stage, tuple(line.seats[seat] for seat in self._rulebook.seats)
        if line.repeat in self._repeats[pairing]:
            raise Mismatch(f"it was added: {_spell(pairing)} had already played repeat {line.repeat}")
        self._repeats[pairing].add(line.repeat)
        # It is dealt again if the entrant is reinstated.
        if line.interruption and line.interruption.cause == "disqualified" and line.id not in self._voids:
            self._interrupted[pairing] += 1
        if self._plan:
            allowed = self._plan.allowed[pairing]
            # How many more a reinstatement allows is known only once every line has been read.
            is_open_ended = self._is_endless(pairing) or not self._ever_disqualified.isdisjoint(pairing[1])
            if not (0 <= line.repeat < allowed or (allowed and is_open_ended)):
                raise Mismatch(f"it was added: the schedule gives {_spell(pairing)} {allowed} matches")
        return number

    def _is_endless(self, pairing: Pairing) -> bool:
        return self._rulebook.format.endless and pairing[0] == MAIN

    def _replay(self, line: MatchLine, number: int) -> None:
        match = replay(self._rulebook, line, number)
        if self._is_over:
            check_scenario(self._rulebook, match)
        played = expected = self._as_played.of_match(match)
        if match.stopped and self._is_whole:
            self._check_stop_had_cause(played, match.stopped)
        if played.ending != "void" and line.id in self._voids:
            reason = self._voids[line.id] or VOIDED_BY_HOST
            expected = replace(played, ending="void", scores=dict.fromkeys(played.seats), reason=reason)
        check_record(line, expected)
        self._recount.add(match, voided=line.id in self._voids)

    def _check_stop_had_cause(self, record: MatchRecord, stop: Stop) -> None:
        if stop.ending == "no_deal" and not self._time_was_called:
            raise Mismatch("it was cut short with no deal, and the audit log gives no cause")
        by_the_host = (
            record.id in self._voids
            or self._was_ended_early
            or not self._ever_disqualified.isdisjoint(record.seats.values())
            or (stop.cause == "replaced" and not self._ever_replaced.isdisjoint(record.seats.values()))
        )
        if stop.ending == "void" and not by_the_host:
            if stop.cause != "game failed":
                raise Mismatch("it is void, and the audit log gives no cause")
            if len(self.report.unchecked) < _MOST_PROBLEMS:
                self.report.unchecked.append(f"that {record.id} had to be void: {record.reason}")

    def _check_none_is_extra(self) -> None:
        if self._plan:
            for pairing, repeats in self._repeats.items():
                allowed = self._plan.allowed[pairing]
                if len(repeats) - self._interrupted[pairing] > allowed and not self._is_endless(pairing):
                    raise Mismatch(f"a match was added: it gives {_spell(pairing)} {allowed} matches")

    def _check_nothing_is_owed(self) -> None:
        if not self._is_over:
            return
        require_same(self._header.in_play, [], "in_play")
        for pairing, repeats in self._repeats.items():
            if repeats.has_gaps:
                raise Mismatch(f"{_spell(pairing)} lacks repeat {next(repeats.missing_below(self._dealt))}")
        if self._plan:
            for pairing, owed in self._plan.owed.items():
                played = len(self._repeats[pairing]) - owed_again(self._interrupted[pairing], self._state)
                if played < owed and not self._is_endless(pairing):
                    raise Mismatch(f"{_spell(pairing)} played {played} of its {owed} matches")


def _spell(pairing: Pairing) -> str:
    stage, lineup = pairing
    return " v ".join(lineup) + (" in the final" if stage else "")
