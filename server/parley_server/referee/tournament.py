"""One tournament: its course from entry to the end, and every change that may be made to it."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice

from msgspec import Struct

from parley_protocol import limits
from parley_protocol.errors import Refusal
from parley_protocol.messages import Answer, Error, Finished, Joined, RefereeMessage
from parley_protocol.names import is_house, match_id
from parley_protocol.plugins import Plugins
from parley_protocol.tournaments import AuditAction, Settings, Status, Summary
from parley_server.referee.audit import admitted_since, disqualified_in_play
from parley_server.referee.creation import check_closing
from parley_server.referee.entrants import Credentials, Entrants
from parley_server.referee.hosted import HostedEntries
from parley_server.referee.matches.live import LiveMatches
from parley_server.referee.matches.log import (
    VOIDED_BY_HOST,
    JournalLine,
    MatchKey,
    MatchLog,
    Play,
    Stop,
    Ticket,
)
from parley_server.referee.matches.match import Match
from parley_server.referee.owner import StateOwner
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.scheduling.availability import Availability
from parley_server.referee.scheduling.loans import Loans
from parley_server.referee.scheduling.presence import BotPresence, Scope
from parley_server.referee.scheduling.rounds import RoundClock, Rounds
from parley_server.referee.scheduling.schedule import Schedule, Slot
from parley_server.referee.scheduling.stages import Stages
from parley_server.referee.standings.scoreboard import Scoreboard
from parley_server.referee.standings.timeline import sample
from parley_server.referee.storage.recovery import recover
from parley_server.referee.storage.snapshots import Saved, StoredTournament, Write, Writer

logger = logging.getLogger(__name__)

_WALKOVERS_PER_TICK = 500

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
    """Others may change it only by its methods, `entrants`, `hosted`, `rounds` and `loans`.

    A method that refuses raises `Refusal` and has changed nothing.
    """

    def __init__(self, saved: Saved, plugins: Plugins, presence: BotPresence) -> None:
        snapshot, journal = saved.decode()
        self.state = state = snapshot.state
        self.rulebook = rulebook = Rulebook(state, plugins)
        self.presence = presence
        self.timeline = snapshot.timeline
        self.played = snapshot.played
        self.recent: deque[Match] = deque(maxlen=8)
        self.scoreboard = Scoreboard(state, rulebook, snapshot.cells)
        lacking = self.scoreboard.lacking if rulebook.format.endless and not state.is_ending else None
        self.schedule = Schedule(
            snapshot.slots, lacking, state.settings.blind, rulebook.order_rng(self.played)
        )
        self.awaits_end = False
        """All is played, but a disqualification could not be undone after the end, so that is the host's."""
        self._owner = owner = StateOwner(state, lambda: presence.wall)
        self.stages = Stages(owner, rulebook, self.schedule, self.scoreboard)
        self.availability = Availability(state, presence, rulebook.format.endless)
        self.entrants = Entrants(owner, rulebook, self._pair_newcomer)
        self.hosted = HostedEntries(owner, rulebook, self.schedule, self.entrants)
        self.matches = LiveMatches(state, rulebook, presence, self.availability, self._archive)
        clock = RoundClock(presence, snapshot.round_seconds)
        self.rounds = Rounds(owner, rulebook, self.schedule, self.matches, clock)
        self.loans = Loans(self.schedule)
        self._writer = Writer(saved, state)
        self._played_before: Mapping[MatchKey, Sequence[Play]] = {}
        recovered = recover(rulebook, snapshot.live, journal, saved.results)
        for deal in recovered.deals:
            self.schedule.count_deal(deal.stage, deal.lineup)
        for match in recovered.ended:
            self._count(match.log)
        self.recent += recovered.ended
        self.scored_otherwise = recovered.scored_otherwise
        """The latest match found whose stored result is not what the game now makes of it."""
        self._recovered_live = recovered.live
        self.awake = presence.now, self.played
        """When play last began or came back to life, and how many matches were over by then."""

    def take_up(self) -> None:
        """Go on with the matches that were in play. Before this, it has changed nothing that others share."""
        if self.scored_otherwise and self.state.status != "finished":
            self._note_changed_game(self.scored_otherwise)
        for match in self._recovered_live:
            self.matches.reopen(match)
        self._recovered_live = []
        self.rounds.clock.set_running(self.state.status == "running")
        self._wake()

    @property
    def settings(self) -> Settings:
        return self.state.settings

    @property
    def summary(self) -> Summary:
        return Summary(
            id=self.settings.id,
            title=self.settings.title,
            kind=self.state.kind,
            game=self.settings.game,
            format=self.settings.format,
            status=self.state.status,
            entrant_count=len(self.state.entrants),
            played=self.played,
            scheduled=self.schedule.scheduled,
            created_at=self.state.created_at,
            has_late_upload=self.state.status == "finished"
            and any(each.kind == "upload" and not each.trial for each in self.state.hosted.values()),
        )

    # The host's controls

    def note(self, action: AuditAction, subject: str, reason: str = "") -> None:
        """Add a line to the audit log, for something that the host did outside the referee."""
        self._owner.note(action, subject, reason)

    def carry_on_from(self, played: Mapping[MatchKey, Sequence[Play]]) -> None:
        """Moves that were made in an earlier run of this tournament. Each match takes its own when dealt."""
        self._played_before = played

    def take_in(self, log: MatchLog) -> None:
        """Count a match that was lent. Its result is taken on trust, which saves playing it again."""
        self.loans.out.remove(log.number)
        self._count(log)
        self._writer.archive(log, self.played)
        self.matches.journal += [(log.number, log.deal), *((log.number, play) for play in log.plays)]

    def start(self, revoked: Sequence[str] = ()) -> None:
        """The `revoked` are left out, until the host admits them."""
        self._require("start", "open")
        with self._owner.all_or_nothing():
            for name in filter(self.state.entrants.__contains__, revoked):
                self._owner.leave_out(name, "its token was revoked")
            if self.rulebook.format.in_rounds:
                self._owner.start(self.rounds.plan_first())
            else:
                self.stages.plan_main(self.played)
                self._owner.start(None)
        self._run()

    def pause(self, reason: str) -> None:
        self._require("pause", "running")
        self._pause(reason)

    def resume(self, reason: str) -> None:
        self._require("resume", "paused")
        self._owner.resume(reason)
        self._run()

    def end(self, reason: str, now: bool) -> None:
        """A ladder's matches in play are finished first, or a bot could stall its bad ones until the end."""
        self._require("end", "open", "running", "paused")
        state = self.state
        has_final = bool(self.settings.finalists) and state.status != "open"
        if self.awaits_end:
            self.finish(reason)
            return
        if now or not (self.rulebook.format.endless and (self.matches.live or has_final)):
            self._owner.end(reason)
            self.finish()
            return
        if not state.is_ending:
            (self._owner.close if has_final else self._owner.end)(reason)
            self.schedule.close()
        if state.status == "paused":
            self.resume("to finish the matches in play")

    def move_close(self, closes_at: str | None) -> None:
        if self.state.is_ending or self.state.status == "finished":
            raise Refusal("conflict", f"{self.settings.id} has closed already")
        check_closing(closes_at, self.rulebook, self.presence.wall)
        self._owner.move_close(closes_at)

    def publish(self) -> None:
        self._require("publish", "finished")
        if self.state.is_private:
            self._owner.publish()

    def admit(self, name: str, role: str | None, reason: str) -> None:
        """Enter a name, or reinstate one. After the end, play reopens if that adds matches."""
        if name in self.state.active_entrants:
            return
        scheduled_before = self.schedule.scheduled
        self.entrants.admit(name, role, reason)
        self.awaits_end = False
        self.scoreboard.recount()
        may_reopen = self.state.status == "finished" and self.entrants.takes_latecomers
        if may_reopen and (self.schedule.scheduled > scheduled_before or self._draw_final()):
            self._reopen(name)

    def disqualify(self, name: str, reason: str) -> None:
        name = self.entrants.disqualify(name, reason)
        partners = self.rounds.partners_of(name) if self.state.rounds else []
        self.schedule.cancel(lambda lineup: name in lineup)
        for match in list(self.matches.live.values()):
            if name in match.deal.lineup:
                self.schedule.count_interruption(match.deal.stage, match.deal.lineup)
                self.matches.stop(match, Stop("void", "an entrant was disqualified", cause="disqualified"))
        for partner in partners:
            self.rounds.seat_with_bot(partner)
        self.scoreboard.recount()

    def void(self, number: int, stored: MatchLog | None, reason: str) -> None:
        """`stored` is the match's log, if the store had it as finished."""
        identifier = match_id(self.settings.id, number)
        if number in self.matches.live:
            self.matches.stop(self.matches.live[number], Stop("void", VOIDED_BY_HOST, cause="voided"))
            self._owner.note("void", identifier, reason)
        elif number >= self.schedule.dealt:
            raise Refusal("not_found", f"there is no match {identifier!r}")
        elif stored is None:
            raise Refusal("conflict", f"{identifier} ended this very moment; void it again")
        elif stored.ending == "void" or number in self.state.voided:
            raise Refusal("conflict", f"{identifier} is already void")
        else:
            self.scoreboard.add(Match.replay(self.rulebook, stored), sign=-1)
            self._owner.void(identifier, number, reason)

    def unvoid(self, number: int, stored: MatchLog | None, reason: str) -> None:
        identifier = match_id(self.settings.id, number)
        if stored is None or number not in self.state.voided:
            raise Refusal(
                "conflict", f"{identifier} was not voided after its end, so it has no result to count"
            )
        self.scoreboard.add(Match.replay(self.rulebook, stored))
        self._owner.unvoid(identifier, number, reason)

    def note_restore(self) -> None:
        """The original may have played on after the backup, and published its scenarios and its secret."""
        if self.state.status != "finished":
            self._owner.note_restore(self.schedule.dealt)
            self._redraw_order()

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

    def before_presence_changes(self, connection: str, scope: Scope | None) -> None:
        """The connection is about to open with this scope, or to close."""
        name = self.availability.name_on(connection)
        if self.state.connection_of(name) != connection:
            # The author of a hosted entry has come or gone.
            return
        if scope and scope.covers(self.settings.id):
            if name in self.state.entrants and not self.availability.anyone_here():
                self._wake()
            self.availability.heard_from(name)
            self.matches.resend(name)
        elif self.availability.is_here(name):
            self.availability.start_waiting_for(name)

    # What the referee does

    def tick(self, has_time: HasTime) -> None:
        self.rounds.tick()
        if self.rounds.seconds_left and self.rounds.clock.is_due_to_be_saved:
            self._writer.ask_for_snapshot()
        self.matches.tick()
        # Absentees forfeit only when nothing else is left to play, which gives them longest to return.
        if self.state.status == "running" and not self.matches.live and not self.schedule.is_endless:
            self.availability.stop_waiting_for_room(self.schedule.players, self.awake[0])
            for slot, absent in islice(self._walkovers(), _WALKOVERS_PER_TICK):
                if not (match := self._deal(slot)):
                    break
                self.matches.walk_over(
                    match, tuple(seat for seat in match.seats if match.seats[seat] in absent)
                )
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
            elif not (self._pair_again() or self._draw_final()) and self.state.status == "running":
                self.awaits_end = self._end_would_be_for_good()
                if not self.awaits_end:
                    self.finish()

    def close_if_due(self) -> None:
        if not self.settings.closes_at or self.state.is_ending or self.state.status == "finished":
            return
        if self.presence.wall >= (self.settings.closing_time or 0):
            self._owner.close("its time was up")
            self.schedule.close()
            if self.state.status == "open":
                self.finish()

    def finish(self, reason: str = "") -> None:
        for match in list(self.matches.live.values()):
            self.matches.stop(match, Stop("void", "the tournament was ended early", cause="ended early"))
        self.schedule.cancel(lambda lineup: True)
        self._owner.finish(reason)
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

    def _end_would_be_for_good(self) -> bool:
        """Neither a ladder nor a published scenario is reopened for an entrant who is reinstated."""
        state = self.state
        if self.rulebook.format.endless:
            return not set(state.finalists).isdisjoint(state.disqualified)
        return state.repeats_scenarios and bool(disqualified_in_play(state.audit))

    def _require(self, verb: str, *allowed: Status) -> None:
        if self.state.status not in allowed:
            raise Refusal("conflict", f"can't {verb} {self.settings.id}: it is {self.state.status}")

    def _wake(self) -> None:
        self.awake = self.presence.now, self.played

    def _run(self) -> None:
        self._wake()
        self.rounds.clock.set_running(True)
        self.matches.resume()

    def _pause(self, reason: str) -> None:
        self.matches.pause()
        self.rounds.clock.set_running(False)
        self._owner.pause(reason)

    def _note_changed_game(self, match: str) -> None:
        """Playing on would mix two ways of scoring, so that takes the host's word, once."""
        if not any((entry.action, entry.subject) == ("game changed", match) for entry in self.state.audit):
            self._owner.note("game changed", match)
            if self.state.status == "running":
                self._pause("the game scores its matches differently now")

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

    def _reopen(self, name: str) -> None:
        self._owner.reopen(name, self.schedule.dealt)
        self._redraw_order()
        self._run()

    def _redraw_order(self) -> None:
        self.schedule.rng = self.rulebook.order_rng(self.played)

    def _announce_end(self, names: Iterable[str]) -> None:
        standings = self.scoreboard.standings()
        for name in names:
            is_outsider = self.state.is_private and name not in self.state.entrants
            self.matches.tell(name, Finished(self.settings.id, [] if is_outsider else standings))

    def _pair_newcomer(self, name: str) -> None:
        self.availability.start_waiting_for(name)
        if self.state.rounds:
            self.rounds.seat_newcomer(name)
        else:
            if not self.state.is_ending:
                self.stages.plan_main(self.played, newcomer=name)
            self.stages.plan_final(self.played, self.state.finalists)

    def _pair_again(self) -> bool:
        state = self.state
        added = not (state.finalists or state.rounds or state.is_ending) and self._try_to_plan(
            self.stages.plan_main
        )
        if added:
            self._owner.note("pair again")
        return added

    def _draw_final(self) -> bool:
        if self.state.status == "paused" or not self.stages.final_is_due:
            return False
        added = self._try_to_plan(self.stages.draw_final)
        if added:
            self._wake()
        return added

    def _try_to_plan(self, plan: Callable[[int], bool]) -> bool:
        try:
            return plan(self.played)
        except Refusal:
            # Disqualifications have left too few to pair.
            return False
        except Exception as error:
            self._halt("the format could not pair the entrants", error)
            return False

    def _halt(self, what: str, error: Exception) -> None:
        logger.error("%s is paused: %s", self.settings.id, what, exc_info=error)
        self._pause(f"{what}: {type(error).__name__}")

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
        return StoredTournament(
            self.state,
            slots=list(self.schedule.slots.values()),
            cells=self.scoreboard.stored_cells(),
            live=[match.log for match in self.matches.live.values()],
            timeline=self.timeline,
            round_seconds=self.rounds.clock.to_save(),
            played=self.played,
        )
