"""A tournament's live matches: asking for moves, judging the answers, and running the clocks."""

import logging
from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from typing import Any

import msgspec
from msgspec import Raw, Struct

from parley_protocol import IllegalMove, Seat, limits
from parley_protocol.messages import Answer, Error, Move, RefereeMessage, Result, Turn
from parley_protocol.records import Fault
from parley_server.referee.matches.log import JournalLine, Play, Stop
from parley_server.referee.matches.match import Match
from parley_server.referee.rulebook import Rulebook
from parley_server.referee.scheduling.presence import Availability, BotPresence
from parley_server.referee.state import TournamentState

logger = logging.getLogger(__name__)
_encode = msgspec.json.Encoder().encode


class OwedTurn(Struct, gc=False):
    match: Match
    number: int
    seat: Seat
    name: str
    view: Any
    bank_ms: int
    starts_at: float
    """When its clock starts, which is also when it is first sent."""
    sent: bool = False
    session: str | None = None
    """The connection that it last went to, if that one takes changes."""
    tries: int = 0
    refused_because: str | None = None


class LiveMatches:
    def __init__(
        self,
        state: TournamentState,
        rulebook: Rulebook,
        presence: BotPresence,
        availability: Availability,
        on_end: Callable[[Match], None],
    ) -> None:
        self.live: dict[int, Match] = {}
        self.journal: list[JournalLine] = []
        self.mail: defaultdict[str, list[RefereeMessage]] = defaultdict(list)
        self._state = state
        self._settings = state.settings
        self._rulebook = rulebook
        self._game = rulebook.game
        self._presence = presence
        self._availability = availability
        self._on_end = on_end
        self._owed: dict[tuple[str, int], OwedTurn] = {}
        self._answered: dict[int, dict[Seat, OwedTurn]] = {}
        """By match, each seat's last turn if its bot answered it, and so surely has its view."""
        self._move_ms = round(self._settings.move_seconds * 1000)
        is_ladder = rulebook.format.endless
        self._note_length = limits.LADDER_NOTE_LENGTH if is_ladder else limits.NOTE_LENGTH
        self._completion_length = limits.LADDER_NOTE_LENGTH if is_ladder else limits.COMPLETION_LENGTH
        self._paused_at: float | None = None
        self._paused_for = 0.0

    @property
    def now(self) -> float:
        """The tournament's own time, which stands still while it is paused."""
        return (self._presence.now if self._paused_at is None else self._paused_at) - self._paused_for

    def played_by(self, name: str) -> list[Match]:
        return [match for match in self.live.values() if name in match.deal.lineup]

    def tell(self, name: str, message: RefereeMessage) -> None:
        self.mail[name].append(message)

    def _tell_player(self, name: str, message: RefereeMessage) -> None:
        self.mail[self._state.connection_of(name)].append(message)

    def take_mail(self) -> dict[str, list[RefereeMessage]]:
        mail = dict(self.mail)
        self.mail.clear()
        return mail

    def take_journal(self) -> list[JournalLine]:
        journal, self.journal = self.journal, []
        return journal

    def open(self, match: Match, played_before: Iterable[Play] = ()) -> None:
        self.journal.append((match.number, match.deal))
        for play in played_before:
            match.replay_move(play)
            self.journal.append((match.number, play))
        self._seat(match)
        self._proceed(match, is_new=True)

    def walk_over(self, match: Match, absent: Container[str]) -> None:
        self.journal.append((match.number, match.deal))
        self._seat(match)
        seats = tuple(seat for seat, name in match.seats.items() if name in absent)
        self.stop(match, Stop("forfeit", "not connected, or not answering", seats, "absent"))

    def reopen(self, match: Match) -> None:
        """After a restart. The outage was the server's, so each clock waits for its bot to come back."""
        self._seat(match)
        try:
            for seat, number in match.owed():
                here = self._availability.is_connected(match.seats[seat])
                self._ask(match, seat, number, delay=0 if here else max(self._settings.grace_seconds, 10))
        except Exception as error:
            self._void_broken(match, error)

    def stop(self, match: Match, stop: Stop) -> None:
        try:
            match.stop(stop)
        except Exception as error:
            self._void_broken(match, error)
        else:
            self.journal.append((match.number, stop))
            self._close(match)

    def abandon(self) -> None:
        """Free the bots and leave the matches as they are, for whoever loads them next."""
        for match in self.live.values():
            self._availability.occupy(match.deal.lineup, -1)

    def pause(self) -> None:
        self._paused_at = self._presence.now

    def resume(self) -> None:
        if self._paused_at is not None:
            self._paused_for, self._paused_at = self._presence.now - self.now, None
        self.tick()

    def resend(self, name: str) -> None:
        for turn in self._owed.values():
            if turn.name == name:
                turn.starts_at = min(turn.starts_at, self.now)
                if turn.sent or self._paused_at is None:
                    self._send(turn)

    def answer(self, name: str, answer: Answer) -> None:
        turn = self._owed.get((answer.match, answer.turn))
        if turn is None or turn.name != name:
            reason = "you don't owe this turn: it was played, timed out, or isn't yours"
            self._tell_player(name, Error("stale_turn", reason, answer.match, answer.turn))
            return
        try:
            if isinstance(answer, Move):
                self._judge(turn, answer)
                return
            if answer.fault == "timeout":
                # Whoever says that their time is up has used it all, whatever this clock shows.
                turn.starts_at = min(turn.starts_at, self.now - self._move_ms / 1000)
            self._play(turn, self._game.default(turn.view), answer, answer.fault)
        except Exception as error:
            self._void_broken(turn.match, error)

    def tick(self) -> None:
        if self._paused_at is not None:
            return
        now = self.now
        sent_by = now - self._move_ms / 1000
        due = [
            turn
            for turn in self._owed.values()
            if turn.starts_at <= (sent_by - turn.bank_ms / 1000 if turn.sent else now)
        ]
        for turn in due:
            if turn.match.ending:
                continue
            if not turn.sent:
                turn.starts_at = now
                self._send(turn)
            elif self._state.hosted_as(turn.name, "prompt"):
                # The host's worker plays this seat, so a delay is never the entrant's fault.
                turn.starts_at = now
            elif not self._state.is_awaited(turn.name):
                self._time_out(turn)

    def waiting(self, match: Match) -> dict[Seat, int | None]:
        turns = (self._owed[match.id, number] for _, number in match.owed())
        running = self._paused_at is None
        return {turn.seat: self._time_left(turn)[0] if running and turn.sent else None for turn in turns}

    def thinking(self, match: Match) -> dict[Seat, int]:
        """The milliseconds that each seat has taken over the move that it owes."""
        return {seat: self._elapsed_ms(self._owed[match.id, number]) for seat, number in match.owed()}

    def _elapsed_ms(self, turn: OwedTurn) -> int:
        elapsed = self.now - turn.starts_at
        return round(elapsed * 1000) if elapsed > 0 else 0

    def _time_left(self, turn: OwedTurn) -> tuple[int, int]:
        """What remains of the move's time, and of the bank."""
        left = self._move_ms - self._elapsed_ms(turn)
        return (left, turn.bank_ms) if left >= 0 else (0, max(0, turn.bank_ms + left))

    def _bank_ms(self, match: Match, seat: Seat) -> int:
        overtimes = (max(0, play.ms - self._move_ms) for play in reversed(match.plays) if play.seat == seat)
        if earlier := self._answered[match.number].get(seat):
            return max(0, earlier.bank_ms - next(overtimes))
        return max(0, round(self._settings.bank_seconds * 1000) - sum(overtimes))

    def _ask(self, match: Match, seat: Seat, number: int, delay: float) -> None:
        view = self._game.view(match.state, seat)
        bank_ms = self._bank_ms(match, seat) if self._settings.bank_seconds else 0
        turn = OwedTurn(match, number, seat, match.seats[seat], view, bank_ms, self.now + delay)
        earlier = self._answered[match.number].pop(seat, None)
        self._owed[match.id, number] = turn
        if delay or self._paused_at is not None:
            # So that a view that can't be encoded voids its match here.
            _encode(view)
        else:
            self._post(turn, self._move_ms, bank_ms, earlier)

    def _send(self, turn: OwedTurn) -> None:
        """After a wait, or again, and always whole."""
        time_ms, bank_ms = self._time_left(turn) if turn.sent else (self._move_ms, turn.bank_ms)
        self._post(turn, time_ms, bank_ms, None)

    def _post(self, turn: OwedTurn, time_ms: int, bank_ms: int, earlier: OwedTurn | None) -> None:
        match, connection = turn.match, self._state.connection_of(turn.name)
        bot, view, since = self._presence.connected.get(connection), turn.view, None
        session = bot.session if bot and bot.wants_changes else None
        if earlier and not (session and earlier.session == session):
            earlier = None
        if earlier and (changes := self._game.changes(view, earlier.view)) is not None:
            view, since = changes, earlier.number
        sent, seats = Raw(_encode(view)), None if self._settings.blind else match.seats
        turn.sent, turn.session = True, session
        self.mail[connection].append(
            Turn(match.id, turn.number, self._game.name, turn.seat, time_ms, sent, bank_ms, seats, since)
        )

    def _time_out(self, turn: OwedTurn) -> None:
        reason = "your time ran out, so the default move was played; two lost turns in a row forfeit"
        self._tell_player(turn.name, Error("timed_out", reason, turn.match.id, turn.number))
        try:
            self._play(turn, self._game.default(turn.view), None, "timeout")
        except Exception as error:
            self._void_broken(turn.match, error)
        if turn.match.forfeited:
            self._availability.left_unanswered(turn.name)

    def _judge(self, turn: OwedTurn, answer: Move) -> None:
        try:
            move = self._rulebook.move_decoder.decode(answer.move)
            self._game.check(turn.view, move)
        except IllegalMove as error:
            self._refuse(turn, answer, str(error))
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            self._refuse(turn, answer, f"that is not a {self._game.name} move: {str(error)[:300]}")
        else:
            self._play(turn, move, answer, None)

    def _refuse(self, turn: OwedTurn, answer: Move, reason: str) -> None:
        turn.tries += 1
        turn.refused_because = reason
        self._tell_player(turn.name, Error("illegal_move", reason, turn.match.id, turn.number))
        if turn.tries < limits.TRIES:
            self._send(turn)
        else:
            self._play(turn, self._game.default(turn.view), answer, "illegal")

    def _play(self, turn: OwedTurn, move: Any, answer: Answer | None, fault: Fault | None) -> None:
        match = turn.match
        note, usage, completion = (answer.note, answer.usage, answer.completion) if answer else (None,) * 3
        if completion and len(completion) > self._completion_length:
            # Left out rather than cut: a part would pass for the whole.
            completion = None
        if note is not None:
            # Cut rather than refused: a wordy note must not cost a turn.
            note = note[: self._note_length]
        muted = bool(self._state.muted) and self._state.is_muted(turn.name)
        encoded, ms = Raw(_encode(move)), self._elapsed_ms(turn)
        play = Play(turn.seat, encoded, ms, note, fault, turn.refused_because, muted, usage, completion)
        match.play(play, move)
        self.journal.append((match.number, play))
        del self._owed[match.id, turn.number]
        if fault is None:
            self._answered[match.number][turn.seat] = turn
        self._proceed(match)

    def _proceed(self, match: Match, is_new: bool = False) -> None:
        if match.ending:
            self._close(match)
        elif is_new or not match.sealed:
            try:
                for seat, number in match.owed():
                    self._ask(match, seat, number, self._settings.pace_seconds)
            except Exception as error:
                self._void_broken(match, error)

    def _void_broken(self, match: Match, error: Exception) -> None:
        """A bug in a game plugin costs one match. Its text may hold secrets, so only the log has it."""
        logger.error("the game failed in %s", match.id, exc_info=error)
        if match.number in self.live:
            self.stop(match, Stop("void", f"the game raised {type(error).__name__}", cause="game failed"))

    def _seat(self, match: Match) -> None:
        self.live[match.number], self._answered[match.number] = match, {}
        self._availability.occupy(match.deal.lineup, 1)

    def _close(self, match: Match) -> None:
        assert match.ending and match.scores
        if match.stopped or match.forfeited:
            seats, played = len(match.seats), len(match.plays)
            for number in range(played - seats, played + seats):
                self._owed.pop((match.id, number), None)
        del self.live[match.number], self._answered[match.number]
        self._availability.occupy(match.deal.lineup, -1)
        for seat, name in match.seats.items():
            scores = {seat: match.scores[seat]} if self._state.hides_scores else match.scores
            self._tell_player(name, Result(match.id, seat, match.ending, scores))
        self._on_end(match)
