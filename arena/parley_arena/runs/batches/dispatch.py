"""Lending one game's matches out in batches, and taking their logs in."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from math import comb

import msgspec

from parley_arena.entrants.entrant import Entrant, with_traits
from parley_arena.entrants.loader import ProcessOptions
from parley_arena.entrants.sandbox.in_child import InChild
from parley_arena.entrants.specs import Spec
from parley_arena.runs.batches.messages import Batch, Report, setup_of
from parley_arena.runs.batches.pools import ExecutorPool, LocalPool
from parley_arena.runs.batches.referee import BatchReferee, most_processes
from parley_arena.runs.field import Field
from parley_arena.runs.local_referee import AfterStep, LocalReferee
from parley_protocol.errors import Refusal
from parley_sdk import StopPlaying
from parley_server.referee.matches.log import MatchKey, Play, Ticket
from parley_server.referee.state import TournamentState
from parley_server.referee.tournament import Tournament

_LOOK_SECONDS = 0.1
# About what a process takes to start, so with less work it would not pay.
_SECONDS_OF_WORK_FOR_A_PROCESS = 1.0
# Until a match has been timed.
_MATCHES_FOR_A_PROCESS = 100
_SECONDS_THAT_MAY_BE_LOST = 1.0


def _can_be_batched(entrant: Entrant) -> bool:
    """Handed-in entries keep their sandboxes, and models their limits. For a file, loading it will tell."""
    if isinstance(entrant.bot, InChild):
        return not (entrant.origin.is_handed_in or Spec.parse(entrant.origin.spec or "").needs_a_process)
    return entrant.is_sync


class Dispatcher:
    """It leaves to the run's own referee each match that goes wrong, and all the rest if that saves time."""

    def __init__(
        self,
        field: Field,
        state: TournamentState,
        options: ProcessOptions,
        is_command: bool,
        warn: Callable[[str], None],
    ) -> None:
        self._field = field
        self._state = state
        self._options = options
        self._is_command = is_command
        self._warn = warn
        self._here = LocalPool(options.jobs or 1)
        self._pool = ExecutorPool(options.executor, options.jobs) if options.executor else self._here
        self._has_children = any(isinstance(each.bot, InChild) for each in field.entrants)
        self._out: dict[Future[bytes], list[Ticket]] = {}
        self._most_processes = self._played = self._size = 0
        self._busy_seconds = self._lost_seconds = self._heard_at = 0.0
        self._is_pool_ready = self._has_warned = self._has_had_trouble = False

    def close(self) -> None:
        """Batches that are still out are given up."""
        for each in self._out:
            each.cancel()
        self._here.close()

    async def load(self, is_watched: bool) -> bool:
        """Whether the field can play in batches. If so, its entrants get their traits."""
        field, executor = self._field, self._options.executor
        # Pages need the moves as they are made.
        if is_watched or self._options.python or not all(map(_can_be_batched, field.all_bots)):
            if executor:
                raise Refusal(
                    "bad_setting",
                    "workers play only sync bots in Python. Prompts, handed-in entries, JavaScript, "
                    "--python and --watch need this machine",
                )
            return False
        self._describe()
        if not (executor or self._has_children):
            self._most_processes = most_processes(field.entrants)
            return True
        matches = field.settings.matches_per_pair * max(1, comb(len(field.entrants), 2))
        if executor:
            self._out[self._pool.submit(self._empty_batch)] = []
        else:
            self._grow(max(1, matches // _MATCHES_FOR_A_PROCESS))
        while not (done := await self._wait()):
            pass
        del self._out[done[0]]
        report = self._report_of(done[0])
        self._most_processes = report.most_processes
        if executor and not report.most_processes:
            cause = report.trouble or "an entrant is async, or its max_matches is not 1 or more"
            raise Refusal("unavailable", f"the workers can't play this run: {cause}")
        if executor and report.most_processes == 1:
            self._warn("A bot's max_matches is 1, so one copy of it plays the whole run, on this machine.")
            self._options, self._pool = replace(self._options, executor=None), self._here
            self._is_pool_ready = False
            return await self.load(is_watched)
        if not report.most_processes:
            self.close()
            return False
        field.entrants = [
            with_traits(each, report.traits[each.name], field.rulebook) for each in field.entrants
        ]
        return True

    async def play(
        self, local: LocalReferee, played_before: Mapping[MatchKey, Sequence[Play]], after_step: AfterStep
    ) -> None:
        """Until no batch is left to play. Raises whatever a bot stops play with."""
        # A comparison may have gained its opponent.
        self._describe()
        self._played_before, self._heard_at, tournament = played_before, time.monotonic(), local.tournament
        here = BatchReferee(self._state, self._field.entrants, self._is_command, self._options.raise_errors)
        try:
            await after_step(tournament, local.step())
            while local.is_on():
                self._grow_to_the_work(tournament)
                if not self._is_pool_ready and (tickets := self._lend(tournament)):
                    self._play_here(here, tickets, tournament)
                    done = [each for each in self._out if each.done()]
                elif self._send_batches(tournament):
                    done = await self._wait()
                else:
                    break
                for each in done:
                    self._take_in(self._report_of(each), self._out.pop(each), tournament)
                await after_step(tournament, local.step())
        finally:
            here.close()
            self.close()
            await after_step(tournament, local.step())

    def _describe(self) -> None:
        """With one job, a bot need not be one that can be copied."""
        options = self._options
        if options.executor or (options.jobs or 1) > 1 or self._has_children:
            self._setup = setup_of(self._state, self._field.entrants, options, self._is_command)
            self._empty_batch = msgspec.json.encode(Batch(self._setup))

    @property
    def _seconds_a_match(self) -> float:
        """A match that is taking long counts before it is over."""
        return (self._busy_seconds + time.monotonic() - self._heard_at) / (self._played + 1)

    @property
    def _is_losing_time(self) -> bool:
        return self._lost_seconds > self._busy_seconds + _SECONDS_THAT_MAY_BE_LOST

    @property
    def only_waits(self) -> bool:
        """So the rest may be played many at once. A crash or a hang would cost turns in all of those."""
        return self._is_losing_time and not self._has_had_trouble

    def _grow(self, processes: int) -> None:
        self._out |= {each: [] for each in self._here.grow(processes, self._empty_batch)}

    def _grow_to_the_work(self, tournament: Tournament) -> None:
        left = tournament.schedule.scheduled - tournament.schedule.dealt
        worth = int(left * self._seconds_a_match / _SECONDS_OF_WORK_FOR_A_PROCESS)
        processes = min(worth, left + 1, self._most_processes, self._options.jobs or 1)
        if processes > 1 and self._pool is self._here and not self._is_losing_time:
            self._grow(processes)

    def _lend(self, tournament: Tournament) -> list[Ticket]:
        """A batch is at most twice the last that came back, since the next lineups may be slower."""
        size = min(2 * self._size, int(self._pool.batch_seconds / (self._seconds_a_match or 1)))
        return [] if self._is_losing_time else tournament.loans.lend(max(1, size))

    def _send_batches(self, tournament: Tournament) -> bool:
        """Says whether there is any to wait for."""
        out = sum(map(bool, self._out.values()))
        for _ in range(min(self._pool.size - len(self._out), self._most_processes - out)):
            if not (tickets := self._lend(tournament)):
                break
            matches = [(each, list(self._played_before.get(each.key, ()))) for each in tickets]
            self._out[self._pool.submit(msgspec.json.encode(Batch(self._setup, matches)))] = tickets
        if self._is_losing_time:
            for each in self._out:
                each.cancel()
        return any(self._out.values())

    def _play_here(self, referee: BatchReferee, tickets: list[Ticket], tournament: Tournament) -> None:
        report, began = Report(), time.monotonic()
        try:
            for ticket in tickets:
                report.logs += filter(None, [referee.play(ticket, self._played_before.get(ticket.key, ()))])
        finally:
            report.busy_seconds = time.monotonic() - began
            self._take_in(report, tickets, tournament)

    async def _wait(self) -> list[Future[bytes]]:
        wait(self._out, _LOOK_SECONDS, FIRST_COMPLETED)
        if self._is_command:
            # Lets Ctrl-C in.
            await asyncio.sleep(0)
        return [each for each in self._out if each.done()]

    def _report_of(self, sent: Future[bytes]) -> Report:
        if sent.cancelled() or sent.exception():
            trouble = None if sent.cancelled() else repr(sent.exception())
            return Report(lost_seconds=self._pool.batch_seconds, trouble=trouble)
        report = msgspec.json.decode(sent.result(), type=Report)
        if report.refusal:
            raise Refusal(*report.refusal)
        self._is_pool_ready |= bool(report.most_processes)
        return report

    def _take_in(self, report: Report, tickets: Sequence[Ticket], tournament: Tournament) -> None:
        for log in report.logs:
            tournament.take_in(log)
        played = {log.number for log in report.logs}
        tournament.loans.give_back(each for each in tickets if each.number not in played)
        if tickets:
            self._size, self._heard_at = len(played), time.monotonic()
        self._played += len(played)
        self._busy_seconds += report.busy_seconds
        self._lost_seconds += report.lost_seconds
        self._has_had_trouble |= bool(report.trouble)
        if report.stopped is not None:
            raise StopPlaying(report.stopped)
        if self._options.executor and (report.trouble or self._is_losing_time) and not self._has_warned:
            self._has_warned = True
            cause = report.trouble or "the bots mostly wait"
            self._warn(f"Some matches are played on this machine instead of the workers: {cause}")
