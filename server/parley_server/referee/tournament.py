"""One tournament in play: hearing its bots, dealing its matches, and handing over what must be stored."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice

from msgspec import Struct

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.messages import Answer, Error, Finished, Joined, RefereeMessage
from parley_protocol.names import is_house
from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import Settings, Summary
from parley_server.referee.audit import (
    StateOwner,
    admitted_since,
    disqualified_after,
    has_happened,
    since_start,
)
from parley_server.referee.entrants import Credentials, Entrants
from parley_server.referee.hosted import HostedEntries
from parley_server.referee.matches.live import LiveMatches
from parley_server.referee.matches.log import Deal, JournalLine, MatchKey, MatchLog, Play, Stop, Ticket
from parley_server.referee.matches.match import Match
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.scheduling.presence import Availability, BotPresence, Presence
from parley_server.referee.scheduling.rounds import Rounds
from parley_server.referee.scheduling.schedule import Loans, Schedule, Slot
from parley_server.referee.scheduling.stages import Stages
from parley_server.referee.standings.migrations import scoreboard_as_started
from parley_server.referee.standings.timeline import sample
from parley_server.referee.storage.recovery import recover
from parley_server.referee.storage.snapshots import Saved, StoredTournament, Write, Writer

logger = logging.getLogger(__name__)

_WALKOVERS_PER_TICK = 500
# The most that a restart of the server gives back to a timed round.
_SECONDS_BETWEEN_SAVES = 10

HasTime = Callable[[], bool]
"""Asked after each deal, since one can be slow. Once it says no, the rest wait for the next call."""


def always() -> bool:
    return True


class Effects(Struct):
    """Mail may go out only once every write of the same flush is stored."""

    tournament: str
    write: Write | None
    mail: Mapping[str, Sequence[RefereeMessage]]
    journal: Sequence[JournalLine] = ()
    """The deals, moves and stops that the write covers."""


class Tournament:
    """Outside the referee, change it only by `controls`, its methods, and those of its parts."""

    def __init__(self, saved: Saved, plugins: Plugins, presence: BotPresence) -> None:
        snapshot, journal = saved.decode()
        self.state = state = snapshot.state
        self.rulebook = rulebook = Rulebook(state, plugins)
        self.presence = presence
        self.timeline = snapshot.timeline
        self.played = snapshot.played
        self.recent: deque[Match] = deque(maxlen=8)
        self.scoreboard = scoreboard_as_started(state, rulebook, snapshot.cells)
        lacking = self.scoreboard.lacking if rulebook.format.endless and not state.is_ending else None
        self.schedule = Schedule(
            snapshot.slots, lacking, state.settings.blind, rulebook.order_rng(self.played)
        )
        self.awaits_end = False
        """All is played, but a disqualification could not be undone after the end, so that is the host's."""
        self.owner = owner = StateOwner(state, lambda: presence.wall)
        self.stages = Stages(owner, rulebook, self.schedule, self.scoreboard)
        self.availability = Availability(state, presence, rulebook.format.endless)
        self.entrants = Entrants(owner, rulebook, self._pair_newcomer)
        self.hosted = HostedEntries(owner, rulebook, self.schedule, self.entrants)
        self.matches = LiveMatches(state, rulebook, presence, self.availability, self._archive)
        # Until it is taken up.
        self.matches.pause()
        self.rounds = Rounds(owner, rulebook, self.schedule, self.matches, snapshot.round_seconds)
        self.loans = Loans(self.schedule)
        self._writer, self._saved_at = Writer(saved, state), self.matches.now
        self._played_before: Mapping[MatchKey, Sequence[Play]] = {}
        for _, entry in journal:
            if isinstance(entry, Deal):
                self.schedule.count_deal(entry.stage, entry.lineup)
        ended, self._recovered, changed = recover(rulebook, snapshot.live, journal, saved.results)
        self.scored_otherwise = changed
        """The latest match found whose stored result is not what the game now makes of it."""
        for match in ended:
            self._count(match.log)
        self.recent += ended
        self.awake = presence.now, self.played
        """When play last began or came back to life, and how many matches were over by then."""

    def take_up(self) -> None:
        """Go on with the matches that were in play. Before this, it has changed nothing that others share."""
        state, changed = self.state, self.scored_otherwise
        if changed and state.status != "finished" and not has_happened(state.audit, "game changed", changed):
            # Playing on would mix two ways of scoring, so that takes the host's word, once.
            self.owner.record("game changed", changed)
            if state.status == "running":
                self.owner.record("pause", reason="the game scores its matches differently now")
        if state.status != "paused":
            self.matches.resume()
        while self._recovered:
            self.matches.reopen(self._recovered.pop(0))
        self._wake()

    @property
    def settings(self) -> Settings:
        return self.state.settings

    @property
    def summary(self) -> Summary:
        return self.state.summary(self.played, self.schedule.scheduled)

    # What a local run does

    def carry_on_from(self, played: Mapping[MatchKey, Sequence[Play]]) -> None:
        """Moves that were made in an earlier run of this tournament. Each match takes its own when dealt."""
        self._played_before = played

    def take_in(self, log: MatchLog) -> None:
        """Count a match that was lent. Its result is taken on trust, which saves playing it again."""
        self.loans.out.remove(log.number)
        self._count(log)
        self._writer.archive(log, self.played)
        self.matches.journal += [(log.number, log.deal), *((log.number, play) for play in log.plays)]

    # What bots do

    def join(self, name: str, role: str | None, credentials: Credentials, waits: bool = False) -> None:
        """The answer goes by mail, so that it comes before the first turn. If late, one that `waits` may."""
        self.availability.heard_from(name)
        if self.state.status != "finished":
            self.entrants.enter(name, role, credentials, waits)
            self.matches.tell(name, Joined(self.settings.id))
        elif waits and self.entrants.could_be_admitted(name, credentials.invited):
            raise Refusal("not_admitted", f"{self.settings.id} is over; its host can still admit {name}")
        else:
            self._announce_end([name])

    def remind_of_end(self, name: str) -> None:
        """Repeat `finished` for a bot that may have missed it."""
        if self.state.status == "finished" and name in self.state.entrants:
            self._announce_end([name])

    def answer(self, connection: str, answers: Iterable[Answer]) -> None:
        name = self.availability.name_on(connection)
        if self.state.connection_of(name) != connection:
            reason = f"the host plays your entry in {self.settings.id}"
            for answer in answers:
                self.matches.tell(name, Error("stale_turn", reason, answer.match, answer.turn))
        else:
            self.availability.heard_from(name)
            for answer in answers:
                self.matches.answer(name, answer)

    def before_presence_changes(self, bot: Presence) -> None:
        name = self.availability.name_on(bot.name)
        if self.state.connection_of(name) != bot.name:
            # The author of a hosted entry has come or gone.
            return
        if bot.max_matches and self.settings.id not in bot.barred:
            if name in self.state.entrants and not self.availability.anyone_here():
                self._wake()
            self.availability.heard_from(name)
            self.matches.resend(name)
        elif self.availability.is_here(name):
            self.availability.start_waiting_for(name)

    # What the referee does

    def tick(self, has_time: HasTime) -> None:
        self.rounds.tick()
        if self.rounds.seconds_left and self.matches.now - self._saved_at >= _SECONDS_BETWEEN_SAVES:
            self._writer.ask_for_snapshot()
        self.matches.tick()
        # Absentees forfeit only when nothing else is left to play, which gives them longest to return.
        if self.state.status == "running" and not self.matches.live and not self.schedule.is_endless:
            self.availability.stop_waiting_for_room(self.schedule.players, self.awake[0])
            for slot, absent in islice(self._walkovers(), _WALKOVERS_PER_TICK):
                if not (match := self._deal(slot)):
                    break
                self.matches.walk_over(match, absent)
                if not has_time():
                    break

    def advance(self, has_time: HasTime) -> None:
        """Deal what can be dealt, and move on if the stage is over."""
        self.close_if_due()
        self.hosted.promote_ready(self.availability.is_playing)
        while self.state.status == "running":
            has_room = len(self.matches.live) < self.settings.concurrency
            if self._is_over_quota():
                self._stop_practice()
            elif has_room and (ticket := self.loans.next_returned(self.availability.has_room)):
                if match := self._match_of(ticket):
                    self.matches.open(match, self._played_before.get(ticket.key, ()))
            elif has_room and (slot := self._next_slot()):
                if match := self._deal(slot):
                    self.matches.open(match, self._played_before.get(match.deal.key, ()))
                if not has_time():
                    return
            elif (
                self.played < self.schedule.scheduled
                or self.schedule.is_endless
                or self.settings.hold_open
                or self.awaits_end
            ):
                return
            else:
                self._move_on()

    def run(self) -> None:
        """Start the clocks, once the state says that it is running."""
        self._wake()
        self.matches.resume()

    def pause(self, reason: str) -> None:
        self.matches.pause()
        self.owner.record("pause", reason=reason)

    def close_if_due(self) -> None:
        if not self.settings.closes_at or self.state.is_ending or self.state.status == "finished":
            return
        if self.presence.wall >= (self.settings.closing_time or 0):
            self.owner.record("close", reason="its time was up")
            self.schedule.close()
            if self.state.status == "open":
                self.finish()

    def finish(self, reason: str = "") -> None:
        for match in list(self.matches.live.values()):
            self.matches.stop(match, Stop("void", "the tournament was ended early", cause="ended early"))
        self.schedule.cancel(lambda lineup: True)
        self.owner.record("finish", reason=reason)
        self.awaits_end = False
        self._announce_end(self.state.entrants)

    def restart_clocks(self) -> None:
        """Send each owed turn again with its whole time, since its move may have been lost."""
        self.matches.abandon()
        for match in list(self.matches.live.values()):
            self.matches.reopen(match)
        self._wake()

    def flush(self) -> Effects | None:
        write, journal = None, self.matches.take_journal()
        if self._writer.needs_snapshot or journal:
            write = self._writer.write(self.summary, journal, self._snapshot)
        if not (write or self.matches.mail):
            return None
        return Effects(self.settings.id, write, self.matches.take_mail(), journal)

    def _next_slot(self) -> Slot | None:
        slot = self.schedule.next_playable(self.availability.has_room)
        if slot or not self.schedule.is_endless:
            return slot
        # A few slow bots fall behind, and hold nobody else up.
        may_move_on = (
            4 * len(self.matches.live) < len(self.state.entrants) and self.availability.most_are_idle()
        )
        return self.schedule.first_of_next_lap(self.availability.has_room) if may_move_on else None

    def _move_on(self) -> None:
        """All that was planned is played. Plan more, or finish."""
        try:
            if self.stages.pair_again(self.played):
                return
            if self.stages.draw_final(self.played):
                self._wake()
                return
        except Exception as error:
            self._halt("the format could not pair the entrants", error)
            return
        self.awaits_end = self._end_would_be_for_good()
        if not self.awaits_end:
            self.finish()

    def _end_would_be_for_good(self) -> bool:
        """Neither a ladder nor a published scenario is reopened for an entrant who is reinstated."""
        state = self.state
        if self.rulebook.format.endless:
            return not set(state.finalists).isdisjoint(state.disqualified)
        return state.repeats_scenarios and bool(disqualified_after(since_start(state.audit)))

    def _wake(self) -> None:
        self.awake = self.presence.now, self.played

    def _is_over_quota(self) -> bool:
        is_full = self.state.kind == "practice" and self._writer.archived_bytes > limits.PRACTICE_BYTES
        return is_full and self.played < self.schedule.scheduled

    def _stop_practice(self) -> None:
        reason = (
            f"this practice ends after {self.played:,} matches, which fill the "
            f"{limits.PRACTICE_BYTES >> 20} MiB that it may store; write shorter notes or play fewer"
        )
        for name in self.state.entrants:
            if not is_house(name):
                self.matches.tell(name, Error("too_large", reason))
        self.finish(reason)

    def _announce_end(self, names: Iterable[str]) -> None:
        standings = self.scoreboard.standings()
        for name in names:
            is_outsider = self.state.is_private and not self.state.is_student(name)
            self.matches.tell(name, Finished(self.settings.id, [] if is_outsider else standings))

    def _pair_newcomer(self, name: str) -> None:
        self.availability.start_waiting_for(name)
        if self.state.rounds:
            self.rounds.seat_newcomer(name)
        else:
            if not self.state.is_ending:
                self.stages.plan_main(self.played, newcomer=name)
            self.stages.plan_final(self.played, self.state.finalists)

    def _halt(self, what: str, error: Exception) -> None:
        logger.error("%s is paused: %s", self.settings.id, what, exc_info=error)
        self.pause(f"{what}: {type(error).__name__}")

    def _walkovers(self) -> Iterator[tuple[Slot, Sequence[str]]]:
        """Each match that absentees forfeit, with those absentees. Deal each before asking for the next."""
        gone = self.availability.long_gone(self.schedule.players, self.awake[0])
        # Whoever left after the end did so in good faith, and a latecomer can't play them until they return.
        reopened = gone and self.state.secrets_published
        if reopened:
            latecomers = admitted_since(self.state.audit, "finish") or set()
            gone = [name for name in gone if name in latecomers]
        for name in gone:
            for slot in self.schedule.undealt(name):
                if not reopened or all(
                    each in gone or self.availability.is_here(each) for each in slot.lineup
                ):
                    while slot.dealt < slot.wanted:
                        yield slot, gone

    def _deal(self, slot: Slot) -> Match | None:
        if match := self._match_of(Ticket(self.schedule.dealt, slot.stage, slot.lineup, slot.dealt)):
            self.schedule.count_deal(slot.stage, slot.lineup)
        return match

    def _match_of(self, ticket: Ticket) -> Match | None:
        try:
            return Match.dealt(self.rulebook, ticket, self.presence.wall)
        except Exception as error:
            self._halt("the game could not deal a match", error)
            return None

    def _count(self, log: MatchLog) -> None:
        self.played += 1
        self.scoreboard.add(log)
        sample(self.timeline, self.played, self.state.entrants, self.scoreboard.main_mean)

    def _archive(self, match: Match) -> None:
        self.recent.append(match)
        self._count(match.log)
        self._writer.archive(match.log, self.played)

    def _snapshot(self) -> StoredTournament:
        self._saved_at = self.matches.now
        return StoredTournament(
            self.state,
            slots=list(self.schedule.slots.values()),
            cells=self.scoreboard.stored_cells(),
            live=[match.log for match in self.matches.live.values()],
            timeline=self.timeline,
            round_seconds=self.rounds.seconds_used,
            played=self.played,
        )
